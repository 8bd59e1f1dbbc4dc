#pragma once

#include <string>

#include "source/syntax.hpp"

namespace nightfix {

/// What a C++ expression's type is, as far as its own file shows. A template's parameter counts as floating.
struct OperandType {
  enum class Family { unknown, integer, floating };
  enum class Lanes { one, indexed, named };  ///< sycl::vec has `[lane]`; CUDA's float4 has `.x` to `.w`.

  Family family = Family::unknown;
  std::string spelling{};
  Lanes lanes = Lanes::one;
  bool is_pointer = false;
};

OperandType type_of_operand(Node expression);

enum class Constness { variable, number, nan };

/// A literal or a limit is constant, also when it is negated, cast or broadcast to a vector.
Constness constness_of(Node expression);

/// The name that a declarator declares, and the last part of the name that a call calls.
std::string declared_name(Node declarator);
std::string callee_name(Node call);

}  // namespace nightfix
