#pragma once

#include <deque>

#include "blas/dense.hpp"
#include "blas/linear_operator.hpp"
#include "operators/layout.hpp"

namespace oth {

/// The currents that a sweep has found. They change far more slowly with frequency than the fields that they
/// radiate, so a few of them span most of the next solution.
class CurrentHistory {
 public:
  /// Beyond this the oldest is dropped.
  static constexpr int most_kept = 32;
  /// Each one in a guess costs a product.
  static constexpr int most_used = 12;

  /// Call before the others at each frequency. It forgets currents on another box, and those that would not
  /// fit in so many bytes beside a basis.
  void prepare(const Box& box, double bytes, double vector_bytes);
  void add(int source, double wavenumber, const Vector& currents);
  double bytes() const;
  /// The magnitude of the logarithm of this wavenumber over the nearest other one. Infinite without any.
  double gap_to(double wavenumber) const;

  /// A nearly orthonormal basis from the frequencies nearest to this one, those of these sources first.
  std::vector<Vector> basis(std::span<const int> sources, double wavenumber) const;

 private:
  struct Entry {
    int source;
    double wavenumber;
    Vector currents;
    /// Its products x^H y as y: with itself, then with each older entry, the latest first.
    std::vector<Complex> overlaps;
  };

  /// Of two entries, each scaled to a norm of 1.
  Complex overlap(int x, int y) const;
  double norm_of(int entry) const { return std::sqrt(entries_[entry].overlaps[0].re); }

  Box box_;
  int capacity_ = 0;
  std::deque<Entry> entries_;
};

/// The Galerkin solution of a system within a basis.
class Projected {
 public:
  /// The basis must outlive it.
  Projected(const std::vector<Vector>& basis, const LinearOperator& matrix, bool symmetric);

  /// Throws SingularMatrix.
  void solve(const Vector& b, Vector& x) const;

 private:
  std::vector<const Vector*> basis_;
  bool symmetric_;
  HostMatrix matrix_;
};

}  // namespace oth
