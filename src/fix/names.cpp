#include "fix/names.hpp"

#include "diagnose/error_text.hpp"

namespace nightfix {

std::string module_name_of(SourceTree& tree, const std::string& path, const std::string& importer) {
  fs::path module = fs::path(path).replace_extension();
  module = module.filename() == "__init__" ? module.parent_path() : module;
  // It starts at the outermost package, or at the root where folders need no __init__.py.
  fs::path top = module.parent_path();
  for (fs::path folder = top; !folder.empty(); folder = folder.parent_path()) {
    top = tree.is_tracked(folder / "__init__.py") ? folder.parent_path() : top;
  }
  const bool is_found_from_there = top != module.parent_path() || top == "src" || importer.starts_with(top.string());
  return replace_all((is_found_from_there && !top.empty() ? module.lexically_relative(top) : module).string(), "/",
                     ".");
}

Strings files_defining(SourceTree& tree, const std::string& name) {
  return tree.remembered("defining " + name, [&] {
    const std::string pattern = "^((async )?def|class) " + name + "[(:]|^" + name + "(:[^=]+)? = ";
    Strings paths = split(
        tree.checkout().git.attempt({"--no-literal-pathspecs", "grep", "-lzE", "-e", pattern, "--", "*.py"}).out, '\0');
    std::erase_if(paths, is_test_file);
    return paths;
  });
}

const SourceFile* file_at_fault(SourceTree& tree, const Case& failure, const std::string& name) {
  std::vector<Frame> frames = frames_in(failure.traceback);
  std::ranges::reverse(frames);
  for (const Frame& frame : frames) {
    const auto resolved = frame.file.ends_with(".py") && frame.function != "__getattr__"
                              ? resolve_test(tree, {frame.file, "", ""})
                              : tl::unexpected(std::string());
    if (const SourceFile* file = resolved ? tree.file(resolved->file) : nullptr; file && mentions(file->root(), name)) {
      return file;
    }
  }
  return failure.site && mentions(failure.site->function, name) ? &failure.site->function.file()
                                                                : tree.file(failure.test.file);
}

}  // namespace nightfix
