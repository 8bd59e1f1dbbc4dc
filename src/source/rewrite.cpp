#include "source/rewrite.hpp"

namespace nightfix {

Rewrite::FileEdits& Rewrite::edits_of(const SourceFile& file) {
  FileEdits& edits = files_[file.path()];
  edits.file = &file;
  return edits;
}

void Rewrite::edit(const SourceFile& file, const Edit& edit) { add_once(edits_of(file).edits, edit); }

void Rewrite::replace(Node node, const std::string& text) {
  edit(node.file(), {node.begin(), node.end(), indented(text, node.file().indent_at(node.begin()))});
}

void Rewrite::remove(Node node) { add_once(edits_of(node.file()).removed, node); }

void Rewrite::insert(Node neighbour, Side side, const std::string& element) {
  for (const Edit& part : insertion_edits(neighbour, side, element)) {
    edit(neighbour.file(), part);
  }
}

void Rewrite::append(Node container, const std::string& element) {
  if (const std::vector<Node> elements = container.children(); !elements.empty()) {
    insert(elements.back(), Side::after, element);
    return;
  }
  const SourceFile& file = container.file();
  const std::string indent = file.indent_at(container.begin());
  const std::size_t at = container.begin() + 1;
  edit(file, {at, at, "\n    " + indent + indented(element, indent + "    ") + ","});
  if (container.first_line() == container.last_line()) {
    edit(file, {at, container.end(), "\n" + indent + container.text().back()});
  }
}

void Rewrite::decorate(Node definition, const std::string& decorator) {
  const std::size_t at = definition.file().line_start(with_decorators(definition).begin());
  const std::string indent = definition.file().indent_at(at);
  edit(definition.file(), {at, at, indent + "@" + indented(decorator, indent) + "\n"});
}

void Rewrite::import(const SourceFile& file, const NeededImport& needed) { add_once(edits_of(file).imports, needed); }

bool Rewrite::collides_with(const Rewrite& other) const {
  for (const auto& [path, theirs] : other.files_) {
    const auto ours = files_.find(path);
    for (const Edit& part : theirs.edits) {
      if (ours != files_.end() && std::ranges::any_of(ours->second.edits, [&](const Edit& own) {
            return own.begin < part.end && part.begin < own.end && own != part;
          })) {
        return true;
      }
    }
  }
  return std::ranges::find_first_of(claimed_, other.claimed_) != claimed_.end();
}

void Rewrite::merge(const Rewrite& other) {
  std::ranges::copy(other.claimed_, std::back_inserter(claimed_));
  for (const auto& [path, theirs] : other.files_) {
    const SourceFile& file = *theirs.file;
    std::ranges::for_each(theirs.edits, [&](const Edit& part) { edit(file, part); });
    std::ranges::for_each(theirs.removed, [&](Node node) { remove(node); });
    std::ranges::for_each(theirs.imports, [&](const NeededImport& needed) { import(file, needed); });
  }
}

Strings Rewrite::paths() const {
  Strings all;
  for (const auto& entry : files_) {
    all.push_back(entry.first);
  }
  return all;
}

Patch Rewrite::patch() const {
  Patch patch;
  for (const auto& [path, changes] : files_) {
    std::vector<Node> names;
    std::vector<Node> others;
    std::ranges::partition_copy(changes.removed, std::back_inserter(names), std::back_inserter(others),
                                [](Node node) { return node.parent().kind().starts_with("import_"); });
    std::vector<Edit> edits = changes.edits;
    std::ranges::copy(removal_edits(others), std::back_inserter(edits));
    if (language_of(path) == Language::python) {
      std::ranges::copy(import_edits(*changes.file, edits, names, changes.imports), std::back_inserter(edits));
    }
    if (std::string after = apply_edits(*changes.file, edits); after != changes.file->text()) {
      patch.push_back({path, changes.file->text(), std::move(after)});
    }
  }
  return patch;
}

}  // namespace nightfix
