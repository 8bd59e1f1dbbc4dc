#include "runner/scheduler.hpp"

#include <fmt/format.h>

#include <deque>
#include <list>
#include <set>

#include "runner/lanes.hpp"
#include "runner/launch.hpp"
#include "runner/task.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kHashSeeds = 8;
constexpr std::size_t kLookAhead = 32;
constexpr std::size_t kGuessedTorchKib = 2U << 20U;

class Scheduler {
 public:
  Scheduler(const RunContext& context, Servers& servers, const std::vector<TestJob>& jobs)
      : context_(context), servers_(servers), jobs_(jobs), results_(jobs.size()), places_(jobs.size()) {
    for (const std::size_t index : longest_first(jobs)) {
      const Launch& launch =
          launches_.try_emplace(jobs[index].file, context.root, context.settings, jobs[index].file).first->second;
      queue_.push_back({.job = index,
                        .selectors = jobs[index].selectors,
                        .action = jobs[index].action,
                        .needs_every_device = launch.uses_many_devices});
    }
  }

  std::vector<JobResult> run() {
    const Stopwatch clock;
    while (!queue_.empty() || !workers_.empty()) {
      listen_unless(step());
      show_status(fmt::format("Testing for {}: {} done, {} under way, {} waiting", duration_text(clock.seconds()),
                              settled_, workers_.size(), queue_.size()));
    }
    return std::move(results_);
  }

 private:
  /// Whether anything moved.
  bool step() {
    servers_.advance();
    bool moved = false;
    for (auto worker = workers_.begin(); worker != workers_.end();) {
      const Attempt::Phase before = worker->attempt.phase();
      worker->attempt.advance();
      moved |= worker->attempt.phase() != before;
      worker = is_finished(*worker, before) ? workers_.erase(worker) : std::next(worker);
    }
    hand_out_slots();
    return start_worker() || moved;
  }

  void listen_unless(bool is_busy) {
    if (is_busy) {
      return;
    }
    std::vector<ProbeProcess*> processes = servers_.processes();
    for (Worker& worker : workers_) {
      processes.push_back(&worker.attempt.process());
    }
    ProbeProcess::listen(processes);
  }

  const Launch& launch_of(const Task& task) const { return launches_.at(jobs_[task.job].file); }

  std::size_t workers_on(std::size_t lane, bool running_only) const {
    return static_cast<std::size_t>(std::ranges::count_if(workers_, [&](const Worker& worker) {
      return (worker.lane == lane || worker.lane == kEveryLane || lane == kEveryLane) &&
             (!running_only || worker.attempt.phase() == Attempt::Phase::running);
    }));
  }

  /// Whether it may start now. Two runs of one test never overlap: they would share its files and ports.
  bool has_room_for(const Task& task) const {
    const bool is_device_slower = context_.settings.is_pytorch() && context_.settings.test_jobs != 1;
    const std::size_t by_cores = is_device_slower ? std::max(usable_cores(), slots_) : slots_;
    const std::size_t guess = context_.settings.is_pytorch() ? kGuessedTorchKib : 1;
    const std::size_t by_memory = memory_kib_ / (peak_kib_ > 0 ? peak_kib_ : guess);
    return workers_.empty() ||
           (workers_.size() < std::min(by_cores, by_memory) && !task.needs_the_machine &&
            std::ranges::none_of(workers_, [&](const Worker& worker) {
              return worker.task.needs_the_machine ||
                     (&launch_of(worker.task) == &launch_of(task) && worker.task.selectors == task.selectors);
            }));
  }

  bool start_worker() {
    for (std::size_t index = 0; index < std::min(queue_.size(), kLookAhead); ++index) {
      const auto place = queue_.begin() + static_cast<std::ptrdiff_t>(index);
      if (!has_room_for(*place)) {
        continue;
      }
      const auto lane =
          lanes_.choose(place->needs_every_device, [&](std::size_t one) { return workers_on(one, false); });
      if (!lane) {
        give_up(*place, "the device cannot be used: " + lanes_.fault(kEveryLane));
      } else if (!start_on(*lane, *place)) {
        // Its server is still starting. Tasks that need other servers would only compete with it for the cores.
        if (lanes_.count() == 1) {
          return false;
        }
        continue;
      }
      queue_.erase(place);
      return true;
    }
    return false;
  }

