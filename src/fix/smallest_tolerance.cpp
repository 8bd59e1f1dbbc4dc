// Offers, for a person to judge, the smallest tolerance under which a slightly wrong result passes.

#include <cmath>

#include "fix/float64_error.hpp"
#include "fix/recipes.hpp"
#include "fix/tolerance.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

/// A test stops at its first bad sample, so each run may show a worse one.
constexpr std::size_t kMostRounds = 6;

/// Up to the next number of two digits.
double rounded_up(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return (std::floor(value / unit) + 1) * unit;
}

std::string float_literal(double value) {
  return value == 0 ? "0" : replace_all(fmt::format("{:.1e}", value), ".0e", "e");
}

/// test_decomp compares with float64 and keeps what it allows in a table by dtype and operator.
std::optional<Mend> loosen_decomposition(SourceTree& tree, const Case& failure) {
  static const RE2 kError(
      R"(larger with decomposition ([\w.]+) .*Original max diff: ([-+.\de]+), Decomp max diff: ([-+.\de]+))");
  std::string op;
  double original = 0;
  double decomposed = 0;
  constexpr double kBeyondRounding = 0.5;
  if (!RE2::PartialMatch(failure.error, kError, &op, &original, &decomposed) || decomposed <= original ||
      decomposed > kBeyondRounding || failure.dtype.empty() || !is_ops_test(tree, failure.test.file)) {
    return std::nullopt;
  }
  const std::string name = "torch.ops.aten." + op + (contains(op, ".") ? "" : ".default");
  const std::string atol = float_literal(rounded_up(decomposed - original));
  Mend mend{.summary = fmt::format("Loosen the decomposition tolerance of {}", op),
            .action = fmt::format("Allow {} for `{}` in {}. Against float64 the kernel is off by {:.3g} and the "
                                  "decomposition by {:.3g}.",
                                  atol, op, failure.dtype, original, decomposed)};
  for (const Node assignment : tree.file(failure.test.file)->root().find_all("assignment")) {
    const Node table = assignment.field("right");
    const std::string place =
        assignment.ancestor("function_definition").field("name").str() + "_" + assignment.field("left").str();
    if (!table.is("dictionary") || !place.ends_with("op_assert_ref_tol_table")) {
      continue;
    }
    for (const Node pair : table.children()) {
      if (dtype_named(pair.field("key").child(0).text()) == failure.dtype &&
          pair.field("key").child(1).text() == name) {
        mend.rewrite.replace(pair.field("value"), atol);
        return mend;
      }
    }
    mend.rewrite.append(table, fmt::format("(torch.{}, {}): {}", failure.dtype, name, atol));
    return mend;
  }
  return std::nullopt;
}

std::optional<Mend> loosen(const Problem& problem, const Case& failure) {
  std::vector<Case> runs{failure};
  for (const TestResult* result : results_under(problem, kSmallestTolerance, failure.test)) {
    runs.push_back(failure);
    runs.back().error = result->error;
  }
  if (runs.size() > kMostRounds || failure.device.empty()) {
    return std::nullopt;
  }
  if (!is_mismatch(failure.error)) {
    return loosen_decomposition(problem.tree, runs.back());
  }
  double atol = 0;
  double rtol = 0;
  Deviation worst;
  for (const Case& run : runs) {
    const std::optional<Deviation> seen = deviation_of(run);
    if (!seen || !seen->is_small) {
      return std::nullopt;
    }
    worst.absolute = std::max(worst.absolute, seen->absolute);
    worst.relative = std::max(worst.relative, seen->relative);
    atol = std::max(atol, seen->allowed_absolute);
    rtol = std::max(rtol, seen->allowed_relative);
    // Either bound alone covers every element. The one that has to grow by less does.
    if (seen->relative * atol < seen->absolute * rtol) {
      rtol = std::max(rtol, rounded_up(seen->relative));
    } else {
      atol = std::max(atol, rounded_up(seen->absolute));
    }
  }
  const std::string value = fmt::format("tol(atol={}, rtol={})", float_literal(atol), float_literal(rtol));
  Mend mend{.summary = "Loosen the tolerance of " + failure.test.name,
            .action = fmt::format("Give `{}` `{}`. It is off from its reference by up to {:.3g}, or {:.3g} relative.",
                                  failure.test.name, value, worst.absolute, worst.relative)};
  const bool is_set = set_override_kwargs(problem.tree, mend.rewrite, failure,
                                          {{"atol", float_literal(atol)}, {"rtol", float_literal(rtol)}}) ||
                      set_tolerance(problem.tree, mend.rewrite, failure, value, false, nullptr);
  return is_set ? std::optional(mend) : std::nullopt;
}

}  // namespace

std::vector<Candidate> smallest_tolerance(const Problem& problem) {
  const auto has_figures = [](std::string_view error) {
    return is_mismatch(error) || contains(error, "Decomp max diff");
  };
  return offer(problem,
               {.recipe = kSmallestTolerance,
                .kind = CandidateKind::needs_review,
                .category = problem.group.category,
                .summary = "Loosen tolerances in",
                .motivation = "The results differ a little, and CUDA has no tolerance that covers it.",
                .solution = "A kernel that loses precision looks the same. Check the kernel before you take this."},
               mends_for(problem, cases_where(problem, has_figures),
                         [&](const Case& failure) { return loosen(problem, failure); }));
}

}  // namespace nightfix
