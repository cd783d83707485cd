#pragma once

#include <vector>

#include "mesh/parts.hpp"
#include "mesh/rod.hpp"

namespace oth::model {

/// Round metal that is not drawn on the mesh, but solved as a current along its axis.
struct ThinWire {
  std::vector<Vec3> points;
  double radius = 0;
  /// Into the model's parts, and into the scene's substances once it is placed.
  int part = 0;
  int substance = 0;

  Rod run(std::size_t n) const { return {{points[n], points[n + 1]}, radius}; }
  std::size_t runs() const { return points.size() - 1; }
  double length() const;
  /// Of its axis.
  Bounds bounds() const;
  bool follows_axes() const;
  /// Whether a point touches it. `gap` is the length of the port or load that ends there.
  bool holds(const Vec3& point, double gap) const;
};

/// By material: whether it is PEC or a good conductor.
std::vector<bool> metal_materials(const deck::Description& deck);

/// Metal wires and helices, and the slender cylinders that stand free and that the mesh does not resolve. An
/// automatic axis resolves none. Those that may run out of the mesh or through a wave port are left out, and
/// so are wires that have no radius and follow the axes, which lie on edges.
std::vector<ThinWire> find_thin_wires(const deck::Description& deck, const std::vector<Part>& parts);

/// Among wires in the order of their parts, as they are found. Null if the part is none.
const ThinWire* wire_of(const std::vector<ThinWire>& wires, int part);

/// Whether bodies that need not be thin wires are better left on the mesh, where their cost grows more
/// slowly.
bool too_many_segments(const deck::Description& deck, const std::vector<ThinWire>& wires);

/// What reaches an absorbing face goes on through it, and the modes of a wave port know only the mesh.
bool leaves_mesh(const deck::Description& deck, const ThinWire& wire);

/// A port or a load that is slanted, or is a line that touches a thin wire, is a piece of wire itself. This
/// runs from its negative end to its positive one, and is as thick as the thinnest wire that it touches.
std::optional<Rod> gap_as_wire(const deck::Gap& gap, const std::vector<ThinWire>& wires,
                               const std::vector<Part>& parts);

/// Whether a solid may reach into a cube round some point of a rod's axis, which extends `margin` each way.
bool comes_near(const geometry::Solid& solid, const Rod& rod, double margin);

/// In the background, at the highest frequency.
double shortest_wavelength(const deck::Description& deck);

}  // namespace oth::model
