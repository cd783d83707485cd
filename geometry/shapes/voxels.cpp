#include <algorithm>
#include <cmath>
#include <map>

#include "geometry/shapes/solids.hpp"
#include "geometry/spans.hpp"

namespace oth::geometry {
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
  VoxelSolid(const Voxels& voxels, int material, std::vector<VoxelRun> runs)
      : box_(voxels.box), count_(voxels.array->count), runs_(std::move(runs)) {
    label_ = material;
    bounds_ = Bounds::nowhere();
    for (const VoxelRun& run : runs_) {
      const int y = static_cast<int>(run.row % count_[1]), z = static_cast<int>(run.row / count_[1]);
      bounds_ = bounds_.joined({{plane(0, run.first), plane(1, y), plane(2, z)},
                                {plane(0, run.end), plane(1, y + 1), plane(2, z + 1)}});
    }
  }

  bool contains(const Vec3& point) const override {
    return cover(Bounds{point, point}.grown(box_.rounding())) != Cover::outside;
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    std::vector<Event> events;
    const Bounds near = Bounds::between(from, to).clipped(bounds_.grown(box_.rounding()));
    if (near.empty()) return {};
    for (int axis = 0; axis < 3; ++axis) {
      if (from[axis] == to[axis]) continue;
      for (int i = voxel_at(axis, near.low[axis]); i <= voxel_at(axis, near.high[axis]) + 1; ++i)
        events.push_back({(plane(axis, i) - from[axis]) / (to[axis] - from[axis]), unit_vector(axis)});
    }
    return spans_between(std::move(events), to - from,
                         [&](double t) { return contains(from + t * (to - from)); });
  }

  std::vector<Patch> patches() const override {
    std::vector<Patch> patches = box_solid(box_)->patches();
    for (int axis = 0; axis < 3; ++axis)
      patches.push_back(
          {Patch::Form::steps, box_, box_.low, unit_vector(axis), box_.size(axis) / count_[axis]});
    return patches;
  }

  Cover cover(const Bounds& box) const override {
    if (!box.meets(bounds_)) return Cover::outside;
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
    return !some ? Cover::outside : box_.contains(box) ? Cover::inside : Cover::cut;
  }

  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    if (xs.empty() || !box_.contains(Vec3{box_.low[0], y, z})) return;
    const std::int64_t row = voxel_at(1, y) + std::int64_t{voxel_at(2, z)} * count_[1];
    auto run = first_run(row, voxel_at(0, xs[0]));
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const int x = voxel_at(0, xs[i]);
      while (run != runs_.end() && run->row == row && run->end <= x) ++run;
      if (run == runs_.end() || run->row != row) return;
      if (run->first <= x && box_.low[0] <= xs[i] && xs[i] <= box_.high[0]) marks[i] = mark;
    }
  }

 private:
  double plane(int axis, int i) const {
    return std::lerp(box_.low[axis], box_.high[axis], 1.0 * i / count_[axis]);
  }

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

Solids solids_of(const Voxels& voxels, const Frame& frame) {
  const auto [nx, ny, nz] = voxels.array->count;
  std::map<int, std::vector<VoxelRun>> runs;
  for (std::int64_t row = 0; row < std::int64_t{ny} * nz; ++row) {
    const auto material_at = [&, labels = voxels.array->labels.data() + row * nx](int x) {
      return voxels.materials[labels[x]];
    };
    for (int first = 0, end = 0; first < nx; first = end) {
      const int material = material_at(first);
      while (end < nx && material_at(end) == material) ++end;
      if (material != transparent) runs[material].push_back({row, first, end});
    }
  }
  Solids solids;
  for (auto& [material, own] : runs)
    solids.push_back(placed(std::make_shared<VoxelSolid>(voxels, material, std::move(own)), frame.transform));
  return solids;
}

}  // namespace oth::geometry
