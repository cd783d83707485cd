#include "operators/stencil_rows.hpp"

#include <numeric>

#include "blas/level1_kernels.hpp"
#include "operators/interface_kernels.hpp"

namespace oth {

kernels::RowFrame frame_of(const Grid& grid, const FieldLayout& layout) {
  return {layout, grid.layout().box.extent(), {grid.axes[0].phase, grid.axes[1].phase, grid.axes[2].phase}};
}

DeviceWidths::DeviceWidths(const Device& device, const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    view_.cells[axis] = (storage_[axis] = Vector(device, grid.axes[axis].widths)).data();
    view_.duals[axis] = (storage_[3 + axis] = Vector(device, grid.axes[axis].dual_widths)).data();
  }
}

void StencilRows::allocate(const Slabs& slabs, Buffer<Index>& starts) {
  std::vector<Index> firsts = starts.to_host();
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), Index{0});
  starts.upload(firsts);
  const std::size_t in_plane = Index{kernels::stretches_in_line(slabs.whole())} * slabs.whole().size(1);
  std::vector<Index> planes;
  for (std::size_t next = in_plane; next < firsts.size(); next += in_plane)
    planes.push_back(firsts[next] - firsts[next - in_plane]);
  plane_starts_ = slabs.ranks().concatenate(std::move(planes));
  plane_starts_.push_back(0);
  std::exclusive_scan(plane_starts_.begin(), plane_starts_.end(), plane_starts_.begin(), Index{0});
  rows_ = Buffer<kernels::StencilRow>::uninitialised(starts.device(), firsts.back());
  weights_ = Vector::uninitialised(starts.device(), firsts.back() * taps_);
}

void StencilRows::recut(const Slabs& grid, const Slabs& box) {
  if (total() == 0 || !grid.ranks().several()) return;
  const auto shares_of = [&](const Slabs& slabs) {
    Shares shares;
    for (const IndexRange& planes : slabs.planes())
      shares.push_back({plane_starts_[planes.first], plane_starts_[planes.last]});
    return shares;
  };
  const Shares held = shares_of(grid);
  const Shares wanted = shares_of(box);
  const Device device = rows_.device().among(grid.ranks());
  const Index count = wanted[grid.ranks().rank()].size();
  auto rows = Buffer<kernels::StencilRow>::uninitialised(device, count);
  Vector weights = Vector::uninitialised(device, count * taps_);
  redistribute(device, rows_.data(), held, rows.data(), wanted, sizeof(kernels::StencilRow));
  redistribute(device, weights_.data(), held, weights.data(), wanted, taps_ * sizeof(Complex));
  rows_ = std::move(rows);
  weights_ = std::move(weights);
}

void StencilRows::read(const kernels::RowFrame& frame, const Reading& reading, Complex* out) const {
  if (size() == 0) return;
  for_each(rows_.device(), size(),
           kernels::ReadRows{.list = list(),
                             .frame = frame,
                             .of_values = reading.of_values,
                             .values = reading.values,
                             .of_field = reading.of_field,
                             .field = reading.field,
                             .mask = reading.mask,
                             .out = out});
}

void StencilRows::spread(const kernels::RowFrame& frame, double factor, const Complex* values,
                         Complex* field) const {
  for (int slot = 0; slot < kernels::StencilRow::slots && size() > 0; ++slot)
    for_each(rows_.device(), size(), kernels::SpreadRows{list(), frame, slot, factor, values, field});
}

void StencilRows::spread(const Slabs& slabs, const kernels::RowFrame& frame, double factor,
                         const Complex* values, Vector& field, Index offset) const {
  if (total() == 0) return;
  Complex* const first = field.data() + offset;
  if (!slabs.has_ghosts()) return spread(frame, factor, values, first);
  const Device& device = field.device();
  const Index plane = frame.layout.plane_stride();
  slabs.clear_upper_ghost(device, first);
  spread(frame, factor, values, first);
  if (slabs.hand_over_upper_ghost(device, first))
    for_each(device, plane, kernels::Zaxpy{1, first - plane, first});
  slabs.clear_upper_ghost(device, first);
}

StencilRows interface_rows(const Device& device, const System& system) {
  if (system.table.interfaces.empty()) return {};
  const DeviceWidths widths(device, system.grid);
  const Vector permittivity(device, system.table.permittivity);
  std::vector<Interface> by_id = system.table.interfaces;
  by_id.resize(system.table.permittivity.size());
  by_id[fixed_edge] = {};
  const Buffer<Interface> interfaces(device, by_id);
  return {device, system.map->slabs(),
          kernels::InterfaceFinder{.frame = frame_of(system.grid, system.map->layout()),
                                   .cells = system.grid.cells(),
                                   .widths = widths.view(),
                                   .edges = system.map->on(device).edges,
                                   .permittivity = permittivity.data(),
                                   .interfaces = interfaces.data(),
                                   .k2 = system.wavenumber * system.wavenumber}};
}

}  // namespace oth
