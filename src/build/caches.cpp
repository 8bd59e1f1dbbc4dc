#include "build/caches.hpp"

#include "checkout/bytecode.hpp"

namespace nightfix {
namespace {

constexpr const char* kCacheFolderFact = "cache-folder";

}  // namespace

Environment PrivateCaches::prepare(const Checkout& checkout, Environment environment, const BuildStamp& build,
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
  if (build.id != build_id_) {
    Strings outputs;
    for (const auto& [file, identity] : build.outputs) {
      outputs.push_back(file);
    }
    remove_suspect_bytecode(checkout.root(), outputs, {});
  }
  if (sources != sources_ || build.id != build_id_) {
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
    build_id_ = build.id;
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
