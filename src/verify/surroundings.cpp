#include "verify/surroundings.hpp"

#include <fmt/format.h>

#include <set>

#include "build/headers.hpp"
#include "checkout/repository_sources.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

constexpr std::uintmax_t kLargestCopy = 4U << 20U;
constexpr std::uintmax_t kAllCopies = 256U << 20U;

void copy_over(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  fs::remove(to);
  fs::copy(from, to, fs::copy_options::copy_symlinks);
}

}  // namespace

UntrackedWatch::UntrackedWatch(const Checkout& checkout, Builder& builder)
    : checkout_(checkout),
      builder_(builder),
      aside_(checkout.scratch_dir() / "set-aside" / now_text("agent-%Y%m%d-%H%M%S")) {
  for (const auto& [repository, prefix] : checkout.repositories()) {
    git_directories_.push_back(repository.root() / repository.line({"rev-parse", "--git-common-dir"}));
  }
  std::vector<fs::path> files = untracked_files();
  // When there is not room to copy all, those near the root are likeliest to be someone's own.
  std::ranges::sort(files, {}, [](const fs::path& file) { return file.native().size(); });
  const std::vector<fs::path> settings = git_settings();
  files.insert(files.begin(), settings.begin(), settings.end());
  std::uintmax_t copied = 0;
  for (const fs::path& file : files) {
    Watched& watched = watched_[file] = {file_identity(file), std::nullopt};
    std::error_code is_no_file;
    const std::uintmax_t size = fs::is_symlink(file) ? 0 : fs::file_size(file, is_no_file);
    if (!is_no_file && !builder.is_output(file) && file.extension() != ".pyc" && size <= kLargestCopy &&
        (copied += size) <= kAllCopies) {
      watched.copy = copies_.path() / std::to_string(watched_.size());
      copy_over(file, *watched.copy);
    }
  }
}

std::vector<fs::path> UntrackedWatch::git_settings() const {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& directory : git_directories_) {
    files.insert(files.end(), {directory / "config", directory / "info/exclude", directory / "info/attributes"});
    files.insert(files.end(), fs::directory_iterator(directory / "hooks", absent), {});
  }
  files.push_back(checkout_.remembered_settings_file());
  return files;
}

std::vector<fs::path> UntrackedWatch::untracked_files() const {
  std::vector<fs::path> files;
  for (const auto& [repository, prefix] : checkout_.repositories()) {
    for (const std::string& path : split(repository.output({"ls-files", "-z", "--others"}), '\0')) {
      if (!path.ends_with('/') && !path.starts_with("agent_space/")) {
        files.push_back(repository.root() / path);
      }
    }
  }
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(site_packages(checkout_), absent)) {
    if (matches_any(entry.path().filename(), {"*.pth", "*customize.py"}) &&
        !is_inside(entry.path(), checkout_.root())) {
      files.push_back(entry.path());
    }
  }
  return files;
}

bool UntrackedWatch::put_back(const fs::path& file) {
  const auto known = watched_.find(file);
  const bool existed = known != watched_.end() && !known->second.identity.empty();
  if (file_identity(file) == (existed ? known->second.identity : "")) {
    return true;
  }
  if (file.extension() == ".pyc" || builder_.is_output(file)) {
    if (!file.filename().string().starts_with(".ninja_")) {
      fs::remove(file);
    }
    return true;
  }
  if (existed && !known->second.copy) {
    return false;
  }
  if (!file_identity(file).empty()) {
    const fs::path place =
        aside_ /
        (is_inside(file.parent_path(), checkout_.root()) ? file.lexically_relative(checkout_.root()) : file.filename());
    copy_over(file, place);
    fs::remove(file);
    show_status("Set aside as " + place.string());
  }
  if (existed) {
    copy_over(*known->second.copy, file);
    known->second.identity = file_identity(file);
  }
  return true;
}

void UntrackedWatch::put_back_git_settings() {
  for (const fs::path& file : git_settings()) {
    put_back(file);
  }
}

UntrackedWatch::Found UntrackedWatch::put_back_files() {
  Found found;
  for (const auto& [repository, prefix] : checkout_.repositories()) {
    for (const std::string& path : repository.untracked_files()) {
      const fs::path file = repository.root() / path;
      if (!watched_.contains(file) && is_source_file(path) && !path.starts_with("agent_space/") &&
          !fs::is_symlink(file)) {
        const bool is_executable = (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
        found.new_sources.push_back({prefix + path, std::nullopt, read_file(file), FileMode::kept,
                                     is_executable ? FileMode::executable : FileMode::plain});
      }
    }
  }
  const std::vector<fs::path> now = untracked_files();
  std::set<fs::path> files(now.begin(), now.end());
  for (const auto& [file, watched] : watched_) {
    files.insert(file);
  }
  for (const fs::path& file : files) {
    if (!put_back(file)) {
      found.not_put_back.push_back(file);
    }
  }
  if (fs::exists(aside_)) {
    say("The agent's versions of files that git does not track are in " + aside_.string());
  }
  return found;
}

RefsWatch::RefsWatch(Git repository)
    : repository_(std::move(repository)),
      position_(repository_.position()),
      branches_(branches()),
      index_(repository_.directory() / "index"),
      index_bytes_(read_file(index_)),
      index_time_(fs::last_write_time(index_)) {}

std::map<std::string, std::string> RefsWatch::branches() const {
  std::map<std::string, std::string> tips;
  for (const std::string& row : lines_of(repository_.output(
           {"for-each-ref", "--format=%(refname)%09%(objectname)%09%(worktreepath)%09", "refs/heads"}))) {
    // The user may be at work in another worktree.
    const Strings fields = split(row, '\t');
    tips[fields.at(0)] = fields.at(2).empty() || fields.at(2) == repository_.root() ? fields.at(1) : "";
  }
  return tips;
}

bool RefsWatch::put_back() const {
  const auto keep = [&](const std::string& commit) {
    repository_.output({"update-ref", "refs/nightfix/set-aside/" + short_hash(commit), commit});
  };
  const Position position{repository_.branch(), repository_.resolve("HEAD").value_or(position_.commit)};
  bool has_moved = position != position_;
  if (has_moved) {
    keep(position.commit);
    repository_.output(position_.branch.empty() ? Strings{"update-ref", "--no-deref", "HEAD", position_.commit}
                                                : Strings{"symbolic-ref", "HEAD", "refs/heads/" + position_.branch});
  }
  std::map<std::string, std::string> now = branches();
  for (const auto& [ref, tip] : branches_) {
    if (!tip.empty() && !now.contains(ref)) {
      repository_.output({"update-ref", ref, tip});
      has_moved = true;
    }
  }
  for (const auto& [ref, tip] : now) {
    const auto before = branches_.find(ref);
    if (!tip.empty() && (before == branches_.end() || (!before->second.empty() && before->second != tip))) {
      keep(tip);
      repository_.output(before == branches_.end() ? Strings{"update-ref", "-d", ref}
                                                   : Strings{"update-ref", ref, before->second});
      has_moved = true;
    }
  }
  // The index can hide edits, as with --assume-unchanged.
  write_file(index_, index_bytes_);
  fs::last_write_time(index_, index_time_);
  return has_moved;
}

}  // namespace nightfix
