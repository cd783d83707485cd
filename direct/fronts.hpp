#pragma once

#include <array>

#include "blas/buffer.hpp"

// A front is a dense complex symmetric matrix [A B; B^T D], of which the unknowns of A, its pivots, are to be
// eliminated and the others, its rim, are to remain. With A = L L^T, row operations take its panel [A B I] to
// [L^T W L^-1], and D - W^T W is what remains for the rim.
//
// There is no pivoting. Curl curl is semidefinite, so a pivot that is small at a low frequency has a small
// row too. All the ill-conditioning then lies in the diagonal of L, and L^-1 is as safe to apply as a
// substitution.

namespace oth {

/// The sizes of a front, and the offsets of its arrays.
struct Front {
  int pivots = 0;
  int rim = 0;
  Index panel = 0;
  /// Its factor T is the trapezoid [-L^-T W, L^-T], with the columns of L^-T reversed and the rows packed.
  Index factor = 0;
  Index first_pivot = 0;
  Index first_value = 0;

  OTH_HD int order() const { return pivots + rim; }
  OTH_HD int panel_width() const { return order() + pivots; }
  OTH_HD Index panel_size() const { return Index{pivots} * panel_width(); }
  OTH_HD Index row_start(int row) const { return Index{row} * (2 * order() + 1 - row) / 2; }
  OTH_HD Index factor_size() const { return row_start(pivots); }
};

/// Fronts that lie together in device memory, and are worked on at once.
struct FrontBatch {
  const Front* fronts = nullptr;
  int count = 0;
  int most_pivots = 0;
  int most_rim = 0;
  /// For the profile: the entries of all their factors, and the sums of pivots^2 rim and of pivots rim^2.
  double entries = 0;
  std::array<double, 2> volumes{};

  void include(const Front& front);
};

/// A stored factor entry of half the size. Arithmetic on it is still in double precision.
struct alignas(8) ShortComplex {
  float re, im;

  ShortComplex() = default;
  OTH_HD explicit ShortComplex(Complex z) : re(static_cast<float>(z.re)), im(static_cast<float>(z.im)) {}
  OTH_HD explicit operator Complex() const { return {re, im}; }
};

enum class Precision { full, single };

constexpr int entry_bytes(Precision precision) {
  return precision == Precision::full ? sizeof(Complex) : sizeof(ShortComplex);
}

/// The vectors that factors act on: for each of `count` right-hand sides, one array over the pivots of all
/// fronts, and one with `order()` values for each front.
struct FrontVectors {
  /// The most right-hand sides that share one pass over the factors.
  static constexpr int most = 4;
  int count;
  Complex* pivots;
  Index pivot_stride;
  Complex* values;
  Index value_stride;
};

/// Takes each panel from [A B I] to [L^T W L^-1]. It reads only the upper triangle of A.
void triangularise(const Device& device, const FrontBatch& batch, Complex* panels);

/// The factors of any number of fronts.
class FrontFactors {
 public:
  FrontFactors() = default;
  FrontFactors(const Device& device, Index entries, Precision precision);

  /// From triangularised panels.
  void store(const FrontBatch& batch, const Complex* panels);
  /// values = T^T pivots, added to what the first `rim` values hold.
  void forward(const FrontBatch& batch, const FrontVectors& vectors) const;
  /// pivots = T values, once the first `rim` values hold the solution on the rim.
  void backward(const FrontBatch& batch, const FrontVectors& vectors) const;

 private:
  Vector full_;
  Buffer<ShortComplex> single_;
};

}  // namespace oth
