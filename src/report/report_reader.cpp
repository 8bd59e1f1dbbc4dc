#include "report/report_reader.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "report/archive_reader.hpp"
#include "report/dates.hpp"
#include "report/html_text.hpp"
#include "report/json_reader.hpp"
#include "report/junit_reader.hpp"
#include "report/limits.hpp"
#include "report/mail_reader.hpp"
#include "report/text_reader.hpp"
#include "util/files.hpp"
#include "util/interrupt.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kSniffedBytes = 16 * report_limits::kKiB;

[[noreturn]] void fail_to_read(const std::string& path) {
  throw Error("cannot read the report " + path + ": " + std::strerror(errno),
              "Give a file, a folder, - for standard input, or the URL of a GitHub run or issue.");
}

/// In name order, without hidden folders, and through no link that could lead out of the folder.
Strings files_under(const fs::path& folder) {
  Strings files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && (!entry->is_symlink() || is_inside(entry->path(), folder))) {
      files.push_back(entry->path().string());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// The size of the space before a JUnit document, which XML does not allow.
std::optional<std::size_t> junit_offset(std::string_view start) {
  static const TextPattern kJUnit(
      R"(^(\s*)(?:<\?[^>]*>\s*|<!--(?s:.*?)-->\s*|<!DOCTYPE(?s:.*?)>\s*)*<test(?:suite|case))");
  const auto junit = trim(start).starts_with('<') ? kJUnit.find(start) : std::nullopt;
  return junit ? std::optional((*junit)[1].size()) : std::nullopt;
}

void read_document(DecodedText& decoded, EvidenceRules& rules, ReportFindings& findings) {
  static const TextPattern kHtml(R"((?i)^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|meta|div|p)[\s>])");
  static const TextPattern kMarkdown(R"(\n(?:```|#{1,4} |\|? ?:?--+:? ?\|))");  // Which may start with a tag too.
  static const TextPattern kJson(R"(^(\s*(?:```(?:json)?\s*)?)(?:\{\s*"|\[\s*\{\s*"|\[\s*"))");
  ByteStream& text = decoded.text;
  const std::string_view start = text.peek(kSniffedBytes);
  if (const auto offset = junit_offset(start)) {
    text.skip(*offset);
    read_junit(decoded, findings);
  } else if (trim(start).starts_with('<') && kHtml.found_in(start) && !kMarkdown.found_in(start)) {
    const std::string page = text_of_html(text.read_all(report_limits::kHtmlBytes, "an HTML page"));
    ByteStream lines = ByteStream::over(page);
    read_report_text(lines, "", rules, findings);
  } else if (const auto json = kJson.find(start)) {
    text.skip((*json)[1].size());
    read_json_results(text, rules, findings);
  } else {
    read_report_text(text, "", rules, findings);
  }
}

}  // namespace

void ReportReader::read_members(ByteStream& archive, std::size_t depth) {
  const std::string damage = read_archive(archive, [&](ByteStream& member) {
    if (++members_ > report_limits::kArchiveMembers) {
      report_limits::refuse("archives hold more than " + std::to_string(report_limits::kArchiveMembers) + " files");
    }
    ByteStream counted_member([&](char* buffer, std::size_t size) {
      const std::size_t count = member.read(buffer, size);
      expanded_bytes_ += count;
      if (expanded_bytes_ > report_limits::kFreeExpansionBytes + report_limits::kExpansionRatio * stored_bytes_) {
        report_limits::refuse("an archive expands to more than " + std::to_string(report_limits::kExpansionRatio) +
                              " times its size");
      }
      return count;
    });
    read_any(counted_member, depth + 1);
    // What a reader left must count too, or libarchive would expand it unseen to reach the next member.
    while (!counted_member.peek(kSniffedBytes).empty()) {
      counted_member.skip(counted_member.peek(kSniffedBytes).size());
    }
  });
  if (!damage.empty()) {
    add_once(findings_.warnings, "an archive is damaged (" + damage + "), so failures may be missing");
    findings_.says_failed = true;
  }
}

bool ReportReader::read_text(std::string_view title, std::string_view body) {
  ReportFindings findings;
  ByteStream text = ByteStream::over(body);
  read_report_text(text, title, *rules_, findings);
  const bool named_tests = findings.tests.has_failures() || findings.has_withdrawn;
  findings_.absorb(std::move(findings));
  return named_tests;
}

void ReportReader::read_junit_in(const std::string& artifact) {
  ReportReader results(rules_);
  results.reads_only_junit_ = true;
  results.read_file(artifact);
  for (const TestId& flaky : findings_.recovered) {
    results.findings_.tests.clear(flaky, Claim::certain);
  }
  findings_.absorb(std::move(results.findings_));
}

void ReportReader::read_mail_parts(ByteStream& mail, std::size_t depth) {
  read_mail(mail.read_all(report_limits::kMailBytes, "a mail"),
            {.on_date = [&](std::string_view date) { findings_.date.offer(date_in(date), Directness::header); },
             .on_body = [&](std::string_view subject, std::string_view body) { return read_text(subject, body); },
             .on_attachment = [&](ByteStream& bytes) { read_any(bytes, depth + 1); }});
}

void ReportReader::read_any(ByteStream& bytes, std::size_t depth) {
  if (depth > report_limits::kContainerDepth) {
    report_limits::refuse("archives and attachments are nested more than " +
                          std::to_string(report_limits::kContainerDepth) + " deep");
  }
  if (bytes.peek(1).empty()) {
    return;
  }
  if (looks_like_archive(bytes.peek(kSniffedBytes))) {
    read_members(bytes, depth);
    return;
  }
  DecodedText decoded = decode_text(bytes);
  if (reads_only_junit_ && !junit_offset(decoded.text.peek(kSniffedBytes))) {
    return;
  }
  if (looks_like_mail(decoded.text.peek(kSniffedBytes))) {
    read_mail_parts(decoded.text, depth);
    return;
  }
  ReportFindings findings;
  read_document(decoded, *rules_, findings);
  findings_.absorb(std::move(findings));
}

void ReportReader::read_file(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) {
    fail_to_read(path);
  }
  ByteStream bytes([&](char* buffer, std::size_t size) {
    ssize_t count = 0;
    while ((count = read(file.number(), buffer, size)) < 0) {
      if (errno != EINTR) {
        fail_to_read(path);
      }
      throw_if_interrupted();
    }
    stored_bytes_ += static_cast<std::size_t>(count);
    return static_cast<std::size_t>(count);
  });
  read_any(bytes, 0);
}

