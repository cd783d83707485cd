#pragma once

#include <vector>

#include "app/exit_status.hpp"
#include "blas/ranks.hpp"

namespace oth::mpi {

/// MPI for the life of the program. A failure within MPI itself ends every rank.
class World {
 public:
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  const Ranks& all() const { return all_; }
  /// Those on this rank's node.
  const Ranks& node() const { return node_; }
  /// Whether several threads may call MPI at once, which letters need.
  bool allows_threads() const { return allows_threads_; }

 private:
  Ranks all_;
  Ranks node_;
  bool allows_threads_ = false;
};

/// Collective over `members`, which count in the whole world.
Ranks join_group(const std::vector<int>& members, bool reaches_gpu_memory);

/// Ends every rank.
[[noreturn]] void abort_all(ExitStatus status);

}  // namespace oth::mpi
