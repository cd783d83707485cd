#pragma once

#include <optional>
#include <vector>

#include "solver/corrector.hpp"

namespace oth {

/// Follows the convergence of one candidate, and says when another would finish sooner. It goes by counts
/// and forecasts, never by the clock, so that a run can be repeated exactly.
class Selector {
 public:
  enum class Advice { go_on, change, stagnated };

  /// Krylov methods often start on a plateau, so even no progress counts for this many factors of ten.
  static constexpr double least_decades = 0.5;

  /// The first candidate is tried first.
  explicit Selector(std::vector<Candidate> candidates);

  const Candidate& current() const { return candidates_[current_]; }

  /// Call as a Krylov loop starts.
  void start(double residual, double target);
  Advice observe(Index iterations, double residual);

  /// Moves to the candidate that `observe` found better, or else to the most promising of the others.
  /// Returns false if there is none.
  bool change();
  void rule_out_current() { usable_[current_] = false; }
  void rule_out(Preconditioner preconditioner);

  /// Makes every candidate usable for the next solve, which after a failure starts with the first again.
  /// Returns whether that changes the current one.
  bool end_solve(bool converged);

 private:
  static constexpr Index first_trial = 200;

  double forecast_seconds(std::size_t candidate) const;
  std::optional<std::size_t> best_other() const;

  std::vector<Candidate> candidates_;
  std::vector<bool> usable_;
  std::size_t current_ = 0;
  /// Iterations before a candidate is first judged. It grows with each change, which bounds their cost.
  Index trial_length_ = first_trial;
  Index next_review_ = 0;
  Index patience_ = 0;
  double target_ = 0;
  double first_ = 0;
  Progress best_;
};

}  // namespace oth
