#include "source/test_name.hpp"

#include <re2/re2.h>

#include <map>

namespace nightfix {
namespace {

const std::string kDtypePattern =
    R"(bool|u?int\d+|b?float\d+(?:_e\dm\d[a-z]*(?:_x2)?)?|b?complex\d+|qu?int\d+(?:x\d)?|bits\d+(?:x\d)?)";

}  // namespace

const Strings& device_types() {
  static const Strings kDevices{"cpu", "cuda", "xpu", "mps", "meta", "xla", "hpu", "mtia", "lazy", "privateuse1"};
  return kDevices;
}

GeneratedName split_generated_name(const TestId& test) {
  static const RE2 kSuffix("(.+)_(" + join(device_types(), "|") + ")(?:_(" + kDtypePattern +
                           ")(?:_(?:" + kDtypePattern + "))*)?");
  GeneratedName name{test.class_name, test.name.substr(0, test.name.find('[')), "", ""};
  RE2::FullMatch(std::string(name.stem), kSuffix, &name.stem, &name.device, &name.dtype);
  for (const std::string& device : device_types()) {
    if (test.class_name.size() > device.size() && test.class_name.ends_with(upper(device))) {
      name.template_name.resize(test.class_name.size() - device.size());
      name.device = device;
    }
  }
  return name;
}

std::string dtype_named(std::string_view text) {
  static const RE2 kDtype(kDtypePattern);
  static const std::map<std::string, std::string, std::less<>> kAliases{
      {"half", "float16"},     {"float", "float32"},      {"double", "float64"}, {"chalf", "complex32"},
      {"cfloat", "complex64"}, {"cdouble", "complex128"}, {"short", "int16"},    {"int", "int32"},
      {"long", "int64"},       {"bf16", "bfloat16"},      {"f16", "float16"},    {"f32", "float32"},
      {"f64", "float64"},      {"c32", "complex32"},      {"c64", "complex64"},  {"c128", "complex128"},
      {"i8", "int8"},          {"i16", "int16"},          {"i32", "int32"},      {"i64", "int64"},
      {"b8", "bool"},          {"u8", "uint8"},           {"u16", "uint16"},     {"u32", "uint32"},
      {"u64", "uint64"}};
  if (text.starts_with("torch.")) {
    text.remove_prefix(text.find('.') + 1);
  }
  if (const auto alias = kAliases.find(text); alias != kAliases.end()) {
    return alias->second;
  }
  return RE2::FullMatch(text, kDtype) ? std::string(text) : "";
}

std::string op_in_test_name(std::string_view op, std::string_view variant) {
  return replace_all(variant.empty() ? std::string(op) : std::string(op) + "_" + std::string(variant), ".", "_");
}

}  // namespace nightfix
