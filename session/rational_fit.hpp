#pragma once

#include <complex>
#include <vector>

namespace oth {

/// A rational function with vector values and one denominator, fitted by the AAA algorithm (Nakatsukasa, Sete
/// and Trefethen).
class RationalFit {
 public:
  using Values = std::vector<std::complex<double>>;

  struct Sample {
    double x = 0;
    Values values;
  };

  /// Raises the degree until every sample is met within `accuracy`, or the samples can fix no higher one.
  /// There must be at least one, each at its own x.
  RationalFit(std::vector<Sample> samples, double accuracy);

  Values operator()(double x) const;

 private:
  void fit_weights(const std::vector<Sample>& others);

  /// The samples that it passes through, and their barycentric weights.
  std::vector<Sample> support_;
  Values weights_;
};

/// The largest difference between entries; infinite if one is not a number.
double largest_difference(const RationalFit::Values& a, const RationalFit::Values& b);

}  // namespace oth
