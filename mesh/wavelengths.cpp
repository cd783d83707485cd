#include "mesh/wavelengths.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model::automatic {
namespace {

/// The cell that a body's materials ask for, or infinity.
double material_cell(const deck::Body& body, const Survey& survey) {
  const auto* voxels = std::get_if<deck::Voxels>(&body.shape);
  if (!voxels) return survey.media[body.material].cell;
  double cell = HUGE_VAL;
  for (const int material : voxels->materials) {
    if (material != deck::transparent) cell = std::min(cell, survey.media[material].cell);
  }
  return cell;
}

}  // namespace

std::array<std::vector<Limit>, 3> wavelength_limits(const Survey& survey) {
  std::array<std::vector<Limit>, 3> limits;
  for (int axis = 0; axis < 3; ++axis) {
    const Bounds& structure = survey.structure;
    if (structure.size(axis) >= 0)
      limits[axis].push_back({structure.low[axis], structure.high[axis], survey.structure_cell()});
  }
  for (std::size_t index = 0; index < survey.deck.bodies.size(); ++index) {
    const deck::Body& body = survey.deck.bodies[index];
    const Bounds& bounds = survey.shapes[index];
    const double cell = material_cell(body, survey);
    if (cell >= survey.background().cell) continue;
    for (int axis = 0; axis < 3; ++axis) {
      // In an opaque block or film, the field varies quickly only on its way in from a face.
      const bool skin_only = std::holds_alternative<deck::Box>(body.shape) &&
                             bounds.size(axis) > 8 * survey.media[body.material].skin_depth;
      for (const double shift : shifts_along(body, axis, limits[axis].size())) {
        const double low = bounds.low[axis] + shift, high = bounds.high[axis] + shift;
        if (!skin_only) limits[axis].push_back({low, high, cell});
        for (const double face : {low, high}) {
          if (skin_only && std::isfinite(face)) limits[axis].push_back({face, face, cell});
        }
      }
    }
  }
  return limits;
}

}  // namespace oth::model::automatic
