#include "checkout/remote.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/error.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr double kFetchTimeoutSeconds = 3600;

bool has_remote(const Git& repository, const std::string& remote) {
  return has(lines_of(repository.output({"remote"})), remote);
}

Finished fetch_from(const Git& repository, const Strings& what) {
  Strings arguments{"fetch", "--quiet", "--no-recurse-submodules", "--no-write-fetch-head"};
  arguments.insert(arguments.end(), what.begin(), what.end());
  Command command = repository.command(arguments);
  command.may_prompt = true;
  command.timeout_seconds = kFetchTimeoutSeconds;
  command.activity = "fetch";
  return run(command);
}

/// The pull request whose head is that commit. Listing them is far cheaper than fetching them all.
std::optional<std::string> pull_request_ref(const Git& repository, const std::string& remote, const std::string& hash) {
  Command list = repository.command({"ls-remote", remote, "refs/pull/*"});
  list.may_prompt = true;
  for (const std::string& line : lines_of(run(list).out)) {
    if (line.starts_with(lower(hash))) {
      return line.substr(line.find('\t') + 1);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string default_branch(const Git& repository) {
  const Finished remote_default = repository.attempt({"symbolic-ref", "--short", "refs/remotes/origin/HEAD"});
  for (const std::string& name :
       Strings{first_line(remote_default.out), "origin/main", "origin/master", "main", "master"}) {
    if (!name.empty() && repository.resolve(name)) {
      return name;
    }
  }
  return "";
}

std::string trunk_remote(const Checkout& checkout) {
  const std::string trunk = checkout.trunk();
  const std::string named = trunk.substr(0, trunk.find('/'));
  return contains(trunk, "/") && has_remote(checkout.git, named) ? named : "origin";
}

bool fetch_remote(const Git& repository, const std::string& remote) {
  if (!has_remote(repository, remote)) {
    return true;
  }
  say("Fetching " + remote);
  const Finished fetched = fetch_from(repository, {remote});
  if (!fetched.ok()) {
    say(fmt::format("warning: cannot fetch {}, so trunk may be out of date: {}", remote,
                    without_secrets(first_line(fetched.err))));
  }
  return fetched.ok();
}

std::optional<std::string> obtain_commit(const Git& repository, const std::string& revision,
                                         const std::string& remote) {
  auto commit = repository.resolve(revision);
  if (commit || !RE2::FullMatch(revision, "[0-9a-fA-F]{7,64}") || !has_remote(repository, remote)) {
    return commit;
  }
  const auto found_after = [&](const Strings& what) {
    fetch_from(repository, what);
    commit = repository.resolve(revision);
    return commit.has_value();
  };
  // History comes before the bare hash: only then can the commit be seen to be on a branch.
  const bool is_shallow = repository.line({"rev-parse", "--is-shallow-repository"}) == "true";
  if (found_after({remote}) ||
      (is_shallow && (found_after({"--deepen=1000", remote}) || found_after({"--unshallow", remote}))) ||
      found_after({remote, revision})) {
    return commit;
  }
  if (const auto ref = pull_request_ref(repository, remote, revision)) {
    found_after({remote, *ref});
  }
  return commit;
}

std::string commit_behind_nightly(const Checkout& checkout, const std::string& commit) {
  std::string real;
  if (!RE2::PartialMatch(checkout.git.subject(commit), R"((?i)nightly.*\(([0-9a-f]{40})\))", &real) ||
      checkout.git.is_ancestor(commit, checkout.trunk())) {
    return commit;
  }
  const auto on_trunk = obtain_commit(checkout.git, real, trunk_remote(checkout));
  if (on_trunk) {
    say(fmt::format("{} is a nightly wheel's commit; using {}, which it was made from", short_hash(commit),
                    short_hash(*on_trunk)));
  }
  return on_trunk.value_or(commit);
}

void require_trusted(const Git& repository, const std::string& commit) {
  // Some clones fetch every pull request as if it were a branch of the remote.
  const auto is_strange = [&] {
    return !repository
                .output({"rev-list", "-1", commit, "--not", "--branches", "--exclude=*/pr/*", "--exclude=*/pull/*",
                         "--remotes", "--"})
                .empty();
  };
  const auto lies_on_a_remote_branch = [&] {
    // A single-branch clone tracks only one of them.
    Command list = repository.command({"ls-remote", "--heads", "origin"});
    list.may_prompt = true;
    return contains(run(list).out, commit);
  };
  if (is_strange() && !lies_on_a_remote_branch()) {
    throw Error(
        fmt::format("commit {} is on none of your branches or the remote's, so building it would run a stranger's code",
                    short_hash(commit)),
        fmt::format("Read it with `git show {}`; if you trust it, add --trust-commit.", short_hash(commit)));
  }
}

}  // namespace nightfix