  bool start_on(std::size_t lane, const Task& task) {
    const TestJob& job = jobs_[task.job];
    const std::string& driver = launch_of(task).drivers[task.driver];
    const bool is_cold = task.is_cold || cold_files_.contains(job.file);
    Strings modules = is_cold ? Strings() : context_.settings.test_preload;
    // Where a new interpreter is cheap, a repeat gets one: a test may depend on the hash seed.
    const bool is_cheap = context_.settings.test_preload.empty() && !context_.settings.is_pytorch();
    const std::size_t generation = is_cheap ? job.repeat % kHashSeeds : 0;
    if (driver == "pytest" && !is_cold && !context_.settings.is_pytorch()) {
      modules.insert(modules.begin(), "pytest");
    }
    ForkServer& server = servers_.get(context_, lanes_.variables_on(lane, job.variables), modules, generation);
    if (!server.is_ready()) {
      // The other devices' servers start meanwhile.
      for (std::size_t other = 0; lane != kEveryLane && other < std::min(lanes_.count(), queue_.size()); ++other) {
        servers_.get(context_, lanes_.variables_on(other, job.variables), modules, generation);
      }
      return false;
    }
    for (Worker& worker : workers_) {
      worker.had_company = true;
    }
    workers_.push_back(
        {task, lane, lanes_.hides_devices(lane), server.has_preloaded(), !workers_.empty(),
         Attempt(context_, job.file, server.fork(), launch_of(task).load_command(driver), task.selectors)});
    return true;
  }

  void hand_out_slots() {
    for (Worker& worker : workers_) {
      if (worker.attempt.phase() != Attempt::Phase::loaded || !lanes_.fault(worker.lane).empty()) {
        continue;
      }
      if (workers_on(worker.lane, true) < lanes_.slots(worker.lane) &&
          std::ranges::none_of(workers_, [](const Worker& other) {
            return other.lane == kEveryLane && other.attempt.phase() == Attempt::Phase::running;
          })) {
        worker.attempt.run(worker.task.selectors.size());
      } else if (worker.lane == kEveryLane) {
        return;
      }
    }
  }

  bool is_finished(Worker& worker, Attempt::Phase before) {
    const Attempt& attempt = worker.attempt;
    const bool has_begun = before == Attempt::Phase::running;
    if (!has_begun && !lanes_.fault(worker.lane).empty()) {
      queue_.push_front(worker.task);
      return true;
    }
    if (attempt.phase() == before || attempt.phase() == Attempt::Phase::running) {
      return false;
    }
    if (before == Attempt::Phase::loading && starts_over(worker)) {
      return true;
    }
    if (attempt.phase() == Attempt::Phase::loaded) {
      return !plan_run(worker);
    }
    settle(worker);
    return true;
  }

  /// Queues the task again if this was the wrong way to load its file.
  bool starts_over(const Worker& worker) {
    const Attempt& attempt = worker.attempt;
    Task task = worker.task;
    const bool found_nothing = attempt.phase() == Attempt::Phase::loaded && attempt.selected().empty();
    if (attempt.changed_environment() && worker.has_preloaded) {
      cold_files_.insert(jobs_[task.job].file);
    } else if (found_nothing && worker.has_hidden_devices) {
      task.needs_every_device = true;
    } else if ((found_nothing || attempt.lacks_driver()) && task.driver + 1 < launch_of(task).drivers.size()) {
      ++task.driver;
      task.lacks_pytest |= attempt.lacks_driver();
    } else if ((found_nothing && task.lacks_pytest) || attempt.lacks_driver()) {
      const std::string error = "the file has no such unittest test, and this Python has no pytest to look for others";
      leave_unrun(task, {.test = {jobs_[task.job].file}, .error = error});
      return true;
    } else {
      return false;
    }
    queue_.push_front(std::move(task));
    return true;
  }

