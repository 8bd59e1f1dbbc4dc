#include "report/json_reader.hpp"

#include <istream>

#include "report/id_search.hpp"
#include "report/job_summary.hpp"
#include "report/limits.hpp"
#include "report/result_record.hpp"
#include "report/text_reader.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kFieldsOfAnObject = 64;

/// Lets the JSON parser take from the stream only what it uses.
class JsonInput : public std::streambuf {
 public:
  explicit JsonInput(ByteStream& text) : text_(text) {}

  /// Gives the stream back, at the first byte not parsed.
  void release() {
    text_.skip(static_cast<std::size_t>(gptr() - eback()));
    setg(nullptr, nullptr, nullptr);
  }

  std::size_t bytes_in_token = 0;

 protected:
  int_type underflow() override {
    throw_if_interrupted();
    release();
    block_ = text_.peek(4 * report_limits::kKiB);
    if ((bytes_in_token += block_.size()) > report_limits::kTokenBytes) {
      report_limits::refuse("a JSON string is larger than " + report_limits::in_mib(report_limits::kTokenBytes));
    }
    setg(block_.data(), block_.data(), block_.data() + block_.size());
    return block_.empty() ? traits_type::eof() : traits_type::to_int_type(block_.front());
  }

 private:
  ByteStream& text_;
  std::string block_;
};

/// Each object is a record, as a table's row is, and each key above it a heading.
class JsonRecords : public nlohmann::json_sax<Json> {
 public:
  JsonRecords(JsonInput& input, EvidenceRules& rules, ReportFindings& findings)
      : input_(input), rules_(rules), findings_(findings) {}

