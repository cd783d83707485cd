#include "raster/connections.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "mesh/conductors.hpp"
#include "raster/excerpt.hpp"

namespace oth::model {
namespace {

/// What conducts: metal, and the bodies that are meshed as volumes although they are no insulators.
class Conduction {
 public:
  Conduction(const deck::Description& deck, const Scene& scene, const Raster& raster, const Mesh& mesh)
      : scene_(scene), raster_(raster), mesh_(mesh) {
    const std::vector<double> frequencies = deck.all_frequencies();
    for (const Substance& substance : scene.substances) {
      const deck::Material& material = deck.materials[substance.material];
      good_.push_back(substance.metal || is_good_conductor(material, frequencies.back()));
      some_.push_back(good_.back() || !is_dielectric(material.permittivity(frequencies.front())));
    }
  }

  /// Whether an edge is as good as a wire.
  bool shorts(MaterialId id) const {
    return raster_.is_metal(id) ||
           (id < raster_.edges.size() && raster_.edges[id].across == 0 && holds(id, good_));
  }
  /// Whether a current can go on along it. A lumped element counts too.
  bool carries(MaterialId id) const {
    return raster_.is_metal(id) || id >= raster_.edges.size() || holds(id, some_);
  }

  /// Whether a face lies in a sheet or on a solid that conducts well.
  bool covers(const Edge& face) const {
    Vec3 centre = mesh_.position(face.at);
    for (const int axis : deck::axes_across(face.axis)) centre[axis] = mesh_.centre(axis, face.at[axis]);
    std::array points{centre, centre, centre};
    for (int side = 0; side < 2; ++side)
      points[side][face.axis] = mesh_.centre(face.axis, face.at[face.axis] - side);
    return std::ranges::any_of(points, [&](const Vec3& point) { return is_conductor_at(point); });
  }

 private:
  bool holds(MaterialId id, const std::vector<bool>& substances) const {
    return std::ranges::any_of(raster_.edges[id].parts, [&](const Mixture::Part& part) {
      return part.share > 0 && substances[part.substance];
    });
  }

  bool is_conductor_at(const Vec3& point) const {
    for (const MetalStep& step : scene_.metal_steps | std::views::reverse) {
      if (!step.snapped.contains(point)) continue;
      if (step.adds) return true;
      // A solid does not cut the sheet that it only touches.
      const Bounds& bounds = step.snapped.bounds;
      if (bounds.flat_axes() > 0 || bounds.grown(-mesh_.tolerance()).contains(point)) break;
    }
    for (const Piece& piece : scene_.pieces | std::views::reverse) {
      if (piece.contains(point)) return good_[piece.substance];
    }
    return false;
  }

  const Scene& scene_;
  const Raster& raster_;
  const Mesh& mesh_;
  /// By substance.
  std::vector<bool> good_;
  std::vector<bool> some_;
};

/// What the mesh has put round a lumped element.
class Surroundings {
 public:
  /// Collective.
  Surroundings(const Raster& raster, const Conduction& conduction, const Mesh& mesh, const Element& element)
      : conduction_(conduction),
        mesh_(mesh),
        element_(element),
        axis_(element.branches[0].edge.axis),
        ends_{mesh.nearest_node(axis_, element.bounds.low[axis_]),
              mesh.nearest_node(axis_, element.bounds.high[axis_])},
        ids_(mesh, raster.slab, raster.map.edges(), sites_round(element)) {}

  /// Wherever metal joins the two ends one cell to the side of a column: the face between, half way along.
  std::vector<Edge> bridged_faces() const {
    std::vector<Edge> faces;
    for (const Branch& branch : element_.branches) {
      if (branch.edge.at[axis_] != ends_[0]) continue;
      for (int side = 0; side < 4; ++side) {
        const int across = deck::axes_across(axis_)[side / 2];
        Edge beside = branch.edge;
        Edge bridge{across, beside.at};
        beside.at[across] += side % 2 == 0 ? 1 : -1;
        bridge.at[across] -= side % 2;
        bool closed = is_metal(bridge);
        for (; closed && beside.at[axis_] < ends_[1]; ++beside.at[axis_]) closed = is_metal(beside);
        bridge.at[axis_] = ends_[1];
        if (!closed || !is_metal(bridge)) continue;
        bridge.at[axis_] = (ends_[0] + ends_[1]) / 2;
        faces.push_back({3 - axis_ - across, bridge.at});
      }
    }
    return faces;
  }

  /// Whether metal or another lumped element meets one end, at any of the element's columns.
  bool touch(int end) const {
    if (mesh_.periodic(axis_) && ends_[end] % mesh_.cells(axis_) == 0) return true;
    for (const Branch& branch : element_.branches) {
      if (branch.edge.at[axis_] + end != ends_[end]) continue;
      for (int side = 0; side < 6; ++side) {
        Edge edge{side / 2, branch.edge.at};
        edge.at[axis_] = ends_[end];
        edge.at[edge.axis] -= side % 2;
        const int cell = mesh_.wrapped(edge).at[edge.axis];
        const bool is_own = edge.axis == axis_ && side % 2 == end;
        if (is_own || cell < 0 || cell >= mesh_.cells(edge.axis)) continue;
        if (conduction_.carries(ids_[edge])) return true;
      }
    }
    return false;
  }

