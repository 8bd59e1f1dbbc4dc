#include "checkout/settings.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <variant>

#include "util/embedded.hpp"
#include "util/error.hpp"
#include "util/json.hpp"

namespace nightfix {
namespace {

using Patterns = std::vector<LogPattern>;

struct SettingKey {
  std::string_view name;
  std::variant<std::string Settings::*, long Settings::*, Strings Settings::*, Patterns Settings::*> member;
};

const std::vector<SettingKey>& setting_keys() {
  static const std::vector<SettingKey> kKeys{
      {"profile", &Settings::profile},
      {"trunk", &Settings::trunk},
      {"env_file", &Settings::env_file},
      {"python", &Settings::python},
      {"device", &Settings::device},
      {"executor", &Settings::executor},
      {"build.command", &Settings::build_command},
      {"build.unaffected_by", &Settings::build_unaffected_by},
      {"build.switches", &Settings::build_switches},
      {"build.outputs", &Settings::build_outputs},
      {"build.clean_command", &Settings::build_clean_command},
      {"build.stale_signs", &Settings::build_stale_signs},
      {"test.timeout", &Settings::test_timeout},
      {"test.jobs", &Settings::test_jobs},
      {"test.memory", &Settings::test_memory},
      {"test.preload", &Settings::test_preload},
      {"test.switches", &Settings::test_switches},
      {"test.unset", &Settings::test_unset},
      {"slurm.options", &Settings::slurm_options},
      {"slurm.build_options", &Settings::slurm_build_options},
      {"slurm.jobs", &Settings::slurm_jobs},
      {"slurm.tries", &Settings::slurm_tries},
      {"nested.path", &Settings::nested_path},
      {"nested.pin", &Settings::nested_pin},
      {"nested.lint_command", &Settings::nested_lint_command},
      {"lint.command", &Settings::lint_command},
      {"commit.prefix", &Settings::commit_prefix},
      {"search.builds", &Settings::search_builds},
      {"agent.command", &Settings::agent_command},
      {"agent.timeout", &Settings::agent_timeout},
      {"agent.tries", &Settings::agent_tries},
      {"report.patterns", &Settings::report_patterns},
  };
  return kKeys;
}

// Each read_value returns what it wanted if the node is something else.

std::string_view read_value(const toml::node& node, std::string& into) {
  into = node.value_or("");
  return node.is_string() ? "" : "a string";
}

std::string_view read_value(const toml::node& node, long& into) {
  into = node.value_or(-1L);
  return into >= 0 && !node.is_boolean() ? "" : "a whole number, 0 or more";
}

std::string_view read_value(const toml::node& node, LogPattern& into) {
  into = {node.at_path("regex").value_or(""), node.at_path("kind").value_or("")};
  return !into.regex.empty() && named<JobKind>(into.kind) ? "" : "a pattern";
}

template <typename Element>
std::string_view read_value(const toml::node& node, std::vector<Element>& into) {
  into.clear();
  const auto is_read = [&](const toml::node& element) { return read_value(element, into.emplace_back()).empty(); };
  if (node.is_array() && std::all_of(node.as_array()->begin(), node.as_array()->end(), is_read)) {
    return "";
  }
  return std::is_same_v<Element, LogPattern> ? R"(a list such as [{regex = "disk quota", kind = "infra"}])"
                                             : R"(a list of strings, such as ["make", "-j4"])";
}

std::string value_text(const std::string& text) { return json_text(text); }

std::string value_text(long number) { return std::to_string(number); }

std::string value_text(const LogPattern& pattern) {
  return fmt::format("{{regex = {}, kind = {}}}", value_text(pattern.regex), value_text(pattern.kind));
}

template <typename Element>
std::string value_text(const std::vector<Element>& elements) {
  Strings texts;
  for (const Element& element : elements) {
    texts.push_back(value_text(element));
  }
  return "[" + join(texts, ", ") + "]";
}

void overlay(const toml::table& table, const std::string& prefix, const std::string& origin, Settings& settings) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    const std::string place = fmt::format("{}:{}", origin, node.source().begin.line);
    const auto known = std::ranges::find(setting_keys(), name, &SettingKey::name);
    if (known != setting_keys().end()) {
      const toml::node& value = node;
      const auto wanted = std::visit([&](auto member) { return read_value(value, settings.*member); }, known->member);
      if (!wanted.empty()) {
        throw Error(fmt::format("{}: `{}` must be {}", place, name, wanted), "Correct that line.");
      }
    } else if (node.is_table()) {
      overlay(*node.as_table(), name + ".", origin, settings);
    } else {
      const auto guess = closest(name, setting_names());
      throw Error(fmt::format("{}: there is no setting `{}`", place, name),
                  guess ? fmt::format("Did you mean `{}`?", *guess) : "`nightfix config` lists the settings.");
    }
  }
}

toml::table parse_table(std::string_view text, const std::string& origin) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& problem) {
    throw Error(fmt::format("{}:{}: {}", origin, problem.source().begin.line, problem.description()),
                "Correct that line: settings are TOML.");
  }
}

/// Applies the profile that a table names, then the table. Profiles build on each other in the same way.
void apply_layers(toml::table table, const std::string& fallback, const std::string& origin, Settings& settings) {
  const std::string profile = table["profile"].value_or(fallback);
  if (!profile.empty()) {
    const auto text = find_embedded("profiles/" + profile + ".toml");
    if (!text) {
      throw Error(fmt::format("{}: there is no profile `{}`", origin, profile),
                  "Use pytorch-xpu, pytorch-cuda, pytorch-rocm or generic.");
    }
    apply_layers(parse_table(*text, profile), "", profile, settings);
  }
  settings.profile = profile;
  overlay(table, "", origin, settings);
}

}  // namespace

Strings setting_names() {
  Strings names;
  for (const SettingKey& key : setting_keys()) {
    names.emplace_back(key.name);
  }
  return names;
}

Settings parse_settings(const fs::path& root, std::string_view text, const std::string& origin) {
  Settings settings;
  const bool has_pin = fs::exists(root / "third_party/xpu.txt");
  apply_layers(parse_table(text, origin), has_pin ? "pytorch-xpu" : "generic", origin, settings);
  return settings;
}

Settings load_settings(const fs::path& root, const std::optional<fs::path>& file) {
  Settings settings = parse_settings(root, file ? read_file(*file) : "", file.value_or("settings").string());
  settings.source = file.value_or(fs::path());
  return settings;
}

std::string settings_text(const Settings& settings) {
  std::string text;
  for (const SettingKey& key : setting_keys()) {
    text += fmt::format("{} = {}\n", key.name,
                        std::visit([&](auto member) { return value_text(settings.*member); }, key.member));
  }
  return text;
}

}  // namespace nightfix
