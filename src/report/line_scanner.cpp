#include "report/line_scanner.hpp"

#include <cstdint>
#include <cstring>

#include "report/limits.hpp"
#include "util/interrupt.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kBlockBytes = 256 * report_limits::kKiB;  // Stays in the processor's cache.

std::size_t count_newlines(std::string_view text) {
  // Byte-wide sums over a fixed length vectorise several times better than std::count.
  constexpr std::size_t kStride = 240;
  std::size_t total = 0;
  for (; text.size() >= kStride; text.remove_prefix(kStride)) {
    std::uint8_t sum = 0;
    for (std::size_t index = 0; index < kStride; ++index) {
      sum += text[index] == '\n' ? 1 : 0;
    }
    total += sum;
  }
  return total + static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

/// Where the line that holds `position` starts.
std::size_t line_start(std::string_view text, std::size_t position) {
  const auto* newline = static_cast<const char*>(memrchr(text.data(), '\n', position));
  return newline == nullptr ? 0 : static_cast<std::size_t>(newline - text.data()) + 1;
}

class BlockScanner {
 public:
  BlockScanner(LiteralSet& literals, LineConsumer& consumer) : literals_(literals), consumer_(consumer) {}

  void scan(std::string_view block) {
    std::optional<std::vector<std::size_t>> hits;
    for (std::size_t position = 0; position < block.size();) {
      if (!consumer_.wants_next_line()) {
        if (!hits) {
          hits = literals_.positions_in(block);
        }
        const auto hit = std::lower_bound(hits->begin(), hits->end(), position);
        const std::size_t resume = hit == hits->end() ? block.size() : line_start(block, *hit);
        skip(block.substr(position, resume - position));
        if (hit == hits->end()) {
          return;
        }
        position = resume;
      }
      position += hand_over(block.substr(position));
    }
  }

 private:
  void skip(std::string_view lines) {
    if (!lines.empty()) {
      number_ += count_newlines(lines);
      last_skipped_ = lines.substr(line_start(lines, lines.size() - 1), report_limits::kKiB);
    }
  }

  std::size_t hand_over(std::string_view lines) {
    if (!last_skipped_.empty()) {
      consumer_.take_last_skipped(number_ - 1, last_skipped_);
      last_skipped_.clear();
    }
    const std::string_view line = lines.substr(0, lines.find('\n'));
    consumer_.take(number_, line);
    number_ += line.size() < lines.size() ? 1 : 0;
    return line.size() + 1;
  }

  LiteralSet& literals_;
  LineConsumer& consumer_;
  std::size_t number_ = 1;
  std::string last_skipped_;
};

/// Where to cut a block that has no line end: between words, if there are any.
std::size_t piece_end(std::string_view block) {
  const std::size_t tail = block.size() - 4 * report_limits::kKiB;
  for (const char separator : {'\r', ' '}) {
    if (const std::size_t found = block.substr(tail).rfind(separator); found != std::string_view::npos) {
      return tail + found + 1;
    }
  }
  return block.size();
}

}  // namespace

void scan_lines(ByteStream& text, LiteralSet& literals, LineConsumer& consumer) {
  BlockScanner scanner(literals, consumer);
  // Left uninitialised, so that a small text touches few of its pages.
  const auto storage = std::make_unique_for_overwrite<std::array<char, kBlockBytes>>();
  auto& buffer = *storage;
  std::size_t kept = 0;
  std::size_t unbroken_bytes = 0;
  while (true) {
    throw_if_interrupted();
    const std::string_view block(buffer.data(), kept + text.read(buffer.data() + kept, buffer.size() - kept));
    if (block.size() < buffer.size()) {
      scanner.scan(block);
      return;
    }
    std::size_t end = line_start(block, block.size());
    unbroken_bytes = end == 0 ? unbroken_bytes + block.size() - kept : 0;
    if (unbroken_bytes > report_limits::kLineBytes) {
      report_limits::refuse("a line is longer than " + report_limits::in_mib(report_limits::kLineBytes));
    }
    end = end == 0 ? piece_end(block) : end;
    scanner.scan(block.substr(0, end));
    kept = block.size() - end;
    std::memmove(buffer.data(), buffer.data() + end, kept);
  }
}

}  // namespace nightfix
