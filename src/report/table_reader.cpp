#include "report/table_reader.hpp"

#include <csv.h>

#include "report/dates.hpp"
#include "report/hashes.hpp"
#include "report/id_search.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kMostColumns = 64;
constexpr std::size_t kLongestCsvRow = 65536;
constexpr char kAligned = ' ';

/// Nothing if the text ends inside quotes.
std::optional<Strings> csv_cells(const std::string& row, char separator) {
  struct Row {
    Strings cells;
    bool ended = false;
  } parsed;
  const auto on_cell = [](void* bytes, std::size_t size, void* context) {
    static_cast<Row*>(context)->cells.emplace_back(size == 0 ? "" : static_cast<const char*>(bytes), size);
  };
  const auto on_end = [](int /*terminator*/, void* context) { static_cast<Row*>(context)->ended = true; };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char byte) { return byte == ' ' ? 1 : 0; });
  csv_parse(&parser, (row + "\n").c_str(), row.size() + 1, on_cell, on_end, &parsed);
  csv_free(&parser);
  return parsed.ended ? std::optional(std::move(parsed.cells)) : std::nullopt;
}

std::optional<Strings> cells_of(std::string_view text, char separator) {
  if (separator != '|' && separator != kAligned) {
    return csv_cells(std::string(text), separator);
  }
  static const TextPattern kGap(R"( {2,})");
  std::string row = separator == kAligned ? kGap.replaced(trim(text), "|") : std::string(trim(text));
  row = replace_all(without_markup(row), "\\|", "\x01");
  Strings cells = split(std::string_view(row).substr(row.starts_with('|') ? 1 : 0), '|');
  for (std::string& cell : cells) {
    cell = replace_all(trim(cell), "\x01", "|");
  }
  return cells;
}

bool has_separator(std::string_view text, char separator) {
  return separator == kAligned ? contains(trim(text), "  ") : text.find(separator) != std::string_view::npos;
}

bool is_rule(std::string_view text) { return text.find_first_not_of("|-=+: \t,;") == std::string_view::npos; }

bool holds_data(const Strings& cells) {
  ReportFindings scratch;
  return std::any_of(cells.begin(), cells.end(), [&](const std::string& cell) {
    const auto tests = find_tests(cell);
    // "test_result" heads a column, unless it is spelled with its file or class.
    const bool is_label = tests.size() == 1 && tests[0].test.file.empty() && says("column_like_a_test", cell);
    return (!tests.empty() && !is_label) || read_hashes(cell, "", scratch);
  });
}

/// With a column for each night, only the last night's counts.
void mark_earlier_dates(std::vector<FieldLabel>& labels) {
  std::string latest;
  for (const FieldLabel& label : labels) {
    latest = std::max(latest, date_in(label.text));
  }
  for (FieldLabel& label : labels) {
    const std::string date = date_in(label.text);
    label.is_earlier = label.is_earlier || (!date.empty() && date < latest);
  }
}

}  // namespace

bool TableReader::start_table(std::string_view text, std::string_view heading) {
  for (const char separator : {'|', '\t', ',', ';', kAligned}) {
    if (!has_separator(text, separator) || (separator != '|' && !says("column_of_tests", text))) {
      continue;
    }
    const Strings cells = cells_of(text, separator).value_or(Strings());
    if (cells.size() < 2 || cells.size() > kMostColumns || holds_data(cells)) {
      continue;
    }
    std::vector<FieldLabel> labels;
    std::transform(cells.begin(), cells.end(), std::back_inserter(labels), FieldLabel::of);
    const auto known = std::count_if(labels.begin(), labels.end(), [](auto& label) {
      return label.role != FieldLabel::Role::other || says("column_of_failure_count", label.text);
    });
    const bool names_tests =
        std::any_of(labels.begin(), labels.end(), [](auto& label) { return label.is_part_of_test(); });
    if (separator == '|' || (names_tests && (known >= 2 || separator == '\t' || !contains(text, ", ")))) {
      mark_earlier_dates(labels);
      for (FieldLabel& label : labels) {
        label.text.append(" ").append(says("other_commit", heading) ? heading : "");
      }
      header_ = std::move(labels);
      separator_ = separator;
      return true;
    }
  }
  return false;
}

bool TableReader::read_row(const Strings& cells, const Evidence& line, Gist around) {
  std::vector<RecordField> fields;
  // Spaces cannot show an empty cell, so the header says nothing of a short row.
  const bool fits_header = !header_.empty() && (separator_ != kAligned || cells.size() >= header_.size());
  for (const std::string& cell : cells) {
    if (fields.size() < (fits_header ? header_.size() : kMostColumns)) {
      fields.push_back({.label = fits_header ? header_[fields.size()] : FieldLabel(), .value = cell});
    } else {
      fields.back().value += " " + cell;
    }
  }
  return !fields.empty() && read_record(fields, around, line, findings_);
}

bool TableReader::read(const ReportLine& line, Gist around, std::string_view heading) {
  // Terminals draw their tables with U+2502 and U+2503.
  const std::string text = open_row_ + replace_all(replace_all(line.text, "\u2502", "|"), "\u2503", "|");
  open_row_.clear();
  if (is_rule(text)) {
    if (text.empty() && (separator_ == '|' || separator_ == kAligned)) {
      header_.clear();
    }
    return !header_.empty();
  }
  if (!has_separator(text, separator_)) {
    header_.clear();
  }
  if (header_.empty()) {
    if (start_table(text, heading)) {
      return separator_ != '|';  // A line of prose may hold a bar too.
    }
    separator_ = contains(text, "\t") && !trim(text).starts_with('|') ? '\t' : '|';
    const bool is_row = separator_ == '\t'
                            ? contains(trim(text), "\t")
                            : trim(text).starts_with('|') ||
                                  (contains(text, " | ") && find_tests(text.substr(0, text.find(" | "))).size() == 1 &&
                                   !says("test_command", text));
    if (!is_row) {
      return false;
    }
  }
  const auto cells = cells_of(text, separator_);
  if (!cells) {
    open_row_ = text.size() < kLongestCsvRow && !header_.empty() ? text + "\n" : "";
    return !open_row_.empty();
  }
  if (cells->size() == 2 && FieldLabel::of(cells->front()).is_part_of_test() && find_tests(cells->front()).empty()) {
    return false;  // "Class | TestFoo" is one field of a form.
  }
  return read_row(*cells, quoted_line(line.number, line.text), around);
}

}  // namespace nightfix
