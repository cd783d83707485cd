#pragma once

#include <functional>

#include "metal/rims.hpp"

// Which rims have a say in the weight of which edges and faces.
namespace oth::model::metal {

inline bool spans_cell(const Edge& site, bool face, int axis) { return (axis == site.axis) != face; }

inline int main_axis(const Vec3& direction) {
  return static_cast<int>(std::ranges::max_element(direction, {}, [](double x) { return std::abs(x); }) -
                          direction.begin());
}

inline Vec3 centre_of(const Mesh& mesh, const Edge& site, bool face) {
  Vec3 centre;
  for (int axis = 0; axis < 3; ++axis)
    centre[axis] =
        spans_cell(site, face, axis) ? mesh.centre(axis, site.at[axis]) : mesh.node(axis, site.at[axis]);
  return centre;
}

/// A rim claims each site that is abreast of it and within a cell of it, unless that is metal.
struct Claim {
  double distance = 0;
  int rim = 0;
  /// The periodic image that lies by the rim.
  Edge site;
  bool face = false;

  auto operator<=>(const Claim&) const = default;
};

/// Gives each site the weight, if any, that `settle` makes of its claims, which come the nearest first. That
/// is called on many threads, and may read no weight but that of its own site.
void weigh_claimed_sites(Lattice& lattice, const std::vector<Rim>& rims,
                         const std::function<std::optional<Weight>(std::span<const Claim>)>& settle);

}  // namespace oth::model::metal
