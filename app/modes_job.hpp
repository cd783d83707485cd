#pragma once

#include "app/job.hpp"

namespace oth {

/// -modes: solves the modes of the wave ports alone, and writes results.json and report.html.
ExitStatus run_modes_job(Job& job, const Options& options, Console& console);

}  // namespace oth
