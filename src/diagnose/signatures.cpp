#include "diagnose/signatures.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <re2/set.h>
#include <toml++/toml.h>

#include <memory>

#include "diagnose/error_text.hpp"
#include "diagnose/mismatch.hpp"
#include "diagnose/test_topic.hpp"
#include "util/embedded.hpp"

namespace nightfix {
namespace {

// Later parts of a long message quote generated code and advice, in which any rule could match.
constexpr std::size_t kBytesRead = 1500;

/// An error, taken apart for the rules.
struct ErrorParts {
  std::string_view whole;
  std::string raised{};
  std::string_view expected{};  ///< The text that an assertRaisesRegex asked for.
};

ErrorParts parts_of_error(std::string_view error) {
  static const RE2 before_diagnostics(
      R"(\n\s*Command:\n(?s:.*?)\nOutput:\n(?:(?s:.*?)(.*(?:\berror\b|cannot find -l)))?)");
  static const RE2 expectation(R"re(\A(\w+: )"((?s:.*?))(" does not match "))re");
  ErrorParts parts{.whole = error.substr(0, kBytesRead), .raised = std::string(error)};
  if (re2::StringPiece expected;
      contains(error, "\" does not match \"") && RE2::PartialMatch(error, expectation, nullptr, &expected)) {
    parts.expected = {expected.data(), expected.size()};
    RE2::Replace(&parts.raised, expectation, R"(\1"\3)");
  } else if (contains(error, "\nOutput:\n")) {
    // A compiler's command line and warnings can be longer than all that is read.
    RE2::Replace(&parts.raised, before_diagnostics, "\n\\1");
  }
  parts.raised.resize(std::min(parts.raised.size(), kBytesRead));
  return parts;
}

struct ErrorRule {
  Reading reading;
  std::unique_ptr<RE2> test;
  std::unique_ptr<RE2> expected;
  std::unique_ptr<RE2> unless;
  std::string device;

  bool allows(const ErrorParts& error, const TestId& failed, const std::string& its_device) const {
    const bool may_be_device = its_device.empty() ? !failed.text().empty() : its_device == device;
    return (device.empty() || may_be_device) && (!test || RE2::PartialMatch(failed.text(), *test)) &&
           (!expected || RE2::PartialMatch(error.expected, *expected)) &&
           (!unless || !RE2::PartialMatch(error.whole, *unless));
  }
};

class ErrorRules {
 public:
  ErrorRules() : patterns_(options(), RE2::UNANCHORED) {
    const toml::table file = toml::parse(embedded("rules/errors.toml"));
    for (const toml::node& node : *file["rule"].as_array()) {
      const toml::table& rule = *node.as_table();
      const auto text = [&](const char* key) { return rule[key].value_or(std::string()); };
      const auto pattern = [&](const char* key) {
        return rule.contains(key) ? std::make_unique<RE2>(text(key), options()) : nullptr;
      };
      if (patterns_.Add(text("error"), nullptr) < 0) {
        throw std::logic_error("rules/errors.toml has a bad pattern: " + text("error"));
      }
      rules_.push_back({{.category = named<Category>(rule["category"].value_or("undecided")).value(),
                         .reason = text("reason"),
                         .remedy = text("remedy"),
                         .is_generic = rule["generic"].value_or(false),
                         .is_vague = rule["vague"].value_or(false),
                         .key = rule["shared"].value_or(false) ? text("reason") : ""},
                        pattern("test"),
                        pattern("expected"),
                        pattern("unless"),
                        text("device")});
    }
    patterns_.Compile();
  }

  Reading first_match(const ErrorParts& error, const TestId& test, const std::string& device) const {
    std::vector<int> matches;
    patterns_.Match(error.raised, &matches);
    std::ranges::sort(matches);
    for (const int index : matches) {
      const ErrorRule& rule = rules_[static_cast<std::size_t>(index)];
      if (rule.allows(error, test, device)) {
        const bool is_unsure = !rule.device.empty() && device.empty();
        return is_unsure ? Reading{.reason = fmt::format("Nothing says which device the test ran on. If {}: {}",
                                                         upper(rule.device), rule.reading.reason)}
                         : rule.reading;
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

Reading read_error(const FailedTest& failure, const std::string& profile_device) {
  static const ErrorRules rules;
  const std::string_view error = innermost_error(failure.error);
  if (error.empty()) {
    return {.reason = "The report gives no error.", .is_generic = true};
  }
  if (const auto mismatch = read_mismatch(error, failure.test.name)) {
    return *mismatch;
  }
  Reading reading =
      rules.first_match(parts_of_error(error), failure.test, device_of_test(failure.test, profile_device));
  if (reading.key.empty()) {
    const std::string line = replace_all(headline(error), failure.test.name.empty() ? "\n" : failure.test.name, "");
    reading.key = message_key(line);
    reading.is_cut = is_cut_short(line);
  }
  return reading;
}

}  // namespace nightfix
