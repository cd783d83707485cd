#pragma once

#include "operators/curl.hpp"
#include "reduced/structure_kernels.hpp"

// Metal that takes all but a share s of an edge or a face makes its X large. The local term gives such a row
// the metal's share 1 - s instead, which is what the metal's own wave operator lacks there. But then some
// currents add up to none: those round a face with only cut and metal edges, and those over a cell with only
// cut and metal faces. On these the system is Z alone, and they get back what their rows fell short of X.
// Without that a cut sphere takes four times the iterations of its staircase.

namespace oth::kernels {

/// X, bent so that its magnitude stays below `cap`.
OTH_HD Complex softened(Complex x, double cap) { return x / (1 + magnitude(x) / cap); }
/// 1 / (X - softened X).
OTH_HD Complex shortfall(Complex x, double cap) { return (cap + magnitude(x)) / (x * magnitude(x)); }

/// For the cut edges: k^2 eps of the medium that they are likely to lie in.
struct EdgeCap {
  /// Of the whole grid.
  const Layer* layers;
  double k2;
  /// |eps| of the commonest dielectric body, less that of its layer.
  double body;

  OTH_HD double operator()(int component, int plane) const {
    return k2 * std::fmax(magnitude(layers[plane].permittivity[Layer::part_of(component)]), body);
  }
};

/// The inverses of Z on the currents that add up to none: round a face, and over the cells above and below
/// it.
struct NullWeights {
  Complex loop;
  std::array<Complex, 2> cells;
};

/// The faces that differ, and the arrays round them.
struct CutFaces {
  RowList list;
  RowFrame frame;
  Curl curl;
  const Role* faces;
  /// A value for each cut face, and zero on the others.
  Complex* field;

  OTH_HD Site site_of(Index row) const {
    const Point3& at = list.rows[row].site;
    const Point3& low = frame.layout.box.low;
    return make_site(frame.layout.lattice(), at[0] - low[0], at[1] - low[1], at[2] - low[2]);
  }
  OTH_HD Index face_of(Index row) const {
    return frame.layout.index(list.rows[row].normal, list.rows[row].site);
  }

  /// Calls `use(entry of the divergence, face)` for the faces of the cell above the row's face, or below it.
  template <class Use>
  OTH_HD void for_cell(Index row, bool below, const Use& use) const {
    const Site site = site_of(row);
    const int normal = list.rows[row].normal;
    const int shift = below ? site.previous[normal] : 0;
    for (int axis = 0; axis < 3; ++axis) {
      const bool moved = below && axis == normal;
      const Index own = curl.index(site, axis);
      use(curl.d[axis].here[site.at[axis] - moved], own + shift);
      use(curl.d[axis].ahead[site.at[axis] - moved], moved ? own : own + shift + site.next[axis]);
    }
  }
};

/// Sums impedances so that its inverse stays small where they cancel.
struct ImpedanceSum {
  /// A row lies in about three of the currents that add up to none, and each gives it the whole of its X.
  static constexpr double overlap = 0.3;
  Complex sum;
  double size = 0;

  OTH_HD void add(Complex impedance) {
    sum += impedance;
    size += magnitude(impedance);
  }
  OTH_HD Complex inverse() const { return overlap * conj(sum) / (size * size); }
};

/// Finds the weight of each loop, and writes what each face adds to the impedance of its cells.
struct WeighLoops {
  static constexpr const char* name = "WeighLoops";
  static constexpr int bytes = sizeof(StencilRow) + 12 * sizeof(Complex);
  CutFaces cut;
  const Role* edges;
  const Complex* coefficients;
  EdgeCap cap;
  NullWeights* weights;

