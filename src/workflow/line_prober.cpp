#include "workflow/line_prober.hpp"

#include "diagnose/triage.hpp"

namespace nightfix {
namespace {

// The further a build is from the last one, the more it compiles. At this distance it takes half as long again.
constexpr double kFarApart = 500;

// Rather than build every commit on a machine that can build none.
constexpr std::size_t kProbesBeforeDoubt = 3;

bool gave_a_sign(const Probe& probe) {
  return std::ranges::any_of(probe.sightings, [](const auto& entry) { return !entry.second.back().has_doubt; });
}

}  // namespace

Sign sign_of(const ProbeRun& sighting, const std::string& wanted) {
  if (sighting.has_doubt) {
    return Sign::unknown;
  }
  if (!is_failure(sighting.verdict)) {
    return Sign::good;
  }
  return same_error(wanted, sighting.error) ? Sign::bad : Sign::other;
}

double LineProber::cost(std::size_t commit) const {
  const auto distance = static_cast<double>(std::max(commit, last_built_) - std::min(commit, last_built_));
  return log_.is_ready(line_[commit].point) ? 0 : 1 + distance / (distance + kFarApart);
}

std::vector<Sign> LineProber::run(std::size_t commit, const std::vector<std::size_t>& tests) {
  std::vector<TestRequest> requests;
  for (const std::size_t test : tests) {
    requests.push_back({failures_[test].test, failures_[test].variables});
  }
  last_built_ = commit;
  const bool is_built = !log_.run_at(line_[commit], line_.size() - 1 - commit, requests).empty();
  if (log_.probes().size() >= kProbesBeforeDoubt && std::ranges::none_of(log_.probes(), gave_a_sign)) {
    log_.run_at(line_.back(), 0, requests);
    if (!gave_a_sign(*log_.find(line_.back().point))) {
      log_.forget();
      throw Error("none of the commits tried can be built and tested here, the bad one included",
                  "Check out the bad commit, and get `nightfix test` to work there.");
    }
  }
  const Probe& probe = *log_.find(line_[commit].point);
  std::vector<Sign> signs;
  for (const std::size_t test : tests) {
    const FailedTest& failure = failures_[test];
    signs.push_back(is_built ? sign_of(probe.sightings.at(failure.test.text()).back(), failure.error) : Sign::unknown);
  }
  return signs;
}

std::vector<Observation> LineProber::known() const {
  std::vector<Observation> known;
  for (std::size_t commit = 0; commit < line_.size(); ++commit) {
    const Probe* probe = log_.find(line_[commit].point);
    for (std::size_t test = 0; probe != nullptr && test < failures_.size(); ++test) {
      if (!probe->built) {
        known.push_back({commit, test, Sign::unknown});
      }
      if (const auto seen = probe->sightings.find(failures_[test].test.text()); seen != probe->sightings.end()) {
        for (const ProbeRun& sighting : seen->second) {
          known.push_back({commit, test, sign_of(sighting, failures_[test].error)});
        }
      }
    }
  }
  return known;
}

}  // namespace nightfix
