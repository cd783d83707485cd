#pragma once

#include <cstdint>

#include "operators/layers.hpp"
#include "operators/stencil_kernels.hpp"

namespace oth {

/// What an edge is to the reduced solve: a set of these bits.
using Role = std::uint8_t;

namespace role {
/// It differs from the background by a moderate X = k^2 (eps - background).
inline constexpr Role dielectric = 1;
/// Metal, a port, a load, or so large an X that it acts as metal.
inline constexpr Role conductor = 2;
/// It carries no unknown in the whole system: metal or a wall.
inline constexpr Role fixed = 4;
/// A conductor that the free edges can feel, or a dielectric that metal cuts.
inline constexpr Role exposed = 8;
/// A conductor that borders no conducting face.
inline constexpr Role wire = 16;
/// A conductor that is an unknown of the whole system.
inline constexpr Role imperfect = 32;
/// An edge of a port or load that conducts only together with its others.
inline constexpr Role open = 64;
/// A dielectric that is a metal far thinner than its skin depth.
inline constexpr Role resistive = 128;

/// A face is `dielectric` if its permeability differs from the background. Metal cuts it if that has become
/// less, or if it touches a conductor. Metal cuts a dielectric edge if it borders such a face.
OTH_HD bool is_cut(Role role) { return (role & (dielectric | exposed)) == (dielectric | exposed); }
}  // namespace role

namespace kernels {

/// Flags for the sites along each axis at which something was found, and for those where it runs along the
/// axis.
struct Occupancy {
  std::array<std::array<int, 2>*, 3> found;
  OTH_HD void mark(const Point3& at) const {
    for (int axis = 0; axis < 3; ++axis) found[axis][at[axis]][0] = 1;
  }
  OTH_HD void mark_edge(int component, const Point3& at) const {
    mark(at);
    found[component][at[component]][1] = 1;
  }
};

/// Compares the model with its layered background.
struct Comparison {
  /// Of this rank's slab.
  FieldLayout grid;
  Point3 cells;
  MaterialIds ids;
  const Complex* permittivity;
  const Complex* inverse_permeability;
  const std::uint8_t* lumped;
  const Layer* layers;
  /// By node: the diagonal of D^T D without the PML's stretch. Negative in a wall.
  std::array<const double*, 3> stiffness;
  double k2;

  struct Edge {
    Role role;
    /// X on a dielectric, and 1/X on a conductor.
    Complex coefficient;
  };

  OTH_HD double background_mass(int c, int plane) const {
    return k2 * magnitude(layers[plane].permittivity[Layer::part_of(c)]);
  }

  /// How far a face or a cell differs from the background, as a share of it.
  OTH_HD double share(const StencilRow& row) const {
    if (row.normal == StencilRow::cell) return magnitude(row.contrast) / background_mass(2, row.site[2]);
    return magnitude(row.contrast / layers[row.site[2]].inverse_permeability[Layer::part_of(row.normal)]) *
           row.scale * row.scale;
  }

  OTH_HD Edge edge(int c, const Point3& at) const {
    const Layer& layer = layers[at[2]];
    const MaterialId id = ids.edges[grid.index(c, at)];
    const Complex contrast = permittivity[id] - layer.permittivity[Layer::part_of(c)];
    if (id != fixed_edge && abs2(contrast) <= 1e-24 * abs2(permittivity[id])) return {};
    const double across_a = stiffness[(c + 1) % 3][at[(c + 1) % 3]];
    const double across_b = stiffness[(c + 2) % 3][at[(c + 2) % 3]];
    if (id == fixed_edge) {
      const bool in_background =
          layer.closed[Layer::part_of(c)] || at[c] == cells[c] || across_a < 0 || across_b < 0;
      return {in_background ? role::fixed : Role{role::fixed | role::conductor}, {}};
    }
    if (lumped[id] != 0 && permittivity[id] == 0)
      return {role::conductor | role::imperfect | role::open, 1 / (k2 * contrast)};
    const double strength = k2 * magnitude(contrast) / (across_a + across_b);
    if (strength > (lumped[id] != 0 ? 1e-9 : 2.5))
      return {role::conductor | role::imperfect, 1 / (k2 * contrast)};
    constexpr double least_metal_permittivity = 1e4;
    const bool metal = abs2(contrast) > least_metal_permittivity * least_metal_permittivity;
    return {metal ? Role{role::dielectric | role::resistive} : role::dielectric, k2 * contrast};
  }
};

/// Finds the faces whose permeability differs from the background, apart from those within metal.
struct FaceFinder {
  static constexpr int first_normal = 0;
  static constexpr int last_normal = 2;
  static constexpr int taps = StencilRow::slots;

