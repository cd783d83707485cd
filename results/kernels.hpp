#pragma once

#include "physics/interface_view.hpp"
#include "results/field_view.hpp"

namespace oth::analysis {

/// E on an edge, or H on a face.
struct Sample {
  bool magnetic = false;
  model::Edge where;
};

struct ReadSamples {
  static constexpr const char* name = "ReadSamples";
  static constexpr int bytes = 5 * sizeof(Complex);
  FieldView field;
  const Sample* samples;
  Complex* values;

  OTH_HD void operator()(Index i) const {
    values[i] = field.value(samples[i].magnetic, samples[i].where.axis, samples[i].where.at);
  }
};

/// Three components for each node.
struct ReadNodes {
  static constexpr const char* name = "ReadNodes";
  static constexpr int bytes = 4 * sizeof(Complex);
  FieldView field;
  Box nodes;
  bool magnetic;
  Complex* values;

  OTH_HD void operator()(Index i) const {
    values[i] = field.at_node(magnetic, static_cast<int>(i % 3), model::nth_site(nodes, i / 3));
  }
};

/// The edges of one direction in one side of a closed surface. Each is paired with the face half a cell
/// inside, which makes the grid's theorems of Poynting and of equivalence exact.
struct Side {
  Box edges;
  int normal;
  int tangent;
  /// 1 if the side faces towards rising coordinates, else 0.
  int end;

  OTH_HD int other() const { return 3 - normal - tangent; }
  OTH_HD Point3 inner_face(Point3 edge) const {
    edge[normal] -= end;
    return edge;
  }
  /// Negative if the outward normal, E and H are a left-handed set.
  OTH_HD double signed_area(double area) const {
    return (tangent == (normal + 1) % 3) == (end == 1) ? area : -area;
  }
  OTH_HD double area(const model::GridView& grid, const Point3& edge) const {
    return signed_area(grid.axes[tangent].widths[edge[tangent]].re *
                       grid.axes[other()].dual_widths[edge[other()]].re);
  }
};

struct OutwardPower {
  static constexpr const char* name = "OutwardPower";
  static constexpr int bytes = 4 * sizeof(Complex);
  FieldView field;
  Side side;

  OTH_HD double operator()(Index i) const {
    const Point3 edge = model::nth_site(side.edges, i);
    return side.area(field.grid, edge) *
           (field.e(side.tangent, edge) * conj(field.h(side.other(), side.inner_face(edge)))).re / 2;
  }
};

/// Watts per cubic metre and squared field that one substance takes from a mixture.
struct LossShare {
  int substance = -1;
  double coefficient = 0;
};

/// The guide behind a wave port, whose heat is that of waves that have left the model.
struct BehindPort {
  /// Its nodes, with the upper corner included.
  Box nodes;
  int axis;
  int plane;
  /// Of the volume round a site in the port's plane.
  double share_in_front;

  OTH_HD double share_outside(bool magnetic, int component, const Point3& at) const {
    for (int a = 0; a < 3; ++a) {
      if (at[a] < nodes.low[a] || at[a] + ((a == component) != magnetic) > nodes.high[a]) return 1;
    }
    return at[axis] == plane && (axis == component) == magnetic ? share_in_front : 0;
  }
};

struct HeatInSubstance {
  static constexpr const char* name = "HeatInSubstance";
  static constexpr int bytes = sizeof(Complex) + sizeof(MaterialId);
  FieldView field;
  Box sites;
  bool magnetic;
  int component;
  int substance;
  /// `shares_per_id` for each id.
  const LossShare* shares;
  int shares_per_id;
  const BehindPort* guides;
  int guide_count;