void ReportReader::read_path(const std::string& source) {
  std::error_code unreadable;
  for (const std::string& path :
       source != "-" && fs::is_directory(source, unreadable) ? files_under(source) : Strings{source}) {
    try {
      read_file(path);
    } catch (const Error& error) {
      throw contains(error.what(), path) ? error : Error(path + ": " + error.what(), error.next_step());
    }
  }
}

void ReportReader::read_bytes(std::string_view bytes) {
  stored_bytes_ += bytes.size();
  ByteStream stream = ByteStream::over(bytes);
  read_any(stream, 0);
}

Report ReportReader::report_on(const std::string& sources) && {
  const Strings warnings = findings_.warnings;
  if (auto report = std::move(*this).conclude()) {
    return std::move(*report);
  }
  throw Error(
      "no failure and no success was recognised in " + sources + (warnings.empty() ? "" : ": " + warnings.front()),
      "nightfix looked for test names, pytest, unittest, gtest and JUnit results, compiler, linter and infrastructure "
      "errors, and the URL of a GitHub run. Pass the job's log, or list the tests as file::Class::name.");
}

Report read_reports(const Strings& sources, const std::vector<LogPattern>& user_patterns) {
  ReportReader reader(user_patterns);
  for (const std::string& source : sources) {
    reader.read_path(source);
  }
  return std::move(reader).report_on(join(sources, ", "));
}

}  // namespace nightfix
