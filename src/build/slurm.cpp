#include "build/slurm.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <csignal>
#include <numeric>

#include "util/error.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

/// srun's own exit status cannot tell a command that failed from a job that was taken away, so the job prints the
/// command's status as its last line.
constexpr const char* kReportStatus = R"("$@"; printf '\nnightfix-job-status %d\n' "$?")";

/// What one submission has shown so far.
struct SlurmJob {
  std::optional<int> status;
  bool was_cancelled = false;
  std::string out;
  std::string last_words;

  void notice_slurm(std::string_view text) {
    static const RE2 kCancelled(R"(\*\*\* (?:JOB|STEP) \S+ ON \S+ CANCELLED)");
    was_cancelled |= RE2::PartialMatch(text, kCancelled);
    last_words = trim(text).empty() ? last_words : last_line(text);
  }

  /// Slurm ends a job with SIGTERM and then SIGKILL, and the command may get either before its wrapper does.
  bool is_complete() const { return status && !was_cancelled && *status != 128 + SIGTERM && *status != 128 + SIGKILL; }
};

Command as_slurm_job(const Command& command, const Strings& options, SlurmJob& job) {
  Command wrapped = command;
  wrapped.argv = {"srun", "--job-name=nightfix"};
  wrapped.argv.insert(wrapped.argv.end(), options.begin(), options.end());
  wrapped.argv.insert(wrapped.argv.end(),
                      {"--nodes=1", "--ntasks=1", "--export=ALL", "/bin/sh", "-c", kReportStatus, "nightfix"});
  wrapped.argv.insert(wrapped.argv.end(), command.argv.begin(), command.argv.end());
  wrapped.on_line = [&command, &job](std::string_view line) {
    static const RE2 kStatus(R"(nightfix-job-status (\d+))");
    if (int status = 0; RE2::FullMatch(line, kStatus, &status)) {
      job.status = status;
    } else if (command.on_line) {
      job.notice_slurm(line);
      command.on_line(line);
    } else {
      job.out.append(line).push_back('\n');
    }
  };
  return wrapped;
}

}  // namespace

std::vector<Finished> run_on_slurm(const Settings& settings, const Strings& options,
                                   const std::vector<Command>& commands) {
  std::vector<Finished> results(commands.size());
  std::vector<std::size_t> open(commands.size());
  std::iota(open.begin(), open.end(), 0);
  for (long tries = 1; !open.empty(); ++tries) {
    std::vector<SlurmJob> jobs(open.size());
    std::vector<Command> submissions;
    for (std::size_t index = 0; index < open.size(); ++index) {
      submissions.push_back(as_slurm_job(commands[open[index]], options, jobs[index]));
    }
    show_status("Waiting for " + counted(open.size(), "Slurm job"));
    const std::vector<Finished> ended = run_side_by_side(submissions);
    std::vector<std::size_t> lost;
    for (std::size_t index = 0; index < open.size(); ++index) {
      SlurmJob& job = jobs[index];
      job.notice_slurm(ended[index].err);
      if (ended[index].ok() && job.is_complete()) {
        results[open[index]] = {.status = *job.status, .out = std::move(job.out), .err = ended[index].err};
        continue;
      }
      const std::string why = shorten(without_secrets(job.last_words), 300);
      if (tries >= settings.slurm_tries) {
        throw Error(fmt::format("Slurm did not complete a job in {} of {} submissions: {}", tries, tries, why),
                    "Check `slurm.options` and the partition's limits, or use --executor local.");
      }
      say(fmt::format("A Slurm job was lost ({}); submitting it again", why));
      lost.push_back(open[index]);
    }
    open = std::move(lost);
  }
  return results;
}

}  // namespace nightfix
