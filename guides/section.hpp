#pragma once

#include <array>
#include <complex>
#include <vector>

#include "raster/mixture.hpp"

namespace oth::model {

/// The cross section of a guide on its own two-dimensional Yee mesh, with axes u and v. Edges and faces are
/// numbered from their lowest node, u fastest, and the edges along v follow those along u.
struct GuideSection {
  using Value = std::complex<double>;

  /// By axis: of the cells, and round the nodes.
  std::array<std::vector<double>, 2> widths;
  std::array<std::vector<double>, 2> dual_widths;

  /// By transverse edge. `mu_across` is that of the transverse H which crosses it.
  std::vector<bool> free_edge;
  std::vector<Value> eps;
  std::vector<Value> mu_across;
  /// By node, for the edges along the guide.
  std::vector<bool> free_node;
  std::vector<Value> eps_along;
  /// By node, for the cell above it.
  std::vector<Value> mu_along;
  /// What cut cells, rims and the skin of metal make of those four, as factors.
  std::vector<double> eps_weight;
  std::vector<Value> mu_across_weight;
  std::vector<double> eps_along_weight;
  std::vector<Value> mu_along_weight;
  /// By transverse edge and then by node, with normals along u, v and the guide. Empty without oblique
  /// interfaces.
  std::vector<CellTerm::Edge> tensors;
  /// By node: its permittivity along whichever axis that is largest. Empty without anisotropy.
  std::vector<Value> eps_densest;
  /// By node: whether it lies in a PEC side of the rectangle, and whether the model has no wall there.
  std::vector<bool> in_side;
  std::vector<bool> in_open_side;
  /// By axis and end: whether that side is open anywhere, and whether its media then run on unchanged, as a
  /// substrate does and a neighbouring guide does not.
  std::array<std::array<bool, 2>, 2> open_side{};
  std::array<std::array<bool, 2>, 2> endless_side{};

  /// Modes are sought up to this index at least. Those of plasmonic metal exceed that of every material.
  double expected_index = 0;

  int nodes(int axis) const { return static_cast<int>(dual_widths[axis].size()); }
  int nodes() const { return nodes(0) * nodes(1); }
  int edges() const { return 2 * nodes(); }
  int stride(int axis) const { return axis == 0 ? 1 : nodes(0); }
  int coordinate(int node, int axis) const { return axis == 0 ? node % nodes(0) : node / nodes(0); }
  int axis_of(int edge) const { return edge / nodes(); }
  std::array<int, 2> ends(int edge) const { return {edge % nodes(), edge % nodes() + stride(axis_of(edge))}; }
  double length(int edge) const { return widths[axis_of(edge)][coordinate(edge % nodes(), axis_of(edge))]; }
  /// That an edge stands for.
  double area(int edge) const;
  /// Of the nodes along an axis, from the first.
  std::vector<double> positions(int axis) const;
  /// The line of nodes that lies next to a side, and the edges along it.
  int line_beside(int axis, int end) const { return end == 0 ? 1 : nodes(axis) - 2; }
  std::vector<int> edges_beside(int axis, int end) const;

  /// With the weights taken into the materials.
  GuideSection weighted() const;
  /// Of its dielectrics, and at least 1.
  double highest_index() const;
  bool magnetic() const;
  bool touches_open_side(int edge) const {
    return in_open_side[ends(edge)[0]] || in_open_side[ends(edge)[1]];
  }
  /// Whether real walls surround all of its field.
  bool closed() const;
  bool reaches_open_side() const;
  /// Apart from its sides. The metal must be perfect.
  bool holds_metal() const;
};

/// Fields by transverse edge, for a wave that runs forwards as exp(-j wavenumber s).
struct GuideMode {
  using Value = std::complex<double>;

  /// It leaves out the error of the mesh along the guide.
  Value wavenumber;
  std::vector<Value> e;
  /// H x s, which is parallel to E. The sum of e h area is 1.
  std::vector<Value> h;
  /// Whether another mode has the same wavenumber, so that only a convention tells them apart.
  bool has_twin = false;

  void scale(Value factor);
  bool propagates() const { return wavenumber.real() > -wavenumber.imag(); }
};

/// One line of nodes across a section, taken as a stack of layers that are infinitely wide.
struct Slice {
  /// The squared index of its slowest TE wave.
  double level = 0;
  bool uniform = true;
};

/// One for each node along `axis`. Metal and magnetism are ignored.
std::vector<Slice> slices(const GuideSection& section, int axis, double wavenumber);

/// The integral of conj(a) b over the section, for fields scaled to a norm of 1.
std::complex<double> likeness(const GuideSection& section, const GuideMode& a, const GuideMode& b);

/// Transverse E over H.
std::complex<double> wave_impedance(const GuideSection& section, const GuideMode& mode);

/// The share of the square of its transverse E that lies along u.
double share_along_u(const GuideSection& section, const GuideMode& mode);

/// The largest E that a side cuts off where the model has no wall, as a share of the largest anywhere.
double share_at_open_sides(const GuideSection& section, const GuideMode& mode, double wavenumber);

}  // namespace oth::model
