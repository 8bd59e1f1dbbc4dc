#include "report/gitbox_reader.hpp"

#include "report/job_summary.hpp"
#include "report/vocabulary.hpp"

namespace nightfix {

bool GitBoxReader::read(const ReportLine& line) {
  constexpr std::size_t kLongestMail = 1U << 20U;
  if (!is_open() && !contains(line.text, "The GitHub Actions job ")) {
    return false;
  }
  first_line_ = is_open() ? first_line_ : line.number;
  mail_.append(line.text).push_back(' ');
  // A mail program may have wrapped the line after "Report URL:".
  const std::string_view end =
      std::string_view(mail_).substr(mail_.size() - std::min(mail_.size(), line.text.size() + 16));
  if ((contains(end, "Report URL: ") && contains(line.text, "/actions/runs/")) || mail_.size() > kLongestMail) {
    close();
  }
  return true;
}

void GitBoxReader::close() {
  static const TextPattern kOpening(
      R"re(The GitHub Actions job +(?:"|\xe2\x80\x9c)?(.*?)(?:"|\xe2\x80\x9d)? +on +\S+ +(?:has|was) +(?:been )?(\w+(?: out)?)\.?)re");
  static const TextPattern kHead(R"(Head commit for run: +([0-9a-f]{7,40})\b)");
  const std::string mail = std::exchange(mail_, "");
  const auto opening = mail.empty() ? std::nullopt : kOpening.find(mail);
  if (!opening) {
    return;
  }
  if (gist_of((*opening)[2]) == Gist::passing) {
    findings_.add_passed_job((*opening)[1]);
  } else {
    const bool was_stopped = kind_of_job((*opening)[2]) == JobKind::infra;
    findings_.add_failed_job((*opening)[was_stopped ? 2 : 1], Directness::header);
    findings_.add_evidence({.line = quoted_line(first_line_, (*opening)[0]), .score = 20});
  }
  if (const auto head = kHead.find(mail)) {
    findings_.commit.offer((*head)[1], Directness::header);
  }
  if (const std::size_t label = mail.rfind("Report URL:"); label != std::string::npos) {
    findings_.run_url.offer(run_url_in(std::string_view(mail).substr(label)), Directness::header);
  }
}

}  // namespace nightfix
