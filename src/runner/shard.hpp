#pragma once

#include <string_view>
#include <vector>

#include "runner/job.hpp"
#include "util/json.hpp"

namespace nightfix {

/// The argument with which nightfix starts itself on another machine.
constexpr std::string_view kShardArgument = "--run-shard";

/// Spreads the jobs over Slurm jobs, each of which runs nightfix on a node that shares this file system.
/// One result a job, in order.
std::vector<JobResult> run_jobs_on_slurm(const RunContext& context, const std::vector<TestJob>& jobs);
/// The node's side: takes the plan that run_jobs_on_slurm sent, and gives the results to send back.
Json run_shard(const Json& plan);

}  // namespace nightfix
