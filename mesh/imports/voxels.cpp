#include <algorithm>
#include <cmath>
#include <map>

#include "mesh/imports/solids.hpp"

namespace oth::model {
namespace {

/// Neighbouring voxels of one material along x.
struct VoxelRun {
  /// y + ny z.
  std::int64_t row = 0;
  int first = 0;
  int end = 0;
};

/// Holds only its own runs, so that an array of thousands of materials costs little more than one of few.
class VoxelSolid final : public Solid {
 public:
  VoxelSolid(const deck::Voxels& voxels, std::vector<VoxelRun> runs)
      : box_{voxels.box.from, voxels.box.to}, count_(voxels.array->count), runs_(std::move(runs)) {}

  Bounds bounds() const {
    Box sites;
    for (const VoxelRun& run : runs_) {
      const int y = static_cast<int>(run.row % count_[1]), z = static_cast<int>(run.row / count_[1]);
      sites = sites.joined({{run.first, y, z}, {run.end, y + 1, z + 1}});
    }
    Bounds bounds;
    for (int axis = 0; axis < 3; ++axis) {
      bounds.low[axis] = std::lerp(box_.low[axis], box_.high[axis], 1.0 * sites.low[axis] / count_[axis]);
      bounds.high[axis] = std::lerp(box_.low[axis], box_.high[axis], 1.0 * sites.high[axis] / count_[axis]);
    }
    return bounds;
  }

  bool contains(const Vec3& point) const override { return cover({point, point}) == Cover::inside; }

  Cover cover(const Bounds& box) const override {
    const int left = voxel_at(0, box.low[0]), right = voxel_at(0, box.high[0]) + 1;
    const int front = voxel_at(1, box.low[1]), back = voxel_at(1, box.high[1]) + 1;
    bool some = false, all = true;
    for (int z = voxel_at(2, box.low[2]), top = voxel_at(2, box.high[2]); z <= top; ++z) {
      const std::int64_t plane = std::int64_t{z} * count_[1];
      int full_rows = 0;
      for (auto run = first_run(plane + front, left); run != runs_.end() && run->row < plane + back; ++run) {
        if (run->end <= left || run->first >= right) continue;
        if (run->first > left || run->end < right) return Cover::cut;
        ++full_rows;
      }
      some |= full_rows > 0;
      all &= full_rows == back - front;
      if (some && !all) return Cover::cut;
    }
    return some ? Cover::inside : Cover::outside;
  }

  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    if (xs.empty()) return;
    const std::int64_t row = voxel_at(1, y) + std::int64_t{voxel_at(2, z)} * count_[1];
    auto run = first_run(row, voxel_at(0, xs[0]));
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const int x = voxel_at(0, xs[i]);
      while (run != runs_.end() && run->row == row && run->end <= x) ++run;
      if (run == runs_.end() || run->row != row) return;
      if (run->first <= x) marks[i] = mark;
    }
  }

 private:
  int voxel_at(int axis, double position) const {
    const double voxel = (position - box_.low[axis]) / box_.size(axis) * count_[axis];
    return static_cast<int>(std::clamp(voxel, 0.0, count_[axis] - 1.0));
  }

  /// The first that does not end before this voxel.
  std::vector<VoxelRun>::const_iterator first_run(std::int64_t row, int x) const {
    return std::ranges::partition_point(
        runs_, [&](const VoxelRun& run) { return run.row < row || (run.row == row && run.end <= x); });
  }

  Bounds box_;
  std::array<int, 3> count_;
  std::vector<VoxelRun> runs_;
};

}  // namespace

std::vector<VoxelPart> voxel_parts(const deck::Voxels& voxels, const std::vector<deck::Material>& materials) {
  const auto [nx, ny, nz] = voxels.array->count;
  std::map<int, std::vector<VoxelRun>> runs;
  for (std::int64_t row = 0; row < std::int64_t{ny} * nz; ++row) {
    const auto material_at = [&, labels = voxels.array->labels.data() + row * nx](int x) {
      return voxels.materials[labels[x]];
    };
    for (int first = 0, end = 0; first < nx; first = end) {
      const int material = material_at(first);
      while (end < nx && material_at(end) == material) ++end;
      if (material != deck::transparent) runs[material].push_back({row, first, end});
    }
  }
  std::vector<VoxelPart> parts;
  for (auto& [material, own] : runs) {
    auto solid = std::make_unique<VoxelSolid>(voxels, std::move(own));
    const Bounds bounds = solid->bounds();
    parts.push_back({material, {std::move(solid), bounds}});
  }
  std::ranges::sort(parts, {}, [&](const VoxelPart& part) {
    return std::pair(materials[part.material].pec, part.material);
  });
  return parts;
}

}  // namespace oth::model
