#pragma once

#include "app/options.hpp"

namespace oth {

struct Job;

/// The mesh that the saved solves of a job lie on, by axis, if -post or -resume reads them and the deck would
/// now get another: the mesher has changed, or planes and probes have. Otherwise it is empty.
std::vector<deck::MeshAxis> find_stored_mesh(const Job& job, const Options& options);

}  // namespace oth
