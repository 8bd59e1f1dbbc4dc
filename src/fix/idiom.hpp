#pragma once

#include "fix/case.hpp"
#include "source/rewrite.hpp"

namespace nightfix {

// The words in which PyTorch's tests say things.

inline const std::string kCommonUtils = "torch.testing._internal.common_utils";
inline const std::string kCommonDeviceType = "torch.testing._internal.common_device_type";

/// `"a"`, or `("a", "b")`.
std::string one_or_tuple(const Strings& words, char quote);
/// `(torch.float32,)`.
std::string dtype_tuple(const Strings& dtypes);
/// `== torch.float32`, or `in (...)`.
std::string is_one_of(const Strings& dtypes);
/// Gives a call's keyword argument that value, adding it if need be.
void set_keyword(Rewrite& rewrite, Node call, const std::string& keyword, const std::string& value);
/// `DecorateInfo(decorator, "Class", "test", device_type=..., dtypes=...)`, laid out for the column of `neighbour`.
std::string decorate_info(const std::string& decorator, const Case& failure, const Strings& dtypes, Node neighbour);
/// Adds to the `decorators` or the `skips` of the test's OpInfo. False if that argument is computed.
bool add_to_op_entry(Rewrite& rewrite, const Case& failure, const std::string& keyword, const std::string& decorator,
                     const Strings& dtypes);

/// Whether torch.<device> has that name: by its source, or without PyTorch by a list of common ones.
bool device_module_has(SourceTree& tree, const std::string& device, const std::string& name);

/// The dtypes that a def's decorators list for the device. Nothing if they are computed.
std::optional<Strings> dtypes_of_def(Node function, const std::string& device);
/// A condition on decorateIf's `params` that holds for those tests of one def and no other.
std::optional<std::string> params_condition(const std::vector<Case>& tests);
/// `decorateIf(decorator, lambda params: condition)` for that def, whose import it sees to.
std::string decorate_if(Rewrite& rewrite, Node function, const std::string& decorator, const std::string& condition);

}  // namespace nightfix
