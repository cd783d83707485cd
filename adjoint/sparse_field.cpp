#include "adjoint/sparse_field.hpp"

#include "blas/launch.hpp"
#include "physics/source_kernels.hpp"
#include "raster/raster.hpp"
#include "text/constants.hpp"

namespace oth::adjoint {

/// The transpose of FieldView's `stored_e` and `h`.
void SparseField::add(const Problem& problem, const analysis::Functional& functional, Phasor factor) {
  const System& system = problem.system();
  const model::DeviceGrid tables(Device::cpu(), problem.model().mesh(), problem.model().raster().slab,
                                 system.grid);
  const model::GridView& grid = tables.view();
  const auto add_edge = [&](int c, const Point3& at, Complex weight) {
    if (const model::Stored edge = grid.locate(c, at); edge.exists)
      entries_[edge.index] += weight * edge.phase / grid.edge_scale(c, edge.at);
  };
  for (std::size_t n = 0; n < functional.samples.size(); ++n) {
    const auto& [c, at] = functional.samples[n].where;
    Complex weight = factor * functional.weights[n];
    if (!functional.samples[n].magnetic) {
      add_edge(c, at, weight);
      continue;
    }
    const model::Stored face = grid.locate(c, at);
    if (!face.exists || grid.past_cells((c + 1) % 3, at) || grid.past_cells((c + 2) % 3, at)) continue;
    weight *= Complex{0, 1 / (system.wavenumber * deck::eta0)};
    if (system.map->magnetic()) weight *= system.table.inverse_permeability[system.map->faces()[face.index]];
    for (int term = 0; term < 4; ++term) {
      const int along = (c + 1 + term / 2) % 3;
      Point3 edge = at;
      edge[along] += term % 2;
      const double sign = term == 1 || term == 2 ? 1 : -1;
      add_edge(3 - c - along, edge, sign * weight / grid.axes[along].widths[at[along]]);
    }
  }
}

void SparseField::add_to(Vector& field) const {
  std::vector<Index> indices;
  std::vector<Complex> values;
  for (const auto& [index, value] : entries_) {
    indices.push_back(index);
    values.push_back(value);
  }
  add_at(indices, values, field);
}

void add_at(std::span<const Index> indices, std::span<const Complex> values, Vector& field) {
  if (indices.empty()) return;
  std::vector<model::Deposit> deposits(indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) deposits[i] = {values[i], indices[i]};
  const Buffer<model::Deposit> on_device(field.device(), deposits);
  for_each(field.device(), on_device.size(), model::AddDeposits{on_device.data(), field.data()});
}

}  // namespace oth::adjoint
