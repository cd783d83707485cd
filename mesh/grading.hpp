#pragma once

#include <vector>

#include "deck/description.hpp"
#include "mesh/size_field.hpp"

namespace oth::model::automatic {

struct Grading {
  /// The axis's extent and its widest cell.
  Limit whole;
  double max_ratio = 1.4;
  /// Outranks both the limits and `max_ratio`.
  double min_cell = 0;
  bool periodic = false;

  SizeField field(std::vector<Limit> limits) const;
};

/// Fills the spans between the rising `lines`, which include both ends, with cells that keep the limits.
deck::MeshAxis graded_axis(const std::vector<double>& lines, const std::vector<Limit>& limits,
                           const Grading& grading);

/// Runs of equal cells become one span, but every one of `lines` is kept bit for bit.
deck::MeshAxis compacted(const std::vector<double>& nodes, const std::vector<double>& lines);

}  // namespace oth::model::automatic
