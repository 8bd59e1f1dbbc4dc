#include "report/hashes.hpp"

#include <cctype>

#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLabelBytes = 120;

struct HashInText {
  std::size_t begin = 0;
  std::size_t end = 0;
};

bool is_hex_digit(char byte) { return std::isxdigit(static_cast<unsigned char>(byte)) != 0; }
bool is_word_byte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

bool looks_like_commit(std::string_view before, std::string_view digits, std::string_view after) {
  if (digits.size() < 7 || digits.size() > 40 || digits.size() == 32 ||
      (!after.empty() && is_word_byte(after.front()))) {
    return false;
  }
  // Windows' status codes are in capitals too, and no hash is in both cases.
  static const TextPattern kOtherCapitals("^[C8]00.....$|^[A-F]+$|[a-f]");
  if (digits.find_first_of("ABCDEF") != std::string_view::npos &&
      (kOtherCapitals.found_in(digits) ||
       (digits.size() < 40 && !before.ends_with("git") && !says("names_a_hash_in_capitals", before)))) {
    return false;
  }
  if (before.ends_with("git")) {
    return true;
  }
  static const TextPattern kPartOfName(R"((?:\w|[\w\-]-|[^.]\.|#|sha256:)$)");
  static const TextPattern kNameGoesOn(R"(^(?:-[0-9a-fA-F]{4}|\.[a-z]))");
  if (kPartOfName.found_in(before) || kNameGoesOn.found_in(after)) {
    return false;
  }
  // One short hash in 27 has no letter, but so has every run number and date.
  const bool is_number = digits.find_first_not_of("0123456789") == std::string_view::npos;
  return !is_number || digits.size() == 40 ||
         (digits.size() == 7 && before.find_first_not_of(" [") == std::string_view::npos) ||
         says("names_a_hash", before);
}

std::vector<HashInText> find_hashes(std::string_view text) {
  std::vector<HashInText> hashes;
  for (std::size_t begin = 0; begin < text.size(); ++begin) {
    const std::string_view rest = text.substr(begin);
    const auto size = static_cast<std::size_t>(std::find_if_not(rest.begin(), rest.end(), is_hex_digit) - rest.begin());
    const std::size_t lead = std::min<std::size_t>(begin, 24);
    if (looks_like_commit(text.substr(begin - lead, lead), rest.substr(0, size), rest.substr(size, 8))) {
      hashes.push_back({begin, begin + size});
    }
    begin += size;
  }
  return hashes;
}

/// The words that speak of a hash: those since the last sentence or hash, and a remark in brackets after it.
std::string label_of(std::string_view before, std::string_view after) {
  static const TextPattern kEarlierClause(R"(^\s*\([^()]*\)|^.*(?:[.;!?] |\), ))");
  static const TextPattern kRemark(
      R"(^\)?(?: \(([^()\d]{1,24})\)| (is|was|passe[sd]|fail(?:s|ed)|works|worked|broke)\b([^.,;\d]{0,30})))");
  before = before.substr(before.size() - std::min(before.size(), kLabelBytes));
  kEarlierClause.consume(before);
  after = after.substr(0, kLabelBytes);
  const auto remark = says("commit_title", after) ? std::nullopt : kRemark.find(after);
  // The name of test_ops.py is no repository's.
  static const TextPattern kTest(R"(\S*(?:\.py\b|::)\S*)");
  return replace_all(kTest.replaced(before, "") + " " + std::string(remark ? (*remark)[0] : ""), "_", " ");
}

