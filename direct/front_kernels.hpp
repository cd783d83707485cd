#pragma once

#include "blas/batch.hpp"
#include "direct/fronts.hpp"

namespace oth::kernels {

/// The pivots that are eliminated one by one. Products do the rest.
inline constexpr int pivot_block = Downdate::rows_in_place;

/// The rows from `low` up to `high` of each panel in a batch, as far as it has them.
struct PanelRows {
  const Front* fronts;
  Complex* panels;
  int low, high;

  struct Corner {
    /// The first entry on the diagonal.
    Complex* data;
    Index stride;
    int rows;
    int order;
  };

  OTH_HD Corner corner(int matrix) const {
    const Front& front = fronts[matrix];
    const Index stride = front.panel_width();
    return {panels + front.panel + low * (stride + 1), stride, std::min(high, front.pivots) - low,
            front.order()};
  }
};

/// What the threads that invert a block of pivots pass to each other.
template <int side>
struct PivotExchange {
  /// In turn, so that one can be written while the other is still read.
  Complex rows[2][side];
  Complex diagonal[side];
};

/// Replaces a diagonal block L L^T by -L^-T. Each thread of the team keeps every so many rows and columns,
/// which on a GPU fit in its registers. The lower triangle gathers L^-1 while the upper one is eliminated.
template <class Team>
OTH_HD void invert_pivot_block(const PanelRows::Corner& block, PivotExchange<Team::side>& shared,
                               const Team& team) {
  const int n = block.rows;
  const int down = team.count(n, Team::rows);
  const int across = team.count(n, Team::columns);
  Complex own[Team::side / Team::rows][Team::side / Team::columns];
  const auto for_own_rows = [&](const auto& visit) {
    OTH_UNROLL
    for (int i = 0; i < down; ++i) visit(team.row + i * Team::rows, own[i]);
  };
  const auto for_own_entries = [&](Complex* row, const auto& visit) {
    OTH_UNROLL
    for (int j = 0; j < across; ++j) visit(team.column + j * Team::columns, row[j]);
  };

  for_own_rows([&](int r, Complex* row) {
    for_own_entries(row, [&](int c, Complex& entry) {
      entry = c >= r && c < n ? block.data[r * block.stride + c] : Complex{};
    });
  });
  for (int p = 0; p < n; ++p) {
    Complex* const pivot_row = shared.rows[p % 2];
    for_own_rows([&](int r, Complex* row) {
      if (r != p) return;
      for_own_entries(row, [&](int c, const Complex& entry) {
        pivot_row[c] = entry;
        if (c == p) shared.diagonal[p] = entry;
      });
    });
    team.wait();
    const Complex inverse = -1 / pivot_row[p];
    for_own_rows([&](int r, Complex* row) {
      if (r <= p || r >= n) return;
      const Complex share = pivot_row[r] * inverse;
      for_own_entries(row, [&](int c, Complex& entry) {
        entry = c == p ? share : multiply_add(share, pivot_row[c], entry);
      });
    });
  }
  for_own_rows([&](int r, Complex* row) {
    if (r >= n) return;
    const Complex scale = -1 / square_root(shared.diagonal[r]);
    for_own_entries(row, [&](int c, const Complex& entry) {
      if (c < n) block.data[c * block.stride + r] = c < r ? scale * entry : c == r ? scale : Complex{};
    });
  });
}

/// Multiplies the rest of a pivot block's rows by its L^-1.
struct ScaleRows {
  static constexpr const char* name = "ScaleRows";
  PanelRows rows;

  struct Block : Downdate {
    Complex* out;
    OTH_HD static Complex start(int /*row*/, int /*column*/) { return {}; }
    OTH_HD void store(int row, int column, Complex value) const { out[row * stride + column] = value; }
  };

  OTH_HD Block block(int matrix) const {
    const PanelRows::Corner c = rows.corner(matrix);
    return {{c.data, c.data + c.rows, c.stride, c.rows, c.order, c.rows}, c.data + c.rows};
  }
};

/// Eliminates the finished rows from `done` up to `rows.low` from those that follow.
struct UpdateRows {
  static constexpr const char* name = "UpdateRows";
  PanelRows rows;
  int done;

  struct Block : Downdate {
    Complex* out;
    /// From this column on the finished rows are those of a lower triangle.
    int triangle;
    OTH_HD static bool needs_tile(int row, int column) { return column >= row; }
    OTH_HD int first_depth(int /*row*/, int column) const { return std::max(column - triangle, 0); }
    OTH_HD Complex start(int row, int column) const { return out[row * stride + column]; }
    OTH_HD void store(int row, int column, Complex value) const { out[row * stride + column] = value; }
  };

  OTH_HD Block block(int matrix) const {
    const PanelRows::Corner c = rows.corner(matrix);
    const int depth = rows.low - done;
    const Complex* const above = c.data - depth * c.stride;
    return {{above, above, c.stride, c.rows, c.order, depth}, c.data, c.order - depth};
  }
};

/// The part -L^-T W of each factor.
template <class Stored>
struct StoreMultipliers {
  static constexpr const char* name = "StoreMultipliers";
  const Front* fronts;
  const Complex* panels;
  Stored* factors;

  struct Block : Downdate {
    Front front;
    Stored* out;
    OTH_HD static int first_depth(int row, int /*column*/) { return row; }
    OTH_HD static Complex start(int /*row*/, int /*column*/) { return {}; }
    OTH_HD void store(int row, int column, Complex value) const {
      out[front.row_start(row) + column] = Stored(value);
    }
  };

  OTH_HD Block block(int matrix) const {
    const Front& front = fronts[matrix];
    const Complex* const panel = panels + front.panel;
    return {{panel + front.order(), panel + front.pivots, front.panel_width(), front.pivots, front.rim,
             front.pivots},
            front,
            factors + front.factor};
  }
};

/// The part L^-T of each factor.
template <class Stored>
struct StoreTriangles {
  static constexpr const char* name = "StoreTriangles";
  static constexpr int bytes = (sizeof(Complex) + sizeof(Stored)) / 2;
  const Front* fronts;
  const Complex* panels;
  Stored* factors;

  struct Block {
    int rows, columns;
    Front front;
    const Complex* inverse;
    Stored* out;
    OTH_HD void operator()(int row, int column) const {
      const int pivot = rows - 1 - column;
      if (pivot >= row)
        out[front.row_start(row) + column] = Stored(inverse[Index{pivot} * front.panel_width() + row]);
    }
  };

  OTH_HD Block block(int matrix) const {
    const Front& front = fronts[matrix];
    return {front.pivots, front.pivots, front, panels + front.panel + front.order(),
            factors + front.factor + front.rim};
  }
};

}  // namespace oth::kernels

namespace oth::cuda {

void invert_pivot_blocks(const Device& device, int matrices, int most_rows, const kernels::PanelRows& rows);

template <bool backward, class Stored>
void apply_factors(const Device& device, const FrontBatch& batch, const Stored* factors,
                   const FrontVectors& vectors);

}  // namespace oth::cuda
