#pragma once

#include <array>
#include <vector>

namespace oth::model::metal {

/// An edge in the cross section of a round rod, from a node of its metal to a free one.
struct Spoke {
  int axis = 0;
  /// Of its lower end, among the lines.
  std::array<int, 2> at{};
  /// Whether that end is the metal one.
  bool rises = false;
  /// Its open share, and the part of it that lies outside the rod.
  double open = 1;
  double uncut = 1;
  /// As in Surface, of the face along the rod that stands on it.
  double skin = 0;
};

/// The rod holds the nodes in it, and the nearest. `lines` count from its axis, and reach some cells past it.
/// With these spokes, its charge gives the outermost nodes their true potential.
std::vector<Spoke> weighed_spokes(const std::array<std::vector<double>, 2>& lines, double radius);

}  // namespace oth::model::metal
