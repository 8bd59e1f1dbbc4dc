#include "github/fetch_reports.hpp"

#include <fmt/format.h>

#include "report/dates.hpp"
#include "report/vocabulary.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLargestArtifact = std::size_t{512} << 20U;

/// A string or a number as text, and "" for anything else: GitHub gives null for much that is optional.
std::string field_of(const Json& object, const std::string& key) {
  const Json value = object.contains(key) ? object.at(key) : Json();
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

std::string id_of(const Json& object) { return std::to_string(number_in(field_of(object, "id"))); }

std::vector<Json> concluded_as(const Json& items, const Strings& conclusions) {
  std::vector<Json> found;
  std::copy_if(items.begin(), items.end(), std::back_inserter(found),
               [&](const Json& item) { return has(conclusions, field_of(item, "conclusion")); });
  return found;
}

class RunFetcher {
 public:
  RunFetcher(GitHubClient& github, const GitHubAddress& address, ReportReader& reader)
      : github_(github),
        address_(address),
        reader_(reader),
        findings_(reader.findings()),
        actions_("/repos/" + address.repository + "/actions") {}

  void fetch() {
    const std::string path =
        actions_ + "/runs/" + address_.run + (address_.attempt.empty() ? "" : "/attempts/" + address_.attempt);
    const Json run = github_.get(path);
    note_commit(field_of(run, "head_sha"));
    findings_.date.offer(date_in(field_of(run, "created_at")), Directness::labelled);
    const Json subject = address_.job.empty() ? run : github_.get(actions_ + "/jobs/" + address_.job);
    if (field_of(subject, "conclusion") == "success") {
      note_success(field_of(subject, "name"));
      return;
    }
    Json jobs = Json::array({subject});
    if (address_.job.empty()) {
      jobs = Json::array();
      tolerating("The run's jobs", [&] { jobs = github_.get_all(path + "/jobs", "jobs"); });
    }
    // When one job fails GitHub cancels the others, and that says nothing.
    std::vector<Json> failed = concluded_as(jobs, {"failure", "timed_out"});
    failed = failed.empty() ? concluded_as(jobs, {"cancelled"}) : failed;
    if (failed.empty() && field_of(subject, "conclusion").empty()) {
      throw Error("run " + address_.run + " has not finished, and no job has failed yet", "Try again when it has.");
    }
    std::for_each(failed.begin(), failed.end(), [&](const Json& job) { read_job(job, failed.size() > 1); });
    note_failure(run, Directness::labelled);
    if (findings_.tests.has_failures() || !findings_.knows_cause()) {
      tolerating("The run's artifacts", [&] { read_artifacts(run); });
    }
  }

 private:
  void tolerating(const std::string& what, const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      add_once(findings_.warnings, fmt::format("{} could not be read: {}. {}", what, error.what(), error.next_step()));
    }
  }

  void note_commit(const std::string& head) {
    BestValue& commit = findings_.commit_of(address_.repository);
    if (commit.directness == Directness::header && !head.empty() && !head.starts_with(commit.value)) {
      throw CommitMismatch(
          fmt::format("the mail names commit {}, but its run {} is of commit {}", commit.value, address_.run, head),
          "Check that the mail is genuine. To trust the run, pass its URL; to trust the mail, add --offline.");
    }
    if (TextPattern("^[0-9a-f]{40,64}$").found_in(head)) {
      commit = {head, Directness::header};
    }
  }

  void note_success(const std::string& name) {
    if (findings_.says_failed && !findings_.knows_cause()) {
      findings_.warnings.push_back("Run " + address_.run + " has been rerun since, and passed.");
      findings_.take_back_failure();
    }
    findings_.add_passed_job(name);
  }

  /// For a run, a job or a step.
  void note_failure(const Json& item, Directness how) {
    const std::string conclusion = field_of(item, "conclusion");
    const bool was_stopped = conclusion == "cancelled" || conclusion == "startup_failure";
    findings_.add_failed_job(was_stopped ? "cancelled" : field_of(item, "name"), how);
  }

  void read_job(const Json& job, bool is_one_of_several) {
    const std::string name = field_of(job, "name");
    for (const Json& step : concluded_as(job.contains("steps") ? job.at("steps") : Json(), {"failure"})) {
      note_failure(step, Directness::explicit_);
    }
    note_failure(job, Directness::explicit_);
    say("Reading the log of " + shorten(name, 100));
    ReportReader alone = reader_.another();
    tolerating("The log of " + name, [&] {
      const std::string log = github_.download(actions_ + "/jobs/" + id_of(job) + "/logs");
      reader_.read_path(log);
      if (is_one_of_several) {
        alone.read_path(log);
      }
    });
    const ReportFindings& own = alone.findings();
    std::optional<JobKind> kind = own.tests.has_failures() ? JobKind::test : own.kind_of_cause();
    kind = kind ? kind : own.stated_failures > 0 ? JobKind::test : kind_of_job(name);
    // One of no kind most likely only collects the others' results.
    if (kind && is_one_of_several) {
      findings_.failed_jobs.push_back(
          {name,
           fmt::format("https://github.com/{}/actions/runs/{}/job/{}", address_.repository, address_.run, id_of(job)),
           *kind});
    }
  }

  void read_artifacts(const Json& run) {
    // Artifacts belong to the whole run, so they would add other jobs' failures to one job's.
    if (!address_.job.empty() && findings_.tests.has_failures()) {
      return;
    }
    for (const Json& artifact : github_.get_all(actions_ + "/runs/" + address_.run + "/artifacts", "artifacts")) {
      const std::string name = field_of(artifact, "name");
      const std::string created = field_of(artifact, "created_at");
      const bool is_of_earlier_attempt =
          number_in(field_of(run, "run_attempt")) > 1 && !created.empty() && created < field_of(run, "run_started_at");
      if (!says("artifact_of_results", name) || is_of_earlier_attempt) {
        continue;
      }
      tolerating("The artifact " + name, [&] {
        if (artifact.contains("expired") && artifact.at("expired") == true) {
          throw Error("it has expired", "Rerun the job for a new one.");
        }
        if (number_in(field_of(artifact, "size_in_bytes")) > kLargestArtifact) {
          throw Error("it is larger than 512 MiB", "Download it with `gh run download` and pass its result files.");
        }
        reader_.read_junit_in(github_.download(actions_ + "/artifacts/" + id_of(artifact) + "/zip"));
      });
    }
  }

  GitHubClient& github_;
  const GitHubAddress& address_;
  ReportReader& reader_;
  ReportFindings& findings_;
  std::string actions_;
};

}  // namespace

void fetch_run(GitHubClient& github, const GitHubAddress& address, ReportReader& reader) {
  RunFetcher(github, address, reader).fetch();
}

void fetch_issue(GitHubClient& github, const GitHubAddress& address, ReportReader& reader) {
  const std::string issues = "/repos/" + address.repository + "/issues/";
  const Json issue = github.get(issues + (address.comment.empty() ? address.issue : "comments/" + address.comment));
  reader.read_text(field_of(issue, "title"), field_of(issue, "body"));
  const ReportFindings& findings = reader.findings();
  if (address.comment.empty() && !findings.knows_cause() && !findings.says_passed) {
    // A pull request's failures are in its bots' comments, and only the newest still holds.
    const Json comments = github.get_all(issues + address.issue + "/comments", "");
    for (auto comment = comments.rbegin(); comment != comments.rend() && !findings.knows_cause(); ++comment) {
      reader.read_text("", field_of(*comment, "body"));
    }
  }
  reader.findings().date.offer(date_in(field_of(issue, "created_at")), Directness::incidental);
}

}  // namespace nightfix
