#include "fix/float64_error.hpp"

#include <fmt/format.h>

#include <set>

#include "fix/case.hpp"
#include "util/embedded.hpp"
#include "util/json.hpp"

namespace nightfix {

std::string errors_against_float64(Runner& runner, const FreshBuild& build, const std::vector<TestId>& tests) {
  constexpr std::size_t kMostMeasured = 5;
  SourceTree tree(build.checkout());
  std::set<std::string> measured;
  std::string paragraph;
  for (const TestId& test : tests) {
    const Case one = case_of(tree, test);
    if (!one.site || one.site->op.empty() || has(Strings{"", "float64", "complex128"}, one.dtype) ||
        measured.size() == kMostMeasured || !measured.insert(one.site->parameters + one.dtype).second) {
      continue;
    }
    const Json request{{"file", (build.checkout().root() / test.file).string()},
                       {"op", one.site->op},
                       {"variant", one.site->variant},
                       {"device", one.device},
                       {"dtype", one.dtype}};
    const Json errors =
        parse_json(last_line(runner.run_script(build, embedded("float64_error.py"), json_text(request)).out));
    if (errors.is_object() && errors.contains(one.device)) {
      paragraph += fmt::format(
          "\n\nAgainst float64 on the CPU, over its OpInfo's samples, `{}` in {} is off by up to {:.3g} on {} "
          "and {:.3g} on the CPU.",
          one.site->op, one.dtype, errors.value(one.device, 0.0), upper(one.device), errors.value("cpu", 0.0));
    }
  }
  return paragraph;
}

}  // namespace nightfix
