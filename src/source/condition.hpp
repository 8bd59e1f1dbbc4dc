#pragma once

#include "source/python.hpp"

namespace nightfix {

/// The operands of a chain of `and` or of `or`; of anything else, itself.
std::vector<Node> operands_of(Node expression, std::string_view word);
/// Whether the expression asks for that device and no other: `TEST_XPU`, `x.is_xpu`, `device_type == "xpu"`.
bool is_device_test(Node expression, const std::string& device);
/// The string that names the device in `device_type in ("cuda", "xpu")`.
Node device_in_membership_test(Node expression, const std::string& device);
/// Whether some alternative of the condition holds only on that device, or names it among others.
bool singles_out(Node condition, const std::string& device);
/// Whether the condition holds whenever that device is the one in use.
bool always_holds_on(Node condition, const std::string& device);

}  // namespace nightfix
