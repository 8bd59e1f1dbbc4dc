#include "workflow/transplant.hpp"

#include <fmt/format.h>

#include "source/python.hpp"

namespace nightfix {
namespace {

std::optional<std::string> merged_tree(const Git& repository, const std::string& commit, const std::string& base) {
  const TempDir folder;
  const auto with_own_index = [&](Strings arguments, std::string input = "") {
    arguments.insert(arguments.begin(), {"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"});
    Command command = repository.command(arguments);
    command.environment.value()["GIT_INDEX_FILE"] = folder.path() / "index";
    command.input = std::move(input);
    return run(command);
  };
  const std::string change = repository.output({"diff-tree", "-p", "--binary", "--full-index", commit + "^", commit});
  if (!with_own_index({"read-tree", base}).ok() ||
      !with_own_index({"apply", "--cached", "--3way", "--whitespace=nowarn"}, change).ok()) {
    return std::nullopt;
  }
  const Finished written = with_own_index({"write-tree"});
  return written.ok() ? std::optional(first_line(written.out)) : std::nullopt;
}

/// Two fixes in one file merge cleanly even where one added, or left unused, an import that the other relies on.
bool loses_an_import(const Git& repository, const std::string& commit, const std::string& tree) {
  for (const std::string& path : repository.paths_between(commit + "^", commit)) {
    if (language_of(path) != Language::python) {
      continue;
    }
    const SourceFile merged(path, repository.file_at(tree, path).value_or(""));
    const SourceFile before(path, repository.file_at(commit + "^", path).value_or(""));
    const PythonModule module(merged.root());
    for (const Import& imported : imports_of(before.root())) {
      const bool is_used = std::ranges::any_of(merged.root().find_all("identifier"), [&](Node name) {
        return name.text() == imported.bound && name.parent().field("attribute") != name &&
               !name.ancestor("dotted_name");
      });
      if (!module.binds(imported.bound) && is_used) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> transplant(const Git& repository, const std::string& commit, const std::string& base) {
  if (repository.resolve(commit + "^") == base) {
    return commit;
  }
  const auto tree = repository.is_ancestor(commit, base) ? base : merged_tree(repository, commit, base);
  if (tree == base || tree == repository.line({"rev-parse", base + "^{tree}"})) {
    return base;
  }
  if (!tree || loses_an_import(repository, commit, *tree)) {
    return std::nullopt;
  }
  const std::string original = repository.output({"cat-file", "commit", commit});
  const std::size_t end_of_headers = original.find("\n\n");
  std::string copy = fmt::format("tree {}\nparent {}", *tree, base);
  for (const std::string& header : split(original.substr(0, end_of_headers), '\n')) {
    if (header.starts_with("author ") || header.starts_with("committer ") || header.starts_with("encoding ")) {
      copy += "\n" + header;
    }
  }
  return first_line(
      repository.output({"hash-object", "-t", "commit", "-w", "--stdin"}, copy + original.substr(end_of_headers)));
}

std::string branch_at(const Git& repository, const std::string& name, const std::string& commit) {
  for (int number = 1;; ++number) {
    std::string branch = number == 1 ? name : fmt::format("{}-{}", name, number);
    const auto tip = repository.resolve("refs/heads/" + branch);
    if (!tip) {
      repository.output({"update-ref", "-m", "nightfix export", "refs/heads/" + branch, commit, ""});
    }
    if (!tip || tip == commit) {
      return branch;
    }
  }
}

}  // namespace nightfix
