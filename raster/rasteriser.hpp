#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "raster/raster.hpp"

namespace oth::model {

/// One set of rules for putting bodies on the grid. What else a deck's `rules` decide is in
/// deck::Conventions.
class Rasteriser {
 public:
  virtual ~Rasteriser() = default;

  /// The cheap stage. Throws DeckError for a body that these rules would lose. `united` is as for
  /// `parts_to_place`.
  virtual Scene place_bodies(const deck::Description& deck, const Mesh& mesh, std::optional<Parts> united,
                             Messages& messages) const = 0;

  /// Collective. Gives each edge of the raster's slab its material, and each face if the model is magnetic.
  /// Marks the bodies that show in `seen`.
  virtual void fill(Raster& raster, const deck::Description& deck, const Mesh& mesh, const Scene& scene,
                    const Elements& elements, std::vector<char>& seen, Messages& messages) const = 0;

  /// Collective. By edge id: how much of one end of the mesh it covers.
  virtual std::vector<double> end_areas(const Raster& raster, const Mesh& mesh, int axis, int end) const = 0;

  /// The material that takes an edge from its load, as an index into the deck's, or -1.
  virtual int material_over_load(const deck::Description& /*deck*/, const Scene& /*scene*/,
                                 const Mesh& /*mesh*/, const deck::EdgeLoad& /*load*/,
                                 const Edge& /*edge*/) const {
    return -1;
  }
};

const Rasteriser& native_rasteriser();
const Rasteriser& openfdtd_rasteriser();

inline const Rasteriser& rasteriser_of(const deck::Description& deck) {
  return deck.rules == deck::Rules::native ? native_rasteriser() : openfdtd_rasteriser();
}

/// Visits this rank's tangential edges in one end of the mesh, with those in the PML of the other axes.
template <class Visit>
void for_edges_in_end(const Mesh& mesh, const Slab& slab, int axis, int end, const Visit& visit) {
  Box sites = mesh.sites();
  sites.low[axis] = end * mesh.cells(axis);
  sites.high[axis] = sites.low[axis] + 1;
  for (const int c : deck::axes_across(axis)) {
    for_each_site(slab.share_of(sites), [&](const Point3& at) { visit(Edge{c, at}); });
  }
}

/// Collective. Adds up `area_of` the edges in one end by their ids, and rounds each sum to `step` units.
/// Whole units add up to the same in any order, so the cuts between ranks cannot break a tie.
template <class AreaOf>
std::vector<double> sum_end_areas(const Raster& raster, const Mesh& mesh, int axis, int end,
                                  double whole_area, double step, const AreaOf& area_of) {
  const double unit = 0x1p-44 * whole_area;
  std::vector<double> areas(raster.edges.size());
  for_edges_in_end(mesh, raster.slab, axis, end,
                   [&](const Edge& edge) { areas[raster.id_of(edge)] += std::ceil(area_of(edge) / unit); });
  raster.slab.ranks().sum(std::span(areas));
  for (double& area : areas) area = std::round(area / step) * step * unit;
  return areas;
}

}  // namespace oth::model
