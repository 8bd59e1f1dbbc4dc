#include "source/source_tree.hpp"

#include <re2/re2.h>

#include <unordered_map>

namespace nightfix {

const Strings& SourceTree::paths() {
  return remembered("paths", [&] {
    Strings all = checkout_.tracked_files();
    std::ranges::sort(all);
    return all;
  });
}

bool SourceTree::is_tracked(const std::string& path) { return std::ranges::binary_search(paths(), path); }

const Strings& SourceTree::paths_named(const std::string& file_name) {
  static const Strings kNone;
  const auto& by_name = remembered("paths by name", [&] {
    std::unordered_map<std::string, Strings> index;
    for (const std::string& path : paths()) {
      index[path.substr(path.rfind('/') + 1)].push_back(path);
    }
    return index;
  });
  const auto found = by_name.find(file_name);
  return found == by_name.end() ? kNone : found->second;
}

const std::optional<std::string>& SourceTree::bytes(const std::string& path) {
  return remembered("bytes " + path, [&] {
    const fs::path full = checkout_.root() / path;
    return is_tracked(path) && is_inside(full, checkout_.root()) ? read_file_if_present(full) : std::nullopt;
  });
}

const SourceFile* SourceTree::file(const std::string& path) {
  return remembered("file " + path,
                    [&] {
                      const auto& text = bytes(path);
                      return text ? std::make_shared<const SourceFile>(path, *text) : nullptr;
                    })
      .get();
}

void SourceTree::assume(const Patch& patch) {
  const Strings changed = paths_of(patch);
  std::erase_if(memory_, [&](const auto& entry) {
    const std::string& key = entry.first;
    const std::size_t blank = key.find(' ');
    const bool is_of_one_file = has(Strings{"bytes", "file", "module", "ops", "markers"}, key.substr(0, blank));
    return is_of_one_file ? has(changed, key.substr(blank + 1)) : !key.starts_with("paths");
  });
  for (const FileChange& change : patch) {
    memory_["bytes " + change.path] = change.after;
  }
}

const PythonModule& SourceTree::module(const SourceFile& file) {
  return remembered("module " + file.path(), [&] { return PythonModule(file.root()); });
}

const SourceFile* SourceTree::imported_file(const std::string& importer, std::string_view module) {
  const std::size_t dots = std::min(module.find_first_not_of('.'), module.size());
  const std::string stem = replace_all(module.substr(dots), ".", "/");
  std::vector<fs::path> folders{fs::path(importer).parent_path()};
  while (!folders.back().empty() && (dots == 0 || folders.size() < dots)) {
    folders.push_back(folders.back().parent_path());
  }
  if (dots > 0) {
    folders = {folders.back()};
  } else {
    // torch-xpu-ops imports PyTorch's tests from the folder that its own mirrors, and from test/.
    folders.insert(folders.end(), {"test" / folders.front().filename(), "test", "src"});
  }
  for (const fs::path& folder : folders) {
    for (const fs::path& path : {folder / (stem + ".py"), folder / stem / "__init__.py"}) {
      if (path != importer && is_tracked(path)) {
        return file(path);
      }
    }
  }
  const Strings& namesakes = paths_named(stem + ".py");
  return namesakes.size() == 1 && is_test_file(namesakes.front()) ? file(namesakes.front()) : nullptr;
}

Node SourceTree::definition_of(const SourceFile& file, std::string_view dotted_name) {
  constexpr int kMostImportHops = 6;
  return follow(file, dotted_name, kMostImportHops);
}

Node SourceTree::follow(const SourceFile& file, std::string_view dotted_name, int hops_left) {
  const PythonModule& names = module(file);
  const std::size_t dot = dotted_name.rfind('.');
  const std::string head(dotted_name.substr(0, dotted_name.find('.')));
  if (dot == std::string_view::npos) {
    for (const auto* table : {&names.definitions, &names.values}) {
      if (const auto found = table->find(head); found != table->end()) {
        return found->second;
      }
    }
  }
  const auto found = names.imports.find(head);
  if (found == names.imports.end() || hops_left == 0) {
    return {};
  }
  const Import& import = found->second;
  std::string owner = import.module;
  if (dot != std::string_view::npos) {
    if (import.name.empty() && !import.element.is("aliased_import")) {
      owner = head;
    } else if (!import.name.empty()) {
      owner += (owner.ends_with('.') ? "" : ".") + import.name;
    }
    owner += dotted_name.substr(head.size(), dot - head.size());
  }
  const SourceFile* other = imported_file(file.path(), owner);
  const std::string_view name = dot == std::string_view::npos ? import.name : dotted_name.substr(dot + 1);
  return other ? follow(*other, name, hops_left - 1) : Node();
}

Strings test_files_mentioning(SourceTree& tree, const std::string& word) {
  return tree.remembered("mentioning " + word, [&] {
    const RE2 whole_word("(^|\\W)" + RE2::QuoteMeta(word) + "\\b", RE2::Latin1);
    Strings paths;
    std::ranges::copy_if(tree.paths(), std::back_inserter(paths), [&](const std::string& path) {
      return is_test_file(path) && tree.bytes(path) && RE2::PartialMatch(*tree.bytes(path), whole_word);
    });
    return paths;
  });
}

bool is_test_file(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.ends_with(".py") &&
         (name.starts_with("test") || name.ends_with("_test.py") || name.ends_with("_tests.py"));
}

SourceSpan span_of(Node node) { return {node.file().path(), node.first_line(), node.last_line()}; }

}  // namespace nightfix
