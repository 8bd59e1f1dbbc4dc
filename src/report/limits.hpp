#pragma once

#include <cstddef>
#include <string>

#include "util/error.hpp"

// What a report may cost. docs/reports.md states the same figures.
namespace nightfix::report_limits {

constexpr std::size_t kKiB = 1024;
constexpr std::size_t kMiB = kKiB * kKiB;

constexpr std::size_t kLineBytes = 256 * kMiB;
constexpr std::size_t kContainerDepth = 5;
constexpr std::size_t kArchiveMembers = 100'000;
/// Archives may expand to this much, plus kExpansionRatio times the bytes read from disk.
constexpr std::size_t kFreeExpansionBytes = 128 * kMiB;
constexpr std::size_t kExpansionRatio = 300;
constexpr std::size_t kMailBytes = 64 * kMiB;
constexpr std::size_t kMailDepth = 20;
constexpr std::size_t kMailParts = 20'000;
constexpr std::size_t kWordsInTag = 2000;
constexpr std::size_t kHtmlBytes = 8 * kMiB;
constexpr std::size_t kHtmlTreeBytes = 192 * kMiB;
constexpr std::size_t kMarkupDepth = 256;
/// One XML tag or JSON string.
constexpr std::size_t kTokenBytes = 16 * kMiB;
constexpr std::size_t kTests = 500'000;

inline std::string in_mib(std::size_t bytes) { return std::to_string(bytes / kMiB) + " MiB"; }

[[noreturn]] inline void refuse(const std::string& excess) {
  throw Error(excess + ", which is past nightfix's limit", "Pass only the log or result file that shows the failure.");
}

}  // namespace nightfix::report_limits
