#include <fmt/format.h>

#include "util/markdown.hpp"
#include "util/progress.hpp"
#include "workflow/export.hpp"

namespace nightfix {
namespace {

using BrokenTests = std::vector<const FailureRecord*>;

/// Seen to fail here, and no commit mends it.
bool stays_broken(const FailureRecord& failure) {
  return failure.outcome == Outcome::unfixed || failure.outcome == Outcome::needs_review ||
         failure.outcome == Outcome::flaky;
}

std::string findings_markdown(const RunRecord& run, const FailureRecord& failure) {
  constexpr std::size_t kLongestQuote = 3000;
  std::string text = fmt::format("- Night: {}\n- Reproduced at: {}\n", markdown_text(run.date), run.base);
  text += run.run_url.empty() ? "" : "- CI run: " + code_span(run.run_url) + "\n";
  text += failure.note.empty() ? "" : "- Finding: " + markdown_text(failure.note) + "\n";
  if (const std::string& error = failure.local_error.empty() ? failure.reported.error : failure.local_error;
      !error.empty()) {
    text += "\n" + code_block(shorten(error, kLongestQuote));
  }
  if (const CauseRecord* cause = failure.cause ? &run.causes.at(*failure.cause) : nullptr;
      cause != nullptr && !cause->culprit.empty()) {
    text += fmt::format("\nIt first fails at {}: {}\n", cause->culprit, markdown_text(cause->culprit_subject));
  }
  return text;
}

/// A line of the list from which torch-xpu-ops' CI takes the tests to skip.
std::string case_line(const TestId& test) {
  const std::string module = replace_all(test.file.substr(0, test.file.rfind(".py")), "/", ".");
  if (test.name.empty()) {
    return "op_ut,," + module;
  }
  return fmt::format("op_ut,{}{}{},{}", module, test.class_name.empty() ? "" : ".", test.class_name, test.name);
}

class IssueDrafter {
 public:
  IssueDrafter(const Checkout& checkout, const RunRecord& run) : checkout_(checkout), run_(run) {}

  void add_tracking(const CauseRecord& cause) {
    const std::string heading = first_line(cause.tracking_issue);
    // The draft opens with a Markdown heading, and an issue's title is plain text.
    add(replace_all(trim(heading.substr(1)), "\\", ""),
        std::string(trim(cause.tracking_issue.substr(heading.size()))) + "\n", cause.is_nested);
  }

  void add_broken(const BrokenTests& failures, bool is_nested) {
    const FailureRecord& first = *failures.front();
    const std::string title =
        first.cause ? run_.causes.at(*first.cause).title : first.reported.test.text() + " is flaky";
    const bool takes_cases = is_nested && checkout_.settings.is_pytorch();
    Strings lines;
    for (const FailureRecord* failure : failures) {
      const TestId& test = failure->reported.test;
      if (!is_nested && checkout_.settings.is_pytorch() && !test.class_name.empty() && !test.name.empty()) {
        add(fmt::format("DISABLED {} (__main__.{})", test.name, test.class_name),
            fmt::format("Platforms: {}\n\n{} fails.\n\n{}", platform(), code_span(test.text()),
                        findings_markdown(run_, *failure)),
            false);
      } else {
        lines.push_back(takes_cases ? case_line(test) : test.text());
      }
    }
    if (takes_cases) {
      add("[Bug Skip]: " + title, "Cases:\n" + printable(join(lines, "\n")) + "\n\n" + findings_markdown(run_, first),
          true, {"--label", "skipped"});
    } else if (!lines.empty()) {
      add(title, "These fail:\n\n" + code_block(join(lines, "\n")) + "\n" + findings_markdown(run_, first), is_nested);
    }
  }

  std::vector<IssueDraft> drafts;

 private:
  /// As PyTorch's CI spells it; it has no name for CUDA alone.
  std::string platform() const {
    if (checkout_.settings.device == "xpu") {
      return "xpu";
    }
    return checkout_.settings.profile == "pytorch-rocm" ? "rocm" : "linux";
  }

  void add(const std::string& title, const std::string& body, bool is_nested, const Strings& options = {}) {
    constexpr std::size_t kLongestTitle = 256;
    IssueDraft draft{shorten(printable(first_line(title)), kLongestTitle),
                     is_nested ? checkout_.root() / checkout_.settings.nested_path : checkout_.root()};
    draft.body_file = save_draft(checkout_, run_, fmt::format("issue-{}.md", digest(title + body).substr(0, 10)), body);
    Strings argv{"gh", "issue", "create", "--title", draft.title, "--body-file", draft.body_file};
    argv.insert(argv.end(), options.begin(), options.end());
    draft.create_command = command_in(draft.repository, argv);
    drafts.push_back(std::move(draft));
  }

  const Checkout& checkout_;
  const RunRecord& run_;
};

}  // namespace

std::vector<IssueDraft> draft_issues(const Checkout& checkout, const RunRecord& run) {
  IssueDrafter drafter(checkout, run);
  for (const CauseRecord& cause : run.causes) {
    if (!cause.commit.empty() && !cause.tracking_issue.empty()) {
      drafter.add_tracking(cause);
    }
  }
  std::map<std::pair<std::size_t, bool>, BrokenTests> by_cause_and_owner;
  for (std::size_t index = 0; index < run.failures.size(); ++index) {
    if (const FailureRecord& failure = run.failures[index]; stays_broken(failure)) {
      const bool is_nested = checkout.owner_of(failure.reported.test.file).is_nested;
      by_cause_and_owner[{failure.cause.value_or(run.causes.size() + index), is_nested}].push_back(&failure);
    }
  }
  for (const auto& [key, failures] : by_cause_and_owner) {
    drafter.add_broken(failures, key.second);
  }
  return std::move(drafter.drafts);
}

}  // namespace nightfix
