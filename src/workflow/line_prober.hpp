#pragma once

#include <vector>

#include "diagnose/search.hpp"
#include "workflow/probe_log.hpp"

namespace nightfix {

/// A failure with another error than `wanted` says nothing about it. An empty `wanted` matches any.
Sign sign_of(const ProbeRun& sighting, const std::string& wanted);

/// Lets the search build and test along one line of real commits.
class LineProber : public Prober {
 public:
  LineProber(ProbeLog& log, const CommitLine& line, std::vector<FailedTest> failures)
      : log_(log), line_(line), failures_(std::move(failures)) {}

  double cost(std::size_t commit) const override;
  std::vector<Sign> run(std::size_t commit, const std::vector<std::size_t>& tests) override;
  /// What the log holds about this line already.
  std::vector<Observation> known() const;

 private:
  ProbeLog& log_;
  const CommitLine& line_;
  std::vector<FailedTest> failures_;
  std::size_t last_built_ = line_.size() - 1;
};

}  // namespace nightfix
