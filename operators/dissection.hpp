#pragma once

#include "blas/lattice.hpp"
#include "direct/multifrontal.hpp"
#include "operators/grid.hpp"

// Nested dissection of a Yee grid. An edge lies at doubled coordinates, of which exactly one is odd. A box of
// cells keeps a dense matrix on the edges in its sides, and two boxes merge by eliminating the side between
// them. Each level halves every box along one axis, so a level has few shapes of box and needs no ordering.
//
// A periodic axis is cut open: both copies of its seam stay in the rim of the root.

namespace oth {

/// What the dissection of a grid depends on.
struct GridShape {
  enum class Side : char { wall, open, shared };

  explicit GridShape(const Grid& grid);
  friend bool operator==(const GridShape&, const GridShape&) = default;

  Point3 cells{};
  std::array<std::array<Side, 2>, 3> sides{};
};

/// What a dissection costs, known without making it.
struct DissectionSize {
  /// Of the factors.
  double entries = 0;
  double flops = 0;
  /// What elimination without the symmetry would take: 8 (4/3 s^3 + s^2 b + s b^2) for s pivots and a rim of
  /// b.
  double unsymmetric_flops = 0;
  /// The entries of all panels, complements and elements, which factoring writes and reads.
  double assembled = 0;
  /// The pivots that have to be eliminated one after another.
  double longest_chain = 0;
  double pivots = 0;
  double values = 0;
  /// Of the root.
  double rim = 0;
  std::vector<FrontLevel> levels;
};

DissectionSize dissection_size(const GridShape& grid);

/// A box at the bottom of the tree.
struct Leaf {
  Point3 corner;
  Point3 cells;
  /// Into Dissection::places.
  int places;
};

struct Dissection {
  /// `layout` gives the unknowns their places in a vector.
  Dissection(const GridShape& grid, const FieldLayout& layout);

  FrontTree tree;
  std::vector<Leaf> leaves;
  /// For each doubled point of a leaf, x fastest: the edge's place in its front, or -1.
  std::vector<int> places;
  /// The edges in the rim of the root, at their doubled coordinates.
  std::vector<Point3> seams;
};

}  // namespace oth
