#pragma once

#include "operators/direct_inverse.hpp"
#include "reduced/padding.hpp"
#include "reduced/slab_circuits.hpp"
#include "reduced/term.hpp"

namespace oth {

struct SlabForm {
  Padding padding;
  Precision precision = Precision::full;
};

/// (Z - B G' B^T)^-1 on the rows within a box, where G' is the background's inverse on a padded grid. That is
/// one direct solve of the true structure there. It needs one rank, and nothing of the structure once it is
/// made.
class SlabTerm final : public Term {
 public:
  /// `spare` is taken over if it has the same shape and precision, which saves its allocation and its tree.
  SlabTerm(const Structure& structure, const SlabForm& form, std::shared_ptr<DirectInverse> spare = {});

  void apply(const Vector& in, Vector& out) const override;
  std::shared_ptr<const Term> transposed(const Structure& structure,
                                         const ModalBasis& opposite) const override;

  const std::shared_ptr<DirectInverse>& inverse() const { return inverse_; }
  /// Device memory beside the factors, for a grid of so many edges and so many vectors at once.
  static double table_bytes(const Structure& structure, const Box& nodes, double edges, int vectors);
  /// Of the circuits within these nodes.
  static int circuit_rows(const Structure& structure, const Box& nodes);

 private:
  struct Tables;
  SlabTerm(const SlabTerm& original, const Grid& opposite);
  void add_circuits(const Grid& grid);
  /// B^T times the faces and cells of a reduced vector, on the padded grid.
  const Complex* spread_stencils(const Complex* currents) const;

  std::shared_ptr<Tables> tables_;
  Differences differences_;
  kernels::RowFrame frame_;
  std::shared_ptr<DirectInverse> inverse_;
  bool transposed_ = false;
  std::optional<SlabCircuits> circuits_;
};

}  // namespace oth
