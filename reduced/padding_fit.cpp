#include "reduced/padding_fit.hpp"

#include <numbers>

#include "blas/dense.hpp"

namespace oth {
namespace {

using Values = std::vector<Complex>;

constexpr int evanescent_samples = 20;
constexpr int most_propagating_samples = 10;
constexpr int most_steps = 25;
/// Of the logarithm of a parameter in one step.
constexpr double largest_change = 0.7;

Complex exponential(Complex z) { return std::exp(to_std(z)); }

/// Fits the logarithms of the widths and, if the exterior is layered, of the permittivities, by the method of
/// Levenberg and Marquardt.
class LadderFit {
 public:
  LadderFit(const Ladder& exterior, int cells, const Spectrum& spectrum)
      : cells_(cells),
        k2_(spectrum.wavenumber * spectrum.wavenumber),
        half_cell_(exterior.rungs.front().width / 2),
        medium_(exterior.rungs.front().cell) {
    medium_.permittivity[0] = medium_.permittivity[1];
    medium_.inverse_permeability[1] = medium_.inverse_permeability[0];
    medium_.closed = {};
    layered_ = std::ranges::any_of(exterior.rungs, [&](const Rung& rung) {
      return abs2(rung.cell.permittivity[1] / medium_.permittivity[1] - 1) > 1e-4;
    });
    sample(spectrum);
    wanted_ = admittances(exterior);
  }

  Ladder best() const {
    Values logs = first_guess();
    Values errors = reflections(logs);
    double damping = 1e-2;
    for (int step = 0; step < most_steps; ++step) {
      Values tried = logs;
      const Values change = descent(logs, errors, damping);
      for (std::size_t i = 0; i < logs.size(); ++i)
        tried[i] -= change[i] / std::max(magnitude(change[i]) / largest_change, 1.0);
      Values tried_errors = reflections(tried);
      const bool better = sum_of_squares(tried_errors) < sum_of_squares(errors);
      damping *= better ? 0.3 : 10;
      if (!better) continue;
      logs = std::move(tried);
      errors = std::move(tried_errors);
    }
    return ladder_of(logs);
  }

 private:
  static double sum_of_squares(const Values& values) {
    double sum = 0;
    for (const Complex& value : values) sum += abs2(value);
    return sum;
  }

  /// A structure of finite size cannot tell modes apart that are closer than its inverse. That blurs the
  /// branch point and any poles, as some loss would.
  void sample(const Spectrum& spectrum) {
    const Complex own_k2 = k2_ * medium_.permittivity[0] / medium_.inverse_permeability[0];
    const double k = std::sqrt(std::max(own_k2.re, 0.0));
    const Complex branch{k * k, k / spectrum.size};
    const double least = 2 * std::max(1 / spectrum.size, std::sqrt(k / spectrum.size / 2));
    const double range = std::max(spectrum.largest / least, 2.0);
    for (int i = 0; i < evanescent_samples; ++i)
      kt2_.push_back(branch + std::pow(least * std::pow(range, i / (evanescent_samples - 1.0)), 2));
    const int propagating =
        static_cast<int>(std::min<double>(k * spectrum.size * 0.5, most_propagating_samples));
    for (int i = 1; i <= propagating; ++i)
      kt2_.push_back(branch - std::pow(k * (i + 0.5) / (propagating + 0.5), 2));
    reach_ = std::min(spectrum.size / 2, 1 / std::sqrt(magnitude(own_k2)));
  }

  /// Widths and dual widths in one geometric series, turned by 45 degrees so that waves and fringes both
  /// decay.
  Values first_guess() const {
    const int widths = 2 * cells_ - 1;
    const Complex last{std::log(std::max(reach_ / magnitude(half_cell_), 2.0)), -std::numbers::pi / 4};
    Values logs(layered_ ? 2 * widths : widths);
    for (int i = 0; i < widths; ++i) logs[i] = last * ((i + 1.0) / widths);
    return logs;
  }

  Ladder ladder_of(const Values& logs) const {
    const int widths = 2 * cells_ - 1;
    Ladder ladder{std::vector<Rung>(cells_, {0, 1, medium_, medium_})};
    for (int i = 0; i < widths; ++i) {
      Rung& rung = ladder.rungs[i / 2];
      (i % 2 == 0 ? rung.width : rung.dual_width) = half_cell_ * exponential(logs[i]);
      if (layered_)
        (i % 2 == 0 ? rung.cell.permittivity[1] : rung.node.permittivity[0]) *= exponential(logs[widths + i]);
    }
    return ladder;
  }

  /// TE and TM in turn, for each sample.
  Values admittances(const Ladder& ladder) const {
    Values all;
    for (const Complex& kt2 : kt2_) {
      for (const bool te : {true, false}) {
        const auto shunt = [&](const Layer& node) {
          return (te ? kt2 * node.inverse_permeability[1] : 0) - k2_ * node.permittivity[0];
        };
        Complex admittance;
        for (auto rung = ladder.rungs.rbegin(); rung != ladder.rungs.rend(); ++rung) {
          const Complex series =
              1 / rung->cell.inverse_permeability[0] - (te ? 0 : kt2 / (k2_ * rung->cell.permittivity[1]));
          const bool metal = ladder.shorted && rung == ladder.rungs.rbegin();
          admittance = 1 / (rung->width * series +
                            (metal ? 0 : 1 / (admittance + rung->dual_width * shunt(rung->node))));
        }
        all.push_back(admittance + half_cell_ * shunt(medium_));
      }
    }
    return all;
  }

  Values reflections(const Values& logs) const {
    Values all = admittances(ladder_of(logs));
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = (all[i] - wanted_[i]) / (all[i] + wanted_[i]);
    return all;
  }

  /// The reflections are analytic in the parameters, so one real difference gives each derivative.
  Values descent(const Values& logs, const Values& errors, double damping) const {
    constexpr double nudge = 1e-6;
    const int n = static_cast<int>(logs.size());
    std::vector<Values> slopes;
    for (int i = 0; i < n; ++i) {
      Values nudged = logs;
      nudged[i] += nudge;
      slopes.push_back(reflections(nudged));
      for (std::size_t s = 0; s < errors.size(); ++s) slopes[i][s] = (slopes[i][s] - errors[s]) / nudge;
    }
    HostMatrix normal(n, n);
    HostMatrix gradient(n, 1);
    for (int i = 0; i < n; ++i) {
      normal(i, i) = damping;
      for (std::size_t s = 0; s < errors.size(); ++s) {
        gradient(i, 0) += conj(slopes[i][s]) * errors[s];
        for (int j = 0; j < n; ++j) normal(i, j) += conj(slopes[i][s]) * slopes[j][s];
      }
    }
    return solve(std::move(normal), std::move(gradient)).values;
  }

  int cells_;
  double k2_;
  Complex half_cell_;
  /// That of the first cell.
  Layer medium_;
  bool layered_ = false;
  double reach_ = 0;
  Values kt2_;
  Values wanted_;
};

}  // namespace

Ladder fit_ladder(const Ladder& exterior, int cells, const Spectrum& spectrum) {
  return LadderFit(exterior, cells, spectrum).best();
}

}  // namespace oth
