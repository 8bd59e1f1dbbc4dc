#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace nightfix {

/// Where one test began to fail, in a line of commits numbered from 0, the oldest.
///
/// A culprit of 0 means that the test fails on the whole line, and a culprit equal to the line's length that it fails
/// nowhere. Results may be noisy, so the test's own steadiness is inferred along with the culprit.
class Belief {
 public:
  /// A weight for each culprit, so one more than there are commits.
  explicit Belief(std::vector<double> prior);

  void observe(std::size_t commit, bool failed);
  int runs_at(std::size_t commit) const;
  bool is_noisy() const;

  /// The culprits that the results have not ruled out. The prior has no say in this.
  std::size_t first_candidate() const { return first_; }
  std::size_t last_candidate() const { return last_; }
  /// Whether the culprit may still lie on either side of this commit.
  bool is_open(std::size_t commit) const { return first_ <= commit && commit < last_; }
  /// For each culprit, by the prior and the results together.
  std::vector<double> probabilities() const;

 private:
  struct Runs {
    int passed = 0;
    int failed = 0;
  };

  void weigh();

  std::vector<double> prior_;
  std::map<std::size_t, Runs> runs_;
  std::vector<double> likelihood_;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
};

}  // namespace nightfix
