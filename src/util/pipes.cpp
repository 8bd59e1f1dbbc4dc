#include "util/pipes.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>

namespace nightfix {

bool drain(Descriptor& pipe, std::string& into) {
  std::array<char, 65536> block;
  const ssize_t count = pipe.is_open() ? ::read(pipe.number(), block.data(), block.size()) : 0;
  if (count == 0) {
    pipe.close();
  } else if (count > 0) {
    into.append(block.data(), static_cast<std::size_t>(count));
  }
  return count > 0;
}

void feed(Descriptor& pipe, std::string_view& input) {
  const ssize_t count = pipe.is_open() && !input.empty() ? ::write(pipe.number(), input.data(), input.size()) : 0;
  input.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  if (input.empty() || (count < 0 && errno != EAGAIN)) {
    pipe.close();
  }
}

}  // namespace nightfix
