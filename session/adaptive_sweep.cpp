#include "session/adaptive_sweep.hpp"

#include <algorithm>
#include <limits>

#include "results/text.hpp"
#include "session/rational_fit.hpp"

namespace oth {
namespace {

using Values = RationalFit::Values;

/// Of the band. They are uneven, so that a periodic response does not look flat. The middle comes first, as
/// its factors may serve all the others.
constexpr double first_samples[] = {0.47, 0.76, 1, 0.21, 0};
/// Fresh solves in a row that the model must predict.
constexpr int confirmations_needed = 3;
/// As a share of the tolerance. A sharp resonance shows at a distance only as a small misfit.
constexpr double confirming_share = 0.3;
constexpr double fitting_share = 0.003;
/// Beyond this the fit costs more than it saves.
constexpr std::size_t most_samples = 120;

/// S row by row, then the impedance and the reference of each port or feed. The last two are fitted as
/// reflections, which are bounded; a wave port's reference varies, and is set against that in `first`.
Values fitted_values(const FrequencyResults& results, const std::vector<InputImpedance>& first) {
  Values values;
  for (const auto& row : results.s) values.insert(values.end(), row.begin(), row.end());
  for (std::size_t i = 0; i < first.size(); ++i) {
    values.push_back(results.zin[i].reflection());
    values.push_back(InputImpedance{results.zin[i].reference, first[i].reference}.reflection());
  }
  return values;
}

Phasor impedance_of(Phasor reflection, double reference) {
  return reference * (1.0 + reflection) / (1.0 - reflection);
}

class AdaptiveSweep {
 public:
  explicit AdaptiveSweep(const AdaptiveRequest& request) : request_(request) {
    for (const double hz : request.frequencies) open_.push_back({hz, request.can_solve(hz)});
  }

  AdaptiveOutcome run() {
    std::vector<double> wanted = request_.always_solved;
    const double low = request_.frequencies.front();
    const double band = request_.frequencies.back() - low;
    for (const double share : first_samples) wanted.push_back(low + share * band);
    std::vector<double> opening;
    for (const double hz : wanted) {
      const auto nearest = take_best([&](const Point& point) { return -std::abs(point.hz - hz); });
      if (nearest) opening.push_back(nearest->hz);
    }
    solve(opening);
    if (samples_.empty()) return {};

    AdaptiveOutcome outcome{.fit = {.tolerance = request_.tolerance}};
    const std::size_t limit = samples_.size() + most_samples;
    while (!open_.empty() && samples_.size() < limit && !outcome.fit.converged) {
      const double doubt = refit();
      outcome.fit.converged = confirmations_ >= confirmations_needed && doubt < request_.tolerance;
      if (!outcome.fit.converged && !test_the_fit()) break;
    }
    if (!outcome.fit.converged) finish_without_fit(outcome);
    outcome.fit.error = open_.empty() ? 0 : error_;
    for (const Point& point : open_) outcome.interpolated.push_back(interpolated(point));
    return outcome;
  }

 private:
  /// A frequency that has not been solved.
  struct Point {
    double hz = 0;
    bool solvable = true;
    Values predicted;
    /// How far the last sample moved the prediction.
    double doubt = 0;
  };

  /// Removes the point with the highest score from those that are open and can be solved.
  std::optional<Point> take_best(const std::function<double(const Point&)>& score) {
    const auto best = std::ranges::max_element(
        open_, {}, [&](const Point& point) { return std::pair(point.solvable, score(point)); });
    if (best == open_.end() || !best->solvable) return std::nullopt;
    Point point = std::move(*best);
    open_.erase(best);
    return point;
  }

  void solve(const std::vector<double>& frequencies) {
    request_.solve(frequencies);
    for (const double hz : frequencies) {
      const FrequencyResults& results = request_.results(hz);
      if (samples_.empty()) {
        ports_ = results.s.size();
        terminals_ = results.zin;
      }
      samples_.push_back({hz, fitted_values(results, terminals_)});
    }
  }

  /// Returns the largest doubt.
  double refit() {
    const RationalFit fit(samples_, fitting_share * request_.tolerance);
    double largest = 0;
    for (Point& point : open_) {
      Values predicted = fit(point.hz);
      point.doubt = point.predicted.empty() ? 0 : largest_difference(predicted, point.predicted);
      point.predicted = std::move(predicted);
      largest = std::max(largest, point.doubt);
    }
    return largest;
  }

  double distance_to_samples(const Point& point) const {
    double distance = std::numeric_limits<double>::infinity();
    for (const auto& sample : samples_) distance = std::min(distance, std::abs(point.hz - sample.x));
    return distance;
  }

  /// One fresh solve. Two fits can agree and both be wrong, so the widest gap is tried as well.
  bool test_the_fit() {
    const bool in_widest_gap = confirmations_ == 1 || std::ranges::max(open_, {}, &Point::doubt).doubt == 0;
    const auto best = take_best(
        [&](const Point& point) { return in_widest_gap ? distance_to_samples(point) : point.doubt; });
    if (!best) return false;
    solve({best->hz});
    const double error = largest_difference(best->predicted, samples_.back().values);
    const bool confirms = error < confirming_share * request_.tolerance;
    error_ = confirms && confirmations_ > 0 ? std::max(error_, error) : error;
    confirmations_ = confirms ? confirmations_ + 1 : 0;
    return true;
  }

  void finish_without_fit(AdaptiveOutcome& outcome) {
    if (!open_.empty()) {
      outcome.warning =
          fmt::format("the adaptive sweep's fit has not converged after {} solves", samples_.size());
    }
    std::vector<double> rest;
    for (const Point& point : open_) {
      if (point.solvable) rest.push_back(point.hz);
    }
    std::erase_if(open_, [](const Point& point) { return point.solvable; });
    solve(rest);
    outcome.fit.converged = open_.empty();
    if (outcome.warning.empty()) return;
    outcome.warning +=
        open_.empty() ? ", so every frequency was solved" : ": the interpolated points may be wrong";
  }

  FrequencyResults interpolated(const Point& point) const {
    FrequencyResults results{.hz = point.hz, .zin = terminals_};
    auto value = point.predicted.begin();
    for (std::size_t row = 0; row < ports_; ++row, value += ports_)
      results.s.emplace_back(value, value + ports_);
    for (InputImpedance& zin : results.zin) {
      zin.reference = std::abs(impedance_of(value[1], zin.reference));
      zin.impedance = impedance_of(value[0], zin.reference);
      value += 2;
    }
    return results;
  }

  const AdaptiveRequest& request_;
  std::vector<Point> open_;
  std::vector<RationalFit::Sample> samples_;
  std::size_t ports_ = 0;
  std::vector<InputImpedance> terminals_;
  int confirmations_ = 0;
  double error_ = 0;
};

}  // namespace

double first_adaptive_frequency(const std::vector<double>& frequencies) {
  const double wanted = frequencies.front() + first_samples[0] * (frequencies.back() - frequencies.front());
  return std::ranges::min(frequencies, {}, [&](double hz) { return std::abs(hz - wanted); });
}

AdaptiveOutcome sweep_adaptively(const AdaptiveRequest& request) { return AdaptiveSweep(request).run(); }

}  // namespace oth
