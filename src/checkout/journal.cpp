#include "checkout/journal.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>

#include "util/error.hpp"

namespace nightfix {
namespace {

constexpr const char* kJournalName = "journal.sqlite";
constexpr int kJournalVersion = 1;
constexpr int kBusyMilliseconds = 10'000;

constexpr const char* kJournalSchema = R"(
CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, detail BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY AUTOINCREMENT, record BLOB NOT NULL);
)";

// Values are CBOR, because files' bytes must come back exactly, UTF-8 or not.

void bind_value(SQLite::Statement& statement, int index, const Json& value) {
  const std::vector<std::uint8_t> bytes = Json::to_cbor(value);
  statement.bind(index, bytes.data(), static_cast<int>(bytes.size()));
}

Json column_value(SQLite::Statement& statement, int index) {
  return Json::from_cbor(statement.getColumn(index).getString());
}

}  // namespace

template <typename Action>
auto Journal::guarded(const Action& action) const {
  try {
    return action();
  } catch (const SQLite::Exception& problem) {
    throw Error(
        fmt::format("cannot use the journal {}: {}", file_.string(), problem.what()),
        "Free some disk space if it is short, then run `nightfix resume`. If the file is damaged, move it away.");
  }
}

Journal::Journal(const fs::path& folder) : file_(folder / kJournalName) {
  std::error_code reported_by_open;
  fs::create_directories(folder, reported_by_open);
  guarded([&] {
    database_ = std::make_unique<SQLite::Database>(file_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE,
                                                   kBusyMilliseconds);
    database_->exec("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = NORMAL");
    const int version = database_->execAndGet("PRAGMA user_version").getInt();
    if (version > kJournalVersion) {
      throw Error(fmt::format("the journal {} was written by a newer nightfix", file_.string()), "Upgrade nightfix.");
    }
    if (version == 0) {
      database_->exec(
          fmt::format("BEGIN IMMEDIATE; {} PRAGMA user_version = {}; COMMIT", kJournalSchema, kJournalVersion));
    }
  });
}

Journal::~Journal() = default;

bool Journal::exists_in(const fs::path& folder) { return fs::exists(folder / kJournalName); }

long Journal::open_step(const std::string& kind, const Json& detail) {
  return guarded([&] {
    SQLite::Statement insert(*database_, "INSERT INTO steps (kind, detail) VALUES (?, ?)");
    insert.bind(1, kind);
    bind_value(insert, 2, detail);
    insert.exec();
    return database_->getLastInsertRowid();
  });
}

void Journal::close_step(long id) {
  guarded([&] { database_->exec(fmt::format("DELETE FROM steps WHERE id = {}", id)); });
}

std::vector<Journal::Step> Journal::open_steps() const {
  return guarded([&] {
    std::vector<Step> steps;
    for (SQLite::Statement rows(*database_, "SELECT id, kind, detail FROM steps ORDER BY id DESC");
         rows.executeStep();) {
      steps.push_back({rows.getColumn(0).getInt64(), rows.getColumn(1).getString(), column_value(rows, 2)});
    }
    return steps;
  });
}

Json Journal::recall(const std::string& name) const {
  return guarded([&] {
    SQLite::Statement row(*database_, "SELECT value FROM facts WHERE name = ?");
    row.bind(1, name);
    return row.executeStep() ? column_value(row, 0) : Json();
  });
}

void Journal::remember(const std::string& name, const Json& value) {
  guarded([&] {
    SQLite::Statement change(*database_, value.is_null() ? "DELETE FROM facts WHERE name = ?"
                                                         : "INSERT OR REPLACE INTO facts VALUES (?, ?)");
    change.bind(1, name);
    if (!value.is_null()) {
      bind_value(change, 2, value);
    }
    change.exec();
  });
}

long Journal::store_run(long id, const Json& record) {
  return guarded([&] {
    SQLite::Statement store(*database_, "INSERT OR REPLACE INTO runs VALUES (NULLIF(?, 0), ?)");
    store.bind(1, id);
    bind_value(store, 2, record);
    store.exec();
    return database_->getLastInsertRowid();
  });
}

std::vector<long> Journal::run_ids() const {
  return guarded([&] {
    std::vector<long> ids;
    for (SQLite::Statement rows(*database_, "SELECT id FROM runs ORDER BY id DESC"); rows.executeStep();) {
      ids.push_back(rows.getColumn(0).getInt64());
    }
    return ids;
  });
}

Json Journal::run(long id) const {
  return guarded([&] {
    SQLite::Statement row(*database_, fmt::format("SELECT record FROM runs WHERE id = {}", id));
    return row.executeStep() ? column_value(row, 0) : Json();
  });
}

}  // namespace nightfix
