#include "report/byte_stream.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <memory>

#include "report/limits.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kStreamStep = 64 * report_limits::kKiB;

class ToUtf8 {
 public:
  ToUtf8(ByteStream& bytes, const char* encoding) : bytes_(bytes) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding, &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
  }

  std::size_t read(char* buffer, std::size_t size) {
    char* written = buffer;
    while (written == buffer && !ended_) {
      const std::string_view input = bytes_.peek(kStreamStep);
      const char* next = input.data();
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &written, buffer + size, &next, next + input.size(),
                     pivot_.begin(), &pivot_read_, &pivot_written_, pivot_.end(), 0, input.empty() ? 1 : 0, &status);
      bytes_.skip(static_cast<std::size_t>(next - input.data()));
      ended_ = status != U_BUFFER_OVERFLOW_ERROR && (input.empty() || status > U_ZERO_ERROR);
    }
    return static_cast<std::size_t>(written - buffer);
  }

 private:
  ByteStream& bytes_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_read_ = pivot_.begin();
  UChar* pivot_written_ = pivot_.begin();
  bool ended_ = false;
};

}  // namespace

ByteStream ByteStream::over(std::string_view bytes) {
  return ByteStream([bytes](char* buffer, std::size_t size) mutable {
    const std::size_t count = bytes.copy(buffer, size);
    bytes.remove_prefix(count);
    return count;
  });
}

std::string_view ByteStream::peek(std::size_t size) {
  if (ahead_.size() - taken_ < size) {
    std::string more(size, '\0');
    more.resize(read(more.data(), size));
    ahead_ = std::move(more);
    taken_ = 0;
  }
  return std::string_view(ahead_).substr(taken_, size);
}

std::size_t ByteStream::read(char* buffer, std::size_t size) {
  std::size_t filled = ahead_.copy(buffer, size, taken_);
  taken_ += filled;
  while (filled < size && source_) {
    const std::size_t count = source_(buffer + filled, size - filled);
    if (count == 0) {
      source_ = nullptr;  // A terminal would wait for a second end of input.
    }
    filled += count;
  }
  return filled;
}

std::string ByteStream::read_all(std::size_t limit, const std::string& what) {
  std::string all;
  for (std::string_view block = peek(kStreamStep); !block.empty(); block = peek(kStreamStep)) {
    if (all.size() + block.size() > limit) {
      report_limits::refuse(what + " is larger than " + report_limits::in_mib(limit));
    }
    all += block;
    skip(block.size());
  }
  return all;
}

DecodedText decode_text(ByteStream& bytes) {
  const std::string_view start = bytes.peek(8);
  std::int32_t mark_size = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding =
      ucnv_detectUnicodeSignature(start.data(), static_cast<std::int32_t>(start.size()), &mark_size, &status);
  bytes.skip(static_cast<std::size_t>(mark_size));
  if (encoding == nullptr || std::string_view(encoding) == "UTF-8") {
    return {ByteStream([&bytes](char* buffer, std::size_t size) { return bytes.read(buffer, size); }), mark_size > 0};
  }
  const auto converter = std::make_shared<ToUtf8>(bytes, encoding);
  return {ByteStream([converter](char* buffer, std::size_t size) { return converter->read(buffer, size); }), true};
}

}  // namespace nightfix
