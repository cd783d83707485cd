#pragma once

#include "operators/direct_inverse.hpp"
#include "solver/padding.hpp"
#include "solver/slab_elements.hpp"
#include "solver/term.hpp"

namespace oth {

struct SlabForm {
  Padding padding;
  Precision precision = Precision::full;
};

/// (Z - G')^-1 on the edges within a box, where G' is the background's inverse on a padded grid. That is one
/// direct solve of the true structure there. It needs one rank, and nothing of the structure once it is made.
class SlabTerm final : public Term {
 public:
  /// `spare` is taken over if it has the same shape and precision, which saves its allocation and its tree.
  SlabTerm(const Structure& structure, const SlabForm& form, std::shared_ptr<DirectInverse> spare = {});

  void apply(const Vector& in, Vector& out) const override;
  std::shared_ptr<const Term> transposed(const Structure& structure,
                                         const ModalBasis& opposite) const override;

  const std::shared_ptr<DirectInverse>& inverse() const { return inverse_; }
  /// Device memory beside the factors, for a grid of so many edges and so many vectors at once.
  static double table_bytes(const System& system, double edges, int vectors);

 private:
  struct Tables;
  SlabTerm(const SlabTerm& original, const Grid& opposite);

  std::shared_ptr<Tables> tables_;
  Differences differences_;
  std::shared_ptr<DirectInverse> inverse_;
  bool transposed_ = false;
  std::optional<SlabElements> elements_;
};

}  // namespace oth
