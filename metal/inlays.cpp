#include "metal/inlays.hpp"

#include <algorithm>

#include "metal/drawing.hpp"

namespace oth::model::metal {
namespace {

bool may_be_inlay(const Part& part) {
  return part.form == Part::Form::plate && part.at_seam && !part.leaky && !part.bounds.flat(part.axis);
}

/// Whether opaque solids lie against both sides of a plate at a point. An end of the mesh may stand for one.
bool is_backed(const Drawing& drawing, const Mesh& mesh, const Part& plate, const Vec3& point) {
  const int axis = plate.axis;
  const double slack = drawing.slack();
  int solids = 0;
  for (const double at : {plate.bounds.low[axis] - 2 * slack, plate.bounds.high[axis] + 2 * slack}) {
    if (!mesh.periodic(axis) && (at < mesh.lines[axis].front() || at > mesh.lines[axis].back())) continue;
    const Runs runs = drawing.solids_with_surfaces(Ray::along(axis, point, {at - slack / 2, at + slack / 2}));
    if (runs.empty() || drawing[runs[0].low.part].leaky) return false;
    ++solids;
  }
  return solids > 0;
}

/// Looks in the corners of each cell of what later bodies leave of the plate.
bool is_enclosed(const Drawing& drawing, const Mesh& mesh, int index) {
  const Part& plate = drawing[index];
  const Bounds bounds = plate.bounds.clipped(mesh.bounds());
  if (bounds.empty()) return false;
  const auto [u, v] = geometry::axes_across(plate.axis);
  const double slack = drawing.slack();
  bool found = false;
  const auto is_bare = [&](const Vec3& point) {
    const bool backed = is_backed(drawing, mesh, plate, point);
    found = found || backed;
    return !backed && !drawing.is_cut_away(index, {point, point});
  };
  for (int j = mesh.cell_at(v, bounds.low[v] + slack); j <= mesh.cell_at(v, bounds.high[v] - slack); ++j) {
    for (int i = mesh.cell_at(u, bounds.low[u] + slack); i <= mesh.cell_at(u, bounds.high[u] - slack); ++i) {
      Bounds cell = bounds;
      for (const auto& [axis, at] : {std::pair(u, i), std::pair(v, j)}) {
        cell.low[axis] = std::max(cell.low[axis], mesh.node(axis, at));
        cell.high[axis] = std::min(cell.high[axis], mesh.node(axis, at + 1));
      }
      if (plate.solid && plate.solid->cover(cell) == geometry::Cover::outside) continue;
      int held = 0;
      for (int corner = 0; corner < 4; ++corner) {
        Vec3 point = cell.centre();
        point[u] = corner % 2 == 0 ? cell.low[u] + 4 * slack : cell.high[u] - 4 * slack;
        point[v] = corner / 2 == 0 ? cell.low[v] + 4 * slack : cell.high[v] - 4 * slack;
        if (plate.solid && !plate.solid->contains(point)) continue;
        if (is_bare(point)) return false;
        ++held;
      }
      if (held == 0 && is_bare(cell.centre())) return false;
    }
  }
  return found;
}

/// Whether it is a box that holds nodes as a solid does, and an end of it is level with the solids on its
/// sides.
bool has_flush_end(const Drawing& drawing, const Mesh& mesh, const Part& plate) {
  const Bounds bounds = plate.bounds.clipped(mesh.bounds());
  if (plate.solid || bounds.empty()) return false;
  const double slack = drawing.slack();
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.size(axis) < mesh.width_at(axis, bounds.centre()[axis]) - slack) return false;
  }
  for (int end = 0; end < 4; ++end) {
    const int across = geometry::axes_across(plate.axis)[end / 2], along = 3 - plate.axis - across;
    const double outward = (end % 2 == 0 ? -4 : 4) * slack;
    Vec3 inside = end % 2 == 0 ? bounds.low : bounds.high, outside = inside;
    inside[across] -= outward;
    outside[across] += outward;
    if (!mesh.bounds().contains(outside)) continue;
    for (int cell = mesh.cell_at(along, bounds.low[along]); mesh.centre(along, cell) < bounds.high[along];
         ++cell) {
      inside[along] = outside[along] = std::max(mesh.centre(along, cell), bounds.low[along]);
      if (is_backed(drawing, mesh, plate, inside) && !is_backed(drawing, mesh, plate, outside)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Part> with_inlays_solid(std::vector<Part> parts, const Mesh& mesh) {
  const auto may_hold = [](const Part& part) {
    return part.form == Part::Form::solid && part.at_seam && !part.leaky;
  };
  if (std::ranges::none_of(parts, may_be_inlay) || std::ranges::none_of(parts, may_hold)) return parts;
  const Drawing drawing(parts, mesh);
  for (int index = 0; index < std::ssize(parts); ++index) {
    Part& part = parts[index];
    if (!may_be_inlay(part)) continue;
    part.inlaid = is_enclosed(drawing, mesh, index) || has_flush_end(drawing, mesh, part);
    if (part.inlaid) part.form = Part::Form::solid;
  }
  return parts;
}

}  // namespace oth::model::metal
