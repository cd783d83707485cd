#pragma once

#include "raster/mixture_table.hpp"
#include "raster/slab.hpp"

namespace oth::model {

/// Gives every edge or every face of the slab its dielectric under native rules. Marks the bodies that show
/// in `seen`.
void average_dielectrics(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                         const Slab& slab, bool faces, MixtureTable& table, MaterialId* ids,
                         std::vector<char>& seen);

}  // namespace oth::model
