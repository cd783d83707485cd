#pragma once

#include <span>

#include "operators/materials.hpp"
#include "operators/rank_one_kernels.hpp"

namespace oth {

/// A sum of matrices of rank one, on this rank's part of a field. Its calls are collective.
class RankOneSum {
 public:
  /// The matrices must share no edge. Their edges outside `layout` are another rank's.
  RankOneSum(const Device& device, const FieldLayout& layout, std::span<const RankOne> matrices);

  int count() const { return static_cast<int>(values_.size()); }

  /// out += factor (the sum) in.
  void add_product(Complex factor, const Complex* in, Complex* out) const;
  /// Leaves in `values()` what each matrix reads from a field: its strength times right . in.
  void measure(const Complex* in) const;
  /// Adds each matrix's left vector to a field, times `factor` and its entry of `values()`.
  void spread(Complex factor, Complex* out) const;
  Vector& values() const { return values_; }

 private:
  Buffer<kernels::WeightedEdge> edges_;
  Buffer<int> starts_;
  mutable Vector values_;
};

/// Transposed if `grid` has the opposite Floquet phase of `original`.
std::vector<RankOne> at_phase_of(std::vector<RankOne> matrices, const Grid& original, const Grid& grid);

}  // namespace oth
