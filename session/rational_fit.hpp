#pragma once

#include <complex>
#include <vector>

namespace oth {

/// A rational function with vector values and one denominator, fitted by the AAA algorithm (Nakatsukasa, Sete
/// and Trefethen).
class RationalFit {
 public:
  using Values = std::vector<std::complex<double>>;

  /// The derivative of one of the values.
  struct Slope {
    std::size_t entry = 0;
    std::complex<double> value;
  };

  struct Sample {
    double x = 0;
    Values values;
    /// Each tells as much as another sample of that entry would.
    std::vector<Slope> slopes;
  };

  /// Raises the degree until every sample is met within `accuracy`, or the samples can fix no higher one.
  /// There must be at least one, each at its own x. So many of the entries are `independent` of each other.
  RationalFit(std::vector<Sample> samples, double accuracy, std::size_t independent);

  Values operator()(double x) const;

 private:
  void fit_weights(const std::vector<Sample>& others);
  double misfit(const Sample& sample) const;

  /// A slope's error counts as the error that it makes over this distance.
  double reach_ = 0;
  /// The samples that it passes through, and their barycentric weights.
  std::vector<Sample> support_;
  Values weights_;
};

/// The largest difference between entries; infinite if one is not a number.
double largest_difference(const RationalFit::Values& a, const RationalFit::Values& b);

}  // namespace oth
