#include "mesh/rectangles.hpp"

#include <algorithm>
#include <utility>

namespace oth::model {

void RowStacker::add(const Rectangle& row) {
  const auto [entry, added] = open_.try_emplace(row.low[0], rectangles_.size());
  if (!added) {
    Rectangle& above = rectangles_[entry->second];
    if (above.label == row.label && above.high == std::array{row.high[0], row.low[1]}) {
      ++above.high[1];
      return;
    }
    entry->second = rectangles_.size();
  }
  rectangles_.push_back(row);
}

std::vector<Rectangle> merge_ranks(const Ranks& ranks, std::vector<Rectangle> own) {
  if (!ranks.several()) return own;
  std::vector<Rectangle> pieces = ranks.concatenate(std::move(own));
  std::ranges::sort(pieces, {}, &Rectangle::plane);
  std::vector<Rectangle> merged;
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    std::vector<Rectangle> rows;
    for (const int plane = piece->plane; piece != pieces.end() && piece->plane == plane; ++piece) {
      for (int j = piece->low[1]; j < piece->high[1]; ++j)
        rows.push_back({plane, {piece->low[0], j}, {piece->high[0], j + 1}, piece->label});
    }
    std::ranges::sort(rows, {}, [](const Rectangle& row) { return std::pair(row.low[1], row.low[0]); });
    RowStacker stacker(merged);
    for (auto next = rows.begin(); next != rows.end();) {
      Rectangle run = *next++;
      while (next != rows.end() && next->label == run.label &&
             next->low == std::array{run.high[0], run.low[1]})
        run.high = next++->high;
      stacker.add(run);
    }
  }
  return merged;
}

}  // namespace oth::model
