#include "build/builder.hpp"

#include <fmt/format.h>

#include "build/build_log.hpp"
#include "build/clean.hpp"
#include "build/headers.hpp"
#include "build/pin.hpp"
#include "build/slurm.hpp"
#include "checkout/submodules.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr const char* kStampFact = "build";

/// Whether HEAD came from that commit by commits alone, with no checkout, pull or rebase.
bool has_only_committed_since(const Git& repository, const std::string& commit) {
  if (repository.head() == commit) {
    return true;
  }
  const Strings moves = lines_of(repository.attempt({"reflog", "-100", "--format=%H %gs"}).out);
  const auto last_seen = std::ranges::find_if(moves, [&](const std::string& move) { return move.starts_with(commit); });
  return last_seen != moves.end() && std::all_of(moves.begin(), last_seen, [&](const std::string& move) {
           return move.substr(commit.size()).starts_with(" commit");
         });
}

/// Build tools go by modification times, which `mv` and `cp -p` leave old.
void touch_changed_files(const Checkout& checkout, const Strings& paths, ChangeTime last_build_end) {
  std::error_code deleted_since;
  for (const std::string& path : paths) {
    if (fs::last_write_time(checkout.root() / path, deleted_since) <= last_build_end) {
      fs::last_write_time(checkout.root() / path, fs::file_time_type::clock::now(), deleted_since);
    }
  }
}

/// A search builds nearly the same sources again and again. CMake reads these variables; the user's own values stay.
Environment with_compiler_cache(Environment environment) {
  if (find_program("ccache", environment) &&
      !has(Strings{"0", "off", "false"}, lower(value_of(environment, "USE_CCACHE")))) {
    for (const char* language : {"C", "CXX", "CUDA"}) {
      environment.emplace(fmt::format("CMAKE_{}_COMPILER_LAUNCHER", language), "ccache");
    }
  }
  return environment;
}

}  // namespace

void FreshBuild::require_current() const {
  const Snapshot now = take_snapshot(*checkout_);
  // Tests may leave new files behind.
  if (now.tree != sources_.tree || now.nested_tree != sources_.nested_tree ||
      !std::ranges::includes(now.others, sources_.others)) {
    const Strings changed = paths_changed(*checkout_, sources_, now).value_or(Strings{"the sources"});
    throw Error(
        fmt::format("{} changed while tests ran, so their results prove nothing", shorten(join(changed, ", "), 200)),
        "Commit or take back that change, or have git ignore the file if a test writes it. Then run the command "
        "again.");
  }
}

Builder::Builder(const Checkout& checkout, Journal& journal, Workspace& workspace, BuildOptions options)
    : checkout_(checkout),
      journal_(journal),
      workspace_(workspace),
      options_(options),
      stamp_(stamp_from_json(journal.recall(kStampFact))),
      caches_(journal) {}

FreshBuild Builder::ensure_fresh(const std::string& nested_commit) {
  const std::string wanted = nested_commit.empty() ? wanted_nested_commit(checkout_) : nested_commit;
  move_nested(checkout_, workspace_, wanted);
  Snapshot sources = take_snapshot(checkout_);
  if (const std::string reason = reason_to_build(sources); !reason.empty()) {
    build(reason, sources, wanted);
    sources = stamp_->sources;
  } else if (stamp_ && (stamp_->sources != sources || stamp_->head != checkout_.git.head())) {
    stamp_->sources = sources;
    stamp_->head = checkout_.git.head();
    save_stamp();
  }
  static const BuildStamp kNoBuild;
  const BuildStamp& last = stamp_ ? *stamp_ : kNoBuild;
  Environment environment = caches_.prepare(checkout_, build_environment(), last, sources);
  return {checkout_, std::move(environment), last.id, std::move(sources)};
}

bool Builder::is_fresh() { return reason_to_build(take_snapshot(checkout_)).empty(); }

