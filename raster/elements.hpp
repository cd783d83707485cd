#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "mesh/rod.hpp"
#include "raster/scene.hpp"

namespace oth::model {

/// One edge of a lumped element. The element's voltage is the sum of its edges', each times its share of the
/// width, and its current is spread in the same shares.
struct Branch {
  Edge edge;
  double length_share = 1;
  double width_share = 1;
  /// By axis: how much of that share lies at the high end of a period, and is stored at the low end.
  Vec3 wrapped{};
};

/// A port, feed or load on its edges.
struct Element {
  enum class Kind { port, feed, load, edge_load };

  Kind kind = Kind::port;
  /// Into the deck's list of that kind.
  int index = 0;
  std::string name;
  deck::Location where;
  /// +1 if it is positive along its edges' axis, else -1.
  int sign = 1;
  std::vector<Branch> branches;
  Bounds bounds;
  /// Set if it is slanted or touches a thin wire. It is then a piece of wire itself, from its negative end to
  /// its positive one, and has no branches.
  std::optional<Rod> line;

  /// As a message names it.
  std::string subject() const;
  bool has_terminals() const { return kind == Kind::port || kind == Kind::feed; }
  /// A feed without resistance, or a short circuit: its edges carry no unknown.
  bool ideal(const deck::Description& deck) const;
  /// Of the whole element, in siemens, unless it is ideal.
  std::complex<double> admittance(const deck::Description& deck, double hz) const;
  /// In ohms, and always finite.
  std::complex<double> impedance(const deck::Description& deck, double hz) const;
};

/// A wave port on its plane of nodes.
struct WavePort {
  /// Into the deck's ports.
  int index = 0;
  std::string name;
  deck::Location where;
  /// The direction into the device.
  int axis = 0;
  int sign = 1;
  int plane = 0;
  /// Its corners.
  Point3 low{};
  Point3 high{};
  Bounds bounds;

  int front_cell() const { return plane - (sign < 0); }
  /// The end of the mesh that lies behind it.
  int back_end() const { return sign < 0; }
};

/// A current moment in A m on one edge.
struct EdgeCurrent {
  Edge edge;
  std::complex<double> moment;
};

/// A point or sheet current, spread over edges.
struct Current {
  std::string name;
  deck::Location where;
  std::vector<EdgeCurrent> edges;
  Bounds bounds;
};

/// Sources, loads and voltage points, placed on the mesh.
struct Elements {
  std::vector<Element> lumped;
  std::vector<WavePort> waves;
  std::vector<Current> currents;
  std::vector<Edge> points;
};

/// Throws DeckError for what lies off the mesh or in a wall, and for elements that share an edge.
Elements place_elements(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                        Messages& messages);

Bounds bounds_of(const Mesh& mesh, const Edge& edge);

}  // namespace oth::model
