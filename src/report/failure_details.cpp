#include "report/failure_details.hpp"

#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kErrorBytes = 8192;
constexpr std::size_t kTracebackBytes = 16384;
constexpr std::size_t kErrorLines = 80;
constexpr std::size_t kTracebackLines = 600;
constexpr std::size_t kUnownedLines = 60;
constexpr std::size_t kListedRemembered = 256;
constexpr std::string_view kReproHint = "To execute this test, run";

bool starts_exception(std::string_view line) { return !line.starts_with(' ') && says("exception", line); }

/// pytest marks the exception's lines with "E" and at least three spaces.
std::string_view without_pytest_mark(std::string_view line) {
  if (line != "E" && !line.starts_with("E ")) {
    return line;
  }
  return line.substr(std::min(line.size(), line.find_first_not_of(' ', 1)));
}

/// Keeps the end, where the exception is.
void keep_tail(std::string& text) {
  if (text.size() > kTracebackBytes) {
    text.erase(0, text.find('\n', text.size() - kTracebackBytes) + 1);
    text = shorten(text, kTracebackBytes);
  }
}

std::string tidy_error(std::string_view error) {
  return shorten(trim(error.substr(0, error.find(kReproHint))), kErrorBytes);
}

/// The error of a parent process, which goes on with its child's traceback.
bool announces_child_error(std::string_view error) {
  static const TextPattern kAnnouncement("(?: and exception| in a subprocess| with the following error):");
  return kAnnouncement.found_in(error);
}

}  // namespace

std::string error_in_traceback(std::string_view traceback) {
  std::string announcement;
  std::string cause;
  std::string error;
  bool inside = false;
  bool marked = false;
  for (const std::string& whole : lines_of(traceback)) {
    const std::string_view line = without_pytest_mark(whole);
    const bool has_mark = line.size() != whole.size();
    if (!inside && (has_mark || starts_exception(line))) {
      cause = std::exchange(error, "");
      if (announcement.empty() && announces_child_error(cause)) {
        announcement = cause;
      }
      inside = true;
      marked = has_mark;
    }
    inside = inside && (marked ? has_mark : !says("next_exception", line));
    if (inside) {
      error.append(line).push_back('\n');
    }
  }
  // PyTorch wraps an operator's failure in a plain Exception that may only name the sample.
  const bool hides_cause = error.starts_with("Exception: Caused by") && !cause.empty();
  return tidy_error(announcement + (hides_cause ? tidy_error(cause) + "\n\n" + error : error));
}

