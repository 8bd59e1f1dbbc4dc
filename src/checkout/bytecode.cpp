#include "checkout/bytecode.hpp"

#include <set>

namespace nightfix {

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

}  // namespace nightfix
