#include "diagnose/history.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "diagnose/diff_reader.hpp"

namespace nightfix {
namespace {

// Culprits are often hundreds of commits old.
constexpr std::size_t kCommitsWithoutLastGood = 1000;
constexpr std::size_t kCommitsInFull = 5000;
constexpr double kSecondsForOlderCommits = 2;
// A partial clone downloads the contents of each commit in turn.
constexpr double kSecondsForDiffs = 15;

std::string prefix_for(const Checkout& checkout, bool is_nested) {
  return is_nested ? checkout.settings.nested_path + "/" : "";
}

std::vector<Change> logged(const Git& git, const Strings& selection, const std::string& prefix,
                           std::optional<double> seconds = {}) {
  // A first commit adds every file, as the boundary of a shallow clone seems to. Neither is a change.
  Strings arguments{"log",          "-z",          "--min-parents=1", "--max-parents=1",
                    "--no-renames", "--no-follow", "--name-only",     "--format=%x1e%H%x00%ct%x00%s%x00%b"};
  arguments.insert(arguments.end(), selection.begin(), selection.end());
  Command command = git.command(arguments);
  command.timeout_seconds = seconds;
  const Strings fields = split(run(command).out, '\0');
  std::vector<Change> changes;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (fields[at].starts_with('\x1e') && at + 3 < fields.size()) {
      changes.push_back({.commit = fields[at].substr(1),
                         .subject = fields[at + 2],
                         .body = fields[at + 3],
                         .time = std::atol(fields[at + 1].c_str()),
                         .is_nested = !prefix.empty(),
                         .age = changes.size()});
      at += 3;
    } else if (!changes.empty() && !trim(fields[at]).empty()) {
      changes.back().edits.push_back({prefix + std::string(trim(fields[at]))});
    }
  }
  return changes;
}

Strings between(const std::string& good, const std::string& bad, std::size_t limit) {
  return {fmt::format("--max-count={}", limit), good.empty() ? bad : good + ".." + bad, "--"};
}

void add_older_commits(const Checkout& checkout, const HistoryRange& range, const Strings& files, History& history) {
  Strings selection = between(range.last_good, history.changes.back().commit + "^", kCommitsInFull);
  selection.insert(selection.end(), files.begin(), files.end());
  for (Change& change : logged(checkout.git, selection, "", kSecondsForOlderCommits)) {
    change.age += kCommitsInFull;
    history.changes.push_back(std::move(change));
  }
}

void add_nested_commits(const Checkout& checkout, const HistoryRange& range, History& history) {
  const auto bad = range.nested_bad.empty() ? pin_at(checkout, range.bad) : range.nested_bad;
  if (!bad) {
    return;
  }
  std::vector<std::size_t> moves;
  for (std::size_t index = 0; index < history.changes.size(); ++index) {
    const std::vector<FileEdit>& edits = history.changes[index].edits;
    if (std::ranges::find(edits, checkout.settings.nested_pin, &FileEdit::path) != edits.end()) {
      moves.push_back(index);
    }
  }
  read_diffs(checkout, history, moves);
  std::map<std::string, std::size_t> move_to;
  for (const std::size_t index : moves) {
    const std::vector<FileEdit>& edits = history.changes[index].edits;
    const auto pin = std::ranges::find(edits, checkout.settings.nested_pin, &FileEdit::path);
    if (pin != edits.end()) {
      move_to[first_line(pin->added)] = index;
    }
  }
  const std::string oldest = history.has_last_good     ? range.last_good
                             : history.changes.empty() ? range.bad
                                                       : history.changes.back().commit + "^";
  const std::string good = pin_at(checkout, oldest).value_or("");
  std::optional<std::size_t> move;
  for (Change& change :
       logged(*checkout.nested(), between(good, *bad, kCommitsWithoutLastGood), prefix_for(checkout, true))) {
    if (const auto found = move_to.find(change.commit); found != move_to.end()) {
      move = found->second;
    }
    change.pin_move = move;
    history.changes.push_back(std::move(change));
  }
}

void follow_renames(History& history) {
  std::unordered_map<std::string, std::string> now_called;
  for (Change& change : history.changes) {
    for (FileEdit& edit : change.edits) {
      if (const auto found = now_called.find(edit.path); found != now_called.end()) {
        edit.path = found->second;
      }
      if (!edit.renamed_from.empty()) {
        now_called[edit.renamed_from] = edit.path;
      }
    }
  }
}

}  // namespace

std::optional<std::string> pin_at(const Checkout& checkout, const std::string& commit) {
  const auto nested = checkout.nested();
  const auto pin = nested ? checkout.git.file_at(commit, checkout.settings.nested_pin) : std::nullopt;
  return pin ? nested->resolve(first_line(*pin)) : std::nullopt;
}

History read_history(const Checkout& checkout, const HistoryRange& range, const Strings& files) {
  History history{.changes = {}, .has_last_good = !range.last_good.empty()};
  const std::size_t limit = history.has_last_good ? kCommitsInFull : kCommitsWithoutLastGood;
  history.changes = logged(checkout.git, between(range.last_good, range.bad, limit), "");
  if (history.changes.size() == kCommitsInFull && !files.empty()) {
    add_older_commits(checkout, range, files, history);
  }
  if (checkout.nested()) {
    add_nested_commits(checkout, range, history);
  }
  return history;
}

void read_diffs(const Checkout& checkout, History& history, const std::vector<std::size_t>& wanted) {
  for (const bool is_nested : {false, true}) {
    std::unordered_map<std::string, Change*> by_commit;
    std::string input;
    for (const std::size_t index : wanted) {
      Change& change = history.changes[index];
      if (change.is_nested == is_nested && !change.has_diff && by_commit.emplace(change.commit, &change).second) {
        input += change.commit + "\n";
      }
    }
    if (input.empty()) {
      continue;
    }
    // Hunk headers then name an indented def too, where git would name its class.
    Command command = (is_nested ? *checkout.nested() : checkout.git)
                          .command({"-c", "diff.default.xfuncname=^([ \t]*(async def|def|class) .*|[A-Za-z_].*)$",
                                    "diff-tree", "--stdin", "-p", "-M", "-l200", "-U3"});
    DiffReader reader(prefix_for(checkout, is_nested), [&](const std::string& commit) -> std::vector<FileEdit>* {
      const auto found = by_commit.find(commit);
      if (found == by_commit.end()) {
        return nullptr;
      }
      found->second->has_diff = true;
      found->second->edits.clear();
      return &found->second->edits;
    });
    command.input = input;
    command.timeout_seconds = kSecondsForDiffs;
    command.on_line = [&](std::string_view line) { reader.read(line); };
    run(command);
  }
  follow_renames(history);
}

}  // namespace nightfix
