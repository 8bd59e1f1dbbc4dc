#pragma once

#include <vector>

#include "diagnose/clues.hpp"
#include "diagnose/history.hpp"

namespace nightfix {

/// The range's history, with the diffs of the commits that those clues point to and of the newest.
History history_for(const Checkout& checkout, const HistoryRange& range, const std::vector<Clues>& clues);

/// For each set of clues, at most `limit` commits, likeliest first. A ranking proves nothing.
std::vector<std::vector<Suspect>> rank_suspects(const History& history, const std::vector<Clues>& clues,
                                                std::size_t limit);

}  // namespace nightfix