void Builder::invalidate() {
  if (stamp_) {
    stamp_->is_complete = false;
    save_stamp();
  }
}

bool Builder::is_output(const fs::path& file) const { return stamp_ && stamp_->outputs.contains(file.string()); }

std::string Builder::reason_to_build(const Snapshot& sources) const {
  const Settings& settings = checkout_.settings;
  if (settings.build_command.empty()) {
    return "";
  }
  if (!stamp_ || options_.clean == CleanPolicy::always) {
    return stamp_ ? "--clean was given" : "nightfix has not built here before";
  }
  if (!stamp_->is_complete) {
    return "the last build did not finish, or must be repeated";
  }
  if (stamp_->toolchain != describe_toolchain(checkout_, build_environment()) ||
      stamp_->recipe != describe_recipe(checkout_)) {
    return "the environment or the toolchain changed";
  }
  if (stamp_->sources.tree != sources.tree && !has_only_committed_since(checkout_.git, stamp_->head)) {
    return "another commit is checked out";
  }
  for (const std::string& path : paths_changed(checkout_, stamp_->sources, sources).value_or(Strings{"the sources"})) {
    if (!matches_any(path, settings.build_unaffected_by)) {
      return path + " changed";
    }
  }
  const Strings altered = altered_outputs(*stamp_);
  return altered.empty() ? "" : altered.front() + " is not as the last build left it";
}

std::string Builder::reason_to_clean() const {
  if (options_.clean != CleanPolicy::when_needed) {
    return options_.clean == CleanPolicy::always ? "--clean was given" : "";
  }
  if (!stamp_) {
    return fs::exists(checkout_.root() / "build") ? "the existing build is of unknown origin" : "";
  }
  const std::string changed =
      join(differing_keys(stamp_->toolchain, describe_toolchain(checkout_, build_environment())), ", ");
  return changed.empty() ? "" : changed + " changed since the last build";
}

void Builder::build(const std::string& reason, const Snapshot& sources, const std::string& nested_commit) {
  require_no_submodule_work(checkout_.git);
  const Strings changed =
      stamp_ ? paths_changed(checkout_, stamp_->sources, sources).value_or(Strings()) : checkout_.git.modified_files();
  const std::string why_clean = reason_to_clean();
  if (stamp_ && stamp_->is_complete) {
    remove_altered_outputs(checkout_, *stamp_);
  }
  invalidate();
  clean(why_clean);
  // From here on the build folder is of known origin, even if this build fails.
  stamp_ = stamp_.value_or(BuildStamp{.sources = sources});
  stamp_->toolchain = describe_toolchain(checkout_, build_environment());
  stamp_->sources = sources;
  for (const std::string& path : changed) {
    stamp_->unbuilt_changes.insert(path);
  }
  save_stamp();
  const Strings unbuilt(stamp_->unbuilt_changes.begin(), stamp_->unbuilt_changes.end());
  sync_submodules(checkout_.git, Submodules::all);
  touch_changed_files(checkout_, unbuilt, std::exchange(last_build_end_, ChangeTime::max()));
  const Snapshot intended = take_snapshot(checkout_);

  say(fmt::format("Building {}: {}", short_hash(checkout_.git.head()), reason));
  const auto started = file_clock_now(checkout_.state_dir());
  try {
    with_nested_commit(checkout_, workspace_, nested_commit, [&] { run_build_command(); });
  } catch (const BuildFailed& failure) {
    if (!why_clean.empty() || options_.clean == CleanPolicy::never || !can_clean(checkout_) ||
        !blames_build_state(checkout_.settings, failure.log)) {
      throw;
    }
    clean("the build failed on its own old state");
    with_nested_commit(checkout_, workspace_, nested_commit, [&] { run_build_command(); });
  }
  Snapshot built = sources_after_build(intended);
  // A person or the build itself may have changed these. If it was the build, it does so again.
  Strings in_doubt = differing_keys(intended.others, built.others);
  std::erase_if(in_doubt, [&](const std::string& path) {
    return !intended.others.contains(path) || is_output(checkout_.root() / path);
  });
  if (!in_doubt.empty()) {
    say(fmt::format("Building again: {} changed during the build", in_doubt.front()));
    touch_changed_files(checkout_, in_doubt, ChangeTime::max());
    std::map<std::string, ChangeTime> touched;
    for (const std::string& path : in_doubt) {
      touched[path] = change_time(checkout_.root() / path);
    }
    with_nested_commit(checkout_, workspace_, nested_commit, [&] { run_build_command(); });
    built = sources_after_build(intended);
    std::erase_if(in_doubt,
                  [&](const std::string& path) { return change_time(checkout_.root() / path) != touched[path]; });
  }
  install_edited_headers(checkout_, unbuilt);
  record_outputs(checkout_, started, *stamp_);
  for (const std::string& path : in_doubt) {
    stamp_->outputs.erase(checkout_.root() / path);
  }
  stamp_->is_complete = true;
  stamp_->id = digest(last_log_.string() + built.digest());
  stamp_->head = checkout_.git.head();
  stamp_->sources = built;
  stamp_->recipe = describe_recipe(checkout_);
  stamp_->unbuilt_changes.clear();
  save_stamp();
  last_build_end_ = file_clock_now(checkout_.state_dir());
}

