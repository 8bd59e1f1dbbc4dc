#include "report/list_reader.hpp"

#include "report/prose_reader.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLinesBetweenItems = 6;
constexpr std::size_t kLongestHeading = 200;
constexpr std::size_t kDeepestHeading = 6;

/// Whether nothing but punctuation and "and" stands between the tests.
bool is_enumeration(std::string_view text, const std::vector<FoundTest>& tests) {
  static const TextPattern kJoint(R"(^(?:[\s,;'"\[\]()]|and|or)*$)");
  return std::adjacent_find(tests.begin(), tests.end(), [&](const FoundTest& left, const FoundTest& right) {
           return !kJoint.found_in(text.substr(left.end, right.begin - left.end));
         }) == tests.end();
}

}  // namespace

ListReader::Item ListReader::item_of(std::string_view text) {
  static const TextPattern kBox(R"(^\[([ xX])\]\s*)");
  Item item{.text = text};
  item.has_bullet = report_words("bullet").consume(item.text).has_value();
  if (const auto box = item.text.starts_with('[') ? kBox.consume(item.text) : std::nullopt) {
    item.has_bullet = true;
    item.is_ticked = (*box)[1] != " ";
    item.status = item.is_ticked ? Gist::neutral : Gist::failing;
  }
  if (!test_at_start(item.text)) {
    if (const auto status = report_words("status_in_front").consume(item.text)) {
      item.status = status_at_start((*status)[0]);
    }
  }
  item.text.remove_prefix(std::min(item.text.size(), item.text.find_first_not_of("'\"[ ")));
  return item;
}

void ListReader::flush_group() {
  if (const auto group = std::exchange(empty_group_, std::nullopt)) {
    note_by_gist(group->first, group->second, group->first.claim, findings_);
  }
}

void ListReader::enter_group(Sighting group, Gist gist) {
  TestId& test = group.failure.test;
  if (test.file.empty() && group_.class_name.empty()) {
    empty_group_.reset();  // The file only led to this class.
  }
  flush_group();
  test.file = test.file.empty() ? group_.file : test.file;
  group_ = test;
  if (!test.file.empty()) {
    empty_group_.emplace(std::move(group), gist);
  }
}

TestId ListReader::in_group(TestId test) {
  if (!test.file.empty()) {
    flush_group();
    return test;
  }
  empty_group_.reset();
  test.file = group_.file;
  test.class_name = test.class_name.empty() ? group_.class_name : test.class_name;
  return test;
}

void ListReader::flush_form() {
  const std::vector<RecordField> form = std::exchange(form_, {});
  if (std::any_of(form.begin(), form.end(),
                  [](const RecordField& field) { return field.label.role == FieldLabel::Role::name; })) {
    empty_group_.reset();
    std::vector<RecordField> fields = form;
    fields.push_back({.label = {.text = {}, .role = FieldLabel::Role::class_name}, .value = group_.class_name});
    fields.push_back({.label = {.text = {}, .role = FieldLabel::Role::file}, .value = group_.file});
    read_record(fields, gist_, form_line_, findings_);
  }
}

/// "File: ...", "Class: ...", "Test: ..." and "Error: ...", in any order.
bool ListReader::read_field(std::string_view text, const ReportLine& line) {
  static const TextPattern kField(R"(^\|? *([A-Za-z][\w ]{2,24}?) *(?::\s|[|=\t]) *(.+?)[ |,]*$)");
  const auto parts = kField.find(text);
  if (!parts || !says("form_label", (*parts)[1])) {
    return false;
  }
  RecordField field{.label = FieldLabel::of((*parts)[1]), .value = std::string((*parts)[2])};
  const std::vector<TestId> tests = field.label.is_part_of_test() ? tests_in_field(field) : std::vector<TestId>();
  if (field.label.is_part_of_test() ? tests.empty() : form_.empty()) {
    return false;
  }
  const bool is_named = !tests.empty() && !tests.front().name.empty();
  field.label.role = is_named ? FieldLabel::Role::name : field.label.role;
  if (std::any_of(form_.begin(), form_.end(),
                  [&](const RecordField& kept) { return kept.label.role == field.label.role; })) {
    flush_form();
  }
  if (is_named) {
    form_line_ = quoted_line(line.number, line.text);
  } else if (!tests.empty()) {
    TestId owner = tests.front();
    const bool class_came_first = std::any_of(
        form_.begin(), form_.end(), [](auto& kept) { return kept.label.role == FieldLabel::Role::class_name; });
    owner.class_name = owner.class_name.empty() && class_came_first ? group_.class_name : owner.class_name;
    enter_group({.failure = {.test = owner}, .claim = Claim::mentioned}, Gist::neutral);
  }
  form_.push_back(std::move(field));
  return true;
}

