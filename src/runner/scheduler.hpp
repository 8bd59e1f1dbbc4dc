#pragma once

#include <vector>

#include "runner/job.hpp"
#include "runner/servers.hpp"

namespace nightfix {

/// Runs the jobs on this machine's devices. Processes load side by side, and each takes a slot only to run its tests.
/// One result a job, in order.
std::vector<JobResult> run_jobs(const RunContext& context, Servers& servers, const std::vector<TestJob>& jobs);

}  // namespace nightfix
