#include "metal/collars.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace oth::model::metal {
namespace {

/// The sheets with collars in one plane of nodes.
struct SheetsInPlane {
  Bounds reach = Bounds::nowhere();
  /// The collar of each thickness.
  std::map<double, double> collars;
};

/// Marks the nodes that lie within `reach` of a marked one along an axis.
std::vector<char> spread_along(const Mesh& mesh, const Box& nodes, int axis, double reach,
                               const std::vector<char>& marks) {
  std::vector<char> spread(marks.size());
  const int count = nodes.size(axis);
  const int steps = mesh.periodic(axis) && count == mesh.cells(axis) ? 2 * count : count;
  Box starts = nodes;
  starts.high[axis] = starts.low[axis] + 1;
  for_each_site_in_parallel(starts, [&](const Point3& start) {
    for (const bool rises : {true, false}) {
      double distance = HUGE_VAL;
      for (int step = 0; step < steps; ++step) {
        const Point3 node = stepped(start, axis, rises ? step % count : count - 1 - step % count);
        const Index n = site_number(nodes, node);
        distance = marks[n] ? 0 : distance + mesh.width(axis, node[axis] - rises);
        if (distance <= reach) spread[n] = 1;
      }
    }
  });
  return spread;
}

/// By node: the thickness of the thickest sheet whose collar reaches it.
std::vector<double> collar_heights(const Lattice& lattice, const Box& nodes, int normal,
                                   const SheetsInPlane& sheets) {
  std::vector<double> heights(nodes.sites());
  for (const auto& sheet : sheets.collars) {
    std::vector<char> marks(heights.size());
    for_each_site_in_parallel(nodes, [&](const Point3& node) {
      if (!lattice.holds(node, Lattice::in_plate)) return;
      const Part& part = lattice.drawing[lattice.owner(node)];
      marks[site_number(nodes, node)] =
          part.collar > 0 && part.axis == normal && part.thickness == sheet.first;
    });
    for (const int axis : geometry::axes_across(normal))
      marks = spread_along(lattice.mesh, nodes, axis, sheet.second + lattice.drawing.slack(), marks);
    for (std::size_t n = 0; n < marks.size(); ++n) heights[n] = marks[n] ? sheet.first : heights[n];
  }
  return heights;
}

/// `side` is 0 or 1 for a site that stands under or over the plane, and -1 for one that lies in it.
void stretch_site(Lattice& lattice, const Edge& site, bool face, int normal, int side, double height) {
  const Mesh& mesh = lattice.mesh;
  if (!lattice.has(site, face)) return;
  Weight& weight = (face ? lattice.faces : lattice.edges)[mesh.wrapped(site)];
  if (!face && weight.thin[normal].open == 0) {
    const int below = side == 0 ? 0 : -1;
    weight.thin[normal] = {weight.open() / weight.stretch,
                           ThinForm::bit(0, below) | ThinForm::bit(0, below + 1)};
  }
  const int at = site.at[normal];
  weight.stretch *= side < 0 ? 1 / (1 + height / (mesh.centre(normal, at) - mesh.centre(normal, at - 1)))
                             : 1 + height / 2 / mesh.width(normal, at);
}

void weigh_plane(Lattice& lattice, int normal, int plane, const SheetsInPlane& sheets) {
  Box nodes = lattice.nodes_round(sheets.reach, 1);
  nodes.low[normal] = plane;
  nodes.high[normal] = plane + 1;
  if (nodes.empty()) return;
  const std::vector<double> heights = collar_heights(lattice, nodes, normal, sheets);
  const auto height_at = [&](const Point3& node) {
    const Point3 stored = lattice.mesh.wrapped({0, node}).at;
    return nodes.contains(stored) ? heights[site_number(nodes, stored)] : 0;
  };
  for_each_site(nodes, [&](const Point3& node) {
    double of_face = height_at(node);
    if (of_face == 0) return;
    const auto stretch_standing = [&](int axis, bool face, double height) {
      for (int side = 0; side < 2; ++side)
        stretch_site(lattice, {axis, stepped(node, normal, side - 1)}, face, normal, side, height);
    };
    if (!lattice.holds(node)) stretch_standing(normal, false, of_face);
    const std::array<int, 2> axes = geometry::axes_across(normal);
    for (const int axis : axes) {
      const double height = std::min(height_at(node), height_at(stepped(node, axis)));
      of_face = std::min(of_face, height);
      if (height == 0 || lattice.is_metal({axis, node})) continue;
      stretch_site(lattice, {axis, node}, false, normal, -1, height);
      stretch_standing(3 - normal - axis, true, height);
    }
    of_face = std::min(of_face, height_at(stepped(stepped(node, axes[0]), axes[1])));
    if (of_face > 0 && !lattice.is_closed({normal, node}))
      stretch_site(lattice, {normal, node}, true, normal, -1, of_face);
  });
}

}  // namespace

void weigh_collars(Lattice& lattice) {
  const Mesh& mesh = lattice.mesh;
  std::map<std::pair<int, int>, SheetsInPlane> planes;
  for (const Part& part : lattice.drawing.parts()) {
    if (part.collar == 0) continue;
    const int axis = part.axis;
    const int plane = mesh.periodic(axis) ? part.planes[0] % mesh.cells(axis) : part.planes[0];
    const bool in_wall = plane % mesh.cells(axis) == 0 && mesh.end(axis, plane > 0) == Boundary::pec;
    if (in_wall || plane < lattice.window.low[axis] || plane >= lattice.window.high[axis]) continue;
    SheetsInPlane& sheets = planes[{axis, plane}];
    sheets.reach = sheets.reach.joined(part.bounds.grown(part.collar));
    sheets.collars[part.thickness] = part.collar;
  }
  for (const auto& [place, sheets] : planes) weigh_plane(lattice, place.first, place.second, sheets);
}

}  // namespace oth::model::metal