void assign_role(std::string_view hash, const std::string& near, std::string_view context, ReportFindings& findings) {
  // A run or an issue under a repository's address says nothing of whose hash comes next.
  static const TextPattern kOtherAddress(R"(https?://\S+\s+\S)");
  static const TextPattern kCommitAddress(
      R"(https?://[^/\s]+/(?:hud/)?[\w.\-]+/([\w.\-]+)/(?:(?:pull/\d+/)?commits?/|tree/|compare/)?$)");
  const auto address = kCommitAddress.find(trim(near));
  if (!address && says("ends_in_address", trim(near))) {
    return;
  }
  const std::string own = address ? near.substr(0, near.rfind("http")) + " " + std::string((*address)[1]) : near;
  const std::string words = kOtherAddress.replaced(own, " ");
  const std::string label = replace_all(context, "_", " ") + " " + words;
  const auto nearer = report_words("nearer_repository").find(words);
  const std::string_view owner = nearer ? (*nearer)[1] : words;
  const std::string_view owner_in_context = nearer ? owner : label;
  const bool names_main = says("main_repository", owner) && !says("ops_repository", owner);
  if (says("other_commit", label) || says("other_repository", names_main && !address ? owner : owner_in_context)) {
    return;
  }
  const bool is_bad = says("bad_commit", words) || (says("bad_commit", label) && !says("good_commit", label));
  const bool is_good =
      says("surely_good_commit", words) || (says("good_commit", label) && !is_bad && !context.starts_with("title"));
  const Directness how = is_bad ? Directness::explicit_ : Directness::labelled;
  if (says("ops_repository", owner_in_context) && !(names_main && !says("ops_repository", context.substr(0, 24)))) {
    findings.ops_commit.offer(is_good ? "" : hash, how);
  } else if (is_good) {
    findings.last_good.offer(hash, Directness::labelled);
  } else if (says("version_suffix", trim(near))) {
    findings.commit.offer(is_bad || says("main_repository", label) || says("version", label) ? hash : "",
                          is_bad ? how : Directness::printed);
  } else if (address && !is_bad && !says("any_commit", replace_all(label, (*address)[1], ""))) {
    findings.commit.offer(hash, says("main_repository", context) ? how : Directness::incidental);
  } else if (is_bad || says("any_commit", label) || says("main_repository", label)) {
    findings.commit.offer(hash, how);
  } else if (hash.size() == 40 || says("leads_to_commit", label)) {
    findings.commit.offer(hash, Directness::incidental);
  }
}

/// The name of a repository other than the main one, if the words give one.
std::string foreign_repository_in(std::string_view words) {
  auto name = report_words("ops_repository").find(words);
  name = name ? name : report_words("other_repository").find(words);
  return name && !says("nearer_repository", words) ? std::string((*name)[0]) : "";
}

bool is_good_or_bad(std::string_view words) { return says("good_commit", words) || says("bad_commit", words); }

/// In "torch-xpu-ops: good A, bad B", B's label names no repository and only sets it against A.
bool goes_with_first_hash(std::string_view label) {
  return is_good_or_bad(label) && !says("main_repository", label) && foreign_repository_in(label).empty();
}

}  // namespace

bool read_hashes(std::string_view text, std::string_view context, ReportFindings& findings) {
  const std::vector<HashInText> hashes = find_hashes(text);
  const auto digits = [&](const HashInText& hash) { return lower(text.substr(hash.begin, hash.end - hash.begin)); };
  std::string line_repository;
  std::size_t label_begin = 0;
  for (std::size_t index = 0; index < hashes.size(); ++index) {
    const HashInText& first = hashes[index];
    const HashInText* hash = &first;
    std::string before(text.substr(label_begin, first.begin - label_begin));
    const HashInText* next = index + 1 < hashes.size() ? &hashes[index + 1] : nullptr;
    const std::string_view between = next != nullptr ? text.substr(first.end, next->begin - first.end) : "";
    if (next != nullptr && (says("range", between) || (between == " and " && says("start_of_range", before)))) {
      if (!says("ops_repository", before) && !says("other_repository", before)) {
        findings.last_good.offer(digits(first), Directness::incidental);
        findings.commit.offer(digits(*next), Directness::incidental);
      }
      label_begin = hashes[++index].end;
      continue;
    }
    if (next != nullptr && digits(*next).starts_with(digits(first)) && between.ends_with('/')) {
      hash = &hashes[++index];  // A link's text, then its address.
      before += between;
    }
    std::string label = label_of(before, text.substr(hash->end));
    if (label_begin == 0) {
      const bool has_counterpart = next != nullptr && (is_good_or_bad(before) || trim(between).starts_with('('));
      line_repository = has_counterpart ? foreign_repository_in(label) : "";
    } else if (!line_repository.empty() && !contains(before, ". ") && goes_with_first_hash(label)) {
      label.insert(0, line_repository + " ");
    } else {
      line_repository.clear();
    }
    assign_role(digits(*hash), label, context, findings);
    label_begin = hash->end;
  }
  return !hashes.empty();
}

void read_logged_hashes(std::string_view text, std::string_view line_above, ReportFindings& findings) {
  if (const auto checkout = report_words("logged_checkout").find(text)) {
    findings.commit.offer(lower(first_group(*checkout)), Directness::incidental);
  } else if (const auto version = report_words("logged_version").find(text)) {
    findings.commit.offer(lower(first_group(*version)), Directness::printed);
  } else if (says("logged_label", text) || says("asks_git_for_head", line_above)) {
    read_hashes(text, "", findings);
  }
}

}  // namespace nightfix
