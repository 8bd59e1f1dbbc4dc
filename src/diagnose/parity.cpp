#include "diagnose/parity.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <set>

namespace nightfix {
namespace {

constexpr double kTwoStepSlack = 4;

struct Element {
  explicit Element(const Json& encoded)
      : bits(encoded.at(0)), value(std::strtod(encoded.at(1).get_ref<const std::string&>().c_str(), nullptr)) {}

  bool is_nan() const { return std::isnan(value); }
  std::string text(bool with_payload) const {
    return is_nan() && with_payload ? fmt::format("nan:{:x}", bits) : fmt::format("{:.9g}", value);
  }

  std::uint64_t bits;
  double value;
};

std::vector<Element> operands_at(const Json& run, std::size_t index) {
  std::vector<Element> operands;
  for (const Json& operand : run.at("operands")) {
    operands.emplace_back(operand.at(index));
  }
  return operands;
}

bool adds_to_the_result(const Json& run) { return run.at("form") == "nested"; }

/// Whether each result on the CPU is an operand, a NaN, or one of two limits such as relu's zero.
bool only_selects(const Json& runs) {
  std::set<double> limits;
  for (const Json& run : runs) {
    const Json& results = run.at("results").at("cpu");
    for (std::size_t index = 0; results.is_array() && !adds_to_the_result(run) && index < results.size(); ++index) {
      const Element result(results[index]);
      const auto operands = operands_at(run, index);
      const auto is_result = [&](const Element& operand) { return operand.value == result.value; };
      if (!result.is_nan() && std::none_of(operands.begin(), operands.end(), is_result)) {
        limits.insert(result.value);
      }
    }
  }
  return limits.size() <= 2;
}

struct Judgement {
  Disparity kind;
  std::optional<bool> by_target{};
};

std::optional<Judgement> judge_element(const Json& run, bool bitwise, const std::vector<Element>& operands,
                                       const Element& target, const Element& reference) {
  if (target.is_nan() && reference.is_nan()) {
    return bitwise ? std::optional(Judgement{Disparity::nan_payload}) : std::nullopt;
  }
  if (target.is_nan() || reference.is_nan()) {
    const bool was_given = operands.front().is_nan() || operands.back().is_nan();
    return was_given ? Judgement{Disparity::dropped_nan, reference.is_nan()}
                     : Judgement{Disparity::new_nan, target.is_nan()};
  }
  if (target.value == 0 && reference.value == 0) {
    const bool is_tie = bitwise && operands.front().value == 0 && operands.back().value == 0;
    return Judgement{is_tie && operands.size() == 2 ? Disparity::tie_sign : Disparity::zero_sign};
  }
  const double distance = std::abs(target.value - reference.value);
  if ((target.value == 0 || reference.value == 0) && distance < run.at("tiny").get<double>()) {
    return Judgement{Disparity::denormal, target.value == 0};
  }
  const double relative = run.at("tolerances").at(0);
  const double absolute = run.at("tolerances").at(1);
  // A second step can cancel against the first one's result, and so magnify its rounding.
  const bool has_two_steps = adds_to_the_result(run) || run.at("form") == "in place";
  const double scale = has_two_steps ? kTwoStepSlack * (std::abs(reference.value) + 1) : std::abs(reference.value);
  const bool is_close = std::isfinite(distance) && distance <= absolute + relative * scale;
  return Judgement{is_close && !bitwise ? Disparity::rounding : Disparity::value};
}

/// Counts one more difference. The example is that of the first of its kind.
ParityDifference& count_difference(OperatorParity& parity, const std::string& reference, const Json& run,
                                   const Judgement& judgement) {
  const std::string by = !judgement.by_target ? "" : *judgement.by_target ? parity.target : reference;
  auto found = std::find_if(parity.differences.begin(), parity.differences.end(), [&](const ParityDifference& known) {
    return known.kind == judgement.kind && known.reference == reference && known.by == by;
  });
  if (found == parity.differences.end()) {
    found = parity.differences.insert(found, {.kind = judgement.kind, .reference = reference, .by = by});
  }
  add_once(found->dtypes, run.at("dtype").get<std::string>());
  add_once(found->forms, run.at("form").get<std::string>());
  ++found->count;
  return *found;
}

void compare_run(OperatorParity& parity, const std::string& reference, const Json& run) {
  const Json& ours = run.at("results").at(parity.target);
  const Json& theirs = run.at("results").at(reference);
  if (ours.is_string() || theirs.is_string()) {
    // What a reference lacks says nothing about the target.
    if (theirs.is_array()) {
      count_difference(parity, reference, run, {Disparity::unsupported, true}).example =
          shorten(first_line(ours.get<std::string>()), 100);
    }
    return;
  }
  const bool bitwise = parity.bitwise && !adds_to_the_result(run);
  parity.compared += static_cast<long>(ours.size());
  for (std::size_t index = 0; index < ours.size(); ++index) {
    if (ours[index] == theirs.at(index)) {
      continue;
    }
    const Element target(ours[index]);
    const Element other(theirs[index]);
    const auto operands = operands_at(run, index);
    const auto judgement = judge_element(run, bitwise, operands, target, other);
    if (!judgement) {
      continue;
    }
    ParityDifference& difference = count_difference(parity, reference, run, *judgement);
    if (difference.example.empty()) {
      const bool payloads = judgement->kind == Disparity::nan_payload;
      Strings arguments;
      for (const Element& operand : operands) {
        arguments.push_back(operand.text(payloads));
      }
      difference.example =
          fmt::format("{}({}) in {}, {}: {} {}, {} {}", parity.op, join(arguments, ", "), difference.dtypes[0],
                      difference.forms[0], parity.target, target.text(payloads), reference, other.text(payloads));
    }
  }
}

}  // namespace

bool OperatorParity::target_drops_nan() const {
  return std::any_of(differences.begin(), differences.end(), [&](const ParityDifference& difference) {
    return difference.kind == Disparity::dropped_nan && difference.by == target;
  });
}

OperatorParity compare_runs(const std::string& op, const std::string& target, const Json& runs) {
  OperatorParity parity{.op = op, .target = target};
  if (runs.is_string()) {
    parity.refusal = runs;
    return parity;
  }
  parity.bitwise = only_selects(runs);
  for (const Json& run : runs) {
    for (const auto& result : run.at("results").items()) {
      if (result.key() != target) {
        add_once(parity.references, result.key());
        compare_run(parity, result.key(), run);
      }
    }
  }
  std::stable_sort(parity.differences.begin(), parity.differences.end(),
                   [](const ParityDifference& left, const ParityDifference& right) { return left.kind < right.kind; });
  return parity;
}

std::string parity_headline(const OperatorParity& parity) {
  return fmt::format("{} on {} against {}: {} results compared {}{}", parity.op, parity.target,
                     join(parity.references, " and "), parity.compared,
                     parity.bitwise ? "bit for bit" : "within PyTorch's default tolerances",
                     parity.differences.empty() ? ", and none differs" : "");
}

Strings parity_headings() { return {"Difference", "Devices", "Count", "Dtypes", "Forms", "Example"}; }

Strings parity_row(const std::string& target, const ParityDifference& difference) {
  const std::string& other = difference.by == target ? difference.reference : target;
  return {name_of(difference.kind),
          difference.by.empty() ? fmt::format("between {} and {}", target, difference.reference)
                                : fmt::format("on {}, not on {}", difference.by, other),
          std::to_string(difference.count),
          join(difference.dtypes, ", "),
          join(difference.forms, ", "),
          difference.example};
}

std::string parity_markdown(const std::vector<OperatorParity>& operators) {
  const auto line = [](const Strings& cells) { return "| " + join(cells, " | ") + " |\n"; };
  Strings sections;
  for (const OperatorParity& parity : operators) {
    std::string section = parity_headline(parity) + ".\n";
    if (!parity.differences.empty()) {
      section += "\n" + line(parity_headings()) + line(Strings(parity_headings().size(), "---"));
    }
    for (const ParityDifference& difference : parity.differences) {
      Strings cells = parity_row(parity.target, difference);
      cells.back() = replace_all(cells.back(), "|", "\\|");
      section += line(cells);
    }
    sections.push_back(section);
  }
  return join(sections, "\n");
}

}  // namespace nightfix
