// Skips a test that needs what the device lacks, or that the user asks to skip.

#include "diagnose/error_text.hpp"
#include "fix/idiom.hpp"
#include "fix/recipes.hpp"
#include "fix/skip_marker.hpp"
#include "fix/widen.hpp"
#include "source/marker.hpp"
#include "util/markdown.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestReason = 160;

/// The CUDA-only feature that the def uses, by its own text or by where its names come from.
std::string cuda_feature_in(SourceTree& tree, Node function, const std::string& device) {
  static const RE2 kFeature("(" + spelling_pattern("cuda_only_feature").pattern() + ")");
  const auto& imports = tree.module(function.file()).imports;
  std::string feature;
  for (const std::string_view kind : {"attribute", "identifier"}) {
    for (const Node name : function.field("body").find_all(kind)) {
      const auto import = imports.find(name.str());
      const std::string origin = import == imports.end() ? "" : import->second.module + ".";
      if ((name.text().starts_with("torch.") || !origin.empty()) &&
          RE2::PartialMatch(origin + name.str(), kFeature, &feature)) {
        return feature;
      }
      if (name.field("object").text() == "torch.cuda" && tree.is_tracked("torch/" + device + "/__init__.py") &&
          !device_module_has(tree, device, last_name(name)) &&
          !spelled("cuda_name_with_generic_twin", last_name(name))) {
        return name.str();
      }
    }
  }
  return "";
}

/// Why the test cannot run on the device; empty without evidence. Enabling it must have been tried, if it can be.
std::string missing_feature(const Problem& problem, const Case& failure) {
  const std::vector<const TestResult*> enabled = results_under(problem, "device-generic", failure.test);
  const std::string_view error = enabled.empty() ? failure.error : enabled.back()->error;
  const std::string feature = failure.site ? cuda_feature_in(problem.tree, failure.site->function, failure.device) : "";
  if (spelled("asks_for_cuda", error) && !feature.empty()) {
    return fmt::format("Needs {}, which only CUDA has", feature);
  }
  const bool is_new = !enabled.empty() || problem.group.category == Category::new_test || !feature.empty();
  if (!is_new || !spelled("lacks_feature", error)) {
    return "";
  }
  static const RE2 kFirstSentence(R"((?:\w+(?:Error|Exception): )?(.*?)(?:\. .*|\.?))");
  std::string sentence;
  RE2::FullMatch(headline(innermost_error(error)), kFirstSentence, &sentence);
  return shorten(sentence, kLongestReason);
}

/// Where the def already skips CUDA and the device lacks something too, it joins that skip.
std::optional<Mend> join_cuda_skip(const Problem& problem, const Case& failure) {
  if (!failure.site || !problem.skip_reason.empty()) {
    return std::nullopt;
  }
  for (const CudaCondition& condition : cuda_conditions_in(failure.site->function, failure.device)) {
    Mend mend{.summary = fmt::format("Skip {} as on CUDA", failure.site->def_name),
              .action = fmt::format("Let the skip under {} at line {} take in {}.", quoted_code(condition.test),
                                    condition.test.first_line(), upper(failure.device))};
    if (condition.branch == CudaBranch::skips && !was_rejected(problem, mend.action, failure.test)) {
      widen(mend.rewrite, condition.test, failure.device);
      return mend;
    }
  }
  return std::nullopt;
}

bool is_skipped_already(SourceTree& tree, const Case& failure) {
  return std::ranges::any_of(markers_of(tree, failure.test, failure.site), [&](const Marker* marker) {
    return marker->form == MarkerForm::skip_list && marker->id_part == failure.test.name &&
           !marker->is_for_other_systems;
  });
}

std::string tracking_issue_for(const Problem& problem, const Candidate& candidate) {
  Strings tests;
  std::ranges::transform(candidate.tests, std::back_inserter(tests), &TestId::text);
  const auto failure = std::ranges::find(problem.group.failures, candidate.tests.front(), &FailedTest::test);
  const std::vector<const TestResult*> enabled = results_under(problem, "device-generic", failure->test);
  const std::string& error = enabled.empty() ? failure->error : enabled.back()->error;
  constexpr std::size_t kLongestError = 2000;
  return fmt::format("# Enable {}\n\n{}\n\nRemove the skip once these tests pass:\n\n{}{}",
                     markdown_text(candidate.tests.front().name), candidate.solution, code_block(join(tests, "\n")),
                     error.empty() ? "" : "\nThe error:\n\n" + code_block(shorten(error, kLongestError)));
}

}  // namespace

std::vector<Candidate> unsupported_skip(const Problem& problem) {
  const bool is_asked_for = !problem.skip_reason.empty();
  std::vector<Case> cases = cases_where(problem, [&](std::string_view error) {
    return is_asked_for || spelled("asks_for_cuda", error) || spelled("lacks_feature", error) ||
           spelled("missing_dtype", error);
  });
  for (const FailedTest& failure : problem.group.failures) {
    // torch-xpu-ops' skip lists also cover PyTorch's files, which its own checkout does not have.
    if (is_asked_for && !problem.tree.is_tracked(failure.test.file) && is_ops_test(problem.tree, failure.test.file)) {
      cases.push_back({failure.test, failure.error, "", nullptr, "xpu"});
    }
  }
  std::vector<Mend> mends;
  std::map<std::pair<std::string, std::string>, std::vector<Case>> by_def_and_reason;
  for (const Case& failure : cases) {
    if (failure.test.name.empty() || is_skipped_already(problem.tree, failure) ||
        (!is_asked_for && (failure.device.empty() || failure.device == "cpu"))) {
      continue;
    }
    const std::string reason = is_asked_for ? problem.skip_reason : missing_feature(problem, failure);
    const std::vector<Mend> joined =
        spelled("asks_for_cuda", failure.error)
            ? std::vector<Mend>()
            : mends_for(problem, {failure}, [&](const Case& one) { return join_cuda_skip(problem, one); });
    std::ranges::copy(joined, std::back_inserter(mends));
    if (joined.empty() && !reason.empty()) {
      const TestId def{failure.test.file, failure.test.class_name,
                       failure.site ? failure.site->def_name + " " + failure.site->op + failure.site->variant : ""};
      by_def_and_reason[{def.text(), reason}].push_back(failure);
    }
  }
  for (const auto& [key, tests] : by_def_and_reason) {
    if (auto mend = skip_marker_for(problem, tests, key.second)) {
      mends.push_back(std::move(*mend));
    }
  }
  std::vector<Candidate> candidates =
      offer(problem,
            {.recipe = "skip",
             .kind = CandidateKind::skip,
             .category = is_asked_for ? problem.group.category : Category::new_test,
             .summary = "Skip unsupported tests in",
             .motivation = is_asked_for ? "These tests fail, and a skip was asked for."
                                        : "These tests need something that this device does not have."},
            mends);
  for (Candidate& candidate : candidates) {
    candidate.tracking_issue = tracking_issue_for(problem, candidate);
  }
  return candidates;
}

}  // namespace nightfix
