// Carries a change to one of PyTorch's tests over to torch-xpu-ops' copy of it.

#include "fix/offer.hpp"
#include "fix/recipes.hpp"
#include "fix/upstream.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kCommitsSearched = 8;

/// The commits that changed the original: the culprit alone if it is one, else the suspects first, then the latest.
Strings commits_to_port(const Problem& problem, const std::string& original) {
  constexpr int kCommitsListed = 200;
  const Strings& all = problem.tree.remembered("log " + original, [&] {
    return lines_of(
        problem.tree.checkout()
            .git.attempt({"log", "--no-merges", "--format=%H", "-n", std::to_string(kCommitsListed), "--", original})
            .out);
  });
  if (has(all, problem.group.culprit)) {
    return {problem.group.culprit};
  }
  Strings commits = all;
  std::stable_partition(commits.begin(), commits.end(), [&](const std::string& commit) {
    return std::ranges::find(problem.group.suspects, commit, &Suspect::commit) != problem.group.suspects.end();
  });
  commits.resize(std::min(commits.size(), kCommitsSearched));
  return commits;
}

const SourceFile& version_of(SourceTree& tree, const std::string& revision, const std::string& path) {
  return *tree.remembered("version " + revision + ":" + path, [&] {
    return std::make_shared<const SourceFile>(path, tree.checkout().git.file_at(revision, path).value_or(""));
  });
}

/// A def with its decorators, as it would read in the place of `model`: at its indent and under its name.
std::string def_text_like(Node function, Node model) {
  const Node whole = with_decorators(function);
  const SourceFile& file = function.file();
  const std::string from = file.indent_at(whole.begin());
  const std::string to = model.file().indent_at(model.begin());
  std::string text;
  for (std::size_t at = file.line_start(whole.begin()); at < whole.end(); at = file.next_line_start(at)) {
    std::string line = file.text().substr(at, std::min(file.next_line_start(at), whole.end()) - at);
    if (const Node name = function.field("name"); file.line_of(at) == name.first_line()) {
      line.replace(name.begin() - at, name.text().size(), model.field("name").text());
    }
    const Node string = file.node_at(at).ancestor("string");
    const bool is_code = !(string && string.begin() < at) && !trim(line).empty() && line.starts_with(from);
    text += is_code ? to + line.substr(from.size()) : line;
  }
  return text + "\n";
}

/// A copy that says xpu wherever the original says cuda takes new lines in the same way.
std::optional<std::string> merged_for_xpu(std::string base, const std::string& ours, std::string theirs) {
  if (!contains(ours, "cuda") && contains(ours, "xpu")) {
    base = replace_all(base, "cuda", "xpu");
    theirs = replace_all(theirs, "cuda", "xpu");
  }
  const std::optional<std::string> merged = base == theirs ? std::nullopt : merge_three_way(base, ours, theirs);
  return merged == replace_all(ours, "\r\n", "\n") ? std::nullopt : merged;
}

/// Imports, as the original does, the names that the ported text uses and the copy lacks.
void import_like(SourceTree& tree, const SourceFile& original, const SourceFile& copy, const std::string& text,
                 Rewrite& rewrite) {
  const SourceFile ported("ported.py", text);
  for (const auto& [name, import] : tree.module(original).imports) {
    if (mentions(ported.root(), name) && !mentions(copy.root(), name)) {
      rewrite.import(copy, {import.module, import.name, import.element.field("alias").str()});
    }
  }
}

bool port_def(SourceTree& tree, const Case& failure, const SourceFile& original, const std::string& commit,
              Rewrite& rewrite) {
  const Node ours = failure.site->function;
  const auto& merged = tree.remembered(fmt::format("ported {}:{}:{}", commit, ours.file().path(), ours.begin()), [&] {
    const Node base = twin_def(version_of(tree, commit + "^", original.path()), *failure.site);
    const Node theirs = twin_def(version_of(tree, commit, original.path()), *failure.site);
    return base && theirs
               ? merged_for_xpu(def_text_like(base, ours), def_text_like(ours, ours), def_text_like(theirs, ours))
               : std::nullopt;
  });
  if (merged) {
    const Node whole = with_decorators(ours);
    rewrite.edit(ours.file(),
                 {ours.file().line_start(whole.begin()), whole.end(), merged->substr(0, merged->size() - 1)});
    import_like(tree, original, ours.file(), *merged, rewrite);
  }
  return merged.has_value();
}

