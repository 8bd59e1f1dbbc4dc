#include "workflow/probe_log.hpp"

#include <fmt/format.h>

#include "build/pin.hpp"
#include "checkout/remote.hpp"
#include "diagnose/error_text.hpp"
#include "util/named_json.hpp"
#include "util/progress.hpp"

namespace nightfix {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeRun, verdict, error, has_doubt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, key, commit, is_nested, age, built, sightings)

ProbeLog::ProbeLog(Session& session, std::string slot, std::string search)
    : session_(session), slot_(std::move(slot)), search_(std::move(search)) {
  const Checkout& checkout = session.checkout;
  if (const Json stored = session.journal.recall(slot_); stored.is_object() && stored.at("search") == search_) {
    probes_ = stored.at("probes");
    ready_ = stored.at("ready");
    builds_ = stored.at("builds");
    say(fmt::format("Going on with the search after {}", counted(static_cast<std::size_t>(builds_), "build")));
  } else if (session.builder.is_fresh()) {
    const std::string head = checkout.git.head();
    const std::string nested = checkout.nested() ? checkout.nested()->head() : "";
    ready_ = Point{head, pin_at(checkout, head) == nested ? "" : nested}.key();
  }
}

const Probe* ProbeLog::find(const Point& point) const {
  const auto found = std::ranges::find(probes_, point.key(), &Probe::key);
  return found == probes_.end() ? nullptr : &*found;
}

void ProbeLog::save() {
  session_.journal.remember(slot_, {{"search", search_}, {"probes", probes_}, {"ready", ready_}, {"builds", builds_}});
}

std::optional<FreshBuild> ProbeLog::build(const Point& point) {
  const Checkout& checkout = session_.checkout;
  session_.workspace.move(checkout.git, {"", point.outer});
  const std::string nested = point.nested.empty() ? pinned_commit(checkout) : point.nested;
  if (checkout.nested() && !nested.empty() && !obtain_commit(*checkout.nested(), nested)) {
    say(fmt::format("  It pins {}, which cannot be fetched", short_hash(nested)));
    return std::nullopt;
  }
  const int before = session_.builder.builds();
  std::optional<FreshBuild> built;
  try {
    built = session_.builder.ensure_fresh(nested);
  } catch (const BuildFailed& failure) {
    say("  It does not build, which makes it neither good nor bad: " + shorten(failure.first_error, 200));
  }
  builds_ += session_.builder.builds() - before;
  return built;
}

std::vector<TestResult> ProbeLog::run_at(const Stop& stop, std::size_t age, const std::vector<TestRequest>& requests) {
  if (!is_ready(stop.point) || !build_) {
    const Git git = stop.is_nested ? session_.checkout.nested().value() : session_.checkout.git;
    say(fmt::format("Trying {} {}", short_hash(stop.commit), shorten(git.subject(stop.commit), 80)));
    ready_ = stop.point.key();
    save();
    build_ = build(stop.point);
    save();
  }
  std::vector<TestResult> results = build_ ? session_.runner.run_alone(*build_, requests) : std::vector<TestResult>();
  note(stop, age, results);
  return results;
}

void ProbeLog::note(const Stop& stop, std::size_t age, const std::vector<TestResult>& results) {
  if (find(stop.point) == nullptr) {
    probes_.push_back({stop.point.key(), stop.commit, stop.is_nested, age});
  }
  Probe& probe = *std::ranges::find(probes_, stop.point.key(), &Probe::key);
  probe.built = !results.empty();
  for (const TestResult& result : results) {
    probe.sightings[result.test.text()].push_back({result.verdict, headline(result.error), !result.doubt.empty()});
  }
  save();
}

}  // namespace nightfix
