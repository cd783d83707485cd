#include "physics/metal_reader.hpp"

#include "raster/raster.hpp"

namespace oth::model {

Box MetalReader::reach(const Model& model, const Box& wanted) {
  const Mesh& mesh = model.mesh();
  Box all;
  for (const Substance& substance : model.scene().substances) {
    if (!substance.metal || substance.bounds.empty()) continue;
    Box nodes;
    for (int axis = 0; axis < 3; ++axis) {
      nodes.low[axis] =
          std::max({mesh.nearest_node(axis, substance.bounds.low[axis]), wanted.low[axis], 1}) - 1;
      nodes.high[axis] =
          std::min(mesh.nearest_node(axis, substance.bounds.high[axis]) + 2, wanted.high[axis]);
    }
    all = all.joined(nodes);
  }
  return all;
}

MetalReader::MetalReader(const Model& model, const Box& reach, Box nodes) : mesh_(model.mesh()) {
  for (int& low : nodes.low) --low;
  for (int& high : nodes.high) ++high;
  box_ = common_sites(reach, nodes);
  if (box_.empty()) return;
  stride_ = {1, box_.size(0) + 2, Index{box_.size(0) + 2} * (box_.size(1) + 2)};
  bits_.resize(stride_[2] * (box_.size(2) + 2));
  read_edges(model.raster());
  find_faces_and_cells();
}

bool MetalReader::surface(int normal, const Point3& at) const {
  const Index own = place(at);
  if (!has(own, face + normal)) return false;
  const int sides = has(own, cell) + has(own - stride_[normal], cell);
  const bool in_wall =
      at[normal] % mesh_.cells(normal) == 0 && mesh_.end(normal, at[normal] > 0) == Boundary::pec;
  return sides == 1 || (sides == 0 && !in_wall);
}

bool MetalReader::wire(const Edge& line) const {
  const Index own = place(line.at);
  const int u = (line.axis + 1) % 3;
  const int v = (line.axis + 2) % 3;
  return has(own, line.axis) && !has(own, face + u) && !has(own, face + v) &&
         !has(own - stride_[v], face + u) && !has(own - stride_[u], face + v) && !mesh_.in_pec_wall(line);
}

bool MetalReader::node(const Point3& at) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] < box_.low[axis] || at[axis] >= box_.high[axis]) return false;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if ((has(place(at), axis) || has(place(at) - stride_[axis], axis)) && !mesh_.in_pec_wall({axis, at}))
      return true;
  }
  return false;
}

void MetalReader::read_edges(const Raster& raster) {
  const Point3 cells{mesh_.cells(0), mesh_.cells(1), mesh_.cells(2)};
  const Point3 ends = mesh_.sites().high;
  for_each_site(box_, [&](const Point3& at) {
    const Point3 stored{at[0] < ends[0] ? at[0] : 0, at[1] < ends[1] ? at[1] : 0,
                        at[2] < ends[2] ? at[2] : 0};
    int bits = 0;
    for (int c = 0; c < 3; ++c) bits |= (at[c] < cells[c] && raster.is_metal(raster.id_of({c, stored}))) << c;
    bits_[place(at)] = bits;
  });
}

/// From the top down, so that a cell's upper faces are known.
void MetalReader::find_faces_and_cells() {
  for (Index at = std::ssize(bits_) - stride_[2] - 1; at >= 0; --at) {
    if (bits_[at] == 0) continue;
    bool closed = true;
    for (int normal = 0; normal < 3; ++normal) {
      const int u = (normal + 1) % 3;
      const int v = (normal + 2) % 3;
      const bool metal = has(at, u) && has(at, v) && has(at + stride_[v], u) && has(at + stride_[u], v);
      bits_[at] |= metal << (face + normal);
      closed = closed && metal && has(at + stride_[normal], face + normal);
    }
    bits_[at] |= closed << cell;
  }
}

}  // namespace oth::model
