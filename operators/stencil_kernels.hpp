#pragma once

#include "operators/layout.hpp"
#include "operators/sparse_kernels.hpp"

namespace oth::kernels {

/// A term -X b^T b of A, where the row b weighs the four edges of a face or the twelve of a cell.
struct StencilRow {
  static constexpr int cell = 3;
  /// The rows of a list never have one edge in the same one of these slots.
  static constexpr int slots = 4;

  struct Edge {
    int component;
    /// It may lie one past the end of a periodic axis.
    Point3 site;
  };

  /// Its lowest corner.
  Point3 site;
  /// Of a face, or else `cell`.
  int normal;
  /// X.
  Complex contrast;
  /// A face's row is this times its curl.
  double scale;

  OTH_HD Edge edge(int tap) const {
    const int component = normal == cell ? tap / slots : (normal + 1 + tap / 2) % 3;
    Edge found{component, site};
    OTH_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int bit = normal == cell && axis != (component + 1) % 3 ? tap / 2 : tap;
      if (axis != component && axis != normal) found.site[axis] += bit % 2;
    }
    return found;
  }
};

/// The field that rows act on. Their edges may lie in its upper ghost plane.
struct RowFrame {
  FieldLayout layout;
  /// Of the whole grid.
  Point3 sites;
  std::array<Complex, 3> phases;
  /// If `limited`, a row counts only if its edges lie within these nodes.
  bool limited = false;
  Box nodes;
  /// If given, the rows act on the field times these.
  const Complex* scales = nullptr;

  OTH_HD Point3 wrapped(Point3 site) const {
    OTH_UNROLL
    for (int axis = 0; axis < 3; ++axis) site[axis] = site[axis] == sites[axis] ? 0 : site[axis];
    return site;
  }

  OTH_HD Index index(const StencilRow::Edge& edge) const {
    const Point3 site = wrapped(edge.site);
    return layout.index(edge.component, {site[0], site[1], edge.site[2]});
  }

  /// The field on an edge over that which is stored for it.
  OTH_HD Complex phase(const StencilRow::Edge& edge) const {
    Complex product = 1;
    OTH_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (edge.site[axis] == sites[axis]) product *= phases[axis];
    }
    return product;
  }

  OTH_HD Complex scaled(Complex weight, Index edge) const {
    return scales != nullptr ? scales[edge] * weight : weight;
  }
};

/// A list of faces, or of cells.
struct RowList {
  const StencilRow* rows;
  /// Without a Floquet phase. Those that are zero stand for no edge.
  const Complex* weights;
  int taps;

  OTH_HD Complex weight(Index row, int tap) const { return weights[row * taps + tap]; }

  OTH_HD bool counts(Index row, const RowFrame& frame) const {
    for (int tap = 0; frame.limited && tap < taps; ++tap) {
      const StencilRow::Edge edge = rows[row].edge(tap);
      if (weight(row, tap) != 0 && !lies_within(frame.nodes, edge.component, frame.wrapped(edge.site)))
        return false;
    }
    return true;
  }

  OTH_HD Complex read(Index row, const RowFrame& frame, const Complex* field, EdgeMask mask = {}) const {
    Complex sum;
    for (int tap = 0; tap < taps; ++tap) {
      const StencilRow::Edge edge = rows[row].edge(tap);
      const Index i = frame.index(edge);
      if (weight(row, tap) != 0 && mask.includes(i))
        sum = multiply_add(frame.scaled(weight(row, tap), i) * frame.phase(edge), field[i], sum);
    }
    return sum;
  }
};

/// A factor, and the power of X that goes with it: -1, 0 or 1.
struct RowFactor {
  double factor = 0;
  int power = 0;

  OTH_HD Complex of(const StencilRow& row) const {
    return power == 0 ? factor : factor * (power > 0 ? row.contrast : 1 / row.contrast);
  }
};

/// out = `of_values` values + `of_field` B field. A term with a factor of zero is not read.
struct ReadRows {
  static constexpr const char* name = "ReadRows";
  static constexpr int bytes = sizeof(StencilRow) + 10 * sizeof(Complex);
  RowList list;
  RowFrame frame;
  RowFactor of_values;
  const Complex* values;
  RowFactor of_field;
  const Complex* field;
  EdgeMask mask;
  Complex* out;

  OTH_HD void operator()(Index row) const {
    if (!list.counts(row, frame)) return;
    Complex sum;
    if (of_values.factor != 0) sum = of_values.of(list.rows[row]) * values[row];
    if (of_field.factor != 0) sum += of_field.of(list.rows[row]) * list.read(row, frame, field, mask);
    out[row] = sum;
  }
};

/// field += factor B^T values, on the edges in one slot.
struct SpreadRows {
  static constexpr const char* name = "SpreadRows";
  static constexpr int bytes = sizeof(StencilRow) + 4 * sizeof(Complex);
  RowList list;
  RowFrame frame;
  int slot;
  double factor;
  const Complex* values;
  Complex* field;

  OTH_HD void operator()(Index row) const {
    if (!list.counts(row, frame)) return;
    for (int tap = slot; tap < list.taps; tap += StencilRow::slots) {
      const StencilRow::Edge edge = list.rows[row].edge(tap);
      const Index i = frame.index(edge);
      if (list.weight(row, tap) != 0)
        field[i] += factor * frame.scaled(list.weight(row, tap), i) * conj(frame.phase(edge)) * values[row];
    }
  }
};

/// The widths of a grid, as kernels read them.
struct GridWidths {
  std::array<const Complex*, 3> cells, duals;
};

/// The sites along x that one thread searches. Whole lines would leave most of a GPU idle.
inline constexpr int searched_sites = 32;
OTH_HD int stretches_in_line(const Box& box) { return (box.size(0) + searched_sites - 1) / searched_sites; }

/// Takes one stretch of a line. Without `rows` it counts those that `Finder` finds, and with them it writes
/// them from the stretch's start on.
template <class Finder>
struct CollectRows {
  static constexpr const char* name = "CollectRows";
  static constexpr int bytes = 3 * sizeof(std::uint32_t);
  Finder finder;
  Box box;
  Index* starts;
  StencilRow* rows;
  Complex* weights;

  OTH_HD void operator()(Index stretch) const {
    if (rows != nullptr && starts[stretch] == starts[stretch + 1]) return;
    const Index line = stretch / stretches_in_line(box);
    Point3 site{box.low[0] + static_cast<int>(stretch % stretches_in_line(box)) * searched_sites,
                box.low[1] + static_cast<int>(line % box.size(1)),
                box.low[2] + static_cast<int>(line / box.size(1))};
    Index next = rows != nullptr ? starts[stretch] : 0;
    for (const int end = std::min(site[0] + searched_sites, box.high[0]); site[0] < end; ++site[0]) {
      for (int normal = Finder::first_normal; normal <= Finder::last_normal; ++normal) {
        StencilRow row{site, normal, {}, 1};
        if (!finder.may_have(row)) continue;
        std::array<Complex, Finder::taps> own;
        if (!finder.fill(row, own)) continue;
        if (rows != nullptr) {
          rows[next] = row;
          for (int tap = 0; tap < Finder::taps; ++tap) weights[next * Finder::taps + tap] = own[tap];
        }
        ++next;
      }
    }
    if (rows == nullptr) starts[stretch] = next;
  }
};

}  // namespace oth::kernels
