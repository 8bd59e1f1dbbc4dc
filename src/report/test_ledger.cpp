#include "report/test_ledger.hpp"

#include <set>

#include "report/id_spelling.hpp"
#include "report/limits.hpp"
#include "report/text_pattern.hpp"

namespace nightfix {
namespace {

/// Past this much text, further tests keep the first line of their error and no traceback.
constexpr std::size_t kDetailBudget = 16 * report_limits::kMiB;
/// A pass is remembered for a test not yet seen only while the ledger is this small.
constexpr std::size_t kRememberedPasses = 5000;
/// How many namesakes are compared, which keeps the time linear when thousands share a name.
constexpr std::size_t kNamesakes = 32;

std::string_view file_name_of(const TestId& test) {
  return std::string_view(test.file).substr(test.file.rfind('/') + 1);
}

std::array<std::size_t, 3> bucket_keys(const TestId& test) {
  const std::hash<std::string_view> hash;
  const std::size_t name = hash(test.name.empty() && test.class_name.empty() ? file_name_of(test) : test.name);
  const std::size_t with_class = name * 31 + hash(test.class_name);
  return {with_class * 31 + hash(test.file), with_class, name};
}

bool can_be_one_test(const Sighting& left, const Sighting& right) {
  const TestId& one = left.failure.test;
  const TestId& other = right.failure.test;
  if (one.name != other.name) {
    return false;
  }
  if (one.class_name != other.class_name) {
    // A runner spells ids in full, so its function is never another line's method.
    const Sighting& classless = one.class_name.empty() ? left : right;
    const bool is_function = classless.claim == Claim::failed && !classless.failure.test.file.empty();
    if (one.name.empty() || !classless.failure.test.class_name.empty() || is_function) {
      return false;
    }
  }
  return one.file.empty() || other.file.empty() || same_test_file(one.file, other.file) ||
         (left.file_is_guess != right.file_is_guess && !one.name.empty());
}

void complete_spelling(Sighting& known, const Sighting& more) {
  TestId& test = known.failure.test;
  const std::string& file = more.failure.test.file;
  if (test.class_name.empty()) {
    test.class_name = more.failure.test.class_name;
  }
  if (file.empty()) {
    return;
  }
  if (!test.file.empty() && same_test_file(test.file, file)) {
    test.file = file.size() > test.file.size() ? file : test.file;
    known.file_is_guess = known.file_is_guess && more.file_is_guess;
  } else if (test.file.empty() || known.file_is_guess) {
    test.file = file;
    known.file_is_guess = more.file_is_guess;
  }
}

/// The file of the outermost frame that runs the test's own def.
std::string file_in_traceback(const FailedTest& failure) {
  static const TextPattern kFrame(R"re(File "([^"]+\.py)", line \d+,? in (test\w*))re");
  std::string_view rest = failure.traceback;
  while (const auto frame = kFrame.consume(rest)) {
    if (failure.test.name.starts_with((*frame)[2]) && contains(test_file_path((*frame)[1]), "test_")) {
      return test_file_path((*frame)[1]);
    }
  }
  return "";
}

/// A whole file or class says nothing new beside a test of its own, nor a filter beside a test that it selects.
void drop_covered(std::vector<Sighting>& failures) {
  std::set<std::string, std::less<>> files_and_classes;
  std::string sure_names;
  for (const Sighting& seen : failures) {
    const TestId& test = seen.failure.test;
    if (!test.name.empty()) {
      files_and_classes.insert({std::string(file_name_of(test)), test.class_name});
      sure_names += seen.claim > Claim::loose && sure_names.size() < report_limits::kMiB ? test.name + " " : "";
    }
  }
  std::erase_if(failures, [&](const Sighting& seen) {
    const TestId& test = seen.failure.test;
    if (test.name.empty()) {
      return seen.claim != Claim::failed &&
             files_and_classes.contains(test.class_name.empty() ? file_name_of(test) : test.class_name);
    }
    return seen.claim <= Claim::loose && test.class_name.empty() &&
           (contains(sure_names, test.name) || files_and_classes.contains(test.name + ".py"));
  });
}

}  // namespace

std::optional<TestLedger::Index> TestLedger::find(const Sighting& sighting) const {
  for (const std::size_t key : bucket_keys(sighting.failure.test)) {
    const auto bucket = buckets_.find(key);
    if (bucket == buckets_.end()) {
      continue;
    }
    std::optional<Index> best;
    const std::vector<Index>& namesakes = bucket->second;
    for (std::size_t at = namesakes.size() - std::min(namesakes.size(), kNamesakes); at < namesakes.size(); ++at) {
      const Entry& entry = entries_[namesakes[at]];
      if (can_be_one_test(entry.seen, sighting) && (!best || entry.is_open() || !entries_[*best].is_open())) {
        best = namesakes[at];
      }
    }
    if (best) {
      return best;
    }
  }
  return std::nullopt;
}

void TestLedger::index_entry(Index index) {
  for (const std::size_t key : bucket_keys(test_at(index))) {
    std::vector<Index>& bucket = buckets_[key];
    if (bucket.empty() || bucket.back() < index) {
      bucket.push_back(index);
    }
  }
}

TestLedger::Index TestLedger::note(Sighting sighting) {
  const Index index = find(sighting).value_or(entries_.size());
  if (index == entries_.size()) {
    if (index == report_limits::kTests) {
      report_limits::refuse("the report names more than " + std::to_string(report_limits::kTests) + " tests");
    }
    entries_.emplace_back().seen.failure.test.name = sighting.failure.test.name;
  }
  Entry& entry = entries_[index];
  complete_spelling(entry.seen, sighting);
  index_entry(index);
  if (sighting.claim == Claim::failed && entry.cleared == Claim::failed) {
    entry.cleared = Claim::hint;  // It failed again after its pass.
  }
  const bool tells_more = entry.seen.line.text.empty() ||
                          sighting.failure.error.size() > entry.seen.failure.error.size() ||
                          (!sighting.failure.error.empty() && !contains(entry.seen.line.text, " - "));
  if (tells_more && sighting.claim > Claim::hint && !sighting.line.text.empty()) {
    entry.seen.line = std::move(sighting.line);
  }
  entry.seen.claim = std::max(entry.seen.claim, sighting.claim);
  describe(index, std::move(sighting.failure));
  return index;
}

void TestLedger::describe(Index index, FailedTest details) {
  FailedTest& known = entries_[index].seen.failure;
  if (detail_bytes_ > kDetailBudget) {
    details.error = shorten(first_line(details.error), 200);
    details.traceback = std::string();
  }
  if (details.error.size() > known.error.size()) {
    detail_bytes_ += details.error.size() - known.error.size();
    known.error = details.error;
  }
  if (known.traceback.empty()) {
    detail_bytes_ += details.traceback.size();
    known.traceback = details.traceback;
  }
  known.variables.merge(details.variables);
}

void TestLedger::clear(const TestId& test, Claim claim) {
  const Sighting sighting{.failure = {.test = test}, .claim = claim};
  auto index = find(sighting);
  if (!index && (entries_.size() < kRememberedPasses || claim >= Claim::listed)) {
    index = note({.failure = {.test = test}});
  }
  if (index) {
    entries_[*index].cleared = std::max(entries_[*index].cleared, claim);
  }
}

void TestLedger::withdraw_unless_accused(const TestId& test) {
  const auto index = find({.failure = {.test = test}});
  if (!index || entries_[*index].seen.claim < Claim::loose) {
    clear(test, Claim::listed);
  }
}

void TestLedger::share_error(const FailedTest& details) {
  for (Index index = 0; index < entries_.size(); ++index) {
    if (entries_[index].is_open() && entries_[index].seen.failure.error.empty()) {
      describe(index, details);
    }
  }
}

bool TestLedger::any_open(Claim least) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.is_open() && entry.seen.claim >= least; });
}

