#include "verify/review.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include <map>
#include <set>

#include "source/source_tree.hpp"
#include "util/embedded.hpp"

namespace nightfix {
namespace {

struct ReviewRules {
  toml::table table = toml::parse(embedded("rules/review.toml"));
  Strings harness = list("harness");
  Strings tests = list("tests");
  Strings devices = list("devices");
  RE2 aware_of_tests{table["aware_of_tests"].value_or("")};
  RE2 markers{table["markers"].value_or("")};

  Strings list(const char* key) const {
    Strings values;
    for (const toml::node& value : *table[key].as_array()) {
      values.emplace_back(value.value_or(""));
    }
    return values;
  }
};

const ReviewRules& review_rules() {
  static const ReviewRules kRules;
  return kRules;
}

/// A test file with the parts that may change taken out, and listed.
struct TestSkeleton {
  std::string text;
  std::set<std::string> markers;
  std::set<std::string> imports;
};

TestSkeleton skeleton_of(const std::string& path, const std::string& bytes) {
  const SourceFile file(path, bytes);
  const Node root = file.root();
  TestSkeleton skeleton;
  std::map<std::size_t, std::pair<std::size_t, std::string>> replacements;
  const auto replace = [&](Node node, const char* text) { replacements.try_emplace(node.begin(), node.end(), text); };
  for (const Node comment : root.find_all("comment")) {
    replace(comment, "");
  }
  for (const Import& import : imports_of(root)) {
    skeleton.imports.insert(fmt::format("{} {} {}", import.module, import.name, import.bound));
    replace(statement_of(import.element), "");
  }
  for (const Node decorator : root.find_all("decorator")) {
    if (RE2::PartialMatch(last_name(decorator), review_rules().markers)) {
      const Node owner = decorator.parent().field("definition");
      skeleton.markers.insert(fmt::format("{} {} {}", owner.ancestor("class_definition").field("name").text(),
                                          owner.field("name").text(), decorator.text()));
      replace(decorator, "");
    }
  }
  for (const Node call : root.find_all("call")) {
    const Node method = call.field("function").field("attribute");
    if (method.text() == "cuda" && arguments_of(call).empty()) {
      replace(method, "to");
      replace(call.field("arguments"), "(DEVICE)");
    }
    for (const Node given : arguments_of(call)) {
      if (const Node value = given.is("keyword_argument") ? given.field("value") : given;
          has(review_rules().devices, value.text())) {
        replace(value, "DEVICE");
      }
    }
  }
  std::string text;
  std::size_t copied = 0;
  for (const auto& [begin, replacement] : replacements) {
    if (begin >= copied) {
      text += bytes.substr(copied, begin - copied) + replacement.second;
      copied = replacement.first;
    }
  }
  for (const std::string& line : lines_of(text + bytes.substr(copied))) {
    if (!trim(line).empty()) {
      skeleton.text += line.substr(0, line.find_last_not_of(" \t") + 1) + "\n";
    }
  }
  return skeleton;
}

std::string distrust_of_test_edit(const FileChange& change, const std::vector<Reproduction>& targets) {
  if (!change.before || !change.after || !change.path.ends_with(".py")) {
    return "it changes the tests' file " + change.path;
  }
  const TestSkeleton before = skeleton_of(change.path, *change.before);
  const TestSkeleton after = skeleton_of(change.path, *change.after);
  if (before.text != after.text) {
    return "it changes what the tests in " + change.path + " do or assert";
  }
  if (!std::ranges::includes(before.markers, after.markers)) {
    return "it adds or changes a skip or an expected failure in " + change.path;
  }
  const auto failed_on = [&](const char* error) {
    return std::ranges::all_of(
        targets, [&](const Reproduction& target) { return RE2::PartialMatch(target.result.error, error); });
  };
  const bool imports_more = std::ranges::any_of(after.imports, [&](const std::string& import) {
    return !before.imports.contains(import) && !import.ends_with(" GPU_TYPE GPU_TYPE");
  });
  return imports_more && !failed_on("ImportError|ModuleNotFoundError|NameError")
             ? "it changes what the tests in " + change.path + " import"
             : "";
}

std::string distrust_of_product_edit(const FileChange& change) {
  const Strings old_lines = lines_of(change.before.value_or(""));
  std::multiset<std::string> unmatched(old_lines.begin(), old_lines.end());
  for (const std::string& line : lines_of(change.after.value_or(""))) {
    const bool is_comment = trim(line).starts_with("//") || trim(line).starts_with("# ");
    if (!unmatched.extract(line) && !is_comment && RE2::PartialMatch(line, review_rules().aware_of_tests)) {
      return fmt::format("{} would know that it is being tested, or reach into the test: {}", change.path,
                         shorten(trim(line), 120));
    }
  }
  return "";
}

}  // namespace

std::string reason_to_distrust(const Checkout& checkout, const Patch& patch, const std::vector<Reproduction>& targets) {
  const Settings& settings = checkout.settings;
  bool edits_tests = false;
  bool edits_product = false;
  for (const FileChange& change : patch) {
    const std::string& path = change.path;
    if (matches_any(path, review_rules().harness) || has(settings.lint_command, path) || path == settings.env_file) {
      return "it edits the harness, in " + path;
    }
    const bool is_test =
        matches_any(path, review_rules().tests) ||
        std::ranges::any_of(targets, [&](const Reproduction& target) { return target.result.test.file == path; });
    (is_test ? edits_tests : edits_product) = true;
    if (std::string reason = is_test ? distrust_of_test_edit(change, targets) : distrust_of_product_edit(change);
        !reason.empty()) {
      return reason;
    }
  }
  return edits_tests && edits_product
             ? "it edits both the product and the tests, so the product has not passed the original test"
             : "";
}

}  // namespace nightfix
