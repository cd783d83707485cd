#pragma once

#include <functional>

#include "results/run_results.hpp"

namespace oth {

/// A fit on its way to the tolerance.
struct RoughFit {
  /// How far it missed the last fresh solve, or was moved by it.
  double error = HUGE_VAL;
  std::vector<FrequencyResults> interpolated;
};

struct AdaptiveRequest {
  /// Where results are wanted, rising, and those of them that must be solved.
  std::vector<double> frequencies;
  std::vector<double> always_solved;
  /// The error allowed in any entry of S.
  double tolerance = 1e-3;
  /// For solves that give no slopes. A neighbour tells as much, and costs little: the same factors serve it,
  /// and its first guess is good.
  bool in_pairs = false;
  /// Whether saved fields must lead to the same fit later. A stop or another group of ranks can cost a solve
  /// the slope of its transmission, so those are then left out.
  bool repeatable = false;
  /// Frequencies whose choice does not wait on each other's results come in one call.
  std::function<void(const std::vector<double>& frequencies)> solve;
  /// Of a frequency that was solved. They need only last until the next call.
  std::function<const FrequencyResults&(double hz)> results;
  std::function<bool(double hz)> can_solve = [](double /*hz*/) { return true; };
  /// Optional. It is called before each further solve, once one has tested the fit.
  std::function<void(RoughFit)> take_rough_fit;
};

struct AdaptiveOutcome {
  /// At every frequency that was not solved: zin and s.
  std::vector<FrequencyResults> interpolated;
  SweepFit fit;
  /// Empty unless the fit did not converge.
  std::string warning;
};

/// Solves where a rational model of S is least sure, until fresh solves confirm it. If they never do, every
/// frequency ends up solved.
AdaptiveOutcome sweep_adaptively(const AdaptiveRequest& request);

/// The one near the middle of the band that it solves first, unless others must always be solved.
double middle_frequency(const std::vector<double>& frequencies);

}  // namespace oth
