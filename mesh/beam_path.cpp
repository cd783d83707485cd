#include "mesh/beam_path.hpp"

#include <cmath>

#include "text/constants.hpp"

namespace oth::model {
namespace {

deck::Vec3 beam_origin(const deck::Beam& beam) {
  const double theta = beam.theta * deck::radians_per_degree;
  const double phi = beam.phi * deck::radians_per_degree;
  deck::Vec3 from{std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
  for (double& part : from) part = std::abs(part) < 1e-12 ? 0 : part;
  return from;
}

/// That of a ground plane on which it falls, or else the one that it runs along most.
int beam_axis(const deck::Description& deck, const deck::Vec3& from) {
  const auto rank = [&](int axis) {
    const Boundary far = deck.boundary[axis][from[axis] < 0];
    return std::pair(from[axis] != 0 && (far == Boundary::pec || far == Boundary::pmc), std::abs(from[axis]));
  };
  int best = 2;
  for (int axis = 1; axis >= 0; --axis) best = rank(axis) > rank(best) ? axis : best;
  return best;
}

}  // namespace

BeamPath::BeamPath(const deck::Description& deck, int layer_axis)
    : beam(*deck.beam),
      from(beam_origin(beam)),
      axis(layer_axis >= 0 ? layer_axis : beam_axis(deck, from)),
      entry(from[axis] >= 0) {}

deck::Vec3 BeamPath::crossing(double position) const {
  const double distance = (position - beam.focus[axis]) / from[axis];
  deck::Vec3 point = beam.focus;
  for (int a = 0; a < 3; ++a) point[a] += distance * from[a];
  return point;
}

double BeamPath::radius(double position, int along, double wavelength) const {
  const double distance = (position - beam.focus[axis]) / from[axis];
  return std::hypot(beam.waist, distance * wavelength / (std::numbers::pi * beam.waist)) *
         std::hypot(1, from[along] / from[axis]);
}

}  // namespace oth::model
