#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace nightfix {

/// Bytes that are read once, from a file, an archive member or memory.
class ByteStream {
 public:
  /// Fills the start of the buffer and returns how much of it; 0 at the end.
  using Source = std::function<std::size_t(char* buffer, std::size_t size)>;

  explicit ByteStream(Source source) : source_(std::move(source)) {}
  /// The bytes must outlive the stream.
  static ByteStream over(std::string_view bytes);

  /// The next `size` bytes, or all that are left, without consuming them. Valid until the next call.
  std::string_view peek(std::size_t size);
  /// Consumes bytes that peek has returned.
  void skip(std::size_t size) { taken_ += size; }
  /// Fills the buffer unless the stream ends first.
  std::size_t read(char* buffer, std::size_t size);
  /// All that is left. Refuses more than `limit` bytes of `what`.
  std::string read_all(std::size_t limit, const std::string& what);

 private:
  Source source_;
  std::string ahead_;
  std::size_t taken_ = 0;
};

/// The stream as UTF-8 without a byte order mark. The mark names the encoding; without one it is UTF-8 already.
struct DecodedText {
  ByteStream text;
  bool had_mark = false;
};
DecodedText decode_text(ByteStream& bytes);

}  // namespace nightfix
