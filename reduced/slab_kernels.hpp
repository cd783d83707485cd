#pragma once

#include "operators/curl.hpp"
#include "reduced/structure_kernels.hpp"

// On the padded grid, with A0 the background's operator, (Z - G') j = r is solved by
//   (A0 - X) v = X r on dielectrics + A0 (r on conductors),
//   j = X (r + v) on dielectrics, and A0 (v - r on conductors) on conductors.
// In this form the large terms X r of a good conductor cancel before any rounding. A face or a cell joins X,
// and adds B^T X (r - B (r on conductors)) to the source. Its j is X (r + B (v - r on conductors)), and the
// conductors lose B^T j.

namespace oth::kernels {

/// The padded grid, and where it lies in the reduced vectors.
struct SlabPlace {
  FieldLayout padded;
  FieldLayout reduced;
  Point3 shift;

  OTH_HD Point3 in_grid(const Site& site) const {
    return {site.at[0] + shift[0], site.at[1] + shift[1], site.at[2] + shift[2]};
  }
};

/// Copies the structure's edges within `nodes`, and fills the rest with the background.
struct FillSlab {
  static constexpr const char* name = "FillSlab";
  static constexpr int bytes = 3 * (2 * sizeof(Complex) + 3);
  SlabPlace place;
  Box nodes;
  /// Of the padded grid: its cells, and the nodes of its walls or -1.
  Point3 cells;
  std::array<std::array<int, 2>, 3> walls;
  const Layer* layers;
  double k2;
  const Role* structure_roles;
  const Complex* coefficients;
  Role* roles;
  std::uint8_t* fixed;
  Complex* mass;

  OTH_HD void operator()(const Site& site) const {
    const Point3 at = place.in_grid(site);
    const Layer& layer = layers[site.at[2]];
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      bool absent = layer.closed[Layer::part_of(c)] || site.at[c] == cells[c];
      OTH_UNROLL
      for (int a = 0; a < 3; ++a)
        absent |= a != c && (site.at[a] == walls[a][0] || site.at[a] == walls[a][1]);
      const bool within = !absent && lies_within(nodes, c, at) && place.reduced.box.contains(at);
      const Role edge = within ? structure_roles[place.reduced.index(c, at)] : 0;
      Complex contrast;
      if ((edge & role::dielectric) != 0) contrast = coefficients[place.reduced.index(c, at)];
      if ((edge & role::imperfect) != 0) contrast = 1 / coefficients[place.reduced.index(c, at)];
      const Index i = site.index + c * place.padded.component_stride();
      roles[i] = edge & (role::dielectric | role::conductor);
      fixed[i] = absent || (edge & role::fixed) != 0;
      mass[i] = k2 * layer.permittivity[Layer::part_of(c)] + contrast;
    }
  }
};

struct FillLayerFaces {
  static constexpr const char* name = "FillLayerFaces";
  static constexpr int bytes = sizeof(Complex);
  FieldLayout padded;
  const Layer* layers;
  Complex* face_weights;

  OTH_HD void operator()(Index i) const {
    face_weights[i] =
        layers[i / padded.plane_stride()].inverse_permeability[Layer::part_of(padded.component_of(i))];
  }
};

/// Writes faces or cells into an EdgeMedium.
struct PlaceRows {
  static constexpr const char* name = "PlaceRows";
  static constexpr int bytes = sizeof(StencilRow) + 2 * sizeof(Complex);
  RowList list;
  RowFrame frame;
  Complex* face_weights;
  int* cell_numbers;

  OTH_HD void operator()(Index i) const {
    if (!list.counts(i, frame)) return;
    const StencilRow& row = list.rows[i];
    if (row.normal == StencilRow::cell) {
      cell_numbers[frame.layout.index(0, row.site)] = static_cast<int>(i) + 1;
    } else {
      face_weights[frame.layout.index(row.normal, row.site)] -= row.scale * row.scale * row.contrast;
    }
  }
};

