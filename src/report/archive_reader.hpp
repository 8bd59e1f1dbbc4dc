#pragma once

#include <functional>
#include <string_view>

#include "report/byte_stream.hpp"

namespace nightfix {

/// Whether the bytes start as zip, tar, gzip, bzip2, xz or zstd do.
bool looks_like_archive(std::string_view start);

/// Streams each member of the archive. Nothing is written to disk, so a member's path and links mean nothing.
/// Returns libarchive's complaint if the archive is damaged or cut short, else "".
std::string read_archive(ByteStream& bytes, const std::function<void(ByteStream& member)>& on_member);

}  // namespace nightfix
