// libFuzzer's entry to every container and reader. `./dev fuzz` runs it.

#include <cstdint>
#include <cstdlib>

#include "report/report_reader.hpp"
#include "util/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace nightfix;
  // Reading the rules takes longer than reading an input.
  static const auto kRules = std::make_shared<EvidenceRules>(std::vector<LogPattern>());
  try {
    ReportReader reader(kRules);
    reader.read_bytes({reinterpret_cast<const char*>(bytes), size});
    const Report report = std::move(reader).report_on("the input");
    for (const FailedTest& failure : report.tests) {
      if (failure.test == TestId{} || failure.test.file.starts_with('/') || has(split(failure.test.file, '/'), "..")) {
        std::abort();
      }
    }
  } catch (const Error&) {
    // A refusal is a correct answer.
  }
  return 0;
}
