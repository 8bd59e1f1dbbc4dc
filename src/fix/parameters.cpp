#include "fix/parameters.hpp"

#include <fmt/format.h>

#include "source/edit.hpp"
#include "source/op_table.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

/// One element of a @parametrize list.
struct ParameterChoice {
  std::string word{};  ///< As test names spell it, between underscores.
  Strings conditions{};
};

/// As PyTorch's `parametrize` names a value.
std::string parameter_word(const std::string& name, Node value, std::size_t position) {
  if (value.text().starts_with("torch.") && !dtype_named(value.text()).empty()) {
    return dtype_named(value.text());
  }
  return value.is("none") || is_collection(value) || value.text().starts_with("torch.")
             ? name + std::to_string(position)
             : name + "_" + op_in_test_name(string_value(value).value_or(value.str()), "");
}

std::vector<ParameterChoice> choices_of(Node decorator) {
  const Node call = decorator.child(0);
  const Strings names = split(replace_all(string_value(argument(call, 0)).value_or(""), " ", ""), ',');
  std::vector<ParameterChoice> choices;
  for (const Node element :
       last_name(decorator) == "parametrize" ? elements_of(argument(call, 1)) : std::vector<Node>()) {
    const std::vector<Node> values = names.size() == 1 ? std::vector{element} : elements_of(element);
    ParameterChoice choice{"_"};
    for (std::size_t index = 0; index < std::min(names.size(), values.size()); ++index) {
      const Node value = values[index];
      const bool is_constant = value.is("true") || value.is("false") || value.is("none");
      choice.word += parameter_word(names[index], value, choices.size()) + "_";
      choice.conditions.push_back(
          fmt::format("params[\"{}\"] {} {}", names[index], is_constant ? "is" : "==", value.text()));
    }
    choices.push_back(std::move(choice));
  }
  return choices;
}

/// The one with the longest word in `name`; null if there is none.
const ParameterChoice* choice_in(const std::vector<ParameterChoice>& choices, const std::string& name) {
  const ParameterChoice* chosen = nullptr;
  for (const ParameterChoice& choice : choices) {
    if (contains(name, choice.word) && choice.word.size() > (chosen != nullptr ? chosen->word.size() : 1)) {
      chosen = &choice;
    }
  }
  return chosen;
}

}  // namespace

std::optional<Strings> parameter_conditions(const TestSite& site) {
  Strings conditions;
  std::string rest = "_" + site.parameters + "_";
  if (site.op_call) {
    rest.erase(0, op_in_test_name(site.op, site.variant).size() + 1);
  }
  for (const Node decorator : decorators_of(site.function)) {
    const std::vector<ParameterChoice> choices = choices_of(decorator);
    if (const ParameterChoice* chosen = choice_in(choices, rest)) {
      std::ranges::copy(chosen->conditions, std::back_inserter(conditions));
      rest.replace(rest.find(chosen->word), chosen->word.size(), "_");
    }
  }
  const bool is_explained = rest.find_first_not_of('_') == std::string::npos;
  if (site.op_call && is_explained) {
    conditions.insert(
        conditions.begin(),
        "params[\"op\"].full_name == " + python_string(site.op + (site.variant.empty() ? "" : "." + site.variant)));
  } else if (site.op_call && !takes_more_than_an_op(site.function)) {
    // A loop makes the entry's variants, and the rest of the name is one of them.
    return Strings{"params[\"op\"].formatted_name == " + python_string(site.parameters)};
  }
  return is_explained ? std::optional(conditions) : std::nullopt;
}

Strings names_with_any_parameters(const Case& test) {
  Strings names{test.test.name};
  for (const Node decorator : test.site ? decorators_of(test.site->function) : std::vector<Node>()) {
    const std::vector<ParameterChoice> choices = choices_of(decorator);
    const ParameterChoice* chosen = choice_in(choices, "_" + test.site->parameters + "_");
    for (const std::string& name : chosen != nullptr ? names : Strings()) {
      const std::size_t def = test.site->def_name.size();
      for (const ParameterChoice& other : choices) {
        const std::string rest = replace_all(name.substr(def) + "_", chosen->word, other.word);
        add_once(names, name.substr(0, def) + rest.substr(0, rest.size() - 1));
      }
    }
  }
  return names;
}

}  // namespace nightfix
