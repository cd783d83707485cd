#pragma once

namespace oth::mpi {

/// Whether this MPI, as it has been started, takes pointers into a GPU's memory.
bool cuda_aware();

}  // namespace oth::mpi
