#pragma once

#include "source/source_tree.hpp"

namespace nightfix {

/// What became of a name, by the commit that took it away.
struct NewName {
  std::string name;
  std::string path;  ///< Empty if it stayed in its file.
  std::string commit;
};

/// For a name that `path` had at its top level, or in the class `owner`. Nothing if it was deleted or it is unclear.
std::optional<NewName> new_name_of(SourceTree& tree, const std::string& path, const std::string& owner,
                                   const std::string& name);
/// For a module whose file is gone. The name is left empty.
std::optional<NewName> new_module_of(SourceTree& tree, const std::string& module);

}  // namespace nightfix
