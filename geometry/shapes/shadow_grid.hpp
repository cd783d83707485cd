#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "geometry/triangle.hpp"

namespace oth::geometry {

/// Triangles filed by where their shadows along x fall. Averaging sends dozens of rays along x through every
/// cut cell, and this finds what each may hit without a search.
class ShadowGrid {
 public:
  ShadowGrid(const std::vector<Triangle>& triangles, const Bounds& bounds);

  /// Indices of all the triangles that the line through (y, z) may meet.
  std::span<const int> at(double y, double z) const {
    const std::size_t bin = bin_along(1, y) + std::size_t{side_} * bin_along(2, z);
    return {entries_.data() + starts_[bin], entries_.data() + starts_[bin + 1]};
  }

 private:
  unsigned bin_along(int axis, double position) const {
    const double bin = (position - bounds_.low[axis]) / bounds_.size(axis) * side_;
    return static_cast<unsigned>(std::clamp(bin, 0.0, side_ - 1.0));
  }
  /// The first and the last bin along y, then along z.
  std::array<unsigned, 4> bins_under(const Triangle& triangle) const;

  Bounds bounds_;
  unsigned side_;
  std::vector<std::size_t> starts_;
  std::vector<int> entries_;
};

}  // namespace oth::geometry
