#include "build/headers.hpp"

#include "util/error.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

/// The path by which other code includes a header.
std::string include_name(const Checkout& checkout, const std::string& path) {
  for (const std::string& root : {std::string("aten/src/"), checkout.settings.nested_path + "/src/"}) {
    if (path.starts_with(root)) {
      return path.substr(root.size());
    }
  }
  return path;
}

}  // namespace

fs::path site_packages(const Checkout& checkout) {
  static std::map<fs::path, fs::path> known;
  fs::path& folder = known[checkout.python()];
  if (folder.empty()) {
    const Finished asked =
        run(checkout.command({"{python}", "-I", "-c", "import sysconfig; print(sysconfig.get_path('platlib'))"}));
    if (!asked.ok()) {
      throw Error(checkout.python().string() + " does not run: " + last_line(asked.out),
                  "Check the env file and the `python` setting.");
    }
    folder = last_line(asked.out);
  }
  return folder;
}

void install_edited_headers(const Checkout& checkout, const Strings& changed_paths) {
  for (const std::string& path : changed_paths) {
    if (!checkout.settings.is_pytorch() || !matches_any(path, {"*.h", "*.hpp", "*.cuh", "*.inl"})) {
      continue;
    }
    const auto source = read_file_if_present(checkout.root() / path);
    for (const fs::path& package : {checkout.root(), site_packages(checkout)}) {
      const fs::path installed = package / "torch/include" / include_name(checkout, path);
      // Through a link, the copy may belong to another installation.
      if (const auto copy = read_file_if_present(installed);
          source && copy && copy != source && is_inside(installed, package)) {
        write_file(installed, *source);
        say("Installed the edited header " + installed.string());
      }
    }
  }
}

}  // namespace nightfix
