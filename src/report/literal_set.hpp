#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "util/text.hpp"

namespace nightfix {

/// Finds any of a few hundred literals. Vectorscan takes milliseconds to set up, so only a long text pays for it.
class LiteralSet {
 public:
  explicit LiteralSet(Strings literals);
  LiteralSet(const LiteralSet&) = delete;
  LiteralSet& operator=(const LiteralSet&) = delete;
  ~LiteralSet();

  /// The offset of the last byte of each occurrence, in ascending order.
  std::vector<std::size_t> positions_in(std::string_view block);
  /// The index of each literal that occurs, once.
  std::vector<std::size_t> present_in(std::string_view line);

 private:
  class Engine;

  Strings literals_;
  std::size_t lines_searched_ = 0;
  std::unique_ptr<Engine> engine_;
};

}  // namespace nightfix
