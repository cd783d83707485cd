#include "session/error_map.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mesh/automatic.hpp"
#include "mesh/resizing.hpp"
#include "raster/mixture.hpp"
#include "raster/scene.hpp"
#include "session/mesh_error.hpp"

namespace oth {
namespace {

/// A plan that is too cautious costs time in every case, and one that is too bold a pass in some.
constexpr double planning_order = 2;

/// In one pass a cell is cut into no more than this many.
constexpr double finest_cut = 3;
/// Nor does the grid grow by more than this factor, unless it stays small.
constexpr double most_growth = 4;
constexpr double small_grid_sites = 2e5;
/// A cell is left alone unless it is to be this many times narrower.
constexpr double slightest_cut = 1.05;

/// Of padding, round the bodies' box.
constexpr double cells_round_box = 6;

/// Whether a cell is far thinner than the grading would make it. It is the cells beside a coating that limit
/// the accuracy, and cutting its own would have them graded down to it.
bool is_coating(const std::vector<double>& nodes, std::size_t cell, double max_ratio) {
  return cell > 0 && cell + 2 < nodes.size() &&
         std::min(nodes[cell] - nodes[cell - 1], nodes[cell + 2] - nodes[cell + 1]) >
             1.01 * max_ratio * (nodes[cell + 1] - nodes[cell]);
}

/// Round the bodies of negative permittivity that are more than flat layers.
std::vector<model::Bounds> staircases_of(const Model& model) {
  const deck::Description& deck = model.description();
  const std::vector<double> band = deck.all_frequencies();
  std::vector<bool> negative;
  for (const model::Substance& substance : model.scene().substances) {
    const deck::Material& material = deck.materials[substance.material];
    negative.push_back(
        !substance.metal && model::may_be_negative(material) &&
        std::ranges::any_of(band, [&](double hz) { return material.permittivity(hz).real() < 0; }));
  }
  std::vector<model::Bounds> staircases;
  model::Bounds negative_so_far = model::Bounds::nowhere();
  for (const model::Piece& piece : model.scene().pieces) {
    if (negative[piece.substance]) negative_so_far = negative_so_far.joined(piece.bounds);
    // A later body may cut a hole.
    const model::Bounds shaped = piece.bounds.clipped(negative_so_far);
    const auto is_layer = [&](int axis) { return model::is_layer(piece, axis, model.mesh()); };
    if (!shaped.empty() && shaped.flat_axes() == 0 && !is_layer(0) && !is_layer(1) && !is_layer(2))
      staircases.push_back(shaped);
  }
  return staircases;
}

}  // namespace

double ErrorMap::Layer::error(double usual_order) const {
  return share * std::pow(width() / coarse_width, order(usual_order));
}

ErrorMap::ErrorMap(const deck::Description& unmeshed, const Model& fine, const Model& coarse)
    : unmeshed_(unmeshed) {
  const std::vector<model::Bounds> hairlines =
      model::automatic::hairlines(fine.description(), fine.scene().parts, fine.scene().wires);
  const std::vector<model::Bounds> staircases = staircases_of(fine);
  const model::Bounds bodies = model::automatic::Survey(unmeshed).structure;
  for (int axis = 0; axis < 3; ++axis) {
    sites_[axis] = fine.mesh().axes[axis].sites();
    const auto in_bodies = [&](double x) { return x >= bodies.low[axis] && x <= bodies.high[axis]; };
    costly_sites_[axis] =
        std::min(sites_[axis], std::ranges::count_if(fine.lines(axis), in_bodies) + cells_round_box);
    if (!unmeshed.mesh[axis].automatic()) continue;
    const std::vector<double>& nodes = fine.lines(axis);
    const std::vector<bool> held = model::automatic::held_cells(nodes, axis, hairlines);
    // The field is as rough in the cells that touch a staircase as in those within it.
    const std::vector<bool> stepped = model::automatic::held_cells(nodes, axis, staircases);
    for (std::size_t cell = 0; cell < held.size(); ++cell) {
      if (held[cell] || is_coating(nodes, cell, unmeshed.automatic_mesh.max_ratio)) continue;
      const int coarse_cell = coarse.mesh().cell_at(axis, (nodes[cell] + nodes[cell + 1]) / 2);
      layers_.push_back({.axis = axis,
                         .low = nodes[cell],
                         .high = nodes[cell + 1],
                         .coarse_cell = static_cast<std::size_t>(coarse_cell),
                         .coarse_width = coarse.mesh().width(axis, coarse_cell),
                         .stepped = stepped[cell]});
    }
  }
}

void ErrorMap::add(const FieldVariation& variation) {
  const auto part = [&](const Layer& layer) {
    return variation[layer.axis][layer.coarse_cell] * layer.width() / layer.coarse_width;
  };
  double total = 0;
  for (const Layer& layer : layers_) total += part(layer);
  // Bare layers scatter nothing, and leave every cell under the same suspicion.
  const bool telling = total > 0 && std::isfinite(total);
  for (Layer& layer : layers_) layer.share += telling ? part(layer) / total : 1.0 / layers_.size();
}

double ErrorMap::error_ratio() const {
  double coarse = 0, fine = 0;
  for (const Layer& layer : layers_) {
    coarse += layer.share;
    fine += layer.error(estimating_order);
  }
  return fine > 0 ? coarse / fine : 1;
}

std::vector<double> ErrorMap::planned_errors(int idle_axis) const {
  // The field overrates edges, whose error is corrected in part, so along each axis the shares are evened
  // out.
  std::array<double, 3> sums{}, sums_of_roots{};
  for (const Layer& layer : layers_) {
    sums[layer.axis] += layer.axis == idle_axis ? 0 : layer.error(planning_order);
    sums_of_roots[layer.axis] += std::sqrt(layer.error(planning_order));
  }
  std::vector<double> errors;
  errors.reserve(layers_.size());
  for (const Layer& layer : layers_) {
    const double root = std::sqrt(layer.error(planning_order));
    errors.push_back(root > 0 ? sums[layer.axis] * root / sums_of_roots[layer.axis] : 0);
  }
  return errors;
}

void ErrorMap::refine(double factor, int idle_axis, deck::Refinement& refinement) const {
  const std::vector<double> errors = planned_errors(idle_axis);
  const double total = std::reduce(errors.begin(), errors.end());

  // The bodies' box is least for a given error if every cell that is cut has the same `level` of error, times
  // the cells on its axis.
  const auto cuts_at = [&](double level) {
    std::vector<double> cuts;
    for (std::size_t n = 0; n < layers_.size(); ++n) {
      const double own = errors[n] / total * costly_sites_[layers_[n].axis];
      const double cut =
          std::min(std::pow(own / level, 1 / (layers_[n].order(planning_order) + 1)), finest_cut);
      cuts.push_back(cut > slightest_cut ? cut : 1);
    }
    return cuts;
  };
  const auto suffice = [&](const std::vector<double>& cuts) {
    std::array sites = sites_;
    double left = 0;
    for (std::size_t n = 0; n < layers_.size(); ++n) {
      sites[layers_[n].axis] += cuts[n] - 1;
      left += errors[n] / std::pow(cuts[n], layers_[n].order(planning_order));
    }
    const double before = sites_[0] * sites_[1] * sites_[2];
    return left < total / factor ||
           sites[0] * sites[1] * sites[2] > std::max(most_growth * before, small_grid_sites);
  };
  // Where the cuts cannot reach the factor, cells that hardly matter are spared.
  constexpr double level_step = 1.1;
  const double lowest_level = std::pow(finest_cut, -planning_order - 1) / 10;
  double level = std::ranges::max(sites_);
  while (level > lowest_level && !suffice(cuts_at(level))) level /= level_step;

  // The mesher rounds every span up to whole cells and smooths the steps, so asking for less may do.
  for (const double relief : {2.0, 1.4, 1.2}) {
    if (suffice(cuts_made(with_cuts(refinement, cuts_at(relief * level))))) level *= relief;
  }
  refinement = with_cuts(refinement, cuts_at(level));
}

deck::Refinement ErrorMap::with_cuts(deck::Refinement refinement, const std::vector<double>& cuts) const {
  for (std::size_t n = 0; n < layers_.size(); ++n) {
    const Layer& layer = layers_[n];
    if (cuts[n] > 1)
      refinement.limits[layer.axis].push_back({layer.low, layer.high, layer.width() / cuts[n]});
  }
  return refinement;
}

std::vector<double> ErrorMap::cuts_made(deck::Refinement refinement) const {
  deck::Description deck = unmeshed_;
  deck.automatic_mesh.refinement = std::move(refinement);
  model::Messages unread(deck.units);
  model::mesh_automatic_axes(deck, unread);
  const std::array nodes{deck.mesh[0].nodes(), deck.mesh[1].nodes(), deck.mesh[2].nodes()};
  const auto cells_before = [&](int axis, double x) {
    const auto above = std::upper_bound(nodes[axis].begin() + 1, nodes[axis].end() - 1, x);
    return static_cast<double>(above - nodes[axis].begin()) - (*above - x) / (*above - *(above - 1));
  };
  std::vector<double> cuts;
  cuts.reserve(layers_.size());
  for (const Layer& layer : layers_)
    cuts.push_back(cells_before(layer.axis, layer.high) - cells_before(layer.axis, layer.low));
  return cuts;
}

void refine_evenly(const deck::Description& unmeshed, const Model& fine, double factor,
                   deck::Refinement& refinement) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& nodes = fine.lines(axis);
    for (std::size_t i = 1; unmeshed.mesh[axis].automatic() && i < nodes.size(); ++i)
      refinement.limits[axis].push_back({nodes[i - 1], nodes[i], (nodes[i] - nodes[i - 1]) / factor});
  }
}

}  // namespace oth
