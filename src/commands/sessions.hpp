#pragma once

#include <memory>

#include "commands/command.hpp"
#include "workflow/record.hpp"
#include "workflow/session.hpp"

namespace nightfix {

/// A command's own options, followed by those of every command that may build.
std::vector<Option> with_build_options(std::vector<Option> own);
std::unique_ptr<Session> open_session(const Arguments& arguments, Checkout checkout);
inline std::unique_ptr<Session> open_session(const Arguments& arguments) {
  return open_session(arguments, open_checkout(arguments));
}

/// Writes the run's summaries. The status is 1 if failures remain.
Reply run_reply(const Checkout& checkout, const RunRecord& record);

}  // namespace nightfix
