#include "raster/raster.hpp"

#include <cmath>

#include "raster/connections.hpp"
#include "raster/dielectrics.hpp"
#include "raster/metal.hpp"
#include "raster/sampling.hpp"

namespace oth::model {
namespace {

/// Visits this rank's tangential edges in one end of the mesh, with those in the PML of the other axes.
template <class Visit>
void for_edges_in_end(const Mesh& mesh, const Slab& slab, int axis, int end, const Visit& visit) {
  Box sites = mesh.sites();
  sites.low[axis] = end * mesh.cells(axis);
  sites.high[axis] = sites.low[axis] + 1;
  for (const int c : deck::axes_across(axis)) {
    for_each_site(slab.share_of(sites), [&](const Point3& at) { visit(Edge{c, at}); });
  }
}

/// The part of an end of the mesh that one of its edges stands for.
double area_round(const Mesh& mesh, int axis, const Edge& edge) {
  const int across = 3 - axis - edge.axis;
  if (edge.at[edge.axis] - mesh.first_site(edge.axis) == mesh.axes[edge.axis].cells()) return 0;
  return mesh.length(edge) * mesh.axes[across].dual_width(edge.at[across] - mesh.first_site(across));
}

std::vector<Raster::Patch> find_patches(const Raster& raster, const Mesh& mesh, deck::Rules rules, int axis,
                                        int end) {
  const int u = deck::axes_across(axis)[0];
  const int v = deck::axes_across(axis)[1];
  const auto span = [&](int a) {
    return rules == deck::Rules::native ? mesh.axes[a].nodes.back() - mesh.axes[a].nodes.front()
                                        : mesh.node(a, mesh.end_site(a)) - mesh.node(a, mesh.first_site(a));
  };
  // Whole numbers add up to the same in any order, so the cuts between ranks cannot break a tie.
  const double unit = 0x1p-44 * span(u) * span(v);
  std::vector<double> areas(raster.edges.size());
  for_edges_in_end(mesh, raster.slab, axis, end, [&](const Edge& edge) {
    // OpenFDTD's rules keep the cell above each edge, with which their decks' results were matched.
    const double area = rules == deck::Rules::native ? area_round(mesh, axis, edge)
                                                     : mesh.width(u, edge.at[u]) * mesh.width(v, edge.at[v]);
    areas[raster.id_of(edge)] += std::ceil(area / unit);
  });
  raster.slab.ranks().sum(std::span(areas));
  // Nor must the rounding of the lines, which changes when the model is moved.
  const double step = rules == deck::Rules::native ? 0x1p24 : 1;
  std::vector<Raster::Patch> patches;
  for (MaterialId id = fixed_edge + 1; id < areas.size(); ++id) {
    if (areas[id] > 0 && raster.edges[id].conductor == 0)
      patches.push_back({id, std::round(areas[id] / step) * step * unit});
  }
  // Nor must the ids, which depend on the order in which threads ran.
  std::ranges::sort(patches, {}, [&](const Raster::Patch& patch) {
    const Mixture& mixture = raster.edges[patch.id];
    return std::tuple(-patch.area, mixture.parts[0].substance, -mixture.parts[0].share, mixture);
  });
  return patches;
}

void mark_mur_face(Raster& raster, const Mesh& mesh, int axis, int end) {
  std::vector<char> used(raster.edges.size());
  for_edges_in_end(mesh, raster.slab, axis, end, [&](const Edge& edge) { used[raster.id_of(edge)] = 1; });
  raster.slab.join(used);
  std::vector<MaterialId> marked(used.size(), fixed_edge);
  for (MaterialId id = fixed_edge + 1; id < used.size(); ++id) {
    if (!used[id]) continue;
    Mixture mixture = raster.edges[id];
    mixture.mur_faces |= 1 << (2 * axis + end);
    marked[id] = raster.edges.id(mixture);
  }
  for_edges_in_end(mesh, raster.slab, axis, end, [&](const Edge& edge) {
    raster.map.edges()[raster.slab.index(edge)] = marked[raster.id_of(edge)];
  });
}

bool ends_strip(const Scene& scene, const Mesh& mesh, int axis, int end) {
  return std::ranges::any_of(scene.pieces, [&](const Piece& piece) {
    const auto spans = [&](int across) {
      return reaches(piece.bounds, across, 0, mesh) && reaches(piece.bounds, across, 1, mesh);
    };
    return scene.substances[piece.substance].metal && reaches(piece.bounds, axis, end, mesh) &&
           std::ranges::none_of(deck::axes_across(axis), spans);
  });
}

void place_lumped(Raster& raster, const deck::Description& deck, const Elements& elements) {
  for (int element = 0; element < std::ssize(elements.lumped); ++element) {
    const std::vector<Branch>& branches = elements.lumped[element].branches;
    for (int branch = 0; branch < std::ssize(branches); ++branch) {
      MaterialId id = fixed_edge;
      if (!elements.lumped[element].ideal(deck)) {
        id = raster.edges.size() + raster.lumped.size();
        raster.lumped.push_back({element, branch});
      }
      const Edge& edge = branches[branch].edge;
      if (raster.slab.owns(edge.at)) raster.map.edges()[raster.slab.index(edge)] = id;
    }
  }
}

void place_materials(Raster& raster, const deck::Description& deck, const Mesh& mesh, const Scene& scene,
                     const Elements& elements, Messages& messages) {
  const Slab& slab = raster.slab;
  MaterialId* const edges = raster.map.edges();
  MaterialId* const faces = raster.map.magnetic() ? raster.map.faces() : nullptr;
  std::vector<char> seen(deck.bodies.size());
  if (deck.rules == deck::Rules::openfdtd) {
    sample_materials(deck, scene, mesh, slab, raster.edges, edges, raster.faces, faces, seen);
  } else {
    average_dielectrics(deck, scene, mesh, slab, false, raster.edges, edges, seen);
    if (faces) average_dielectrics(deck, scene, mesh, slab, true, raster.faces, faces, seen);
    const MetalMap metal(deck, scene, mesh, slab, elements, messages);
    metal.apply(raster.edges, edges);
    metal.mark_seen(seen);
  }
  const auto count = static_cast<std::size_t>(raster.map.layout().size());
  raster.edges.merge(slab.ranks(), {edges, count});
  if (faces) raster.faces.merge(slab.ranks(), {faces, count});
  slab.join(seen);
  for (std::size_t body = 0; body < seen.size(); ++body) {
    if (seen[body]) continue;
    messages.warn("bodies without effect", deck.bodies[body].where,
                  "body " + quoted_name(deck.bodies[body].name) +
                      " has no effect: it changes no edge of the mesh, or later bodies overwrite all of it");
  }
}

}  // namespace

Raster::Raster(const deck::Description& deck, const Mesh& mesh, const Scene& scene, const Elements& elements,
               bool magnetic, const Ranks& ranks, Messages& messages)
    : map(mesh.solver_axes(), magnetic, ranks),
      slab(mesh, map.slabs()),
      edges(scene.substances, false),
      faces(scene.substances, true) {
  place_materials(*this, deck, mesh, scene, elements, messages);
  for (int face = 0; face < 6; ++face) {
    if (mesh.absorbs(face / 2, face % 2))
      patches[face / 2][face % 2] = find_patches(*this, mesh, deck.rules, face / 2, face % 2);
  }
  for (int face = 0; face < 6; ++face) {
    if (mesh.end(face / 2, face % 2) != Boundary::mur) continue;
    mark_mur_face(*this, mesh, face / 2, face % 2);
    ends_openfdtd_strip[face] =
        deck.rules == deck::Rules::openfdtd && ends_strip(scene, mesh, face / 2, face % 2);
  }
  place_lumped(*this, deck, elements);
  map.close_boundaries();
  check_connections(*this, deck, scene, mesh, elements, messages);
}

}  // namespace oth::model
