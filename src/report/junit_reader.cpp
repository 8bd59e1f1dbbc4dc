#include "report/junit_reader.hpp"

#include <expat.h>

#include <exception>
#include <memory>

#include "report/dates.hpp"
#include "report/failure_details.hpp"
#include "report/hashes.hpp"
#include "report/id_spelling.hpp"
#include "report/limits.hpp"
#include "report/text_pattern.hpp"
#include "util/interrupt.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kKeptText = 64 * report_limits::kKiB;

std::string_view xml_attribute(const XML_Char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (name == attributes[0]) {
      return attributes[1];
    }
  }
  return "";
}

class JUnitReader {
 public:
  JUnitReader(XML_Parser parser, ReportFindings& findings) : parser_(parser), findings_(findings) {}

  void start(std::string_view tag, const XML_Char** attributes) {
    if (++depth_ > report_limits::kMarkupDepth) {
      report_limits::refuse("XML is nested more than " + std::to_string(report_limits::kMarkupDepth) + " deep");
    }
    if (tag == "testcase") {
      class_path_ = xml_attribute(attributes, "classname");
      name_ = xml_attribute(attributes, "name");
      file_ = xml_attribute(attributes, "file");
      has_cases_ = true;
    } else if (tag == "failure" || tag == "error") {
      start_failure(attributes);
    } else if (tag == "testsuite") {
      findings_.date.offer(date_in(xml_attribute(attributes, "timestamp")), Directness::printed);
      const std::size_t stated =
          number_in(xml_attribute(attributes, "failures")) + number_in(xml_attribute(attributes, "errors"));
      findings_.stated_failures = std::max(findings_.stated_failures, stated);
    } else if (tag == "property") {
      read_hashes(xml_attribute(attributes, "value"), xml_attribute(attributes, "name"), findings_);
    }
  }

  void add_text(std::string_view text) {
    if (in_failure_) {
      traceback_ += text;
      traceback_.erase(0, traceback_.size() > 2 * kKeptText ? traceback_.size() - kKeptText : 0);
    }
  }

  void end() {
    --depth_;
    end_failure();
  }

  void end_failure() {
    if (!std::exchange(in_failure_, false)) {
      return;
    }
    FailedTest failure = details_of(message_, traceback_);
    failure.test = current_test();
    findings_.says_failed = true;
    const Evidence line = quoted_line(failure_line_, failure.test.text() + " - " + first_line(failure.error));
    if (failure.test == TestId{}) {
      findings_.add_evidence({.line = line, .score = 50, .kind = JobKind::test});
    } else {
      findings_.tests.note({.failure = std::move(failure), .claim = Claim::certain, .line = line});
    }
  }

  bool has_cases() const { return has_cases_; }
  bool take_progress() { return std::exchange(made_progress_, false); }

  /// Exceptions must not pass through Expat.
  template <typename Step>
  static void guarded(void* context, Step step) {
    auto& reader = *static_cast<JUnitReader*>(context);
    reader.made_progress_ = true;
    try {
      step(reader);
    } catch (...) {
      reader.fault = std::current_exception();
      XML_StopParser(reader.parser_, XML_FALSE);
    }
  }

  std::exception_ptr fault;

 private:
  void start_failure(const XML_Char** attributes) {
    const std::string_view type = xml_attribute(attributes, "type");
    message_ = xml_attribute(attributes, "message").substr(0, kKeptText);
    if (!type.empty() && !contains(message_, type)) {
      message_ = std::string(type) + ": " + message_;
    }
    traceback_.clear();
    failure_line_ = XML_GetCurrentLineNumber(parser_);
    in_failure_ = true;
  }

  TestId current_test() const {
    TestId test = test_from_class_path(class_path_, name_);
    if (contains(name_.substr(0, name_.find('[')), "::")) {
      test = test_from_word(name_).value_or(test);
    }
    // pytest's `file` is where the def is, which for an inherited test is not the file that ran.
    if (const std::string file = test_file_path(file_);
        file_.ends_with(".py") && (test.file.empty() || file.ends_with("/" + test.file))) {
      test.file = file;
    }
    return test;
  }

  XML_Parser parser_;
  ReportFindings& findings_;
  std::string class_path_;
  std::string name_;
  std::string file_;
  std::string message_;
  std::string traceback_;
  std::size_t depth_ = 0;
  std::size_t failure_line_ = 0;
  bool in_failure_ = false;
  bool has_cases_ = false;
  bool made_progress_ = false;
};

void set_handlers(XML_Parser parser, JUnitReader& reader) {
  XML_SetUserData(parser, &reader);
  XML_SetElementHandler(
      parser,
      [](void* context, const XML_Char* tag, const XML_Char** attributes) {
        JUnitReader::guarded(context, [&](JUnitReader& own) { own.start(tag, attributes); });
      },
      [](void* context, const XML_Char* /*tag*/) {
        JUnitReader::guarded(context, [](JUnitReader& own) { own.end(); });
      });
  XML_SetCharacterDataHandler(parser, [](void* context, const XML_Char* text, int size) {
    JUnitReader::guarded(context, [&](JUnitReader& own) { own.add_text({text, static_cast<std::size_t>(size)}); });
  });
  XML_SetEntityDeclHandler(parser, [](void* context, auto... /*declaration*/) {
    JUnitReader::guarded(context, [](JUnitReader& /*own*/) {
      throw Error("the XML declares entities, which no test runner writes",
                  "Pass the result file as the runner wrote it.");
    });
  });
}

}  // namespace

void read_junit(DecodedText& xml, ReportFindings& findings) {
  // A byte order mark outranks the declaration, which a program that saved the file again did not update.
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(xml.had_mark ? "UTF-8" : nullptr), XML_ParserFree);
  JUnitReader reader(parser.get(), findings);
  set_handlers(parser.get(), reader);
  std::string block(256 * report_limits::kKiB, '\0');
  std::size_t bytes_since_event = 0;
  for (std::size_t size = block.size(); size > 0; throw_if_interrupted()) {
    size = xml.text.read(block.data(), block.size());
    // Colour codes in a test's output are not legal XML, but runners write them.
    std::replace(block.begin(), block.begin() + static_cast<std::ptrdiff_t>(size), '\x1b', ' ');
    if (XML_Parse(parser.get(), block.data(), static_cast<int>(size), size == 0 ? 1 : 0) != XML_STATUS_OK) {
      if (reader.fault) {
        std::rethrow_exception(reader.fault);
      }
      reader.end_failure();
      findings.warnings.push_back("the XML breaks off at line " +
                                  std::to_string(XML_GetCurrentLineNumber(parser.get())) + " (" +
                                  XML_ErrorString(XML_GetErrorCode(parser.get())) + "), so failures may be missing");
      findings.says_failed = true;
      return;
    }
    bytes_since_event = reader.take_progress() ? 0 : bytes_since_event + size;
    if (bytes_since_event > report_limits::kTokenBytes) {
      report_limits::refuse("an XML tag is larger than " + report_limits::in_mib(report_limits::kTokenBytes));
    }
  }
  findings.says_passed = reader.has_cases();
}

}  // namespace nightfix
