#pragma once

#include <vector>

#include "checkout/settings.hpp"
#include "util/process.hpp"

namespace nightfix {

/// Runs each command as a Slurm job of its own, side by side, with these options for `srun`. A job that is lost,
/// cancelled or pre-empted is submitted again, so a result is always the command's own. Throws once the tries are
/// spent. If nightfix is interrupted or dies, its `srun` processes end, and that cancels the jobs.
std::vector<Finished> run_on_slurm(const Settings& settings, const Strings& options,
                                   const std::vector<Command>& commands);

}  // namespace nightfix
