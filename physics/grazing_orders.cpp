#include "physics/grazing_orders.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "deck/conventions.hpp"
#include "guides/matched_layer.hpp"
#include "physics/exterior.hpp"
#include "physics/incident.hpp"
#include "raster/raster.hpp"

namespace oth::model {
namespace {

/// The default PML reflects 3e-4 of an order at this cosine to the normal, and more below it.
constexpr double plain_cosine = 0.7;
/// From here to `plain_cosine` the correction of dispersion fades, so that a sweep has no step.
constexpr double corrected_cosine = 0.4;
/// That of leaving an axis as it is, against about 10 for an order at a cosine of 0.3.
constexpr double plain_weight = 0.1;
/// Of a decaying order, after the way to a PML and back. A resonance magnifies what the PML adds to it.
constexpr double harmless_echo = 1e-4;
constexpr int most_matched_cells = 8;
/// Along each axis and either way, beyond those that travel.
constexpr int decaying_orders = 8;
/// About what dispersion takes from the square of a wavenumber, at 15 cells per wavelength.
constexpr double dispersion_share = 0.015;

struct Order {
  /// Along the two periodic axes.
  deck::Vec2 lateral;
  /// Of the medium at its end.
  Phasor wavenumber;
  bool specular;

  double lateral_square() const { return lateral[0] * lateral[0] + lateral[1] * lateral[1]; }
  Phasor normal() const { return decaying_root(wavenumber * wavenumber - lateral_square()); }
  /// Its magnitude, which also says how fast an order beyond cut-off decays.
  double cosine() const { return std::abs(normal() / wavenumber); }
};

/// The medium of a PML that holds only one, and no metal.
std::optional<Medium> sole_medium(const Problem& problem, int axis, int end) {
  const Model& model = problem.model();
  const std::vector<Raster::Patch>& patches = model.raster().patches[axis][end];
  if (model.mesh().end(axis, end) != Boundary::pml || patches.empty()) return {};
  const auto medium_of = [&](const Raster::Patch& patch) {
    return problem.media().of(model.raster().edges[patch.id]);
  };
  const auto differs = [&](const Raster::Patch& patch) { return medium_of(patch) != medium_of(patches[0]); };
  const auto enters = [&](const MetalStep& step) {
    return step.adds && reaches(step.snapped.bounds, axis, end, model.mesh());
  };
  if (std::ranges::any_of(patches, differs) || std::ranges::any_of(model.scene().metal_steps, enters))
    return {};
  return medium_of(patches[0]);
}

std::vector<Order> orders_in(const Problem& problem, int axis, const Medium& medium) {
  const Mesh& mesh = problem.model().mesh();
  const Phasor wavenumber = problem.system().wavenumber * medium.index();
  std::array<std::vector<double>, 2> laterals;
  deck::Vec2 speculars{};
  for (int side = 0; const int across : deck::axes_across(axis)) {
    const double grating = 2 * std::numbers::pi / mesh.bounds().size(across);
    const double specular = speculars[side] =
        problem.incident() ? problem.incident()->wavevector(across).real() : 0;
    const int most = (mesh.cells(across) - 1) / 2;
    for (int m = -most; m <= most; ++m) {
      if (std::abs(specular + m * grating) <= wavenumber.real() + decaying_orders * grating)
        laterals[side].push_back(specular + m * grating);
    }
    ++side;
  }
  std::vector<Order> orders;
  for (const double first : laterals[0]) {
    for (const double second : laterals[1])
      orders.push_back({{first, second}, wavenumber, deck::Vec2{first, second} == speculars});
  }
  return orders;
}

/// Makes each cell the circuit that a length of line is at this wavenumber, which the axis then carries
/// exactly however it is graded. `scale` shrinks the whole.
void remove_dispersion(Axis& axis, double wavenumber, double scale) {
  const int cells = axis.mesh.cells();
  std::vector<double> series(cells);
  std::vector<double> shunts(cells);
  for (int cell = 0; cell < cells; ++cell) {
    const double width = axis.mesh.width(cell);
    // A cell of over a sixth of a wavelength is past helping.
    const double angle = std::clamp(wavenumber * width, 1e-9, 1.0);
    series[cell] = width * std::sin(angle) / angle;
    for (const int node : {cell, (cell + 1) % cells}) shunts[node] += width * std::tan(angle / 2) / angle;
  }
  const double balance =
      std::sqrt(std::reduce(shunts.begin(), shunts.end()) / std::reduce(series.begin(), series.end()));
  for (int i = 0; i < cells; ++i) {
    axis.widths[i] = scale * series[i] * balance;
    axis.dual_widths[i] = scale * shunts[i] / balance;
  }
}

/// An axis can be exact for one lateral wavenumber. This one does the least harm, by least squares, to the
/// orders' normal wavenumbers, and so is that of an order at its cut-off.
double exact_wavenumber(const std::vector<Order>& orders, int side) {
  double sum = 0;
  double weights = plain_weight;
  for (const Order& order : orders) {
    const double cosine = std::max(order.cosine(), 1e-9);
    const double square = order.lateral[side] * order.lateral[side];
    const double fade = std::clamp((plain_cosine - cosine) / (plain_cosine - corrected_cosine), 0.0, 1.0);
    // The error of the specular order counts against the power that arrives, which falls with its cosine.
    const double harm =
        fade * square / std::norm(order.wavenumber) / cosine * (order.specular ? 2 / cosine : 1);
    sum += harm * harm * square;
    weights += harm * harm;
  }
  return std::sqrt(sum / weights);
}

/// Between an end of the mesh and the nearest source or body that is not a layer.
double gap_to(const Model& model, int axis, int end) {
  const Bounds& bodies = model.exterior().radiators;
  const Bounds region = model.mesh().bounds();
  if (bodies.empty()) return region.size(axis);
  return end == 0 ? bodies.low[axis] - region.low[axis] : region.high[axis] - bodies.high[axis];
}

bool troubles_pml(const Order& order, double gap) {
  const bool decays = order.lateral_square() > std::norm(order.wavenumber);
  return order.cosine() < plain_cosine ||
         (decays && std::exp(2 * gap * order.normal().imag()) > harmless_echo);
}

/// `scale` is that of the periodic axes.
void match_end(Axis& axis, int end, const std::vector<Order>& orders, double gap, double scale) {
  const int pml_cells = axis.mesh.pml_cells(end);
  const int last = axis.mesh.cells();
  const double width = axis.mesh.width(end * (last - 1));
  std::vector<LeavingWave> waves;
  for (const Order& order : orders) {
    for (const double share : {0.0, -dispersion_share, dispersion_share}) {
      const Phasor square =
          order.wavenumber * order.wavenumber - (1 + share) * order.lateral_square() / (scale * scale);
      const double weight = std::exp(2 * gap * decaying_root(square).imag());
      if (square != 0.0) waves.push_back({square * width * width, share == 0 ? weight : weight / 2});
    }
  }
  const int matched_cells = std::min(pml_cells, most_matched_cells);
  const MatchedLayer layer = match_layer(waves, matched_cells);
  // Any further cells come first, and are plain.
  for (int depth = 0; depth < pml_cells; ++depth) {
    const int term = depth - (pml_cells - matched_cells);
    const int node = end == 0 ? pml_cells - depth : last - pml_cells + depth;
    axis.widths[end == 0 ? node - 1 : node] = width * (term < 0 ? 1 : layer.widths[term]);
    if (depth > 0) axis.dual_widths[node] = width * (term < 1 ? 1 : layer.dual_widths[term - 1]);
  }
}

}  // namespace

std::array<bool, 2> fit_to_grazing_orders(const Problem& problem, Grid& grid) {
  const Model& model = problem.model();
  const Mesh& mesh = model.mesh();
  std::array<bool, 2> fitted{};
  const bool cell = mesh.periodic(0) + mesh.periodic(1) + mesh.periodic(2) == 2;
  if (!cell || !conventions(model.description()).adapts_pml || !model.elements().waves.empty()) return fitted;
  const int axis = mesh.periodic(0) ? 1 + mesh.periodic(1) : 0;

  std::array<std::vector<Order>, 2> orders;
  std::vector<Order> troublesome;
  for (int end = 0; end < 2; ++end) {
    if (const std::optional<Medium> medium = sole_medium(problem, axis, end))
      orders[end] = orders_in(problem, axis, *medium);
    for (const Order& order : orders[end]) {
      if (!troubles_pml(order, gap_to(model, axis, end))) continue;
      troublesome.push_back(order);
      fitted[end] = true;
    }
  }
  if (troublesome.empty()) return fitted;

  const double least_cosine = std::ranges::min(troublesome, {}, &Order::cosine).cosine();
  const double scale = least_cosine < least_order_cosine ? 1 - least_order_cosine * least_order_cosine : 1;
  for (int side = 0; side < 2 && least_cosine < plain_cosine; ++side) {
    remove_dispersion(grid.axes[mesh.solver_axis(deck::axes_across(axis)[side])],
                      exact_wavenumber(troublesome, side), scale);
  }
  for (int end = 0; end < 2; ++end) {
    if (fitted[end])
      match_end(grid.axes[mesh.solver_axis(axis)], end, orders[end], gap_to(model, axis, end), scale);
  }
  return fitted;
}

}  // namespace oth::model
