#pragma once

#include <cmath>
#include <string>

#include "deck/description.hpp"

namespace oth {

/// How far the check of an automatic mesh has come, and what it found.
struct MeshAccuracy {
  double target = 0;
  /// Infinite until it is known.
  double estimate = HUGE_VAL;
  /// Where the estimate is largest.
  std::string quantity;
  double hz = 0;
  /// The meshes that were tried.
  int passes = 1;
  /// Why no finer one was, if the target is missed.
  std::string obstacle;
  /// What gives the mesh again.
  deck::Refinement refinement;

  bool known() const { return std::isfinite(estimate); }
  /// Whether the sweep on this mesh was judged as a whole.
  bool ended() const { return met() || !obstacle.empty(); }
  bool met() const { return estimate <= target; }
  /// "0.012 (|S| at 2.4 GHz)", or "unknown".
  std::string estimate_text() const;
  /// The warning for a target that is not met.
  std::string shortfall_text() const;
};

}  // namespace oth
