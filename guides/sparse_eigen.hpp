#pragma once

#include <complex>
#include <optional>
#include <vector>

namespace oth::model {

/// Entries at one place add up.
struct SparseEntry {
  int row = 0;
  int column = 0;
  std::complex<double> value;
};

struct EigenPair {
  std::complex<double> value;
  std::vector<std::complex<double>> vector;
};

struct EigenSearch {
  /// The nearer it lies to the wanted eigenvalues, the sooner they are found.
  double shift = 0;
  int count = 1;
  /// Two eigenvalues are equal if they differ little against their distance from this.
  double origin = shift;

  bool are_equal(std::complex<double> a, std::complex<double> b) const {
    return std::abs(a - b) < 1e-6 * std::abs(a - origin);
  }
};

/// The `count` eigenvalues that are nearest to the shift, by falling real part, and any further ones that
/// equal the last. Up to three may be equal. Throws std::runtime_error if they cannot be found.
std::vector<EigenPair> eigenpairs_near(int order, const std::vector<SparseEntry>& matrix,
                                       const EigenSearch& search);

/// The eigenpair whose vector is most like `start`, if it can be found from this shift. It takes far fewer
/// steps than a search that has only the shift to go by.
std::optional<EigenPair> eigenpair_like(const std::vector<SparseEntry>& matrix, double shift,
                                        const std::vector<std::complex<double>>& start);

}  // namespace oth::model
