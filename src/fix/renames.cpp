#include "fix/renames.hpp"

#include <set>

#include "fix/names.hpp"

namespace nightfix {
namespace {

using Definitions = std::map<std::string, Node>;

Definitions definitions_in(const SourceFile& file, const std::string& owner) {
  const PythonModule top(file.root());
  if (!owner.empty() && !top.definitions.contains(owner)) {
    return {};
  }
  const PythonModule scope = owner.empty() ? top : PythonModule(top.definitions.at(owner).field("body"));
  Definitions all = scope.definitions;
  all.insert(scope.values.begin(), scope.values.end());
  return all;
}

/// The share of their words that two definitions have in common, their own names aside.
double likeness(Node one, Node other) {
  static const RE2 kWord(R"((\w+))");
  std::array<std::set<std::string>, 2> words;
  for (const Node definition : {one, other}) {
    re2::StringPiece rest(definition.text());
    std::set<std::string>& own = words.at(definition == one ? 0 : 1);
    for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);) {
      own.insert(word);
    }
    for (const std::string& common : Strings{definition.field("name").str(), "def", "return", "self"}) {
      own.erase(common);
    }
  }
  const auto shared = std::ranges::count_if(words[0], [&](const std::string& word) { return words[1].contains(word); });
  const std::size_t all =
      std::max<std::size_t>(words[0].size() + words[1].size() - static_cast<std::size_t>(shared), 1);
  return one.kind() == other.kind() ? static_cast<double>(shared) / static_cast<double>(all) : 0;
}

std::optional<NewName> search_history(SourceTree& tree, const std::string& path, const std::string& owner,
                                      const std::string& name) {
  const Git& git = tree.checkout().git;
  const std::string commit = first_line(git.attempt({"log", "-1", "--format=%H", "--pickaxe-regex",
                                                     "-S(^|[^A-Za-z0-9_])" + name + "($|[^A-Za-z0-9_])", "--", path})
                                            .out);
  if (commit.empty()) {
    return std::nullopt;
  }
  const Strings touched = split(git.attempt({"show", "--format=", "--name-only", "-z", commit}).out, '\0');
  Strings homes = owner.empty() ? files_defining(tree, name) : Strings();
  const SourceFile old_file(path, git.file_at(commit + "^", path).value_or(""));
  const Definitions before = definitions_in(old_file, owner);
  // A name that the module only passed on is still where it was defined.
  if (before.contains(name) || homes.size() > 1) {
    std::erase_if(homes, [&](const std::string& home) { return !has(touched, home); });
  }
  if (homes.size() == 1 && homes.front() != path) {
    return NewName{name, homes.front(), commit};
  }
  if (!before.contains(name)) {
    return std::nullopt;
  }

  constexpr double kAlike = 0.6;
  constexpr std::size_t kMostFilesRead = 20;
  std::multimap<double, NewName, std::greater<>> heirs;
  for (const std::string& other : owner.empty() && touched.size() <= kMostFilesRead ? touched : Strings{path}) {
    if (language_of(other) != Language::python || is_test_file(other) || !tree.file(other)) {
      continue;
    }
    const SourceFile earlier(other, git.file_at(commit + "^", other).value_or(""));
    const SourceFile later(other, git.file_at(commit, other).value_or(""));
    const Definitions old_names = definitions_in(earlier, owner);
    const Definitions present = definitions_in(*tree.file(other), owner);
    for (const auto& [added, definition] : definitions_in(later, owner)) {
      if (!old_names.contains(added) && present.contains(added)) {
        heirs.emplace(likeness(before.at(name), definition), NewName{added, other == path ? "" : other, commit});
      }
    }
  }
  const bool is_clear = !heirs.empty() && heirs.begin()->first >= kAlike && heirs.count(heirs.begin()->first) == 1;
  return is_clear ? std::optional(heirs.begin()->second) : std::nullopt;
}

std::optional<NewName> search_renamed_files(SourceTree& tree, const std::string& module) {
  const Git& git = tree.checkout().git;
  const std::string stem = replace_all(module, ".", "/");
  const Strings old_paths{stem + ".py", stem + "/__init__.py", "src/" + stem + ".py", "test/" + stem + ".py"};
  Strings log{"log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", "--"};
  log.insert(log.end(), old_paths.begin(), old_paths.end());
  const std::string commit = first_line(git.attempt(log).out);
  const Strings fields =
      commit.empty()
          ? Strings()
          : split(git.attempt({"show", "--format=", "--name-status", "-M", "--diff-filter=R", "-z", commit}).out, '\0');
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    if (has(old_paths, fields[at + 1]) && tree.is_tracked(fields[at + 2])) {
      return NewName{"", fields[at + 2], commit};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<NewName> new_name_of(SourceTree& tree, const std::string& path, const std::string& owner,
                                   const std::string& name) {
  return tree.remembered("new name " + path + ":" + owner + "." + name,
                         [&] { return search_history(tree, path, owner, name); });
}

std::optional<NewName> new_module_of(SourceTree& tree, const std::string& module) {
  return tree.remembered("new module " + module, [&] { return search_renamed_files(tree, module); });
}

}  // namespace nightfix
