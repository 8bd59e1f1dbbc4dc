#include <fmt/format.h>
#include <re2/re2.h>

#include "diagnose/parity_run.hpp"
#include "fix/nan_min_max_kernel.hpp"
#include "fix/nan_min_max_operand.hpp"
#include "fix/recipes.hpp"

namespace nightfix {
namespace {

bool loses_nan(const Group& group, const FailedTest& failure, const std::string& op) {
  static const RE2 meant_to_drop("fmax|fmin|nan.*");
  static const RE2 selects_a_value(".*(max|min|clamp|clip|relu|hardtanh).*");
  static const RE2 nan_mismatch("(?i)absolute difference: nan");
  if (RE2::FullMatch(op, meant_to_drop) || !RE2::PartialMatch(failure.error, nan_mismatch)) {
    return false;
  }
  // Without a build there is no parity, and the message does not say which side has the NaN.
  if (group.parity.empty()) {
    return RE2::FullMatch(op, selects_a_value);
  }
  return std::any_of(group.parity.begin(), group.parity.end(),
                     [&](const OperatorParity& parity) { return parity.op == op && parity.target_drops_nan(); });
}

/// The calls to rewrite in one repository, and the failures that they explain.
struct NanRepair {
  std::map<std::string, BareCalls> files;
  Strings operators;
  std::vector<TestId> tests;

  void add(const BareCalls& kernel, const std::string& op, const TestId& test) {
    BareCalls& known = files.try_emplace(kernel.file->path(), kernel).first->second;
    for (const Node call : kernel.calls) {
      add_once(known.calls, call);
    }
    add_once(operators, op);
    add_once(tests, test);
  }
};

FileChange nan_keeping_change(SourceTree& tree, const BareCalls& kernel, const FoundHelpers& helpers) {
  const SourceFile& file = *kernel.file;
  const std::string& before = *tree.bytes(file.path());
  std::string after = with_nan_kept(file.path(), before, kernel.calls, helpers.names);
  if (after != with_nan_kept(file.path(), before, kernel.calls, {})) {
    const std::vector<Node> includes = file.root().find_all("preproc_include");
    const std::size_t top = file.line_start(includes.empty() ? 0 : includes.front().begin());
    for (const std::string& directive : helpers.missing_includes) {
      after.insert(top, directive + std::string(file.newline()));
    }
  }
  return {file.path(), before, after};
}

std::string nan_motivation(const Group& group, const NanRepair& repair) {
  std::string text = fmt::format("The kernel of {} calls a bare min or max, which can drop a NaN operand.",
                                 join(repair.operators, " and "));
  for (const OperatorParity& parity : group.parity) {
    for (const ParityDifference& difference : parity.differences) {
      if (has(repair.operators, parity.op) && difference.kind == Disparity::dropped_nan &&
          difference.by == parity.target) {
        text += fmt::format("\n`nightfix parity` shows it: {}.", difference.example);
      }
    }
  }
  return text;
}

bool compares_differences(const BareCalls& kernel) {
  const std::string& path = kernel.file->path();
  return is_cuda_source(path) && std::ranges::any_of(kernel.calls, [](Node call) {
           return std::ranges::any_of(call.field("arguments").children(),
                                      [](Node operand) { return constness_of(operand) == Constness::number; });
         });
}

Candidate nan_candidate(const Problem& problem, const NanRepair& repair, bool with_helpers) {
  Candidate candidate{
      .recipe = "nan-min-max",
      .category = Category::backend_bug,
      .summary = "Keep NaN in " + join(repair.operators, " and "),
      .motivation = nan_motivation(problem.group, repair),
      .solution = "Select the value so that a NaN on either side survives. Integer results do not change.",
      .tests = repair.tests,
  };
  for (const auto& [path, kernel] : repair.files) {
    const FoundHelpers helpers = with_helpers ? nan_helpers_for(problem.tree, kernel) : FoundHelpers();
    candidate.patch.push_back(nan_keeping_change(problem.tree, kernel, helpers));
  }
  if (std::ranges::any_of(repair.files, [](const auto& file) { return compares_differences(file.second); })) {
    candidate.solution +=
        " A constant is compared through differences, as ptxas would turn the plain comparison into an instruction "
        "that replaces a NaN's payload.";
  }
  return candidate;
}

}  // namespace

std::vector<Candidate> nan_min_max(const Problem& problem) {
  std::map<bool, NanRepair> by_repository;
  for (const FailedTest& failure : problem.group.failures) {
    for (const std::string& op : operators_of_test(problem.tree, failure.test)) {
      if (!loses_nan(problem.group, failure, op)) {
        continue;
      }
      for (const BareCalls& kernel :
           problem.tree.remembered("bare calls " + op, [&] { return bare_calls_of(problem.tree, op); })) {
        by_repository[problem.tree.checkout().owner_of(kernel.file->path()).is_nested].add(kernel, op, failure.test);
      }
    }
  }
  std::vector<Candidate> candidates;
  for (const auto& [is_nested, repair] : by_repository) {
    // A helper is only read, never proved, so the spelled-out form stays as the next candidate.
    candidates.push_back(nan_candidate(problem, repair, true));
    Candidate spelled_out = nan_candidate(problem, repair, false);
    if (spelled_out.patch != candidates.back().patch) {
      candidates.push_back(std::move(spelled_out));
    }
  }
  return candidates;
}

}  // namespace nightfix
