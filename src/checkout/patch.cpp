#include "checkout/patch.hpp"

#include "checkout/git.hpp"
#include "util/error.hpp"

namespace nightfix {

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
  }
  return patch;
}

Patch combined(Patch first, const Patch& second) {
  for (const FileChange& change : second) {
    if (const auto earlier = std::ranges::find(first, change.path, &FileChange::path); earlier != first.end()) {
      earlier->after = change.after;
    } else {
      first.push_back(change);
    }
  }
  std::erase_if(first, [](const FileChange& change) { return change.before == change.after; });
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
    const auto side = [&](const std::string& folder, const std::optional<std::string>& bytes) -> std::string {
      if (!bytes) {
        return "/dev/null";
      }
      write_file(sides.path() / folder / change.path, *bytes);
      return folder + "/" + change.path;
    };
    const Finished compared =
        Git(sides.path())
            .attempt({"-c", "core.autocrlf=false", "diff", "--no-index", "--no-prefix", "--no-ext-diff", "--no-color",
                      "--binary", "-U3", side("a", change.before), side("b", change.after)});
    if (compared.status > 1) {
      throw Error("git cannot compare two versions of " + change.path + ": " + compared.err, "Mend what git reports.");
    }
    diff += compared.out;
  }
  return diff;
}

}  // namespace nightfix
