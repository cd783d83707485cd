#pragma once

#include "io/own_files.hpp"
#include "physics/meshed_view.hpp"
#include "results/run_results.hpp"

namespace oth {

/// report.html. A run without frequencies gives the model alone.
void write_report(OwnFiles& files, const RunResults& run, const MeshedGeometry& geometry);

}  // namespace oth