bool ListReader::read_item(const Item& item, const ReportLine& line, bool in_log) {
  const std::vector<FoundTest> tests = find_tests(item.text);
  if (tests.empty() || tests.front().begin > 0) {
    return false;
  }
  // An error may itself name tests, so it is cut off first.
  std::string_view text = item.text;
  std::string_view error;
  if (const auto raised = report_words("error_after_item").find(text)) {
    error = text.substr(static_cast<std::size_t>((*raised)[1].data() - text.data()));
    text = text.substr(0, static_cast<std::size_t>((*raised)[0].data() - text.data()));
  }
  const std::vector<FoundTest> own = error.empty() ? tests : find_tests(text);
  if (own.empty() || !is_enumeration(text, own)) {
    return false;
  }
  const std::string_view remark = trim(text.substr(own.back().end));
  const bool is_case = case_line_test(text).has_value();
  const bool is_plain = !item.has_bullet && item.status == Gist::neutral && !is_case;
  if (line.is_title && item.status == Gist::neutral ? item.text.size() > own.back().end
                                                    : is_plain && says("sentence_goes_on", remark)) {
    return false;
  }
  Gist gist = item.status;
  if (gist == Gist::neutral && !remark.empty() && (!is_case || status_at_start(remark) != Gist::neutral)) {
    gist = gist_of_remark(remark, error.empty() ? gist_ : Gist::failing);
  }
  const bool is_marked = gist != Gist::neutral || !error.empty();
  findings_.says_passed = findings_.says_passed || gist == Gist::passing;
  gist = gist == Gist::neutral ? gist_ : gist;
  const Claim unmarked = in_log && !item.has_bullet && !is_case && !is_marked ? Claim::hint : Claim::bare;
  for (const std::string_view mark : {"- ", ": ", "\u2013 ", "\u2014 "}) {
    if (error.empty() && remark.starts_with(mark)) {
      error = remark.substr(mark.size());
    }
  }
  details_.close();
  for (const FoundTest& found : own) {
    Sighting sighting{.failure = {.test = found.test, .error = std::string(error)},
                      .claim = unmarked,
                      .line = quoted_line(line.number, line.text)};
    if (item.is_ticked && item.status != Gist::failing) {
      findings_.tests.clear(in_group(found.test), Claim::listed);
      findings_.has_withdrawn = true;
    } else if (found.test.name.empty() && !is_case) {
      // "file.py ..F.." is pytest's progress, and "file.py (3 tests)" a heading.
      const bool is_alone = remark.empty() || is_marked;
      sighting.claim = is_alone ? unmarked : std::min(unmarked, Claim::mentioned);
      enter_group(std::move(sighting), is_alone || gist == Gist::passing ? gist : Gist::neutral);
    } else {
      sighting.failure.test = in_group(found.test);
      if (gist == Gist::passing && !in_log) {
        sentences_.remember_if_fixed(sighting.failure.test, remark);
      }
      if (const auto index = note_by_gist(std::move(sighting), gist, unmarked, findings_)) {
        details_.expect_error_for(*index);
      }
    }
  }
  if (!in_log || is_case || gist != Gist::neutral) {
    lines_wanted_ = kLinesBetweenItems;
  }
  return true;
}

/// "[Linux] test_a" or "BMG: test_a", under a heading.
bool ListReader::read_labelled_item(const Item& item, const ReportLine& line) {
  Item rest = item;
  const auto label = report_words("label_of_item").consume(rest.text);
  if (!label || says("aside", (*label)[0]) || says("exception", item.text)) {
    return false;
  }
  const Gist own = gist_of((*label)[0]);
  const auto test = test_at_start(rest.text);
  if (!test || (own != Gist::neutral && own != gist_)) {
    return false;
  }
  // A label may be a module's name, but not a test's.
  if (const auto leading = test_at_start(item.text); leading && is_surely_a_test(leading->test)) {
    return false;
  }
  const std::vector<FoundTest> tests = find_tests(rest.text);
  return !tests.empty() &&
         (is_surely_a_test(tests.front().test) || (item.has_bullet && !tests.front().test.name.empty())) &&
         read_item(rest, line, false);
}

/// In a list of failures, a line's first test is the item, whatever words go with it.
bool ListReader::read_worded_item(const Item& item, const ReportLine& line) {
  const std::vector<FoundTest> tests = tests_in_words(item.text);
  if (tests.empty() || tests.front().test.name.empty() || item.is_ticked || item.status == Gist::passing) {
    return false;
  }
  const FoundTest& first = tests.front();
  const bool is_item = first.begin == 0 ? !starts_paragraph(line) || !first.test.class_name.empty()
                                        : item.has_bullet && is_surely_a_test(first.test) &&
                                              !says("aside", item.text.substr(0, first.begin));
  if (!is_item || (details_.is_open() && !item.has_bullet && !is_surely_a_test(first.test)) ||
      is_said_to_pass(item.text, tests, 0)) {
    return false;
  }
  details_.expect_error_for(findings_.tests.note({.failure = {.test = in_group(first.test)},
                                                  .claim = gist_ == Gist::failing ? Claim::listed : Claim::bare,
                                                  .line = quoted_line(line.number, line.text)}));
  lines_wanted_ = kLinesBetweenItems;
  return true;
}

