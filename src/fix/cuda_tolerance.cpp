// Gives the failing device the tolerance that CUDA has for the same test and dtype.

#include "fix/idiom.hpp"
#include "fix/recipes.hpp"
#include "fix/tolerance.hpp"
#include "fix/widen.hpp"

namespace nightfix {
namespace {

double number_in(Node literal) { return std::strtod(literal.str().c_str(), nullptr); }

/// False only where the figures show that the tolerance is too tight.
bool could_cover(const Deviation& deviation, Node atol, Node rtol) {
  const auto is_number = [](Node node) { return !node || node.is("float") || node.is("integer"); };
  if (!is_number(atol) || !is_number(rtol)) {
    return deviation.is_small;
  }
  const double covered = std::max(number_in(atol), deviation.allowed_absolute) / deviation.absolute +
                         std::max(number_in(rtol), deviation.allowed_relative) / deviation.relative;
  return covered >= 1 || (deviation.is_small && !deviation.is_one_element);
}

/// The tolerances in an entry of Inductor's inductor_override_kwargs.
std::map<std::string, std::string> tolerance_kwargs(const Marker& entry) {
  std::map<std::string, std::string> tolerances;
  for (const Node pair : entry.value.children()) {
    if (const std::string key = string_value(pair.field("key")).value_or(""); key.ends_with("tol")) {
      tolerances[key] = pair.field("value").str();
    }
  }
  return tolerances;
}

/// The marker that decides the test's tolerance on CUDA. Of each kind only one counts, whatever dtypes it lists.
const Marker* tolerance_on_cuda(SourceTree& tree, const Case& failure) {
  enum Kind { inductor_table, tolerance_override, precision_override };
  std::map<Kind, const Marker*> strongest_first;
  for (const Marker* marker : tolerances_of(tree, failure)) {
    if (!reaches_device(*marker, "cuda") || !is_unconditional_on(*marker, "cuda")) {
      continue;
    }
    const bool is_table = marker->form == MarkerForm::table_entry;
    const Marker*& known = strongest_first[is_table                       ? inductor_table
                                           : is_precision_marker(*marker) ? precision_override
                                                                          : tolerance_override];
    // An entry for the dtype beats the operator's, and opsToleranceOverride is applied after an OpInfo's own.
    const auto is_special = [&](const Marker* one) {
      return is_table ? !!one->dtypes : one->form == MarkerForm::op_spec;
    };
    known = known != nullptr && is_special(known) && !is_special(marker) ? known : marker;
  }
  for (const auto& [kind, marker] : strongest_first) {
    if (kind == inductor_table ? !tolerance_kwargs(*marker).empty()
                               : !!tolerance_for(tolerance_table_of(*marker), failure.dtype)) {
      return marker;
    }
  }
  return nullptr;
}

/// Holds for the dtypes in which the def is a little off. Empty if it takes no dtype.
std::string dtype_condition(const std::vector<Case>& cases, Node function) {
  Strings dtypes;
  for (const Case& failure : cases) {
    if (failure.site && failure.site->function == function && !failure.dtype.empty() &&
        deviation_of(failure).value_or(Deviation()).is_small) {
      add_once(dtypes, failure.dtype);
    }
  }
  return dtypes.empty() || !has(parameters_of(function), "dtype") ? "" : "dtype " + is_one_of(dtypes);
}

std::optional<Mend> copy_tolerance(const Problem& problem, const std::vector<Case>& cases, const Case& failure) {
  const std::optional<Deviation> deviation = deviation_of(failure);
  if (!deviation || !failure.site || failure.device.empty() || failure.device == "cuda" || failure.device == "cpu") {
    return std::nullopt;
  }
  const TestSite& site = *failure.site;
  Mend mend{.summary =
                fmt::format("Use CUDA's tolerance for {}{}", site.op.empty() ? "" : site.op + " in ", site.def_name)};
  const auto described = [&](Node model) {
    mend.action =
        fmt::format("Copy {} from {}:{} for {}{}.", quoted_code(model), model.file().path(), model.first_line(),
                    upper(failure.device), failure.dtype.empty() ? "" : " and " + failure.dtype);
    return mend;
  };
  const Marker* model = tolerance_on_cuda(problem.tree, failure);
  if (model != nullptr && names_device(*model, "cuda") && !names_device(*model, failure.device) &&
      !(model->op_call && inherits_from_cuda(problem.tree, failure))) {
    if (model->form == MarkerForm::table_entry) {
      if (deviation->is_small && set_override_kwargs(problem.tree, mend.rewrite, failure, tolerance_kwargs(*model))) {
        return described(model->value);
      }
    } else {
      const Node value = tolerance_for(tolerance_table_of(*model), failure.dtype);
      const bool is_precision = is_precision_marker(*model);
      const bool covers = is_precision
                              ? could_cover(*deviation, value, {})
                              : could_cover(*deviation, argument(value, 0, "atol"), argument(value, 1, "rtol"));
      if (covers && set_tolerance(problem.tree, mend.rewrite, failure, value.str(), is_precision, model)) {
        return described(value);
      }
    }
  }
  for (const CudaCondition& condition : cuda_conditions_in(site.function, failure.device)) {
    if (condition.branch == CudaBranch::loosens && deviation->is_small &&
        !was_rejected(problem, described(condition.statement).action, failure.test)) {
      widen(mend.rewrite, condition.test, failure.device, dtype_condition(cases, site.function));
      return mend;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Candidate> cuda_tolerance(const Problem& problem) {
  const std::vector<Case> cases = cases_where(problem, is_mismatch);
  return offer(
      problem,
      {.recipe = "cuda-tolerance",
       .category = Category::tolerance,
       .summary = "Use CUDA's tolerances in",
       .motivation = "The results differ by a finite amount, and CUDA has a wider tolerance for the same test."},
      mends_for(problem, cases, [&](const Case& failure) { return copy_tolerance(problem, cases, failure); }));
}

}  // namespace nightfix
