// arc4random_buf came with glibc 2.36. With this one the tarball also runs on Ubuntu 22.04.

#include <sys/random.h>

#include <cerrno>
#include <cstddef>
#include <exception>

extern "C" void arc4random_buf(void* buffer, std::size_t size) noexcept {
  for (std::size_t filled = 0; filled < size;) {
    const ssize_t count = ::getrandom(static_cast<char*>(buffer) + filled, size - filled, 0);
    if (count >= 0) {
      filled += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      std::terminate();
    }
  }
}
