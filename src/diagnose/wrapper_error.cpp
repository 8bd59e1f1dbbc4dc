#include "diagnose/wrapper_error.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "diagnose/terms.hpp"

namespace nightfix {
namespace {

struct Undeclared {
  std::string file;
  std::size_t line = 0;
  std::string symbol;
  std::string code;  ///< The line as the compiler quotes it.
};

std::optional<Undeclared> first_undeclared(std::string_view error) {
  static const RE2 complaint(
      R"((\S+\.cpp)(?::(\d+):\d+: error: |\((\d+)\): error C(?:3861|2065): )([^\n]*)(?:\n *\d+ \|([^\n]*))?)");
  static const RE2 wording(
      "not (been )?declared|undeclared identifier|identifier not found|does not name a type|unknown type name");
  static const RE2 quoted(R"(['‘`](\w+)['’])");
  Undeclared found;
  std::string line;
  std::string msvc_line;
  std::string message;
  if (!RE2::PartialMatch(error, complaint, &found.file, &line, &msvc_line, &message, &found.code) ||
      !RE2::PartialMatch(message, wording) || !RE2::PartialMatch(message, quoted, &found.symbol)) {
    return std::nullopt;
  }
  found.line = std::strtoul((line + msvc_line).c_str(), nullptr, 10);
  return found;
}

/// A type, and then the name.
bool defines(std::string_view code, const std::string& name_pattern) {
  const RE2 statement(R"(\b(return|else|throw|new|delete)\s+)" + name_pattern);
  return RE2::PartialMatch(
             code, RE2(R"((?:\w\s+|[\w>][*&]+\s*|\w>\s+|\w\s+[*&]+))" + name_pattern + R"(\s*(?:[({;\[]|=[^=]))")) &&
         !RE2::PartialMatch(code, statement);
}

struct Emitter {
  const SourceFile* file = nullptr;
  std::size_t offset = 0;
  long likeness = -1;

  std::string text() const {
    Node function = file->node_at(offset).ancestor("function_definition");
    while (function.ancestor("function_definition")) {
      function = function.ancestor("function_definition");
    }
    return fmt::format("{}:{}{}", file->path(), file->line_of(offset),
                       function ? ", in " + function.field("name").str() : "");
  }
};

/// The line inside a string of the code generator that is most like the generated line.
Emitter emitter_of(SourceTree& tree, const std::string& symbol, std::string_view generated, bool is_definition) {
  static const RE2 generator(R"((.*/)?_inductor/codegen/cpp_wrapper\w*\.py)");
  static const RE2 number(R"(\d+)");
  // A number in the symbol is a placeholder in the generator: check_input_0 comes from check_input_{idx}.
  std::string pattern = symbol;
  RE2::GlobalReplace(&pattern, number, R"((?:\\d+|\\{[^{}]*\\}))");
  const RE2 mention(R"((?:^|\W)()" + pattern + R"()(?:\W|$))");
  Emitter best;
  for (const std::string& path : tree.paths()) {
    if (!RE2::FullMatch(path, generator) || !RE2::PartialMatch(tree.bytes(path).value_or(""), mention)) {
      continue;
    }
    const SourceFile& file = *tree.file(path);
    re2::StringPiece found;
    for (re2::StringPiece rest(file.text()); RE2::FindAndConsume(&rest, mention, &found);) {
      const auto offset = static_cast<std::size_t>(found.data() - file.text().data());
      const std::string line =
          file.text().substr(file.line_start(offset), file.next_line_start(offset) - file.line_start(offset));
      if (!file.node_at(offset).ancestor("string") || defines(line, pattern) != is_definition) {
        continue;
      }
      long likeness = 0;
      for_each_identifier(generated, [&](std::string_view name) { likeness += contains(line, name) ? 1 : 0; });
      if (likeness > best.likeness) {
        best = {&file, offset, likeness};
      }
    }
  }
  return best;
}

}  // namespace

Strings explain_wrapper_error(SourceTree& tree, std::string_view error, std::string_view wrapper) {
  const auto use = contains(error, "compile error") ? first_undeclared(error) : std::nullopt;
  if (!use) {
    return {};
  }
  const Strings lines = lines_of(wrapper);
  const auto after_use = lines.begin() + static_cast<long>(std::min(use->line, lines.size()));
  const auto definition = std::find_if(after_use, lines.end(), [&](const std::string& line) {
    return contains(line, use->symbol) && defines(line, use->symbol);
  });
  const std::string used =
      fmt::format("The generated {} uses `{}` at line {}", use->file.ends_with(".wrapper.cpp") ? ".wrapper.cpp" : "C++",
                  use->symbol, use->line);
  const bool is_late = definition != lines.end();
  Strings reasons{is_late ? fmt::format("{} but defines it only at line {}: it is emitted too late.", used,
                                        definition - lines.begin() + 1)
                  : lines.empty()
                      ? used + ", where it is not declared."
                      : used + " and does not define it later: a definition, a scope or an #include is missing."};
  const Emitter user =
      emitter_of(tree, use->symbol, after_use == lines.begin() ? use->code : *std::prev(after_use), false);
  const Emitter definer = emitter_of(tree, use->symbol, is_late ? *definition : "", true);
  if (user.file != nullptr) {
    reasons.push_back(fmt::format("The use is emitted at {}.", user.text()));
  }
  if (definer.file != nullptr) {
    reasons.push_back(
        fmt::format("The definition is emitted at {}. It has to reach the output before the use.", definer.text()));
  }
  return reasons;
}

}  // namespace nightfix
