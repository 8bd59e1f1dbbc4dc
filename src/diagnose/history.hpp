#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "checkout/checkout.hpp"

namespace nightfix {

/// The commits that can be to blame: after `last_good`, if known, up to `bad`. All are resolved hashes.
struct HistoryRange {
  std::string last_good;
  std::string bad;
  std::string nested_bad{};  ///< Where the failing build did not use the pin.
};

struct DecoratorEdit {
  std::string added{};
  std::string removed{};
};

/// What a commit did to one file. All but the path is empty until the commit's diff is read.
struct FileEdit {
  std::string path;     ///< From the checkout's root, under the name that the file has now.
  std::string added{};  ///< Lines of code: no comments, no blank lines.
  std::string removed{};
  std::set<std::string> scopes{};  ///< The functions and classes in which those lines lie.
  bool is_new = false;
  std::string renamed_from{};
  std::map<std::string, DecoratorEdit> decorators{};  ///< By the def or class that they stand on.
};

struct Change {
  std::string commit;
  std::string subject;
  std::string body;
  long time = 0;
  bool is_nested = false;
  std::size_t age = 0;  ///< Its place in its repository's log; 0 is the newest.
  std::vector<FileEdit> edits{};
  bool has_diff = false;
  std::optional<std::size_t> pin_move{};  ///< For a nested commit: the change that brought it in.
};

struct History {
  std::vector<Change> changes;  ///< Newest first, the checkout's and then the nested repository's. No merges.
  bool has_last_good = false;
};

/// Messages and file names. Of a very long range, the older part is read only where it touches `files`.
History read_history(const Checkout& checkout, const HistoryRange& range, const Strings& files);
/// Fills in the edits of those changes, as far as git has their contents.
void read_diffs(const Checkout& checkout, History& history, const std::vector<std::size_t>& wanted);

/// The nested commit that `commit` pins, if the nested repository has it.
std::optional<std::string> pin_at(const Checkout& checkout, const std::string& commit);

}  // namespace nightfix
