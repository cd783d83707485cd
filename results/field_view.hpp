#pragma once

#include "operators/materials.hpp"
#include "physics/incident_view.hpp"

namespace oth::analysis {

/// One of the two cells whose values make up that at a node.
struct CellShare {
  Complex weight;
  int cell = 0;
};

/// A rank's slab of a solved field, for kernels: E and H in SI units and the user's axes.
struct FieldView {
  model::GridView grid;
  const Complex* u;
  MaterialIds ids;
  const Complex* inverse_permeability;
  /// j / (w mu0).
  Complex h_per_curl;
  /// Whether `u` is what a plane wave scatters, and whether that wave is added to it.
  bool scattered;
  bool adds_incident;
  model::IncidentView incident;
  /// For E and for H, by axis: two for each node.
  std::array<std::array<const CellShare*, 3>, 2> shares;

  OTH_HD Complex stored_e(int c, const Point3& at) const {
    const model::Stored edge = grid.locate(c, at);
    return edge.exists ? edge.phase * u[edge.index] / grid.edge_scale(c, edge.at) : 0;
  }

  /// These two may be read in the rank's own planes, and H also in the one below.
  OTH_HD Complex e(int c, const Point3& at) const {
    return adds_incident ? stored_e(c, at) + incident.e(c, at) : stored_e(c, at);
  }

  OTH_HD Complex h(int c, const Point3& at) const {
    const model::Stored face = grid.locate(c, at);
    if (!face.exists || grid.past_cells((c + 1) % 3, at) || grid.past_cells((c + 2) % 3, at)) return 0;
    Complex curl;
    for (int term = 0; term < 4; ++term) {
      const int along = (c + 1 + term / 2) % 3;
      Point3 edge = at;
      edge[along] += term % 2;
      const double sign = term == 1 || term == 2 ? 1 : -1;
      curl += sign * stored_e(3 - c - along, edge) / grid.axes[along].widths[at[along]];
    }
    const Complex inverse_mu = ids.faces ? inverse_permeability[ids.faces[face.index]] : 1;
    if (!scattered) return h_per_curl * inverse_mu * curl;
    const Complex share_of_incident = inverse_mu * incident.mu(c, at) - (adds_incident ? 0 : 1);
    return h_per_curl * inverse_mu * curl + share_of_incident * incident.h(c, at);
  }

  /// Zero on all ranks but the owner. So what is linear in these values is the sum of all ranks' results.
  OTH_HD Complex value(bool magnetic, int c, const Point3& at) const {
    if (!grid.planes.own(at[grid.planes.axis])) return 0;
    return magnetic ? h(c, at) : e(c, at);
  }

  /// A node's value draws on planes this far from it, where it is extrapolated to the boundary.
  static constexpr int node_reach = 2;

  /// From the `value` of the two edges or the four faces beside the node.
  OTH_HD Complex at_node(bool magnetic, int c, const Point3& node) const {
    const int a = magnetic ? (c + 1) % 3 : c;
    const int b = (c + 2) % 3;
    Complex sum;
    for (int term = 0; term < (magnetic ? 4 : 2); ++term) {
      const CellShare first = shares[magnetic][a][2 * node[a] + term % 2];
      const CellShare second = magnetic ? shares[1][b][2 * node[b] + term / 2] : CellShare{1, node[b]};
      Point3 at = node;
      at[a] = first.cell;
      at[b] = second.cell;
      sum += first.weight * second.weight * value(magnetic, c, at);
    }
    return sum;
  }
};

}  // namespace oth::analysis
