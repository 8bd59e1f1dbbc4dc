#include "runner/attempt.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "runner/fork_server.hpp"
#include "runner/signs.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLinesOfLastWords = 60;

/// Where a crash or a hang shows its stack.
std::string last_words(const std::string& output) {
  const Strings lines = lines_of(output);
  const auto stack = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(line, "Fatal Python error") || contains(line, "(most recent call first)");
  });
  const auto limit = static_cast<std::ptrdiff_t>(kLinesOfLastWords);
  const auto first = stack - std::min(stack - lines.begin(), stack == lines.end() ? limit : 5);
  return shorten(join(Strings(first, first + std::min(lines.end() - first, limit)), "\n"), 16384);
}

}  // namespace

bool is_milder(Verdict first, Verdict second) {
  constexpr std::array kBySeverity{Verdict::not_found,          Verdict::passed, Verdict::skipped,   Verdict::xfailed,
                                   Verdict::unexpected_success, Verdict::failed, Verdict::timed_out, Verdict::crashed};
  return std::ranges::find(kBySeverity, first) < std::ranges::find(kBySeverity, second);
}

void cast_doubt(TestResult& result, const std::string& doubt) {
  if (!doubt.empty() && result.doubt.empty()) {
    result.doubt = doubt;
    result.verdict = result.passed() ? Verdict::skipped : result.verdict;
  }
}

TestId id_in_file(const std::string& file, const std::string& selector) {
  const auto last = selector.substr(0, selector.find('[')).rfind("::");
  return last == std::string::npos ? TestId{file, "", selector}
                                   : TestId{file, selector.substr(0, last), selector.substr(last + 2)};
}

Attempt::Attempt(const RunContext& context, std::string file, std::unique_ptr<ProbeProcess> process, const Json& load,
                 const Strings& selectors)
    : context_(context), file_(std::move(file)), process_(std::move(process)) {
  process_->send(load);
  process_->send({{"do", "select"}, {"selectors", selectors}});
}

void Attempt::run(std::size_t count) {
  selected_.resize(count);
  process_->send({{"do", "run"}, {"count", count}, {"swallowers", sign_pattern("swallows_failure")}});
  phase_ = Phase::running;
}

double Attempt::time_limit() const {
  const long timeout = context_.settings.test_timeout;
  return phase_ == Phase::running && timeout > 0 ? static_cast<double>(timeout) : seconds_to_load(context_.settings);
}

bool Attempt::is_overdue() const {
  const double waited = is_inside_test_ ? test_clock_.seconds() : process_->silent_seconds();
  return (phase_ == Phase::loading || phase_ == Phase::running) && waited > time_limit();
}

void Attempt::advance() {
  if (is_overdue()) {
    // It may be nightfix that was busy elsewhere.
    ProbeProcess::listen({process_.get()});
  }
  while (const auto event = process_->next_event()) {
    take(*event);
  }
  if (const auto ending = process_->ending(); ending && phase_ != Phase::over) {
    end_early(Verdict::crashed, "the test process " + *ending);
  } else if (is_overdue()) {
    process_->stop_with_stack();
    end_early(Verdict::timed_out, fmt::format("timed out after {} seconds", time_limit()));
  }
}

void Attempt::take(const Json& event) {
  const std::string kind = event.value("event", "");
  const std::string torch = event.value("torch", "");
  if (std::error_code absent; !torch.empty() && context_.settings.is_pytorch() &&
                              fs::exists(context_.root / "torch/__init__.py") &&
                              !fs::equivalent(context_.root / "torch", fs::path(torch).parent_path(), absent)) {
    doubt_ = fmt::format("torch was imported from {}, not from this checkout", torch);
  }
  changed_environment_ |= !event.value("changed_variables", Strings()).empty();
  const Verdict verdict = named<Verdict>(event.value("outcome", "")).value_or(Verdict::not_found);
  const std::string error = without_secrets(event.value("error", ""));
  const std::string traceback = without_secrets(event.value("traceback", ""));
  if (kind == "unloaded") {
    unloaded_ = TestResult{.test = {file_}, .verdict = verdict, .error = error, .traceback = traceback};
    lacks_driver_ = !event.value("has_driver", true);
  } else if (kind == "selected") {
    selected_ = event.at("tests");
    memory_kib_ = event.at("kib");
    phase_ = Phase::loaded;
  } else if (kind == "start") {
    last_started_ = event.at("test");
    is_inside_test_ = true;
    test_clock_ = {};
  } else if (kind == "outcome") {
    const bool is_stale_marker = verdict == Verdict::failed && shows_sign(error, "unexpected_success");
    note(event.at("test"), is_stale_marker ? Verdict::unexpected_success : verdict, error, traceback);
  } else if (kind == "stop") {
    stop_test(event);
  } else if (kind == "done") {
    if (is_inside_test_) {
      end_early(Verdict::crashed, "the test did not run to its end");
    }
    phase_ = Phase::over;
  }
}

