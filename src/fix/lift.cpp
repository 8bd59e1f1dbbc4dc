#include "fix/lift.hpp"

#include "fix/idiom.hpp"
#include "source/condition.hpp"

namespace nightfix {
namespace {

using Refusal = tl::unexpected<std::string>;

/// The condition as it reads on every other device. Nothing if it never holds there.
std::optional<std::string> condition_without(Node condition, const std::string& device) {
  Strings alternatives;
  for (const Node alternative : operands_of(condition, "or")) {
    const std::vector<Node> parts = operands_of(alternative, "and");
    if (!singles_out(alternative, device)) {
      alternatives.push_back(alternative.str());
    } else if (const Node named = device_in_membership_test(alternative, device)) {
      Strings others = strings_in(named.parent());
      std::erase(others, device);
      if (!others.empty()) {
        alternatives.push_back(fmt::format("{} {} {}", unwrapped(alternative).child(0).text(),
                                           others.size() == 1 ? "==" : "in", one_or_tuple(others, quote_in(named))));
      }
    } else if (parts.size() > 1) {
      Strings rest;
      for (const Node part : parts) {
        const std::string text = singles_out(part, device) ? condition_without(part, device).value_or("") : part.str();
        rest.push_back(contains(text, " or ") && text != part.text() ? "(" + text + ")" : text);
      }
      if (!has(rest, "")) {
        alternatives.push_back(join(rest, " and "));
      }
    }
  }
  const std::string text = join(alternatives, " or ");
  return text.empty() ? std::nullopt : std::optional(contains(text, "\n") ? "(" + text + ")" : text);
}

std::string and_not(Node condition, const std::string& exception) {
  if (!condition || condition.is("true")) {
    return "not " + exception;
  }
  if (condition.is("not_operator")) {
    return fmt::format("not ({} or {})", unwrapped(condition.child(0)).text(), exception);
  }
  const bool binds_loosely = condition.field("operator").text() == "or" || condition.is("conditional_expression");
  return fmt::format("{} and not {}", binds_loosely ? "(" + condition.str() + ")" : condition.str(), exception);
}

class Lifter {
 public:
  Lifter(const Marker& marker, const Lifting& lifting)
      : marker_(marker), lifting_(lifting), file_(marker.node.file()) {}

  tl::expected<Rewrite, std::string> rewrite() {
    const std::string& device = lifting_.device;
    if (!lifting_.only_for_defs.empty()) {
      return subtract_from_shared_set();
    }
    bool is_whole = false;
    tl::expected<void, std::string> done;
    const bool reaches_no_other = marker_.devices.empty() && lifting_.other_devices.empty() && !marker_.condition;
    if (device.empty() || marker_.devices == Strings{device} || reaches_no_other) {
      is_whole = true;
    } else if (!marker_.devices.empty()) {
      done = drop_from_device_list();
    } else if (singles_out(marker_.condition, device)) {
      const std::optional<std::string> rest = condition_without(marker_.condition, device);
      is_whole = !rest;
      if (rest) {
        rewrite_.edit(file_, {marker_.condition.begin(), marker_.condition.end(), *rest});
      }
    } else {
      done = exempt_device();
    }
    if (done && !lifting_.still_failing.empty()) {
      done = keep_for_failing(marker_, lifting_, is_whole, rewrite_);
    } else if (done && is_whole) {
      done = remove();
    }
    is_removed = is_whole && lifting_.still_failing.empty();
    return done.map([&] { return rewrite_; });
  }

  bool is_removed = false;

 private:
  tl::expected<void, std::string> remove() {
    const Node parent = marker_.node.parent();
    if (marker_.node.field("alternative")) {
      return Refusal("the skip has an else branch");
    }
    if (marker_.form == MarkerForm::skip_list && (!is_collection(parent) || parent.children().size() == 1)) {
      rewrite_.replace(marker_.node.ancestor("pair").field("value"), "None");
      return {};
    }
    const bool is_element = is_collection(parent) || parent.is("dictionary") || parent.is("keyword_argument") ||
                            parent.is("parenthesized_expression") || parent.is("argument_list");
    if (marker_.form == MarkerForm::decorate_info && (!is_element || parent.is("argument_list"))) {
      return Refusal("the entry is part of an expression, not of a list");
    }
    rewrite_.remove(marker_.node);
    if (marker_.form == MarkerForm::statement && marker_.value.is("function_definition") &&
        std::ranges::count(file_.root().find_all("identifier"), marker_.value.field("name").text(), &Node::text) == 2) {
      rewrite_.remove(with_decorators(marker_.value));
    }
    return {};
  }

  tl::expected<void, std::string> drop_from_device_list() {
    if (marker_.devices_node) {
      for (const Node element : elements_of(marker_.devices_node)) {
        if (string_value(element) == lifting_.device) {
          rewrite_.remove(element);
        } else if (!string_value(element)) {
          if (!has(spelling_words("device_variables"), last_name(element))) {
            return Refusal("its devices are computed");
          }
          rewrite_.replace(element, python_string(lifting_.device == "cuda" ? "xpu" : "cuda", quote_in(marker_.node)));
        }
      }
      return {};
    }
    if (last_name(marker_.value) != "skipGPUIf") {
      return Refusal("it has no spelling for the other devices alone");
    }
    const std::string other = lifting_.device == "cuda" ? "skipXPUIf" : "skipCUDAIf";
    rewrite_.replace(marker_.value.field("function"), other);
    rewrite_.import(file_, {kCommonDeviceType, other});
    return {};
  }

