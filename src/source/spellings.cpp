#include "source/spellings.hpp"

#include <toml++/toml.h>

#include <map>

#include "util/embedded.hpp"

namespace nightfix {
namespace {

Strings words_in(const toml::array* array) {
  Strings words;
  for (std::size_t index = 0; array && index < array->size(); ++index) {
    words.push_back((*array)[index].value_or(std::string()));
  }
  return words;
}

struct Spellings {
  Spellings() {
    const toml::table file = toml::parse(embedded("rules/spellings.toml"));
    for (const auto& [name, node] : *file["decorators"].as_table()) {
      const toml::table& entry = *node.as_table();
      decorators[std::string(name)] = {named<Effect>(entry["effect"].value_or("")).value(),
                                       words_in(entry["devices"].as_array()), entry["condition"].value_or(false),
                                       entry["other_systems"].value_or(false), entry["suffix"].value_or("")};
    }
    for (const auto& [name, node] : *file["patterns"].as_table()) {
      patterns.emplace(name, node.value_or(std::string()));
    }
    for (const auto& [name, node] : *file["words"].as_table()) {
      words.emplace(name, words_in(node.as_array()));
    }
  }

  std::map<std::string, DecoratorSpelling> decorators;
  std::map<std::string, RE2> patterns;
  std::map<std::string, Strings> words;
};

const Spellings& spellings() {
  static const Spellings kAll;
  return kAll;
}

}  // namespace

const DecoratorSpelling* decorator_spelling(const std::string& name) {
  const auto found = spellings().decorators.find(name);
  return found == spellings().decorators.end() ? nullptr : &found->second;
}

const RE2& spelling_pattern(const std::string& name) { return spellings().patterns.at(name); }

const Strings& spelling_words(const std::string& name) { return spellings().words.at(name); }

}  // namespace nightfix
