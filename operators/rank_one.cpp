#include "operators/rank_one.hpp"

#include "blas/launch.hpp"

namespace oth {

RankOneSum::RankOneSum(const Device& device, const FieldLayout& layout, std::span<const RankOne> matrices)
    : values_(device, std::ssize(matrices)) {
  if (matrices.empty()) return;
  std::vector<kernels::WeightedEdge> edges;
  std::vector<int> starts{0};
  for (int number = 0; const RankOne& matrix : matrices) {
    for (const RankOne::Edge& edge : matrix.edges) {
      if (!layout.box.contains(edge.site)) continue;
      edges.push_back(
          {edge.left, matrix.strength * edge.right, layout.index(edge.component, edge.site), number});
    }
    starts.push_back(static_cast<int>(edges.size()));
    ++number;
  }
  edges_ = {device, edges};
  starts_ = {device, starts};
}

void RankOneSum::add_product(Complex factor, const Complex* in, Complex* out) const {
  measure(in);
  spread(factor, out);
}

void RankOneSum::measure(const Complex* in) const {
  if (count() == 0) return;
  const Device& device = values_.device();
  for_each(device, values_.size(),
           kernels::MeasureRankOne{edges_.data(), starts_.data(), in, values_.data()});
  if (device.ranks().several()) device.sum_over_ranks(values_.data(), 2 * count());
}

void RankOneSum::spread(Complex factor, Complex* out) const {
  if (edges_.empty()) return;
  for_each(values_.device(), edges_.size(),
           kernels::SpreadRankOne{edges_.data(), factor, values_.data(), out});
}

std::vector<RankOne> at_phase_of(std::vector<RankOne> matrices, const Grid& original, const Grid& grid) {
  if (std::ranges::equal(original.axes, grid.axes, {}, &Axis::phase, &Axis::phase)) return matrices;
  for (RankOne& matrix : matrices) {
    for (RankOne::Edge& edge : matrix.edges) std::swap(edge.left, edge.right);
  }
  return matrices;
}

}  // namespace oth