  OTH_HD double operator()(Index i) const {
    const Point3 at = model::nth_site(sites, i);
    const MaterialId id = (magnetic ? field.ids.faces : field.ids.edges)[field.grid.index(component, at)];
    double heat = 0;
    for (int n = 0; n < shares_per_id; ++n) {
      const LossShare& share = shares[Index{id} * shares_per_id + n];
      if (share.substance == substance) heat += share.coefficient;
    }
    if (heat == 0) return 0;
    double counted = 1;
    for (int n = 0; n < guide_count && counted == 1; ++n)
      counted = guides[n].share_outside(magnetic, component, at);
    heat *= counted;
    for (int a = 0; a < 3; ++a) {
      heat *=
          ((a == component) == magnetic ? field.grid.axes[a].dual_widths : field.grid.axes[a].widths)[at[a]]
              .re;
    }
    return heat * abs2(field.value(magnetic, component, at));
  }
};

/// The cells of oblique interfaces, and the part of their edges that a power balance counts.
struct EnclosedInterfaces {
  FieldView field;
  oth::kernels::RowList cells;
  /// By component, on all ranks.
  std::array<Box, 3> enclosed;
  const BehindPort* guides;
  int guide_count;
  /// 1 / (2 k eta0).
  double scale;

  struct Reading {
    /// What the row reads, times the conjugate of what it reads from the edges that count.
    Complex product;
    bool touches_guide = false;
  };

  OTH_HD Reading read(Index row) const {
    const model::InterfaceView view{field.grid, cells};
    Complex all;
    Complex inner;
    bool touches_guide = false;
    for (int number = 0; number < cells.taps; ++number) {
      const model::InterfaceView::Tap tap = view.tap(row, number);
      if (tap.weight == 0) continue;
      const Point3 at = field.grid.locate(tap.component, tap.at).at;
      double counted = 1;
      for (int n = 0; n < guide_count && counted == 1; ++n)
        counted = guides[n].share_outside(false, tap.component, at);
      const Complex value = tap.weight * field.e(tap.component, tap.at);
      touches_guide |= counted < 1;
      all += value;
      if (enclosed[tap.component].contains(at)) inner += counted * value;
    }
    return {all * conj(inner), touches_guide};
  }
};

/// The cells take back part of the heat that their edges' mean permittivity gives. Each shares that among the
/// substances in proportion to their own loss.
struct HeatInInterfaces {
  static constexpr const char* name = "HeatInInterfaces";
  static constexpr int bytes = 28 * sizeof(Complex);
  EnclosedInterfaces all;
  int substance;
  const LossShare* shares;
  int shares_per_id;

  OTH_HD double operator()(Index row) const {
    const model::InterfaceView view{all.field.grid, all.cells};
    double sum = 0;
    double own = 0;
    for (int number = 0; number < all.cells.taps; ++number) {
      const model::InterfaceView::Tap tap = view.tap(row, number);
      if (tap.weight == 0) continue;
      const MaterialId id = all.field.ids.edges[view.grid.locate(tap.component, tap.at).index];
      for (int n = 0; n < shares_per_id; ++n) {
        const LossShare& share = shares[Index{id} * shares_per_id + n];
        sum += abs2(tap.weight) * share.coefficient;
        if (share.substance == substance) own += abs2(tap.weight) * share.coefficient;
      }
    }
    return own == 0 ? 0 : -all.scale * all.cells.rows[row].contrast.im * own / sum * all.read(row).product.re;
  }
};

/// A cell whose edges lie on both sides of the surface carries some power across it.
struct PowerThroughInterfaces {
  static constexpr const char* name = "PowerThroughInterfaces";
  static constexpr int bytes = 28 * sizeof(Complex);
  EnclosedInterfaces all;

  OTH_HD double operator()(Index row) const {
    const EnclosedInterfaces::Reading reading = all.read(row);
    return reading.touches_guide ? 0 : -all.scale * all.cells.rows[row].contrast.re * reading.product.im;
  }
};

/// Adds up, along one row of a plane of nodes, the energy of the field's change from the plane before. The
/// tangential E and the normal H are taken, since they do not jump at a face that lies in the plane.
struct VariationInRow {
  static constexpr const char* name = "VariationInRow";
  static constexpr int bytes = 8192;
  FieldView field;
  Box nodes;
  int axis;
  /// By edge id: the permittivity's magnitude, or 0 in metal.
  const double* weights;
  double impedance;
  /// By row, with the planes varying fastest.
  double* sums;

