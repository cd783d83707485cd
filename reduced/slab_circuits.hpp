#pragma once

#include "operators/direct_inverse.hpp"
#include "reduced/rows.hpp"

namespace oth {

/// Adds circuits to a slab whose factors leave them open, through the Schur complement on their currents.
class SlabCircuits {
 public:
  /// Up to this many rows it keeps the field that each drives. With more it solves the slab a second time.
  static constexpr int most_responses = 64;

  /// Vectors of the slab, `stride` apart, and the reduced vectors that go with them, `size` apart.
  struct Block {
    int count;
    Complex* fields;
    /// Null without conductors.
    const Complex* held;
    Index stride;
    const Complex* residuals;
    Complex* currents;
    Index size;
  };

  /// `layout` places the slab's fields in the true grid, and `positions` the rows in a reduced vector. It
  /// solves once for each row. `open` must outlive it.
  SlabCircuits(const Device& device, const FieldLayout& layout, std::span<const Circuit> circuits,
               const std::vector<Index>& positions, const DirectInverse& open, bool transposed);

  /// Writes the circuits' currents, and adds the fields that they drive to the open slab's solutions.
  void close(const Block& block) const;
  /// Adds L times the circuits' currents in a reduced vector to a field of the slab.
  void spread(const Complex* currents, Complex* field) const;

 private:
  /// The inverse of -Z - R A^-1 L.
  SparseMatrix inverted_coupling(std::span<const Circuit> circuits);
  bool keeps_responses() const { return taps_.rows() <= most_responses; }

  const DirectInverse& open_;
  bool transposed_;
  Index field_size_;
  CircuitTaps taps_;
  Buffer<Index> positions_;
  /// By row, if they are kept. Otherwise room for the second solve.
  mutable Vector responses_;
  SparseMatrix inverse_;
};

}  // namespace oth
