#include "diagnose/error_text.hpp"

#include <re2/re2.h>

#include "diagnose/triage.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kHeadlineBytes = 400;
// A shorter message does not tell one error from another by itself.
constexpr std::size_t kTellingMessageBytes = 20;

/// The exception's name without its module, and the message.
std::pair<std::string, std::string> type_and_message(const std::string& line) {
  static const RE2 typed(R"((?:\w+\.)*(\w*(?:Error|Exception|Exit|Warning|Failed|Unsupported))(?::\s*(.*))?)");
  std::string type;
  std::string message;
  return RE2::FullMatch(line, typed, &type, &message) ? std::pair(type, message) : std::pair(std::string(), line);
}

std::string without_cut_mark(std::string line) {
  static const RE2 cut(R"(\s*(\.\.\.|…)$)");
  RE2::Replace(&line, cut, "");
  return line;
}

std::string words_alone(std::string_view text) {
  static const RE2 others("[^A-Za-z_]+");
  std::string words = error_shape(text);
  RE2::GlobalReplace(&words, others, "");
  return words;
}

/// Crashes, timeouts and stale markers are worded by whichever program saw them.
int event_of(std::string_view error) {
  static const std::array<RE2, 3> events{
      RE2("(?i)unexpected success|expected test to fail, but it passed|XPASS"),
      RE2(R"((?i)crashed|node down|Segmentation fault|Fatal Python error|\bSIG[A-Z]{3,4}\b|signal \d+|core dumped)"),
      RE2(R"((?i)Timeout >|timed[ -]out|^timeout\b)")};
  const auto found = std::ranges::find_if(events, [&](const RE2& event) { return RE2::PartialMatch(error, event); });
  return found == events.end() ? -1 : static_cast<int>(found - events.begin());
}

}  // namespace

std::string_view innermost_error(std::string_view error) {
  static const RE2 wrapper(
      R"((?:E +|Exception: |[\w.]*(?:InductorError|LoweringException|BackendCompilerFailed): (?:backend=\S+ raised:\s*)?|)"
      R"([\w.]+:\s+(?:Process \d+ exited with error code \d+ and exception|An exception occurred in a subprocess|)"
      R"(-- Process \d+ terminated with the following error):\s*(?:Name=.*\s*)?(?:Traceback .*\n(?:[ \t].*\n)*)?))"
      R"(((?:\w+\.)*\w+(?:Error|Exception)\b))");
  error = trim(error);
  re2::StringPiece inner;
  for (re2::StringPiece rest(error); RE2::Consume(&rest, wrapper, &inner); rest = error) {
    error.remove_prefix(static_cast<std::size_t>(inner.data() - error.data()));
  }
  return error;
}

std::string headline(std::string_view error) {
  // In turn: a compiler's words, the GNU linker's and Triton's.
  static const RE2 compiler_error(R"(: (?:fatal )?(error(?: [A-Z]+\d+)?: .*)|)"
                                  R"(((?:cannot find -l|undefined reference to ).*)|\n(\w+Error\(.*))");
  error = innermost_error(error);
  std::string line(trim(error.substr(0, error.find('\n'))));
  std::array<std::string, 3> detail;
  if (contains(line, "ompil") && !contains(line, ": error: ") &&
      RE2::PartialMatch(error.substr(line.size()), compiler_error, &detail[0], &detail[1], &detail[2])) {
    line += (line.ends_with(':') ? " " : ": ") + detail[0] + detail[1] + detail[2];
  }
  return shorten(line, kHeadlineBytes);
}

