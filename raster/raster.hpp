#pragma once

#include "operators/materials.hpp"
#include "raster/elements.hpp"
#include "raster/mixture_table.hpp"
#include "raster/slab.hpp"

namespace oth::model {

/// The ids of the edges and faces in this rank's slab, and what they stand for, which is the same on all
/// ranks.
struct Raster {
  /// How much of a face of the mesh one edge id covers.
  struct Patch {
    MaterialId id = fixed_edge;
    double area = 0;
  };

  /// An edge of a port or a load.
  struct Lumped {
    int element = 0;
    int branch = 0;
  };

  /// Collective. Throws DeckError if a current lies wholly in metal.
  Raster(const deck::Description& deck, const Mesh& mesh, const Scene& scene, const Elements& elements,
         bool magnetic, const Ranks& ranks, Messages& messages);

  /// Of a stored edge in this rank's slab, or in one of its ghost planes.
  MaterialId id_of(const Edge& edge) const { return map.edges()[slab.index(edge)]; }
  /// A perfect conductor or a wall, or a good conductor that is few skin depths thick.
  bool is_metal(MaterialId id) const {
    return id == fixed_edge || (id < edges.size() && edges[id].conducts());
  }

  MaterialMap map;
  Slab slab;
  MixtureTable edges;
  MixtureTable faces;
  /// Their ids follow those of `edges`.
  std::vector<Lumped> lumped;
  /// By axis and end, for absorbing faces: all but the metal, the largest first.
  std::array<std::array<std::vector<Patch>, 2>, 3> patches;
  /// By 2 axis + end: whether, under OpenFDTD's rules, a metal strip or wire runs into this Mur face.
  std::array<bool, 6> ends_openfdtd_strip{};
};

}  // namespace oth::model
