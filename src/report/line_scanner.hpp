#pragma once

#include <string_view>

#include "report/byte_stream.hpp"
#include "report/literal_set.hpp"

namespace nightfix {

class LineConsumer {
 public:
  LineConsumer() = default;
  LineConsumer(const LineConsumer&) = delete;
  LineConsumer& operator=(const LineConsumer&) = delete;
  virtual ~LineConsumer() = default;

  /// A very long line comes in pieces that share a number.
  virtual void take(std::size_t number, std::string_view line) = 0;
  /// Lines were skipped, and this is the last of them.
  virtual void take_last_skipped(std::size_t number, std::string_view line) = 0;
  virtual bool wants_next_line() const = 0;
};

/// Hands over each line that holds one of the literals or that the consumer wants, in constant memory.
/// Skipping all other lines unread is what makes a long log fast.
void scan_lines(ByteStream& text, LiteralSet& literals, LineConsumer& consumer);

}  // namespace nightfix
