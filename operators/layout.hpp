#pragma once

#include <algorithm>

#include "blas/buffer.hpp"
#include "blas/lattice.hpp"

namespace oth {

/// The sites from `low` up to, not including, `high`.
struct Box {
  Point3 low{};
  Point3 high{};

  OTH_HD int size(int axis) const { return high[axis] - low[axis]; }
  OTH_HD Point3 extent() const { return {size(0), size(1), size(2)}; }
  bool empty() const { return size(0) <= 0 || size(1) <= 0 || size(2) <= 0; }
  Index sites() const { return empty() ? 0 : Index{size(0)} * size(1) * size(2); }

  OTH_HD bool contains(const Point3& site) const {
    return site[0] >= low[0] && site[0] < high[0] && site[1] >= low[1] && site[1] < high[1] &&
           site[2] >= low[2] && site[2] < high[2];
  }
  friend bool operator==(const Box&, const Box&) = default;

  static Box around(const Point3& site) { return {site, {site[0] + 1, site[1] + 1, site[2] + 1}}; }

  /// The smallest box that holds both.
  Box joined(const Box& other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    Box both;
    for (int axis = 0; axis < 3; ++axis) {
      both.low[axis] = std::min(low[axis], other.low[axis]);
      both.high[axis] = std::max(high[axis], other.high[axis]);
    }
    return both;
  }
};

/// Whether both ends of an edge are among these nodes.
OTH_HD bool lies_within(const Box& nodes, int component, const Point3& at) {
  return nodes.contains(at) && at[component] + 1 < nodes.high[component];
}

/// How a field over a box of sites lies in memory: [z][component][y][x], between two ghost planes.
///
/// Site (x, y, z) holds, for each component c, the edge that runs from its node along axis c, and the face
/// with normal c that has its lowest corner there. A slab of the grid is a box that starts at its offset.
struct FieldLayout {
  Box box;

  OTH_HD int component_stride() const { return box.size(0) * box.size(1); }
  OTH_HD Index plane_stride() const { return Index{3} * component_stride(); }
  OTH_HD Index size() const { return plane_stride() * box.size(2); }
  OTH_HD Lattice lattice() const { return {box.extent(), plane_stride()}; }

  /// `site` is in the grid's coordinates, where a kernel's `Site::at` counts from the box's corner.
  OTH_HD Index index(int component, const Point3& site) const {
    return (site[2] - box.low[2]) * plane_stride() + component * component_stride() +
           (site[1] - box.low[1]) * box.size(0) + (site[0] - box.low[0]);
  }

  OTH_HD Point3 in_grid(const Site& site) const {
    return {box.low[0] + site.at[0], box.low[1] + site.at[1], box.low[2] + site.at[2]};
  }

  OTH_HD int component_of(Index i) const { return static_cast<int>(i / component_stride() % 3); }
  OTH_HD Point3 site_of(Index i) const {
    const int within = static_cast<int>(i % component_stride());
    return {box.low[0] + within % box.size(0), box.low[1] + within / box.size(0),
            box.low[2] + static_cast<int>(i / plane_stride())};
  }

  /// A zeroed field with its ghost planes.
  template <class T = Complex>
  Buffer<T> allocate(const Device& device) const {
    constexpr Index alignment = 32;  // Keeps the first element on a memory sector.
    return Buffer<T>(device, size(), (plane_stride() + alignment - 1) / alignment * alignment);
  }
};

}  // namespace oth
