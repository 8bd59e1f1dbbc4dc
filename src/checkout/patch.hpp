#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "checkout/git.hpp"

namespace nightfix {

/// `kept` is for an edit that changes only a file's bytes. A link's bytes are its target.
enum class FileMode { kept, plain, executable, link };
constexpr auto names_of(FileMode /*unused*/) { return std::array{"kept", "plain", "executable", "link"}; }

/// A file's whole bytes before and after an edit. Unset means that there is no such file.
struct FileChange {
  std::string path;
  std::optional<std::string> before;
  std::optional<std::string> after;
  FileMode mode_before = FileMode::kept;
  FileMode mode_after = FileMode::kept;

  bool has_link() const { return mode_before == FileMode::link || mode_after == FileMode::link; }

  bool operator==(const FileChange&) const = default;
};

using Patch = std::vector<FileChange>;

/// The bytes of the change's file as it is now.
std::optional<std::string> current_bytes(const fs::path& root, const FileChange& change);
/// Makes the file so, or removes it if there are no bytes.
void set_file(const fs::path& file, const std::optional<std::string>& bytes, FileMode mode);
/// The files that differ between two commits or trees, without their bytes. Submodules are left out.
Patch modes_between(const Git& repository, const std::string& older, const std::string& newer);
/// From an older tree to the working files, whose tree is `newer`. `prefix` goes before each path.
Patch changes_between(const Git& repository, const std::string& prefix, const std::string& older,
                      const std::string& newer);

Strings paths_of(const Patch& patch);
Patch reversed(Patch patch);
/// `first` and then `second`, as one patch.
Patch combined(Patch first, const Patch& second);
/// Both sides' changes to `base`. Nothing if they conflict.
std::optional<std::string> merge_texts(std::string_view base, std::string_view ours, std::string_view theirs);
/// A diff that `git apply` takes.
std::string unified_diff(const Patch& patch);

}  // namespace nightfix
