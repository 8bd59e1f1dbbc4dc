#pragma once

#include "source/source_tree.hpp"

namespace nightfix {

/// An entry of the OpInfo, ModuleInfo or OptimizerInfo tables.
struct OpEntry {
  std::string name;
  std::string variant;
  Node call;
};

/// PyTorch's files of such entries.
const Strings& op_table_paths(SourceTree& tree);

/// Whether the def takes more than `self`, `device`, `dtype` and `op`, so that other values follow an operator's name.
bool takes_more_than_an_op(Node function);

/// Nothing if the call makes no such entry.
std::optional<OpEntry> op_entry_of(Node call);

/// The entry whose name opens `parameters`, the longest if several do. It is looked for in `file` and then in
/// PyTorch's tables.
std::optional<OpEntry> find_op(SourceTree& tree, const SourceFile& file, const std::string& parameters);

}  // namespace nightfix
