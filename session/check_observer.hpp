#pragma once

#include <string>

#include "results/solve_key.hpp"
#include "solver/options.hpp"

namespace oth {

/// Follows the work that the check of a mesh does beside the sweeps. By default it does nothing.
class CheckObserver {
 public:
  virtual ~CheckObserver() = default;

  /// Throws Stopped if the run is to end.
  virtual void check_stop() {}
  /// Of a solve on a coarser mesh. What it returns follows the solve, and may stop it.
  virtual SolveObserver starting(const SolveKey& /*key*/) { return {}; }
  virtual void remark(const std::string& /*text*/) {}
};

}  // namespace oth
