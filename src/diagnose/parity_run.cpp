#include "diagnose/parity_run.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "diagnose/mismatch.hpp"
#include "util/embedded.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kMostOperatorsOfAGroup = 4;

std::string aten_name(std::string name) {
  static const RE2 prefixes(R"(^(torch\.)?(ops\.)?(aten::|aten\.|nn\.functional\.|F\.|Tensor\.|_refs\.)?)");
  static const RE2 namespaces(R"(^(special|linalg)\.)");
  RE2::Replace(&name, prefixes, "");
  RE2::Replace(&name, namespaces, "\\1_");
  return name.substr(0, name.find('.'));
}

/// The operators that a def mentions: those in its own name if there are any, else all that make no input.
Strings operators_in(const std::string& def_name, const std::string& body) {
  static const RE2 mention(R"(\b((?:torch\.(?:nn\.functional\.|special\.)?|F\.)[a-z]\w*)|\.([a-z]\w*?)_?\()");
  static const RE2 scaffolding(R"(tensor|(rand|ones|zeros|empty|full|float|bfloat|u?int|assert|test).*|arange|)"
                               R"(linspace|[fi]info|nan|inf|half|double|bool|long|device|cuda|xpu|no_grad)");
  Strings in_name;
  Strings others;
  re2::StringPiece rest(body);
  for (std::string function, method; RE2::FindAndConsume(&rest, mention, &function, &method);) {
    const std::string name = aten_name(function + method);
    if (RE2::FullMatch(name, scaffolding)) {
      continue;
    }
    if (contains(def_name + "_", "_" + name + "_")) {
      add_once(in_name, name);
    } else if (!function.empty()) {
      add_once(others, name);
    }
  }
  return in_name.empty() ? others : in_name;
}

Strings operators_of_group(SourceTree& tree, const Group& group) {
  Strings operators;
  for (const FailedTest& failure : group.failures) {
    for (const std::string& name : operators_of_test(tree, failure.test)) {
      add_once(operators, name);
      if (operators.size() == kMostOperatorsOfAGroup) {
        return operators;
      }
    }
  }
  return operators;
}

}  // namespace

std::vector<OperatorParity> run_parity(Runner& runner, const FreshBuild& build, const Strings& operators) {
  Strings names;
  for (const std::string& name : operators) {
    add_once(names, aten_name(name));
  }
  const std::string& device = build.checkout().settings.device;
  say("Comparing " + join(names, ", ") + " across devices");
  const Finished finished = runner.run_script(build, embedded("parity.py"), json_text({{"operators", names}}));
  const Json measured = parse_json(last_line(finished.out));
  if (!finished.ok() || !measured.is_object()) {
    throw Error(fmt::format("the comparison ended with status {}: {}", finished.status, last_line(finished.err)),
                "Run `nightfix doctor`. If that passes, name one operator at a time to find the one that crashes.");
  }
  if (!measured.at("devices").contains(device)) {
    throw Error("there is no " + device + " device to compare", "Run `nightfix doctor`.");
  }
  std::vector<OperatorParity> parities;
  for (const std::string& name : names) {
    parities.push_back(compare_runs(name, measured.at("devices").at(device), measured.at("operators").at(name)));
  }
  return parities;
}

Strings operators_of_test(SourceTree& tree, const TestId& test) {
  const auto site = locate_test(tree, test);
  if (!site) {
    return {};
  }
  return site->op.empty() ? operators_in(site->def_name, site->function.str()) : Strings{aten_name(site->op)};
}

void add_parity(Runner& runner, const FreshBuild& build, SourceTree& tree, std::vector<Group>& groups) {
  std::multimap<std::string, Group*> askers;
  Strings operators;
  for (Group& group : groups) {
    const FailedTest& first = group.failures.at(0);
    if (build.checkout().settings.is_pytorch() && read_mismatch(first.error, first.test.name)) {
      for (const std::string& name : operators_of_group(tree, group)) {
        askers.emplace(name, &group);
        add_once(operators, name);
      }
    }
  }
  if (operators.empty()) {
    return;
  }
  try {
    for (const OperatorParity& parity : run_parity(runner, build, operators)) {
      for (const auto& [name, group] : askers) {
        if (name == parity.op && parity.refusal.empty()) {
          group->parity.push_back(parity);
        }
      }
    }
  } catch (const Error& error) {
    say(std::string("Going on without parity: ") + error.what());
  }
}

}  // namespace nightfix
