#include "diagnose/change_index.hpp"

#include <cmath>

#include "diagnose/terms.hpp"

namespace nightfix {
namespace {

constexpr double kInSubject = 0.8;
constexpr double kInBody = 0.3;
constexpr double kInPath = 0.9;
constexpr double kInScope = 1;
constexpr double kInLines = 0.7;
// One test file does not break another, and a document or a comment breaks nothing.
constexpr double kInOtherTests = 0.25;
constexpr double kInProse = 0.05;
constexpr double kOrdinaryFiles = 8;
constexpr double kOrdinaryEditBytes = 6000;
constexpr std::size_t kMessagesSought = 50;

bool is_prose(const Change& change, const FileEdit& edit) {
  const std::string& path = edit.path;
  return path.ends_with(".md") || path.ends_with(".rst") || path.starts_with("docs/") || path.starts_with('.') ||
         (change.has_diff && edit.added.empty() && edit.removed.empty() && edit.renamed_from.empty());
}

/// 1 up to the ordinary size, and then less and less: a sweeping change mentions everything.
double damping(std::size_t size, double ordinary) {
  return 1 / std::sqrt(std::max(1.0, static_cast<double>(size) / ordinary));
}

void note(std::vector<Mention>& mentions, const Mention& mention) {
  if (mentions.empty() || mentions.back().change != mention.change) {
    mentions.push_back(mention);
  } else if (mention.strength > mentions.back().strength) {
    mentions.back() = mention;
  }
}

Mention scaled(Mention mention, double factor) {
  mention.strength *= factor;
  return mention;
}

}  // namespace

ChangeIndex::ChangeIndex(const History& history, const std::vector<Clues>& clues) {
  for (const Clues& some : clues) {
    for (const auto& [term, clue] : some.terms) {
      terms_[term];
    }
    for (const auto& [message, clue] : some.messages) {
      messages_[message];
    }
  }
  for (std::size_t index = 0; index < history.changes.size(); ++index) {
    const Change& change = history.changes[index];
    double reach = 0;
    for (const FileEdit& edit : change.edits) {
      const double breadth = damping(change.edits.size(), kOrdinaryFiles);
      const bool is_inert = is_prose(change, edit);
      files_[file_name(edit.path)].push_back({index, breadth * (is_inert ? kInProse : 1), &edit});
      if (!edit.renamed_from.empty()) {
        files_[file_name(edit.renamed_from)].push_back({index, 1, &edit});
        add_terms(file_stem(edit.renamed_from), {index, kInPath, &edit});
      }
      const double effect = is_inert ? kInProse : is_test_file(edit.path) ? kInOtherTests : 1;
      reach = std::max(reach, effect);
      add_edit(change, {index, breadth * effect, &edit});
    }
    add_terms(change.subject, {index, kInSubject * reach});
    add_terms(change.body, {index, kInBody * reach * damping(change.body.size(), kOrdinaryEditBytes / 4)});
  }
}

void ChangeIndex::add_edit(const Change& change, const Mention& mention) {
  const FileEdit& edit = *mention.edit;
  add_terms(file_stem(edit.path), scaled(mention, kInPath));
  if (is_prose(change, edit)) {
    return;
  }
  const Mention inside = scaled(mention, damping(edit.added.size() + edit.removed.size(), kOrdinaryEditBytes));
  for (const std::string& scope : edit.scopes) {
    add_terms(scope, scaled(inside, kInScope));
  }
  for (const std::string* side : {&edit.added, &edit.removed}) {
    add_terms(*side, scaled(inside, kInLines));
    if (messages_.size() > kMessagesSought) {
      continue;
    }
    for (auto& [message, mentions] : messages_) {
      if (contains(*side, message)) {
        note(mentions, mention);
      }
    }
  }
}

void ChangeIndex::add_terms(std::string_view text, const Mention& mention) {
  for_each_identifier(text, [&](std::string_view identifier) {
    const auto [known, is_new] = identifiers_.try_emplace(identifier);
    if (is_new) {
      for (const std::string& term : terms_of(identifier)) {
        if (const auto wanted = terms_.find(term); wanted != terms_.end()) {
          known->second.push_back(&wanted->second);
        }
      }
    }
    for (std::vector<Mention>* mentions : known->second) {
      note(*mentions, mention);
    }
  });
}

std::vector<Mention> ChangeIndex::touching(const std::string& path) const {
  std::vector<Mention> mentions;
  if (const auto named_so = files_.find(file_name(path)); named_so != files_.end()) {
    for (const Mention& mention : named_so->second) {
      if (same_file(mention.edit->path, path) || same_file(mention.edit->renamed_from, path)) {
        note(mentions, mention);
      }
    }
  }
  return mentions;
}

}  // namespace nightfix
