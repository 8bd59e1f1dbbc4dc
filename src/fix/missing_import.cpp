// Imports a name that a test uses and its file does not bind.

#include "fix/names.hpp"
#include "fix/offer.hpp"
#include "fix/recipes.hpp"
#include "fix/upstream.hpp"

namespace nightfix {
namespace {

/// How the other tests import the name, if nearly all that do agree.
std::optional<NeededImport> usual_import(SourceTree& tree, const std::string& name) {
  const RE2 from(R"((?m)^ *from (\w[\w.]*) import (?:\((?:[^)]*[\s,])?|(?:\w+, )*))" + name + R"(\s*(?:[,)]|$))");
  const RE2 aliased(R"((?m)^import ([\w.]+) as )" + name + R"(\b)");
  const RE2 plain("(?m)^import (" + name + R"()\s*$)");
  std::vector<NeededImport> seen;
  for (const std::string& path : test_files_mentioning(tree, name)) {
    const std::string& text = *tree.bytes(path);
    if (std::string module; RE2::PartialMatch(text, from, &module)) {
      seen.push_back({module, name});
    } else if (RE2::PartialMatch(text, aliased, &module) || RE2::PartialMatch(text, plain, &module)) {
      seen.push_back({module, "", module == name ? "" : name});
    }
  }
  const auto usual = std::ranges::find_if(seen, [&](const NeededImport& one) {
    return static_cast<std::size_t>(std::ranges::count(seen, one)) * 3 > seen.size() * 2;
  });
  return usual == seen.end() ? std::nullopt : std::optional(*usual);
}

std::optional<NeededImport> import_for(SourceTree& tree, const SourceFile& file, const std::string& name) {
  if (const SourceFile* original = original_of(tree, file.path());
      original && tree.module(*original).imports.contains(name)) {
    const Import& import = tree.module(*original).imports.at(name);
    return NeededImport{import.module, import.name, import.element.field("alias").str()};
  }
  if (auto usual = usual_import(tree, name)) {
    return usual;
  }
  if (has(spelling_words("standard_modules"), name)) {
    return NeededImport{name};
  }
  const Strings homes = files_defining(tree, name);
  return homes.size() == 1 ? std::optional(NeededImport{module_name_of(tree, homes.front(), file.path()), name})
                           : std::nullopt;
}

std::optional<Mend> add_import(SourceTree& tree, const Case& failure) {
  std::string name;
  RE2::PartialMatch(failure.error, spelling_pattern("undefined_name"), &name);
  const SourceFile& file = *file_at_fault(tree, failure, name);
  const auto& needed = tree.remembered("import " + name + " in " + file.path(), [&] {
    return mentions(file.root(), name) && !tree.module(file).binds(name) ? import_for(tree, file, name) : std::nullopt;
  });
  if (!needed) {
    return std::nullopt;
  }
  Mend mend{.summary = fmt::format("Import {} in {}", name, fs::path(file.path()).filename().string()),
            .action = needed->name.empty() ? fmt::format("Import `{}`.", needed->module)
                                           : fmt::format("Import `{}` from `{}`.", name, needed->module)};
  mend.rewrite.import(file, *needed);
  return mend;
}

}  // namespace

std::vector<Candidate> missing_import(const Problem& problem) {
  return offer(problem,
               {.recipe = "missing-import",
                .category = Category::infrastructure,
                .summary = "Add missing imports to",
                .motivation = "These tests use a name that their file does not import."},
               mends_for(problem, cases_matching(problem, "undefined_name"),
                         [&](const Case& failure) { return add_import(problem.tree, failure); }));
}

}  // namespace nightfix
