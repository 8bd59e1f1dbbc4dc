// Widens to the failing device what a test does, expects or allows for CUDA alone.

#include "fix/idiom.hpp"
#include "fix/recipes.hpp"
#include "fix/widen.hpp"
#include "source/marker.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kMostConditionsTried = 3;

/// Whether the condition chooses a branch that checks something: at first hand, or through a variable.
bool governs(const CudaCondition& condition, Node function, const std::function<bool(Node)>& is_check) {
  const auto has_check = [&](Node statement) {
    return std::ranges::any_of(statement.find_all("expression_statement"), is_check) ||
           std::ranges::any_of(statement.find_all("with_statement"), is_check) ||
           std::ranges::any_of(statement.find_all("assert_statement"), is_check);
  };
  if (has_check(condition.statement)) {
    return true;
  }
  for (const Node assignment : condition.statement.find_all("assignment")) {
    for (const Node use : function.find_all("identifier")) {
      if (use.begin() > assignment.end() && use.text() == assignment.field("left").text() &&
          has_check(statement_of(use))) {
        return true;
      }
    }
  }
  return false;
}

std::optional<Mend> widen_condition(const Problem& problem, const Case& failure) {
  const Node function = failure.site->function;
  const bool shows_def = contains(failure.traceback, function.field("name").text());
  std::vector<CudaCondition> conditions = cuda_conditions_in(function, failure.device);
  // A looser tolerance and a skip have their own recipes, and a check that is dropped would hide the failure.
  std::erase_if(conditions, [&](const CudaCondition& condition) {
    return condition.branch != CudaBranch::other || !governs(condition, function, [&](Node check) {
             return shows_def ? is_in_traceback(check, failure) : contains(first_line(check.text()), "assert");
           });
  });
  conditions.resize(std::min(conditions.size(), kMostConditionsTried));
  if (conditions.size() > 1 && !shows_def && !problem.will_be_verified) {
    return std::nullopt;
  }
  for (const CudaCondition& condition : conditions) {
    Mend mend{.summary = fmt::format("Treat {} like CUDA in {}", upper(failure.device), failure.site->def_name),
              .action = fmt::format("Let {} at line {} take in {}.", quoted_code(condition.test),
                                    condition.test.first_line(), upper(failure.device))};
    if (!was_rejected(problem, mend.action, failure.test)) {
      widen(mend.rewrite, condition.test, failure.device);
      return mend;
    }
  }
  return std::nullopt;
}

/// For an expected message that fits but for the device's name.
std::optional<Mend> widen_pattern(const Case& failure) {
  std::string pattern;
  std::string actual;
  if (!RE2::PartialMatch(failure.error, spelling_pattern("message_differs"), &pattern, &actual)) {
    return std::nullopt;
  }
  const auto widened = [&](std::string_view text) {
    return replace_all(replace_all(text, "cuda", "(cuda|" + failure.device + ")"), "CUDA",
                       "(CUDA|" + upper(failure.device) + ")");
  };
  if (widened(pattern) == pattern || !RE2::PartialMatch(actual, RE2(widened(pattern), RE2::Quiet))) {
    return std::nullopt;
  }
  Mend mend{
      .summary = fmt::format("Accept {} in the error that {} expects", upper(failure.device), failure.site->def_name),
      .action = fmt::format("In `{}`, let the expected message name either device.", failure.site->def_name)};
  for (const Node text : failure.site->function.find_all("string")) {
    const std::string value = string_value(text).value_or("");
    if (!value.empty() && contains(pattern, replace_all(value, "\\\\", "\\")) && widened(value) != value &&
        lower(value) != "cuda") {
      mend.rewrite.edit(text.file(), {text.begin(), text.end(), widened(text.text())});
    }
  }
  return mend;
}

/// For a test that is reported to be skipped since it is for CUDA only.
std::optional<Mend> widen_decorators(const Case& failure) {
  Mend mend{.summary = fmt::format("Run {} on XPU too", failure.site->def_name),
            .action = fmt::format("Let the CUDA-only guard of `{}` take in XPU.", failure.site->def_name)};
  const SourceFile& file = failure.site->function.file();
  for (const Node decorator : decorators_of(failure.site->function)) {
    const std::string name = last_name(decorator);
    const Node first = argument(decorator.child(0), 0);
    const Node flag = name == "skipIf" && first.is("not_operator") ? first.child(0)
                      : name == "skipUnless"                       ? first
                                                                   : Node();
    if (name == "onlyCUDA" || (name == "onlyOn" && strings_in(first) == Strings{"cuda"})) {
      mend.rewrite.replace(decorator.child(0), R"(onlyOn(["cuda", "xpu"]))");
      mend.rewrite.import(file, {kCommonDeviceType, "onlyOn"});
    } else if (name == "requires_cuda_and_triton") {
      mend.rewrite.replace(decorator.child(0), "requires_gpu_and_triton");
      mend.rewrite.import(file, {"torch.testing._internal.triton_utils", "requires_gpu_and_triton"});
    } else if (flag.text() == "TEST_CUDA" || flag.text() == "torch.cuda.is_available()") {
      mend.rewrite.replace(
          flag, fmt::format(fmt::runtime(flag == first ? "{} or TEST_XPU" : "({} or TEST_XPU)"), flag.text()));
      mend.rewrite.import(file, {kCommonUtils, "TEST_XPU"});
    }
  }
  return mend;
}

std::optional<Mend> widen_guard(const Problem& problem, const Case& failure) {
  if (!failure.site || failure.device.empty() || failure.device == "cuda" || failure.device == "cpu") {
    return std::nullopt;
  }
  if (spelled("was_skipped", failure.error)) {
    return failure.device == "xpu" ? widen_decorators(failure) : std::nullopt;
  }
  std::optional<Mend> pattern = widen_pattern(failure);
  if (pattern && !pattern->rewrite.empty()) {
    return pattern;
  }
  // More of CUDA's branch is no help to a test that fails for want of CUDA.
  return spelled("asks_for_cuda", failure.error) ? std::nullopt : widen_condition(problem, failure);
}

}  // namespace

std::vector<Candidate> cuda_guard(const Problem& problem) {
  std::vector<Candidate> candidates;
  // Where values differ, taking CUDA's branch could as well hide a wrong kernel.
  for (const CandidateKind kind : {CandidateKind::fix, CandidateKind::needs_review}) {
    const auto is_wanted = [&](std::string_view error) {
      return contains(error, "are not close") == (kind == CandidateKind::needs_review) &&
             !spelled("unexpected_success", error) && !spelled("missing_name", error) &&
             !spelled("undefined_name", error);
    };
    std::ranges::move(offer(problem,
                            {.recipe = "cuda-guard",
                             .kind = kind,
                             .category = Category::new_test,
                             .summary = "Widen CUDA-only conditions in",
                             .motivation = "These tests have a case for CUDA that this device needs too."},
                            mends_for(problem, cases_where(problem, is_wanted),
                                      [&](const Case& failure) { return widen_guard(problem, failure); })),
                      std::back_inserter(candidates));
  }
  return candidates;
}

}  // namespace nightfix
