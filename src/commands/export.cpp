#include "workflow/export.hpp"

#include <fmt/format.h>

#include "commands/command.hpp"
#include "present/table.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"
#include "workflow/record_store.hpp"

namespace nightfix {
namespace {

Json exported_json(const ExportedFix& fix) {
  return {{"title", fix.title},
          {"repository", fix.repository.string()},
          {"placement", name_of(fix.placement)},
          {"branch", or_null(fix.branch)},
          {"commit", or_null(fix.commit)},
          {"base", fix.base},
          {"verified_commit", fix.verified_commit},
          {"verified_base", fix.verified_base},
          {"note", or_null(fix.note)},
          {"body_file", or_null(fix.body_file)},
          {"patch_file", or_null(fix.patch_file)},
          {"push_command", or_null(fix.push_command)},
          {"create_command", or_null(fix.create_command)}};
}

std::string exported_text(const std::string& title, const std::string& note, const Strings& commands) {
  std::string text = paint(title, Tone::strong) + "\n" + (note.empty() ? "" : "  " + paint(note, Tone::warning) + "\n");
  for (const std::string& command : commands) {
    text += command.empty() ? "" : "  " + printable(command) + "\n";
  }
  return text + "\n";
}

Reply perform_export(const Arguments& arguments) {
  const Checkout checkout = open_checkout(arguments);
  const auto record = current_record(checkout);
  if (!record) {
    throw Error("there is no run in this checkout", "Start one with `nightfix run REPORT`.");
  }
  Reply reply{{{"fixes", Json::array()}, {"issues", Json::array()}}, ""};
  std::size_t branches = 0;
  for (const ExportedFix& fix : export_fixes(checkout, *record)) {
    reply.json["fixes"].push_back(exported_json(fix));
    reply.text += exported_text(fix.title, fix.note, {fix.push_command, fix.create_command});
    reply.status = fix.placement == Placement::conflict ? 1 : reply.status;
    branches += fix.branch.empty() ? 0 : 1;
  }
  for (const IssueDraft& issue : draft_issues(checkout, *record)) {
    reply.json["issues"].push_back({{"title", issue.title},
                                    {"repository", issue.repository.string()},
                                    {"body_file", issue.body_file.string()},
                                    {"create_command", issue.create_command}});
    reply.text += exported_text("Issue: " + issue.title, "", {issue.create_command});
  }
  reply.text += fmt::format("{} and {} drafted. Nothing was pushed or filed.\n", counted(branches, "pull request"),
                            counted(reply.json["issues"].size(), "issue"));
  return reply;
}

}  // namespace

CommandSpec export_command() {
  return {
      .name = "export",
      .summary = "Make a branch on trunk and pull request text for each fix, and draft issues for the rest",
      .options = {},
      .examples = {"nightfix export"},
      .perform = perform_export,
  };
}

}  // namespace nightfix
