#include "diagnose/suspects.hpp"

#include <fmt/format.h>

#include <cmath>

#include "diagnose/change_index.hpp"

namespace nightfix {
namespace {

constexpr double kEditsTheTest = 6;
constexpr double kPinMoveShare = 0.9;
// Without a last good commit, a suspect of this age counts half.
constexpr double kHalfAge = 200;
constexpr std::size_t kDiffsRead = 300;
constexpr std::size_t kDiffsForEachCause = 40;
constexpr std::size_t kReasonsGiven = 3;

struct Hit {
  double score = 0;
  const Clue* clue = nullptr;
  const FileEdit* edit = nullptr;
  bool is_file = false;
};

struct Tally {
  std::size_t change = 0;
  double score = 0;
  std::vector<Hit> hits{};
  std::optional<std::size_t> brings{};  ///< For a pin move: the nested change that gave it its score.
};

std::vector<Tally> tallies_for(const History& history, const ChangeIndex& index, const Clues& clues) {
  static const Clue own_def{kEditsTheTest, ""};
  std::unordered_map<std::size_t, Tally> tallies;
  const auto count = [&](const Mention& mention, const Clue& clue, double factor, bool is_file) {
    Tally& tally = tallies.try_emplace(mention.change, Tally{mention.change}).first->second;
    tally.hits.push_back({clue.weight * mention.strength * factor, &clue, mention.edit, is_file});
    tally.score += tally.hits.back().score;
  };
  const auto count_all = [&](const std::vector<Mention>& mentions, const Clue& clue, bool is_file) {
    const auto all = static_cast<double>(history.changes.size() + 1);
    const double rarity = std::log(all / static_cast<double>(mentions.size())) / std::log(all);
    for (const Mention& mention : mentions) {
      count(mention, clue, rarity, is_file);
    }
  };
  for (const auto& [path, clue] : clues.files) {
    count_all(index.touching(path), clue, true);
  }
  for (const auto& [term, clue] : clues.terms) {
    count_all(index.mentioning(term), clue, false);
  }
  for (const auto& [message, clue] : clues.messages) {
    count_all(index.spelling(message), clue, false);
  }
  for (const auto& [path, name] : clues.defs) {
    for (const Mention& mention : index.touching(path)) {
      if (mention.edit->scopes.contains(name)) {
        count(mention, own_def, 1 / static_cast<double>(clues.defs.size()), true);
      }
    }
  }
  std::vector<Tally> all;
  for (auto& [change, tally] : tallies) {
    all.push_back(std::move(tally));
  }
  return all;
}

void credit_pin_moves(const History& history, std::vector<Tally>& tallies) {
  std::map<std::size_t, Tally> moves;
  for (const Tally& tally : tallies) {
    const auto move = history.changes[tally.change].pin_move;
    if (move && kPinMoveShare * tally.score > moves[*move].score) {
      moves[*move] = {*move, kPinMoveShare * tally.score, {}, tally.change};
    }
  }
  for (Tally& tally : tallies) {
    if (const auto move = moves.find(tally.change); move != moves.end()) {
      if (move->second.score > tally.score) {
        tally = move->second;
      }
      moves.erase(move);
    }
  }
  for (const auto& [change, tally] : moves) {
    tallies.push_back(tally);
  }
}

std::vector<Tally> best_tallies(const History& history, const ChangeIndex& index, const Clues& clues,
                                std::size_t limit) {
  std::vector<Tally> tallies = tallies_for(history, index, clues);
  if (!history.has_last_good) {
    for (Tally& tally : tallies) {
      const Change& change = history.changes[tally.change];
      tally.score /= 1 + static_cast<double>(history.changes[change.pin_move.value_or(tally.change)].age) / kHalfAge;
    }
  }
  credit_pin_moves(history, tallies);
  const auto end = tallies.begin() + static_cast<long>(std::min(limit, tallies.size()));
  std::ranges::partial_sort(tallies, end, {}, [](const Tally& tally) { return std::pair(-tally.score, tally.change); });
  tallies.erase(end, tallies.end());
  return tallies;
}

std::string reason_for(const Hit& hit) {
  if (hit.edit == nullptr) {
    return "its message names " + hit.clue->what;
  }
  if (hit.clue->what.empty()) {
    return "changes the test itself";
  }
  return hit.is_file ? fmt::format("changes {}, {}", hit.edit->path, hit.clue->what)
                     : fmt::format("touches {}, in {}", hit.clue->what, hit.edit->path);
}

Suspect suspect_from(const History& history, Tally& tally) {
  const Change& change = history.changes[tally.change];
  Suspect suspect{change.commit, change.subject, change.is_nested, tally.score};
  if (tally.brings) {
    suspect.reasons.push_back("moves the pin past " + short_hash(history.changes[*tally.brings].commit));
  }
  std::ranges::stable_sort(tally.hits, std::greater(), &Hit::score);
  for (const Hit& hit : tally.hits) {
    if (suspect.reasons.size() < kReasonsGiven && hit.score * kReasonsGiven >= tally.hits.front().score) {
      add_once(suspect.reasons, reason_for(hit));
    }
  }
  return suspect;
}

}  // namespace

History history_for(const Checkout& checkout, const HistoryRange& range, const std::vector<Clues>& clues) {
  std::set<std::string> test_files;
  for (const Clues& some : clues) {
    for (const auto& [file, name] : some.defs) {
      if (!file.empty() && is_inside(checkout.root() / file, checkout.root())) {
        test_files.insert(file);
      }
    }
  }
  History history = read_history(checkout, range, {test_files.begin(), test_files.end()});

  // Each cause's best by message and file names, in turns, and then the newest.
  std::vector<std::pair<std::size_t, std::size_t>> by_turn;
  {
    const ChangeIndex index(history, clues);
    for (const Clues& some : clues) {
      std::size_t turn = 0;
      for (const Tally& tally : best_tallies(history, index, some, kDiffsForEachCause)) {
        by_turn.emplace_back(turn++, tally.change);
      }
    }
  }
  for (std::size_t change = 0; change < history.changes.size(); ++change) {
    by_turn.emplace_back(kDiffsForEachCause + history.changes[change].age, change);
  }
  std::ranges::sort(by_turn);
  std::vector<std::size_t> wanted;
  for (auto next = by_turn.begin(); next != by_turn.end() && wanted.size() < kDiffsRead; ++next) {
    add_once(wanted, next->second);
  }
  read_diffs(checkout, history, wanted);
  return history;
}

std::vector<std::vector<Suspect>> rank_suspects(const History& history, const std::vector<Clues>& clues,
                                                std::size_t limit) {
  const ChangeIndex index(history, clues);
  std::vector<std::vector<Suspect>> rankings;
  for (const Clues& some : clues) {
    std::vector<Suspect>& suspects = rankings.emplace_back();
    for (Tally& tally : best_tallies(history, index, some, limit)) {
      suspects.push_back(suspect_from(history, tally));
    }
  }
  return rankings;
}

}  // namespace nightfix
