#pragma once

#include <vector>

#include "raster/raster.hpp"
#include "wires/near_field.hpp"

// Thin wires are not drawn on the mesh. Their currents are unknowns of their own, which feel the mesh's field
// along their axes and drive it in turn. The field that the mesh is too coarse for is added as an impedance.
namespace oth::model::wires {

/// One unknown is a current that is 1 at a node, flows in along one segment and out along another, and falls
/// to zero at their far ends. At a node on metal it has one such slope alone, and along a fine curve more.
struct Slope {
  int unknown = 0;
  /// Of the segment, where it peaks.
  int end = 0;
  /// Its value there, in the direction of the segment.
  double peak = 1;
  /// Of that end, beyond its node.
  Point3 periods{};

  /// The integral of its derivative along the segment.
  double divergence() const { return end == 1 ? peak : -peak; }
};

/// An edge's share in the integral of E times one unknown's current.
struct Tap {
  int unknown = 0;
  /// A stored one, which is not fixed.
  Edge edge;
  /// By which the field is taken beyond it.
  Point3 periods{};
  double length = 0;
};

/// A segment that lies so near other wire, or a mirror, that their fields push its charge and current aside.
struct Crowded {
  int segment = 0;
  /// The share of its own dipole's field that like dipoles on its neighbours give back along its first
  /// direction across. Along the second it is the opposite.
  double feedback = 0;
  /// By direction across it, and by unknown: the static E times j omega epsilon, and H, of 1 A.
  std::array<std::vector<double>, 2> electric;
  std::array<std::vector<double>, 2> magnetic;
  /// Whether wire runs so close beside it that dipoles no longer describe it.
  bool too_close = false;
};

/// Wires that touch, or are within reach of each other.
struct Cluster {
  int unknowns = 0;
  std::vector<Segment> segments;
  /// By segment.
  std::vector<std::vector<Slope>> slopes;
  std::vector<Coupling> couplings;
  std::vector<Tap> taps;
  std::vector<Crowded> crowded;
};

/// All thin wires, and the ports and loads on them, for all frequencies. Collective: every rank gets all.
/// Throws DeckError for a gap that is shorted, and for more wire than the limits.
std::vector<Cluster> wire_up(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                             const Elements& elements, const Raster& raster, Messages& messages);

}  // namespace oth::model::wires
