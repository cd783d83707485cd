#include "session/adaptive_sweep.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "results/text.hpp"
#include "session/port_slopes.hpp"
#include "session/rational_fit.hpp"

namespace oth {
namespace {

using Values = RationalFit::Values;

/// Of the band. They are uneven, so that a periodic response does not look flat. The middle comes first, as
/// its factors may serve all the others. The top comes last, as its own serve most of a wide band.
constexpr double first_samples[] = {0.47, 0.21, 0, 0.76, 1};
/// Fresh solves in a row that the model must predict.
constexpr int confirmations_needed = 3;
/// As a share of the tolerance. A sharp resonance shows at a distance only as a small misfit.
constexpr double confirming_share = 0.3;
constexpr double fitting_share = 0.003;
constexpr double unsettled_share = 0.1;
/// A larger doubt in S only says that the fit is no use there yet.
constexpr double largest_telling_doubt = 0.03;
/// In tolerances. After a miss of this size the end is some solves away, so two are chosen at once.
constexpr double wide_miss = 10;
/// As shares of the frequency: how far off a sample's neighbour is wanted, and beyond what it is none.
constexpr double neighbour_offset = 0.025;
constexpr double furthest_neighbour = 0.07;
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

/// Those of `fitted_values` that the solves have given.
std::vector<RationalFit::Slope> fitted_slopes(const FrequencyResults& results, bool with_transfers) {
  std::vector<RationalFit::Slope> slopes;
  for (std::size_t i = 0; i < std::min(results.zin.size(), results.solves.size()); ++i) {
    if (const std::optional<Phasor>& transfer = results.solves[i].transfer_slope; transfer && with_transfers)
      slopes.push_back({i * results.s.size() + i - 1, *transfer});
    if (const std::optional<Phasor> slope = reflection_slope(results, i))
      slopes.push_back({results.s.size() * results.s.size() + 2 * i, *slope});
  }
  return slopes;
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
      if (const auto nearest = take_nearest(hz)) opening.push_back(nearest->hz);
    }
    request_.solve(opening);
    for (const double hz : opening) add_sample(hz);
    if (samples_.empty()) return {};

    AdaptiveOutcome outcome{.fit = {.tolerance = request_.tolerance}};
    const std::size_t limit = samples_.size() + most_samples;
    while (!open_.empty() && (samples_.size() < limit || solved_ahead_)) {
      const double doubt = refit();
      outcome.fit.converged = confirmations_ >= confirmations_needed && doubt < request_.tolerance;
      if (outcome.fit.converged) break;
      if (request_.take_rough_fit && samples_.size() > opening.size())
        request_.take_rough_fit({std::max(doubt, error_), interpolated_points()});
      if (!test_the_fit()) break;
    }
    if (!outcome.fit.converged) finish_without_fit(outcome);
    outcome.fit.error = open_.empty() ? 0 : error_;
    outcome.interpolated = interpolated_points();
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

  using Score = std::function<double(const Point&)>;

  /// The point with the highest score among those that are open and can be solved, or the end.
  std::vector<Point>::iterator find_best(const Score& score) {
    const auto best = std::ranges::max_element(
        open_, {}, [&](const Point& point) { return std::pair(point.solvable, score(point)); });
    return best != open_.end() && best->solvable ? best : open_.end();
  }

  std::optional<Point> take_best(const Score& score) {
    const auto best = find_best(score);
    if (best == open_.end()) return std::nullopt;
    Point point = std::move(*best);
    open_.erase(best);
    return point;
  }

  std::optional<Point> take_nearest(double hz) {
    return take_best([&](const Point& point) { return -std::abs(point.hz - hz); });
  }

  std::optional<double> take_neighbour(double hz) {
    if (!request_.in_pairs) return std::nullopt;
    const double band = request_.frequencies.back() - request_.frequencies.front();
    const double wanted = hz + neighbour_offset * std::min(hz, band);
    const auto nearness = [&](const Point& point) { return -std::abs(point.hz - wanted); };
    const auto nearest = find_best(nearness);
    if (nearest == open_.end() || std::abs(nearest->hz - hz) > furthest_neighbour * hz) return std::nullopt;
    return take_best(nearness)->hz;
  }

