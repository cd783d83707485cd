#include "blas/quadrature.hpp"

#include <array>
#include <cmath>

namespace oth {
namespace {

/// Of the whole integral: a panel is done when halving it changes less than this.
constexpr double panel_tolerance = 2e-5;
constexpr int most_halvings = 20;

struct Panel {
  double start;
  double width;
  /// At its start, middle and end.
  std::array<double, 3> values;

  double integral() const { return width * (values[0] + 4 * values[1] + values[2]) / 6; }
};

}  // namespace

double integrate(const BatchFunction& function, double end, int panels) {
  const double width = end / panels;
  std::vector<double> points;
  for (int n = 0; n <= 2 * panels; ++n) points.push_back(n * width / 2);
  std::vector<double> values = function(points);
  std::vector<Panel> open;
  double total = 0;
  for (int n = 0; n < panels; ++n) {
    open.push_back({n * width, width, {values[2 * n], values[2 * n + 1], values[2 * n + 2]}});
    total += open.back().integral();
  }
  for (int round = 0; round < most_halvings && !open.empty(); ++round) {
    points.clear();
    for (const Panel& panel : open)
      points.insert(points.end(), {panel.start + panel.width / 4, panel.start + 3 * panel.width / 4});
    values = function(points);
    std::vector<Panel> halves;
    for (auto value = values.begin(); const Panel& panel : open) {
      const double half = panel.width / 2;
      const Panel low{panel.start, half, {panel.values[0], *value++, panel.values[1]}};
      const Panel high{panel.start + half, half, {panel.values[1], *value++, panel.values[2]}};
      const double change = low.integral() + high.integral() - panel.integral();
      total += change;
      if (std::abs(change) > panel_tolerance * std::abs(total)) halves.insert(halves.end(), {low, high});
    }
    open = std::move(halves);
  }
  return total;
}

}  // namespace oth
