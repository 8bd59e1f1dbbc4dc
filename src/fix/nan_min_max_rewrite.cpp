#include "fix/nan_min_max_rewrite.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "fix/nan_min_max_operand.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

struct MinMaxOperand {
  std::string text;
  OperandType type;
  Constness constness;
  bool may_repeat;  ///< Naming it twice evaluates nothing twice.

  bool is_vector() const { return type.lanes != OperandType::Lanes::one; }
};

struct Selection {
  bool is_max;
  /// From sm_80 on, ptxas turns a float's plain comparison with the constant that it selects into min.NaN or max.NaN,
  /// which replace a NaN's payload. It leaves a comparison of the two differences alone.
  bool compares_differences;

  std::string with_constant(const std::string& a, const char* relation, const std::string& b) const {
    return compares_differences ? fmt::format("{0} - {1} {2} {1} - {0}", a, b, relation)
                                : fmt::format("{} {} {}", a, relation, b);
  }
};

/// One lane's result, from the texts `a` and `b`.
std::string nan_keeping_choice(Selection selection, Constness left, Constness right, const std::string& a,
                               const std::string& b) {
  const char* wins = selection.is_max ? ">" : "<";
  if (left == Constness::nan) {
    return a;
  }
  if (left == Constness::number) {
    return fmt::format("{} ? {} : {}", selection.with_constant(a, wins, b), a, b);
  }
  if (right == Constness::nan) {
    return fmt::format("{0} != {0} ? {0} : {1}", a, b);
  }
  if (right == Constness::number) {
    return fmt::format("{} ? {} : {}", selection.with_constant(a, selection.is_max ? "<=" : ">=", b), b, a);
  }
  return fmt::format("({0} {2} {1} || {0} != {0}) ? {0} : {1}", a, b, wins);
}

/// A lambda that is called at once evaluates each operand once, in a scope of its own, wherever an expression may
/// stand.
std::string scalar_min_max(Selection selection, const MinMaxOperand& a, const MinMaxOperand& b,
                           bool needs_parentheses) {
  if (a.may_repeat && b.may_repeat) {
    const std::string choice = nan_keeping_choice(selection, a.constness, b.constness, a.text, b.text);
    return needs_parentheses ? "(" + choice + ")" : choice;
  }
  Strings parameters;
  Strings arguments;
  const auto bind = [&](const MinMaxOperand& operand, const std::string& name, bool is_used) {
    if (operand.constness != Constness::variable) {
      return operand.text;
    }
    parameters.push_back(is_used ? "auto " + name : "auto");
    arguments.push_back(operand.text);
    return name;
  };
  const std::string left = bind(a, "lhs", true);
  const std::string right = bind(b, "rhs", a.constness != Constness::nan);
  return fmt::format("[]({}) {{ return {}; }}({})", join(parameters, ", "),
                     nan_keeping_choice(selection, a.constness, b.constness, left, right), join(arguments, ", "));
}

std::string vector_min_max(Selection selection, const MinMaxOperand& a, const MinMaxOperand& b) {
  const OperandType& type = a.is_vector() ? a.type : b.type;
  const std::string result = a.is_vector() ? "lhs" : "rhs";
  const auto assignment = [&](const std::string& lane) {
    const std::string left = a.is_vector() ? "lhs" + lane : "lhs";
    const std::string right = b.is_vector() ? "rhs" + lane : "rhs";
    return fmt::format("{}{} = {};", result, lane,
                       nan_keeping_choice(selection, a.constness, b.constness, left, right));
  };
  Strings statements;
  if (type.lanes == OperandType::Lanes::indexed) {
    statements = {fmt::format("for (unsigned lane = 0; lane < {}.size(); ++lane) {{", result), assignment("[lane]"),
                  "}"};
  } else {
    const std::size_t width = type.spelling.ends_with('2') ? 2 : type.spelling.ends_with('3') ? 3 : 4;
    for (const char lane : std::string_view("xyzw", width)) {
      statements.push_back(assignment({'.', lane}));
    }
  }
  const bool ignores_right = a.constness == Constness::nan && a.is_vector();
  return fmt::format("[](auto lhs, auto{}) {{ {} return {}; }}({}, {})", ignores_right ? "" : " rhs",
                     join(statements, " "), result, a.text, b.text);
}

