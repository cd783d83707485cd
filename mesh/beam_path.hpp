#pragma once

#include "deck/description.hpp"

namespace oth::model {

/// Where a deck's beam enters the mesh.
struct BeamPath {
  /// `layer_axis` is -1 without layers.
  BeamPath(const deck::Description& deck, int layer_axis);

  /// Where its axis meets a plane across `axis`.
  deck::Vec3 crossing(double position) const;
  /// How far it reaches from there along one of the other axes, until the field has fallen to 1/e.
  double radius(double position, int along, double wavelength) const;

  const deck::Beam& beam;
  /// Towards where it comes from.
  deck::Vec3 from;
  /// It enters through this end of this axis.
  int axis;
  int entry;
};

}  // namespace oth::model
