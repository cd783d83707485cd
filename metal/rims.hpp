#pragma once

#include "metal/lattice.hpp"

namespace oth::model::metal {

inline constexpr int most_more_layers = 6;

/// A piece, one cell long, of the sharp rim of a flat face that is square to an axis.
struct Rim {
  Vec3 at{};
  /// Of the face, and the direction that leads off it.
  int normal = 0;
  Vec3 outward{};
  /// What the metal spans along the normal.
  Interval heights{};
  /// The first and last plane of nodes whose sites it weighs, and whether it weighs those below and above.
  std::array<int, 2> planes{};
  std::array<bool, 2> sides{true, true};
  /// Below and above, how many more layers of cells it weighs, since they are far thinner than they are wide.
  std::array<int, 2> more_layers{};
  /// Of the metal behind it and the gap in front. Infinite beyond `rim_reach`.
  double width = HUGE_VAL;
  double gap = HUGE_VAL;
  int part = 0;
  /// It lies round a via, whose current runs to it or from it, and not along it.
  bool of_pad = false;
};

/// What the cells at a point span along a direction.
double cells_along(const Mesh& mesh, const Vec3& point, const Vec3& direction);
/// How far from a rim other surfaces are looked for.
double rim_reach(const Mesh& mesh, const Rim& rim);
/// Sets the width and the gap from the merged runs of a ray that leaves the rim at position 0.
void measure_across(Rim& rim, const Runs& runs, double slack);
/// Whether a wall of metal rises from a rim on one side of a plane.
bool has_wall(const Lattice& lattice, const Rim& rim, int plane, int side);

/// Weighs the edges and faces within a cell of a rim so that the grid holds the rim's static field exactly.
void weigh_rims(Lattice& lattice, std::vector<Rim> rims);

}  // namespace oth::model::metal
