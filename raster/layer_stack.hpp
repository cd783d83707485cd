#pragma once

#include <optional>

#include "raster/scene.hpp"

namespace oth::model {

/// The media that follow each other along one axis, without the metal among them.
struct LayerStack {
  int axis = 2;
  std::vector<Piece> layers;
  /// Rising. `substances` has one more entry: what lies below, between and above them.
  std::vector<double> interfaces;
  std::vector<int> substances;

  /// Fills in the last two from the first two.
  void find_interfaces(const Scene& scene, const Mesh& mesh);
  int end_substance(int end) const { return end == 0 ? substances.front() : substances.back(); }
  int substance_at(double position) const;
};

/// For each place along an axis, the substance of the metal layer there. Node i is place 2 i, and the cell
/// above it is the next. A sheet fills a node, and a solid its cells.
std::vector<std::optional<int>> metal_layers(const Scene& scene, const Mesh& mesh, int axis);

}  // namespace oth::model