std::vector<TestId> TestLedger::recovered() const {
  std::vector<TestId> tests;
  for (const Entry& entry : entries_) {
    if (!entry.is_open() && std::max(entry.seen.claim, entry.cleared) >= Claim::failed &&
        (entry.seen.claim >= Claim::failed || entry.cleared >= Claim::listed)) {
      tests.push_back(entry.seen.failure.test);
    }
  }
  return tests;
}

void TestLedger::complete_files() {
  std::unordered_map<std::string, std::string> file_by_class;
  std::unordered_map<std::string_view, std::string> files;
  for (const Entry& entry : entries_) {
    const TestId& test = entry.seen.failure.test;
    if (!test.file.empty()) {
      std::string& longest = files[file_name_of(test)];
      longest = test.file.size() > longest.size() ? test.file : longest;
      std::string& of_class = file_by_class.try_emplace(test.class_name, test.file).first->second;
      of_class = same_test_file(of_class, test.file) ? of_class : "";
    }
  }
  for (Entry& entry : entries_) {
    TestId& test = entry.seen.failure.test;
    if (test.file.empty() && entry.is_open() && test.name.starts_with("test")) {
      test.file = test.class_name.empty() ? "" : file_by_class[test.class_name];
      test.file = test.file.empty() && files.size() == 1 ? files.begin()->second : test.file;
      test.file = test.file.empty() ? file_in_traceback(entry.seen.failure) : test.file;
      entry.seen.file_is_guess = true;
    }
  }
}

void TestLedger::absorb(TestLedger other) {
  other.complete_files();
  const bool has_subject = other.any_open(Claim::subject);
  for (Entry& entry : other.entries_) {
    if (!entry.is_open() || (has_subject && entry.seen.claim < Claim::certain)) {
      entry.seen.claim = Claim::hint;
    }
    entry.cleared = Claim::hint;
    entry.seen.claim = std::min(entry.seen.claim, Claim::certain);
  }
  if (entries_.empty()) {
    *this = std::move(other);
    return;
  }
  for (Entry& entry : other.entries_) {
    if (entry.is_open()) {
      note(std::move(entry.seen));
    }
  }
}

std::vector<Sighting> TestLedger::take_failures(bool trust_mentions) {
  const Claim least = trust_mentions && !has_failures() ? Claim::mentioned : Claim::loose;
  buckets_ = {};
  std::vector<Sighting> failures;
  failures.reserve(entries_.size());
  for (; !entries_.empty(); entries_.pop_front()) {
    if (entries_.front().is_open() && entries_.front().seen.claim >= least) {
      failures.push_back(std::move(entries_.front().seen));
    }
  }
  drop_covered(failures);
  return failures;
}

}  // namespace nightfix
