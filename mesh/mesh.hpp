#pragma once

#include <array>
#include <utility>
#include <vector>

#include "deck/description.hpp"
#include "operators/grid.hpp"

// From mesh/ to results/ an axis is the user's, and an index counts from the first mesh line, so it is
// negative in a low PML. Only `Slab` knows the solver's axes.
namespace oth::model {

using geometry::Bounds;
using geometry::Vec3;

/// The edge that leaves a node along `axis`, or the face with that normal whose lowest corner is the node.
struct Edge {
  int axis = 0;
  Point3 at{};
  auto operator<=>(const Edge&) const = default;
};

inline Point3 stepped(Point3 at, int axis, int by = 1) {
  at[axis] += by;
  return at;
}

/// The two along each of the axes across the face's normal, the lower first.
inline std::array<Edge, 4> edges_round(const Edge& face) {
  const auto [u, v] = geometry::axes_across(face.axis);
  return {{{u, face.at}, {u, stepped(face.at, v)}, {v, face.at}, {v, stepped(face.at, u)}}};
}

/// Among the sites of a box, x fastest.
inline Index site_number(const Box& box, const Point3& at) {
  return (Index{at[2] - box.low[2]} * box.size(1) + (at[1] - box.low[1])) * box.size(0) +
         (at[0] - box.low[0]);
}

template <class Visit>
void for_each_site(const Box& box, const Visit& visit) {
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      for (int x = box.low[0]; x < box.high[0]; ++x) visit(Point3{x, y, z});
    }
  }
}

struct Mesh {
  /// Without the PML.
  std::array<std::vector<double>, 3> lines;
  std::array<AxisMesh, 3> axes;
  /// The solver's z. Its x and y follow in cyclic order, which keeps the sign of the curl.
  int outermost = 2;
  /// Whether it is only a few planes of a model's mesh, so that bodies may well lie outside it.
  bool is_slice = false;

  explicit Mesh(const deck::Description& deck);
  int user_axis(int solver_axis) const { return (outermost + 1 + solver_axis) % 3; }
  int solver_axis(int axis) const { return (axis + 2 - outermost) % 3; }
  std::array<AxisMesh, 3> solver_axes() const;
  Point3 solver_site(const Point3& at) const {
    Point3 site{};
    for (int axis = 0; axis < 3; ++axis) site[solver_axis(axis)] = at[axis] - first_site(axis);
    return site;
  }

  int cells(int axis) const { return static_cast<int>(lines[axis].size()) - 1; }
  bool periodic(int axis) const { return axes[axis].periodic(); }
  Boundary end(int axis, int end) const { return axes[axis].ends[end]; }
  bool absorbs(int axis, int side) const {
    return end(axis, side) == Boundary::mur || end(axis, side) == Boundary::pml;
  }
  bool reflects(int axis, int side) const {
    return end(axis, side) == Boundary::pec || end(axis, side) == Boundary::pmc;
  }
  /// The indices that a field stores.
  int first_site(int axis) const { return -axes[axis].pml_cells(0); }
  int end_site(int axis) const { return first_site(axis) + axes[axis].sites(); }
  Box sites() const {
    return {{first_site(0), first_site(1), first_site(2)}, {end_site(0), end_site(1), end_site(2)}};
  }
  bool stores(const Point3& at) const;

  /// These go on past the ends: periodically, or in steps of the outermost cell.
  double node(int axis, int i) const {
    return i >= 0 && i <= cells(axis) ? lines[axis][i] : node_beyond(axis, i);
  }
  double centre(int axis, int i) const { return (node(axis, i) + node(axis, i + 1)) / 2; }
  double width(int axis, int i) const { return node(axis, i + 1) - node(axis, i); }
  double length(const Edge& edge) const { return width(edge.axis, edge.at[edge.axis]); }
  Vec3 position(const Point3& at) const { return {node(0, at[0]), node(1, at[1]), node(2, at[2])}; }

  Bounds bounds() const { return {position({0, 0, 0}), position({cells(0), cells(1), cells(2)})}; }
  /// Lengths that differ by less than this are equal.
  double tolerance() const { return tolerance_; }

  /// Ties go to the lower index.
  int nearest_node(int axis, double position) const;
  int nearest_centre(int axis, double position) const;
  /// The first or last cell for a position outside.
  int cell_at(int axis, double position) const;
  double width_at(int axis, double position) const { return width(axis, cell_at(axis, position)); }
  double widest_cell(const Bounds& bounds) const;

  /// The stored one of an edge's periodic images.
  Edge wrapped(Edge edge) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic(axis)) edge.at[axis] = (edge.at[axis] + cells(axis)) % cells(axis);
    }
    return edge;
  }
  bool in_pec_wall(const Edge& edge) const;

 private:
  double node_beyond(int axis, int i) const;

  double tolerance_ = 0;
};

}  // namespace oth::model
