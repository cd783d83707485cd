#pragma once

#include "operators/materials.hpp"
#include "operators/stencil_kernels.hpp"

// Kottke's average is eps = <eps> - s n n^T. The edges have <eps>, and each cell adds -s (b . E)^2, where
// b . E is the field along n. Each component of it is a mean of the cell's four edges, weighted by how far
// their two averages differ. So b sees nothing of a field along the interface, and s gives a field across it
// its true energy.

namespace oth::kernels {

/// Finds the cells that oblique interfaces cross.
struct InterfaceFinder {
  static constexpr int first_normal = StencilRow::cell;
  static constexpr int last_normal = StencilRow::cell;
  static constexpr int taps = 3 * StencilRow::slots;
  /// At contrasts beyond about 30 the term could take more from some field than its edges give.
  static constexpr double largest_share = 0.98;

  RowFrame frame;
  Point3 cells;
  GridWidths widths;
  const MaterialId* edges;
  const Complex* permittivity;
  const Interface* interfaces;
  double k2;

  OTH_HD bool may_have(const StencilRow& row) const {
    if (row.site[0] == cells[0] || row.site[1] == cells[1] || row.site[2] == cells[2]) return false;
    bool any = false;
    OTH_UNROLL
    for (int tap = 0; tap < taps; ++tap) any |= is_crossed(id_of(row, tap));
    return any;
  }

  OTH_HD bool fill(StencilRow& row, std::array<Complex, taps>& weights) const {
    std::array<double, 3> totals{};
    for (int tap = 0; tap < taps; ++tap)
      totals[tap / StencilRow::slots] += magnitude(excess(id_of(row, tap)));
    const std::array<double, 3> normal = normal_of(row);
    Complex surplus;
    Complex reading;
    double seen = 0;
    double demand = 0;
    for (int tap = 0; tap < taps; ++tap) {
      const MaterialId id = id_of(row, tap);
      const double n = normal[tap / StencilRow::slots];
      weights[tap] = {};
      if (excess(id) == 0 || n == 0) continue;
      const double b = n * magnitude(excess(id)) / totals[tap / StencilRow::slots];
      surplus += n * n * interfaces[id].mean_inverse * excess(id) / StencilRow::slots;
      reading += b * n * interfaces[id].mean_inverse;
      seen += b * n;
      demand += StencilRow::slots * b * b / magnitude(permittivity[id]);
      weights[tap] = b * root_of_volumes(row, tap);
    }
    if (reading == 0) return false;
    const Complex strength = surplus * seen * seen / (reading * reading);
    const double share = magnitude(strength) * demand;
    row.contrast = -k2 * strength * (share > largest_share ? largest_share / share : 1);
    return share > 1e-12;
  }

 private:
  OTH_HD MaterialId id_of(const StencilRow& row, int tap) const { return edges[frame.index(row.edge(tap))]; }
  OTH_HD bool is_crossed(MaterialId id) const { return id != fixed_edge && interfaces[id].exists(); }
  OTH_HD Complex excess(MaterialId id) const {
    return is_crossed(id) ? permittivity[id] * interfaces[id].mean_inverse - 1 : Complex{};
  }

  /// The mean of the edges' normals, whose signs are arbitrary.
  OTH_HD std::array<double, 3> normal_of(const StencilRow& row) const {
    std::array<double, 3> sum{};
    for (int tap = 0; tap < taps; ++tap) {
      const MaterialId id = id_of(row, tap);
      const std::array<double, 3>& own = interfaces[id].normal;
      const double along = sum[0] * own[0] + sum[1] * own[1] + sum[2] * own[2];
      for (int axis = 0; axis < 3; ++axis)
        sum[axis] += std::copysign(magnitude(excess(id)), along) * own[axis];
    }
    const double length = std::sqrt(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
    for (int axis = 0; axis < 3 && length > 0; ++axis) sum[axis] /= length;
    return sum;
  }

  /// Of the cell's volume over the edge's.
  OTH_HD Complex root_of_volumes(const StencilRow& row, int tap) const {
    const StencilRow::Edge edge = row.edge(tap);
    const Point3 site = frame.wrapped(edge.site);
    Complex root = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != edge.component)
        root *= square_root(widths.cells[axis][row.site[axis]]) / square_root(widths.duals[axis][site[axis]]);
    }
    return root;
  }
};

}  // namespace oth::kernels
