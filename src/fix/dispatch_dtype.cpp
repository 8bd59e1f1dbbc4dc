// Adds a dtype to the AT_DISPATCH macro whose error says that it lacks it.

#include "fix/offer.hpp"
#include "fix/recipes.hpp"

namespace nightfix {
namespace {

/// The macro of the same family that takes one more dtype, and how many `macro` takes itself.
std::optional<std::pair<std::string, std::size_t>> wider_macro(std::string_view macro) {
  for (const std::string& family : spelling_words("dispatch_macros")) {
    Strings suffixes = split(family, ' ');
    const std::string stem = "AT_DISPATCH_" + std::exchange(suffixes.front(), "");
    for (std::size_t count = 0; count + 1 < suffixes.size(); ++count) {
      if (macro == stem + suffixes[count]) {
        return std::pair(stem + suffixes[count + 1], count);
      }
    }
  }
  return std::nullopt;
}

void add_dtype(Node call, const std::string& dtype, Rewrite& rewrite) {
  const Node macro = call.field("function");
  const std::vector<Node> given = arguments_of(call);
  const auto wider = wider_macro(macro.text());
  const bool is_v2 = macro.text() == "AT_DISPATCH_V2";
  if ((!wider && !is_v2) || given.size() < 3 || std::ranges::any_of(given, [&](Node one) {
        return one.text().ends_with("k" + dtype) || one.text().ends_with("::" + dtype);
      })) {
    return;
  }
  static const RE2 kDtypeArgument(R"((.*ScalarType::|(?:\w+::)?k)[A-Z]\w*)");
  std::string prefix = "at::ScalarType::";
  RE2::FullMatch((is_v2 ? given.back() : given.front()).text(), kDtypeArgument, &prefix);
  if (is_v2) {
    rewrite.insert(given.back(), Side::after, prefix + dtype);
  } else {
    rewrite.replace(macro, wider->first);
    rewrite.insert(given.at(std::min(wider->second, given.size() - 1)), Side::before, prefix + dtype);
  }
}

Mend widen_dispatch(SourceTree& tree, const std::string& kernel, const std::string& dtype) {
  const std::optional<Git> nested = tree.checkout().nested();
  const std::string literal = "\"" + kernel + "\"";
  const Finished found = nested.value_or(tree.checkout().git).attempt({"grep", "-lzF", "-e", literal, "--", "src"});
  Mend mend{.summary = fmt::format("Dispatch {} on {}", kernel, dtype),
            .action = fmt::format("Add `{}` to the dispatch named `{}`.", dtype, kernel)};
  std::vector<Node> dispatches;
  for (const std::string& path : split(found.out, '\0')) {
    const SourceFile* file = tree.file(nested ? tree.checkout().settings.nested_path + "/" + path : path);
    for (const Node text : file ? file->root().find_all("string_literal") : std::vector<Node>()) {
      if (text.text() == literal && text.parent().parent().field("function").text().starts_with("AT_DISPATCH")) {
        dispatches.push_back(text.parent().parent());
      }
    }
  }
  // Kernels often dispatch complex dtypes in a branch of their own, under the same name.
  const auto is_of_other_kind = [&](Node call) {
    const std::string types = lower(call.field("function").str() + arguments_of(call).back().str());
    return contains(types, "complex") != contains(dtype, "Complex");
  };
  if (!std::ranges::all_of(dispatches, is_of_other_kind)) {
    std::erase_if(dispatches, is_of_other_kind);
  }
  std::ranges::for_each(dispatches, [&](Node call) { add_dtype(call, dtype, mend.rewrite); });
  return mend;
}

}  // namespace

std::vector<Candidate> dispatch_dtype(const Problem& problem) {
  // The first missing dtype of each kernel: two edits of one macro's name would collide.
  std::map<std::string, std::pair<std::string, std::vector<TestId>>> by_kernel;
  for (const FailedTest& failure : problem.group.failures) {
    std::string kernel;
    std::string dtype;
    if (RE2::PartialMatch(failure.error, spelling_pattern("missing_dtype"), &kernel, &dtype)) {
      auto& [first, tests] = by_kernel.try_emplace(kernel, dtype, std::vector<TestId>()).first->second;
      if (first == dtype) {
        tests.push_back(failure.test);
      }
    }
  }
  std::vector<Mend> mends;
  for (const auto& [kernel, missing] : by_kernel) {
    mends.push_back(widen_dispatch(problem.tree, kernel, missing.first));
    mends.back().tests = missing.second;
  }
  return offer(problem,
               {.recipe = "dispatch-dtype",
                .kind = CandidateKind::needs_review,
                .category = Category::backend_bug,
                .summary = "Dispatch on more dtypes in",
                .motivation = "The kernel does not dispatch on a dtype that these tests use.",
                .solution = "Check that the kernel computes in enough precision for it."},
               mends);
}

}  // namespace nightfix
