#include "raster/layer_stack.hpp"

#include <algorithm>

namespace oth::model {

void LayerStack::find_interfaces(const Scene& scene, const Mesh& mesh) {
  const double low = mesh.lines[axis].front();
  const double high = mesh.lines[axis].back();
  std::vector<double> faces{low, high};
  for (const Piece& layer : layers) {
    for (const double face : {layer.bounds.low[axis], layer.bounds.high[axis]}) {
      faces.push_back(std::clamp(face, low, high));
    }
  }
  std::ranges::sort(faces);
  for (std::size_t i = 0; i + 1 < faces.size(); ++i) {
    if (faces[i + 1] - faces[i] < mesh.tolerance()) continue;
    int substance = Scene::background;
    for (const Piece& layer : layers) {
      const double middle = (faces[i] + faces[i + 1]) / 2;
      if (layer.bounds.low[axis] < middle && middle < layer.bounds.high[axis]) substance = layer.substance;
    }
    if (scene.substances[substance].metal) continue;
    if (!substances.empty() && substances.back() == substance) continue;
    if (!substances.empty()) interfaces.push_back(faces[i]);
    substances.push_back(substance);
  }
  if (substances.empty()) substances.push_back(Scene::background);
}

int LayerStack::substance_at(double position) const {
  return substances[std::ranges::upper_bound(interfaces, position) - interfaces.begin()];
}

std::vector<std::optional<int>> metal_layers(const Scene& scene, const Mesh& mesh, int axis) {
  std::vector<std::optional<int>> metal(2 * mesh.cells(axis) + 1);
  for (const MetalStep& step : scene.metal_steps) {
    if (!is_layer(step.snapped, axis, mesh)) continue;
    const auto substance = step.adds ? std::optional(step.snapped.substance) : std::nullopt;
    const int low = 2 * mesh.nearest_node(axis, step.snapped.bounds.low[axis]);
    const int high = 2 * mesh.nearest_node(axis, step.snapped.bounds.high[axis]);
    if (low == high) metal[low] = substance;
    for (int i = low + 1; i < high; ++i) {
      if (i % 2 == 1 || !step.adds) metal[i] = substance;
    }
  }
  return metal;
}

}  // namespace oth::model
