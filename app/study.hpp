#pragma once

#include "app/job_queue.hpp"

namespace oth {

/// Runs each combination of the study in `job.description` into a subfolder, and gathers their results.
/// All are validated before the first is solved.
ExitStatus run_study(const Job& job, JobQueue& queue, const Options& options, Console& console);

}  // namespace oth
