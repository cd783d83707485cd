#include "operators/grid.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace oth {
namespace {

Complex pml_stretch(const AxisMesh& mesh, const std::array<Complex, 2>& wavenumbers, double position) {
  Complex stretch = 1;
  for (int end = 0; end < 2; ++end) {
    const int cells = mesh.pml_cells(end);
    if (cells == 0) continue;
    const double outer = end == 0 ? mesh.nodes.front() : mesh.nodes.back();
    const double inner = mesh.nodes[end == 0 ? cells : mesh.cells() - cells];
    const double depth = (position - inner) / (outer - inner) - mesh.pml.delay / cells;
    if (depth <= 1e-12) continue;
    const double loss =
        (mesh.pml.order + 1) * std::log(1 / mesh.pml.reflection) / (2 * std::abs(outer - inner));
    stretch -= Complex{0, loss * std::pow(depth, mesh.pml.order)} / wavenumbers[end];
  }
  return stretch;
}

FieldLayout layout_with_extent(const Point3& extent) {
  // Offsets within a plane are 32-bit; only the index of a plane is 64-bit.
  if (Index{3} * extent[0] * extent[1] > std::numeric_limits<int>::max() / 2) {
    throw std::length_error("a plane of the grid has over 357 million cells");
  }
  return {{{0, 0, 0}, extent}};
}

}  // namespace

double AxisMesh::dual_width(int node) const {
  const double wrapped_below = periodic() ? width(cells() - 1) : 0;
  const double wrapped_above = periodic() ? width(0) : 0;
  return ((node > 0 ? width(node - 1) : wrapped_below) + (node < cells() ? width(node) : wrapped_above)) / 2;
}

AxisMesh make_axis_mesh(std::vector<double> lines, std::array<Boundary, 2> ends, const PmlProfile& pml) {
  if (lines.size() < 2 || std::ranges::adjacent_find(lines, std::greater_equal{}) != lines.end()) {
    throw std::invalid_argument("an axis needs two or more increasing mesh lines");
  }
  if ((ends[0] == Boundary::periodic) != (ends[1] == Boundary::periodic)) {
    throw std::invalid_argument("an axis is periodic at both ends or at neither");
  }
  AxisMesh mesh{{}, ends, pml};
  const double first = lines[1] - lines[0];
  const double last = lines.back() - lines[lines.size() - 2];
  for (int i = mesh.pml_cells(0); i > 0; --i) mesh.nodes.push_back(lines.front() - i * first);
  mesh.nodes.insert(mesh.nodes.end(), lines.begin(), lines.end());
  for (int i = 1; i <= mesh.pml_cells(1); ++i) mesh.nodes.push_back(lines.back() + i * last);
  return mesh;
}

Axis make_axis(const AxisMesh& mesh, std::array<Complex, 2> wavenumbers, Complex phase) {
  Axis axis{mesh, {}, {}, mesh.periodic() ? phase : 1};
  for (int cell = 0; cell < mesh.cells(); ++cell) {
    const double centre = (mesh.nodes[cell] + mesh.nodes[cell + 1]) / 2;
    axis.widths.push_back(mesh.width(cell) * pml_stretch(mesh, wavenumbers, centre));
  }
  for (int node = 0; node < mesh.sites(); ++node) {
    axis.dual_widths.push_back(mesh.dual_width(node) * pml_stretch(mesh, wavenumbers, mesh.nodes[node]));
  }
  if (mesh.ends[0] == Boundary::mur) axis.dual_widths.front() -= Complex{0, 1} / wavenumbers[0];
  if (mesh.ends[1] == Boundary::mur) axis.dual_widths.back() -= Complex{0, 1} / wavenumbers[1];
  return axis;
}

FieldLayout Grid::layout() const {
  return layout_with_extent({axes[0].mesh.sites(), axes[1].mesh.sites(), axes[2].mesh.sites()});
}

FieldLayout layout_of(const std::array<AxisMesh, 3>& meshes) {
  return layout_with_extent({meshes[0].sites(), meshes[1].sites(), meshes[2].sites()});
}

bool Grid::symmetric() const {
  return std::ranges::all_of(axes, [](const Axis& axis) { return std::abs(axis.phase.im) < 1e-14; });
}

bool Grid::has_phases_of(const Grid& other) const {
  return std::ranges::equal(axes, other.axes, {}, &Axis::phase, &Axis::phase);
}

Grid Grid::at_opposite_phase() const {
  Grid opposite = *this;
  for (Axis& axis : opposite.axes) axis.phase = conj(axis.phase);
  return opposite;
}

Complex Grid::edge_scale(int component, const Point3& site) const {
  Complex root = 1;
  for (int a = 0; a < 3; ++a)
    root *= square_root(a == component ? axes[a].widths[site[a]] : axes[a].dual_widths[site[a]]);
  return root;
}

}  // namespace oth
