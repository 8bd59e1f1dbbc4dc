#include "diagnose/kernels.hpp"

#include <re2/re2.h>

#include "diagnose/terms.hpp"

namespace nightfix {
namespace {

constexpr int kNamedExactly = 10;

/// How well a definition's name fits: `silu_kernel` and `SiluFunctor` are silu's own, `silu_backward_kernel` is not.
int fit_of(std::string_view name, const Strings& operators) {
  static const Strings trimmings{"kernel", "functor", "op", "impl", "launch", "xpu", "cuda", "sycl", "out", "template"};
  Strings words = words_of(name);
  std::erase_if(words, [](const std::string& word) { return has(trimmings, word); });
  int fit = 0;
  for (const std::string& op : operators) {
    const std::string term = whole_term(op);
    fit = std::max(fit, join(words, "") == term ? kNamedExactly : has(terms_of(name), term) ? 1 : 0);
  }
  return fit;
}

/// Kernels are full of macros that no grammar reads, but their definitions begin and end in the first column.
std::vector<std::pair<int, SourceSpan>> fitting_definitions(const std::string& file, const Strings& lines,
                                                            const Strings& operators) {
  static const RE2 opening(R"(^(?:(?:struct|class) (\w+)|[a-z_A-Z][\w:<>,*& ]*? (\w+)\()[^;]*$)");
  std::vector<std::pair<int, SourceSpan>> found;
  std::string type;
  std::string function;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const int fit = RE2::PartialMatch(*line, opening, &type, &function) ? fit_of(type + function, operators) : 0;
    if (fit > 0) {
      const auto first = line != lines.begin() && std::prev(line)->starts_with("template") ? std::prev(line) : line;
      line = std::find_if(line, std::prev(lines.end()), [](const std::string& text) { return text.starts_with('}'); });
      found.push_back(
          {fit, {file, static_cast<int>(first - lines.begin() + 1), static_cast<int>(line - lines.begin() + 1)}});
    }
  }
  return found;
}

}  // namespace

std::optional<KernelSource> find_kernel(SourceTree& tree, const Strings& operators, const std::string& device) {
  Strings spellings;
  for (const std::string& op : operators) {
    spellings.push_back(join(words_of(op), "s?_?"));
  }
  const RE2 mention("(?i)" + join(spellings, "|"));
  const RE2 kernel_file("(.*/)?native/(.*/)?" + RE2::QuoteMeta(device) + R"(/.*\.(cpp|cu|cuh))");
  std::optional<KernelSource> best;
  int best_score = 0;
  for (const std::string& path : operators.empty() ? Strings() : tree.paths()) {
    if (!RE2::FullMatch(path, kernel_file) || !tree.bytes(path) || !RE2::PartialMatch(*tree.bytes(path), mention)) {
      continue;
    }
    const auto found = fitting_definitions(path, lines_of(*tree.bytes(path)), operators);
    const int top = found.empty() ? 0 : std::ranges::max(found, {}, &std::pair<int, SourceSpan>::first).first;
    // The arithmetic is in the device's own language; the files around it only dispatch.
    const int score = top * (contains(path, "/sycl/") || !path.ends_with(".cpp") ? 2 : 1);
    if (score > best_score) {
      best_score = score;
      best = {path, {}};
      for (const auto& [fit, span] : found) {
        if (fit == top) {
          best->definitions.push_back(span);
        }
      }
    }
  }
  return best;
}

}  // namespace nightfix