  OTH_HD void operator()(Index i) const {
    const int across = (axis + 1) % 3;
    const int along = (axis + 2) % 3;
    Point3 at = nodes.low;
    at[axis] += static_cast<int>(i % nodes.size(axis));
    at[across] += static_cast<int>(i / nodes.size(axis));
    double sum = 0;
    for (; at[along] < nodes.high[along]; ++at[along]) {
      Point3 before = at;
      --before[axis];
      double energy = impedance * impedance * abs2(field.h(axis, at) - field.h(axis, before));
      for (int turn = 1; turn < 3; ++turn) {
        const int c = (axis + turn) % 3;
        energy += weight_between(c, at, before) * abs2(field.e(c, at) - field.e(c, before));
      }
      sum += energy * field.grid.axes[along].widths[at[along]].re;
    }
    sums[i] = sum * field.grid.axes[across].widths[at[across]].re;
  }

 private:
  OTH_HD double weight_between(int c, const Point3& a, const Point3& b) const {
    const double first = weights[field.ids.edges[field.grid.locate(c, a).index]];
    const double second = weights[field.ids.edges[field.grid.locate(c, b).index]];
    return first == 0 || (second != 0 && second < first) ? second : first;
  }
};

/// Writes E and H times their signed area as [row][column][end][E, H], rows running along `row_axis`.
struct GatherSide {
  static constexpr const char* name = "GatherSide";
  static constexpr int bytes = 6 * sizeof(Complex);
  FieldView field;
  Side side;
  int row_axis;
  /// OpenFDTD's way: `side.edges` are cells, each with the mean of its four nodes.
  bool from_nodes;
  /// The guides of wave ports, which do not radiate.
  const Box* openings;
  int opening_count;
  Complex* values;

  OTH_HD void operator()(Index i) const {
    const Point3 at = model::nth_site(side.edges, i);
    for (int n = 0; n < opening_count; ++n) {
      const auto within = [&](int a) {
        return at[a] >= openings[n].low[a] && at[a] + (a == side.tangent) <= openings[n].high[a];
      };
      if (within(side.tangent) && within(side.other())) return;
    }
    const int column_axis = 3 - side.normal - row_axis;
    const Index place = Index{at[row_axis] - side.edges.low[row_axis]} * side.edges.size(column_axis) +
                        (at[column_axis] - side.edges.low[column_axis]);
    for (int magnetic = 0; magnetic < 2; ++magnetic) {
      const int c = magnetic ? side.other() : side.tangent;
      values[4 * place + 2 * side.end + magnetic] =
          from_nodes
              ? cell_integral(magnetic, c, at, column_axis)
              : side.area(field.grid, at) * field.value(magnetic, c, magnetic ? side.inner_face(at) : at);
    }
  }

 private:
  OTH_HD Complex cell_integral(bool magnetic, int c, const Point3& cell, int column_axis) const {
    Complex sum;
    for (int corner = 0; corner < 4; ++corner) {
      Point3 node = cell;
      node[row_axis] += corner % 2;
      node[column_axis] += corner / 2;
      sum += field.at_node(magnetic, c, node);
    }
    return sum * side.signed_area(field.grid.axes[row_axis].widths[cell[row_axis]].re *
                                  field.grid.axes[column_axis].widths[cell[column_axis]].re / 4);
  }
};

OTH_HD Complex unit_phasor(double angle) { return {std::cos(angle), std::sin(angle)}; }

/// The matrix exp(j wavenumbers[row] positions[column]).
struct FillPhases {
  static constexpr const char* name = "FillPhases";
  static constexpr int bytes = sizeof(Complex);
  const double* wavenumbers;
  const double* positions;
  int columns;
  Complex* phases;

