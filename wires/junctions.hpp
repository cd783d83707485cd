#pragma once

#include <vector>

#include "wires/network.hpp"

namespace oth::model::wires {

/// A straight run of a wire, or the gap of a port or a load, as it was drawn.
struct Run {
  Rod rod;
  /// As in Segment.
  int substance = -1;
  int element = -1;
  /// Runs of one wire have one number, and know how far along it they start.
  int wire = -1;
  double start = 0;
};

/// Splits the runs where they touch, and joins them there. Of those that then coincide the last is kept.
/// A gap touches with its axis alone.
Network join_runs(const Mesh& mesh, std::vector<Run> runs);

}  // namespace oth::model::wires