  OTH_HD void operator()(Index row) const {
    if (!role::is_cut(cut.faces[cut.face_of(row)])) return;
    const StencilRow& face = cut.list.rows[row];
    const double area = face.scale * face.scale;
    const Complex own = shortfall(face.contrast * area, 1);
    ImpedanceSum loop;
    loop.add(own);
    bool closed = true;
    double in_conductors = 0;
    for (int tap = 0; tap < StencilRow::slots; ++tap) {
      const StencilRow::Edge edge = face.edge(tap);
      const Index i = cut.frame.index(edge);
      const double weight = abs2(cut.list.weight(row, tap)) / area;
      if (role::is_cut(edges[i])) {
        loop.add(weight * shortfall(coefficients[i], cap(edge.component, edge.site[2])));
      } else if ((edges[i] & role::conductor) != 0) {
        loop.add(weight * coefficients[i]);
        in_conductors += weight * magnitude(coefficients[i]);
      }
      closed &= (edges[i] & role::wire) == 0 &&
                (role::is_cut(edges[i]) || (edges[i] & (role::conductor | role::fixed)) != 0);
    }
    if (closed) weights[row].loop = loop.inverse();
    cut.field[cut.face_of(row)] = own * (1 + in_conductors / magnitude(own));
  }
};

struct WeighCells {
  static constexpr const char* name = "WeighCells";
  static constexpr int bytes = sizeof(StencilRow) + 14 * sizeof(Complex);
  CutFaces cut;
  /// Of the grid.
  Point3 cells;
  NullWeights* weights;

  OTH_HD void operator()(Index row) const {
    if (!role::is_cut(cut.faces[cut.face_of(row)])) return;
    const int normal = cut.list.rows[row].normal;
    const int node = cut.list.rows[row].site[normal];
    const bool periodic = cut.frame.sites[normal] == cells[normal];
    for (int below = 0; below < 2; ++below) {
      if (!periodic && node == (below != 0 ? 0 : cells[normal])) continue;
      ImpedanceSum cell;
      bool closed = true;
      cut.for_cell(row, below != 0, [&](Complex entry, Index face) {
        const Role flags = cut.faces[face];
        closed &= role::is_cut(flags) || (flags & (role::conductor | role::dielectric)) == role::conductor;
        cell.add(abs2(entry) * cut.field[face]);
      });
      if (closed) weights[row].cells[below] = cell.inverse();
    }
  }
};

/// The residual of each cut face, less the curl of that on its edges.
struct FindFaceExcess {
  static constexpr const char* name = "FindFaceExcess";
  static constexpr int bytes = sizeof(StencilRow) + 10 * sizeof(Complex);
  CutFaces cut;
  const Complex* on_edges;
  const Complex* on_faces;

  OTH_HD void operator()(Index row) const {
    const Index face = cut.face_of(row);
    if (role::is_cut(cut.faces[face]))
      cut.field[face] = (on_faces[row] - cut.list.read(row, cut.frame, on_edges)) / cut.list.rows[row].scale;
  }
};

/// The local term on the faces that differ.
struct FindFaceCurrents {
  static constexpr const char* name = "FindFaceCurrents";
  static constexpr int bytes = sizeof(StencilRow) + sizeof(NullWeights) + 8 * sizeof(Complex);
  CutFaces cut;
  /// Null to leave out the currents that add up to none.
  const NullWeights* weights;
  const Complex* in;
  Complex* out;
  /// The part of `out` that the edges have to cancel.
  Complex* null_currents;

  OTH_HD void operator()(Index row) const {
    const StencilRow& face = cut.list.rows[row];
    const bool is_cut = role::is_cut(cut.faces[cut.face_of(row)]);
    out[row] = (is_cut ? softened(face.contrast, 1 / (face.scale * face.scale)) : face.contrast) * in[row];
    if (weights == nullptr || !is_cut) return;
    Complex current = weights[row].loop * cut.field[cut.face_of(row)];
    const DifferenceView& d = cut.curl.d[face.normal];
    const int node = cut.site_of(row).at[face.normal];
    for (int below = 0; below < 2; ++below) {
      if (weights[row].cells[below] == 0) continue;
      Complex divergence;
      cut.for_cell(row, below != 0,
                   [&](Complex entry, Index other) { divergence += entry * cut.field[other]; });
      current += (below != 0 ? d.behind : d.here)[node] * weights[row].cells[below] * divergence;
    }
    null_currents[row] = current / face.scale;
    out[row] += null_currents[row];
  }
};

}  // namespace oth::kernels