  /// Notes which tests the job has and keeps one shard of them for this worker. False if there is nothing to run.
  bool plan_run(Worker& worker) {
    Task& task = worker.task;
    const Strings& tests = worker.attempt.selected();
    peak_kib_ = std::max(peak_kib_, worker.attempt.memory_kib());
    for (const std::string& test : tests) {
      result_of(task, test);
    }
    const JobAction action = std::exchange(task.action, JobAction::run);
    if (action == JobAction::list || (action == JobAction::list_if_long && is_long(tests.size()))) {
      return false;
    }
    std::vector<Strings> shards = cut_into_shards(tests, action == JobAction::run_split ? slots_ : 1);
    for (; shards.size() > 1; shards.pop_back()) {
      queue_.push_front(task);
      queue_.front().selectors = std::move(shards.back());
    }
    task.selectors = std::move(shards.front());
    return !tests.empty();
  }

  TestResult& result_of(const Task& task, const std::string& test) {
    std::vector<TestResult>& tests = results_[task.job].tests;
    const auto [place, is_new] = places_[task.job].try_emplace(test, tests.size());
    if (is_new) {
      tests.push_back({.test = id_in_file(jobs_[task.job].file, test)});
    }
    return tests[place->second];
  }

  /// Why the worker's device is lost, tried anew if this result gives cause. Empty if it works.
  std::string lost_device(const Worker& worker, const TestResult& result) {
    const bool is_suspect = result.broke_device || result.verdict == Verdict::crashed ||
                            result.verdict == Verdict::timed_out || (result.test.name.empty() && result.failed());
    if (is_suspect) {
      lanes_.check(worker.lane, jobs_[worker.task.job].variables);
    }
    const std::string fault = is_suspect ? lanes_.fault(worker.lane) : "";
    return fault.empty() ? "" : "the device was lost: " + fault;
  }

  void settle(Worker& worker) {
    JobResult concluded = worker.attempt.conclude();
    const Task& task = worker.task;
    if (concluded.unloaded) {
      cast_doubt(*concluded.unloaded, lost_device(worker, *concluded.unloaded));
      if (const auto again = worker.second_try(*concluded.unloaded)) {
        queue_.push_back(*again);
      } else {
        leave_unrun(task, *concluded.unloaded);
      }
      return;
    }
    std::set<std::string> reached;
    for (TestResult& result : concluded.tests) {
      const std::string test = *reached.insert(selector_of(result.test)).first;
      cast_doubt(result, lost_device(worker, result));
      if (auto again = worker.second_try(result)) {
        again->selectors = {test};
        queue_.push_back(*again);
      } else {
        ++settled_;
      }
      result_of(task, test) = std::move(result);
    }
    Task rest = task;
    std::erase_if(rest.selectors, [&](const std::string& test) { return reached.contains(test); });
    if (reached.empty()) {
      give_up(task, "the test framework did not start the test");
    } else if (!rest.selectors.empty()) {
      queue_.push_front(std::move(rest));
    }
  }

  void give_up(const Task& task, const std::string& doubt) {
    leave_unrun(task, {.test = {jobs_[task.job].file}, .doubt = doubt});
  }

  void leave_unrun(const Task& task, TestResult reason) {
    ++settled_;
    if (results_[task.job].tests.empty()) {
      results_[task.job].unloaded = reason;
      return;
    }
    for (const std::string& test : task.selectors) {
      reason.test = result_of(task, test).test;
      result_of(task, test) = reason;
    }
  }

  const RunContext& context_;
  Servers& servers_;
  const std::vector<TestJob>& jobs_;
  std::vector<JobResult> results_;
  std::vector<std::map<std::string, std::size_t>> places_;  ///< Of each test in its job's result.
  std::map<std::string, Launch> launches_;
  std::set<std::string> cold_files_;
  std::deque<Task> queue_;
  std::list<Worker> workers_;
  Lanes lanes_{context_, servers_, jobs_.front().variables};
  std::size_t slots_ = lanes_.all_slots();
  std::size_t memory_kib_ = memory_budget_kib(context_.settings);
  std::size_t peak_kib_ = 0;
  std::size_t settled_ = 0;
};

}  // namespace

std::vector<JobResult> run_jobs(const RunContext& context, Servers& servers, const std::vector<TestJob>& jobs) {
  try {
    return jobs.empty() ? std::vector<JobResult>() : Scheduler(context, servers, jobs).run();
  } catch (...) {
    // With the servers goes every process that a test had started.
    servers.clear();
    throw;
  }
}

}  // namespace nightfix
