#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "diagnose/clues.hpp"
#include "diagnose/history.hpp"

namespace nightfix {

/// A term's best place in one change.
struct Mention {
  std::size_t change = 0;
  double strength = 0;             ///< About 1 for a subject or a file's name, less for the depths of a large diff.
  const FileEdit* edit = nullptr;  ///< Null for the message.
};

/// Which changes touch a file, or mention a term or a message of the clues.
class ChangeIndex {
 public:
  ChangeIndex(const History& history, const std::vector<Clues>& clues);

  std::vector<Mention> touching(const std::string& path) const;
  const std::vector<Mention>& mentioning(const std::string& term) const { return terms_.at(term); }
  const std::vector<Mention>& spelling(const std::string& message) const { return messages_.at(message); }

 private:
  void add_terms(std::string_view text, const Mention& mention);
  void add_edit(const Change& change, const Mention& mention);

  std::unordered_map<std::string_view, std::vector<Mention>> files_;
  std::unordered_map<std::string, std::vector<Mention>> terms_;
  std::unordered_map<std::string, std::vector<Mention>> messages_;
  /// The lists in terms_ that an identifier belongs to. Splitting it is the cost, and most recur.
  std::unordered_map<std::string_view, std::vector<std::vector<Mention>*>> identifiers_;
};

}  // namespace nightfix
