#pragma once

#include <functional>
#include <string>

#include "util/files.hpp"

namespace nightfix {

/// The file that holds what `url` gave, calling `fetch` to fill it if there is none. Only whole downloads are
/// kept, for two weeks, where no other user can read them.
fs::path cached_download(const std::string& url, const std::function<void(const fs::path& file)>& fetch);

}  // namespace nightfix
