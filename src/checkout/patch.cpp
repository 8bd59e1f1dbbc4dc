#include "checkout/patch.hpp"

#include "util/error.hpp"

namespace nightfix {

std::optional<std::string> current_bytes(const fs::path& root, const FileChange& change) {
  const fs::path file = root / change.path;
  return change.has_link() && fs::is_symlink(file) ? fs::read_symlink(file).string() : read_file_if_present(file);
}

void set_file(const fs::path& file, const std::optional<std::string>& bytes, FileMode mode) {
  if (!bytes || mode == FileMode::link || (mode != FileMode::kept && fs::is_symlink(file))) {
    fs::remove(file);
  }
  if (bytes && mode == FileMode::link) {
    fs::create_directories(file.parent_path());
    fs::create_symlink(*bytes, file);
  } else if (bytes) {
    write_file(file, *bytes);
    if (mode != FileMode::kept) {
      // As git does, for those who may read it.
      const auto readers = static_cast<unsigned>(fs::status(file).permissions()) & 0444U;
      fs::permissions(file, static_cast<fs::perms>(readers >> 2U),
                      mode == FileMode::executable ? fs::perm_options::add : fs::perm_options::remove);
    }
  }
}

Patch modes_between(const Git& repository, const std::string& older, const std::string& newer) {
  static const std::map<std::string, FileMode> kModes{{"000000", FileMode::kept},
                                                      {"100644", FileMode::plain},
                                                      {"100755", FileMode::executable},
                                                      {"120000", FileMode::link}};
  const Strings fields =
      older == newer ? Strings() : split(repository.output({"diff-tree", "-r", "-z", older, newer, "--"}), '\0');
  Patch patch;
  for (std::size_t index = 0; index + 1 < fields.size(); index += 2) {
    const Strings modes = split(fields[index].substr(1), ' ');
    if (!kModes.contains(modes[0]) || !kModes.contains(modes[1])) {
      continue;
    }
    FileChange change{fields[index + 1], std::nullopt, std::nullopt, kModes.at(modes[0]), kModes.at(modes[1])};
    if (change.mode_before == change.mode_after && !change.has_link()) {
      change.mode_before = change.mode_after = FileMode::kept;
    }
    patch.push_back(std::move(change));
  }
  return patch;
}

Patch changes_between(const Git& repository, const std::string& prefix, const std::string& older,
                      const std::string& newer) {
  Patch patch = modes_between(repository, older, newer);
  std::erase_if(patch, [&](const FileChange& change) {
    return fs::is_directory(fs::symlink_status(repository.root() / change.path));
  });
  for (FileChange& change : patch) {
    change.before = repository.file_at(older, change.path);
    change.after = current_bytes(repository.root(), change);
    change.path.insert(0, prefix);
  }
  return patch;
}

Strings paths_of(const Patch& patch) {
  Strings paths;
  for (const FileChange& change : patch) {
    paths.push_back(change.path);
  }
  return paths;
}

Patch reversed(Patch patch) {
  for (FileChange& change : patch) {
    std::swap(change.before, change.after);
    std::swap(change.mode_before, change.mode_after);
  }
  return patch;
}

Patch combined(Patch first, const Patch& second) {
  for (const FileChange& change : second) {
    if (const auto earlier = std::ranges::find(first, change.path, &FileChange::path); earlier != first.end()) {
      earlier->after = change.after;
      earlier->mode_before = earlier->mode_before == FileMode::kept ? change.mode_before : earlier->mode_before;
      earlier->mode_after = change.mode_after == FileMode::kept ? earlier->mode_after : change.mode_after;
    } else {
      first.push_back(change);
    }
  }
  std::erase_if(first, [](const FileChange& change) {
    return change.before == change.after &&
           (!change.after || change.mode_before == change.mode_after || change.mode_after == FileMode::kept);
  });
  return first;
}

std::optional<std::string> merge_texts(std::string_view base, std::string_view ours, std::string_view theirs) {
  const TempDir sides;
  write_file(sides.path() / "base", base);
  write_file(sides.path() / "ours", ours);
  write_file(sides.path() / "theirs", theirs);
  Finished merged = Git(sides.path()).attempt({"merge-file", "--stdout", "ours", "base", "theirs"});
  return merged.ok() ? std::optional(std::move(merged.out)) : std::nullopt;
}

std::string unified_diff(const Patch& patch) {
  const TempDir sides;
  std::string diff;
  for (const FileChange& change : patch) {
    const auto side = [&](const std::string& folder, const std::optional<std::string>& bytes,
                          FileMode mode) -> std::string {
      if (!bytes) {
        return "/dev/null";
      }
      set_file(sides.path() / folder / change.path, bytes, mode);
      return folder + "/" + change.path;
    };
    const Finished compared =
        Git(sides.path())
            .attempt({"-c", "core.autocrlf=false", "diff", "--no-index", "--no-prefix", "--no-ext-diff", "--no-color",
                      "--binary", "-U3", side("a", change.before, change.mode_before),
                      side("b", change.after, change.mode_after)});
    if (compared.status > 1) {
      throw Error("git cannot compare two versions of " + change.path + ": " + compared.err, "Mend what git reports.");
    }
    diff += compared.out;
  }
  return diff;
}

}  // namespace nightfix
