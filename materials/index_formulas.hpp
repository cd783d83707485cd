#pragma once

#include <vector>

#include "materials/index_curves.hpp"

namespace oth::deck {

/// One of refractiveindex.info's dispersion formulas, whose wavelengths are in micrometres.
struct IndexFormula {
  /// By number, from formula 1.
  static constexpr std::array<std::size_t, 9> most_coefficients{17, 17, 17, 17, 11, 11, 6, 4, 6};
  /// What `sampled` promises: a tenth of the last digit that a glass maker gives.
  static constexpr double sampling_error = 1e-7;

  int number = 1;
  /// Those left off the end are zero.
  std::vector<double> coefficients;

  /// Not finite at a pole, or where the square of n is negative.
  double index(double wavelength) const;
  /// Points so close that straight lines between them follow the formula, except next to a pole.
  IndexCurve sampled(const std::array<double, 2>& range) const;
};

}  // namespace oth::deck
