#include "raster/metal_parts.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/conductors.hpp"
#include "mesh/vias.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

/// In skin depths: the rim of a sheet that is given no thickness. The loss goes only as its logarithm.
constexpr double unknown_rim = 3;

/// The axis across which a piece is a sheet or a foil on this mesh, or -1.
int plate_axis(const Piece& piece, const Mesh& mesh) {
  const Bounds inside = piece.bounds.clipped(mesh.bounds());
  const auto size = [&](int axis) {
    return inside.size(axis) < mesh.tolerance() ? 0 : piece.bounds.size(axis);
  };
  int best = -1;
  for (int axis = 2; axis >= 0; --axis) {
    if (piece.solid && piece.solid->varies_along(axis) && !piece.bounds.flat(axis)) continue;
    const auto [first, last] = planes_of(piece.bounds, axis, mesh);
    const double cells = size(axis) / mesh.width_at(axis, inside.centre()[axis]);
    // Rounding must not choose between the sides of a square bar.
    const bool thinnest = size(axis) <= std::min({size(0), size(1), size(2)}) + mesh.tolerance();
    if (last - first <= 1 && cells < (thinnest ? 2 : 0.999) &&
        (best < 0 || size(axis) < size(best) - mesh.tolerance()))
      best = axis;
  }
  return best;
}

}  // namespace

std::array<int, 2> planes_of(const Bounds& bounds, int axis, const Mesh& mesh) {
  const std::array planes{mesh.nearest_node(axis, bounds.low[axis]),
                          mesh.nearest_node(axis, bounds.high[axis])};
  if (planes[0] == planes[1] || bounds.size(axis) > mesh.width(axis, planes[0]) / 4) return planes;
  const int nearest = mesh.nearest_node(axis, bounds.centre()[axis]);
  return {nearest, nearest};
}

metal::Part metal_part(const Piece& piece, const deck::Description& deck, const Scene& scene,
                       const Mesh& mesh) {
  const Substance& substance = scene.substances[piece.substance];
  metal::Part part{.adds = substance.metal,
                   .solid = piece.solid,
                   .bounds = piece.bounds.clipped(mesh.bounds().grown(mesh.bounds().longest())),
                   .body = piece.body,
                   .substance = piece.substance,
                   .lossy = substance.conductor()};
  int axis = part.adds || piece.bounds.flat_axes() == 1 ? plate_axis(piece, mesh) : -1;
  if (axis >= 0) part.planes = planes_of(piece.bounds, axis, mesh);
  if (part.planes[0] < part.planes[1] && automatic::is_short_via(deck, scene.parts, piece.part, mesh)) {
    axis = -1;
    part.planes = {};
  }
  if (axis >= 0) {
    part.form = metal::Part::Form::plate;
    part.axis = axis;
  }
  part.plated = part.adds && scene.is_plated(piece.body);
  part.lossy = part.lossy || part.plated;
  if (!substance.conductor()) return part;

  const deck::Material& law = deck.materials[substance.material];
  part.leaky = std::isfinite(substance.thickness);
  part.crowds = law.sigma * substance.thickness * deck::eta0 > 1;
  // The bounds of a layer may have been snapped flat.
  const Solid& drawn = *scene.parts[piece.part].solid;
  if (drawn.is_sheet()) {
    const double middle = (deck.frequencies.front() + deck.frequencies.back()) / 2;
    part.thickness = law.thickness.value_or(unknown_rim * skin_depth(law, middle));
    if (axis >= 0 && part.crowds) part.collar = collar_of(law, deck);
  } else if (axis >= 0 && piece.bounds.flat(axis)) {
    part.thickness = std::min(drawn.bounds().size(axis), mesh.bounds().longest());
  }
  if (part.leaky && axis >= 0) part.siemens = law.sigma * part.plate_thickness();
  return part;
}

}  // namespace oth::model
