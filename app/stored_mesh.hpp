#pragma once

#include "app/options.hpp"

namespace oth {

struct Job;

/// If -post or -resume reads saved solves, fills in the job's order so that it gets their mesh: by the
/// refinement that they were solved with, or by its lines if the deck would now get another, since the mesher
/// has changed, or planes and probes have.
void recall_mesh(Job& job, const Options& options);

}  // namespace oth
