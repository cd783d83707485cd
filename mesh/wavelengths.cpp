#include "mesh/wavelengths.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model::automatic {

std::array<std::vector<Limit>, 3> wavelength_limits(const Survey& survey) {
  std::array<std::vector<Limit>, 3> limits;
  for (int axis = 0; axis < 3; ++axis) {
    const Bounds& structure = survey.structure;
    if (structure.size(axis) >= 0)
      limits[axis].push_back({structure.low[axis], structure.high[axis], survey.structure_cell()});
  }
  for (const Part& part : survey.parts) {
    const Bounds& bounds = part.solid->bounds();
    const Scales& medium = survey.media[part.material];
    for (int axis = 0; axis < 3 && medium.cell < survey.background().cell; ++axis) {
      // In an opaque block or film, the field varies quickly only on its way in from a face.
      const bool skin_only = part.solid->fills_bounds() && bounds.size(axis) > 8 * medium.skin_depth;
      if (!skin_only) limits[axis].push_back({bounds.low[axis], bounds.high[axis], medium.cell});
      for (const double face : {bounds.low[axis], bounds.high[axis]}) {
        if (skin_only && std::isfinite(face)) limits[axis].push_back({face, face, medium.cell});
      }
    }
  }
  return limits;
}

}  // namespace oth::model::automatic
