#pragma once

#include "operators/materials.hpp"
#include "operators/stencil_kernels.hpp"

namespace oth::kernels {

/// Finds the cells that oblique interfaces cross.
struct InterfaceFinder {
  static constexpr int first_normal = StencilRow::cell;
  static constexpr int last_normal = StencilRow::cell;
  static constexpr int taps = CellTerm::edges;

  RowFrame frame;
  Point3 cells;
  GridWidths widths;
  const MaterialId* edges;
  const Complex* permittivity;
  /// That of `fixed_edge` does not exist.
  const Interface* interfaces;
  double k2;

  OTH_HD bool may_have(const StencilRow& row) const {
    if (row.site[0] == cells[0] || row.site[1] == cells[1] || row.site[2] == cells[2]) return false;
    bool any = false;
    OTH_UNROLL
    for (int tap = 0; tap < taps; ++tap) any |= interfaces[id_of(row, tap)].exists();
    return any;
  }

  OTH_HD bool fill(StencilRow& row, std::array<Complex, taps>& weights) const {
    std::array<MaterialId, taps> ids{};
    for (int tap = 0; tap < taps; ++tap) ids[tap] = id_of(row, tap);
    const CellTerm term(
        [&](int tap) { return CellTerm::Edge{permittivity[ids[tap]], interfaces[ids[tap]]}; });
    for (int tap = 0; tap < taps; ++tap)
      weights[tap] = term.weights[tap] == 0 ? Complex{} : term.weights[tap] * root_of_volumes(row, tap);
    row.contrast = -k2 * term.strength;
    return term.strength != 0;
  }

 private:
  OTH_HD MaterialId id_of(const StencilRow& row, int tap) const { return edges[frame.index(row.edge(tap))]; }

  /// Of the cell's volume over the edge's.
  OTH_HD Complex root_of_volumes(const StencilRow& row, int tap) const {
    const StencilRow::Edge edge = row.edge(tap);
    const Point3 site = frame.wrapped(edge.site);
    Complex ratio = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != edge.component)
        ratio *= square_root(widths.cells[axis][row.site[axis]] / widths.duals[axis][site[axis]]);
    }
    return ratio;
  }
};

}  // namespace oth::kernels
