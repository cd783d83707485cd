#pragma once

#include <compare>

#include "operators/layout.hpp"

// Between an edge (c, x, y, z) and an edge (c', x', y', z'), with F and B the forward and backward transforms
// and g the modal response of plane (c, z) to plane (c', z'):
//   G = sum over m of Bx[x, m] Fx[m, x'] (sum over n of By[y, n] Fy[n, y'] g[n, m]).
// The inner sum is shared by all edges of a line along x. The edges that a row of B has on one line are a
// piece.

namespace oth::kernels {

struct EdgeLine {
  int z, component, y;

  friend auto operator<=>(const EdgeLine&, const EdgeLine&) = default;
  bool shares_plane(const EdgeLine& other) const { return z == other.z && component == other.component; }
};

struct BlockTap {
  Complex left, right;
  int x;
};

struct BlockPiece {
  int row, line, first_tap;
  int taps = 0;
  /// Its place when the pieces are sorted by line.
  int column = 0;
};

/// Takes all the pieces through Fx, and some of them through Bx.
struct GatherTransforms {
  static constexpr const char* name = "GatherTransforms";
  static constexpr int bytes = 4 * sizeof(Complex);
  const BlockPiece* pieces;
  const BlockTap* taps;
  const EdgeLine* lines;
  Index count, first_target, last_target;
  int x_modes, x_sites;
  std::array<const Complex*, 3> forward, backward;
  Complex* targets;
  Complex* columns;

  OTH_HD void operator()(Index i) const {
    const Index number = i / x_modes;
    const Index m = i % x_modes;
    const BlockPiece piece = pieces[number];
    const int component = lines[piece.line].component;
    Complex read;
    Complex driven;
    for (int n = piece.first_tap; n < piece.first_tap + piece.taps; ++n) {
      read = multiply_add(taps[n].right, backward[component][m * x_sites + taps[n].x], read);
      driven = multiply_add(taps[n].left, forward[component][taps[n].x * Index{x_modes} + m], driven);
    }
    if (number >= first_target && number < last_target) targets[i - first_target * x_modes] = read;
    columns[m * count + piece.column] = driven;
  }
};

/// The inner sum, from one source line to every line.
struct SumOverYModes {
  static constexpr const char* name = "SumOverYModes";
  static constexpr int bytes = sizeof(Complex);
  const EdgeLine* lines;
  int x_modes, y_modes, y_sites, low, planes;
  /// The source line's column of Fy.
  const Complex* forward;
  std::array<const Complex*, 3> backward, response;
  Complex* sums;

  OTH_HD void operator()(Index i) const {
    const EdgeLine line = lines[i / x_modes];
    const Complex* row = backward[line.component] + Index{line.y} * y_modes;
    const Complex* g = response[line.component] + Index{line.z - low} * x_modes + i % x_modes;
    Complex sum;
    for (Index n = 0; n < y_modes; ++n)
      sum = multiply_add(row[n] * forward[n * y_sites], g[n * planes * x_modes], sum);
    sums[i] = sum;
  }
};

/// Adds up each row's pieces, times their lines' sums.
struct WeighRows {
  static constexpr const char* name = "WeighRows";
  static constexpr int bytes = 2 * sizeof(Complex);
  const BlockPiece* pieces;
  /// From the first row of `targets` on.
  const int* row_starts;
  int x_modes;
  const Complex* targets;
  const Complex* sums;
  Complex* weighed;

  OTH_HD void operator()(Index i) const {
    const Index m = i % x_modes;
    Complex sum;
    for (Index n = row_starts[i / x_modes]; n < row_starts[i / x_modes + 1]; ++n)
      sum = multiply_add(targets[(n - row_starts[0]) * x_modes + m],
                         sums[Index{pieces[n].line} * x_modes + m], sum);
    weighed[i] = sum;
  }
};

/// Takes the fields of one line's pieces from the columns of their rows.
struct SubtractPieces {
  static constexpr const char* name = "SubtractPieces";
  static constexpr int bytes = 3 * sizeof(Complex);
  const int* columns;
  int width, order;
  const Complex* fields;
  Complex* matrix;
  OTH_HD void operator()(Index i) const { matrix[i / width * order + columns[i % width]] -= fields[i]; }
};

struct BlockEntry {
  Complex value;
  Index place;
};

struct SetEntries {
  static constexpr const char* name = "SetEntries";
  static constexpr int bytes = sizeof(BlockEntry) + sizeof(Complex);
  const BlockEntry* entries;
  Complex* matrix;
  OTH_HD void operator()(Index i) const { matrix[entries[i].place] = entries[i].value; }
};

struct GatherRows {
  static constexpr const char* name = "GatherRows";
  static constexpr int bytes = 3 * sizeof(Complex);
  const Index* positions;
  const Complex* vector;
  Complex* packed;
  OTH_HD void operator()(Index i) const { packed[i] = vector[positions[i]]; }
};

struct ScatterRows {
  static constexpr const char* name = "ScatterRows";
  static constexpr int bytes = 3 * sizeof(Complex);
  const Index* positions;
  const Complex* packed;
  Complex* vector;
  OTH_HD void operator()(Index i) const { vector[positions[i]] = packed[i]; }
};

}  // namespace oth::kernels
