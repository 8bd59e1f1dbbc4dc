#pragma once

#include <string>
#include <vector>

#include "checkout/checkout.hpp"
#include "workflow/record.hpp"

namespace nightfix {

enum class Placement {
  on_trunk,
  after_fixes,  ///< It needs earlier fixes of this run, which its branch holds too.
  on_change,    ///< It mends a commit that trunk lacks, so it goes to that commit's branch.
  in_trunk,     ///< Trunk already has the change, so there is no branch.
  conflict,     ///< It does not apply to trunk, so there is no branch.
};
constexpr auto names_of(Placement /*unused*/) {
  return std::array{"on-trunk", "after-fixes", "on-change", "in-trunk", "conflict"};
}

struct ExportedFix {
  std::string title;
  fs::path repository;
  std::string verified_commit;
  std::string verified_base;
  std::string base;  ///< Trunk's commit.
  Placement placement = Placement::conflict;
  std::string branch{};
  std::string commit{};
  std::string note{};  ///< How the branch differs from what was verified. Empty if it is that very commit.
  fs::path body_file{};
  fs::path patch_file{};
  std::string push_command{};
  std::string create_command{};
};

struct IssueDraft {
  std::string title;
  fs::path repository;
  fs::path body_file{};
  std::string create_command{};
};

/// Whether the user has amended or dropped the cause's commit on the fix branch.
bool has_left_branch(const Checkout& checkout, const RunRecord& run, const CauseRecord& cause);
/// One branch for each of the run's commits, on the trunk of the repository that owns it, with its pull request text.
std::vector<ExportedFix> export_fixes(const Checkout& checkout, const RunRecord& run);
/// A tracking issue for each skip, and for what stays broken the kind of issue that its repository's CI reads.
std::vector<IssueDraft> draft_issues(const Checkout& checkout, const RunRecord& run);

/// Saves a draft in the run's folder, unless it is there: the user may have edited it.
fs::path save_draft(const Checkout& checkout, const RunRecord& run, const std::string& name, std::string_view text);
/// What a person would type, from anywhere, to run that in the repository.
std::string command_in(const fs::path& repository, const Strings& argv);

}  // namespace nightfix
