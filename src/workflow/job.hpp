#pragma once

#include <string>

#include "workflow/run.hpp"

// A failed job whose report names no test. The run's one failure stands for the job.

namespace nightfix {

FailureRecord job_failure(const Report& report);
/// The finished run for a job that its machine, the network or a person stopped. It touches no checkout.
RunRecord advise_rerun(RunRecord record);
/// What `reproduce_job` would do.
Strings planned_job_steps(const Checkout& checkout, const RunRecord& record);

/// Looks for the job's failure in lint, the build or the tests, as far as its kind is unknown, and deals with the
/// first two. Returns whether it found failing tests, which then take the job's place in the record.
bool reproduce_job(Run& run);

}  // namespace nightfix
