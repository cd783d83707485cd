#pragma once

#include <variant>

#include "blas/shared_inverse.hpp"
#include "operators/layered_inverse.hpp"
#include "solver/costs.hpp"
#include "solver/dense_block_kernels.hpp"
#include "solver/structure.hpp"

namespace oth {

/// Some of a structure's conductors, grouped into lines along x. Every rank lists them all.
struct BlockEdges {
  /// Collective.
  BlockEdges(const Structure& structure, Role bit);

  int order() const { return static_cast<int>(edges.size()); }
  /// A forecast for building and factoring their block.
  double setup_seconds(const Costs& costs) const;
  /// The lines that each share of the edges lies on.
  Shares lines_of(const Shares& shares) const;

  std::vector<kernels::BlockEdge> edges;
  std::vector<kernels::EdgeLine> lines;
  /// The edges in each rank's slab.
  Shares owned;
};

/// The exact inverse of the block of Z - G that joins some conductors to one another. Ranks share its rows
/// evenly, as a sheet may lie in one slab. Its calls are collective.
class DenseBlock {
 public:
  /// Throws SingularMatrix.
  DenseBlock(const Structure& structure, const ModalBasis& basis, const BlockEdges& members);

  /// Writes `out` on the block's edges, and leaves it alone elsewhere.
  void solve(const Vector& in, Vector& out) const;

 private:
  using Solver = std::variant<DenseSolver, SharedInverse>;

  Solver factor(const Structure& structure, const ModalBasis& basis, const BlockEdges& members) const;
  Vector own_rows(const Structure& structure, const ModalBasis& basis, const BlockEdges& members) const;
  /// Gives every rank the values of a reduced vector on all the block's edges, in `packed_`.
  void pack(const Vector& reduced) const;

  Buffer<kernels::BlockEdge> edges_;
  Shares owned_;
  Interval own_;
  mutable Vector packed_;
  Solver solver_;
};

}  // namespace oth
