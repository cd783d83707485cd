#pragma once

#include "results/field_view.hpp"

namespace oth::analysis {

/// For each cubic metre round an edge: the watts, the kilograms and the cubic metres of its tissue.
struct EdgeTissue {
  float heat = 0;
  float mass = 0;
  /// Negative on metal and in ports, which do not tell what lies round them.
  float volume = -1;
  /// The squared field, where all round the edge is tissue.
  float square = 0;
  /// Where a slanted or curved surface cuts it: the watts for each squared V/m within its tissue.
  float cut_loss = 0;

  OTH_HD bool known() const { return volume >= 0; }
};

/// Three edges for each node.
struct ReadTissue {
  static constexpr const char* name = "ReadTissue";
  static constexpr int bytes = sizeof(Complex) + sizeof(MaterialId) + sizeof(EdgeTissue);
  FieldView field;
  Box nodes;
  /// By edge id, in a field of 1 V/m.
  const EdgeTissue* laws;
  EdgeTissue* values;

  OTH_HD void operator()(Index i) const {
    const int c = static_cast<int>(i % 3);
    const Point3 at = model::nth_site(nodes, i / 3);
    EdgeTissue tissue = laws[field.ids.edges[field.grid.locate(c, at).index]];
    if (tissue.volume > 0) {
      const auto square = static_cast<float>(abs2(field.e(c, at)));
      tissue.heat *= square;
      tissue.square *= square;
    }
    values[i] = tissue;
  }
};

}  // namespace oth::analysis
