#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/text.hpp"

namespace nightfix {

/// A file's whole bytes before and after an edit. Unset means that there is no such file.
struct FileChange {
  std::string path;
  std::optional<std::string> before;
  std::optional<std::string> after;

  bool operator==(const FileChange&) const = default;
};

using Patch = std::vector<FileChange>;

Strings paths_of(const Patch& patch);
Patch reversed(Patch patch);
/// `first` and then `second`, as one patch.
Patch combined(Patch first, const Patch& second);
/// Both sides' changes to `base`. Nothing if they conflict.
std::optional<std::string> merge_texts(std::string_view base, std::string_view ours, std::string_view theirs);
/// A diff that `git apply` takes.
std::string unified_diff(const Patch& patch);

}  // namespace nightfix
