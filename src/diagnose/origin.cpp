#include "diagnose/origin.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "diagnose/terms.hpp"

namespace nightfix {
namespace {

std::string commit_in_words(const Change& change) {
  static const RE2 in_subject(R"(\(#(\d+)\)\s*$)");
  static const RE2 in_body(R"(Pull[ -]Request(?: resolved)?: \S+/pull/(\d+))");
  std::string number;
  const bool is_only_in_body =
      !RE2::PartialMatch(change.subject, in_subject) && RE2::PartialMatch(change.body, in_body, &number);
  return fmt::format("on {:%Y-%m-%d} by {} \"{}\"{}", fmt::gmtime(change.time), short_hash(change.commit),
                     change.subject, is_only_in_body ? " (#" + number + ")" : "");
}

std::string intent_of(const Change& change, const std::string& file, const std::string& code,
                      const std::string& device) {
  static const RE2 cuda("(?i)cuda|cudnn|cublas|nvidia|rocm");
  if (device.empty() || device == "cpu") {
    return "";
  }
  const RE2 ours(device == "xpu" ? "(?i)xpu|intel gpu|sycl" : "(?i)" + RE2::QuoteMeta(device));
  // The message's last lines list reviewers, whose names and teams say nothing of the change.
  const std::string message = change.subject + "\n" + change.body.substr(0, change.body.find("Pull Request resolved"));
  if (RE2::PartialMatch(message, ours) || RE2::PartialMatch(file, ours) || RE2::PartialMatch(code, ours)) {
    return fmt::format(" It was meant for {}.", upper(device));
  }
  const bool names_cuda = RE2::PartialMatch(message, cuda) || RE2::PartialMatch(code, cuda);
  return fmt::format(" Nothing shows that it was meant for {}{}.", upper(device),
                     names_cuda ? ": it speaks only of CUDA" : "");
}

bool removes(const Change& change, const std::string& text) {
  return std::ranges::any_of(change.edits, [&](const FileEdit& edit) { return contains(edit.removed, text); });
}

/// Another class of the file may have a def of the same name.
bool adds_most_of(const FileEdit& edit, const std::string& def) {
  const Strings lines = lines_of(def);
  const auto is_added = [&](const std::string& line) { return contains(edit.added, trim(line)); };
  return 3 * std::ranges::count_if(lines, is_added) > 2 * std::ssize(lines);
}

/// Whether a def that the edit adds may be an old test under a new name. Dropping CUDA from a name ports the test.
bool may_rename_test(const FileEdit& edit) {
  static const RE2 test_def(R"((?m)^def (test\w*)\()");
  std::string name;
  for (re2::StringPiece rest(edit.removed); RE2::FindAndConsume(&rest, test_def, &name);) {
    if (!contains(name, "cuda") && !contains(edit.added, "def " + name + "(")) {
      return true;
    }
  }
  return false;
}

/// What the edit did to bring the test to the device. Empty if nothing.
std::string_view what_it_added(const Change& change, const FileEdit& edit, const TestId& test, const TestSite& site,
                               ClueFinder& finder) {
  static const RE2 skip(R"((?m)^@(\w+\.)?(skip\w*(Xpu|XPU)\w*|onlyCUDA|requires_cuda\w*)\b)");
  const auto adds = [&](const std::string& text) { return contains(edit.added, text) && !removes(change, text); };
  const std::string def = fmt::format("def {}(", site.def_name);
  if (edit.path == site.def.file && edit.scopes.contains(site.def_name)) {
    const auto has_def = [&](const std::string& line) { return contains(line, def); };
    const bool is_unique = std::ranges::count_if(finder.lines_in(edit.path), has_def) == 1;
    if (adds(def) && ((is_unique && !may_rename_test(edit)) || adds_most_of(edit, finder.text_of(site.def)))) {
      return "The test was added";
    }
    const auto own = edit.decorators.find(site.def_name);
    if (own != edit.decorators.end() && RE2::PartialMatch(own->second.removed, skip) &&
        !RE2::PartialMatch(own->second.added, skip)) {
      return "The test was enabled";
    }
  }
  if (site.op_entry && edit.path == site.op_entry->file) {
    static const RE2 entry(R"(Info\(\s*["']([\w.]+)["'])");
    std::string name;
    for (re2::StringPiece rest(edit.added); RE2::FindAndConsume(&rest, entry, &name);) {
      if (name == site.op && !removes(change, "\"" + name + "\"") && !removes(change, "'" + name + "'")) {
        return "The operator's entry was added";
      }
    }
  }
  if (edit.path == test.file && edit.is_new && test.file != site.def.file) {
    return "The test's file was added";
  }
  const bool allows_device = edit.path == test.file && contains(edit.added, "allow_xpu=True") &&
                             !contains(edit.removed, "allow_xpu=True") &&
                             RE2::PartialMatch(edit.added, "\\(\\s*" + RE2::QuoteMeta(site.class_name) + ",");
  return allows_device ? "The test's class was enabled" : "";
}

}  // namespace

std::optional<Origin> origin_of(const TestId& test, const History& history, ClueFinder& finder) {
  const TestSite* site = finder.site_of(test);
  for (const Change& change : history.changes) {
    if (!change.has_diff) {
      continue;
    }
    for (const FileEdit& edit : change.edits) {
      const std::string_view what = site != nullptr ? what_it_added(change, edit, test, *site, finder)
                                    : edit.is_new && edit.path == test.file ? "The test's file was added"
                                                                            : "";
      if (!what.empty()) {
        const std::string code = site == nullptr             ? ""
                                 : what.ends_with("enabled") ? site->device
                                                             : finder.text_of(site->def);
        return Origin{&change, fmt::format("{} {}.{}", what, commit_in_words(change),
                                           intent_of(change, edit.path, code, site != nullptr ? site->device : ""))};
      }
    }
  }
  return std::nullopt;
}

std::string blamed_origin(const Checkout& checkout, const TestSite& site, ClueFinder& finder, double seconds) {
  static const RE2 blamed(R"((?s)^([0-9a-f]{40,64}) .*?\ncommitter-time (\d+)\n.*?\nsummary ([^\n]*)\n(boundary)?)");
  const std::string def = finder.text_of(site.def);
  const std::string_view decorators = std::string_view(def).substr(0, def.find("def " + site.def_name));
  const long line = site.def.first_line + std::ranges::count(decorators, '\n');
  const OwnedPath owned = checkout.owner_of(site.def.file);
  Command command =
      owned.repository.command({"blame", "--porcelain", "-w", fmt::format("-L{0},{0}", line), "--", owned.path});
  command.timeout_seconds = seconds;
  Change change;
  std::string boundary;
  if (!RE2::PartialMatch(run(command).out, blamed, &change.commit, &change.time, &change.subject, &boundary) ||
      !boundary.empty() || change.commit.starts_with("0000000")) {
    return "";
  }
  return fmt::format("The test's def was written {}.{}", commit_in_words(change),
                     intent_of(change, site.def.file, def, site.device));
}

}  // namespace nightfix
