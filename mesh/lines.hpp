#pragma once

#include <vector>

#include "mesh/features.hpp"
#include "mesh/grading.hpp"

namespace oth::model::automatic {

/// Two faces that look at each other across a space.
struct Gap {
  double low = 0;
  double high = 0;
  bool between_metal = false;
  /// The one above the gap.
  int body = 0;
};

/// Among anchors that are sorted by position. Faces within `rounding` of each other touch.
std::vector<Gap> find_gaps(const std::vector<Anchor>& anchors, int axis, double rounding);

/// The rising positions that get a line, with both ends of the axis. An anchor that would make a sliver
/// beside one of higher rank gets none.
std::vector<double> choose_lines(std::vector<Anchor> anchors, const SizeField& field, const Grading& grading,
                                 bool smoothing);

struct RuledAxis {
  /// Those that the model's faces ask for, and both ends. They are among the nodes, bit for bit.
  std::vector<double> lines;
  deck::MeshAxis cells;
};

/// With a line on each face of the coatings. It takes the place of a node that is near, or else splits a
/// cell.
RuledAxis with_coatings(RuledAxis ruled, const std::set<deck::Interval>& coatings, double min_cell);

}  // namespace oth::model::automatic