/// A filled padded grid.
struct SlabView {
  SlabPlace place;
  Curl curl;
  const Layer* layers;
  double k2;
  const Role* roles;
  const std::uint8_t* fixed;
  const Complex* mass;
  const Complex* face_weights;

  OTH_HD Complex background(const Site& site, int c) const {
    return k2 * layers[site.at[2]].permittivity[Layer::part_of(c)];
  }
  /// For `Curl::twice`.
  OTH_HD Complex operator()(Index face, Complex value) const {
    return face_weights != nullptr ? face_weights[face] * value : value;
  }
};

/// Takes r on the conductors to the padded grid.
struct HoldConductors {
  static constexpr const char* name = "HoldConductors";
  static constexpr int bytes = 3 * (sizeof(Complex) + 1);
  SlabView slab;
  const Complex* r;
  Complex* held;

  OTH_HD void operator()(const Site& site) const {
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Index i = slab.curl.index(site, c);
      if (slab.roles[i] == role::conductor)
        held[i] = r[slab.place.reduced.index(c, slab.place.in_grid(site))];
    }
  }
};

struct FindSlabSource {
  static constexpr const char* name = "FindSlabSource";
  static constexpr int bytes = 3 * (4 * sizeof(Complex) + 2);
  SlabView slab;
  const Complex* r;
  /// Null without conductors.
  const Complex* held;
  /// Null without faces and cells.
  const Complex* of_rows;
  Complex* source;

  OTH_HD void operator()(const Site& site) const {
    const Complex3 waves = held != nullptr ? slab.curl.twice(site, StoredField{held}, slab) : Complex3{};
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Index i = slab.curl.index(site, c);
      Complex value = of_rows != nullptr ? waves[c] + of_rows[i] : waves[c];
      if (slab.roles[i] != 0) {
        const Complex factor =
            (slab.roles[i] == role::dielectric ? slab.mass[i] : 0) - slab.background(site, c);
        value = multiply_add(factor, r[slab.place.reduced.index(c, slab.place.in_grid(site))], value);
      }
      source[i] = slab.fixed[i] != 0 ? 0 : value;
    }
  }
};

struct FindSlabCurrents {
  static constexpr const char* name = "FindSlabCurrents";
  static constexpr int bytes = 3 * (4 * sizeof(Complex) + 1);
  SlabView slab;
  const Complex* r;
  const Complex* held;
  const Complex* v;
  /// May be null.
  const Complex* of_rows;
  Complex* j;

  struct Difference {
    const Complex* v;
    const Complex* held;
    OTH_HD Complex operator()(Index i) const { return v[i] - held[i]; }
  };

  OTH_HD void operator()(const Site& site) const {
    const Role any = slab.roles[slab.curl.index(site, 0)] | slab.roles[slab.curl.index(site, 1)] |
                     slab.roles[slab.curl.index(site, 2)];
    const Complex3 waves =
        (any & role::conductor) != 0 ? slab.curl.twice(site, Difference{v, held}, slab) : Complex3{};
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Index i = slab.curl.index(site, c);
      if (slab.roles[i] == 0) continue;
      const Index own = slab.place.reduced.index(c, slab.place.in_grid(site));
      const Complex background = slab.background(site, c);
      if (slab.roles[i] == role::dielectric) {
        j[own] = (slab.mass[i] - background) * (r[own] + v[i]);
      } else {
        j[own] = waves[c] - background * (v[i] - r[own]) - (of_rows != nullptr ? of_rows[i] : Complex{});
      }
    }
  }
};

/// out += (a matrix of few columns) in.
struct AddColumns {
  static constexpr const char* name = "AddColumns";
  static constexpr int bytes = 3 * sizeof(Complex);
  const Complex* columns;
  Index rows;
  int count;
  const Complex* in;
  Complex* out;

  OTH_HD void operator()(Index row) const {
    Complex sum;
    for (int n = 0; n < count; ++n) sum = multiply_add(columns[n * rows + row], in[n], sum);
    out[row] += sum;
  }
};

}  // namespace oth::kernels
