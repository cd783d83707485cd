#include "raster/slab.hpp"

#include <algorithm>

namespace oth::model {

std::vector<Box> Planes::parts_of(const Box& box, int reach) const {
  if (box.empty()) return {};
  if (first == grid_first && end == grid_end) return {box};
  std::vector<Box> parts;
  for (int plane = box.low[axis]; plane < box.high[axis]; ++plane) {
    bool near = false;
    for (int other = plane - reach; other <= plane + reach; ++other) near = near || own(other);
    if (!near) continue;
    if (parts.empty() || parts.back().high[axis] != plane) parts.emplace_back(box).low[axis] = plane;
    parts.back().high[axis] = plane + 1;
  }
  return parts;
}

Box common_sites(const Box& a, const Box& b) {
  Box both;
  for (int axis = 0; axis < 3; ++axis) {
    both.low[axis] = std::max(a.low[axis], b.low[axis]);
    both.high[axis] = std::min(a.high[axis], b.high[axis]);
  }
  return both;
}

Slab::Slab(const Mesh& mesh, const Slabs& slabs)
    : slabs_(slabs),
      planes_{.axis = mesh.outermost,
              .grid_first = mesh.first_site(mesh.outermost),
              .grid_end = mesh.end_site(mesh.outermost),
              .periodic = mesh.periodic(mesh.outermost)} {
  planes_ = planes_of(ranks().rank());
  const FieldLayout layout = slabs.layout();
  const std::array<Index, 3> strides{1, layout.box.size(0), layout.plane_stride()};
  Index origin = 0;
  for (int order = 0; order < 3; ++order) {
    addressing_.stride[mesh.user_axis(order)] = strides[order];
    origin -= (mesh.first_site(mesh.user_axis(order)) + layout.box.low[order]) * strides[order];
  }
  for (int c = 0; c < 3; ++c) {
    addressing_.component_start[mesh.user_axis(c)] = origin + Index{c} * layout.component_stride();
  }
}

Planes Slab::planes_of(int rank) const {
  Planes planes = planes_;
  planes.first = planes.grid_first + static_cast<int>(slabs_.planes()[rank].first);
  planes.end = planes.grid_first + static_cast<int>(slabs_.planes()[rank].last);
  return planes;
}

Box Slab::share_of(Box box) const {
  box.low[planes_.axis] = std::max(box.low[planes_.axis], planes_.first);
  box.high[planes_.axis] = std::min(box.high[planes_.axis], planes_.end);
  return box;
}

void Slab::join(std::vector<char>& flags) const {
  if (!ranks().several()) return;
  std::vector<double> counts(flags.begin(), flags.end());
  ranks().sum(std::span(counts));
  std::ranges::transform(counts, flags.begin(), [](double count) { return count > 0; });
}

}  // namespace oth::model
