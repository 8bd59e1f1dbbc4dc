#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/group.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

struct Clue {
  double weight = 0;
  std::string what{};  ///< For a reason: "the test's file", "`silu`, which the test calls".
};

/// What a guilty commit is likely to have touched.
struct Clues {
  std::map<std::string, Clue> files;     ///< By path, or by the end of one.
  std::map<std::string, Clue> terms;     ///< As terms_of spells them.
  std::map<std::string, Clue> messages;  ///< Pieces of the error, as the code that raises it would spell them.
  std::map<std::string, Clue> gone;      ///< Names that the error says are missing.
  std::vector<std::pair<std::string, std::string>> defs;  ///< Each a file and the name of a test's def.
  bool is_of_one_process = false;  ///< The tests are of operators, and none is a distributed one.
};

bool is_distributed_file(std::string_view path);

/// Remembers what it has read, as the failures of a night share few files.
class ClueFinder {
 public:
  explicit ClueFinder(SourceTree& tree) : tree_(tree) {}

  /// Null where the test cannot be traced to a def.
  const TestSite* site_of(const TestId& test);
  /// Empty for a file that is not tracked.
  const Strings& lines_in(const std::string& file);
  std::string text_of(const SourceSpan& span);
  Clues clues_for(const std::vector<FailedTest>& failures);

 private:
  void add_test(const TestId& test, Clues& clues);
  void add_file(const std::string& file, Clues& clues);
  void add_kernel(const std::string& op, const std::string& device, Clues& clues);

  SourceTree& tree_;
  std::map<TestId, std::optional<TestSite>> sites_;
  std::map<std::string, Strings> lines_;
  std::map<std::string, Strings> imports_;
  std::map<std::pair<std::string, std::string>, std::string> kernel_files_;  ///< By operator and device.
};

}  // namespace nightfix
