#pragma once

#include "physics/problem.hpp"
#include "results/results.hpp"

namespace oth {

/// Everything that the description asks for at this frequency, the volume aside, from the field `u` that
/// solves `problem.excitation(source)`. It works on the device that holds `u`, and needs nothing else of the
/// solve, so `u` may have been loaded from a file into `problem.model().slabs().allocate(device)`.
/// It is collective over the model's ranks, and gives each the whole result.
SolveResults analyse(const Problem& problem, int source, const Vector& u);

/// The total field in a box of indices into `Model::lines`. A volume is best taken a few planes at a time.
/// Collective: every rank gives the same box, and gets all of it.
NearField near_field(const Problem& problem, int source, const Vector& u, const Box& nodes);

/// What `analyse` takes on the host for SAR, on each rank. The model need not be rasterised.
double sar_host_bytes(const Model& model);

}  // namespace oth
