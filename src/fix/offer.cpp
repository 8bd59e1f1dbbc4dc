#include "fix/offer.hpp"

#include <set>

#include "util/markdown.hpp"

namespace nightfix {
namespace {

const TestResult* result_of(const Rejection& rejection, const TestId& test) {
  const auto found = std::ranges::find(rejection.results, test, &TestResult::test);
  return found == rejection.results.end() ? nullptr : &*found;
}

std::string solution_of(const std::vector<Mend>& mends) {
  Strings lines;
  for (const Mend& mend : mends) {
    lines.push_back((mends.size() > 1 ? "- " : "") + mend.action);
  }
  return join(lines, "\n");
}

bool blames_own_test(const Rejection& rejection) {
  const std::set<TestId> own(rejection.candidate.tests.begin(), rejection.candidate.tests.end());
  return std::ranges::any_of(rejection.results, [&](const TestResult& result) { return own.contains(result.test); });
}

/// The mends that still stand, those of one action made one, by the file that they edit.
std::map<std::string, std::vector<Mend>> standing_by_file(const Problem& problem, const std::vector<Mend>& mends) {
  std::map<std::string, std::vector<Mend>> by_file;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Mend& mend : mends) {
    std::vector<TestId> tests = mend.tests;
    std::erase_if(tests, [&](const TestId& test) { return was_rejected(problem, mend.action, test); });
    if (tests.empty() || mend.rewrite.empty()) {
      continue;
    }
    const std::string path = mend.rewrite.paths().front();
    std::vector<Mend>& standing = by_file[path];
    const auto [place, is_new] = places.try_emplace({path, mend.action}, standing.size());
    if (is_new) {
      standing.push_back({.summary = mend.summary, .action = mend.action});
    }
    Mend& merged = standing[place->second];
    merged.rewrite.merge(mend.rewrite);
    std::ranges::copy(tests, std::back_inserter(merged.tests));
    std::ranges::for_each(mend.other_files, [&](const std::string& file) { add_once(merged.other_files, file); });
  }
  return by_file;
}

}  // namespace

std::vector<Mend> mends_for(const Problem& problem, const std::vector<Case>& cases, const MendMaker& make) {
  std::vector<Mend> mends;
  for (const Case& failure : cases) {
    std::optional<Mend> mend = make(failure);
    if (!mend || mend->rewrite.empty()) {
      continue;
    }
    mend->tests = {failure.test};
    const bool stays_in_wrapper = mend->rewrite.paths() == Strings{failure.test.file} && failure.site &&
                                  failure.site->def.file != failure.test.file;
    if (problem.will_be_verified && !stays_in_wrapper) {
      std::ranges::copy(files_sharing(problem.tree, failure), std::back_inserter(mend->other_files));
    }
    mends.push_back(std::move(*mend));
  }
  return mends;
}

std::vector<Candidate> offer(const Problem& problem, const Candidate& base, const std::vector<Mend>& mends) {
  std::vector<Candidate> candidates;
  for (auto& entry : standing_by_file(problem, mends)) {
    std::vector<Mend>& standing = entry.second;
    if (std::ranges::any_of(problem.rejections, [&](const Rejection& rejection) {
          return contains(rejection.candidate.solution, standing.front().action) && !blames_own_test(rejection);
        })) {
      standing.resize(1);
    }
    Candidate candidate = base;
    Rewrite rewrite;
    std::set<TestId> seen;
    // A mend that collides with an earlier one is made afresh once that one is in.
    std::erase_if(standing, [&](const Mend& mend) {
      const bool collides = rewrite.collides_with(mend.rewrite);
      if (!collides) {
        rewrite.merge(mend.rewrite);
      }
      return collides;
    });
    for (const Mend& mend : standing) {
      std::ranges::copy_if(mend.tests, std::back_inserter(candidate.tests),
                           [&](const TestId& test) { return seen.insert(test).second; });
      std::ranges::for_each(mend.other_files, [&](const std::string& file) { add_once(candidate.other_files, file); });
    }
    candidate.patch = rewrite.patch();
    const bool is_one_subject =
        std::ranges::all_of(standing, [&](const Mend& mend) { return mend.summary == standing.front().summary; });
    candidate.summary =
        is_one_subject ? standing.front().summary : base.summary + " " + fs::path(entry.first).filename().string();
    candidate.solution = solution_of(standing) + (base.solution.empty() ? "" : "\n\n" + base.solution);
    if (!candidate.patch.empty()) {
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

bool was_rejected(const Problem& problem, const std::string& action, const TestId& test) {
  return std::ranges::any_of(problem.rejections, [&](const Rejection& rejection) {
    const std::string& solution = rejection.candidate.solution;
    return contains(solution, action) &&
           (result_of(rejection, test) || (solution.starts_with(action) && !blames_own_test(rejection)));
  });
}

std::vector<const TestResult*> results_under(const Problem& problem, const std::string& recipe, const TestId& test) {
  std::vector<const TestResult*> results;
  for (const Rejection& rejection : problem.rejections) {
    if (const TestResult* result = rejection.candidate.recipe == recipe ? result_of(rejection, test) : nullptr) {
      results.push_back(result);
    }
  }
  return results;
}

std::string quoted_code(Node node) {
  static const RE2 kBlanks(R"(\s+)");
  constexpr std::size_t kLongest = 100;
  std::string text = node.str();
  RE2::GlobalReplace(&text, kBlanks, " ");
  return code_span(shorten(replace_all(replace_all(text, "( ", "("), " )", ")"), kLongest));
}

}  // namespace nightfix
