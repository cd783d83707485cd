#pragma once

#include <array>
#include <vector>

#include "operators/boundary.hpp"
#include "operators/layout.hpp"

namespace oth {

/// The stretch at depth t (0 to 1) into a layer of thickness L is 1 - j (order + 1) ln(1/reflection) t^order
/// / 2kL.
struct PmlProfile {
  int cells = 8;
  double order = 2;
  double reflection = 1e-5;
  /// Cells by which the profile is moved outwards. OpenFDTD's starts half a cell late.
  double delay = 0;
};

/// One axis of the mesh, for all frequencies.
struct AxisMesh {
  /// Increasing, in metres, with the PML's nodes included.
  std::vector<double> nodes;
  std::array<Boundary, 2> ends{Boundary::pml, Boundary::pml};
  PmlProfile pml;

  int cells() const { return static_cast<int>(nodes.size()) - 1; }
  bool periodic() const { return ends[0] == Boundary::periodic; }
  /// Positions stored along the axis: one per distinct node. Unless periodic, the last has no cell.
  int sites() const { return periodic() ? cells() : cells() + 1; }
  int pml_cells(int end) const { return ends[end] == Boundary::pml ? pml.cells : 0; }
  /// Whether tangential E vanishes at this end.
  bool has_wall(int end) const { return ends[end] == Boundary::pec || ends[end] == Boundary::pml; }
  bool is_wall(int node) const { return (node == 0 && has_wall(0)) || (node == cells() && has_wall(1)); }
  double width(int cell) const { return nodes[cell + 1] - nodes[cell]; }
  /// Between the centres of the cells on either side; half a cell at an end.
  double dual_width(int node) const;
};

/// Builds an axis from the user's mesh lines, adding cells as wide as the outermost at each PML end.
AxisMesh make_axis_mesh(std::vector<double> lines, std::array<Boundary, 2> ends, const PmlProfile& pml = {});

/// One axis at one frequency. Absorbing boundaries have become complex widths.
struct Axis {
  AxisMesh mesh;
  /// One per cell.
  std::vector<Complex> widths;
  /// One per site.
  std::vector<Complex> dual_widths;
  /// On a periodic axis, the field one period on divided by the field here. Its magnitude is 1.
  Complex phase = 1;
};

/// `wavenumbers` are those of the media that the low and the high end are to absorb.
Axis make_axis(const AxisMesh& mesh, std::array<Complex, 2> wavenumbers, Complex phase = 1);

/// The Yee grid. A field holds u = sqrt(edge volume) E, which makes the operator complex symmetric.
struct Grid {
  std::array<Axis, 3> axes;

  /// Of the whole grid. This rank's slab is that of the MaterialMap.
  FieldLayout layout() const;
  Point3 cells() const { return {axes[0].mesh.cells(), axes[1].mesh.cells(), axes[2].mesh.cells()}; }
  /// False under a Floquet phase other than 1 or -1.
  bool symmetric() const;
  bool has_phases_of(const Grid& other) const;
  /// The grid of the transposed operator.
  Grid at_opposite_phase() const;

  /// u / E on an edge: the root of its width along `component` times the roots of its two dual widths.
  Complex edge_scale(int component, const Point3& site) const;
};

FieldLayout layout_of(const std::array<AxisMesh, 3>& meshes);

}  // namespace oth