  Comparison model;
  RowFrame frame;
  GridWidths widths;

  OTH_HD bool may_have(const StencilRow& row) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != row.normal && row.site[axis] == model.cells[axis]) return false;
    }
    return abs2(contrast(row)) > 1e-24 * abs2(background(row));
  }

  OTH_HD bool fill(StencilRow& row, std::array<Complex, taps>& weights) const {
    bool any_free = false;
    double squares = 0;
    for (int tap = 0; tap < taps; ++tap) {
      const StencilRow::Edge edge = row.edge(tap);
      const int across = 3 - row.normal - edge.component;
      any_free |= model.ids.edges[frame.index(edge)] != fixed_edge;
      weights[tap] = (tap == 0 || tap == 3 ? 1 : -1) /
                     (square_root(widths.cells[across][row.site[across]]) *
                      square_root(widths.duals[across][frame.wrapped(edge.site)[across]]));
      squares += abs2(weights[tap]);
    }
    row.scale = 1 / std::sqrt(squares);
    row.contrast = squares * contrast(row);
    for (int tap = 0; tap < taps; ++tap) weights[tap] = row.scale * weights[tap];
    return any_free;
  }

 private:
  OTH_HD Complex background(const StencilRow& row) const {
    return model.layers[row.site[2]].inverse_permeability[Layer::part_of(row.normal)];
  }
  OTH_HD Complex contrast(const StencilRow& row) const {
    return background(row) -
           model.inverse_permeability[model.ids.faces[model.grid.index(row.normal, row.site)]];
  }
};

/// Marks where edges differ from the background, by more than a share of it.
struct FindBodies {
  static constexpr const char* name = "FindBodies";
  static constexpr int bytes = 3 * sizeof(MaterialId);
  Comparison model;
  double least_share;
  Occupancy occupancy;

  OTH_HD void operator()(const Site& site) const {
    const Point3 at = model.grid.in_grid(site);
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Comparison::Edge edge = model.edge(c, at);
      if ((edge.role & role::conductor) != 0 ||
          ((edge.role & role::dielectric) != 0 &&
           magnitude(edge.coefficient) >= least_share * model.background_mass(c, at[2])))
        occupancy.mark_edge(c, at);
    }
  }
};

struct MarkRowEdges {
  static constexpr const char* name = "MarkRowEdges";
  static constexpr int bytes = sizeof(StencilRow) + 4 * sizeof(Complex);
  RowList list;
  RowFrame frame;
  Comparison model;
  double least_share;
  Occupancy occupancy;

  OTH_HD void operator()(Index row) const {
    if (model.share(list.rows[row]) < least_share) return;
    for (int tap = 0; tap < list.taps; ++tap) {
      const StencilRow::Edge edge = list.rows[row].edge(tap);
      if (list.weight(row, tap) != 0) occupancy.mark_edge(edge.component, frame.wrapped(edge.site));
    }
  }
};

/// Marks where a field is not zero, and sums its squares.
struct FindNonzero {
  static constexpr const char* name = "FindNonzero";
  static constexpr int bytes = 3 * sizeof(Complex);
  const Complex* field;
  FieldLayout layout;
  Occupancy occupancy;

  OTH_HD double operator()(const Site& site) const {
    const Complex* edge = field + site.index;
    const int component_stride = layout.component_stride();
    const double sum = abs2(edge[0]) + abs2(edge[component_stride]) + abs2(edge[2 * component_stride]);
    if (sum != 0) occupancy.mark(layout.in_grid(site));
    return sum;
  }
};

struct ClassifyEdges {
  static constexpr const char* name = "ClassifyEdges";
  static constexpr int bytes = 3 * (sizeof(MaterialId) + sizeof(Role) + sizeof(Complex));
  Comparison model;
  FieldLayout part;
  Role* roles;
  Complex* coefficients;

  OTH_HD void operator()(const Site& site) const {
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Comparison::Edge edge = model.edge(c, part.in_grid(site));
      roles[site.index + c * part.component_stride()] = edge.role;
      coefficients[site.index + c * part.component_stride()] = edge.coefficient;
    }
  }
};