Snapshot Builder::sources_after_build(const Snapshot& intended) const {
  Snapshot built = take_snapshot(checkout_);
  if (built.tree != intended.tree || (!intended.nested_tree.empty() && built.nested_tree != intended.nested_tree)) {
    const Strings paths = paths_changed(checkout_, intended, built).value_or(Strings{"the sources"});
    throw Error(
        fmt::format("{} changed during the build, so it is unknown what was built", shorten(join(paths, ", "), 200)),
        "Commit or take back that change, then run the command again.");
  }
  return built;
}

void Builder::run_build_command() {
  Command command = checkout_.command(checkout_.settings.build_command);
  command.environment = with_compiler_cache(build_environment());
  command.activity = "build";
  ++builds_;
  BuildLog log(checkout_, "build", command);
  last_log_ = log.path();
  command.on_line = [&](std::string_view line) { log.add(line); };
  const Settings& settings = checkout_.settings;
  const Strings& slurm_options =
      settings.slurm_build_options.empty() ? settings.slurm_options : settings.slurm_build_options;
  const Finished finished =
      settings.executor == "slurm" ? run_on_slurm(settings, slurm_options, {command}).front() : run(command);
  if (!finished.ok()) {
    const std::string error = log.first_error();
    throw BuildFailed(fmt::format("the build failed with status {}: {}", finished.status, error), error, log.path());
  }
  say(fmt::format("Built in {}; the log is {}", duration_text(log.seconds()), log.path().string()));
}

void Builder::clean(const std::string& reason) {
  if (options_.clean == CleanPolicy::always) {
    options_.clean = CleanPolicy::when_needed;
  }
  if (!reason.empty() && can_clean(checkout_)) {
    say(fmt::format("Cleaning first: {} (--no-clean prevents this)", reason));
    clean_build(checkout_);
  }
}

Environment Builder::build_environment() const {
  Environment environment = checkout_.environment();
  // Once asked for it stays on, as a change would cost a clean build.
  const bool was_separate = stamp_ && options_.clean != CleanPolicy::always &&
                            value_of(stamp_->toolchain, "BUILD_SEPARATE_OPS") == digest("1");
  if (options_.separate_ops || is_debug_build(checkout_)) {
    environment["BUILD_SEPARATE_OPS"] = "1";
  } else if (was_separate) {
    environment.emplace("BUILD_SEPARATE_OPS", "1");
  }
  return environment;
}

void Builder::save_stamp() { journal_.remember(kStampFact, stamp_json(*stamp_)); }

}  // namespace nightfix
