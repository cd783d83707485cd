#include "geometry/shapes/shadow_grid.hpp"

#include <cmath>
#include <numeric>

namespace oth::geometry {
namespace {

/// Long thin triangles fill many bins, so the grid is made coarser until they fit in this many.
constexpr std::size_t mean_bins_per_triangle = 10;

}  // namespace

ShadowGrid::ShadowGrid(const std::vector<Triangle>& triangles, const Bounds& bounds)
    : bounds_(bounds), side_(1 + static_cast<unsigned>(std::sqrt(triangles.size()))) {
  const auto entry_count = [&] {
    std::size_t count = 0;
    for (const auto& triangle : triangles) {
      const auto [y0, y1, z0, z1] = bins_under(triangle);
      count += std::size_t{y1 - y0 + 1} * (z1 - z0 + 1);
    }
    return count;
  };
  while (entry_count() > mean_bins_per_triangle * triangles.size()) side_ /= 2;

  const auto for_entries = [&](const auto& visit) {
    for (int i = 0; i < std::ssize(triangles); ++i) {
      const auto [y0, y1, z0, z1] = bins_under(triangles[i]);
      for (std::size_t z = z0; z <= z1; ++z) {
        for (std::size_t y = y0; y <= y1; ++y) visit(y + side_ * z, i);
      }
    }
  };
  starts_.assign(std::size_t{side_} * side_ + 1, 0);
  for_entries([&](std::size_t bin, int /*triangle*/) { ++starts_[bin]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(starts_.back());
  for_entries([&](std::size_t bin, int triangle) { entries_[--starts_[bin]] = triangle; });
}

std::array<unsigned, 4> ShadowGrid::bins_under(const Triangle& triangle) const {
  const auto [y0, y1] = std::minmax({triangle[0][1], triangle[1][1], triangle[2][1]});
  const auto [z0, z1] = std::minmax({triangle[0][2], triangle[1][2], triangle[2][2]});
  return {bin_along(1, y0), bin_along(1, y1), bin_along(2, z0), bin_along(2, z1)};
}

}  // namespace oth::geometry
