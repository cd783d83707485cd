#include "geometry/box_cover.hpp"

#include <algorithm>
#include <numeric>

namespace oth::geometry {
namespace {

// For each corner of a region: the cells of the grid through its corners, and its rectangles.
constexpr std::size_t most_grid_cells = 256;
constexpr std::size_t most_rectangles = 4;

bool is_covered(Bounds box, std::span<const Bounds> others) {
  for (std::size_t i = 0; i < others.size(); ++i) {
    const Bounds& other = others[i];
    const Bounds shared = box.clipped(other);
    if (shared.empty() || shared.flat_axes() > box.flat_axes()) continue;
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      Bounds rest = box;
      (face % 2 == 0 ? rest.high : rest.low)[axis] = (face % 2 == 0 ? box.low : box.high)[axis] =
          (face % 2 == 0 ? shared.low : shared.high)[axis];
      if (!rest.flat(axis) && !is_covered(rest, others.subspan(i + 1))) return false;
    }
    return true;
  }
  return false;
}

}  // namespace

std::optional<std::vector<Bounds>> largest_rectangles(const Region& region) {
  std::array<std::vector<double>, 2> lines;
  for (const Ring& ring : region) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Vec2 &from = ring[i], &to = ring[(i + 1) % ring.size()];
      if (from[0] != to[0] && from[1] != to[1]) return {};
      for (int a = 0; a < 2; ++a) lines[a].push_back(from[a]);
    }
  }
  const std::size_t corners = lines[0].size();
  for (std::vector<double>& all : lines) {
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
  }
  const std::size_t columns = lines[0].size(), rows = lines[1].size();
  if (columns * rows > most_grid_cells * corners) return {};

  // Each upright side changes the winding number of the cells beyond it. The last row and column stay empty.
  std::vector<int> winding(columns * rows);
  const auto line_of = [&](int a, const Vec2& corner) {
    return std::ranges::lower_bound(lines[a], corner[a]) - lines[a].begin();
  };
  for (const Ring& ring : region) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Vec2 &from = ring[i], &to = ring[(i + 1) % ring.size()];
      --winding[line_of(1, from) * columns + line_of(0, from)];
      ++winding[line_of(1, to) * columns + line_of(0, from)];
    }
  }
  for (std::size_t i = columns; i < winding.size(); ++i) winding[i] += winding[i - columns];
  std::partial_sum(winding.begin(), winding.end(), winding.begin());

  std::vector<Bounds> found;
  std::vector<std::size_t> heights(columns), gaps_above(columns + 1);
  for (std::size_t row = 0; row + 1 < rows; ++row) {
    // The first column and the height of each rectangle that ends in this row and may still widen.
    std::vector<std::pair<std::size_t, std::size_t>> open;
    for (std::size_t column = 0; column < columns; ++column) {
      heights[column] = winding[row * columns + column] != 0 ? heights[column] + 1 : 0;
      gaps_above[column + 1] = gaps_above[column] + (winding[(row + 1) * columns + column] == 0);
      std::size_t first = column;
      for (; !open.empty() && open.back().second > heights[column]; open.pop_back()) {
        first = open.back().first;
        if (gaps_above[column] > gaps_above[first])
          found.push_back({{lines[0][first], lines[1][row + 1 - open.back().second], 0},
                           {lines[0][column], lines[1][row + 1], 0}});
      }
      if (heights[column] > (open.empty() ? 0 : open.back().second))
        open.emplace_back(first, heights[column]);
    }
  }
  if (found.size() > most_rectangles * corners) return {};
  return found;
}

std::vector<Bounds> without_slivers(std::vector<Bounds> boxes) {
  if (boxes.size() < 3) return boxes;
  // The shortest side first, in single precision so that equal sides tie.
  std::vector<std::array<float, 3>> stoutness;
  for (const Bounds& box : boxes) {
    auto& sides = stoutness.emplace_back();
    for (int axis = 0; axis < 3; ++axis) sides[axis] = static_cast<float>(box.size(axis));
    std::ranges::sort(sides);
  }
  const BoxTree tree(boxes.size(), [&](int i) { return boxes[i]; });
  std::vector<Bounds> kept, stouter;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    stouter.clear();
    tree.for_each_near(boxes[i], [&](int other) {
      if (stoutness[other] > stoutness[i]) stouter.push_back(boxes[other]);
    });
    if (!is_covered(boxes[i], stouter)) kept.push_back(boxes[i]);
  }
  return kept;
}

}  // namespace oth::geometry
