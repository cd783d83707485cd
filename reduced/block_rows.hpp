#pragma once

#include "reduced/dense_block_kernels.hpp"
#include "reduced/structure.hpp"

namespace oth {

/// Picks the circuits, and the edges that have `bit`, which is `role::exposed` or `role::wire`. It leaves out
/// those that lie within the nodes `except`. With the exposed edges come the faces that metal cuts.
struct BlockForm {
  Role bit;
  Box except;
};

/// Some of a structure's rows, and the lines along x that their edges lie on. Every rank lists them all.
struct BlockRows {
  struct Row {
    /// In the reduced vectors of the rank that has it.
    Index position;
    /// Its entry of Z. That of a circuit is among `circuits`.
    Complex impedance;
  };

  /// Collective.
  BlockRows(const Structure& structure, const BlockForm& picks);

  int order() const { return static_cast<int>(rows.size()); }
  /// The size of the block for `role::exposed`, which needs no list.
  static double exposed_order(const Structure& structure);
  /// Whether that block also takes the dielectric edges and the other faces, because they are few.
  static bool takes_all(const Structure& structure);

  BlockForm form;
  std::vector<Row> rows;
  /// The rows in each rank's slab.
  Shares owned;
  /// Their `row` counts in the block.
  std::vector<Circuit::Tap> taps;
  /// By plane, component and y.
  std::vector<kernels::EdgeLine> lines;
  /// The structure's circuits that it holds: their numbers, and their first rows in the block.
  std::vector<std::array<int, 2>> circuits;

 private:
  void add_edges(const Structure& structure);
  void add_faces(const Structure& structure);
  void add_circuits(const Structure& structure);
  void find_lines(const Box& box);
};

}  // namespace oth
