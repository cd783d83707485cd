#pragma once

#include <vector>

#include "mesh/mesh.hpp"
#include "operators/slabs.hpp"

namespace oth::model {

/// Where an edge or a face lies in a rank's slab of a field.
struct Addressing {
  std::array<Index, 3> component_start{};
  std::array<Index, 3> stride{};

  OTH_HD Index operator()(int component, const Point3& at) const {
    return component_start[component] + at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2];
  }
};

/// The planes across the outermost axis that one rank owns. Upper limits are excluded.
struct Planes {
  int axis = 2;
  int first = 0;
  int end = 0;
  /// Those of all ranks together.
  int grid_first = 0;
  int grid_end = 0;
  bool periodic = false;

  /// Any plane has one owner: beyond the grid, that of its periodic image or of the nearest plane.
  OTH_HD bool own(int plane) const {
    const int nearest = plane < grid_first ? grid_first : plane < grid_end ? plane : grid_end - 1;
    const int stored = periodic ? (plane % grid_end + grid_end) % grid_end : nearest;
    return stored >= first && stored < end;
  }

  /// The place of a stored plane that is owned or a ghost. Across a periodic end, that lies beyond the grid.
  OTH_HD int in_memory(int plane) const {
    return plane < first - 1 ? plane + grid_end : plane > end ? plane - grid_end : plane;
  }

  /// The parts of a box that lie within `reach` planes of an owned one, in rising order.
  std::vector<Box> parts_of(const Box& box, int reach = 0) const;
};

/// The sites of a box, x fastest.
OTH_HD Point3 nth_site(const Box& box, Index n) {
  const Index row = n / box.size(0);
  return {box.low[0] + static_cast<int>(n % box.size(0)), box.low[1] + static_cast<int>(row % box.size(1)),
          box.low[2] + static_cast<int>(row / box.size(1))};
}

Box common_sites(const Box& a, const Box& b);

/// This rank's share of the grid, in the user's axes.
class Slab {
 public:
  Slab(const Mesh& mesh, const Slabs& slabs);

  const Slabs& slabs() const { return slabs_; }
  const Ranks& ranks() const { return slabs_.ranks(); }
  const Planes& planes() const { return planes_; }
  bool owns(const Point3& at) const { return planes_.own(at[planes_.axis]); }
  /// This rank's part of a box of stored sites.
  Box share_of(Box box) const;

  const Addressing& addressing() const { return addressing_; }
  /// Of a stored edge or face, in this slab or in one of its ghost planes.
  Index index(Edge edge) const {
    edge.at[planes_.axis] = planes_.in_memory(edge.at[planes_.axis]);
    return addressing_(edge.axis, edge.at);
  }

  /// Collective. Sets each flag that any rank has set.
  void join(std::vector<char>& flags) const;

  /// Collective. Gives every rank an array of numbers for each site of a box, x fastest. It is the sum of
  /// what `compute(part)` returns on each rank for the parts of the box within `reach` of its planes.
  template <class Compute>
  auto gather(const Box& box, int reach, const Compute& compute) const {
    if (!ranks().several()) return compute(box);
    using Values = decltype(compute(box));
    std::vector<Values> own;
    for (const Box& part : planes_.parts_of(box, reach)) own.push_back(compute(part));
    Values all(box.sites());
    for (int root = 0; root < ranks().count(); ++root) {
      for (std::size_t n = 0; const Box& part : planes_of(root).parts_of(box, reach)) {
        Values values = root == ranks().rank() ? std::move(own[n++]) : Values{};
        ranks().broadcast(values, root);
        auto value = values.begin();
        for_each_site(part, [&](const Point3& at) {
          auto* sum = all[site_number(box, at)].data();
          for (const auto& number : *value++) *sum++ += number;
        });
      }
    }
    return all;
  }

 private:
  Planes planes_of(int rank) const;

  Slabs slabs_;
  Planes planes_;
  Addressing addressing_;
};

}  // namespace oth::model