 private:
  static Box sites_round(const Element& element) {
    Box sites;
    for (const Branch& branch : element.branches) sites = sites.joined(Box::around(branch.edge.at));
    for (int& low : sites.low) --low;
    for (int& high : sites.high) ++high;
    return sites;
  }

  bool is_metal(const Edge& edge) const {
    return mesh_.stores(mesh_.wrapped(edge).at) && conduction_.shorts(ids_[edge]);
  }

  const Conduction& conduction_;
  const Mesh& mesh_;
  const Element& element_;
  int axis_;
  std::array<int, 2> ends_;
  Excerpt ids_;
};

/// A bridge with an opening under it is a loop, such as that of a feed beside a shorting pin.
void check_bridges(const Element& port, const std::vector<Edge>& faces, const Conduction& conduction,
                   Messages& messages) {
  if (std::ranges::any_of(faces, [&](const Edge& face) { return conduction.covers(face); })) {
    throw deck::DeckError(port.where, port.subject() + " is shorted by the metal that it lies in",
                          "A port or load replaces only its own edges: leave a gap in the metal for it");
  }
  if (faces.empty() || !port.has_terminals()) return;
  messages.warn("small loops", port.where,
                port.subject() + " feeds a loop of metal that is one cell wide. Refine the mesh there");
}

/// Whether a thin wire ends on the low or the high side of a port or a load that lies on edges.
bool meets_thin_wire(const Element& element, int end, const deck::Description& deck, const Scene& scene) {
  const deck::Gap& gap =
      element.kind == Element::Kind::port ? deck.ports[element.index].gap : deck.loads[element.index].gap;
  Bounds side{gap.from, gap.to};
  const int axis = gap.direction.axis;
  side.low[axis] = side.high[axis] = (end == 0 ? gap.from : gap.to)[axis];
  return std::ranges::any_of(scene.wires, [&](const ThinWire& wire) {
    const Bounds near = side.grown(typing_slack * wire.radius);
    return near.contains(wire.points.front()) || near.contains(wire.points.back());
  });
}

void require_free_currents(const Raster& raster, const Mesh& mesh, const Elements& elements) {
  std::vector<char> drives;
  drives.reserve(elements.currents.size());
  for (const Current& current : elements.currents) {
    drives.push_back(std::ranges::any_of(current.edges, [&](const EdgeCurrent& part) {
      return raster.slab.owns(part.edge.at) && !raster.is_metal(raster.id_of(mesh.wrapped(part.edge)));
    }));
  }
  raster.slab.join(drives);
  for (std::size_t n = 0; n < drives.size(); ++n) {
    const Current& current = elements.currents[n];
    if (!drives[n])
      throw deck::DeckError(current.where, current.name + " drives no edge: it lies in metal", "Move it");
  }
}

/// Currents are driven together, so what counts is their sum on each edge that is not metal.
void require_net_current(const Raster& raster, const Mesh& mesh, const Elements& elements) {
  if (elements.currents.empty()) return;
  double largest = 0;
  std::map<Edge, Phasor> sums;
  for (const Current& current : elements.currents) {
    for (const EdgeCurrent& part : current.edges) {
      largest = std::max(largest, std::abs(part.moment));
      const Edge edge = mesh.wrapped(part.edge);
      if (raster.slab.owns(part.edge.at) && !raster.is_metal(raster.id_of(edge))) sums[edge] += part.moment;
    }
  }
  constexpr double rounding = 1e-12;
  const auto remains = [&](const auto& sum) { return std::abs(sum.second) > rounding * largest; };
  if (raster.slab.ranks().any(std::ranges::any_of(sums, remains))) return;
  throw deck::DeckError(elements.currents[0].where, "the currents cancel on the mesh, so nothing is driven",
                        "Check their signs, move them apart, or refine the mesh between them");
}

}  // namespace

void check_connections(const Raster& raster, const deck::Description& deck, const Scene& scene,
                       const Mesh& mesh, const Elements& elements, Messages& messages) {
  require_free_currents(raster, mesh, elements);
  if (!deck.plane_wave) require_net_current(raster, mesh, elements);
  const Conduction conduction(deck, scene, raster, mesh);
  for (const Element& element : elements.lumped) {
    if (element.kind == Element::Kind::edge_load || element.line) continue;
    const Surroundings surroundings(raster, conduction, mesh, element);
    if (!element.ideal(deck) || element.has_terminals())
      check_bridges(element, surroundings.bridged_faces(), conduction, messages);
    for (int end = 0; end < 2 && element.kind != Element::Kind::feed; ++end) {
      if (surroundings.touch(end) || meets_thin_wire(element, end, deck, scene)) continue;
      messages.warn("loose ends", element.where,
                    element.subject() + " touches no metal at " +
                        messages.point(end == 0 ? element.bounds.low : element.bounds.high) +
                        ", so it is an open circuit. Move that end, or refine the mesh there");
    }
  }
}

}  // namespace oth::model
