#include "runner/runner.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "build/slurm.hpp"
#include "runner/attempt.hpp"
#include "runner/launch.hpp"
#include "runner/scheduler.hpp"
#include "runner/shard.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

/// Shorter tests are not worth remembering for the order of later runs.
constexpr double kLongTestSeconds = 1;

Environment allowed_variables(const Settings& settings, Environment variables) {
  std::erase_if(variables, [&](const auto& variable) {
    return !matches_any(variable.first, settings.test_switches) || has(settings.test_unset, variable.first);
  });
  return variables;
}

std::string job_key(const TestJob& job) { return json_text({job.file, job.selectors, job.variables}); }

/// One result for all the tests that `wanted` stands for: itself, its parameters, or its class or file.
TestResult summed_up(const TestId& wanted, const JobResult& job) {
  TestResult sum = job.unloaded.value_or(TestResult{.test = wanted, .error = "the file has no such test"});
  const std::string selector = selector_of(wanted);
  const TestResult* worst = nullptr;
  const TestResult* passed = nullptr;
  double seconds = 0;
  for (const TestResult& result : job.tests) {
    const std::string test = selector_of(result.test);
    if (selector.empty() || test == selector || test.starts_with(selector + "::") || test.starts_with(selector + "[")) {
      const bool is_worse = worst == nullptr || is_milder(worst->verdict, result.verdict);
      const bool has_worst_doubt = worst != nullptr && !worst->doubt.empty() && !result.failed();
      const bool brings_doubt = !result.doubt.empty() && (worst == nullptr || !worst->failed());
      worst = brings_doubt || (is_worse && !has_worst_doubt) ? &result : worst;
      passed = result.passed() ? &result : passed;
      seconds += result.seconds;
    }
  }
  if (worst != nullptr) {
    const bool may_have_skips = wanted.name.empty() && !is_failure(worst->verdict) && worst->doubt.empty();
    sum = may_have_skips && passed != nullptr ? *passed : *worst;
  }
  sum.test = wanted;
  sum.seconds = seconds;
  return sum;
}

}  // namespace

struct Runner::State {
  explicit State(const Checkout& opened) : checkout(opened) {}

  TestJob job_for(const TestRequest& request, JobAction action) const {
    return {request.test.file,
            {selector_of(request.test)},
            allowed_variables(checkout.settings, request.variables),
            action};
  }

  /// Lets go of every warm process that may hold something older than this build.
  void adopt(const FreshBuild& build) {
    std::optional<Strings> changed;
    if (context && build.id() == build_id && build.environment() == context->environment) {
      changed = build.sources() == sources ? Strings() : paths_changed(checkout, sources, build.sources());
    }
    servers.retire_affected_by(changed);
    build_id = build.id();
    sources = build.sources();
    context =
        RunContext{.root = checkout.root(),
                   .python = checkout.python(),
                   .probe_folder = context ? context->probe_folder : install_probe(checkout.state_dir() / "probe"),
                   .log_folder = checkout.scratch_dir() / "tests" / log_name,
                   .settings = checkout.settings,
                   .environment = build.environment()};
  }

  std::vector<JobResult> execute(const std::vector<TestJob>& jobs) {
    const ActivityTimer timer("tests");
    return checkout.settings.executor == "slurm" ? run_jobs_on_slurm(*context, jobs)
                                                 : run_jobs(*context, servers, jobs);
  }

  std::vector<JobResult> perform(const FreshBuild& build, std::vector<TestJob> jobs) {
    adopt(build);
    const fs::path durations_file = checkout.state_dir() / "durations.json";
    const Json stored = parse_json(read_file_if_present(durations_file).value_or(""));
    const Json known = stored.is_object() ? stored : Json::object();
    Json durations = known;
    std::vector<JobResult> results(jobs.size());
    std::vector<TestJob> runnable;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      TestJob& job = jobs[index];
      const fs::path file = checkout.root() / job.file;
      if (!job.file.ends_with(".py") || !fs::is_regular_file(file) || !is_inside(file, checkout.root())) {
        results[index].unloaded = {.test = {job.file}, .error = "the checkout has no such Python file"};
        continue;
      }
      job.repeat = repeats[digest(job_key(job))]++;
      job.expected_seconds = durations.value(digest(job_key(job)), 0.0);
      runnable.push_back(std::move(job));
      places.push_back(index);
    }
    std::vector<JobResult> done = execute(runnable);
    clear_status();
    for (std::size_t index = 0; index < done.size(); ++index) {
      if (const double seconds = summed_up({}, done[index]).seconds; seconds >= kLongTestSeconds) {
        durations[digest(job_key(runnable[index]))] = seconds;
      }
      results[places[index]] = std::move(done[index]);
    }
    if (durations != known) {
      write_file(durations_file, json_text(durations));
    }
    build.require_current();
    return results;
  }

  Finished run_script(const fs::path& file, const std::string& input) {
    const ActivityTimer timer("tests");
    const Settings& settings = checkout.settings;
    Command command{
        .argv = {checkout.python(), file}, .cwd = checkout.root(), .environment = context->environment, .input = input};
    if (settings.executor == "slurm") {
      return run_on_slurm(settings, settings.slurm_options, {command}).front();
    }
    ForkServer* warm = servers.find_plain(*context);
    if (auto finished = warm != nullptr ? warm->run_script(file, input) : std::nullopt) {
      return std::move(*finished);
    }
    command.timeout_seconds = seconds_to_load(settings);
    return run(command);
  }

  const Checkout& checkout;
  std::string log_name = fmt::format("{}-{}", now_text("%Y%m%d-%H%M%S"), ::getpid());
  std::optional<RunContext> context;
  std::string build_id;
  Snapshot sources;
  Servers servers;
  std::map<std::string, std::size_t> repeats;
  std::map<std::string, std::vector<TestResult>> file_results;
};

