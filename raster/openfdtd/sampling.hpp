#pragma once

#include "raster/mixture_table.hpp"
#include "raster/slab.hpp"

namespace oth::model {

/// OpenFDTD's rules: each edge and face takes the material at its centre, metal and dispersive faces spread
/// to their edges, and the PML repeats the boundary without its loss. `faces` is null unless the model is
/// magnetic. Marks the bodies that show in `seen`. It is collective, and fills the slab.
void sample_materials(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Slab& slab,
                      MixtureTable& edge_table, MaterialId* edges, MixtureTable& face_table,
                      MaterialId* faces, std::vector<char>& seen);

/// The material that the surface pass spreads to this edge, as an index into the deck's, or -1.
int material_spread_to(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Edge& edge);

}  // namespace oth::model
