#include <re2/re2.h>

#include "source/rewrite.hpp"

namespace nightfix {
namespace {

bool is_use_of_name(Node identifier) {
  const Node parent = identifier.parent();
  return !(parent.is("attribute") && parent.field("attribute") == identifier) &&
         !(parent.is("keyword_argument") && parent.field("name") == identifier) &&
         !statement_of(identifier).kind().starts_with("import_");
}

/// Whether the edits take away the last use of the name. A string that is the name counts, as in `__all__`.
bool loses_last_use(const SourceFile& file, const std::string& name, const std::vector<Edit>& edits) {
  const auto is_gone = [&](std::size_t at) {
    return std::ranges::any_of(edits, [&](const Edit& edit) { return edit.begin <= at && at < edit.end; });
  };
  const bool is_touched = std::ranges::any_of(edits, [&](const Edit& edit) {
    return contains(std::string_view(file.text()).substr(edit.begin, edit.end - edit.begin), name);
  });
  if (!is_touched) {
    return false;
  }
  bool was_used = false;
  for (auto at = file.text().find(name); at != std::string::npos; at = file.text().find(name, at + 1)) {
    const Node node = file.node_at(at);
    if (node.text() == name && (node.is("string_content") || (node.is("identifier") && is_use_of_name(node)))) {
      if (!is_gone(at)) {
        return false;
      }
      was_used = true;
    }
  }
  const RE2 word("(^|[^\\w.])" + RE2::QuoteMeta(name) + "\\b");
  return was_used && std::ranges::none_of(edits, [&](const Edit& edit) { return RE2::PartialMatch(edit.text, word); });
}

std::string module_of(Node statement) {
  return (statement.is("import_statement") ? statement.field("name") : statement.field("module_name")).str();
}

std::string package_of(const std::string& module) { return module.substr(0, module.find_first_of(". ")); }

/// Puts a new statement among the file's first imports, in order within its package.
Edit new_import_statement(const SourceFile& file, const std::string& module, const std::string& text) {
  std::vector<Node> leading;
  Node first_code;
  for (const Node statement : file.root().children()) {
    if (statement.kind().starts_with("import_")) {
      leading.push_back(statement);
    } else if (!statement.is("future_import_statement") && !statement.child(0).is("string")) {
      first_code = first_code ? first_code : statement;
      if (statement.kind().ends_with("definition")) {
        break;
      }
    }
  }
  const auto before = [&](Node node, const std::string& lines) {
    return Edit{file.line_start(node.begin()), file.line_start(node.begin()), lines};
  };
  const auto after = [&](Node node) {
    const std::size_t at = file.next_line_start(node.end() - 1);
    return Edit{at, at, text + "\n"};
  };
  if (leading.empty()) {
    return before(first_code, text + (first_code.kind().ends_with("definition") ? "\n\n\n" : "\n\n"));
  }
  const auto is_torch = [](const std::string& name) { return package_of(name) == "torch"; };
  const bool is_plain = text.starts_with("import ");
  std::vector<Node> family;
  std::ranges::copy_if(leading, std::back_inserter(family), [&](Node statement) {
    const std::string other = module_of(statement);
    return is_torch(module) || !is_plain ? package_of(other) == package_of(module)
                                         : statement.is("import_statement") && !is_torch(other);
  });
  if (family.empty()) {
    const bool goes_first = is_plain && !is_torch(module);
    return goes_first ? before(leading.front(), text + (is_torch(module_of(leading.front())) ? "\n\n" : "\n"))
                      : after(leading.back());
  }
  const auto later = std::ranges::find_if(family, [&](Node statement) {
    return std::pair(!is_plain, module) < std::pair(!statement.is("import_statement"), module_of(statement));
  });
  return later == family.begin() ? before(*later, text + "\n") : after(*(later - 1));
}

std::string from_import(const std::string& module, Strings names) {
  std::ranges::stable_sort(names, {}, lower);
  const std::string opening = "from " + module + " import ";
  const std::string wrapped = bracketed(opening + "(", names, 0);
  return contains(wrapped, "\n") ? wrapped : opening + join(names, ", ");
}

/// Adds names to a statement. One that is not laid out a name a line is written anew, without the `dropped` ones.
std::vector<Edit> extend_import(Node statement, const Strings& added, std::vector<Node>& dropped) {
  std::vector<Node> kept = statement.fields("name");
  std::erase_if(kept, [&](Node name) { return has(dropped, name); });
  if (kept.empty() || (!has_own_lines(kept.back()) && statement.find_all("comment").empty())) {
    Strings names = added;
    std::ranges::transform(kept, std::back_inserter(names), &Node::str);
    std::erase_if(dropped, [&](Node name) { return statement.contains(name); });
    return {{statement.begin(), statement.end(), from_import(module_of(statement), names)}};
  }
  std::vector<Edit> edits;
  for (const std::string& name : added) {
    const auto later = std::ranges::find_if(kept, [&](Node other) { return lower(other.text()) > lower(name); });
    for (const Edit& edit : later == kept.end() ? insertion_edits(kept.back(), Side::after, name)
                                                : insertion_edits(*later, Side::before, name)) {
      add_once(edits, edit);
    }
  }
  return edits;
}

}  // namespace

std::vector<Edit> import_edits(const SourceFile& file, const std::vector<Edit>& edits, std::vector<Node> dropped,
                               const std::vector<NeededImport>& needed) {
  const PythonModule module(file.root());
  const std::vector<Import> imports = imports_of(file.root());
  for (const Import& import : imports) {
    const std::size_t line = file.line_start(import.element.begin());
    const bool is_kept_on_purpose = contains(file.text().substr(line, file.next_line_start(line) - line), "noqa");
    // `import a.b` may be there for what importing does.
    const bool has_side_effect = import.name.empty() && contains(import.module, ".");
    const bool is_edited = std::ranges::any_of(edits, [&](const Edit& edit) {
      return edit.begin < import.element.end() && import.element.begin() < edit.end;
    });
    if (!is_kept_on_purpose && !has_side_effect && !is_edited && loses_last_use(file, import.bound, edits)) {
      add_once(dropped, import.element);
    }
  }

  std::vector<Edit> result;
  std::map<std::string, Strings> names_by_module;
  for (const auto& [from, name, alias] : needed) {
    const std::string bound = !alias.empty() ? alias : name.empty() ? package_of(from) : name;
    const std::string renaming = alias.empty() ? "" : " as " + alias;
    const auto serves = [&](const Import& import) {
      return import.bound == bound && !has(dropped, import.element) &&
             !mentions(import.element.ancestor("if_statement").field("condition"), "__name__");
    };
    if (module.definitions.contains(bound) || module.values.contains(bound) || std::ranges::any_of(imports, serves)) {
      continue;
    }
    if (name.empty()) {
      result.push_back(new_import_statement(file, from, "import " + from + renaming));
    } else {
      names_by_module[from].push_back(name + renaming);
    }
  }
  const std::vector<Node> statements = file.root().children();
  for (auto& entry : names_by_module) {
    std::ranges::sort(entry.second, {}, lower);
    const auto existing = std::ranges::find_if(statements, [&](Node statement) {
      return statement.is("import_from_statement") && module_of(statement) == entry.first && statement.field("name");
    });
    if (existing == statements.end()) {
      result.push_back(new_import_statement(file, entry.first, from_import(entry.first, entry.second)));
    } else {
      std::ranges::copy(extend_import(*existing, entry.second, dropped), std::back_inserter(result));
    }
  }
  std::ranges::copy(removal_edits(dropped), std::back_inserter(result));
  return result;
}

}  // namespace nightfix
