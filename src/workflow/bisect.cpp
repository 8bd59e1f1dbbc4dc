#include "workflow/bisect.hpp"

#include <fmt/format.h>

#include "build/doctor.hpp"
#include "checkout/remote.hpp"

namespace nightfix {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BisectRequest, good, bad, tests, most_builds, trust_commit)

namespace {

constexpr const char* kBisectRequestFact = "bisect";
constexpr const char* kBisectLogFact = "bisect probes";

std::string commit_to_bisect(const Checkout& checkout, const char* option, const std::string& revision) {
  const auto commit = obtain_commit(checkout.git, revision, trunk_remote(checkout));
  if (!commit) {
    throw Error(fmt::format("{}: there is no commit {}", option, shorten(revision, 60)), "Fetch it, or name another.");
  }
  return commit_behind_nightly(checkout, *commit);
}

BisectRequest with_hashes(const Checkout& checkout, BisectRequest request) {
  request.bad = commit_to_bisect(checkout, "--bad", request.bad);
  if (!request.trust_commit && !checkout.git.is_ancestor(request.bad, "HEAD")) {
    require_trusted(checkout.git, request.bad);
  }
  if (!request.good.empty()) {
    request.good = commit_to_bisect(checkout, "--good", request.good);
    if (request.good == request.bad || !checkout.git.is_ancestor(request.good, request.bad)) {
      throw Error(fmt::format("the good commit {} is not an ancestor of the bad one, {}", short_hash(request.good),
                              short_hash(request.bad)),
                  "Give --good a commit from before the failure, and --bad a later one on the same line of history.");
    }
  }
  return request;
}

}  // namespace

Bisection bisect(Session& session, const BisectRequest& request) {
  const Checkout& checkout = session.checkout;
  require_clean(checkout);
  require_buildable(checkout);
  const BisectRequest resolved = with_hashes(checkout, request);
  std::vector<FailedTest> failures;
  for (const std::string& test : resolved.tests) {
    if (std::ranges::find(failures, TestId::parse(test), &FailedTest::test) == failures.end()) {
      failures.push_back({TestId::parse(test)});
    }
  }
  // What was seen at a commit holds for any range, so a search that is narrowed or given more builds goes on too.
  ProbeLog log(session, kBisectLogFact, resolved.bad);
  session.journal.remember(kBisectRequestFact, resolved);
  Bisection done;
  try {
    done.culprits = find_culprits(session, log, {failures, {resolved.good, resolved.bad}, resolved.most_builds});
  } catch (const Error&) {
    session.journal.remember(kBisectRequestFact, nullptr);
    throw;
  }
  session.journal.remember(kBisectRequestFact, nullptr);
  if (std::ranges::count(done.culprits, SearchEnd::out_of_builds, &Culprit::end) == 0) {
    forget_bisect(session.journal);
  }
  done.builds = log.builds();
  done.probes = probe_records(checkout, log);
  done.is_build_stale = !session.builder.is_fresh();
  return done;
}

std::optional<BisectRequest> unfinished_bisect(const Journal& journal) {
  return journal.recall(kBisectRequestFact).get<std::optional<BisectRequest>>();
}

void forget_bisect(Journal& journal) {
  journal.remember(kBisectRequestFact, nullptr);
  journal.remember(kBisectLogFact, nullptr);
}

}  // namespace nightfix
