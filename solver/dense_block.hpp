#pragma once

#include <variant>

#include "blas/shared_inverse.hpp"
#include "direct/dense_solver.hpp"
#include "operators/layered_inverse.hpp"
#include "solver/costs.hpp"
#include "solver/dense_block_kernels.hpp"
#include "solver/term.hpp"

namespace oth {

/// Picks the conductors that have `bit`, which is `role::exposed` or `role::wire`, and do not lie within the
/// nodes `except`.
struct BlockForm {
  Role bit;
  Box except;
  /// LU factors are slower than symmetric ones, but need a third of the memory to make.
  bool lu = false;
};

/// Some of a structure's conductors, grouped into lines along x. Every rank lists them all.
struct BlockEdges {
  /// Collective.
  BlockEdges(const Structure& structure, const BlockForm& form);

  int order() const { return static_cast<int>(edges.size()); }
  /// A forecast for filling their block.
  double filling_seconds(const Costs& costs) const;
  /// The lines that each share of the edges lies on.
  Shares lines_of(const Shares& shares) const;

  std::vector<kernels::BlockEdge> edges;
  std::vector<kernels::EdgeLine> lines;
  /// The edges in each rank's slab.
  Shares owned;
};

/// The exact inverse of the block of Z - G that joins some conductors to one another. Ranks share its rows
/// evenly, as a sheet may lie in one slab. Its calls are collective.
class DenseBlock final : public Term {
 public:
  /// Throws SingularMatrix.
  DenseBlock(const Structure& structure, const ModalBasis& basis, const BlockForm& form);

  void apply(const Vector& in, Vector& out) const override;
  std::shared_ptr<const Term> transposed(const Structure& structure,
                                         const ModalBasis& opposite) const override;

 private:
  using Solver = std::variant<DenseSolver, SharedInverse>;

  DenseBlock(const Structure& structure, const ModalBasis& basis, const BlockForm& form,
             const BlockEdges& members);
  Solver factor(const Structure& structure, const ModalBasis& basis, const BlockEdges& members) const;
  Vector own_rows(const Structure& structure, const ModalBasis& basis, const BlockEdges& members) const;
  /// Gives every rank the values of reduced vectors on all the block's edges, in `packed_`.
  void pack(const Vector& reduced) const;

  int vectors_in(const Vector& block) const {
    return vector_size_ > 0 ? static_cast<int>(block.size() / vector_size_) : 1;
  }

  BlockForm form_;
  Index vector_size_;
  Buffer<kernels::BlockEdge> edges_;
  Shares owned_;
  Interval own_;
  mutable Vector packed_;
  Solver solver_;
};

}  // namespace oth