/// A face is `conductor` if none of its edges is a plain unknown, and `fixed` if all of them are fixed.
struct ClassifyFaces {
  static constexpr const char* name = "ClassifyFaces";
  static constexpr int bytes = 6 * sizeof(Role);
  int component_stride;
  const Role* edges;
  Role* faces;

  OTH_HD void operator()(const Site& site) const {
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const int a = (c + 1) % 3;
      const int b = (c + 2) % 3;
      const Role* along_a = edges + site.index + a * component_stride;
      const Role* along_b = edges + site.index + b * component_stride;
      faces[site.index + c * component_stride] = shared(along_a[0]) & shared(along_a[site.next[b]]) &
                                                 shared(along_b[0]) & shared(along_b[site.next[a]]);
    }
  }

 private:
  OTH_HD static Role shared(Role edge) {
    if ((edge & role::open) != 0) return 0;
    return (edge & role::fixed) != 0 ? role::fixed | role::conductor : edge & role::conductor;
  }
};

/// Flags the faces that differ, and those of them that metal cuts.
struct FlagFaces {
  static constexpr const char* name = "FlagFaces";
  static constexpr int bytes = sizeof(StencilRow) + 6 * sizeof(Role);
  RowList list;
  RowFrame frame;
  const Role* edges;
  Role* faces;

  OTH_HD void operator()(Index row) const {
    const StencilRow& face = list.rows[row];
    bool cut = face.contrast.re < 0;
    for (int tap = 0; tap < list.taps; ++tap)
      cut |= (edges[frame.index(face.edge(tap))] & role::conductor) != 0;
    faces[frame.layout.index(face.normal, face.site)] |= role::dielectric | (cut ? role::exposed : 0);
  }
};

/// The edges and faces that metal cuts count neither as dielectric nor as magnetic.
struct EdgeCounts {
  double dielectric, conductor, exposed, wire, resistive, cut, cut_faces, magnetic;
};

/// Finds the exposed conductors, the wires and the cut edges from the faces round each edge.
struct ClassifyConductors {
  static constexpr const char* name = "ClassifyConductors";
  static constexpr int bytes = 9 * sizeof(Role);
  int component_stride;
  const Role* faces;
  Role* edges;

  OTH_HD EdgeCounts operator()(const Site& site) const {
    EdgeCounts counts{};
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Role face = faces[site.index + c * component_stride];
      counts.cut_faces += role::is_cut(face);
      counts.magnetic += (face & (role::dielectric | role::exposed)) == role::dielectric;
      Role& edge = edges[site.index + c * component_stride];
      if ((edge & (role::dielectric | role::conductor)) == 0) continue;
      const int a = (c + 1) % 3;
      const int b = (c + 2) % 3;
      const Role* normal_a = faces + site.index + a * component_stride;
      const Role* normal_b = faces + site.index + b * component_stride;
      const std::array<Role, 4> round{normal_a[0], normal_a[site.previous[b]], normal_b[0],
                                      normal_b[site.previous[a]]};
      const Role any = round[0] | round[1] | round[2] | round[3];
      if ((edge & role::dielectric) != 0) {
        edge |= any & role::exposed;
        counts.cut += role::is_cut(edge);
        counts.dielectric += !role::is_cut(edge);
        counts.resistive += (edge & role::resistive) != 0;
        continue;
      }
      const bool exposed = (round[0] & round[1] & round[2] & round[3] & role::fixed) == 0;
      const bool wire = (any & role::conductor) == 0;
      edge |= (exposed ? role::exposed : 0) | (wire ? role::wire : 0);
      counts.conductor += 1;
      counts.exposed += exposed;
      counts.wire += wire;
    }
    return counts;
  }
};

/// Marks the edges that have any of the bits `any`, and none of the bits `none`.
struct FindRoles {
  static constexpr const char* name = "FindRoles";
  static constexpr int bytes = 3 * sizeof(Role);
  FieldLayout layout;
  const Role* edges;
  Role any, none;
  Occupancy occupancy;

  OTH_HD void operator()(const Site& site) const {
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Role edge = edges[site.index + c * layout.component_stride()];
      if ((edge & any) != 0 && (edge & none) == 0) occupancy.mark_edge(c, layout.in_grid(site));
    }
  }
};

}  // namespace kernels
}  // namespace oth
