// Gives a copied test the exception, message, output or count that its original now expects.

#include "diagnose/error_text.hpp"
#include "fix/offer.hpp"
#include "fix/recipes.hpp"
#include "fix/upstream.hpp"
#include "source/marker.hpp"

namespace nightfix {
namespace {

/// A new expectation in the place of an old one.
struct Expectation {
  Node old;
  std::string text;
  /// Whether a node of the original's def expects the same.
  std::function<bool(Node)> is_shared_by;
};

std::vector<Node> raises_checks_in(Node function) {
  std::vector<Node> calls = function.find_all("call");
  std::erase_if(
      calls, [](Node call) { return last_name(call) != "assertRaisesRegex" && last_name(call) != "assertWarnsRegex"; });
  return calls;
}

/// The regular expression that a string stands for, with anything in the place of what it interpolates.
std::string pattern_of(Node literal) {
  std::string pattern;
  for (const Node string : literal.find_all("string")) {
    const bool is_raw = contains(lower(string.child(0).text()), "r");
    for (const Node part : string.children()) {
      if (part.is("string_content")) {
        pattern += is_raw ? part.str() : replace_all(part.text(), "\\\\", "\\");
      } else if (part.is("interpolation")) {
        pattern += ".*";
      }
    }
  }
  return pattern;
}

bool fits(Node literal, const std::string& message) {
  const std::string pattern = pattern_of(literal);
  return !pattern.empty() && RE2::PartialMatch(message, RE2(pattern, RE2::Quiet));
}

std::vector<Expectation> new_message(const Case& failure, Node twin) {
  static const RE2 kOpeningWords(R"(^([A-Za-z_][\w '`/-]*(?:\.\w[\w '`/-]*)*[\w'`]))");
  std::string pattern;
  std::string actual;
  std::string words;
  if (!RE2::PartialMatch(failure.error, spelling_pattern("message_differs"), &pattern, &actual)) {
    return {};
  }
  constexpr std::size_t kShortestTelling = 12;
  std::string text =
      RE2::PartialMatch(actual, kOpeningWords, &words) && words.size() >= kShortestTelling ? python_string(words) : "";
  for (const Node check : raises_checks_in(twin)) {
    text = fits(argument(check, 1), actual) ? argument(check, 1).str() : text;
  }
  std::vector<Expectation> found;
  for (const Node check : raises_checks_in(failure.site->function)) {
    if (!text.empty() && pattern_of(argument(check, 1)) == pattern) {
      found.push_back({argument(check, 1), text, [text](Node node) { return node.text() == text; }});
    }
  }
  return found;
}

std::vector<Expectation> new_exception(const Case& failure) {
  static const RE2 kRaised(R"((?s)^(\w+(?:Error|Exception)): (.*))");
  std::string type;
  std::string message;
  std::vector<Expectation> found;
  if (!RE2::PartialMatch(innermost_error(failure.error), kRaised, &type, &message) || type == "AssertionError") {
    return {};
  }
  for (const Node check : raises_checks_in(failure.site->function)) {
    if (last_name(argument(check, 0)) != type && fits(argument(check, 1), message)) {
      found.push_back({argument(check, 0), type, [=](Node node) {
                         const Node call = node.parent().parent();
                         return node.text() == type && fits(argument(call, 1), message);
                       }});
    }
  }
  return found;
}

/// From the line-by-line difference that assertExpectedInline prints.
std::vector<Expectation> new_output(const Case& failure) {
  const std::string_view error = failure.error.substr(0, failure.error.find(" : To accept the new output"));
  std::array<Strings, 2> sides;
  for (const std::string& line : lines_of(error)) {
    const std::string sign = line.substr(0, 2);
    for (const std::size_t side : {0U, 1U}) {
      if (sign == "  " || sign == (side == 0 ? "- " : "+ ") || (line.empty() && !sides.at(side).empty())) {
        sides.at(side).push_back(line.substr(sign.size()));
      }
    }
  }
  std::vector<Expectation> found;
  for (const Node check : calls_to(failure.site->function, "assertExpectedInline")) {
    const Node literal = argument(check, 1, "expect");
    const std::string source = replace_all(literal.text(), "\r\n", "\n");
    for (const std::size_t side : {0U, 1U}) {
      const std::string old(trim(join(sides.at(side), "\n")));
      const std::string now(trim(join(sides.at(1 - side), "\n")));
      const bool stays_text = !contains(now, "\\") && !contains(lower(literal.child(0).text()), "f") &&
                              literal.text().ends_with(R"(""")") && !contains(now + "\"", R"("")");
      if (!old.empty() && old != now && stays_text && contains(source, old) && found.empty()) {
        found.push_back({literal, replace_all(source, old, now),
                         [now](Node node) { return node.is("string") && contains(node.text(), now); }});
      }
    }
  }
  return found;
}

std::vector<Expectation> new_count(const Case& failure) {
  static const RE2 kCounts(R"(Expected (-?\d+) but got (-?\d+)\.?(?:\s|$))");
  std::string expected;
  std::string actual;
  std::vector<Expectation> found;
  if (!RE2::PartialMatch(failure.error, kCounts, &expected, &actual)) {
    return {};
  }
  for (const Node check : calls_to(failure.site->function, "assertEqual")) {
    const std::string subject = argument(check, 0).str();
    if (argument(check, 1).text() == expected &&
        (!contains(failure.traceback, "assertEqual(") || is_in_traceback(check, failure))) {
      found.push_back({argument(check, 1), actual, [=](Node node) {
                         return node.text() == actual && argument(node.parent().parent(), 0).text() == subject;
                       }});
    }
  }
  return found.size() == 1 ? found : std::vector<Expectation>();
}

std::optional<Mend> expect_anew(SourceTree& tree, const Case& failure) {
  if (!failure.site || !is_ops_test(tree, failure.site->def.file)) {
    return std::nullopt;
  }
  const SourceFile* original = original_of(tree, failure.site->def.file);
  const Node twin = original ? twin_def(*original, *failure.site) : Node();
  const bool has_pytorch = tree.checkout().nested().has_value();
  Mend mend{.summary = fmt::format("Update what {} expects", failure.site->def_name)};
  Strings olds;
  for (const auto& found :
       {new_message(failure, twin), new_exception(failure), new_output(failure), new_count(failure)}) {
    for (const Expectation& expectation : found) {
      const bool is_upstreams = std::ranges::any_of(twin.find_all("argument_list"), [&](Node arguments) {
        return std::ranges::any_of(arguments.children(), expectation.is_shared_by);
      });
      if (is_upstreams || !has_pytorch) {
        mend.rewrite.edit(expectation.old.file(), {expectation.old.begin(), expectation.old.end(), expectation.text});
        add_once(olds, quoted_code(expectation.old));
      }
    }
  }
  mend.action =
      fmt::format("In `{}`, replace {} with what the test now gets.", failure.site->def_name, join(olds, " and "));
  return mend;
}

}  // namespace

std::vector<Candidate> new_expectation(const Problem& problem) {
  const bool can_compare = problem.tree.checkout().nested().has_value();
  return offer(
      problem,
      {.recipe = "new-expectation",
       .kind = can_compare ? CandidateKind::fix : CandidateKind::needs_review,
       .category = Category::upstream_regression,
       .summary = "Update expectations in",
       .motivation = "These copies of PyTorch's tests expect what PyTorch no longer gives.",
       .solution = can_compare ? "PyTorch's own test expects the same."
                               : "PyTorch is not in this checkout. Take this only if its own test expects the same."},
      mends_for(problem, cases_where(problem, [](std::string_view error) { return !error.empty(); }),
                [&](const Case& failure) { return expect_anew(problem.tree, failure); }));
}

}  // namespace nightfix
