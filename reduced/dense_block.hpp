#pragma once

#include <variant>

#include "blas/shared_inverse.hpp"
#include "direct/dense_solver.hpp"
#include "operators/layered_inverse.hpp"
#include "reduced/block_rows.hpp"
#include "reduced/term.hpp"

namespace oth {

/// The exact inverse of the block of Z - B G B^T that joins some rows to one another. Ranks share its rows
/// evenly, as a sheet may lie in one slab. Its calls are collective.
class DenseBlock final : public Term {
 public:
  /// LU factors are slower than symmetric ones, but need a third of the memory to make. Throws
  /// SingularMatrix.
  DenseBlock(const Structure& structure, const ModalBasis& basis, std::shared_ptr<const BlockRows> members,
             bool lu);

  void apply(const Vector& in, Vector& out) const override;
  std::shared_ptr<const Term> transposed(const Structure& structure,
                                         const ModalBasis& opposite) const override;

 private:
  using Solver = std::variant<DenseSolver, SharedInverse>;

  Solver factor(const Structure& structure, const ModalBasis& basis) const;

  std::shared_ptr<const BlockRows> members_;
  bool lu_;
  Index vector_size_;
  IndexRange own_;
  /// Of its own rows, in a reduced vector.
  Buffer<Index> positions_;
  /// The values of reduced vectors on all the block's rows.
  mutable Vector packed_;
  Solver solver_;
};

}  // namespace oth
