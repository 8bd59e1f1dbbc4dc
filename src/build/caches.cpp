#include "build/caches.hpp"

#include <set>

namespace nightfix {
namespace {

constexpr const char* kCacheFolderFact = "cache-folder";

/// Python trusts bytecode whose source has the same size and the same whole second. So bytecode is suspect if its
/// source was written within a moment after it, or was edited, as a tool may have set its time back.
void remove_suspect_bytecode(const fs::path& root, const Strings& paths, const Strings& edited) {
  const std::set<std::string> modified(edited.begin(), edited.end());
  std::set<fs::path> folders;
  for (const std::string& path : paths) {
    if (path.ends_with(".py")) {
      folders.insert(fs::path(path).parent_path());
    }
  }
  std::error_code absent;
  for (const fs::path& folder : folders) {
    for (const auto& compiled : fs::directory_iterator(root / folder / "__pycache__", absent)) {
      const std::string name = compiled.path().filename();
      const fs::path source = folder / (name.substr(0, name.find('.')) + ".py");
      const auto source_time = fs::last_write_time(root / source, absent);
      const auto compiled_time = compiled.last_write_time(absent);
      if (modified.contains(source) ||
          (compiled_time <= source_time && source_time < compiled_time + std::chrono::seconds(2))) {
        fs::remove(compiled.path(), absent);
      }
    }
  }
}

}  // namespace

Environment PrivateCaches::prepare(const Checkout& checkout, Environment environment, const std::string& build_id,
                                   const Snapshot& sources) {
  std::error_code ignored;
  if (!folder_) {
    if (const Json left_by_a_kill = journal_.recall(kCacheFolderFact);
        left_by_a_kill.is_object() && left_by_a_kill.at("root") == checkout.root().string()) {
      fs::remove_all(left_by_a_kill.at("path").get<std::string>(), ignored);
    }
    const std::string parent = value_of(environment, "TMPDIR");
    folder_.emplace(parent.empty() ? fs::temp_directory_path() : checkout.root() / parent);
    journal_.remember(kCacheFolderFact, {{"root", checkout.root().string()}, {"path", folder_->path().string()}});
  }
  if (sources != sources_ || build_id != build_id_) {
    for (const auto& entry : fs::directory_iterator(folder_->path())) {
      fs::remove_all(entry.path(), ignored);
    }
    if (const auto changed = sources_ ? paths_changed(checkout, *sources_, sources) : std::nullopt) {
      remove_suspect_bytecode(checkout.root(), *changed, *changed);
    } else {
      for (const auto& [repository, prefix] : checkout.repositories()) {
        remove_suspect_bytecode(repository.root(), repository.tracked_files(), repository.modified_files());
      }
    }
    build_id_ = build_id;
    sources_ = sources;
  }
  for (const std::string& name : checkout.settings.test_unset) {
    environment.erase(name);
  }
  // Precompiled headers follow TMPDIR and ignore TORCHINDUCTOR_CACHE_DIR.
  environment["TMPDIR"] = folder_->path();
  if (checkout.settings.is_pytorch()) {
    for (const char* name : {"TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "TORCH_EXTENSIONS_DIR", "SYCL_CACHE_DIR"}) {
      environment[name] = folder_->path() / lower(name);
    }
  }
  return environment;
}

}  // namespace nightfix
