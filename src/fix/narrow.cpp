// Keeps a marker for the tests under it that still fail.

#include "fix/idiom.hpp"
#include "fix/lift.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

using Narrowed = tl::expected<void, std::string>;

const tl::unexpected<std::string> kCannotNarrow("it cannot be narrowed to the tests that still fail");

Strings dtypes_of(const std::vector<Case>& cases) {
  Strings dtypes;
  std::ranges::for_each(cases, [&](const Case& failure) { add_once(dtypes, failure.dtype); });
  return has(dtypes, "") ? Strings() : dtypes;
}

Narrowed narrow_dtypes(const Marker& marker, const Strings& dtypes, Rewrite& rewrite) {
  if (dtypes.empty()) {
    return kCannotNarrow;
  }
  if (is_collection(marker.dtypes) && dtypes_in(marker.dtypes)) {
    for (const Node dtype : marker.dtypes.children()) {
      if (!has(dtypes, dtype_named(dtype.text()))) {
        rewrite.remove(dtype);
      }
    }
  } else if (marker.call && marker.form != MarkerForm::test_failure) {
    set_keyword(rewrite, marker.call, "dtypes", dtype_tuple(dtypes));
  } else {
    return kCannotNarrow;
  }
  return {};
}

Narrowed narrow_skip_list(const Marker& marker, const std::vector<Case>& failing, Rewrite& rewrite) {
  Strings names;
  for (const Case& failure : failing) {
    if (!spelled("skip_list_entry", failure.test.name) || !is_collection(marker.node.parent())) {
      return kCannotNarrow;
    }
    add_once(names, python_string(failure.test.name));
  }
  rewrite.replace(marker.node, join(names, has_own_lines(marker.node) ? ",\n" : ", "));
  return {};
}

Narrowed narrow_skip_statement(const Marker& marker, const std::vector<Case>& failing, Rewrite& rewrite) {
  const Strings dtypes = dtypes_of(failing);
  const bool differs_by_dtype_alone = std::ranges::all_of(failing, [&](const Case& failure) {
    return failure.site->function == marker.owners.front() && failure.site->parameters.empty();
  });
  if (dtypes.empty() || !differs_by_dtype_alone || !has(parameters_of(marker.owners.front()), "dtype") ||
      mentions(marker.condition, "dtype")) {
    return kCannotNarrow;
  }
  const bool binds_loosely = marker.condition.field("operator").text() == "or";
  rewrite.replace(marker.condition, fmt::format(fmt::runtime(binds_loosely ? "({}) and dtype {}" : "{} and dtype {}"),
                                                marker.condition.text(), is_one_of(dtypes)));
  return {};
}

/// The marker as a plain decorator, for decorateIf.
std::string unconditional_decorator(const Marker& marker) {
  if (marker.effect == Effect::xfail) {
    return "unittest.expectedFailure";
  }
  const std::vector<Node> reasons = marker.value.find_all("string");
  return "unittest.skip(" + (reasons.empty() ? python_string("Fails on this device") : reasons.back().str()) + ")";
}

Narrowed narrow_decorator(const Marker& marker, const std::vector<std::vector<Case>>& by_def, Rewrite& rewrite) {
  for (const std::vector<Case>& cases : by_def) {
    const TestSite& site = *cases.front().site;
    if (!marker.node.is("decorator") || &site.function.file() != &marker.node.file()) {
      return kCannotNarrow;
    }
    const std::optional<std::string> condition = params_condition(cases);
    if (marker.owners.front().is("class_definition") && site.parameters.empty() && site.dtype.empty()) {
      rewrite.decorate(site.function, marker.node.child(0).str());
    } else if (condition) {
      rewrite.decorate(site.function, decorate_if(rewrite, site.function, unconditional_decorator(marker), *condition));
    } else {
      return kCannotNarrow;
    }
  }
  return {};
}

}  // namespace

Narrowed keep_for_failing(const Marker& marker, const Lifting& lifting, bool is_whole, Rewrite& rewrite) {
  const std::vector<Case>& failing = lifting.still_failing;
  if (marker.form == MarkerForm::skip_list) {
    return narrow_skip_list(marker, failing, rewrite);
  }
  std::vector<std::vector<Case>> by_def;
  for (const Case& failure : failing) {
    if (!failure.site) {
      return is_whole ? narrow_dtypes(marker, dtypes_of(failing), rewrite) : kCannotNarrow;
    }
    const auto same = std::ranges::find_if(
        by_def, [&](const std::vector<Case>& cases) { return cases.front().site->function == failure.site->function; });
    (same == by_def.end() ? by_def.emplace_back() : *same).push_back(failure);
  }
  const bool is_for_one_def =
      marker.form != MarkerForm::decorate_info || !marker.def_name.empty() || lifting.stands_for_all_defs;
  if (marker.node.is("if_statement")) {
    return is_whole ? narrow_skip_statement(marker, failing, rewrite) : kCannotNarrow;
  }
  if (is_whole && is_for_one_def && marker.form != MarkerForm::decorator) {
    return narrow_dtypes(marker, dtypes_of(failing), rewrite);
  }
  if (marker.condition && !is_unconditional_on(marker, lifting.device)) {
    return kCannotNarrow;
  }
  if (marker.form == MarkerForm::decorate_info && is_collection(marker.node.parent())) {
    Strings entries;
    for (const std::vector<Case>& cases : by_def) {
      entries.push_back(decorate_info(marker.value.str(), cases.front(), dtypes_of(cases), marker.node));
    }
    if (is_whole) {
      rewrite.replace(marker.node, join(entries, ",\n"));
    } else {
      rewrite.insert(marker.node, Side::after, join(entries, ",\n"));
    }
    return {};
  }
  if (marker.form == MarkerForm::op_spec && last_name(marker.node) != "decorate" && !dtypes_of(failing).empty()) {
    Strings words{argument(marker.call, 0).str(), argument(marker.call, 1, "variant_name").str(),
                  "device_type=" + python_string(lifting.device), "dtypes=" + dtype_tuple(dtypes_of(failing))};
    std::erase(words, "");
    rewrite.insert(marker.node, Side::after, last_name(marker.node) + "(" + join(words, ", ") + ")");
    return {};
  }
  if (is_whole) {
    rewrite.remove(marker.node);
  }
  return narrow_decorator(marker, by_def, rewrite);
}

}  // namespace nightfix
