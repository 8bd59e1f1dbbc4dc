#include <fmt/format.h>

#include "commands/sessions.hpp"
#include "source/source_tree.hpp"

namespace nightfix {
namespace {

/// A file that is there counts, tracked or not. Any other spelling is looked up as a report's would be.
TestId test_named_by(SourceTree& tree, const std::string& operand) {
  TestId test = TestId::parse(operand);
  const fs::path& root = tree.checkout().root();
  for (const fs::path& file : {root / test.file, fs::current_path() / test.file}) {
    if (fs::is_regular_file(file) && is_inside(file, root)) {
      test.file = fs::relative(file.parent_path(), root) / file.filename();
      test.file = fs::path(test.file).lexically_normal();
      return test;
    }
  }
  const auto resolved = resolve_test(tree, test);
  if (!resolved && test.file.empty()) {
    throw Error(fmt::format("cannot tell which test `{}` is: {}", operand, resolved.error()),
                "Name it as file::Class::name.");
  }
  return resolved.value_or(test);
}

Reply verdicts_reply(const std::vector<TestResult>& results) {
  Reply reply{.json = {{"results", Json::array()}}, .text = ""};
  for (const TestResult& result : results) {
    reply.json["results"].push_back({{"test", result.test.text()},
                                     {"verdict", name_of(result.verdict)},
                                     {"error", or_null(result.error)},
                                     {"traceback", or_null(result.traceback)},
                                     {"doubt", or_null(result.doubt)},
                                     {"seconds", result.seconds},
                                     {"log", or_null(result.log)}});
    reply.text += fmt::format("{:<18}  {}\n", name_of(result.verdict), result.test.text());
    for (const std::string& detail : {result.doubt, shorten(first_line(result.error), 300), result.log}) {
      reply.text += detail.empty() ? "" : fmt::format("{:<18}    {}\n", "", detail);
    }
    reply.status = result.passed() ? reply.status : 1;
  }
  return reply;
}

}  // namespace

CommandSpec test_command() {
  return {
      .name = "test",
      .summary = "Build if stale, then run each test in a process of its own and give its verdict",
      .options = with_build_options(
          {{"tests", OptionKind::operands, "TEST", "file::Class::name, or a whole class or file", true}}),
      .examples = {"nightfix test test/test_ops.py::TestCommonXPU::test_dtypes_abs_xpu",
                   "nightfix test --jobs 4 test/test_nn.py"},
      .perform = [](const Arguments& arguments) -> Reply {
        const auto session = open_session(arguments);
        const FreshBuild build = session->builder.ensure_fresh();
        SourceTree tree(session->checkout);
        std::vector<TestRequest> requests;
        for (const std::string& operand : arguments.list("tests")) {
          requests.push_back({test_named_by(tree, operand)});
        }
        return verdicts_reply(session->runner.run_alone(build, requests));
      },
  };
}

}  // namespace nightfix
