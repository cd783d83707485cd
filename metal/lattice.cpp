#include "metal/lattice.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model::metal {

using namespace geometry::vectors;

Lattice::Lattice(const Mesh& mesh, const Drawing& drawing, const Box& window)
    : mesh(mesh),
      drawing(drawing),
      window(window),
      edges(window),
      faces(window),
      leaks(window),
      flags_(window.sites()),
      owners_(window.sites()) {}

Index Lattice::place_of_image(const Point3& node) const {
  Index at = 0;
  for (int axis = 2; axis >= 0; --axis) {
    int i = node[axis];
    if (i < window.low[axis] || i >= window.high[axis]) {
      if (!mesh.periodic(axis)) return -1;
      i = (i % mesh.cells(axis) + mesh.cells(axis)) % mesh.cells(axis);
    }
    at = at * window.size(axis) + i - window.low[axis];
  }
  return at;
}

Box Lattice::nodes_round(const Bounds& bounds, int margin) const {
  Box nodes;
  for (int axis = 0; axis < 3; ++axis) {
    const int first = mesh.nearest_node(axis, bounds.low[axis]) - margin;
    const int end = mesh.nearest_node(axis, bounds.high[axis]) + margin + 1;
    const bool wraps = mesh.periodic(axis) && (first < 0 || end > mesh.cells(axis));
    nodes.low[axis] = wraps ? 0 : std::max(first, window.low[axis]);
    nodes.high[axis] = wraps ? mesh.cells(axis) : std::min(end, window.high[axis]);
  }
  return nodes;
}

bool Lattice::is_closed(const Edge& face) const {
  return std::ranges::all_of(edges_round(face), [&](const Edge& edge) { return is_metal(edge); });
}

void Lattice::take(const Point3& node, Hold how, int part) {
  const Index at = place(node);
  if (at < 0) return;
  if ((flags_[at] & any_hold) == 0) {
    owners_[at] = part;
  } else if (owners_[at] != part) {
    const Clash clash{{owners_[at], part}, mesh.position(node)};
    if (clashes.empty() || clashes.back().parts != clash.parts) clashes.push_back(clash);
  }
  flags_[at] |= how;
}

void Lattice::make_metal(const Edge& edge, const Leak& leak) {
  if (!has(edge, false)) return;
  const bool leaky = drawing[leak.part].leaky;
  if (leaky && !is_metal(edge)) {
    leaks[mesh.wrapped(edge)] = leak;
  } else if (Leak* const known = leaks.find(mesh.wrapped(edge))) {
    if (!leaky) {
      leaks.erase(mesh.wrapped(edge));
    } else if (leak.filled > known->filled) {
      *known = leak;
    }
  }
  flags_[place(edge.at)] |= 1 << edge.axis;
}

void Lattice::add_surface(const Edge& site, bool face, const Surface& surface, bool replaces) {
  if (!has(site, face)) return;
  std::array<Surface, 2>& known = (face ? faces : edges)[mesh.wrapped(site)].surfaces;
  const auto suits = [&](const Surface& other) {
    if (other.normal == Vec3{}) return true;
    if (replaces) return dot(other.normal, surface.normal) > 0.99;
    return dot(normalised(other.normal), surface.normal) > -0.5 &&
           drawing[other.part].substance == drawing[surface.part].substance;
  };
  const auto found = std::ranges::find_if(known, suits);
  if (found != known.end() && (replaces || found->normal == Vec3{})) {
    *found = surface;
    return;
  }
  Surface& sum = found != known.end() ? *found : known[std::abs(known[1].skin) < std::abs(known[0].skin)];
  if (sum.skin == 0) sum.part = surface.part;
  sum.normal = sum.normal + surface.normal;
  sum.taken += surface.taken;
  sum.skin += surface.skin;
}

void Lattice::cover(const Edge& edge, int normal, int side, double height, int part, double true_area) {
  const Point3 at = stepped(edge.at, normal, side - 1);
  const double width = mesh.width(normal, at[normal]);
  const double sign = side == 0 ? -1 : 1;
  const double rise = sign * (height - mesh.node(normal, edge.at[normal]));
  const bool level = std::abs(rise) < drawing.slack();
  const Surface surface{geometry::unit_vector(normal, sign), level ? 0 : rise / width, 0, part};
  if (!level) {
    add_surface({normal, at}, false, surface, true);
    add_surface({normal, stepped(at, edge.axis)}, false, surface, true);
  }
  const double skin = drawing[part].lossy ? true_area / width : 0;
  if (!level || skin != 0)
    add_surface({3 - normal - edge.axis, at}, true, {surface.normal, surface.taken, skin, part}, true);
}

}  // namespace oth::model::metal
