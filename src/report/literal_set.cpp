#include "report/literal_set.hpp"

#include <hs/hs.h>

#include "util/error.hpp"

namespace nightfix {

class LiteralSet::Engine {
 public:
  explicit Engine(const Strings& literals) {
    std::vector<const char*> texts;
    std::vector<std::size_t> sizes;
    std::vector<unsigned> ids;
    for (const auto& literal : literals) {
      ids.push_back(static_cast<unsigned>(texts.size()));
      texts.push_back(literal.data());
      sizes.push_back(literal.size());
    }
    const std::vector<unsigned> flags(ids.size(), 0);
    hs_database_t* database = nullptr;
    hs_compile_error_t* fault = nullptr;
    hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(), static_cast<unsigned>(ids.size()),
                         HS_MODE_BLOCK, nullptr, &database, &fault);
    hs_free_compile_error(fault);
    database_.reset(database);
    hs_scratch_t* scratch = nullptr;
    if (hs_alloc_scratch(database, &scratch) != HS_SUCCESS) {
      throw Error("Vectorscan could not start", "Check that this processor has SSE4.2 or NEON, and free memory.");
    }
    scratch_.reset(scratch);
  }

  /// Calls `on_hit(literal's index, end offset)`.
  template <typename OnHit>
  void scan(std::string_view text, OnHit on_hit) {
    const auto relay = [](unsigned id, unsigned long long /*from*/, unsigned long long to, unsigned /*flags*/,
                          void* context) {
      (*static_cast<OnHit*>(context))(id, to);
      return 0;
    };
    hs_scan(database_.get(), text.data(), static_cast<unsigned>(text.size()), 0, scratch_.get(), relay, &on_hit);
  }

 private:
  std::unique_ptr<hs_database_t, decltype(&hs_free_database)> database_{nullptr, hs_free_database};
  std::unique_ptr<hs_scratch_t, decltype(&hs_free_scratch)> scratch_{nullptr, hs_free_scratch};
};

LiteralSet::LiteralSet(Strings literals) : literals_(std::move(literals)) {}
LiteralSet::~LiteralSet() = default;

std::vector<std::size_t> LiteralSet::positions_in(std::string_view block) {
  if (!engine_) {
    engine_ = std::make_unique<Engine>(literals_);
  }
  std::vector<std::size_t> positions;
  engine_->scan(block, [&](std::size_t /*index*/, std::size_t end) { positions.push_back(end - 1); });
  std::sort(positions.begin(), positions.end());
  return positions;
}

std::vector<std::size_t> LiteralSet::present_in(std::string_view line) {
  constexpr std::size_t kLinesWorthAnEngine = 500;
  if (!engine_ && ++lines_searched_ > kLinesWorthAnEngine) {
    engine_ = std::make_unique<Engine>(literals_);
  }
  std::vector<std::size_t> present;
  if (engine_) {
    engine_->scan(line, [&](std::size_t index, std::size_t /*end*/) { add_once(present, index); });
    return present;
  }
  for (std::size_t index = 0; index < literals_.size(); ++index) {
    if (contains(line, literals_[index])) {
      present.push_back(index);
    }
  }
  return present;
}

}  // namespace nightfix
