#include "guides/matched_layer.hpp"

#include <algorithm>

// A wave on the grid falls by the factor 1 - y from node to node. With s for minus the square of its
// wavenumber, y^2 = s (1 - y), and the endless grid has the impedance 1 / y.
namespace oth::model {
namespace {

/// In s, from the constant term upwards.
using Polynomial = std::vector<Phasor>;

Phasor fall_of(Phasor normal_square) {
  const Phasor root = Phasor(0, 1) * decaying_root(normal_square * (1.0 - normal_square / 4.0));
  return root + normal_square / 2.0;
}

/// Each is that of the wave which the earlier ones leave the worst off.
std::vector<Phasor> choose_falls(const std::vector<LeavingWave>& waves, int count) {
  std::vector<Phasor> falls;
  std::vector<double> reflections;
  for (const LeavingWave& wave : waves) {
    falls.push_back(fall_of(wave.normal_square));
    reflections.push_back(wave.weight);
  }
  std::vector<Phasor> chosen;
  while (std::ssize(chosen) < count) {
    const Phasor y = chosen.emplace_back(falls[std::ranges::max_element(reflections) - reflections.begin()]);
    // The floor lets a wave be chosen again, which widens the range round it.
    for (std::size_t i = 0; i < falls.size(); ++i)
      reflections[i] *= std::max(std::abs((y - falls[i]) / (y + falls[i] - y * falls[i])), 1e-3);
  }
  return chosen;
}

}  // namespace

MatchedLayer match_layer(const std::vector<LeavingWave>& waves, int cells) {
  // The layer's impedance is a ratio of polynomials, and numerator y - denominator is to vanish at each fall.
  const std::vector<Phasor> falls = choose_falls(waves, 2 * cells - 1);
  Polynomial numerator{1};
  Polynomial denominator{falls[0]};
  for (std::size_t n = 1; n < falls.size(); n += 2) {
    // The factor product + slope s + cross y vanishes at two more.
    const Phasor product = falls[n] * falls[n + 1];
    const Phasor cross = product - falls[n] - falls[n + 1];
    const Phasor slope = 1.0 + cross;
    Polynomial above(numerator.size() + 1);
    Polynomial below(numerator.size() + 1);
    for (std::size_t i = 0; i < numerator.size(); ++i) {
      above[i] += product * numerator[i] - cross * denominator[i];
      above[i + 1] += numerator[i];
      below[i] += product * denominator[i];
      below[i + 1] += slope * denominator[i] - cross * numerator[i];
    }
    numerator = std::move(above);
    denominator = std::move(below);
  }
  // Euclid's algorithm turns it into width + 1 / (s dual width + 1 / (width + ...)).
  MatchedLayer layer;
  for (int degree = cells - 1; degree >= 0; --degree) {
    const Phasor width = layer.widths.emplace_back(numerator[degree] / denominator[degree]);
    if (degree == 0) break;
    for (int i = 0; i < degree; ++i) numerator[i] -= width * denominator[i];
    const Phasor dual_width = layer.dual_widths.emplace_back(denominator[degree] / numerator[degree - 1]);
    for (int i = 1; i < degree; ++i) denominator[i] -= dual_width * numerator[i - 1];
  }
  return layer;
}

}  // namespace oth::model
