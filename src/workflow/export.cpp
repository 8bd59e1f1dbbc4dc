#include "workflow/export.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "checkout/remote.hpp"
#include "util/error.hpp"
#include "workflow/transplant.hpp"

namespace nightfix {
namespace {

/// A repository, and where its pull requests go.
struct Upstream {
  Git git;
  std::string remote;
  std::string trunk;
  std::string fix_base;  ///< What the run's commits in it grew from.
};

Upstream upstream_of(const Checkout& checkout, const RunRecord& run, bool is_nested) {
  if (!is_nested) {
    return {checkout.git, trunk_remote(checkout), checkout.trunk(), run.base};
  }
  const auto nested = checkout.nested();
  if (!nested) {
    throw Error(fmt::format("{} is gone, and it held some of the fixes", checkout.settings.nested_path),
                "The run's summary has their diffs. `nightfix run` with the same report makes them again.");
  }
  return {*nested, "origin", default_branch(*nested), run.nested_base};
}

std::string branch_name(const Settings& settings, const RunRecord& run, const std::string& subject) {
  constexpr std::size_t kLongestSlug = 48;
  std::string slug =
      lower(subject.substr(subject.starts_with(settings.commit_prefix) ? settings.commit_prefix.size() : 0));
  RE2::GlobalReplace(&slug, RE2("[^a-z0-9]+", RE2::Latin1), " ");
  return run.branch + "-" +
         (trim(slug).empty() ? "fix" : replace_all(trim(trim(slug).substr(0, kLongestSlug)), " ", "-"));
}

/// The run's earlier commits that edit this one's files, or the files of one that does. Oldest first.
Strings prerequisites_of(const Upstream& upstream, const std::string& commit) {
  Strings paths = upstream.git.paths_between(commit + "^", commit);
  Strings needed;
  for (const std::string& earlier :
       lines_of(upstream.git.output({"rev-list", upstream.fix_base + ".." + commit + "^"}))) {
    const Strings edited = upstream.git.paths_between(earlier + "^", earlier);
    if (std::ranges::find_first_of(edited, paths) != edited.end()) {
      needed.insert(needed.begin(), earlier);
      paths.insert(paths.end(), edited.begin(), edited.end());
    }
  }
  return needed;
}

void place_on_trunk(const Upstream& upstream, ExportedFix& fix) {
  std::optional<std::string> tip = transplant(upstream.git, fix.verified_commit, fix.base);
  if (tip) {
    fix.placement = tip == fix.base ? Placement::in_trunk : Placement::on_trunk;
  } else {
    Strings commits = prerequisites_of(upstream, fix.verified_commit);
    commits.push_back(fix.verified_commit);
    tip = fix.base;
    for (const std::string& commit : commits) {
      tip = tip ? transplant(upstream.git, commit, *tip) : std::nullopt;
    }
    fix.placement = tip ? Placement::after_fixes : Placement::conflict;
  }
  fix.commit = tip == fix.base ? "" : tip.value_or("");
}

std::string placement_note(const Upstream& upstream, const ExportedFix& fix) {
  const std::string trunk = fmt::format("{} ({})", upstream.trunk, short_hash(fix.base));
  if (fix.placement == Placement::in_trunk) {
    return trunk + " already has this change.";
  }
  if (fix.placement == Placement::conflict) {
    return fmt::format("It does not apply to {}. Run nightfix again with `--at {}`, or rebase {} by hand.", trunk,
                       upstream.trunk, short_hash(fix.verified_commit));
  }
  const std::string needs = fix.placement == Placement::after_fixes
                                ? "It needs earlier fixes to its files, which the branch holds too. "
                                : "";
  return fix.commit == fix.verified_commit
             ? std::string(trim(needs))
             : fmt::format("{}It was verified on {}, and has not been tested on this branch's different base, {}.",
                           needs, short_hash(fix.verified_base), trunk);
}

/// The fix branch grows from the failed commit, so a push of it moves that commit's branch forward.
void place_on_change(const Upstream& upstream, ExportedFix& fix) {
  const std::string refs = "refs/remotes/" + upstream.remote + "/";
  Strings branches =
      lines_of(upstream.git.output({"for-each-ref", "--format=%(refname)", "--points-at", upstream.fix_base, refs}));
  std::erase(branches, refs + "HEAD");
  fix.placement = Placement::on_change;
  fix.base = fix.verified_base;
  fix.commit = fix.verified_commit;
  fix.note = fmt::format("It mends {}, which is not on {}, so it belongs on that commit's branch.",
                         short_hash(upstream.fix_base), upstream.trunk);
  if (branches.size() == 1) {
    fix.push_command = command_in(upstream.git.root(), {"git", "push", upstream.remote,
                                                        fix.commit + ":refs/heads/" + branches[0].substr(refs.size())});
  } else {
    fix.note += fmt::format(" There, run `git merge --ff-only {}`.", short_hash(fix.commit));
  }
}

ExportedFix export_fix(const Checkout& checkout, const RunRecord& run, const CauseRecord& cause) {
  const Upstream upstream = upstream_of(checkout, run, cause.is_nested);
  const Git& git = upstream.git;
  const auto base = git.resolve(upstream.trunk);
  if (!base) {
    throw Error(fmt::format("cannot find the trunk of {}", git.root().string()),
                "Fetch it, or name it with `trunk` in the settings.");
  }
  const auto verified_base = git.resolve(cause.commit + "^");
  if (!verified_base) {
    throw Error(fmt::format("the fix {} is no longer in {}", short_hash(cause.commit), git.root().string()),
                "The run's summary has its diff. `nightfix run` with the same report makes it again.");
  }
  if (has_left_branch(checkout, run, cause)) {
    throw Error(fmt::format("the fix {} is no longer on {}, and what is there now was not verified",
                            short_hash(cause.commit), run.branch),
                "Make the pull request from that branch by hand, or `git reset` the change and `nightfix verify` it.");
  }
  ExportedFix fix{first_line(cause.message), git.root(), cause.commit, *verified_base, *base};
  place_on_trunk(upstream, fix);
  if ((fix.placement == Placement::conflict || cause.category == Category::lint) &&
      !git.is_ancestor(upstream.fix_base, *base)) {
    place_on_change(upstream, fix);
    return fix;
  }
  fix.note = placement_note(upstream, fix);
  if (fix.commit.empty()) {
    return fix;
  }
  fix.branch = branch_at(git, branch_name(checkout.settings, run, fix.title), fix.commit);
  const std::string stem = "pull-request-" + short_hash(fix.commit);
  const std::string body(trim(std::string_view(cause.message).substr(fix.title.size())));
  fix.body_file = save_draft(checkout, run, stem + ".md", body + (fix.note.empty() ? "" : "\n\n" + fix.note) + "\n");
  fix.patch_file = save_draft(checkout, run, stem + ".patch",
                              git.output({"format-patch", "--stdout", "--keep-subject", fix.base + ".." + fix.commit}));
  const std::string remote_prefix = upstream.remote + "/";
  const std::string target =
      upstream.trunk.substr(upstream.trunk.starts_with(remote_prefix) ? remote_prefix.size() : 0);
  fix.push_command = command_in(git.root(), {"git", "push", "origin", fix.branch});
  fix.create_command = command_in(git.root(), {"gh", "pr", "create", "--base", target, "--head", fix.branch, "--title",
                                               fix.title, "--body-file", fix.body_file});
  return fix;
}

}  // namespace

bool has_left_branch(const Checkout& checkout, const RunRecord& run, const CauseRecord& cause) {
  const auto repository = cause.is_nested ? checkout.nested() : checkout.git;
  const auto tip = repository && !cause.commit.empty() ? repository->resolve("refs/heads/" + run.branch) : std::nullopt;
  return tip && !repository->is_ancestor(cause.commit, *tip);
}

std::vector<ExportedFix> export_fixes(const Checkout& checkout, const RunRecord& run) {
  std::vector<ExportedFix> fixes;
  for (const CauseRecord& cause : run.causes) {
    if (!cause.commit.empty()) {
      fixes.push_back(export_fix(checkout, run, cause));
    }
  }
  return fixes;
}

fs::path save_draft(const Checkout& checkout, const RunRecord& run, const std::string& name, std::string_view text) {
  fs::path file = checkout.scratch_dir() / run.branch / "export" / name;
  if (!fs::exists(file)) {
    write_file(file, text);
  }
  return file;
}

std::string command_in(const fs::path& repository, const Strings& argv) {
  return fmt::format("({} && {})", shell_words({"cd", repository}), shell_words(argv));
}

}  // namespace nightfix
