#include "diagnose/diff_reader.hpp"

#include "diagnose/terms.hpp"

namespace nightfix {
namespace {

// Past this, a file's edit is generated text or data.
constexpr std::size_t kEditBytes = 2 << 20;

/// The name that a line opens, for Python and for the usual shapes of C++. Empty for any other line.
std::string_view scope_opened(std::string_view code) {
  for (const std::string_view keyword : {"def ", "async def ", "class ", "struct "}) {
    if (code.starts_with(keyword)) {
      code.remove_prefix(keyword.size());
      return code.substr(0, code.find_first_of("(:<{ ["));
    }
  }
  return {};
}

/// What a hunk's header names: `def f(`, `void f(` or `TABLE = {`.
std::string scope_in_header(std::string_view header) {
  if (const std::string_view opened = scope_opened(header); !opened.empty()) {
    return std::string(opened);
  }
  std::string last;
  if (!header.starts_with("import ") && !header.starts_with("from ") && !header.starts_with("namespace ")) {
    for_each_identifier(header.substr(0, header.find_first_of("(=")), [&](std::string_view name) { last = name; });
  }
  return last;
}

bool is_comment_line(std::string_view code, const std::string& path) {
  if (path.ends_with(".py") || path.ends_with(".yaml") || path.ends_with(".txt")) {
    return code.starts_with('#');
  }
  return code.starts_with("//") || code.starts_with("/*") || code.starts_with("* ") || code == "*" || code == "*/";
}

}  // namespace

void DiffReader::read(std::string_view line) {
  const bool is_in_edit = edits_ != nullptr && !edits_->empty();
  if (is_in_edit && in_hunk_ && (line.empty() || contains(" +-\\", line.substr(0, 1)))) {
    read_hunk_line(line, edits_->back());
  } else if (edits_ != nullptr && line.starts_with("diff --git ")) {
    // Both names are the same, unless a "rename to" line follows.
    const std::string_view names = line.substr(std::string_view("diff --git ").size());
    edits_->push_back({path_prefix_ + std::string(names.substr(std::min(names.size(), names.size() / 2 + 3)))});
    in_hunk_ = false;
  } else if (std::vector<FileEdit>* next = contains(line, " ") ? nullptr : edits_of_(std::string(line))) {
    edits_ = next;
    in_hunk_ = false;
  } else if (is_in_edit) {
    read_header(line, edits_->back());
  }
}

void DiffReader::read_header(std::string_view line, FileEdit& edit) {
  const auto rest_after = [&](std::string_view start) { return path_prefix_ + std::string(line.substr(start.size())); };
  if (line.starts_with("@@")) {
    in_hunk_ = true;
    in_decorators_ = false;
    changed_decorators_.reset();
    scope_ = scope_in_header(trim(line.substr(line.find("@@", 2) + 2)));
  } else if (line.starts_with("new file")) {
    edit.is_new = true;
  } else if (line.starts_with("rename from ")) {
    edit.renamed_from = rest_after("rename from ");
  } else if (line.starts_with("rename to ")) {
    edit.path = rest_after("rename to ");
  }
}

void DiffReader::read_hunk_line(std::string_view line, FileEdit& edit) {
  const std::string_view code = trim(line.substr(line.empty() ? 0 : 1));
  if (code.empty() || line[0] == '\\' || is_comment_line(code, edit.path)) {
    return;
  }
  const bool is_changed = line[0] != ' ';
  const std::string_view opened = scope_opened(code);
  if (!opened.empty()) {
    scope_ = opened;
    if (changed_decorators_) {
      edit.scopes.insert(scope_);
      edit.decorators[scope_] = *changed_decorators_;
    }
    in_decorators_ = false;
  } else if (code.starts_with('@')) {
    in_decorators_ = true;
  } else if (std::isalpha(static_cast<unsigned char>(line[1])) != 0) {
    scope_ = scope_in_header(code);
  }
  // A def's line that is removed may come back under another name, below the same decorators.
  if (!in_decorators_ && (opened.empty() || line[0] != '-')) {
    changed_decorators_.reset();
  }
  std::string& side = line[0] == '+' ? edit.added : edit.removed;
  if (!is_changed || side.size() > kEditBytes) {
    return;
  }
  side.append(code).push_back('\n');
  if (in_decorators_) {
    DecoratorEdit& changed = changed_decorators_ ? *changed_decorators_ : changed_decorators_.emplace();
    (line[0] == '+' ? changed.added : changed.removed).append(code).push_back('\n');
  } else if (!scope_.empty()) {
    edit.scopes.insert(scope_);
  }
}

}  // namespace nightfix
