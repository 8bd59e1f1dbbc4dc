#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "util/error.hpp"

namespace nightfix {
namespace {

[[noreturn]] void fail_on_file(std::string_view action, const fs::path& path) {
  const int code = errno;
  throw Error(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(code)),
              code == ENOSPC || code == EDQUOT ? "Free some disk space, then run the command again."
                                               : "Check the path and its permissions.");
}

Descriptor open_file(const fs::path& path, int flags, std::string_view action) {
  if ((flags & O_CREAT) != 0) {
    std::error_code reported_by_open;
    fs::create_directories(path.parent_path(), reported_by_open);
  }
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file.is_open()) {
    fail_on_file(action, path);
  }
  return file;
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
    if (written < 0) {
      fail_on_file("write", path);
    }
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace

void Descriptor::close() {
  if (is_open()) {
    ::close(std::exchange(number_, -1));
  }
}

std::string read_file(const fs::path& path) {
  const Descriptor file = open_file(path, O_RDONLY, "read");
  std::string bytes;
  std::array<char, 65536> block;
  while (const ssize_t count = ::read(file.number(), block.data(), block.size())) {
    if (count < 0) {
      fail_on_file("read", path);
    }
    bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

std::optional<std::string> read_file_if_present(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) ? std::optional(read_file(path)) : std::nullopt;
}

fs::path partial_path(const fs::path& path) { return fs::path(path) += ".nightfix-partial"; }

void write_file(const fs::path& path, std::string_view bytes) {
  const fs::path target = fs::is_symlink(path) ? fs::weakly_canonical(path) : path;
  const fs::path partial = partial_path(target);
  try {
    const Descriptor file = open_file(partial, O_WRONLY | O_CREAT | O_TRUNC, "write");
    write_all(file, bytes, path);
    if (struct stat old{}; ::stat(target.c_str(), &old) == 0) {
      ::fchmod(file.number(), old.st_mode);
    }
    if (::rename(partial.c_str(), target.c_str()) != 0) {
      fail_on_file("write", path);
    }
  } catch (const Error&) {
    ::unlink(partial.c_str());
    throw;
  }
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  std::error_code unresolved;
  const fs::path relative = fs::weakly_canonical(path, unresolved).lexically_relative(fs::weakly_canonical(folder));
  return !unresolved && !relative.empty() && *relative.begin() != "..";
}

std::string file_identity(const fs::path& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) {
    return "";
  }
  // The change time cannot be set back, as the modification time can.
  return fmt::format("{}:{}.{}", status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

AppendFile::AppendFile(fs::path path)
    : path_(std::move(path)), file_(open_file(path_, O_WRONLY | O_CREAT | O_APPEND, "write")) {}

void AppendFile::write(std::string_view bytes) { write_all(file_, bytes, path_); }

TempDir::TempDir(const fs::path& parent) {
  std::error_code reported_by_mkdtemp;
  fs::create_directories(parent, reported_by_mkdtemp);
  std::string pattern = (parent / "nightfix-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) {
    fail_on_file("make a folder in", parent);
  }
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace nightfix
