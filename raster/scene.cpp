#include "raster/scene.hpp"

#include <algorithm>

namespace oth::model {

int Scene::booked_at(int substance, const Vec3& point) const {
  const auto last = std::find_if(members.rbegin(), members.rend(), [&](const Piece& member) {
    return substances[member.substance].whole == substance && member.contains(point);
  });
  return last == members.rend() ? substance : last->substance;
}

bool reaches(const Bounds& bounds, int axis, int end, const Mesh& mesh) {
  return !bounds.empty() && (end == 0 ? bounds.low[axis] <= mesh.lines[axis].front() + mesh.tolerance()
                                      : bounds.high[axis] >= mesh.lines[axis].back() - mesh.tolerance());
}

bool is_layer(const Piece& piece, int axis, const Mesh& mesh) {
  return !piece.solid && std::ranges::all_of(deck::axes_across(axis), [&](int across) {
    return reaches(piece.bounds, across, 0, mesh) && reaches(piece.bounds, across, 1, mesh);
  });
}

int layer_axis(const Scene& scene, const Mesh& mesh) {
  // Dielectric layers count for more than metal ones, which are often the walls of a guide.
  std::array<int, 3> rank{};
  const auto consider = [&](const Piece& piece) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool fills = reaches(piece.bounds, axis, 0, mesh) && reaches(piece.bounds, axis, 1, mesh);
      if (mesh.periodic(axis) || fills || !is_layer(piece, axis, mesh)) continue;
      rank[axis] = std::max(rank[axis], scene.substances[piece.substance].metal ? 1 : 2);
    }
  };
  for (const Piece& piece : scene.pieces) consider(piece);
  for (const MetalStep& step : scene.metal_steps) {
    if (step.adds) consider(step.snapped);
  }
  int best = 2;
  for (int axis = 1; axis >= 0; --axis) best = rank[axis] > rank[best] ? axis : best;
  return rank[best] > 0 ? best : -1;
}

}  // namespace oth::model
