#pragma once

#include "operators/materials.hpp"
#include "raster/slab.hpp"

namespace oth::model {

/// A copy, on every rank, of the edge or face ids in a small box.
class Excerpt {
 public:
  Excerpt() = default;
  /// Collective. The box may reach past the grid, where ids are those of periodic images, or else 0.
  Excerpt(const Mesh& mesh, const Slab& slab, const MaterialId* ids, const Box& sites);

  MaterialId operator[](const Edge& edge) const { return ids_[site_number(sites_, edge.at)][edge.axis]; }

 private:
  Box sites_;
  std::vector<std::array<MaterialId, 3>> ids_;
};

}  // namespace oth::model
