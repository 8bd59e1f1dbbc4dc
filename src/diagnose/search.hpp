#pragma once

#include <cstddef>
#include <limits>
#include <vector>

// The culprit search. It knows commits and tests only by number; commit 0 is the oldest.

namespace nightfix {

enum class Sign {
  good,
  bad,
  other,    ///< The test failed in another way. That may be chance, so it is run again.
  unknown,  ///< The commit does not build, or the test cannot run there.
};

class Prober {
 public:
  virtual ~Prober() = default;
  /// The time that it takes to get ready for this commit, in builds. 0 if it is ready.
  virtual double cost(std::size_t commit) const = 0;
  /// Builds if need be, and runs each of those tests once more.
  virtual std::vector<Sign> run(std::size_t commit, const std::vector<std::size_t>& tests) = 0;
};

struct Observation {
  std::size_t commit = 0;
  std::size_t test = 0;
  Sign sign = Sign::unknown;
};

struct SearchPlan {
  std::size_t commits = 0;
  /// For each test, a suspect's score for each commit; 0 where nothing points to it.
  std::vector<std::vector<double>> scores{};
  /// Whether commit 0 is said to be good. If not, the search reaches back in growing steps.
  bool starts_good = true;
  std::vector<Observation> known{};  ///< From before an interruption.
  std::size_t most_builds = std::numeric_limits<std::size_t>::max();
};

enum class SearchEnd {
  found,        ///< `first` failed and its parent passed.
  older,        ///< The test fails on commit 0 already.
  never_fails,  ///< The test passes on the newest commit.
  untestable,   ///< No commit between the candidates gives a sign.
  too_noisy,
  out_of_builds,
};

struct SearchResult {
  SearchEnd end = SearchEnd::found;
  /// The culprit is one of these commits or between them. 0 stands for all older ones too.
  std::size_t first = 0;
  std::size_t last = 0;
  bool is_noisy = false;
};

/// One result a test. Every build serves each test that it can tell something about.
std::vector<SearchResult> search_culprits(const SearchPlan& plan, Prober& prober);

}  // namespace nightfix
