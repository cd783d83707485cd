#pragma once

#include "app/options.hpp"
#include "physics/model.hpp"

namespace oth::mpi {

struct Resources {
  int ranks = 1;
  bool is_gpu = false;
  /// The least that a rank has to itself. Without a GPU, the two are the same memory.
  double device_bytes = 0;
  double host_bytes = 0;
};

/// How many ranks share each solve of one of `jobs` jobs: as few as hold the fast solver, since separate
/// solves need no messages, and more only if ranks would be idle. Throws if the model cannot be solved on
/// these ranks.
/// It may rasterise the model.
int choose_slabs(Model& model, const Options& options, const Resources& resources, std::size_t jobs);

}  // namespace oth::mpi
