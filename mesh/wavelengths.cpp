#include "mesh/wavelengths.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model::automatic {
namespace {

/// The grid's dispersion lowers a resonance by up to (pi / n)^2 / 6 at n cells per wavelength: 0.4% at 20.
/// That is too much for the sharp ones of a metasurface, whose one cell is cheap to refine. Its cells are so
/// many times finer.
constexpr double in_resonator = 2;

/// Whether a part is a clear body of stark index in a periodic cell that is no wider than a wavelength.
bool is_meta_atom(const Part& part, const Survey& survey) {
  const Scales& medium = survey.media[part.material];
  if (std::isfinite(medium.skin_depth) || medium.cell >= survey.background().cell / stark_index_ratio)
    return false;
  int periods = 0;
  bool is_layer = part.solid->fills_bounds();
  for (int axis = 0; axis < 3; ++axis) {
    if (!survey.deck.periodic(axis)) continue;
    periods += survey.given.size(axis) <= survey.background().longest_wavelength;
    is_layer = is_layer && part.solid->bounds().size(axis) >= survey.given.size(axis);
  }
  return periods >= 2 && !is_layer;
}

}  // namespace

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
    const double cell = medium.cell / (is_meta_atom(part, survey) ? in_resonator : 1);
    for (int axis = 0; axis < 3 && medium.cell < survey.background().cell; ++axis) {
      // In an opaque block or film, the field varies quickly only on its way in from a face.
      const bool skin_only = part.solid->fills_bounds() && bounds.size(axis) > 8 * medium.skin_depth;
      if (!skin_only) limits[axis].push_back({bounds.low[axis], bounds.high[axis], cell});
      for (const double face : {bounds.low[axis], bounds.high[axis]}) {
        if (skin_only && std::isfinite(face)) limits[axis].push_back({face, face, medium.cell});
      }
    }
  }
  return limits;
}

}  // namespace oth::model::automatic
