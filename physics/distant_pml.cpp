#include "physics/distant_pml.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "deck/conventions.hpp"
#include "raster/mixture.hpp"

namespace oth::model {
namespace {

/// In radians from the ports. At the first, the radiation resistance is a few per cent off.
constexpr double least_distance = 0.42;
constexpr double wanted_distance = 0.6;
/// OpenFDTD's decks are to give OpenFDTD's results, as long as those mean anything.
constexpr double least_tolerated_distance = 0.06;
constexpr double steepest_growth = 4;
constexpr int fewest_absorbing_cells = 4;
/// So few cells reflect more if they are asked to absorb more.
constexpr double designed_reflection = 1e-3;

class PmlDistance {
 public:
  PmlDistance(const deck::Description& deck, const Mesh& mesh, double hz) : deck_(deck), mesh_(mesh) {
    const deck::Material& medium = deck.materials[deck.background];
    wavenumber_ =
        vacuum_wavenumber(hz) * std::abs(Medium{medium.permittivity(hz), medium.permeability(hz)}.index());
    for (const deck::Port& port : deck.ports) {
      if (!port.wave) sources_ = sources_.joined({port.gap.from, port.gap.to});
    }
    for (const deck::Feed& feed : deck.feeds) sources_ = sources_.joined({feed.edge.at, feed.edge.at});
    for (const deck::PointCurrent& current : deck.point_currents)
      sources_ = sources_.joined({current.at, current.at});
  }

  /// In radians, to the furthest face. Infinite unless a PML closes all three axes round lumped sources.
  double radians() const {
    double furthest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (sources_.empty() || (!is_pml(axis, 0) && !is_pml(axis, 1))) return HUGE_VAL;
      for (int end = 0; end < 2; ++end)
        furthest = std::max(furthest, is_pml(axis, end) ? to_face(axis, end) : 0);
    }
    return furthest * wavenumber_;
  }

  bool may_move() const {
    return conventions(deck_).adapts_pml && deck_.pml == deck::Pml{.cells = deck_.pml.cells} &&
           deck_.pml.cells > fewest_absorbing_cells;
  }

  /// The widths of the plain cells beyond a face.
  std::vector<double> growing_cells(int axis, int end) const {
    const double first = outermost_cell(axis, end);
    const double wanted = wanted_distance / wavenumber_ - to_face(axis, end);
    const auto series = [&](double ratio, int count) {
      std::vector<double> widths;
      for (int n = 1; n <= count; ++n) widths.push_back(first * std::pow(ratio, n));
      return widths;
    };
    const auto reaches = [&](double ratio, int count) { return sum_of(series(ratio, count)) >= wanted; };
    int count = 1;
    while (count < deck_.pml.cells - fewest_absorbing_cells && !reaches(steepest_growth, count)) ++count;
    std::array<double, 2> ratios{1, steepest_growth};
    for (int halving = 0; halving < 40; ++halving) {
      const double middle = (ratios[0] + ratios[1]) / 2;
      ratios[reaches(middle, count)] = middle;
    }
    return series(ratios[1], count);
  }

  /// In radians, to the nearest absorbing cell once they are moved.
  double radians_when_moved() const {
    double nearest = HUGE_VAL;
    for (int face = 0; face < 6; ++face) {
      if (is_pml(face / 2, face % 2))
        nearest = std::min(nearest, to_face(face / 2, face % 2) + sum_of(growing_cells(face / 2, face % 2)));
    }
    return nearest * wavenumber_;
  }

  void move(int axis, int end, Axis& line) const {
    const std::vector<double> plain = growing_cells(axis, end);
    const int first = static_cast<int>(plain.size());
    const double absorbing = deck_.pml.cells - first;
    const auto stretched = [&](double depth) {
      const double loss = 1.5 * std::log(1 / designed_reflection) / (absorbing * wavenumber_);
      return Complex{plain.back(), -loss * std::pow((depth - first) / absorbing, 2)};
    };
    const int face = end == 0 ? deck_.pml.cells : line.mesh.cells() - deck_.pml.cells;
    for (int n = 0; n < deck_.pml.cells; ++n) {
      const int node = end == 0 ? face - n - 1 : face + n + 1;
      line.widths[node - end] = n < first ? plain[n] : stretched(n + 0.5);
      if (n + 1 < deck_.pml.cells)
        line.dual_widths[node] = n + 1 < first ? (plain[n] + plain[n + 1]) / 2 : stretched(n + 1);
    }
  }

  bool is_pml(int axis, int end) const { return mesh_.end(axis, end) == Boundary::pml; }

 private:
  static double sum_of(const std::vector<double>& widths) {
    return std::reduce(widths.begin(), widths.end());
  }
  double outermost_cell(int axis, int end) const { return mesh_.width(axis, end * (mesh_.cells(axis) - 1)); }
  double to_face(int axis, int end) const {
    return std::abs(mesh_.node(axis, end * mesh_.cells(axis)) - sources_.centre()[axis]);
  }

  const deck::Description& deck_;
  const Mesh& mesh_;
  double wavenumber_ = 0;
  Bounds sources_ = Bounds::nowhere();
};

}  // namespace

void move_pml_away(const deck::Description& deck, const Mesh& mesh, double hz, Grid& grid) {
  const PmlDistance distance(deck, mesh, hz);
  if (distance.radians() >= least_distance || !distance.may_move()) return;
  for (int face = 0; face < 6; ++face) {
    if (distance.is_pml(face / 2, face % 2))
      distance.move(face / 2, face % 2, grid.axes[mesh.solver_axis(face / 2)]);
  }
}

std::optional<double> too_near_pml(const deck::Description& deck, const Mesh& mesh, double hz) {
  const PmlDistance distance(deck, mesh, hz);
  if (distance.radians() >= least_distance) return {};
  const double radians = distance.may_move() ? distance.radians_when_moved() : distance.radians();
  if (radians >= (conventions(deck).strict ? least_distance : least_tolerated_distance)) return {};
  return radians / (2 * std::numbers::pi);
}

}  // namespace oth::model
