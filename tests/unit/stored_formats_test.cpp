#include <gtest/gtest.h>

#include "build/stamp.hpp"
#include "checkout/patch_json.hpp"
#include "workflow/record_store.hpp"

namespace nightfix {
namespace {

// As release 0.1.0 stored them, with no value left at its default. These never change.

constexpr const char* kFirstReleaseRun = R"({
  "state": "finished", "report_key": "k", "date": "2026-09-15", "started": "s", "run_url": "u", "job_kind": "lint",
  "is_whole_job": true, "evidence": [{"line": 3, "text": "t"}], "warnings": ["w"],
  "origin": {"branch": "main", "commit": "a"}, "nested_origin": {"branch": "ops", "commit": "b"},
  "commit": "c", "ops_commit": "d", "last_good": "e", "trunk": "origin/main", "trunk_commit": "f", "base": "g",
  "nested_base": "h", "branch": "fix-20260915", "nested_branch": "fix-20260915", "trunk_probed": "i",
  "passing_on_trunk": [{"file": "a.py", "class_name": "T", "name": "test_a"}],
  "steadily_failing": [{"file": "b.py", "class_name": "T", "name": "test_b"}], "tips_before_rebase": ["j"],
  "carried": [{"cause": {"title": "x"}, "tests": [{"file": "c.py"}], "is_skip": true}], "builds": 2,
  "failures": [{
    "reported": {"test": {"file": "b.py"}, "error": "e", "traceback": "t", "variables": {"A": "1"}},
    "before": "unexpected-success", "after": "passed", "local_error": "l", "local_traceback": "m",
    "outcome": "fixed-on-trunk", "note": "n", "cause": 0, "nights": [{"date": "2026-09-14", "outcome": "flaky"}]}],
  "causes": [{
    "title": "t", "category": "stale-skip", "reasons": ["r"],
    "suspects": [{"commit": "k", "subject": "s", "is_nested": true, "score": 1.5, "reasons": ["r"]}],
    "culprit": "l", "culprit_subject": "s", "tried": ["t"], "next_action": "n", "commit": "m", "is_nested": true,
    "message": "m", "diff": "d", "parent": "p", "other_files": ["o.py"], "tracking_issue": "i", "patch_file": "p",
    "brief_file": "b"}],
  "probes": [{"commit": "n", "subject": "s", "is_nested": true, "age": 4, "built": false, "failed": ["f"],
              "passed": ["p"]}],
  "seconds": {"tests": 2.5}})";

constexpr const char* kFirstReleaseStamp = R"({
  "is_complete": true, "id": "i", "head": "h", "sources": {"tree": "t", "nested_tree": "n", "others": {"a.py": "d"}},
  "toolchain": {"cc": "c"}, "recipe": "r", "outputs": {"o": "1:2.3"}, "unbuilt_changes": ["u"]})";

void expect_all_kept(const Json& stored, const Json& written_again) {
  for (const Json& difference : Json::diff(stored, written_again)) {
    EXPECT_EQ(difference.at("op"), "add") << difference;
  }
}

}  // namespace

TEST(StoredFormats, ARunOfTheFirstReleaseOpensWhole) {
  const TempDir folder;
  Journal journal(folder.path());
  const long id = journal.store_run(0, Json::parse(kFirstReleaseRun));
  RunRecord record = load_record(journal, id);
  store_record(journal, record);
  expect_all_kept(Json::parse(kFirstReleaseRun), journal.run(id));
}

TEST(StoredFormats, AnEditThatTheFirstReleaseLeftOpenIsRead) {
  EXPECT_EQ(Json::parse(R"([{"path": "a.py", "before": "old", "after": null}])").get<Patch>(),
            (Patch{{"a.py", "old", std::nullopt}}));
}

TEST(StoredFormats, ABuildStampOfTheFirstReleaseOpensWhole) {
  const Json stored = Json::parse(kFirstReleaseStamp);
  expect_all_kept(stored, stamp_json(stamp_from_json(stored).value()));
}

}  // namespace nightfix
