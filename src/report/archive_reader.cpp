#include "report/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <memory>

#include "report/text_pattern.hpp"

namespace nightfix {
namespace {

struct ArchiveInput {
  ByteStream& bytes;
  std::string block = std::string(65536, '\0');
  std::exception_ptr fault{};  ///< Exceptions must not pass through libarchive.
};

la_ssize_t read_archive_block(archive* /*reader*/, void* context, const void** block) {
  auto& input = *static_cast<ArchiveInput*>(context);
  try {
    *block = input.block.data();
    return static_cast<la_ssize_t>(input.bytes.read(input.block.data(), input.block.size()));
  } catch (...) {
    input.fault = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

}  // namespace

bool looks_like_archive(std::string_view start) {
  constexpr std::size_t kTarMagicAt = 257;
  static const TextPattern kMagic(R"(^(?:PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd))");
  return kMagic.found_in(start) || (start.size() > kTarMagicAt && start.substr(kTarMagicAt).starts_with("ustar"));
}

std::string read_archive(ByteStream& bytes, const std::function<void(ByteStream& member)>& on_member) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_zip_streamable, archive_read_support_format_tar,
        archive_read_support_format_raw}) {
    support(reader.get());
  }
  ArchiveInput input{.bytes = bytes};
  int status = archive_read_open(reader.get(), &input, nullptr, read_archive_block, nullptr);
  archive_entry* entry = nullptr;
  while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
    status = archive_read_next_header(reader.get(), &entry);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
      break;
    }
    ByteStream member([&](char* buffer, std::size_t size) -> std::size_t {
      const la_ssize_t count = archive_read_data(reader.get(), buffer, size);
      status = count < 0 ? ARCHIVE_FATAL : status;
      return count < 0 ? 0 : static_cast<std::size_t>(count);
    });
    on_member(member);
  }
  if (input.fault) {
    std::rethrow_exception(input.fault);
  }
  const char* complaint = archive_error_string(reader.get());
  if (status == ARCHIVE_EOF) {
    return "";
  }
  return complaint == nullptr ? "it cannot be read" : complaint;
}

}  // namespace nightfix