std::map<std::string, std::string> variables_of_command(std::string_view command) {
  static const TextPattern kAssignment(R"re((?:^|\s)([A-Z][A-Z0-9_]*)=(?:"([^"]*)"|'([^']*)'|(\S*)))re");
  std::map<std::string, std::string> variables;
  const auto program = report_words("test_command").find(command);
  std::string_view rest =
      command.substr(0, program ? static_cast<std::size_t>((*program)[0].data() - command.data()) : 0);
  while (const auto found = kAssignment.consume(rest)) {
    variables.emplace((*found)[1], std::string((*found)[2]).append((*found)[3]).append((*found)[4]));
  }
  return variables;
}

FailedTest details_of(std::string_view message, std::string_view traceback) {
  FailedTest details{
      .test = {}, .error = tidy_error(without_escapes(message)), .traceback = without_escapes(trim(traceback))};
  keep_tail(details.traceback);
  if (std::string raised = error_in_traceback(details.traceback); raised.size() > details.error.size()) {
    details.error = std::move(raised);
  }
  for (const std::string_view text : {message, traceback}) {
    if (const std::size_t hint = text.rfind(kReproHint); hint != std::string_view::npos) {
      details.variables = variables_of_command(text.substr(hint));
    }
  }
  return details;
}

void FailureDetails::open_error(TestLedger::Index owner, std::string_view first_line) {
  close();
  block_ = Block::error;
  owner_ = owner;
  text_.assign(first_line).push_back('\n');
  saw_exception_ = true;
}

void FailureDetails::open_traceback(std::optional<TestLedger::Index> owner) {
  close();
  block_ = Block::traceback;
  owner_ = owner;
}

void FailureDetails::expect_error_for(TestLedger::Index owner) {
  close();
  owner_ = owner;
  is_next_to_owner_ = true;
  if (listed_.empty() || listed_.back() != owner) {
    listed_.push_back(owner);
    ++listed_since_error_;
  }
  if (listed_.size() > kListedRemembered) {
    listed_.pop_front();
  }
}

void FailureDetails::adopt(TestLedger::Index owner) {
  owner_is_guess_ = owner_is_guess_ && owner_;
  owner_ = owner_.value_or(owner);
  close();
}

bool FailureDetails::claims(const ReportLine& line) {
  if (is_open() && says("end_of_details", line.text)) {
    close();
  }
  const bool is_quoted_frame = block_ == Block::error && line.text.starts_with("  ") &&
                               (line.text.starts_with("  File \"") || last_line(text_).starts_with("File \""));
  if (!is_quoted_frame && (block_ != Block::traceback || (saw_exception_ && after_blank_))) {
    return false;
  }
  if (!line.text.starts_with("  ") && !line.text.starts_with("E ")) {
    return false;
  }
  read(line);
  return true;
}

void FailureDetails::await_error(const ReportLine& line) {
  const std::string_view words = trim(line.text);
  const bool is_label = says("label_of_error", words);
  if (words.empty() || words.starts_with("```") || is_label) {
    is_next_to_owner_ = is_next_to_owner_ && is_label;
    after_label_ = is_label || (after_label_ && !words.empty());
    return;
  }
  const auto owner = std::exchange(owner_, std::nullopt);
  const bool is_traceback = says("start_of_traceback", words);
  const bool is_labelled = std::exchange(after_label_, false);
  if (!is_traceback && !is_labelled && !starts_exception(without_pytest_mark(words))) {
    return;
  }
  errors_come_first_ = errors_come_first_ || listed_.empty();
  const bool is_own = (is_next_to_owner_ && (line.text.starts_with(' ') || is_traceback)) ||
                      (listed_since_error_ == 1 && !errors_come_first_);
  open_traceback(is_own ? owner : std::nullopt);
  owner_is_guess_ = true;
  text_.assign(words).push_back('\n');
  saw_exception_ = !is_traceback;
}

std::optional<TestLedger::Index> FailureDetails::test_in_frames() const {
  static const TextPattern kFrame(R"re(File "[^"]+", line \d+,? in (test\w+))re");
  const auto frame = listed_.empty() ? std::nullopt : kFrame.find(text_);
  if (!frame) {
    return std::nullopt;
  }
  const std::string_view function = (*frame)[1];
  const auto runs = [&](TestLedger::Index index) {
    const std::string& name = tests_.test_at(index).name;
    return name.starts_with(function) &&
           (name.size() == function.size() || name[function.size()] == '_' || name[function.size()] == '[');
  };
  if (owner_ && runs(*owner_)) {
    return owner_;
  }
  const auto found = std::find_if(listed_.begin(), listed_.end(), runs);
  const bool is_alone = found != listed_.end() &&
                        std::none_of(found, listed_.end(), [&](auto other) { return other != *found && runs(other); });
  return is_alone ? std::optional(*found) : std::nullopt;
}

void FailureDetails::read(const ReportLine& line) {
  if (!is_open()) {
    await_error(line);
    return;
  }
  const std::string_view words = trim(line.text);
  if (!text_.empty() || (!words.empty() && !words.starts_with("-----"))) {
    text_.append(line.text).push_back('\n');
  }
  if (text_.size() > 2 * kTracebackBytes && block_ == Block::traceback) {
    keep_tail(text_);
  }
  after_blank_ = words.empty() || (after_blank_ && saw_exception_);
  if (!saw_exception_ && (line.text.starts_with("E ") || starts_exception(line.text))) {
    saw_exception_ = true;
    after_blank_ = false;
  }
  const std::size_t traceback_lines = owner_ ? kTracebackLines : kUnownedLines;
  if (++lines_ >= (block_ == Block::error ? kErrorLines : traceback_lines)) {
    close();
  }
}

void FailureDetails::close() {
  if (is_open()) {
    FailedTest details = block_ == Block::error ? details_of(text_, "") : details_of("", text_);
    if (details.error.empty() && lines_ <= kErrorLines && !contains(text_, "File \"")) {
      details.error = tidy_error(text_);  // Not Python's: gtest's, or a worker's crash.
    }
    listed_since_error_ = 0;
    if (const auto named = owner_is_guess_ ? test_in_frames() : std::nullopt) {
      owner_ = named;
    }
    if (owner_) {
      tests_.describe(*owner_, std::move(details));
    } else if (!details.error.empty()) {
      unowned_differ_ =
          unowned_differ_ || (!unowned_.error.empty() && first_line(unowned_.error) != first_line(details.error));
      unowned_ = details.error.size() > unowned_.error.size() ? std::move(details) : unowned_;
    }
  }
  block_ = Block::none;
  owner_.reset();
  text_.clear();
  lines_ = 0;
  saw_exception_ = after_blank_ = owner_is_guess_ = after_label_ = false;
}

void FailureDetails::finish() {
  close();
  if (!unowned_differ_ && !unowned_.error.empty()) {
    tests_.share_error(unowned_);
  }
}

}  // namespace nightfix
