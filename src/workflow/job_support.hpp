#pragma once

#include <string>
#include <utility>
#include <vector>

#include "workflow/run.hpp"

namespace nightfix {

/// The commit before the change under test: where its branch left trunk, else the last good commit, else its
/// parent. Empty for a first commit.
std::string base_of_change(const Run& run);
/// The regular files that the change touched, as they are checked out now.
Strings files_of_change(const Run& run);
/// Keeps the tracked paths that are regular files: no link, no submodule and nothing deleted.
Strings regular_files(const Checkout& checkout, Strings paths);

/// Makes the one cause of the job's failure.
CauseRecord& job_cause(Run& run, const std::string& title, Category category);

/// Writes the cause's brief from headings and their Markdown, and returns it.
std::string write_job_brief(Run& run, const std::string& task,
                            const std::vector<std::pair<std::string, std::string>>& sections);

}  // namespace nightfix
