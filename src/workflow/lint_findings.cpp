#include "workflow/lint_findings.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "report/report_line.hpp"
#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kFindingsListed = 40;

/// Most linters put a finding on one line. ruff, lintrunner and yamllint spread it over several.
class FindingReader {
 public:
  void read(const std::string& line) {
    static const RE2 kOneLine(R"((?:\./)?([^\s:][^:]*):(\d+)(?::\d+)?:? +(.+))");
    static const RE2 kFileOnly(R"((?:\./)?([\w./\-]+\.[a-z]\w*): +(.+))");
    static const RE2 kPlaceBelow(R"( *--> (.+?):(\d+):\d+)");
    static const RE2 kFileHeading(R"(>>> Lint for (.+):|(?:\./)?([\w./\-]+\.\w+))");
    static const RE2 kUnderHeading(R"( +(?:(\d+):\d+ +(.+)|((?:Error|Warning|Advice) \(.+)))");
    static const RE2 kMarkedLine(R"( *>>> +(\d+) +\|.*)");
    LintFinding found;
    std::string other;
    if (RE2::FullMatch(line, kPlaceBelow, &found.file, &found.line)) {
      if (!findings.empty() && findings.back().file.empty() && findings.back().message == above_) {
        findings.pop_back();
      }
      findings.push_back({found.file, found.line, above_});
    } else if (RE2::FullMatch(line, kOneLine, &found.file, &found.line, &found.message) ||
               RE2::FullMatch(line, kFileOnly, &found.file, &found.message)) {
      findings.push_back(found);
    } else if (RE2::FullMatch(line, kFileHeading, &found.file, &other)) {
      file_ = found.file + other;
    } else if (!file_.empty() && RE2::FullMatch(line, kUnderHeading, &found.line, &found.message, &other)) {
      findings.push_back({file_, found.line, found.message + other});
    } else if (!findings.empty() && findings.back().line.empty() && RE2::FullMatch(line, kMarkedLine, &found.line)) {
      findings.back().line = found.line;
    } else if (!trim(line).empty() && !says("lint_chatter", line)) {
      findings.push_back({"", "", std::string(trim(line))});
    }
    above_ = trim(line);
  }

  LintFindings findings;

 private:
  std::string file_;
  std::string above_;
};

std::string finding_identity(const LintFinding& finding) {
  std::string message = finding.message;
  RE2::GlobalReplace(&message, R"(\b\d+\b)", "");
  return finding.file + ":" + message;
}

}  // namespace

std::string LintFinding::text() const {
  return file.empty() ? message : fmt::format("{}{}{}: {}", file, line.empty() ? "" : ":", line, message);
}

LintFindings findings_of(const LintResult& result) {
  if (result.is_clean) {
    return {};
  }
  FindingReader reader;
  for (const std::string& line : lines_of(result.findings)) {
    reader.read(without_escapes(line));
  }
  if (reader.findings.empty()) {
    return {{"", "", "the linter fails: " + last_line(result.findings)}};
  }
  std::stable_partition(reader.findings.begin(), reader.findings.end(),
                        [](const LintFinding& finding) { return !finding.file.empty(); });
  return reader.findings;
}

LintFindings rewrites_of(const LintResult& result) {
  LintFindings findings;
  for (const FileChange& change : result.rewrites) {
    findings.push_back({change.path, "", "a fixer would rewrite it"});
  }
  return findings;
}

LintFindings take_shared(LintFindings& findings, const LintFindings& earlier,
                         const std::function<bool(const LintFinding&)>& may_be_old) {
  std::multiset<std::string> unmatched;
  std::ranges::transform(earlier, std::inserter(unmatched, unmatched.end()), finding_identity);
  LintFindings shared;
  for (const LintFinding& finding : std::exchange(findings, {})) {
    (may_be_old(finding) && unmatched.extract(finding_identity(finding)) ? shared : findings).push_back(finding);
  }
  return shared;
}

LintFindings not_met_here(const std::vector<Evidence>& log, const Strings& files, const LintFindings& seen,
                          const Patch& rewrites) {
  LintFindings missed;
  for (const Evidence& line : log) {
    FindingReader reader;
    reader.read(line.text);
    for (LintFinding& finding : reader.findings) {
      const auto file = std::ranges::find_if(files, [&](const std::string& path) {
        return finding.file == path || finding.file.ends_with("/" + path) || finding.file.ends_with("]" + path);
      });
      if (file == files.end() || finding.line.empty()) {
        continue;
      }
      finding.file = *file;
      const auto rewrite = std::ranges::find(rewrites, *file, &FileChange::path);
      const bool may_be_mended =
          rewrite != rewrites.end() && !says("lint_without_fixer", finding.message) &&
          (says("lint_of_layout", finding.message) ||
           without_layout(rewrite->before.value_or("")) != without_layout(rewrite->after.value_or("")));
      if (!may_be_mended && std::ranges::find(seen, *file, &LintFinding::file) == seen.end()) {
        missed.push_back(finding);
      }
    }
  }
  return missed;
}

std::string without_layout(std::string code) {
  std::erase_if(code, [](char letter) { return contains(" \t\r\n\\'\",;(){}", {&letter, 1}); });
  return code;
}

std::string listing_of(const LintFindings& findings) {
  Strings lines;
  for (std::size_t index = 0; index < std::min(findings.size(), kFindingsListed); ++index) {
    lines.push_back(shorten(findings[index].text(), 300));
  }
  if (findings.size() > kFindingsListed) {
    lines.push_back(fmt::format("and {} more", findings.size() - kFindingsListed));
  }
  return join(lines, "\n");
}

}  // namespace nightfix
