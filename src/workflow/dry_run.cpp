#include "workflow/dry_run.hpp"

#include <fmt/format.h>

#include "checkout/workspace.hpp"
#include "diagnose/triage.hpp"
#include "util/error.hpp"
#include "workflow/job.hpp"

namespace nightfix {

Strings planned_steps(const Checkout& checkout, const RunRecord& record) {
  if (record.job_kind == JobKind::infra) {
    return planned_job_steps(checkout, record);
  }
  const Settings& settings = checkout.settings;
  Strings steps;
  try {
    require_clean(checkout);
  } catch (const Error& refusal) {
    steps.push_back(fmt::format("Stop, for as long as {}.", refusal.what()));
  }
  const bool is_here = checkout.git.resolve(record.commit).has_value();
  steps.push_back(
      fmt::format("Fetch, and open {} at {}.", record.branch,
                  is_here ? fmt::format("{} ({})", short_hash(record.commit), checkout.git.subject(record.commit))
                          : record.commit + ", which is not here yet"));
  if (!record.ops_commit.empty() && !settings.nested_path.empty()) {
    steps.push_back(fmt::format("Take {} at {}.", settings.nested_path, short_hash(record.ops_commit)));
  }
  if (const auto file = checkout.env_file()) {
    steps.push_back(fmt::format("Source {}.", file->string()));
  }
  if (record.is_whole_job) {
    std::ranges::copy(planned_job_steps(checkout, record), std::back_inserter(steps));
    return steps;
  }
  if (!settings.build_command.empty()) {
    steps.push_back(fmt::format("Build with `{}`, unless the last build is of these sources.",
                                replace_all(join(settings.build_command, " "), "{python}", "python")));
  }
  std::vector<FailedTest> failures;
  std::ranges::transform(record.failures, std::back_inserter(failures), &FailureRecord::reported);
  for (const Group& group : triage(failures)) {
    steps.push_back(fmt::format("Reproduce {}{} ({} by the report's text).", group.failures.front().test.text(),
                                group.failures.size() > 1 ? fmt::format(" and {} more", group.failures.size() - 1) : "",
                                name_of(group.category)));
  }
  if (is_here && record.trunk_commit != record.commit && checkout.git.is_ancestor(record.commit, record.trunk_commit)) {
    steps.push_back(fmt::format("Build {} too, and rebase onto it if it has fixed any failure.", record.trunk));
  }
  steps.push_back(fmt::format("Spend at most {} on finding guilty commits.",
                              counted(static_cast<std::size_t>(settings.search_builds), "build")));
  steps.push_back(fmt::format(
      "Try the recipes' edits{}, and commit each that passes its tests, their whole files{}.",
      settings.agent_command.empty() ? "" : fmt::format(", then those of `{}`", settings.agent_command.front()),
      settings.lint_command.empty() ? "" : fmt::format(" and `{}`", join(settings.lint_command, " "))));
  return steps;
}

}  // namespace nightfix
