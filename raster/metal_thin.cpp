// The parts of MetalMap that keep imported metal whole where it is thinner than its cells.
#include "raster/metal.hpp"

namespace oth::model {

void MetalMap::add_thin_walls(const Piece& piece) {
  for (int axis = 0; axis < 3; ++axis) {
    // A piece that is thin along the axis has no centre on it.
    Box lines = sites_under(piece);
    lines.low[axis] = box_.low[axis];
    lines.high[axis] = box_.high[axis];
    for (const Box& sites : mapped_parts(lines)) {
      const int u = (axis + 1) % 3, v = (axis + 2) % 3;
      const std::vector<double>& centres = centres_[axis].low;
#pragma omp parallel for schedule(dynamic)
      for (int j = sites.low[v]; j < sites.high[v]; ++j) {
        for (int i = sites.low[u]; i < sites.high[u]; ++i) {
          Point3 at{};
          Vec3 through{};
          through[u] = mesh_.centre(u, at[u] = i);
          through[v] = mesh_.centre(v, at[v] = j);
          for (const auto& [low, high] : piece.walls_along(axis, through)) {
            if (high < mesh_.lines[axis].front() || low > mesh_.lines[axis].back()) continue;
            // A wall that holds no centre becomes the face between the two cells that it parts.
            at[axis] = static_cast<int>(std::ranges::lower_bound(centres, low) - centres.begin());
            if (at[axis] < sites.low[axis] || at[axis] >= sites.high[axis]) continue;
            if (at[axis] == std::ssize(centres) || centres[at[axis]] >= high) flags_[place(at)] |= face(axis);
          }
        }
      }
    }
  }
}

std::optional<MetalMap::Fault> MetalMap::find_lost_part(std::size_t step) const {
  const Piece& piece = scene_.metal_steps[step].snapped;
  const std::vector<Vec3> samples = piece.solid->surface_samples();
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    Vec3 point = samples[sample];
    Point3 at{};
    Box near;
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] += piece.offset[axis];
      at[axis] = mesh_.cell_at(axis, point[axis]);
      near.low[axis] = std::max(at[axis] - 2, box_.low[axis]);
      near.high[axis] = std::min(at[axis] + 3, box_.high[axis]);
    }
    if (!mesh_.bounds().contains(point) || !slab_.owns(at)) continue;
    bool found = false;
    for_each_site(near, [&](const Point3& site) { found = found || flags_[place(site)] != 0; });
    if (!found) return Fault{step, sample, point};
  }
  return std::nullopt;
}

}  // namespace oth::model
