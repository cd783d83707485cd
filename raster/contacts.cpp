#include "raster/contacts.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model {
namespace {

constexpr int longest_lead_in_cells = 32;

/// Calls `visit` with each offset from -reach up to, not including, reach; or 0 along the piece's flat axes.
template <class Visit>
void for_offsets(const Piece& piece, int reach, const Visit& visit) {
  Box offsets;
  for (int axis = 0; axis < 3; ++axis) {
    offsets.low[axis] = piece.bounds.flat(axis) ? 0 : -reach;
    offsets.high[axis] = piece.bounds.flat(axis) ? 1 : reach;
  }
  for (int z = offsets.low[2]; z < offsets.high[2]; ++z) {
    for (int y = offsets.low[1]; y < offsets.high[1]; ++y) {
      for (int x = offsets.low[0]; x < offsets.high[0]; ++x) visit(Point3{x, y, z});
    }
  }
}

/// Looks a hundredth of a cell away in many directions, since the point may lie just on the surface.
bool touches_point(const Piece& piece, const Vec3& point, const Mesh& mesh) {
  constexpr int reach = 8;
  Vec3 widths;
  for (int axis = 0; axis < 3; ++axis) widths[axis] = mesh.width_at(axis, point[axis]);
  const double radius = std::ranges::min(widths) / 100;
  if (!piece.bounds.grown(radius).contains(point)) return false;
  bool found = false;
  for_offsets(piece, reach, [&](const Point3& offset) {
    Vec3 near;
    for (int axis = 0; axis < 3; ++axis) {
      near[axis] =
          piece.bounds.flat(axis) ? piece.bounds.low[axis] : point[axis] + radius * offset[axis] / reach;
    }
    found = found || piece.contains(near);
  });
  return found;
}

}  // namespace

std::vector<Vec3> lumped_ends(const deck::Description& deck) {
  std::vector<Vec3> ends;
  const auto add = [&](const deck::Gap& gap) {
    Vec3 middle = Bounds{gap.from, gap.to}.centre();
    for (const Vec3& end : {gap.from, gap.to}) {
      middle[gap.direction.axis] = end[gap.direction.axis];
      ends.push_back(middle);
    }
  };
  for (const deck::Port& port : deck.ports) {
    if (!port.wave) add(port.gap);
  }
  for (const deck::Load& load : deck.loads) add(load.gap);
  return ends;
}

std::optional<Vec3> nearest_contact(const Piece& piece, const Vec3& end, const Mesh& mesh) {
  if (!piece.bounds.grown(mesh.tolerance()).contains(end) || !touches_point(piece, end, mesh))
    return std::nullopt;
  const Point3 node{mesh.nearest_node(0, end[0]), mesh.nearest_node(1, end[1]), mesh.nearest_node(2, end[2])};
  std::optional<Point3> nearest;
  double least = HUGE_VAL;
  for (int reach = 1; !nearest && reach <= longest_lead_in_cells; reach *= 2) {
    for_offsets(piece, reach, [&](const Point3& offset) {
      Vec3 centre;
      Point3 corner{};
      double distance = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const int cell = node[axis] + offset[axis];
        centre[axis] = piece.bounds.flat(axis) ? piece.bounds.low[axis] : mesh.centre(axis, cell);
        corner[axis] = cell + (offset[axis] < 0);
        distance = std::hypot(distance, centre[axis] - end[axis]);
      }
      if (distance >= least || !mesh.bounds().contains(centre) || !piece.contains(centre)) return;
      least = distance;
      nearest = corner;
    });
  }
  if (!nearest || *nearest == node) return std::nullopt;
  return mesh.position(*nearest);
}

}  // namespace oth::model
