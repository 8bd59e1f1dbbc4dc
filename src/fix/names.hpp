#pragma once

#include "fix/case.hpp"

namespace nightfix {

/// "torch.a.b" for torch/a/b.py and torch/a/b/__init__.py, as `importer` would say it.
std::string module_name_of(SourceTree& tree, const std::string& path, const std::string& importer);
/// The tracked Python files, tests aside, that define the name at their top level.
Strings files_defining(SourceTree& tree, const std::string& name);
/// The tracked file that was running when the error was raised and that uses the name; else the test's own.
const SourceFile* file_at_fault(SourceTree& tree, const Case& failure, const std::string& name);

}  // namespace nightfix
