#include "raster/raster.hpp"

#include <algorithm>

#include "raster/booking.hpp"
#include "raster/connections.hpp"
#include "raster/rasteriser.hpp"

namespace oth::model {
namespace {

std::vector<Raster::Patch> find_patches(const Raster& raster, const std::vector<double>& areas) {
  std::vector<Raster::Patch> patches;
  for (MaterialId id = fixed_edge + 1; id < areas.size(); ++id) {
    if (areas[id] > 0 && !raster.edges[id].conducts()) patches.push_back({id, areas[id]});
  }
  // The ids must break no tie, since they depend on the order in which threads ran.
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
  std::vector<char> seen(deck.bodies.size());
  rasteriser_of(deck).fill(raster, deck, mesh, scene, elements, seen, messages);
  const auto count = static_cast<std::size_t>(raster.map.layout().size());
  raster.edges.merge(slab.ranks(), {raster.map.edges(), count});
  if (raster.map.magnetic()) raster.faces.merge(slab.ranks(), {raster.map.faces(), count});
  for (const ThinWire& wire : scene.wires) seen[scene.parts[wire.part].body] = 1;
  slab.join(seen);
  for (std::size_t body = 0; body < seen.size(); ++body) seen[scene.family[body]] |= seen[body];
  for (std::size_t body = 0; body < seen.size(); ++body) {
    if (seen[scene.family[body]]) continue;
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
      patches[face / 2][face % 2] =
          find_patches(*this, rasteriser_of(deck).end_areas(*this, mesh, face / 2, face % 2));
  }
  for (int face = 0; face < 6; ++face) {
    if (mesh.end(face / 2, face % 2) == Boundary::mur) mark_mur_face(*this, mesh, face / 2, face % 2);
  }
  // After the patches are known, which go by ids.
  book_by_name(*this, deck, scene, mesh);
  place_lumped(*this, deck, elements);
  map.close_boundaries();
  check_connections(*this, deck, scene, mesh, elements, messages);
}

}  // namespace oth::model
