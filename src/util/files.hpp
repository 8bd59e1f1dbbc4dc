#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace nightfix {

namespace fs = std::filesystem;

/// An open file descriptor, closed with its owner.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_;
};

std::string read_file(const fs::path& path);
/// Nothing if there is no regular file at `path`.
std::optional<std::string> read_file_if_present(const fs::path& path);
/// Replaces the file in one step, so that a kill or a full disk leaves the old bytes or the new.
/// Keeps its permissions and makes missing folders.
void write_file(const fs::path& path, std::string_view bytes);
/// Where write_file keeps the new bytes until they are complete.
fs::path partial_path(const fs::path& path);
/// Whether `path` is `folder` or lies below it, once links and ".." are resolved.
bool is_inside(const fs::path& path, const fs::path& folder);
/// Text that changes whenever the file is written or replaced; empty if it is missing.
std::string file_identity(const fs::path& path);

/// A file that grows, such as a log.
class AppendFile {
 public:
  explicit AppendFile(fs::path path);
  void write(std::string_view bytes);

 private:
  fs::path path_;
  Descriptor file_;
};

/// A new private folder, removed with its owner.
class TempDir {
 public:
  explicit TempDir(const fs::path& parent = fs::temp_directory_path());
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace nightfix
