#include "diagnose/commit_line.hpp"

#include <fmt/format.h>

#include <unordered_map>

namespace nightfix {
namespace {

constexpr std::size_t kFarthestReach = 4096;
constexpr std::size_t kMergesOpened = 500;

/// The first parents of `bad` that `good` lacks, and the one before them. `outer` is set for the nested repository.
CommitLine first_parents(const Git& git, const std::string& good, const std::string& bad, const std::string& outer) {
  const auto stop_at = [&](const std::string& commit) {
    return Stop{outer.empty() ? Point{commit} : Point{outer, commit}, commit, !outer.empty()};
  };
  CommitLine line{stop_at(bad)};
  const std::string limit = good.empty() ? fmt::format("--max-count={}", kFarthestReach) : "^" + good;
  for (const std::string& entry : lines_of(git.output({"rev-list", "--first-parent", "--parents", limit, bad, "--"}))) {
    const Strings family = split(entry, ' ');
    if (family.size() > 2 && line.size() < kMergesOpened) {
      line.back().brings = lines_of(git.output({"rev-list", family[0], "^" + family[1], "--"}));
    }
    if (family.size() > 1) {
      line.push_back(stop_at(family[1]));
    }
  }
  std::ranges::reverse(line);
  return line;
}

std::optional<std::string> nested_commit_of(const Checkout& checkout, const Point& point) {
  return point.nested.empty() ? pin_at(checkout, point.outer) : point.nested;
}

}  // namespace

CommitLine line_of(const Checkout& checkout, const HistoryRange& range) {
  CommitLine line = first_parents(checkout.git, range.last_good, range.bad, "");
  const auto pin = range.nested_bad.empty() ? std::nullopt : pin_at(checkout, range.bad);
  if (pin && *pin != range.nested_bad) {
    line.push_back({{range.bad, range.nested_bad},
                    range.nested_bad,
                    true,
                    lines_of(checkout.nested()->output({"rev-list", range.nested_bad, "^" + *pin, "--"}))});
  }
  return line;
}

CommitLine line_inside(const Checkout& checkout, const Stop& before, const Stop& at) {
  const Git git = at.is_nested ? checkout.nested().value() : checkout.git;
  const auto merged = before.is_nested == at.is_nested ? git.resolve(at.commit + "^2") : std::nullopt;
  if (merged) {
    return first_parents(git, before.commit, *merged, at.is_nested ? at.point.outer : "");
  }
  const auto old_pin = before.is_nested ? std::nullopt : nested_commit_of(checkout, before.point);
  const auto new_pin = old_pin ? nested_commit_of(checkout, at.point) : std::nullopt;
  if (!new_pin || new_pin == old_pin) {
    return {};
  }
  CommitLine line = first_parents(checkout.nested().value(), *old_pin, *new_pin, at.point.outer);
  // These ends have been built already, under other names.
  line.back().point = at.point;
  if (line.front().commit == old_pin && checkout.git.paths_between(before.point.outer, at.point.outer).size() <= 1) {
    line.front().point = before.point;
  }
  return line;
}

std::vector<double> scores_along(const CommitLine& line, const std::vector<Suspect>& suspects) {
  std::unordered_map<std::string_view, double> by_commit;
  for (const Suspect& suspect : suspects) {
    by_commit[suspect.commit] = suspect.score;
  }
  std::vector<double> scores;
  for (const Stop& stop : line) {
    double& best = scores.emplace_back(by_commit[stop.commit]);
    for (const std::string& commit : stop.brings) {
      best = std::max(best, by_commit[commit]);
    }
  }
  return scores;
}

}  // namespace nightfix
