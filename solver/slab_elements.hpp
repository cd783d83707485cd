#pragma once

#include "operators/direct_inverse.hpp"
#include "operators/rank_one.hpp"

namespace oth {

/// Adds the ports and loads of several edges to a slab whose factors leave them open, by Woodbury's formula.
class SlabElements {
 public:
  /// `elements` lie on the slab's own grid. Solves once for each.
  SlabElements(const Device& device, const FieldLayout& layout, std::span<const RankOne> elements,
               const DirectInverse& open, bool transposed);

  /// Turns a solution of the open slab into that of the slab with its elements.
  void close(Complex* field) const;

 private:
  RankOneSum elements_;
  Index field_size_;
  /// By element: the field that it drives in the open slab.
  Vector responses_;
  /// The inverse of 1 plus what each element reads from each response, by columns.
  Vector weights_;
  mutable Vector shares_;
};

}  // namespace oth
