#include "operators/materials.hpp"

#include <stdexcept>

namespace oth {

MaterialMap::MaterialMap(const std::array<AxisMesh, 3>& meshes, bool magnetic, const Ranks& ranks)
    : meshes_(meshes), slabs_(ranks, layout_of(meshes).box, meshes[2].periodic()), layout_(slabs_.layout()) {
  if (ranks.count() > most_slabs({slabs_.whole()})) {
    throw std::invalid_argument("the grid has too few planes for " + std::to_string(ranks.count()) +
                                " slabs");
  }
  edges_ = slabs_.allocate<MaterialId>(Device::cpu());
  if (magnetic) add_faces();
}

void MaterialMap::close_boundaries() {
  const auto fix_plane = [&](int component, int axis, int position) {
    Box plane = slabs_.whole();
    plane.low[axis] = position;
    plane.high[axis] = position + 1;
    plane = slabs_.share_of(plane);
    for (int z = plane.low[2]; z < plane.high[2]; ++z) {
      for (int y = plane.low[1]; y < plane.high[1]; ++y) {
        std::fill_n(edges() + layout_.index(component, {plane.low[0], y, z}), plane.size(0), fixed_edge);
      }
    }
  };
  for (int axis = 0; axis < 3; ++axis) {
    const AxisMesh& mesh = meshes_[axis];
    if (mesh.periodic()) continue;
    fix_plane(axis, axis, mesh.cells());
    for (int end = 0; end < 2; ++end) {
      if (!mesh.has_wall(end)) continue;
      fix_plane((axis + 1) % 3, axis, end * mesh.cells());
      fix_plane((axis + 2) % 3, axis, end * mesh.cells());
    }
  }
  slabs_.exchange_ghosts(edges_);
  if (magnetic()) slabs_.exchange_ghosts(faces_);
  gpu_edges_ = {};
}

MaterialIds MaterialMap::on(const Device& device) const {
  if (!device.is_gpu()) return {edges(), faces()};
  if (gpu_edges_.empty() || gpu_edges_.device() != device) {
    if (magnetic()) gpu_faces_ = faces_.copy_to(device);
    gpu_edges_ = edges_.copy_to(device);
  }
  return {gpu_edges_.data(), gpu_faces_.data()};
}

}  // namespace oth
