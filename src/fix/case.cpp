#include "fix/case.hpp"

#include "diagnose/test_topic.hpp"
#include "source/marker.hpp"
#include "source/test_class.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

/// The operators that torch-xpu-ops' tables name, by their spelling in a test's name.
const std::map<std::string, std::string>& ops_named_in_utils(SourceTree& tree) {
  return tree.remembered("names in xpu_test_utils", [&] {
    std::map<std::string, std::string> ops;
    const SourceFile* utils = ops_test_utils(tree);
    for (const Node text : utils ? utils->root().find_all("string_content") : std::vector<Node>()) {
      if (!text.text().starts_with("test_") && is_collection(text.parent().parent())) {
        ops.emplace(op_in_test_name(text.text(), ""), text.str());
      }
    }
    return ops;
  });
}

/// "nn.functional.pad" for "nn_functional_pad_reflect", as far as that can be told without PyTorch's tables.
std::string dotted_op(SourceTree& tree, const std::string& spelled_op) {
  const auto& known = ops_named_in_utils(tree);
  if (known.contains(spelled_op)) {
    return known.at(spelled_op);
  }
  for (const std::string& variant : spelling_words("op_variants")) {
    if (spelled_op.ends_with("_" + variant)) {
      return dotted_op(tree, spelled_op.substr(0, spelled_op.size() - variant.size() - 1));
    }
  }
  for (const std::string& space : spelling_words("op_namespaces")) {
    if (spelled_op.starts_with(op_in_test_name(space, ""))) {
      return space + spelled_op.substr(space.size());
    }
  }
  return spelled_op;
}

}  // namespace

Case case_of(SourceTree& tree, const TestId& test, std::string_view error, std::string_view traceback) {
  const auto& site = tree.remembered("site " + test.text(), [&] { return locate_test(tree, test); });
  const GeneratedName name = split_generated_name(test);
  std::string device = tree.checkout().settings.device;
  if (device.empty() && is_ops_test(tree, test.file)) {
    device = "xpu";
  }
  // A def may well be called test_copy_to_cpu, so a device at the end of a name counts only if it was put there.
  if (!name.device.empty() &&
      (site ? site->def_name != test.name.substr(0, test.name.find('[')) : name.template_name != test.class_name)) {
    device = name.device;
  }
  return {test, error, traceback, site ? &*site : nullptr, device, name.dtype};
}

std::vector<Case> cases_where(const Problem& problem, const std::function<bool(std::string_view)>& is_wanted) {
  std::vector<Case> cases;
  for (const FailedTest& failure : problem.group.failures) {
    if (is_wanted(failure.error) && problem.tree.is_tracked(failure.test.file) &&
        language_of(failure.test.file) == Language::python && problem.tree.file(failure.test.file)) {
      cases.push_back(case_of(problem.tree, failure.test, failure.error, failure.traceback));
    }
  }
  return cases;
}

std::vector<Case> cases_matching(const Problem& problem, const std::string& pattern) {
  return cases_where(problem, [&](std::string_view error) { return spelled(pattern, error); });
}

Node instantiation_of(SourceTree& tree, const TestId& test) {
  return test_class(tree, *tree.file(test.file), test.class_name).instantiation;
}

Strings devices_run_on(SourceTree& tree, const TestId& test) {
  const Node call = instantiation_of(tree, test);
  if (!call) {
    return {};
  }
  Node only = argument(call, 3, "only_for");
  only = only.is("identifier") ? tree.definition_of(call.file(), only.text()) : only;
  Strings devices = strings_in(only);
  if (devices.empty() || devices.size() != elements_of(only).size()) {
    devices = spelling_words("instantiated_devices");
  }
  const Strings excepted = strings_in(argument(call, 2, "except_for"));
  std::erase_if(devices, [&](const std::string& device) {
    return has(excepted, device) || (is_ops_test(tree, test.file) && device != "cpu" && device != "xpu");
  });
  return devices;
}

bool inherits_from_cuda(SourceTree& tree, const Case& failure) {
  const SourceFile& file = *tree.file(failure.test.file);
  return failure.device == "xpu" && tree.module(file).imports.contains("XPUPatchForImport");
}

const SourceFile* ops_test_utils(SourceTree& tree) {
  const Strings& paths = tree.paths_named("xpu_test_utils.py");
  return paths.size() == 1 ? tree.file(paths.front()) : nullptr;
}

std::optional<std::pair<std::string, std::string>> def_and_op_of(SourceTree& tree, const Case& failure) {
  if (failure.site && failure.site->op_call) {
    return std::pair(failure.site->def_name, failure.site->op);
  }
  const std::string stem = split_generated_name(failure.test).stem;
  std::string op = failure.site ? failure.site->parameters : split_test_name(failure.test).op;
  // A def that no list knows still ends where an operator's namespace or a known operator begins.
  for (auto at = stem.find('_', stem.find('_') + 1); !failure.site && at != std::string::npos;
       at = stem.find('_', at + 1)) {
    const std::string rest = stem.substr(at + 1);
    if (rest.size() > op.size() && (ops_named_in_utils(tree).contains(rest) || contains(dotted_op(tree, rest), "."))) {
      op = rest;
    }
  }
  const std::size_t at = stem.rfind("_" + op);
  if (op.empty() || at == std::string::npos) {
    return std::nullopt;
  }
  return std::pair(stem.substr(0, at), dotted_op(tree, op));
}

bool is_in_traceback(Node node, const Case& failure) {
  const Node statement = statement_of(node);
  const std::string wanted = first_line(statement.text());
  const Strings lines = lines_of(failure.traceback);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const bool is_marked = lines[index].starts_with('>');
    const bool follows_frame =
        index > 0 && (contains(lines[index - 1], ", line ") || contains(lines[index - 1], ": in "));
    if ((is_marked || follows_frame) && trim(std::string_view(lines[index]).substr(is_marked ? 1 : 0)) == wanted) {
      return true;
    }
  }
  return false;
}

Strings files_sharing(SourceTree& tree, const Case& failure) {
  if (!failure.site) {
    return {};
  }
  const std::string owner = failure.site->function.ancestor("class_definition").field("name").str();
  const std::string& home = failure.site->def.file;
  if (owner.empty()) {
    return {};
  }
  Strings paths = tree.remembered("sharing " + home + "::" + owner, [&] {
    Strings users = test_files_mentioning(tree, owner);
    const std::string module = fs::path(home).stem();
    std::erase_if(users, [&](const std::string& path) {
      if (path == home) {
        return false;
      }
      if (!contains(*tree.bytes(path), module)) {
        return true;
      }
      const auto uses = [&](const std::string& name) {
        const Node found = tree.definition_of(*tree.file(path), name);
        return found && found.file().path() == home;
      };
      return !uses(owner) && !uses(module + "." + owner) && !contains(*tree.bytes(path), owner + " as ");
    });
    return users;
  });
  std::erase(paths, failure.test.file);
  return paths;
}

}  // namespace nightfix
