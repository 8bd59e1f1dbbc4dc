#pragma once

#include "fix/offer.hpp"
#include "source/marker.hpp"

namespace nightfix {

/// The figures of a failed comparison that a tolerance could cover.
struct Deviation {
  double absolute = 0;
  double relative = 0;
  double allowed_absolute = 0;
  double allowed_relative = 0;
  bool is_one_element = false;  ///< Both differences are known to be those of the same element.
  bool is_small = false;        ///< Rounding could explain it.
};

/// Nothing if the error is no mismatch, or one with a NaN, an infinity or an exact dtype.
std::optional<Deviation> deviation_of(const Case& failure);
bool is_mismatch(std::string_view error);

/// The tolerance markers that act on the test's dtype, on any device.
std::vector<const Marker*> tolerances_of(SourceTree& tree, const Case& failure);
bool is_precision_marker(const Marker& marker);
/// The dictionary by dtype of toleranceOverride, precisionOverride, tol1 or tol2.
Node tolerance_table_of(const Marker& marker);
/// Its value for a dtype.
Node tolerance_for(Node table, const std::string& dtype);

/// Sets `tol(...)` or, if `is_precision`, a bare atol for the test's device and dtype, in the way of its file.
/// `model` is the marker that it is copied from, if any.
bool set_tolerance(SourceTree& tree, Rewrite& rewrite, const Case& failure, const std::string& value, bool is_precision,
                   const Marker* model);
/// The same in Inductor's inductor_override_kwargs, as keys such as "atol". False if the file has no such table.
bool set_override_kwargs(SourceTree& tree, Rewrite& rewrite, const Case& failure,
                         const std::map<std::string, std::string>& tolerances);

}  // namespace nightfix
