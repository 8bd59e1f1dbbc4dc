// torch-xpu-ops gives XPU the xfails that OpInfos have for CUDA. Its lists exempt the tests that pass.

#include "fix/offer.hpp"
#include "fix/recipes.hpp"
#include "source/marker.hpp"

namespace nightfix {
namespace {

const std::string kCudaXfails = "_cuda_xfail_xpu_pass";
const std::string kUnscopedXfails = "_none_device_xfail_xpu_pass";

/// The lists that could exempt the test. Without PyTorch's tables, both.
Strings exempting_lists(SourceTree& tree, const Case& failure) {
  if (!failure.site || !failure.site->op_call) {
    return {kCudaXfails, kUnscopedXfails};
  }
  Strings lists;
  for (const Marker* marker : markers_of(tree, failure.test, failure.site)) {
    if (marker->op_call && marker->effect == Effect::xfail && !marker->def_name.empty() &&
        reaches_dtype(*marker, failure.dtype) && marker->devices == Strings{"cuda"}) {
      add_once(lists, kCudaXfails);
    }
  }
  return lists;
}

std::optional<Mend> exempt_from_xfail(SourceTree& tree, const Case& failure) {
  const SourceFile* utils = ops_test_utils(tree);
  const auto names = utils && inherits_from_cuda(tree, failure) ? def_and_op_of(tree, failure) : std::nullopt;
  if (!names) {
    return std::nullopt;
  }
  const Strings entry{names->second, names->first};
  for (const std::string& name : exempting_lists(tree, failure)) {
    const Node list = tree.definition_of(*utils, name);
    const std::vector<Node> entries = list.children();
    if (!is_collection(list) || std::ranges::find(entries, entry, strings_in) != entries.end()) {
      continue;
    }
    Mend mend{.summary = fmt::format("Exempt {} in {} from CUDA's xfail", entry[0], entry[1]),
              .action = fmt::format("Add `{}` in `{}` to `{}`.", entry[0], entry[1], name)};
    mend.rewrite.append(list, fmt::format("({}, {})", python_string(entry[0]), python_string(entry[1])));
    return mend;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Candidate> inherited_xfail(const Problem& problem) {
  return offer(problem,
               {.recipe = "inherited-xfail",
                .category = Category::stale_skip,
                .summary = "Exempt passing tests from CUDA's xfails in",
                .motivation = "These tests pass on XPU, which inherits an expected failure from CUDA."},
               mends_for(problem, cases_matching(problem, "unexpected_success"),
                         [&](const Case& failure) { return exempt_from_xfail(problem.tree, failure); }));
}

}  // namespace nightfix
