#pragma once

#include <string>
#include <vector>

#include "diagnose/group.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

/// The commits that can be to blame: after `last_good`, if known, up to `bad`. Both are resolved hashes.
struct HistoryRange {
  std::string last_good;
  std::string bad;
};

/// Groups and categories from the text alone.
std::vector<Group> triage(const std::vector<FailedTest>& failures);
/// The same with the sources and their history, and with suspects. Ids that can be resolved are.
std::vector<Group> triage(const std::vector<FailedTest>& failures, SourceTree& tree, const HistoryRange& range);

/// Whether a local error is the reported one, apart from figures, addresses, paths and where the report cut it.
/// An empty reported error matches any.
bool same_error(std::string_view reported, std::string_view local);

}  // namespace nightfix
