#include "diagnose/suspects.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

#include "diagnose/change_index.hpp"
#include "diagnose/terms.hpp"

namespace nightfix {
namespace {

constexpr double kEditsTheTest = 6;
constexpr double kInNeighbouringTests = 0.25;
// Collectives share names such as `sum` with operators, and no code.
constexpr double kOnlyDistributed = 0.2;
// Fainter mentions, as in a document, make a clue less common only in part.
constexpr double kClearMention = 0.3;
constexpr double kPinMoveShare = 0.9;
// Without a last good commit, a suspect of this age counts half.
constexpr double kHalfAge = 200;
constexpr std::size_t kDiffsRead = 300;
constexpr std::size_t kDiffsForEachCause = 40;
constexpr std::size_t kReasonsGiven = 3;

// Each takes the clue and the file.
constexpr const char* kTouches = "touches {0}, in {1}";
constexpr const char* kChanges = "changes {1}, {0}";
constexpr const char* kRemoves = "removes {0}, from {1}";
constexpr const char* kChangesDef = "changes the test itself";

struct Hit {
  double score = 0;
  const Clue* clue = nullptr;
  const FileEdit* edit = nullptr;
  const char* wording = kTouches;
};

struct Tally {
  std::size_t change = 0;
  double score = 0;
  std::vector<Hit> hits{};
  std::optional<std::size_t> brings{};  ///< For a pin move: the nested change that gave it its score.
};

/// Says no where the failing test's def is not known by name, as when a whole file fails to load.
bool edits_only_other_tests(const FileEdit& edit, const Clues& clues) {
  const auto is_other_test = [&](const std::string& scope) {
    return scope.starts_with("test") && std::ranges::none_of(clues.defs, [&](const auto& def) {
             return def.second.empty() || def.second.starts_with(scope);
           });
  };
  return !edit.scopes.empty() && std::ranges::all_of(edit.scopes, is_other_test);
}

/// The changes that take away a definition, a parameter or a module of that name.
std::vector<Mention> removals_of(const std::string& name, const History& history) {
  const RE2 definition(
      fmt::format(R"((?m)(^|def |class |, |\(|self\.){0}\s*([(:,)]|=[^=])|import .*\b{0}\b|\"{0}\")", name));
  const RE2 mention("\\b" + name + "\\b");
  std::vector<Mention> removals;
  for (std::size_t change = 0; change < history.changes.size(); ++change) {
    const std::vector<FileEdit>& edits = history.changes[change].edits;
    const auto edit = std::ranges::find_if(edits, [&](const FileEdit& each) {
      return file_stem(each.renamed_from) == name ||
             (file_stem(each.path) == name && !each.removed.empty() && each.added.empty()) ||
             (contains(each.removed, name) && RE2::PartialMatch(each.removed, definition) &&
              !RE2::PartialMatch(each.added, mention));
    });
    if (edit != edits.end()) {
      removals.push_back({change, is_test_file(edit->path) ? kInNeighbouringTests : 1, &*edit});
    }
  }
  return removals;
}

std::vector<Tally> tallies_for(const History& history, const ChangeIndex& index, const Clues& clues) {
  static const Clue own_def{kEditsTheTest, ""};
  std::unordered_map<std::size_t, Tally> tallies;
  const auto count = [&](const Mention& mention, const Clue& clue, double factor, const char* wording) {
    Tally& tally = tallies.try_emplace(mention.change, Tally{mention.change}).first->second;
    tally.hits.push_back({clue.weight * mention.strength * factor, &clue, mention.edit, wording});
    tally.score += tally.hits.back().score;
  };
  const auto count_all = [&](const std::vector<Mention>& mentions, const Clue& clue, const char* wording) {
    const auto all = static_cast<double>(history.changes.size() + 1);
    double fitting = 0;
    for (const Mention& mention : mentions) {
      fitting += std::min(1.0, mention.strength / kClearMention);
    }
    const double rarity = std::log(all / std::max(1.0, fitting)) / std::log(all);
    for (const Mention& mention : mentions) {
      count(mention, clue, rarity, wording);
    }
  };
  for (const auto& [path, clue] : clues.files) {
    std::vector<Mention> mentions = index.touching(path);
    for (Mention& mention : mentions) {
      mention.strength *= edits_only_other_tests(*mention.edit, clues) ? kInNeighbouringTests : 1;
    }
    count_all(mentions, clue, kChanges);
  }
  for (const auto& [term, clue] : clues.terms) {
    count_all(index.mentioning(term), clue, kTouches);
  }
  for (const auto& [message, clue] : clues.messages) {
    count_all(index.spelling(message), clue, kTouches);
  }
  for (const auto& [name, clue] : clues.gone) {
    count_all(removals_of(name, history), clue, kRemoves);
  }
  for (const auto& [path, name] : clues.defs) {
    for (const Mention& mention : index.touching(path)) {
      if (mention.edit->scopes.contains(name)) {
        count(mention, own_def, 1 / static_cast<double>(clues.defs.size()), kChangesDef);
      }
    }
  }
  std::vector<Tally> all;
  for (auto& [change, tally] : tallies) {
    if (clues.is_of_one_process &&
        std::ranges::all_of(history.changes[change].edits, is_distributed_file, &FileEdit::path)) {
      tally.score *= kOnlyDistributed;
    }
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
  return fmt::format(fmt::runtime(hit.wording), hit.clue->what, hit.edit->path);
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
