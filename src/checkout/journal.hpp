#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "util/files.hpp"
#include "util/json.hpp"

namespace SQLite {
class Database;
}

namespace nightfix {

/// What nightfix must remember across a kill and across nights. Every call is durable when it returns.
class Journal {
 public:
  /// A change to the checkout that has begun and is not known to be complete.
  struct Step {
    long id = 0;
    std::string kind;
    Json detail;
  };

  explicit Journal(const fs::path& folder);
  ~Journal();
  static bool exists_in(const fs::path& folder);

  long open_step(const std::string& kind, const Json& detail);
  void close_step(long id);
  /// Newest first, the order in which to put them back.
  std::vector<Step> open_steps() const;

  /// Small facts by name. Null if there is none.
  Json recall(const std::string& name) const;
  /// Null forgets.
  void remember(const std::string& name, const Json& value);

  /// Stores a run; id 0 adds one. Returns its id.
  long store_run(long id, const Json& record);
  /// Newest first.
  std::vector<long> run_ids() const;
  Json run(long id) const;

 private:
  template <typename Action>
  auto guarded(const Action& action) const;

  fs::path file_;
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace nightfix
