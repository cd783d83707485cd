#include "mesh/facets.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace oth::model::automatic {
namespace {

/// Of the whole area. Less is a facet of a curved face that happens to lie square.
constexpr double least_plane_share = 2e-3;
/// In radians. STL holds single precision.
constexpr double squareness = 1e-4;

}  // namespace

FacetSummary summarise_facets(const deck::Surface& surface) {
  FacetSummary summary;
  summary.slanted.fill({HUGE_VAL, -HUGE_VAL});
  // By position: the area that faces down, and up.
  std::array<std::map<double, std::array<double, 2>>, 3> square;
  double total = 0, volume = 0;
  for (const auto& triangle : surface.triangles) {
    const deck::Vec3 &a = surface.vertices[triangle[0]], &b = surface.vertices[triangle[1]],
                     &c = surface.vertices[triangle[2]];
    deck::Vec3 normal;
    for (int axis = 0; axis < 3; ++axis) {
      const int u = (axis + 1) % 3, v = (axis + 2) % 3;
      normal[axis] = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
      volume += normal[axis] * (a[axis] - surface.bounds.from[axis]);
    }
    const double area = std::hypot(normal[0], normal[1], normal[2]);
    total += area;
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(normal[axis]) <= squareness * area) continue;
      if (std::hypot(normal[(axis + 1) % 3], normal[(axis + 2) % 3]) <= squareness * area) {
        square[axis][a[axis]][normal[axis] > 0] += area;
        continue;
      }
      const auto [low, high] = std::minmax({a[axis], b[axis], c[axis]});
      summary.slanted[axis] = {std::min(summary.slanted[axis][0], low),
                               std::max(summary.slanted[axis][1], high)};
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (const auto& [position, areas] : square[axis]) {
      if (areas[0] + areas[1] < least_plane_share * total) continue;
      const bool one_way = surface.oriented && (areas[0] == 0 || areas[1] == 0);
      summary.planes[axis].push_back({position, one_way ? (areas[1] > 0) == (volume > 0) : -1});
    }
  }
  return summary;
}

}  // namespace oth::model::automatic
