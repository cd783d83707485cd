#pragma once

#include "app/job_queue.hpp"

namespace oth {

/// Runs the decks that the options name. One that fails does not stop the rest.
ExitStatus run_batch(JobQueue& queue, const Options& options, Console& console);

}  // namespace oth
