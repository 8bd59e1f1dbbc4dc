#pragma once

#include <string>
#include <vector>

#include "util/json.hpp"
#include "util/names.hpp"
#include "util/text.hpp"

namespace nightfix {

/// How two devices' results differ, gravest first.
enum class Disparity {
  dropped_nan,  ///< An operand is NaN, and only one device's result is.
  new_nan,      ///< No operand is NaN, and only one device's result is.
  value,
  unsupported,
  denormal,  ///< One device flushed the result to zero.
  zero_sign,
  tie_sign,  ///< The operands are +0 and -0, and the devices chose differently.
  nan_payload,
  rounding,
};
constexpr auto names_of(Disparity /*unused*/) {
  return std::array{"dropped-nan", "new-nan",  "value",       "unsupported", "denormal",
                    "zero-sign",   "tie-sign", "nan-payload", "rounding"};
}
/// The rest are choices that devices are free to make.
constexpr bool matters(Disparity kind) { return kind <= Disparity::unsupported; }

/// Every difference of one kind from one reference.
struct ParityDifference {
  Disparity kind = Disparity::value;
  std::string reference;
  /// The device, target or reference, that dropped or made the NaN, flushed, or refused. Else empty.
  std::string by;
  Strings dtypes{};
  Strings forms{};
  long count = 0;
  std::string example{};
};

struct OperatorParity {
  std::string op;
  std::string target;
  Strings references{};
  bool bitwise = false;  ///< The operator only selects a value, so no rounding is allowed for.
  long compared = 0;
  std::vector<ParityDifference> differences{};
  std::string refusal{};  ///< Why the operator could not be compared.

  bool target_drops_nan() const;
};

/// Judges the runs that data/parity.py printed for one operator.
OperatorParity compare_runs(const std::string& op, const std::string& target, const Json& runs);

/// "maximum on xpu against cpu: 6000 results compared bit for bit".
std::string parity_headline(const OperatorParity& parity);
Strings parity_headings();
Strings parity_row(const std::string& target, const ParityDifference& difference);
/// A headline and a table for each operator. Empty if there are none.
std::string parity_markdown(const std::vector<OperatorParity>& operators);

}  // namespace nightfix