std::string error_shape(std::string_view line) {
  static const RE2 folders(R"((?:[A-Za-z]:)?(?:[\w.~+-]*[/\\])+)");
  static const RE2 details(R"(0x[0-9a-fA-F]+|\btmp\w{6,}|\b[a-z0-9]{32,}\b|\bgw\d+|)"
                           R"(\b(?:torch\.|c10::|at::)?(?:b?float\d*|u?int\d+|b?complex\d+|double|bool|)"
                           R"(B?Float\w*|Half|Double|B?Complex\w+|U?Int\d*|Long|Short|Char|Byte|Bool)\b|)"
                           R"(-?\b\d+(?:\.\d+)*(?:e[-+]?\d+)?)");
  static const RE2 lists(R"(#(?:, ?#)+,?|#,)");
  std::string shape(line);
  RE2::GlobalReplace(&shape, folders, "");
  RE2::GlobalReplace(&shape, details, "#");
  RE2::GlobalReplace(&shape, lists, "#");
  return shape;
}

std::string message_key(const std::string& line) {
  static const RE2 lacking_class(R"('_?[A-Z]\w*' (object has no attribute))");
  std::string message = type_and_message(line).second;
  if (message.size() < kTellingMessageBytes) {
    message = line;
  }
  if (!contains(message, "'NoneType'")) {
    RE2::Replace(&message, lacking_class, R"(\1)");
  }
  return error_shape(without_cut_mark(message));
}

bool is_cut_short(const std::string& line) {
  const std::string kept = without_cut_mark(line);
  return kept != line && type_and_message(kept).second.size() >= kTellingMessageBytes;
}

std::vector<Frame> frames_in(std::string_view text) {
  static const RE2 frame(R"(([\w.+/\\-]+\.(?:py|cpp|cc|cu|cuh|hpp|h|c))\b(?:", line \d+, in (\w+)|:\d+: in (\w+))?)");
  std::vector<Frame> frames;
  re2::StringPiece rest(text);
  std::string file;
  std::string python_function;
  std::string pytest_function;
  while (RE2::FindAndConsume(&rest, frame, &file, &python_function, &pytest_function)) {
    frames.push_back({replace_all(file, "\\", "/"), python_function + pytest_function});
  }
  return frames;
}

bool same_error(std::string_view reported, std::string_view local) {
  const std::string full_line = headline(reported);
  const std::string reported_line = without_cut_mark(full_line);
  const std::string local_line = headline(local);
  if (const int event = event_of(reported_line); event >= 0 && event == event_of(local_line)) {
    return true;
  }
  // A worker that exceeds its time is ended, which its parent reports as a crash.
  if (reported_line.starts_with("worker ") && event_of(reported_line) == 1 && event_of(local_line) == 2) {
    return true;
  }
  const auto [reported_type, reported_message] = type_and_message(reported_line);
  const auto [local_type, local_message] = type_and_message(local_line);
  // A summary has only the first line, which may be all wrapper.
  const std::string local_wrapper = first_line(local);
  if (!reported_message.empty() && local_wrapper.ends_with(':') && !contains(local_wrapper, local_line) &&
      contains(words_alone(local_wrapper), words_alone(reported_line)) && !words_alone(reported_message).empty()) {
    return true;
  }
  // PyTorch wraps an OpInfo test's error in a plain Exception.
  const auto is_known = [](const std::string& type) { return !type.empty() && type != "Exception"; };
  if (is_known(reported_type) && is_known(local_type) && reported_type != local_type) {
    return false;
  }
  // pytest rewrites a bare assert to show its values, and unittest does not.
  if (reported_message.starts_with("assert ") && local_type == "AssertionError" && local_message.empty()) {
    return true;
  }
  if (reported_message.starts_with("Caused by ") && is_known(local_type)) {
    return true;
  }
  std::string wanted = words_alone(reported_message);
  if (full_line != reported_line) {
    // The cut may fall inside a word that the shape would have masked.
    wanted = words_alone(reported_message.substr(0, reported_message.find_last_of(' ') + 1));
  }
  if (wanted.empty() && !reported_message.empty() && full_line == reported_line) {
    return words_alone(local_message).empty();
  }
  const std::string found = words_alone(local_line);
  return contains(found, wanted) || contains(words_alone(local.substr(0, 10 * kHeadlineBytes)), wanted) ||
         (!local_message.empty() && found.size() > 2 * local_type.size() &&
          wanted.starts_with(words_alone(local_message)));
}

}  // namespace nightfix
