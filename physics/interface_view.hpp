#pragma once

#include "operators/stencil_kernels.hpp"
#include "physics/grid_view.hpp"

namespace oth::model {

/// The cells whose edges oblique interfaces couple, for kernels, in the user's axes.
struct InterfaceView {
  struct Tap {
    int component;
    /// It may lie one past the end of a periodic axis.
    Point3 at;
    /// On E. It is zero for an edge that takes no part.
    Complex weight;
  };

  GridView grid;
  oth::kernels::RowList cells;

  OTH_HD Tap tap(Index row, int number) const {
    const oth::kernels::StencilRow::Edge edge = cells.rows[row].edge(number);
    Tap found{grid.order[edge.component], {}, cells.weight(row, number)};
    for (int rank = 0; rank < 3; ++rank)
      found.at[grid.order[rank]] = edge.site[rank] + grid.axes[grid.order[rank]].first;
    found.weight *= grid.edge_scale(found.component, found.at);
    return found;
  }

  /// What a cell's row reads from anything that has `e(component, at)`.
  template <class Field>
  OTH_HD Complex read(Index row, const Field& field) const {
    Complex sum;
    for (int number = 0; number < cells.taps; ++number) {
      const Tap own = tap(row, number);
      if (own.weight != 0) sum = multiply_add(own.weight, field.e(own.component, own.at), sum);
    }
    return sum;
  }
};

}  // namespace oth::model