/// For a change to a helper, a table or an import, which only a copy of the whole file has.
bool port_file(SourceTree& tree, const SourceFile& copy, const SourceFile& original, const std::string& commit,
               Rewrite& rewrite) {
  const auto& merged = tree.remembered("ported " + commit + ":" + copy.path(), [&] {
    return merged_for_xpu(version_of(tree, commit + "^", original.path()).text(), copy.text(),
                          version_of(tree, commit, original.path()).text());
  });
  if (merged && !SourceFile(copy.path(), *merged).has_syntax_error()) {
    rewrite.edit(copy, {0, copy.text().size(), *merged});
  }
  return !rewrite.empty();
}

/// Whether the change is known to be the cause, or has a name in it that the error or the test is about.
bool could_explain(const Problem& problem, const Case& failure, const SourceFile& original, const std::string& commit) {
  if (commit == problem.group.culprit) {
    return true;
  }
  static const RE2 kQuotedName(R"('([\w.]{4,})')");
  const std::string& diff = problem.tree.remembered("diff " + commit + ":" + original.path(), [&] {
    return problem.tree.checkout()
        .git.attempt({"show", "--format=", "--no-ext-diff", "-U0", commit, "--", original.path()})
        .out;
  });
  std::string name;
  if (RE2::PartialMatch(failure.error, kQuotedName, &name) && contains(diff, name)) {
    return true;
  }
  const bool is_suspect = !problem.group.suspects.empty() && problem.group.suspects.front().commit == commit;
  return is_suspect || (failure.site && !failure.site->op.empty() && contains(diff, "\"" + failure.site->op + "\""));
}

std::optional<Mend> port(const Problem& problem, const Case& failure) {
  SourceTree& tree = problem.tree;
  const SourceFile* original = original_of(tree, failure.test.file);
  if (!original) {
    return std::nullopt;
  }
  const bool has_own_def = failure.site && failure.site->def.file == failure.test.file;
  for (const bool whole_file : {false, true}) {
    for (const std::string& commit : commits_to_port(problem, original->path())) {
      const std::string what =
          whole_file || !has_own_def ? fs::path(failure.test.file).filename().string() : failure.site->def_name;
      Mend mend{
          .summary = fmt::format("Follow upstream's change to {}", what),
          .action = fmt::format("Merge into `{}` what {} changed in {}.", what, short_hash(commit), original->path())};
      if (was_rejected(problem, mend.action, failure.test)) {
        continue;
      }
      if (whole_file ? could_explain(problem, failure, *original, commit) &&
                           port_file(tree, *tree.file(failure.test.file), *original, commit, mend.rewrite)
                     : has_own_def && port_def(tree, failure, *original, commit, mend.rewrite)) {
        return mend;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Candidate> port_upstream(const Problem& problem) {
  // A def's tests share one merge.
  std::map<std::pair<std::string, std::string>, std::vector<Case>> by_def;
  for (const Case& failure : cases_where(problem, [](std::string_view /*any*/) { return true; })) {
    by_def[{failure.test.file,
            failure.site ? failure.site->class_name + failure.site->def_name + failure.site->op : ""}]
        .push_back(failure);
  }
  std::vector<Mend> mends;
  for (const auto& entry : by_def) {
    for (Mend& mend :
         mends_for(problem, {entry.second.front()}, [&](const Case& failure) { return port(problem, failure); })) {
      mend.tests.clear();
      std::ranges::transform(entry.second, std::back_inserter(mend.tests), &Case::test);
      mends.push_back(std::move(mend));
    }
  }
  return offer(problem,
               {.recipe = "port-upstream",
                .category = Category::upstream_regression,
                .summary = "Follow upstream's changes in",
                .motivation = "PyTorch changed its own version of these tests, and the XPU copy stayed behind.",
                .solution = "The copy's own differences are kept."},
               mends);
}

}  // namespace nightfix
