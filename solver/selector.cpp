#include "solver/selector.hpp"

#include <algorithm>
#include <utility>

namespace oth {
namespace {

/// A change throws the Krylov space away, and forecasts are rough, so it must promise this much.
constexpr double worthwhile_gain = 3;
/// A loop has stagnated after this many times the expected length of a decade with no better residual.
constexpr double patience_in_decades = 20;
constexpr Index least_patience = 2000;
/// A preconditioned loop may start far above the residual that it was given, and is not judged before this.
constexpr Index opening_iterations = 25;
/// A candidate is first judged after the iterations that it should take for this many factors of ten.
constexpr double trial_decades = 3;
/// A loop speeds up as it goes, and another would start with a plateau. So after this many factors of ten it
/// is left only for factors.
constexpr double well_along = 1.5;
/// The residual is not monotone, and a change on a peak this far above its best would lose what has been
/// gained.
constexpr double peak_height = 3;

}  // namespace

Selector::Selector(std::vector<Candidate> candidates)
    : candidates_(std::move(candidates)), usable_(candidates_.size(), true) {}

void Selector::start(double residual, double target) {
  first_ = residual;
  target_ = target;
  best_ = {0, residual};
  next_review_ = std::max<Index>(trial_length_, trial_decades * current().iterations_per_decade);
  if (const std::optional<std::size_t> rival = best_other(); rival && candidates_[*rival].contender) {
    const double affordable = forecast_seconds(*rival) / current().iteration_seconds;
    next_review_ = std::clamp<double>(affordable, std::min(opening_iterations, next_review_), next_review_);
  }
  patience_ = std::max<Index>(least_patience, patience_in_decades * current().iterations_per_decade);
}

Selector::Advice Selector::observe(Index iterations, double residual) {
  if (iterations <= opening_iterations && residual > first_) first_ = best_.residual = residual;
  if (residual < best_.residual) best_ = {iterations, residual};
  if (iterations - best_.iteration > std::max(patience_, best_.iteration)) return Advice::stagnated;
  if (iterations < next_review_ || (residual > peak_height * best_.residual && best_.residual < first_))
    return Advice::go_on;
  next_review_ = 2 * iterations;
  const double decades = std::max(std::log10(first_ / best_.residual), least_decades);
  candidates_[current_].iterations_per_decade = iterations / decades;
  const std::optional<std::size_t> other = best_other();
  if (!other || (decades > well_along && candidates_[*other].setup_seconds == 0)) return Advice::go_on;
  // Once this one has cost what a contender would in all, a wrong change can at most double the time.
  const bool overdue =
      candidates_[*other].contender && iterations * current().iteration_seconds >= forecast_seconds(*other);
  return (overdue ? 1 : worthwhile_gain) * forecast_seconds(*other) < forecast_seconds(current_)
             ? Advice::change
             : Advice::go_on;
}

bool Selector::change() {
  const std::optional<std::size_t> other = best_other();
  if (!other) return false;
  current_ = *other;
  trial_length_ += trial_length_ / 2;
  return true;
}

void Selector::rule_out(Preconditioner preconditioner) {
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (candidates_[i].preconditioner == preconditioner) usable_[i] = false;
  }
}

bool Selector::end_solve(bool converged) {
  usable_.assign(usable_.size(), true);
  trial_length_ = first_trial;
  return !converged && std::exchange(current_, 0) != 0;
}

double Selector::forecast_seconds(std::size_t candidate) const {
  const Candidate& c = candidates_[candidate];
  const double decades = target_ > 0 ? std::max(std::log10(best_.residual / target_), 0.0) : 1;
  return (candidate == current_ ? 0 : c.setup_seconds) +
         decades * c.iterations_per_decade * c.iteration_seconds;
}

std::optional<std::size_t> Selector::best_other() const {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (i != current_ && usable_[i] && (!best || forecast_seconds(i) < forecast_seconds(*best))) best = i;
  }
  return best;
}

}  // namespace oth
