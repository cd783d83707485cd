#include "mesh/mesh.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "deck/conventions.hpp"

namespace oth::model {
namespace {

/// Rounding must not decide a tie.
bool nearer_to_upper(double position, double lower, double upper) {
  return position - (lower + upper) / 2 > 1e-9 * (upper - lower);
}

}  // namespace

Mesh::Mesh(const deck::Description& deck) {
  const PmlProfile pml{deck.pml.cells, deck.pml.order, deck.pml.reflection, conventions(deck).pml_offset};
  double narrowest = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    if (deck.mesh[axis].automatic()) throw std::logic_error("an automatic axis has not been meshed");
    lines[axis] = deck.mesh[axis].nodes();
    try {
      axes[axis] = make_axis_mesh(lines[axis], deck.boundary[axis], pml);
    } catch (const std::invalid_argument& error) {
      throw deck::DeckError(deck.mesh[axis].where, error.what());
    }
    for (int cell = 0; cell < cells(axis); ++cell) narrowest = std::min(narrowest, width(axis, cell));
  }
  tolerance_ = 1e-6 * narrowest;
}

std::array<AxisMesh, 3> Mesh::solver_axes() const {
  return {axes[user_axis(0)], axes[user_axis(1)], axes[user_axis(2)]};
}

bool Mesh::stores(const Point3& at) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] < first_site(axis) || at[axis] >= end_site(axis)) return false;
  }
  return true;
}

double Mesh::node_beyond(int axis, int i) const {
  const std::vector<double>& x = lines[axis];
  const int n = cells(axis);
  if (periodic(axis)) return i < 0 ? node(axis, i + n) - (x[n] - x[0]) : node(axis, i - n) + (x[n] - x[0]);
  return i < 0 ? x[0] + i * (x[1] - x[0]) : x[n] + (i - n) * (x[n] - x[n - 1]);
}

int Mesh::cell_at(int axis, double position) const {
  const auto above = std::ranges::upper_bound(lines[axis], position) - lines[axis].begin();
  return std::clamp(static_cast<int>(above) - 1, 0, cells(axis) - 1);
}

int Mesh::nearest_node(int axis, double position) const {
  const int cell = cell_at(axis, position);
  return cell + nearer_to_upper(position, lines[axis][cell], lines[axis][cell + 1]);
}

int Mesh::nearest_centre(int axis, double position) const {
  const int upper = nearest_node(axis, position);
  if (upper == 0 || upper == cells(axis)) return std::max(upper - 1, 0);
  return upper - 1 + nearer_to_upper(position, centre(axis, upper - 1), centre(axis, upper));
}

double Mesh::widest_cell(const Bounds& bounds) const {
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int last = cell_at(axis, bounds.high[axis]);
    for (int cell = cell_at(axis, bounds.low[axis]); cell <= last; ++cell) {
      widest = std::max(widest, width(axis, cell));
    }
  }
  return widest;
}

bool Mesh::in_pec_wall(const Edge& edge) const {
  for (const int axis : deck::axes_across(edge.axis)) {
    if (edge.at[axis] == 0 && end(axis, 0) == Boundary::pec) return true;
    if (edge.at[axis] == cells(axis) && end(axis, 1) == Boundary::pec) return true;
  }
  return false;
}

}  // namespace oth::model
