#pragma once

#include <string>
#include <vector>

#include "diagnose/group.hpp"
#include "diagnose/history.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

/// Groups and categories from the text alone.
std::vector<Group> triage(const std::vector<FailedTest>& failures);
/// The same with the sources and their history, and with suspects. Ids that can be resolved are.
std::vector<Group> triage(const std::vector<FailedTest>& failures, SourceTree& tree, const HistoryRange& range);

/// For each failure, every commit that something points to, likeliest first. Takes resolved ids.
std::vector<std::vector<Suspect>> all_suspects(const std::vector<FailedTest>& failures, SourceTree& tree,
                                               const HistoryRange& range);

/// The one group, with no tests, of a failed job that names none: lint, a build or the machine.
Group triage_job(const Report& report);

/// Whether a local error is the reported one, apart from figures, addresses, paths and where the report cut it.
/// An empty reported error matches any.
bool same_error(std::string_view reported, std::string_view local);

}  // namespace nightfix