TestResult& Attempt::result_for(const std::string& test) {
  return results_.try_emplace(test, TestResult{.test = id_in_file(file_, test)}).first->second;
}

void Attempt::note(const std::string& test, Verdict verdict, const std::string& error, const std::string& traceback) {
  if (TestResult& result = result_for(test); is_milder(result.verdict, verdict)) {
    result.verdict = verdict;
    result.error = error;
    result.traceback = traceback;
  }
}

void Attempt::stop_test(const Json& event) {
  is_inside_test_ = false;
  TestResult& result = result_for(event.at("test"));
  result.seconds += event.value("seconds", 0.0);
  const std::string fault = without_secrets(event.value("device_fault", ""));
  result.broke_device = !fault.empty();
  if (result.verdict == Verdict::not_found) {
    cast_doubt(result, "the test framework started the test but gave no outcome");
  }
  if (!is_failure(result.verdict) && result.broke_device) {
    cast_doubt(result, "the test had no device: " + fault);
  }
  if (const Strings replaced = event.at("replaced"); result.passed() && !replaced.empty()) {
    cast_doubt(result, fmt::format("unittest.TestCase.{} was replaced while the test ran", replaced.front()));
  }
}

void Attempt::end_early(Verdict verdict, const std::string& error) {
  const std::string stack = last_words(process_->output());
  if (phase_ != Phase::running) {
    unloaded_ = unloaded_.value_or(TestResult{.test = {file_}, .verdict = verdict, .error = error, .traceback = stack});
  } else if (is_inside_test_) {
    note(last_started_, verdict, error, stack);
    result_for(last_started_).seconds += test_clock_.seconds();
  } else if (results_.empty()) {
    note(selected_.front(), verdict, error, stack);
  } else if (results_.size() >= selected_.size()) {
    note(selected_.back(), verdict, error, stack);
  }
  // Otherwise it ended between two tests. The next one goes first in a new process, and is blamed if that ends too.
  is_inside_test_ = false;
  phase_ = Phase::over;
}

std::string Attempt::keep_log(const TestId& subject) {
  static std::size_t logs = 0;
  static const RE2 kOddCharacters(R"([^\w.-]+)");
  std::string name = subject.name.empty() ? fs::path(file_).stem().string() : subject.name;
  RE2::GlobalReplace(&name, kOddCharacters, "_");
  const fs::path log = context_.log_folder / fmt::format("{}-{}.log", ++logs, name.substr(0, 150));
  write_file(log, process_->output() + (unloaded_ ? unloaded_->traceback : ""));
  return log;
}

JobResult Attempt::conclude() {
  JobResult concluded{.unloaded = unloaded_};
  for (const std::string& test : selected_) {
    if (const auto found = results_.find(test); found != results_.end()) {
      concluded.tests.push_back(found->second);
    }
  }
  std::string log;
  const auto complete = [&](TestResult& result) {
    cast_doubt(result, doubt_);
    if (!result.passed() && log.empty()) {
      log = keep_log(selected_.size() == 1 ? result.test : TestId());
    }
    result.log = result.passed() ? "" : log;
  };
  std::ranges::for_each(concluded.tests, complete);
  if (concluded.unloaded) {
    complete(*concluded.unloaded);
  }
  return concluded;
}

}  // namespace nightfix
