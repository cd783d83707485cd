#include "operators/direct_inverse.hpp"

#include <map>

namespace oth {
namespace {

DenseSolver::Symmetry seam_symmetry(bool symmetric) {
  return symmetric ? DenseSolver::Symmetry::symmetric : DenseSolver::Symmetry::general;
}

std::vector<kernels::SeamEdge> seam_edges(const Grid& grid, const std::vector<Point3>& rim) {
  const FieldLayout layout = grid.layout();
  std::map<int, kernels::SeamEdge> by_unknown;
  for (int place = 0; const Point3& at : rim) {
    Point3 site{};
    Complex phase = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool wraps = at[axis] / 2 == layout.box.high[axis];
      site[axis] = wraps ? 0 : at[axis] / 2;
      if (wraps) phase *= grid.axes[axis].phase;
    }
    const int unknown = static_cast<int>(layout.index(at[1] % 2 + 2 * (at[2] % 2), site));
    kernels::SeamEdge& edge = by_unknown[unknown];
    edge.unknown = unknown;
    edge.places.at(edge.copies) = place++;
    edge.phases.at(edge.copies++) = phase;
  }
  std::vector<kernels::SeamEdge> edges;
  edges.reserve(by_unknown.size());
  for (const auto& [unknown, edge] : by_unknown) edges.push_back(edge);
  return edges;
}

}  // namespace

DirectInverse::DirectInverse(const Device& device, const Grid& grid, Precision precision)
    : DirectInverse(device, GridShape(grid), precision, Dissection(GridShape(grid), grid.layout())) {}

DirectInverse::DirectInverse(const Device& device, const GridShape& shape, Precision precision,
                             Dissection dissection)
    : shape_(shape),
      leaves_(device, dissection.leaves),
      places_(device, dissection.places),
      seams_(std::move(dissection.seams)),
      fronts_(device, std::move(dissection.tree), precision) {
  for (const Leaf& leaf : dissection.leaves) {
    leaf_points_ =
        std::max(leaf_points_, (2 * leaf.cells[0] + 1) * (2 * leaf.cells[1] + 1) * (2 * leaf.cells[2] + 1));
  }
}

void DirectInverse::factor(const Grid& grid, const kernels::EdgeMedium& medium) {
  const TraceRange range("nested dissection");
  const Device& device = leaves_.device();
  seam_solver_.reset();
  Grid unphased = grid;
  Point3 last_node{};
  for (int axis = 0; axis < 3; ++axis) {
    unphased.axes[axis].phase = 1;
    last_node[axis] = grid.axes[axis].mesh.periodic() ? -1 : grid.axes[axis].mesh.cells();
  }
  const Differences differences(device, unphased, Slabs({}, grid.layout().box));
  const Complex* const complement =
      fronts_.factor([&](int first, int count, const FrontLinks* links, Complex* workspace) {
        for_each_entry(device, {count, 1, leaf_points_},
                       kernels::WriteElements{grid.layout(), differences.views(), last_node, medium,
                                              leaves_.data() + (first - leaves_.size()), places_.data(),
                                              links + first, workspace});
      });
  if (!seams_.empty()) join_seams(grid, complement);
}

void DirectInverse::join_seams(const Grid& grid, const Complex* complement) {
  const Device& device = leaves_.device();
  seam_edges_ = {device, seam_edges(grid, seams_)};
  const int order = static_cast<int>(seam_edges_.size());
  Vector matrix = Vector::uninitialised(device, Index{order} * order);
  for_each(device, matrix.size(), kernels::JoinSeams{order, seam_edges_.data(), complement, matrix.data()});
  seam_solver_.emplace(std::move(matrix), order, seam_symmetry(grid.symmetric()));
}

void DirectInverse::solve(Complex* fields, Index stride, int count, bool transposed) const {
  fronts_.solve(fields, stride, count, [&](Complex* rim, Index rim_stride) {
    const Device& device = leaves_.device();
    const int order = static_cast<int>(seam_edges_.size());
    if (seam_values_.size() != Index{count} * order) seam_values_ = Vector(device, Index{count} * order);
    const auto exchange = [&](bool back) {
      for_each(device, seam_values_.size(),
               kernels::ExchangeSeams{order, seam_edges_.data(), fields, stride, rim, rim_stride,
                                      seam_values_.data(), transposed, back});
    };
    exchange(false);
    seam_solver_->solve(seam_values_, transposed);
    exchange(true);
  });
}

double DirectInverse::kept_bytes(const DissectionSize& size, Precision precision, bool gpu, bool symmetric) {
  const double workspace =
      std::max(workspace_entries(size.levels, gpu), FrontVectors::most * (size.pivots + size.values));
  const double fronts =
      std::exp2(size.levels.size()) * (sizeof(Front) + sizeof(FrontLinks) + sizeof(Leaf) / 2.0);
  return size.entries * entry_bytes(precision) + workspace * sizeof(Complex) + fronts +
         size.pivots * sizeof(int) + DenseSolver::kept_bytes(size.rim / 2, seam_symmetry(symmetric));
}

double DirectInverse::passing_bytes(const DissectionSize& size, bool symmetric) {
  return DenseSolver::peak_bytes(size.rim / 2, seam_symmetry(symmetric)) -
         DenseSolver::kept_bytes(size.rim / 2, seam_symmetry(symmetric));
}

}  // namespace oth