/// Spells out the conversions that the called function made, which the conditional operator would not.
void convert_operand(MinMaxOperand& operand, const OperandType& other, Node call) {
  static const RE2 explicit_type(R"([\w:]+<(.+)>)");
  static const RE2 exact_in_every_type(R"(-?\d{1,2}(\.0*)?f?)");
  std::string type = callee_name(call).ends_with('f') ? "float" : "";
  RE2::FullMatch(call.field("function").text(), explicit_type, &type);
  if (type.empty() && RE2::FullMatch(operand.text, exact_in_every_type) && other.spelling != "float" &&
      other.spelling != "double" && other.lanes == OperandType::Lanes::one) {
    type = other.spelling;
  }
  const bool is_float_literal =
      type == "float" && operand.constness == Constness::number && operand.text.ends_with('f');
  if (!type.empty() && type != operand.type.spelling && !is_float_literal && !operand.is_vector()) {
    operand.text = fmt::format("static_cast<{}>({})", type, operand.text);
  }
}

class MinMaxRewriter {
 public:
  MinMaxRewriter(const std::string& bytes, const std::vector<Node>& calls, const NanHelpers& helpers, bool is_cuda)
      : bytes_(bytes), calls_(calls), helpers_(helpers), is_cuda_(is_cuda) {}

  std::string text_between(std::size_t begin, std::size_t end) const {
    std::string text;
    for (const Node call : calls_) {
      if (call.begin() >= begin && call.end() <= end) {
        text += bytes_.substr(begin, call.begin() - begin) + replacement(call);
        begin = call.end();
      }
    }
    return text + bytes_.substr(begin, end - begin);
  }

 private:
  MinMaxOperand operand_at(Node node) const {
    static const RE2 plain_name(R"(\w+((\.|->)\w+)*)");
    const Constness constness = constness_of(node);
    return {text_between(node.begin(), node.end()), type_of_operand(node), constness,
            constness != Constness::variable || RE2::FullMatch(node.text(), plain_name)};
  }

  std::string replacement(Node call) const {
    const bool is_max = contains(callee_name(call), "max");
    MinMaxOperand a = operand_at(call.field("arguments").child(0));
    MinMaxOperand b = operand_at(call.field("arguments").child(1));
    convert_operand(a, b.type, call);
    convert_operand(b, a.type, call);
    const Selection selection{is_max, is_cuda_};
    if (a.is_vector() || b.is_vector()) {
      return vector_min_max(selection, a, b);
    }
    const std::string& helper = is_max ? helpers_.max : helpers_.min;
    if (!helper.empty() && a.constness == Constness::variable && b.constness == Constness::variable) {
      return fmt::format("{}({}, {})", helper, a.text, b.text);
    }
    const Node parent = call.parent();
    const bool stands_alone = parent.is("return_statement") || parent.is("init_declarator") ||
                              parent.is("argument_list") || parent.is("assignment_expression");
    return scalar_min_max(selection, a, b, !stands_alone);
  }

  const std::string& bytes_;
  const std::vector<Node>& calls_;
  const NanHelpers& helpers_;
  bool is_cuda_;
};

}  // namespace

bool is_cuda_source(const std::string& path) { return matches_any(path, {"*.cu", "*.cuh"}); }

bool is_bare_min_max(Node call) {
  static const RE2 bare(R"((::|std::|sycl::|c10::\w+::compat::)?(f?m(in|ax)|fm(in|ax)f|__hm(in|ax))(<.+>)?)");
  const std::vector<Node> arguments = call.field("arguments").children();
  if (arguments.size() != 2 || !RE2::FullMatch(call.field("function").text(), bare)) {
    return false;
  }
  const auto [lesser, greater] =
      std::minmax({type_of_operand(arguments[0]).family, type_of_operand(arguments[1]).family});
  const bool takes_only_floats = callee_name(call).size() > 3;
  const bool both_constant =
      constness_of(arguments[0]) == Constness::number && constness_of(arguments[1]) == Constness::number;
  return !both_constant &&
         (greater == OperandType::Family::floating || (takes_only_floats && lesser == OperandType::Family::unknown));
}

std::string with_nan_kept(const std::string& path, const std::string& bytes, std::vector<Node> calls,
                          const NanHelpers& helpers) {
  std::sort(calls.begin(), calls.end(), [](Node left, Node right) { return left.begin() < right.begin(); });
  return MinMaxRewriter(bytes, calls, helpers, is_cuda_source(path)).text_between(0, bytes.size());
}

}  // namespace nightfix
