#include "model/connections.hpp"

#include <algorithm>

namespace oth::model {
namespace {

/// What the mesh has put round a lumped element.
class Surroundings {
 public:
  /// Collective.
  Surroundings(const Raster& raster, const Mesh& mesh, const Element& element)
      : raster_(raster),
        mesh_(mesh),
        element_(element),
        axis_(element.branches[0].edge.axis),
        ends_{mesh.nearest_node(axis_, element.bounds.low[axis_]),
              mesh.nearest_node(axis_, element.bounds.high[axis_])},
        ids_(mesh, raster.slab, raster.map.edges(), sites_round(element)) {}

  /// Whether metal joins the two ends, one cell to the side of any of the element's columns.
  bool short_it() const {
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
        if (closed && is_metal(bridge)) return true;
      }
    }
    return false;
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
        if (raster_.is_metal(ids_[edge]) || ids_[edge] >= raster_.edges.size()) return true;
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
    return mesh_.stores(mesh_.wrapped(edge).at) && raster_.is_metal(ids_[edge]);
  }

  const Raster& raster_;
  const Mesh& mesh_;
  const Element& element_;
  int axis_;
  std::array<int, 2> ends_;
  Excerpt ids_;
};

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

}  // namespace

void check_connections(const Raster& raster, const deck::Description& deck, const Scene& scene,
                       const Mesh& mesh, const Elements& elements, Messages& messages) {
  require_free_currents(raster, mesh, elements);
  // A conductor that is meshed as a volume has no metal edges to look for.
  const bool ends_show = std::ranges::none_of(scene.substances, [&](const Substance& substance) {
    return !substance.metal && deck.materials[substance.material].sigma > 100;
  });
  for (const Element& element : elements.lumped) {
    if (element.kind == Element::Kind::edge_load) continue;
    const Surroundings surroundings(raster, mesh, element);
    if (element.has_terminals() && surroundings.short_it())
      messages.warn("shorted ports", element.where, element.subject() + " is shorted by the metal beside it");
    for (int end = 0; end < 2 && ends_show && element.kind != Element::Kind::feed; ++end) {
      if (surroundings.touch(end)) continue;
      messages.warn("loose ends", element.where,
                    element.subject() + " touches no metal at " +
                        messages.point(end == 0 ? element.bounds.low : element.bounds.high) +
                        ", so it is an open circuit. Move that end, or refine the mesh there");
    }
  }
}

}  // namespace oth::model
