// Follows a name or a module that a commit renamed or moved.

#include "fix/names.hpp"
#include "fix/offer.hpp"
#include "fix/recipes.hpp"
#include "fix/renames.hpp"

namespace nightfix {
namespace {

/// Whether the expression before a dot is that module.
bool means_module(SourceTree& tree, Node object, const std::string& module) {
  const auto& imports = tree.module(object.file()).imports;
  const auto import = imports.find(object.str());
  return object.text() == module ||
         (import != imports.end() &&
          import->second.module + (import->second.name.empty() ? "" : "." + import->second.name) == module);
}

void follow_name(SourceTree& tree, const SourceFile& file, const std::string& module, const std::string& name,
                 const NewName& now, Rewrite& rewrite) {
  const std::string new_module = now.path.empty() ? module : module_name_of(tree, now.path, file.path());
  bool is_bound = false;
  for (const Node statement : file.root().find_all("import_from_statement")) {
    const std::string from = statement.field("module_name").str();
    if (from != module && !(from.starts_with('.') && ("." + module).ends_with(from.substr(from.rfind('.'))))) {
      continue;
    }
    for (const Node element : statement.fields("name")) {
      const Node imported = element.is("aliased_import") ? element.field("name") : element;
      if (imported.text() != name) {
        continue;
      }
      is_bound = is_bound || element == imported;
      const std::string alias = element.field("alias").str();
      if (statement.parent().is("module") && (new_module != module || statement.fields("name").size() > 1)) {
        rewrite.remove(element);
        rewrite.import(file, {new_module == module ? from : new_module, now.name, alias});
      } else if (new_module == module || statement.fields("name").size() == 1) {
        rewrite.replace(statement.field("module_name"), new_module == module ? from : new_module);
        rewrite.replace(imported, now.name);
      } else {
        rewrite.remove(element);
        rewrite.edit(file, {statement.begin(), statement.begin(),
                            fmt::format("from {} import {}{}\n{}", new_module, now.name,
                                        alias.empty() ? "" : " as " + alias, file.indent_at(statement.begin()))});
      }
    }
  }
  for (const Node use : file.root().find_all("identifier")) {
    const Node parent = use.parent();
    if (use.text() != name || statement_of(use).kind().starts_with("import_") || parent.field("name") == use) {
      continue;
    }
    if (parent.field("attribute") != use) {
      if (is_bound && now.name != name) {
        rewrite.replace(use, now.name);
      }
    } else if (means_module(tree, parent.field("object"), module)) {
      rewrite.replace(new_module == module ? use : parent, now.name);
      if (new_module != module) {
        rewrite.import(file, {new_module, now.name});
      }
    }
  }
}

void follow_module(const SourceFile& file, const std::string& module, const std::string& new_module, Rewrite& rewrite) {
  for (const std::string_view kind : {"dotted_name", "attribute"}) {
    for (const Node name : file.root().find_all(kind)) {
      if (name.text() == module || (name.is("dotted_name") && name.text().starts_with(module + "."))) {
        rewrite.edit(file, {name.begin(), name.begin() + module.size(), new_module});
      }
    }
  }
}

std::optional<Mend> follow(SourceTree& tree, const Case& failure) {
  static const RE2 kCannotImport(R"(cannot import name '(\w+)' from '([\w.]+)')");
  static const RE2 kNoAttribute(R"(module '([\w.]+)' has no attribute '(\w+)')");
  static const RE2 kNoMember(R"((?:type object '(\w+)'|'(\w+)' object) has no attribute '(\w+)')");
  static const RE2 kNoModule(R"(No module named '([\w.]+)')");
  std::string module;
  std::string name;
  std::string type;
  std::string instance;
  std::optional<NewName> now;
  Mend mend;
  if (RE2::PartialMatch(failure.error, kCannotImport, &name, &module) ||
      RE2::PartialMatch(failure.error, kNoAttribute, &module, &name)) {
    const SourceFile& file = *file_at_fault(tree, failure, name);
    const SourceFile* home = tree.imported_file(file.path(), module);
    now = home ? new_name_of(tree, home->path(), "", name) : std::nullopt;
    if (now) {
      follow_name(tree, file, module, name, *now, mend.rewrite);
    }
  } else if (RE2::PartialMatch(failure.error, kNoMember, &type, &instance, &name)) {
    const Strings homes = files_defining(tree, type + instance);
    now = homes.size() == 1 ? new_name_of(tree, homes.front(), type + instance, name) : std::nullopt;
    const SourceFile& file = *file_at_fault(tree, failure, name);
    const Node scope = failure.site && mentions(failure.site->function, name) ? failure.site->function : file.root();
    for (const Node attribute : now ? scope.find_all("attribute") : std::vector<Node>()) {
      if (last_name(attribute) == name) {
        mend.rewrite.replace(attribute.field("attribute"), now->name);
      }
    }
  } else if (RE2::PartialMatch(failure.error, kNoModule, &name) && (now = new_module_of(tree, name))) {
    const SourceFile& file = *file_at_fault(tree, failure, name.substr(name.rfind('.') + 1));
    now->name = module_name_of(tree, std::exchange(now->path, ""), file.path());
    follow_module(file, name, now->name, mend.rewrite);
  }
  if (!now) {
    return std::nullopt;
  }
  mend.summary = now->name == name ? fmt::format("Import {} from its new module", name)
                                   : fmt::format("Follow the rename of {} to {}", name, now->name);
  mend.action = fmt::format("Use `{}`{} for `{}`, which {} took away.", now->name,
                            now->path.empty() ? "" : " of " + now->path, name, short_hash(now->commit));
  return mend;
}

}  // namespace

std::vector<Candidate> moved_name(const Problem& problem) {
  return offer(problem,
               {.recipe = "moved-name",
                .category = Category::upstream_regression,
                .summary = "Follow moved names in",
                .motivation = "A name that these tests need was renamed or moved."},
               mends_for(problem, cases_matching(problem, "missing_name"),
                         [&](const Case& failure) { return follow(problem.tree, failure); }));
}

}  // namespace nightfix
