#include "diagnose/mismatch.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

namespace nightfix {
namespace {

// Rounding stays well below these, even in bfloat16 and over long sums.
constexpr double kWrongRelative = 0.1;
constexpr double kWrongTimesAllowed = 100;
constexpr double kWrongAbsolute = 0.05;
// Among many elements a few cancel to nearly zero, and their relative error means nothing.
constexpr double kWidespreadPercent = 10;
constexpr double kWrongAbsoluteInFew = 0.5;
// In float32 and float64, most of a tensor is never off by this much through rounding.
constexpr double kWrongRelativeInFullPrecision = 0.01;
constexpr double kFullPrecisionAllowed = 2e-6;
// Nor is one element in a hundred off by this much.
constexpr double kWrongAbsoluteInFullPrecision = 0.1;
constexpr double kScatteredPercent = 1;
constexpr double kDoublePrecisionAllowed = 1e-7;
// In a small tensor, a share that looks widespread is a handful of elements.
constexpr double kHandful = 5;
constexpr double kMinorityPercent = 50;

struct Difference {
  double found = 0;
  double allowed = 0;
};

std::optional<Difference> difference(std::string_view error, const RE2& pattern) {
  std::string found;
  std::string allowed;
  if (!RE2::PartialMatch(error, pattern, &found, &allowed)) {
    return std::nullopt;
  }
  return Difference{std::strtod(found.c_str(), nullptr), std::strtod(allowed.c_str(), nullptr)};
}

Reading mismatch_reading(Category category, const char* kind, std::string reason) {
  return {.category = category, .reason = std::move(reason), .is_generic = true, .key = kind};
}

bool allows_at_most(Difference relative, double limit) { return relative.allowed > 0 && relative.allowed <= limit; }

/// Smaller errors than half precision would need to be called wrong.
bool is_beyond_full_precision(Difference absolute, Difference relative, double percent) {
  if (!allows_at_most(relative, kFullPrecisionAllowed) || absolute.found < kWrongTimesAllowed * absolute.allowed) {
    return false;
  }
  // A result that was left at zero is off by exactly itself.
  const bool is_left_at_zero = relative.found == 1 && percent >= kWidespreadPercent;
  const bool is_wrong_in_double = allows_at_most(relative, kDoublePrecisionAllowed) &&
                                  absolute.found >= kWrongAbsolute && relative.found >= kWrongRelativeInFullPrecision;
  return is_left_at_zero || is_wrong_in_double ||
         (percent >= kScatteredPercent && absolute.found >= kWrongAbsoluteInFullPrecision &&
          relative.found >= kWrongRelative);
}

bool is_beyond_rounding(Difference absolute, Difference relative, double percent) {
  if (absolute.found < kWrongTimesAllowed * absolute.allowed && absolute.found < kWrongAbsoluteInFew) {
    return false;
  }
  if (percent < kWidespreadPercent) {
    return relative.found >= kWrongRelative && absolute.found >= kWrongAbsoluteInFew &&
           absolute.found >= kWrongTimesAllowed * absolute.allowed;
  }
  const bool is_full_precision = allows_at_most(relative, kFullPrecisionAllowed);
  return absolute.found >= kWrongAbsolute &&
         relative.found >= (is_full_precision ? kWrongRelativeInFullPrecision : kWrongRelative);
}

}  // namespace

std::optional<Reading> read_mismatch(std::string_view error, std::string_view test_name) {
  static const std::string figures = R"( difference[a-z ]*: (\S+)(?:[^\n]*?\(up to (\S+) allowed\))?)";
  static const RE2 absolute_line("[Aa]bsolute" + figures);
  static const RE2 relative_line("[Rr]elative" + figures);
  static const RE2 share_line(R"(Mismatched elements: (\d+) / \d+ \(([\d.]+)%\))");
  static const RE2 whole_numbers(R"(Expected -?\d+ but got -?\d+\.(?:\s|$))");
  static const RE2 whole_difference(R"(Greatest absolute difference: \d+ at index)");

  const auto absolute = difference(error, absolute_line);
  if (!absolute) {
    return std::nullopt;
  }
  if (!std::isfinite(absolute->found)) {
    return mismatch_reading(Category::backend_bug, "not finite",
                            "One side has a NaN or an infinity where the other has not. No tolerance covers that.");
  }
  if (contains(error, "Scalars are not equal") || RE2::PartialMatch(error, whole_numbers)) {
    return mismatch_reading(Category::undecided, "count",
                            "Two whole numbers differ, often a count of kernels, graphs or bytes.");
  }
  const Difference relative = difference(error, relative_line).value_or(Difference{});
  double percent = 100;
  double elements = 1;
  RE2::PartialMatch(error, share_line, &elements, &percent);
  const std::string size =
      fmt::format("Values are off by up to {:.3g} ({:g} allowed), or {:.3g} relative ({:g} allowed)", absolute->found,
                  absolute->allowed, relative.found, relative.allowed);
  // A float that is rounded to an integer can land on either side.
  const bool is_one_step = absolute->found == 1 && absolute->allowed == 0 && contains(test_name, "quant");
  const bool are_wrong_integers = absolute->found > 1 && absolute->allowed == 0 && !contains(test_name, "quant") &&
                                  RE2::PartialMatch(error, whole_difference);
  if (are_wrong_integers || is_beyond_full_precision(*absolute, relative, percent) ||
      (is_beyond_rounding(*absolute, relative, percent) && !is_one_step)) {
    const bool may_have_cancelled = elements <= kHandful && percent < kMinorityPercent &&
                                    relative.allowed > kFullPrecisionAllowed && absolute->found < kWrongAbsoluteInFew;
    // Not "small", which would let a tolerance cover it.
    return may_have_cancelled ? mismatch_reading(Category::undecided, "few",
                                                 size +
                                                     ", in a few elements. In half precision, a sum that cancels and a "
                                                     "wrong kernel both look like this.")
                              : mismatch_reading(Category::backend_bug, "large", size + ", far beyond rounding.");
  }
  return mismatch_reading(Category::undecided, "small",
                          size + ". A tight tolerance and a kernel that loses precision both look like this.");
}

}  // namespace nightfix
