#pragma once

#include "results/kernels.hpp"

namespace oth::analysis {

/// A box of nodes, with its upper corner included, whose open sides let waves out.
struct Surface {
  Point3 low{};
  Point3 high{};
  std::array<std::array<bool, 2>, 3> open{};
  std::array<bool, 3> periodic{};

  /// The absorbing faces of the mesh.
  explicit Surface(const model::Mesh& mesh);

  /// The edges or faces of one direction that it encloses. Those in an open side are not among them.
  Box enclosed(int component, bool faces) const;
  Side side(int normal, int tangent, int end) const;
};

}  // namespace oth::analysis