  /// For a marker that acts on every device.
  tl::expected<void, std::string> exempt_device() {
    // TEST_XPU holds for the CPU's tests too, on a machine that has the device.
    const bool flag_is_exact =
        lifting_.device != "cpu" && !(lifting_.is_device_test && has(lifting_.other_devices, "cpu"));
    const std::string flag = "TEST_" + upper(lifting_.device);
    const bool is_on_def = marker_.node.is("decorator") && marker_.owners.front().is("function_definition");
    const std::string on_device = fmt::format("params[\"device\"].startswith(\"{}\")", lifting_.device);
    if (last_name(marker_.node) == "decorateIf" && marker_.condition.parent().child(0).text() == "params" &&
        lifting_.is_device_test) {
      rewrite_.replace(marker_.condition, and_not(marker_.condition, on_device));
    } else if (marker_.condition && flag_is_exact) {
      rewrite_.replace(marker_.condition, and_not(marker_.condition, flag));
      rewrite_.import(file_, {kCommonUtils, flag});
    } else if (marker_.call) {
      set_keyword(rewrite_, marker_.call, "device_type", one_or_tuple(lifting_.other_devices, quote_in(marker_.call)));
    } else if (is_on_def && marker_.effect == Effect::xfail && marker_.test_suffix.empty() && flag_is_exact) {
      rewrite_.replace(marker_.node.child(0), "xfailIf(not " + flag + ")");
      rewrite_.import(file_, {kCommonUtils, flag});
      rewrite_.import(file_, {kCommonUtils, "xfailIf"});
    } else if (is_on_def && marker_.effect == Effect::xfail && lifting_.is_device_test &&
               has(parameters_of(marker_.owners.front()), "device")) {
      rewrite_.replace(marker_.node.child(0), decorate_if(rewrite_, marker_.owners.front(), "unittest.expectedFailure",
                                                          and_not(marker_.condition, on_device)));
    } else {
      return Refusal("it acts on every device and has no spelling that leaves one out");
    }
    return {};
  }

  tl::expected<Rewrite, std::string> subtract_from_shared_set() {
    if (!marker_.node.parent().is("set") || last_name(marker_.node) == "decorate" || !lifting_.still_failing.empty()) {
      return Refusal("other tests share the entry");
    }
    Strings words;
    std::ranges::transform(arguments_of(marker_.call), std::back_inserter(words), &Node::str);
    const std::string name = last_name(marker_.node);
    std::string ending = fmt::format(".difference({{{}({})}})", name, join(words, ", "));
    Strings others = marker_.devices.empty() ? lifting_.other_devices : marker_.devices;
    std::erase(others, lifting_.device);
    if (!others.empty()) {
      std::erase_if(words, [](const std::string& word) { return word.starts_with("device_type"); });
      ending += fmt::format(".union({{{}({}, device_type={})}})", name, join(words, ", "), one_or_tuple(others, '"'));
    }
    const std::string variable = statement_of(marker_.node).child(0).field("left").str();
    for (const Node function : lifting_.only_for_defs) {
      const Node decorated = with_decorators(function);
      const std::vector<Node> names = decorated.find_all("identifier");
      const auto use = std::ranges::find(names, variable, &Node::text);
      if (use == names.end() || !use->ancestor("decorator")) {
        return Refusal("other tests share the entry");
      }
      rewrite_.edit(file_, {use->end(), use->end(), ending});
    }
    return rewrite_;
  }

  const Marker& marker_;
  const Lifting& lifting_;
  const SourceFile& file_;
  Rewrite rewrite_;
};

std::string subject_of(const Marker& marker) {
  Strings words;
  if (marker.op_call) {
    words.push_back(string_value(argument(marker.op_call, 0)).value_or(last_name(argument(marker.op_call, 0))));
  } else if (marker.ops.size() == 1) {
    words.push_back(marker.ops.front());
  }
  const std::string owner = marker.owners.size() == 1 ? marker.owners.front().field("name").str() : "";
  for (const std::string& name : {marker.def_name, owner, marker.id_part, marker.class_name}) {
    if (!name.empty()) {
      words.push_back(name);
      break;
    }
  }
  return words.empty() ? fs::path(marker.node.file().path()).filename().string() : join(words, " in ");
}

}  // namespace

tl::expected<Mend, std::string> lift(const Marker& marker, const Lifting& lifting) {
  Lifter lifter(marker, lifting);
  return lifter.rewrite().map([&](const Rewrite& rewrite) {
    const Node shown = marker.node.is("if_statement") ? marker.condition : marker.node;
    const std::string what = fmt::format("{} at {}:{}", quoted_code(shown), shown.file().path(), shown.first_line());
    Strings kept;
    for (const Case& failure : lifting.still_failing) {
      kept.push_back(failure.test.name);
    }
    std::string action =
        lifter.is_removed ? "Remove " + what : fmt::format("Take {} off {}", what, upper(lifting.device));
    action += lifting.only_for_defs.empty() ? "" : ", for these tests alone";
    action += kept.empty() ? "." : ", except for " + join(kept, ", ") + ".";
    return Mend{rewrite,
                fmt::format("{} stale {} of {}", kept.empty() ? "Remove" : "Narrow", name_of(marker.effect),
                            subject_of(marker)),
                action};
  });
}

Strings files_under(SourceTree& tree, const Marker& marker) {
  if (marker.form != MarkerForm::decorate_info && !marker.op_call) {
    return {};
  }
  if (!marker.class_name.empty()) {
    return test_files_mentioning(tree, marker.class_name);
  }
  return test_files_mentioning(tree, marker.def_name.empty() ? "@ops" : marker.def_name);
}

}  // namespace nightfix
