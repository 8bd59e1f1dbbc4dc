#include "checkout/repository_sources.hpp"

#include "util/error.hpp"

namespace nightfix {
namespace {

using Folders = std::set<std::string, std::less<>>;

/// Writes the working bytes as a tree through a copy of the index, so that the user's index is untouched.
std::string working_tree(const Git& repository) {
  const fs::path index = repository.directory() / "index";
  const fs::path copy = fs::path(index) += ".nightfix";
  fs::remove(fs::path(copy) += ".lock");
  // Git rereads files as new as the index, which is how it notices an edit within the same second.
  const auto written = fs::last_write_time(index);
  write_file(copy, read_file(index));
  fs::last_write_time(copy, written);
  const auto with_copy = [&](const Strings& arguments) {
    Command command = repository.command(arguments);
    (*command.environment)["GIT_INDEX_FILE"] = copy.string();
    const Finished finished = run(command);
    if (!finished.ok()) {
      throw Error("cannot record the sources in " + repository.root().string() + ": " + std::string(trim(finished.err)),
                  "Mend what git reports, then run the command again.");
    }
    return first_line(finished.out);
  };
  with_copy({"-c", "core.ignoreStat=false", "-c", "core.safecrlf=false", "add", "--update"});
  std::string tree = with_copy({"write-tree", "--missing-ok"});
  fs::remove(copy);
  return tree;
}

/// Adds those that hold the file, up to one that is there already.
void add_folders(std::string_view file, Folders& folders) {
  for (file = file.substr(0, file.rfind('/')); !folders.contains(file); file = file.substr(0, file.rfind('/'))) {
    folders.emplace(file);
  }
}

/// Folders that hold no file which git lists, but where a new one would count.
void add_untracked_folders(const Git& repository, Folders& folders) {
  std::error_code gone;
  for (const std::string& path : split(repository.output({"ls-files", "-z", "--others", "--directory",
                                                          "--exclude-standard", "--exclude=/agent_space"}),
                                       '\0')) {
    const std::string folder = repository.root().string() + "/" + path;
    if (!path.ends_with('/') || fs::exists(folder + ".git", gone)) {
      continue;
    }
    add_folders(folder, folders);
    for (const auto& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied, gone)) {
      if (entry.is_directory(gone)) {
        folders.insert(entry.path());
      }
    }
  }
}

std::string names_in(const fs::path& folder) {
  Strings names;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder, gone)) {
    names.push_back(entry.path().native() + (entry.is_directory(gone) ? "/" : ""));
  }
  std::ranges::sort(names);
  return digest(join(names, "//"));
}

}  // namespace

bool is_source_file(const std::string& path) {
  static const Strings kSourcePatterns{
      "*.c",   "*.cc",  "*.cpp",   "*.cxx", "*.h",     "*.hh",      "*.hpp",       "*.inl",           "*.cu",  "*.cuh",
      "*.hip", "*.py",  "*.pyx",   "*.rs",  "*.cmake", "*.in",      "*.yaml",      "*CMakeLists.txt", "*.pth", "*.inc",
      "*.ipp", "*.tpp", "*.def",   "*.S",   "*.asm",   "*.cl",      "*.sycl",      "*.metal",         "*.f90", "*.go",
      "*.pxd", "*.pxi", "*.proto", "*.fbs", "*.mk",    "*Makefile", "*meson.build"};
  return matches_any(path, kSourcePatterns);
}

void RepositorySources::refresh(const Git& repository, ChangeTime now) {
  const Strings changed = files_.changes(now);
  const bool has_other_names = note_names(folders_.changes(now));
  const bool have_submodules_changed = !submodules_.changes(now).empty();
  const auto is_plain_edit = [&](const fs::path& file) {
    return !shaping_the_list_.contains(file) && fs::is_regular_file(fs::symlink_status(file));
  };
  const bool is_all_in_doubt = tree_.empty() || have_submodules_changed || !std::ranges::all_of(changed, is_plain_edit);
  if (is_all_in_doubt || !changed.empty()) {
    tree_ = working_tree(repository);
  }
  if (is_all_in_doubt || has_other_names) {
    list_files(repository, now);
  }
  if (is_all_in_doubt) {
    read_submodules(repository, now);
  }
}

std::map<std::string, std::string> RepositorySources::others() const {
  auto all = outside_tree_;
  if (!submodule_edits_.empty()) {
    all[".gitmodules"] = submodule_edits_;
  }
  return all;
}

bool RepositorySources::note_names(const Strings& folders) {
  bool differ = false;
  for (const std::string& folder : folders) {
    const std::string names = names_in(folder);
    differ |= std::exchange(names_[folder], names) != names;
  }
  return differ;
}

void RepositorySources::list_files(const Git& repository, ChangeTime now) {
  const std::string root = repository.root();
  Strings files;
  shaping_the_list_ = {repository.directory() / "index"};
  Folders folders{root};
  outside_tree_.clear();
  const Strings listing{"ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard", "--exclude=/agent_space"};
  for (const std::string& listed : split(repository.output(listing), '\0')) {
    // The tag is "?" for an untracked file, and not "H" for a tracked one whose edits git was told to overlook.
    std::string path = listed.substr(2);
    if (path.ends_with('/')) {
      path.pop_back();
    }
    std::string file = root + "/" + path;
    add_folders(file, folders);
    const bool is_outside_tree = listed[0] == '?' ? is_source_file(path) : listed[0] != 'H';
    if (is_outside_tree) {
      outside_tree_[path] = digest(read_file_if_present(file).value_or(""));
      std::error_code unresolved;
      shaping_the_list_.insert({file, fs::weakly_canonical(file, unresolved)});
    } else if (path.ends_with(".gitignore") || path == ".gitmodules") {
      shaping_the_list_.insert(file);
    } else if (listed[0] != '?') {
      files.push_back(std::move(file));
    }
  }
  files.insert(files.end(), shaping_the_list_.begin(), shaping_the_list_.end());
  add_untracked_folders(repository, folders);
  std::erase_if(names_, [&](const auto& entry) { return !folders.contains(entry.first); });
  files_.watch(std::move(files), now);
  folders_.watch({folders.begin(), folders.end()}, now);
}

void RepositorySources::read_submodules(const Git& repository, ChangeTime now) {
  submodule_edits_.clear();
  Strings watched;
  if (fs::exists(repository.root() / ".gitmodules")) {
    const auto in_each = [&](const char* command) {
      return repository.output({"submodule", "foreach", "--quiet", "--recursive", command});
    };
    submodule_edits_ = digest(in_each("git --no-optional-locks diff-index -p HEAD"));
    watched = lines_of(in_each("git rev-parse --absolute-git-dir"));
    const std::string root = repository.root();
    Strings all = split(repository.output({"ls-files", "-z", "--recurse-submodules"}), '\0');
    const Strings own = repository.tracked_files();
    std::erase_if(all, [&](const std::string& path) { return std::ranges::binary_search(own, path); });
    for (const std::string& path : all) {
      watched.push_back(root + "/" + path);
    }
  }
  submodules_.watch(std::move(watched), now);
}

}  // namespace nightfix
