#pragma once

#include "model/meshed_view.hpp"
#include "results/files/own_files.hpp"
#include "results/files/run_results.hpp"

namespace oth {

/// report.html. A run without frequencies gives the model alone.
void write_report(OwnFiles& files, const RunResults& run, const MeshedGeometry& geometry);

}  // namespace oth
