#include "present/overview.hpp"
#include "present/run.hpp"

namespace nightfix {
namespace {

template <typename Enum>
Json name_or_null(const std::optional<Enum>& value) {
  return value ? Json(name_of(*value)) : Json(nullptr);
}

Json failure_json(const RunRecord& run, const FailureRecord& failure) {
  const CauseRecord none;
  const CauseRecord& cause = failure.cause ? run.causes.at(*failure.cause) : none;
  Json nights = Json::array();
  for (const EarlierNight& night : failure.nights) {
    nights.push_back({{"date", night.date}, {"outcome", name_or_null(night.outcome)}});
  }
  return {{"test", failure.reported.test.text()},
          {"category", name_of(category_of(run, failure))},
          {"outcome", name_or_null(failure.outcome)},
          {"culprit", or_null(cause.culprit)},
          {"commit", or_null(is_committed(failure.outcome) ? cause.commit : "")},
          {"before", name_or_null(failure.before)},
          {"after", name_or_null(failure.after)},
          {"error", or_null(error_of(failure))},
          {"note", or_null(failure.note)},
          {"cause", failure.cause},
          {"nights", nights}};
}

Json cause_json(const CauseRecord& cause) {
  Json suspects = Json::array();
  for (const Suspect& suspect : cause.suspects) {
    suspects.push_back({{"commit", suspect.commit}, {"subject", suspect.subject}, {"nested", suspect.is_nested}});
  }
  return {{"title", cause.title},
          {"category", name_of(cause.category)},
          {"reasons", cause.reasons},
          {"suspects", suspects},
          {"culprit", or_null(cause.culprit)},
          {"commit", or_null(cause.commit)},
          {"subject", or_null(first_line(cause.message))},
          {"nested", cause.is_nested},
          {"tried", cause.tried},
          {"next_action", or_null(cause.next_action)},
          {"patch", or_null(cause.patch_file)},
          {"brief", or_null(cause.brief_file)}};
}

}  // namespace

Json run_json(const RunRecord& run) {
  Json result{{"state", name_of(run.state)},
              {"summary", headline(run)},
              {"date", or_null(run.date)},
              {"run_url", or_null(run.run_url)},
              {"job_kind", name_or_null(run.job_kind)},
              {"commit", or_null(run.commit)},
              {"base", or_null(run.base)},
              {"branch", or_null(run.branch)},
              {"nested_branch", or_null(run.nested_branch)},
              {"builds", run.builds},
              {"warnings", run.warnings},
              {"seconds", run.seconds},
              {"evidence", Json::array()},
              {"failures", Json::array()},
              {"causes", Json::array()}};
  for (const Evidence& evidence : run.evidence) {
    result["evidence"].push_back({{"line", evidence.line}, {"text", evidence.text}});
  }
  for (const FailureRecord& failure : run.failures) {
    result["failures"].push_back(failure_json(run, failure));
  }
  for (const CauseRecord& cause : run.causes) {
    result["causes"].push_back(cause_json(cause));
  }
  return result;
}

}  // namespace nightfix
