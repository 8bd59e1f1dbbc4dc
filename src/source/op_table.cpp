#include "source/op_table.hpp"

#include "source/test_name.hpp"

namespace nightfix {
namespace {

using OpsByTestName = std::map<std::string, OpEntry>;

const OpsByTestName& ops_in(SourceTree& tree, const SourceFile& file) {
  return tree.remembered("ops " + file.path(), [&] {
    OpsByTestName ops;
    for (const Node call : file.root().find_all("call")) {
      if (const auto entry = op_entry_of(call)) {
        ops.emplace(op_in_test_name(entry->name, entry->variant), *entry);
      }
    }
    return ops;
  });
}

}  // namespace

const Strings& op_table_paths(SourceTree& tree) {
  return tree.remembered("op tables", [&] {
    const Strings patterns{"torch/testing/_internal/common_methods_invocations.py",
                           "torch/testing/_internal/common_modules.py",
                           "torch/testing/_internal/common_optimizers.py",
                           "torch/testing/_internal/opinfo/definitions/*.py",
                           "torch/testing/_internal/*_db.py",
                           "test/functorch/*_db.py"};
    Strings paths;
    std::ranges::copy_if(tree.paths(), std::back_inserter(paths), [&](const std::string& path) {
      return (path.starts_with("torch/testing/") || path.starts_with("test/functorch/")) && matches_any(path, patterns);
    });
    return paths;
  });
}

bool takes_more_than_an_op(Node function) {
  constexpr std::size_t kSelfDeviceDtypeOp = 4;
  return parameters_of(function).size() > kSelfDeviceDtypeOp;
}

std::optional<OpEntry> op_entry_of(Node call) {
  const std::string_view maker = call.field("function").text();
  if (!maker.ends_with("Info") || maker.ends_with("DecorateInfo")) {
    return std::nullopt;
  }
  const Node first = argument(call, 0, "name");
  if (maker.ends_with("ModuleInfo")) {
    return OpEntry{replace_all(first.text(), "torch.", ""), "", call};
  }
  if (maker.ends_with("OptimizerInfo")) {
    return OpEntry{last_name(first), "", call};
  }
  const auto name = string_value(first);
  if (!name) {
    return std::nullopt;
  }
  Node variant = argument(call, kKeywordOnly, "variant_test_name");
  if (!variant) {
    variant = argument(call, kKeywordOnly, "torch_opinfo_variant_name");
  }
  return OpEntry{(maker.ends_with("ForeachFuncInfo") ? "_foreach_" : "") + *name, string_value(variant).value_or(""),
                 call};
}

std::optional<OpEntry> find_op(SourceTree& tree, const SourceFile& file, const std::string& parameters) {
  for (std::size_t end = parameters.size(); end != 0 && end != std::string::npos;
       end = parameters.rfind('_', end - 1)) {
    const std::string name = parameters.substr(0, end);
    if (const OpsByTestName& own = ops_in(tree, file); own.contains(name)) {
      return own.at(name);
    }
    for (const std::string& path : op_table_paths(tree)) {
      if (const SourceFile* table = tree.file(path); table && ops_in(tree, *table).contains(name)) {
        return ops_in(tree, *table).at(name);
      }
    }
  }
  return std::nullopt;
}

}  // namespace nightfix
