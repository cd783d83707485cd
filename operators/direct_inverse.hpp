#pragma once

#include <optional>

#include "direct/dense_solver.hpp"
#include "operators/direct_kernels.hpp"

namespace oth {

/// The inverse of C^T (1/mu) C - k^2 eps on a whole grid of one rank, by nested dissection.
class DirectInverse {
 public:
  /// Allocates the factors for any grid of this one's shape.
  DirectInverse(const Device& device, const Grid& grid, Precision precision);

  bool suits(const Grid& grid) const { return shape_ == GridShape(grid); }
  /// The factors are lost if it changes.
  void set_precision(Precision precision) { fronts_.set_precision(precision); }
  void factor(const Grid& grid, const kernels::EdgeMedium& medium);
  /// Replaces up to FrontVectors::most fields, `stride` apart, by their solutions. They must be zero on fixed
  /// edges, and stay so. Only a Floquet phase makes `transposed` matter.
  void solve(Complex* fields, Index stride, int count, bool transposed) const;

  /// The device memory that it keeps, and what factoring adds to that for a while.
  static double kept_bytes(const DissectionSize& size, Precision precision, bool gpu, bool symmetric);
  static double passing_bytes(const DissectionSize& size, bool symmetric);

 private:
  DirectInverse(const Device& device, const GridShape& shape, Precision precision, Dissection dissection);
  void join_seams(const Grid& grid, const Complex* complement);

  GridShape shape_;
  Buffer<Leaf> leaves_;
  Buffer<int> places_;
  /// The most doubled points in a leaf.
  int leaf_points_ = 0;
  std::vector<Point3> seams_;
  Multifrontal fronts_;
  Buffer<kernels::SeamEdge> seam_edges_;
  std::optional<DenseSolver> seam_solver_;
  mutable Vector seam_values_;
};

}  // namespace oth
