#pragma once

#include "commands/command.hpp"
#include "workflow/intake.hpp"

namespace nightfix {

/// REPORT..., for the commands that take reports.
inline Option report_operands() {
  return {"report", OptionKind::operands, "REPORT", "A file, a folder, - or the URL of a GitHub run or issue", true};
}

/// What they say together. Heeds --offline and the checkout's own log patterns.
inline Report given_report(const Arguments& arguments, const std::optional<Checkout>& checkout,
                           Fetch fetch = Fetch::the_rest) {
  return load_reports(arguments.list("report"),
                      checkout ? checkout->settings.report_patterns : std::vector<LogPattern>(),
                      arguments.flag("offline") ? Fetch::nothing : fetch);
}

}  // namespace nightfix
