#include "diagnose/signatures.hpp"

#include <re2/re2.h>
#include <re2/set.h>
#include <toml++/toml.h>

#include <memory>

#include "diagnose/error_text.hpp"
#include "diagnose/mismatch.hpp"
#include "util/embedded.hpp"

namespace nightfix {
namespace {

// Later parts of a long message quote generated code and advice, in which any rule could match.
constexpr std::size_t kBytesRead = 1500;

struct ErrorRule {
  Reading reading;
  std::unique_ptr<RE2> test;
};

class ErrorRules {
 public:
  ErrorRules() : patterns_(options(), RE2::UNANCHORED) {
    const toml::table file = toml::parse(embedded("rules/errors.toml"));
    for (const toml::node& node : *file["rule"].as_array()) {
      const toml::table& rule = *node.as_table();
      const auto text = [&](const char* key) { return rule[key].value_or(std::string()); };
      if (patterns_.Add(text("error"), nullptr) < 0) {
        throw std::logic_error("rules/errors.toml has a bad pattern: " + text("error"));
      }
      rules_.push_back({{.category = named<Category>(rule["category"].value_or("undecided")).value(),
                         .reason = text("reason"),
                         .remedy = text("remedy"),
                         .is_generic = rule["generic"].value_or(false),
                         .is_vague = rule["vague"].value_or(false),
                         .key = rule["shared"].value_or(false) ? text("reason") : ""},
                        std::make_unique<RE2>(text("test"))});
    }
    patterns_.Compile();
  }

  Reading first_match(std::string_view error, const TestId& test) const {
    std::vector<int> matches;
    patterns_.Match(error.substr(0, kBytesRead), &matches);
    std::ranges::sort(matches);
    for (const int index : matches) {
      const ErrorRule& rule = rules_[static_cast<std::size_t>(index)];
      if (RE2::PartialMatch(test.text(), *rule.test)) {
        return rule.reading;
      }
    }
    return {.reason = "The message matches no known signature."};
  }

 private:
  static RE2::Options options() {
    RE2::Options bytes(RE2::Latin1);
    bytes.set_max_mem(64 << 20);
    return bytes;
  }

  RE2::Set patterns_;
  std::vector<ErrorRule> rules_;
};

}  // namespace

Reading read_error(const FailedTest& failure) {
  static const ErrorRules rules;
  const std::string_view error = innermost_error(failure.error);
  if (error.empty()) {
    return {.reason = "The report gives no error.", .is_generic = true};
  }
  if (const auto mismatch = read_mismatch(error, failure.test.name)) {
    return *mismatch;
  }
  Reading reading = rules.first_match(error, failure.test);
  if (reading.key.empty()) {
    reading.key = error_shape(replace_all(headline(error), failure.test.name.empty() ? "\n" : failure.test.name, ""));
  }
  return reading;
}

}  // namespace nightfix
