#include "runner/shard.hpp"

#include "build/slurm.hpp"
#include "runner/scheduler.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/named_json.hpp"
#include "util/secrets.hpp"

namespace nightfix {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestJob, file, selectors, variables, action, repeat, expected_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestResult, test.file, test.class_name, test.name, verdict, error, traceback, doubt,
                                   seconds, log, broke_device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobResult, tests, unloaded)

namespace {

/// The places of each shard's jobs. Repeats of a test stay together, so that they do not overlap.
std::vector<std::vector<std::size_t>> deal_out(const std::vector<TestJob>& jobs, std::size_t most_shards) {
  std::vector<std::vector<std::size_t>> shards;
  std::map<std::pair<std::string, Strings>, std::size_t> shard_of;
  for (const std::size_t index : longest_first(jobs)) {
    const auto place = shard_of.try_emplace({jobs[index].file, jobs[index].selectors}, shard_of.size() % most_shards);
    shards.resize(std::max(shards.size(), place.first->second + 1));
    shards[place.first->second].push_back(index);
  }
  return shards;
}

Command shard_command(const RunContext& context, const Json& jobs) {
  const Json plan{{"root", context.root},
                  {"python", context.python},
                  {"probe_folder", context.probe_folder},
                  {"log_folder", context.log_folder},
                  {"settings", settings_text(context.settings)},
                  {"caches", value_of(context.environment, "TMPDIR")},
                  {"jobs", jobs}};
  // The environment travels with srun, so that Slurm can add the job's GPUs to it.
  Environment environment = context.environment;
  environment.erase("TMPDIR");
  return {.argv = {fs::read_symlink("/proc/self/exe"), std::string(kShardArgument)},
          .cwd = context.root,
          .environment = std::move(environment),
          .input = json_text(plan)};
}

std::vector<JobResult> run_shards(const RunContext& context, const std::vector<TestJob>& jobs, std::size_t most) {
  const auto shards = deal_out(jobs, most);
  std::vector<Command> commands;
  for (const auto& places : shards) {
    Json dealt = Json::array();
    for (const std::size_t place : places) {
      dealt.push_back(jobs[place]);
    }
    commands.push_back(shard_command(context, dealt));
  }
  const std::vector<Finished> ended = run_on_slurm(context.settings, context.settings.slurm_options, commands);
  std::vector<JobResult> results(jobs.size());
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    const Json answer = parse_json(ended[shard].out);
    if (!ended[shard].ok() || !answer.is_array() || answer.size() != shards[shard].size()) {
      throw Error("tests cannot run on the Slurm node: " + shorten(without_secrets(trim(ended[shard].err)), 1000),
                  "The checkout, its Python and nightfix itself must have the same paths on the nodes as here.");
    }
    for (std::size_t index = 0; index < answer.size(); ++index) {
      results[shards[shard][index]] = answer[index];
    }
  }
  return results;
}

}  // namespace

std::vector<JobResult> run_jobs_on_slurm(const RunContext& context, const std::vector<TestJob>& jobs) {
  const auto most = static_cast<std::size_t>(std::max(context.settings.slurm_jobs, 1L));
  std::vector<TestJob> first = jobs;
  for (TestJob& job : first) {
    job.action = job.action == JobAction::run_split ? JobAction::list_if_long : job.action;
  }
  std::vector<JobResult> results = run_shards(context, first, most);
  std::vector<TestJob> parts;
  std::vector<std::size_t> owners;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (first[index].action == JobAction::list_if_long && is_long(results[index].tests.size())) {
      Strings tests;
      for (const TestResult& listed : std::exchange(results[index].tests, {})) {
        tests.push_back(selector_of(listed.test));
      }
      for (Strings& part : cut_into_shards(tests, most)) {
        parts.push_back(jobs[index]);
        parts.back().selectors = std::move(part);
        owners.push_back(index);
      }
    }
  }
  std::size_t part = 0;
  for (JobResult& done : run_shards(context, parts, most)) {
    JobResult& whole = results[owners[part++]];
    std::ranges::move(done.tests, std::back_inserter(whole.tests));
    whole.unloaded = whole.unloaded ? whole.unloaded : done.unloaded;
  }
  return results;
}

Json run_shard(const Json& plan) {
  defer_interrupts();
  // The private caches of the machine that sent the plan are not on this one.
  const TempDir caches;
  const std::string far_caches = plan.at("caches");
  Environment environment = current_environment();
  for (auto& [name, value] : environment) {
    value = value.starts_with(far_caches + "/") ? caches.path().string() + value.substr(far_caches.size()) : value;
  }
  environment["TMPDIR"] = caches.path();
  const RunContext context{
      .root = plan.at("root"),
      .python = plan.at("python"),
      .probe_folder = plan.at("probe_folder"),
      .log_folder = plan.at("log_folder").get<fs::path>() /
                    ("slurm-" + value_of(environment, "SLURM_JOB_ID") + "." + value_of(environment, "SLURM_STEP_ID")),
      .settings = parse_settings(plan.at("root"), plan.at("settings").get<std::string>(), "the settings"),
      .environment = environment};
  Servers servers;
  return run_jobs(context, servers, plan.at("jobs").get<std::vector<TestJob>>());
}

}  // namespace nightfix