  OTH_HD void operator()(Index i) const {
    phases[i] = unit_phasor(wavenumbers[i / columns] * positions[i % columns]);
  }
};

/// A wavevector of the far field, and the row of the half-transformed sides that belongs to it.
struct Ray {
  std::array<double, 3> wavevector;
  int row;
  int result;
};

/// Finishes the transform of two opposite sides, and adds it to the integrals of n x H and of E x n.
struct SumAlongColumns {
  static constexpr const char* name = "SumAlongColumns";
  static constexpr int bytes = 4096;
  const Ray* rays;
  int first_row;
  const Complex* rows;
  const double* positions;
  int columns;
  int column_axis;
  Side side;
  /// Along the normal, by end: where the magnetic and where the electric current lies.
  std::array<double, 4> planes;
  /// Six for each result: the electric current, then the magnetic.
  Complex* integrals;

  OTH_HD void operator()(Index i) const {
    const Ray ray = rays[i];
    const Complex* values = rows + Index{4} * columns * (ray.row - first_row);
    std::array<Complex, 4> sums{};
    for (int column = 0; column < columns; ++column) {
      const Complex phase = unit_phasor(ray.wavevector[column_axis] * positions[column]);
      for (int n = 0; n < 4; ++n) sums[n] = multiply_add(phase, values[4 * column + n], sums[n]);
    }
    for (int n = 0; n < 4; ++n) sums[n] *= unit_phasor(ray.wavevector[side.normal] * planes[n]);
    integrals[Index{6} * ray.result + side.tangent] -= sums[1] + sums[3];
    integrals[Index{6} * ray.result + 3 + side.other()] -= sums[0] + sums[2];
  }
};

/// As SumAlongColumns, for the two polarisations of plane waves in layers.
struct SumInLayers {
  static constexpr const char* name = "SumInLayers";
  static constexpr int bytes = 8192;
  const Ray* rays;
  int first_row;
  /// Of a side that cuts the layers, each ray has four: by polarisation, made for E and then for H.
  const Complex* rows;
  const double* positions;
  int columns;
  int column_axis;
  Side side;
  std::array<double, 4> planes;
  /// Only for a side along the layers: the rows of the waves' profiles, the wave of each result, and what
  /// `planes` are as places in a row.
  const Complex* profiles;
  int profile_length;
  const int* waves;
  std::array<int, 4> places;
  /// Twelve for each result: by polarisation, the electric current and then the magnetic.
  Complex* integrals;

  OTH_HD void operator()(Index i) const {
    const Ray ray = rays[i];
    const Index width = Index{4} * columns;
    const Index row_step = profiles ? 0 : width;
    const Complex* values = rows + (profiles ? width : 4 * width) * (ray.row - first_row);
    std::array<Complex, 8> sums{};
    for (int column = 0; column < columns; ++column) {
      const Complex phase = unit_phasor(ray.wavevector[column_axis] * positions[column]);
      for (int n = 0; n < 8; ++n)
        sums[n] = multiply_add(phase, values[row_of(n) * row_step + 4 * column + n % 4], sums[n]);
    }
    for (int n = 0; n < 8; ++n) {
      const Complex factor =
          profiles ? profiles[(Index{4} * waves[ray.result] + row_of(n)) * profile_length + places[n % 4]]
                   : unit_phasor(ray.wavevector[side.normal] * planes[n % 4]);
      integrals[Index{12} * ray.result + 6 * (n / 4) + (n % 2 == 1 ? side.tangent : 3 + side.other())] -=
          factor * sums[n];
    }
  }

 private:
  /// Sums are by polarisation, end, and E or H. Rows leave out the end.
  OTH_HD static int row_of(int sum) { return 2 * (sum / 4) + sum % 2; }
};

}  // namespace oth::analysis
