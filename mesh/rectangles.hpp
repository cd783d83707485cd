#pragma once

#include <array>
#include <map>
#include <vector>

#include "blas/ranks.hpp"

namespace oth::model {

/// Sites with one label in one plane. Rows run along the first axis, and upper limits are excluded.
struct Rectangle {
  int plane = 0;
  std::array<int, 2> low{};
  std::array<int, 2> high{};
  int label = 0;
};

/// Appends pieces of rows, given in order, to a list. One that matches a piece of the row before extends it.
class RowStacker {
 public:
  explicit RowStacker(std::vector<Rectangle>& rectangles) : rectangles_(rectangles) {}
  void add(const Rectangle& row);

 private:
  std::vector<Rectangle>& rectangles_;
  /// The last rectangle to start in each column.
  std::map<int, std::size_t> open_;
};

/// Joins equal labels of an area along rows, then equal runs of neighbouring rows. Negative labels are left
/// out.
template <class Label>
void merge_labels(const Rectangle& area, const Label& label_at, std::vector<Rectangle>& rectangles) {
  RowStacker stacker(rectangles);
  for (int j = area.low[1]; j < area.high[1]; ++j) {
    Rectangle run{area.plane, {area.low[0], j}, {area.low[0], j + 1}, -1};
    for (int& i = run.high[0]; i <= area.high[0]; ++i) {
      const int label = i < area.high[0] ? label_at(i, j) : -1;
      if (label == run.label) continue;
      if (run.label >= 0) stacker.add(run);
      run.low[0] = i;
      run.label = label;
    }
  }
}

/// Collective. Joins the rectangles of all ranks into those that `merge_labels` gives for whole planes.
std::vector<Rectangle> merge_ranks(const Ranks& ranks, std::vector<Rectangle> own);

}  // namespace oth::model