  void add_sample(double hz) {
    const FrequencyResults& results = request_.results(hz);
    if (samples_.empty()) {
      ports_ = results.s.size();
      terminals_ = results.zin;
    }
    samples_.push_back(
        {hz, fitted_values(results, terminals_), fitted_slopes(results, !request_.repeatable)});
  }

  /// Returns the largest doubt.
  double refit() {
    // Entries of S come in equal pairs, so only one reflection and one transmission are counted on.
    const RationalFit fit(samples_, fitting_share * request_.tolerance, ports_ > 1 ? 2 : 1);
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

  /// Two fits can agree and both be wrong, so the widest gap is tried as well. The doubt is largest beside
  /// the last sample. Another there stands in for a slope, and helps to find sharp resonances; with slopes or
  /// pairs it tells little.
  std::optional<Point> solve_next() {
    if (solved_ahead_) return take_nearest(*std::exchange(solved_ahead_, std::nullopt));
    const double doubt = std::ranges::max(open_, {}, &Point::doubt).doubt;
    const bool in_widest_gap = confirmations_ == 1 || doubt == 0;
    // A fit that predicts well and still moves has a sharp resonance to settle, however near to a sample.
    const bool settling = confirmations_ > 1 && doubt > unsettled_share * request_.tolerance;
    const auto weight = [&](const Point& point) {
      return in_widest_gap ? 1 : std::min(point.doubt, largest_telling_doubt);
    };
    const bool spread =
        in_widest_gap || (!settling && (request_.in_pairs || !samples_.back().slopes.empty()));
    auto best = take_best([&](const Point& point) {
      return spread ? weight(point) * distance_to_samples(point) : point.doubt;
    });
    if (!best) return best;
    std::vector<double> batch{best->hz};
    if (error_ > request_.tolerance) neighbour_ = take_neighbour(best->hz);
    if (neighbour_) {
      batch.push_back(*neighbour_);
    } else if (spread && error_ > wide_miss * request_.tolerance) {
      // The host prepares the second while the device solves the first, or other ranks take it.
      const auto second = find_best([&](const Point& point) {
        return weight(point) * std::min(distance_to_samples(point), std::abs(point.hz - best->hz));
      });
      if (second != open_.end()) batch.push_back(solved_ahead_.emplace(second->hz));
    }
    request_.solve(batch);
    return best;
  }

  /// Holds the fit against one fresh solve.
  bool test_the_fit() {
    const auto best = solve_next();
    if (!best) return false;
    add_sample(best->hz);
    const double error = largest_difference(best->predicted, samples_.back().values);
    if (neighbour_) add_sample(*std::exchange(neighbour_, std::nullopt));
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
    request_.solve(rest);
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

  std::vector<FrequencyResults> interpolated_points() const {
    std::vector<FrequencyResults> points;
    points.reserve(open_.size());
    for (const Point& point : open_) points.push_back(interpolated(point));
    return points;
  }

  const AdaptiveRequest& request_;
  std::vector<Point> open_;
  std::vector<RationalFit::Sample> samples_;
  std::size_t ports_ = 0;
  std::vector<InputImpedance> terminals_;
  /// An open point that is solved, and has yet to test the fit.
  std::optional<double> solved_ahead_;
  /// Solved with the point that tests the fit, and too near to it for a test of its own.
  std::optional<double> neighbour_;
  int confirmations_ = 0;
  double error_ = 0;
};

}  // namespace

double middle_frequency(const std::vector<double>& frequencies) {
  const double wanted = frequencies.front() + first_samples[0] * (frequencies.back() - frequencies.front());
  return std::ranges::min(frequencies, {}, [&](double hz) { return std::abs(hz - wanted); });
}

AdaptiveOutcome sweep_adaptively(const AdaptiveRequest& request) { return AdaptiveSweep(request).run(); }

}  // namespace oth
