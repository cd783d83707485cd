#include "operators/layered_inverse.hpp"

#include <stdexcept>

#include "blas/launch.hpp"
#include "blas/zgemm.hpp"
#include "operators/differences.hpp"

namespace oth {
namespace {

/// Fewer threads than this leave most of a large GPU's cores with one warp, or none.
constexpr Index few_modes = 20000;

/// One entry for each plane, between two blank ones.
std::vector<kernels::PlaneCoefficients> plane_coefficients(const Axis& axis, const Layers& layers,
                                                           double k2) {
  const Difference d = make_difference(axis);
  const int sites = axis.mesh.sites();
  std::vector<kernels::PlaneCoefficients> padded(sites + 2);
  kernels::PlaneCoefficients* const planes = padded.data() + 1;
  for (int z = 0; z < sites; ++z) {
    const Layer& layer = layers[z];
    planes[z].here = d.here[z];
    planes[z].behind = d.behind[z];
    planes[z].inverse_eps_t = layer.closed[0] ? 0 : 1 / layer.permittivity[0];
    planes[z].inverse_eps_z = layer.closed[1] ? 0 : 1 / layer.permittivity[1];
  }
  for (int z = 0; z < sites; ++z) {
    const Layer& layer = layers[z];
    kernels::PlaneCoefficients& p = planes[z];
    const kernels::PlaneCoefficients& above = planes[z + 1];
    const Complex nu = layer.inverse_permeability[0];
    const Complex nu_below = z > 0 ? layers[z - 1].inverse_permeability[0] : 0;
    p.te = {nu * p.here * p.here + nu_below * p.behind * p.behind - k2 * layer.permittivity[0],
            layer.inverse_permeability[1], nu_below * planes[z - 1].here * p.behind, !layer.closed[0]};
    p.tm = {p.here * p.here * p.inverse_eps_t + above.behind * above.behind * above.inverse_eps_t - k2 / nu,
            p.inverse_eps_z, p.here * p.behind * p.inverse_eps_t, z < axis.mesh.cells()};
  }
  return padded;
}

}  // namespace

ModalBasis::ModalBasis(const Device& device, const Grid& grid, const PlaneModes& modes)
    : device_(device), grid_(grid) {
  upload(modes);
}

ModalBasis::ModalBasis(Device device, Grid grid, std::shared_future<PlaneModes> modes)
    : device_(std::move(device)), grid_(std::move(grid)), awaited_(std::move(modes)) {}

void ModalBasis::upload(const PlaneModes& modes) const {
  for (int axis = 0; axis < 2; ++axis) {
    const auto on_device = [&](const HostMatrix& matrix) {
      return axis == 0 ? Vector(device_, transpose(matrix).values) : Vector(device_, matrix.values);
    };
    tables_[axis].values = Vector(device_, modes[axis]->values);
    for (const bool on_cells : {false, true}) {
      const Transform& transform = on_cells ? modes[axis]->cells : modes[axis]->nodes;
      tables_[axis].forward[on_cells] = on_device(transform.forward);
      tables_[axis].backward[on_cells] = on_device(transform.backward);
    }
  }
}

const ModalBasis::Tables& ModalBasis::along(int axis) const {
  if (awaited_.valid()) {
    upload(awaited_.get());
    awaited_ = {};
  }
  return tables_[axis];
}

const ModalBasis& ModalBasis::transposed() const {
  if (grid_.symmetric()) return *this;
  if (!transposed_) {
    const Grid opposite = grid_.at_opposite_phase();
    transposed_ =
        std::make_unique<ModalBasis>(device(), opposite, make_plane_modes(opposite, device().ranks()));
  }
  return *transposed_;
}

LayeredInverse::LayeredInverse(const ModalBasis& basis, const Layers& layers, double wavenumber, Slabs window)
    : basis_(basis), wavenumber_(wavenumber), window_(std::move(window)) {
  const Axis& axis = basis.grid().axes[2];
  if (axis.mesh.periodic()) throw std::invalid_argument("the layered inverse needs a z axis with two ends");
  const Device& device = basis.device();
  const Box slab = window_.layout().box;
  const Index planes = slab.size(2);
  planes_ = {device, plane_coefficients(axis, layers, wavenumber * wavenumber)};
  te_pivots_ = Vector::uninitialised(device, mode_count() * planes);
  tm_pivots_ = Vector::uninitialised(device, mode_count() * (planes + 1));
  for (Vector& component : modal_) component = Vector::uninitialised(device, mode_count() * planes);
  scratch_ = Vector::uninitialised(device, basis.grid().axes[1].mesh.sites() * planes * basis.modes(0));
  columns_ = {planes_.data() + 1,      axis.mesh.sites(), slab.low[2],     slab.high[2],
              window_.whole().high[2], basis.modes(0),    basis.values(0), basis.values(1),
              te_pivots_.data(),       tm_pivots_.data()};
  for_each(device, Columns{mode_count(), planes}, kernels::FactorColumns{columns_});
  if (!window_.ranks().several()) return;
  joins_.emplace(device.among(window_.ranks()), mode_count());
  for_each(device, Columns{mode_count(), planes}, kernels::FindOutflow{sweeps(0, 0), 1, joins_->carries()});
  joins_->learn_links();
}

void LayeredInverse::apply(const FieldPart<const Complex>& in, const FieldPart<Complex>& out) const {
  for (int component = 0; component < 3; ++component) to_modes(in, component);
  solve_columns(in.box.low[2], in.box.high[2], out.box.low[2]);
  for (int component = 0; component < 3; ++component) from_modes(out, component);
}

void LayeredInverse::apply(const Complex* in, Complex* out, const FieldLayout& layout,
                           std::span<const Box> tiers) const {
  for (const Box& tier : tiers) {
    for (int component = 0; component < 3; ++component) to_modes({in, layout, tier}, component);
  }
  solve_columns(window_.whole().low[2], window_.whole().high[2], window_.whole().low[2]);
  for (const Box& tier : tiers) {
    for (int component = 0; component < 3; ++component) from_modes({out, layout, tier}, component);
  }
}

void LayeredInverse::to_modes(const FieldPart<const Complex>& in, int component) const {
  const Box box = window_.share_of(in.box);
  if (box.empty()) return;
  const Index x_modes = basis_.modes(0);
  const Index row = box.size(2) * x_modes;
  zgemm(basis_.device(),
        {box.size(1),
         x_modes,
         box.size(0),
         {in.data + in.layout.index(component, box.low), in.layout.box.size(0), in.layout.plane_stride()},
         {basis_.forward(0, component) + box.low[0] * x_modes, x_modes},
         {scratch_.data(), row, x_modes},
         box.size(2)});
  zgemm(basis_.device(), {basis_.modes(1),
                          row,
                          box.size(1),
                          {basis_.forward(1, component) + box.low[1], basis_.grid().axes[1].mesh.sites()},
                          {scratch_.data(), row},
                          {modal_[component].data() + (box.low[2] - columns_.low) * x_modes, window_row()}});
}

void LayeredInverse::from_modes(const FieldPart<Complex>& out, int component) const {
  const Box box = window_.share_of(out.box);
  if (box.empty()) return;
  const Index x_modes = basis_.modes(0);
  const Index y_modes = basis_.modes(1);
  const Index row = box.size(2) * x_modes;
  zgemm(basis_.device(), {box.size(1),
                          row,
                          y_modes,
                          {basis_.backward(1, component) + box.low[1] * y_modes, y_modes},
                          {modal_[component].data() + (box.low[2] - columns_.low) * x_modes, window_row()},
                          {scratch_.data(), row}});
  zgemm(basis_.device(),
        {box.size(1),
         box.size(0),
         x_modes,
         {scratch_.data(), row, x_modes},
         {basis_.backward(0, component) + box.low[0], basis_.grid().axes[0].mesh.sites()},
         {out.data + out.layout.index(component, box.low), out.layout.box.size(0), out.layout.plane_stride()},
         box.size(2)});
}

kernels::ColumnSweeps LayeredInverse::sweeps(int source_low, int source_high) const {
  return {columns_,         source_low,       source_high,     modal_[0].data(),
          modal_[1].data(), modal_[2].data(), scratch_.data(), mode_count() < few_modes};
}

void LayeredInverse::solve_columns(int source_low, int source_high, int target_low) const {
  const Columns columns{mode_count(), columns_.high - columns_.low};
  const kernels::ColumnSweeps shared = sweeps(source_low, source_high);
  if (joins_) {
    for_each(basis_.device(), columns, kernels::FindOutflow{shared, 0, joins_->carries()});
    joins_->join();
  }
  for_each(basis_.device(), columns,
           kernels::SolveColumns{shared, 1 / (wavenumber_ * wavenumber_),
                                 std::clamp(target_low, columns_.low, columns_.high),
                                 joins_ ? joins_->carries() : nullptr});
}

void LayeredInverse::respond_to_plane(int component, int plane) const {
  for (int c = 0; c < 3 && plane >= columns_.low && plane < columns_.high; ++c) {
    Complex* const first = modal_[c].data() + Index{plane - columns_.low} * basis_.modes(0);
    for_each(basis_.device(), mode_count(),
             kernels::FillModalPlane{first, basis_.modes(0), window_row(), c == component ? 1.0 : 0.0});
  }
  solve_columns(plane, plane + 1, columns_.low);
}

}  // namespace oth