  bool null() override { return scalar(""); }
  bool boolean(bool value) override {
    const Gist key = gist_of(label_.text);
    return scalar(key == Gist::neutral || !value ? "" : label_.text);
  }
  bool number_integer(number_integer_t /*value*/) override { return scalar(""); }
  bool number_unsigned(number_unsigned_t value) override {
    if (levels_.size() <= 2 && says("key_of_failure_count", label_.text)) {
      findings_.stated_failures = std::max<std::size_t>(findings_.stated_failures, value);
    }
    return scalar("");
  }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return scalar(""); }
  bool string(string_t& value) override { return scalar(value); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(false); }
  bool start_array(std::size_t /*size*/) override { return enter(true); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*why*/) override {
    return false;
  }

  bool key(string_t& name) override {
    key_is_test_ =
        (contains(name, "::") || contains(name, ".") || !says("column_like_a_test", name)) && !find_tests(name).empty();
    label_ = key_is_test_ ? FieldLabel() : label_for(name);
    key_ = name;
    return true;
  }

  void leave_all() {
    while (!levels_.empty()) {
      leave();
    }
  }

 private:
  struct Level {
    bool is_array = false;
    Gist gist = Gist::neutral;
    FieldLabel label;
    std::vector<RecordField> fields;
  };

  const FieldLabel& label_for(const std::string& key) {
    if (labels_.size() > 1000) {
      labels_.clear();
    }
    const auto known = labels_.find(key);
    return known != labels_.end() ? known->second : labels_.emplace(key, FieldLabel::of(key)).first->second;
  }

  bool enter(bool is_array) {
    if (levels_.size() >= report_limits::kMarkupDepth) {
      report_limits::refuse("JSON is nested more than " + std::to_string(report_limits::kMarkupDepth) + " deep");
    }
    input_.bytes_in_token = 0;
    Level level{.is_array = is_array,
                .gist = label_.is_earlier ? Gist::passing : gist_of(label_.text),
                .label = label_,
                .fields = {}};
    if (!levels_.empty()) {
      level.gist = level.gist == Gist::neutral ? levels_.back().gist : level.gist;
      level.label = levels_.back().is_array ? levels_.back().label : level.label;
    }
    if (key_is_test_) {
      level.fields.push_back({.label = {}, .value = key_});
    }
    levels_.push_back(std::move(level));
    key_is_test_ = false;
    label_ = {};
    return true;
  }

  /// The file and class that outer objects give to the tests inside them.
  void record(std::vector<RecordField> fields, Gist gist) {
    // NOLINTNEXTLINE(modernize-loop-convert): clang-tidy 14 cannot parse the reverse view that it asks for
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      for (const RecordField& field : level->fields) {
        if (field.label.role == FieldLabel::Role::file || field.label.role == FieldLabel::Role::class_name ||
            field.label.text.empty()) {
          fields.push_back(field);
        }
      }
    }
    read_record(fields, gist, {}, findings_);
  }

  bool scalar(const std::string& value) {
    input_.bytes_in_token = 0;
    if (levels_.empty()) {
      return true;
    }
    Level& level = levels_.back();
    findings_.run_url.offer(run_url_in(value), Directness::labelled);
    if (level.is_array || key_is_test_) {
      record({{.label = {}, .value = key_is_test_ ? key_ : value}, {.label = {}, .value = key_is_test_ ? value : ""}},
             level.gist);
    } else if (says("key_of_text", label_.text)) {
      ByteStream text = ByteStream::over(value);
      read_report_text(text, label_.text == "body" ? title_ : "", rules_, findings_);
    } else if (!value.empty() && level.fields.size() < kFieldsOfAnObject && !says("key_to_ignore", label_.text)) {
      title_ = label_.text == "title" ? value : title_;
      if (levels_.size() == 1 && label_.role == FieldLabel::Role::error) {
        rules_.read(ReportLine::cleaned(1, first_line(value)), findings_);
      }
      level.fields.push_back({.label = label_, .value = value.substr(0, 64 * report_limits::kKiB)});
      level.fields.back().label.text.insert(0, level.label.text + " ");
    }
    key_is_test_ = false;
    label_ = {};
    return true;
  }

  bool leave() {
    input_.bytes_in_token = 0;
    Level level = std::move(levels_.back());
    levels_.pop_back();
    const auto is_about_test = [](const RecordField& field) {
      return field.label.is_part_of_test() || field.label.text.empty();
    };
    const bool is_part = !levels_.empty() && says("key_of_test_phase", level.label.text);
    if (is_part && std::none_of(level.fields.begin(), level.fields.end(),
                                [](auto& field) { return field.label.role == FieldLabel::Role::name; })) {
      // pytest's reports keep the error in objects of their own, one for each phase of a test.
      auto& outer = levels_.back().fields;
      std::erase_if(level.fields, is_about_test);
      level.fields.resize(std::min(level.fields.size(), kFieldsOfAnObject - std::min(kFieldsOfAnObject, outer.size())));
      outer.insert(outer.end(), level.fields.begin(), level.fields.end());
    } else if (!level.fields.empty() && !level.is_array) {
      read_outcome(level);
      record(std::move(level.fields), level.gist);
    }
    return true;
  }

  void read_outcome(const Level& level) {
    for (const RecordField& field : level.fields) {
      if (levels_.empty() && field.label.role == FieldLabel::Role::status) {
        const Gist gist = gist_of(replace_all(field.value, "_", " "));
        findings_.says_passed = findings_.says_passed || gist == Gist::passing;
      }
      if (level.gist == Gist::failing && says("key_of_job", field.label.text)) {
        findings_.add_failed_job(field.value, Directness::labelled);
      }
    }
  }

  JsonInput& input_;
  EvidenceRules& rules_;
  ReportFindings& findings_;
  std::vector<Level> levels_;
  std::map<std::string, FieldLabel> labels_;
  FieldLabel label_;
  std::string key_;
  std::string title_;
  bool key_is_test_ = false;
};

}  // namespace

void read_json_results(ByteStream& text, EvidenceRules& rules, ReportFindings& findings) {
  JsonInput input(text);
  std::istream stream(&input);
  JsonRecords records(input, rules, findings);
  for (std::string_view next = trim(text.peek(256)); next.starts_with('{') || next.starts_with('[');
       next = trim(text.peek(256))) {
    const bool is_whole = Json::sax_parse(stream, &records, Json::input_format_t::json, false);
    input.release();
    if (!is_whole) {
      records.leave_all();
      findings.warnings.emplace_back("the JSON breaks off, so failures may be missing");
      findings.says_failed = true;
      break;
    }
  }
  read_report_text(text, "", rules, findings);
}

}  // namespace nightfix
