#include "github/download_cache.hpp"

#include <unistd.h>

#include "util/process.hpp"

namespace nightfix {
namespace {

constexpr std::chrono::days kKeptFor(14);

fs::path cache_folder() {
  const Environment environment = current_environment();
  const fs::path configured = value_of(environment, "XDG_CACHE_HOME");
  fs::path folder =
      (configured.is_absolute() ? configured : fs::path(value_of(environment, "HOME")) / ".cache") / "nightfix/github";
  std::error_code fault;
  if (folder.is_absolute()) {
    fs::create_directories(folder, fault);
    fs::permissions(folder, fs::perms::owner_all, fault);
  }
  if (!folder.is_absolute() || fault || access(folder.c_str(), W_OK) != 0) {
    static const TempDir kForThisCommand;  // Containers often have no home to write to.
    return kForThisCommand.path();
  }
  return folder;
}

void drop_old_downloads(const fs::path& folder) {
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.last_write_time(gone) < fs::file_time_type::clock::now() - kKeptFor) {
      fs::remove_all(entry.path(), gone);
    }
  }
}

}  // namespace

fs::path cached_download(const std::string& url, const std::function<void(const fs::path& file)>& fetch) {
  const fs::path folder = cache_folder();
  fs::path file = folder / digest(url);
  if (!fs::exists(file)) {
    drop_old_downloads(folder);
    const TempDir partial(folder);
    fetch(partial.path() / "download");
    fs::rename(partial.path() / "download", file);
  }
  return file;
}

}  // namespace nightfix
