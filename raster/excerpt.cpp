#include "raster/excerpt.hpp"

namespace oth::model {

Excerpt::Excerpt(const Mesh& mesh, const Slab& slab, const MaterialId* ids, const Box& sites)
    : sites_(sites) {
  ids_ = slab.gather(sites, 0, [&](const Box& part) {
    std::vector<std::array<MaterialId, 3>> found;
    found.reserve(part.sites());
    for_each_site(part, [&](const Point3& at) {
      const Point3 stored = mesh.wrapped({0, at}).at;
      found.emplace_back();
      for (int c = 0; c < 3 && mesh.stores(stored); ++c) found.back()[c] = ids[slab.index({c, stored})];
    });
    return found;
  });
}

}  // namespace oth::model