Runner::Runner(const Checkout& checkout) : state_(std::make_unique<State>(checkout)) {}

Runner::~Runner() = default;

std::vector<TestResult> Runner::run_alone(const FreshBuild& build, const std::vector<TestRequest>& requests) {
  std::vector<TestJob> jobs;
  for (const TestRequest& request : requests) {
    jobs.push_back(state_->job_for(request, request.test.name.empty() ? JobAction::run_split : JobAction::run));
  }
  std::vector<TestResult> results;
  for (JobResult& done : state_->perform(build, std::move(jobs))) {
    results.push_back(summed_up(requests[results.size()].test, std::exchange(done, {})));
  }
  return results;
}

std::vector<TestResult> Runner::run_together(const FreshBuild& build, const std::vector<TestRequest>& requests) {
  std::vector<TestJob> jobs;
  std::map<std::pair<std::string, Environment>, std::size_t> job_of_file;
  std::vector<std::size_t> job_of_request;
  for (const TestRequest& request : requests) {
    TestJob job = state_->job_for(request, JobAction::run);
    const auto [place, is_new] = job_of_file.try_emplace({job.file, job.variables}, jobs.size());
    if (is_new) {
      jobs.push_back(std::move(job));
    } else {
      jobs[place->second].selectors.push_back(job.selectors.front());
    }
    job_of_request.push_back(place->second);
  }
  const std::vector<JobResult> done = state_->perform(build, std::move(jobs));
  std::map<std::pair<std::size_t, std::string>, const TestResult*> exact;
  for (std::size_t job = 0; job < done.size(); ++job) {
    for (const TestResult& result : done[job].tests) {
      exact[{job, result.test.text()}] = &result;
    }
  }
  std::vector<TestResult> results;
  for (const TestRequest& request : requests) {
    const std::size_t job = job_of_request[results.size()];
    const auto found = exact.find({job, request.test.text()});
    results.push_back(found != exact.end() ? *found->second : summed_up(request.test, done[job]));
  }
  return results;
}

std::vector<TestResult> Runner::run_files(const FreshBuild& build, const std::vector<TestRequest>& files) {
  const std::string state = build.id() + build.sources().digest() + digest(json_text(build.environment()));
  Strings keys;
  Strings missing;
  std::vector<TestJob> jobs;
  for (const TestRequest& file : files) {
    TestJob job = state_->job_for({{file.test.file}, file.variables}, JobAction::run_split);
    const std::string key = state + job_key(job);
    if (!has(keys, key) && !state_->file_results.contains(key)) {
      missing.push_back(key);
      jobs.push_back(std::move(job));
    }
    add_once(keys, key);
  }
  std::vector<JobResult> done = state_->perform(build, std::move(jobs));
  for (std::size_t index = 0; index < done.size(); ++index) {
    JobResult& job = done[index];
    state_->file_results[missing[index]] = job.unloaded ? std::vector{*job.unloaded} : std::move(job.tests);
  }
  std::vector<TestResult> results;
  for (const std::string& key : keys) {
    const std::vector<TestResult>& known = state_->file_results.at(key);
    results.insert(results.end(), known.begin(), known.end());
    if (std::ranges::any_of(known, [](const TestResult& result) { return !result.doubt.empty(); })) {
      state_->file_results.erase(key);
    }
  }
  return results;
}

std::vector<TestId> Runner::list_tests(const FreshBuild& build, const TestRequest& file) {
  const auto done = state_->perform(build, {state_->job_for({{file.test.file}, file.variables}, JobAction::list)});
  std::vector<TestId> tests;
  for (const TestResult& listed : done.front().tests) {
    tests.push_back(listed.test);
  }
  return tests;
}

Finished Runner::run_script(const FreshBuild& build, std::string_view script, const std::string& input) {
  // As a file outside the root, so that `import torch` finds what tests find and not the folder of that name.
  const fs::path file = state_->checkout.state_dir() / "script" / "script.py";
  write_file(file, script);
  state_->adopt(build);
  Finished finished = state_->run_script(file, input);
  finished.out = without_secrets(finished.out);
  finished.err = without_secrets(finished.err);
  build.require_current();
  return finished;
}

std::string repro_command(const Checkout& checkout, const TestRequest& request) {
  const Launch launch(checkout.root(), checkout.settings, request.test.file);
  const fs::path file = launch.file.lexically_relative(launch.folder);
  const std::string dotted = replace_all(selector_of(request.test), "::", ".");
  Strings words{"python", file, dotted};
  if (launch.drivers.front() == "pytest") {
    words = {"python", "-m", "pytest", TestId{file, request.test.class_name, request.test.name}.text()};
  } else if (launch.drivers.front() == "module") {
    const std::string module = replace_all(fs::path(file).replace_extension().string(), "/", ".");
    words = {"python", "-m", "unittest", dotted.empty() ? module : module + "." + dotted};
  }
  std::erase(words, "");
  std::string command;
  for (const auto& [name, value] : allowed_variables(checkout.settings, request.variables)) {
    command += fmt::format("{}={} ", name, shell_words({value}));
  }
  command += shell_words(words);
  return launch.folder == checkout.root()
             ? command
             : fmt::format("(cd {} && {})", shell_words({launch.folder.lexically_relative(checkout.root())}), command);
}

}  // namespace nightfix
