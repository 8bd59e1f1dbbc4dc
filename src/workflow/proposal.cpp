#include "workflow/proposal.hpp"

#include <set>

#include "diagnose/signatures.hpp"

namespace nightfix {
namespace {

/// The candidates that are the best for their tests and edit files of their own. The others wait for the next round.
std::vector<Candidate> independent_best(std::vector<Candidate> ranked) {
  std::set<TestId> tests;
  std::set<std::string> paths;
  std::erase_if(ranked, [&](const Candidate& candidate) {
    const Strings own = paths_of(candidate.patch);
    const std::size_t if_all_are_new = tests.size() + paths.size() + candidate.tests.size() + own.size();
    tests.insert(candidate.tests.begin(), candidate.tests.end());
    paths.insert(own.begin(), own.end());
    return tests.size() + paths.size() < if_all_are_new;
  });
  return ranked;
}

}  // namespace

Proposal propose_for(const Checkout& checkout, const std::vector<FailedTest>& reported,
                     const std::string& skip_reason) {
  SourceTree tree(checkout);
  Proposal proposal;
  // Groups are as wide as a category, so that a recipe sees all the tests that share an entry.
  std::map<Category, Group> groups;
  for (FailedTest failure : reported) {
    if (const auto resolved = resolve_test(tree, failure.test)) {
      failure.test = *resolved;
    } else {
      proposal.unmatched.emplace_back(failure.test, resolved.error());
    }
    const Category category =
        skip_reason.empty() ? read_error(failure, checkout.settings.device).category : Category::undecided;
    groups[category].category = category;
    groups[category].failures.push_back(std::move(failure));
  }

  std::set<TestId> covered;
  for (const auto& entry : groups) {
    Group open = entry.second;
    for (std::size_t mended = 1; mended > 0 && !open.failures.empty();) {
      for (Candidate& best : independent_best(propose({open, tree, {}, skip_reason, false}))) {
        tree.assume(best.patch);
        proposal.patch = combined(std::move(proposal.patch), best.patch);
        covered.insert(best.tests.begin(), best.tests.end());
        proposal.candidates.push_back(std::move(best));
      }
      mended = std::erase_if(open.failures, [&](const FailedTest& failure) { return covered.contains(failure.test); });
    }
    for (const FailedTest& failure : open.failures) {
      if (tree.is_tracked(failure.test.file)) {
        const auto site = locate_test(tree, failure.test);
        proposal.unmatched.emplace_back(failure.test, site ? "no recipe suits its error and its source" : site.error());
      }
    }
  }
  std::erase_if(proposal.unmatched, [&](const auto& entry) { return covered.contains(entry.first); });
  return proposal;
}

}  // namespace nightfix
