#pragma once

#include "cluster/protocol.hpp"

namespace oth::mpi {

/// Runs a job on a first group of ranks, and on those that the dispatcher can spare later. All that it says,
/// and how it ends, goes to the dispatcher.
void drive(Post& post, const Options& options, const JobOrder& order, const std::vector<int>& ranks,
           int slabs);

}  // namespace oth::mpi
