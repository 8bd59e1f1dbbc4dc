#pragma once

#include <string>

#include "report/test_id.hpp"
#include "util/text.hpp"

namespace nightfix {

/// A generated name taken apart, from its text alone: `TestCommonXPU::test_out_add_xpu_float32` has the
/// template "TestCommon", the stem "test_out_add", the device "xpu" and the dtype "float32".
struct GeneratedName {
  std::string template_name;
  std::string stem;
  std::string device;
  std::string dtype;  ///< The first, where a test takes several.
};

GeneratedName split_generated_name(const TestId& test);

/// The device types that PyTorch generates tests for.
const Strings& device_types();
/// "float32" for `torch.float32`, `torch.float` and `f32`. Empty if the text names no dtype.
std::string dtype_named(std::string_view text);
/// An operator and its variant as a test's name spells them.
std::string op_in_test_name(std::string_view op, std::string_view variant);

}  // namespace nightfix