bool ListReader::starts_paragraph(const ReportLine& line) const {
  return has_items_ && after_blank_ && !line.text.starts_with(' ') && !report_words("bullet").found_in(line.text);
}

void ListReader::read_heading(std::string_view text, const ReportLine& line, bool in_log, bool names_only_a_file) {
  const std::string_view whole = trim(line.text);
  const bool is_marked = whole.starts_with('#') || contains(whole, "<summary");
  const Gist gist = text.size() <= kLongestHeading && !names_only_a_file ? gist_of(text) : Gist::neutral;
  const bool is_heading = is_marked || text.ends_with(':') || (gist != Gist::neutral && says("heading", text));
  if (!is_heading) {
    // Errors and job names stand between the items of a list, but a new paragraph ends it.
    if (in_log || starts_paragraph(line)) {
      end_list();
    }
    return;
  }
  // A title speaks of the whole report, and an exception's text of nothing below it.
  const bool heads_nothing =
      (line.is_title && !text.ends_with(':')) || (in_log && details_.is_open() && !says("heading_in_log", text));
  const HeadingOutline::Heading heading{
      .gist = heads_nothing ? Gist::neutral : gist,
      .level = in_log ? 0 : std::min(whole.find_first_not_of('#'), kDeepestHeading),
      .may_inherit = !heads_nothing && !in_log && (names_only_a_file || !says("heading_of_new_part", text)),
      .is_marked = is_marked,
      .names_only_a_file = names_only_a_file};
  const Gist below = outline_.enter(heading, gist_, has_items_);
  end_list();
  gist_ = below;
  lines_wanted_ = gist_ == Gist::neutral ? 0 : kLinesBetweenItems;
}

void ListReader::end_list() {
  flush_form();
  flush_group();
  group_ = {};
  gist_ = Gist::neutral;
  has_items_ = false;
  lines_wanted_ = 0;
}

void ListReader::close() {
  sentences_.flush();
  end_list();
}

/// A command, a sentence or a heading. True if it is an item after all.
bool ListReader::read_other_line(const Item& item, std::string_view text, const ReportLine& line, bool in_log) {
  const bool is_passing = gist_ == Gist::passing || item.status == Gist::passing;
  const Claim commanded = is_passing || (in_log && !text.starts_with('$')) ? Claim::hint : Claim::loose;
  if (read_test_command(text, commanded, findings_)) {
    lines_wanted_ = commanded == Claim::loose ? kLinesBetweenItems : lines_wanted_;
    return false;
  }
  if (in_log) {
    read_heading(text, line, in_log);
    return false;
  }
  if (gist_ != Gist::neutral && read_labelled_item(item, line)) {
    return true;
  }
  const bool is_in_list = gist_ == Gist::failing ||
                          (gist_ == Gist::neutral && item.has_bullet && !line.is_title && test_at_start(item.text));
  const bool is_item = is_in_list && read_worded_item(item, line);
  sentences_.read(text, line);
  const std::vector<FoundTest> tests = tests_in_words(text);
  if (tests.empty()) {
    read_heading(text, line, in_log);
  } else if (tests.size() == 1 && tests[0].test.name.empty()) {
    const std::string words = std::string(text.substr(0, tests[0].begin)).append(text.substr(tests[0].end));
    read_heading(text, line, in_log, says("only_names_a_file", words));
    group_ = text.ends_with(':') ? tests[0].test : group_;
  } else if (!is_item && starts_paragraph(line)) {
    end_list();
  }
  return is_item;
}

bool ListReader::read(const ReportLine& line, bool in_log) {
  lines_wanted_ -= lines_wanted_ > 0 ? 1 : 0;
  const std::string plain = without_markup(line.text);
  const std::string_view text = trim(plain);
  if (text.size() < 2 || trim(line.text).starts_with("```") ||
      text.find_first_not_of("-=_*") == std::string_view::npos) {
    after_blank_ = after_blank_ || line.text.empty();
    sentences_.flush();
    flush_form();
    return false;
  }
  const Item item = item_of(text);
  if (!in_log && !item.has_bullet && item.status == Gist::neutral && sentences_.continue_with(text, line)) {
    if (tests_in_words(text).empty()) {
      read_heading(text, line, in_log);
    }
    return false;
  }
  sentences_.flush();
  const bool is_field = !in_log && read_field(item.text, line);
  if (!is_field) {
    flush_form();
  }
  const bool is_item = is_field || read_item(item, line, in_log) || read_other_line(item, text, line, in_log);
  has_items_ = has_items_ || is_item;
  after_blank_ = false;
  return is_item;
}

}  // namespace nightfix
