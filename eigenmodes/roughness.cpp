#include "eigenmodes/roughness.hpp"

#include <array>
#include <span>
#include <utility>
#include <vector>

namespace oth::eigenmodes {

double roughness(const Model& model, const Vector& field) {
  const FieldLayout layout = model.slabs().layout();
  std::vector<Complex> plane(layout.plane_stride());
  std::vector<Complex> below(plane.size());
  std::array<double, 2> sums{};
  auto& [changes, squares] = sums;
  for (Index first = 0; first < layout.size(); first += layout.plane_stride()) {
    std::swap(plane, below);
    field.download(plane, first);
    for (Index i = 0; i < layout.plane_stride(); ++i) {
      const int component = layout.component_of(i);
      const Point3 site = layout.site_of(i);
      squares += abs2(plane[i]);
      if (component != 0 && site[0] > layout.box.low[0]) changes += abs2(plane[i] - plane[i - 1]);
      if (component != 1 && site[1] > layout.box.low[1])
        changes += abs2(plane[i] - plane[i - layout.box.size(0)]);
      if (component != 2 && first > 0) changes += abs2(plane[i] - below[i]);
    }
  }
  model.slabs().ranks().sum(std::span<double>(sums));
  return changes / squares;
}

}  // namespace oth::eigenmodes
