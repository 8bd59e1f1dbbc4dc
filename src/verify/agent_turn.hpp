#pragma once

#include <string>

#include "build/builder.hpp"

namespace nightfix {

struct AgentTurn {
  Patch patch;         ///< No longer in the work tree.
  std::string answer;  ///< The end of what it printed.
  std::string fault;   ///< Why this turn earns nothing; empty if its patch may go to the gates.
  double seconds = 0;
};

/// Runs the settings' agent with the brief on its standard input, and puts the checkout back as it was.
AgentTurn run_agent(const Checkout& checkout, Workspace& workspace, Builder& builder, const std::string& brief,
                    double seconds_allowed);

/// Whether an edit begins to name that untracked file, as an import or an include would.
bool seems_to_need(const Patch& patch, const std::string& new_file);

}  // namespace nightfix
