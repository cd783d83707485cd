#include "reduced/rows.hpp"

#include "blas/level1_kernels.hpp"
#include "reduced/structure.hpp"

namespace oth {
namespace {

SparseMatrix capped_admittances(const Device& device, const Grid& grid, std::vector<Circuit> circuits) {
  for (Circuit& circuit : circuits) cap_admittance(circuit, grid);
  return blocks_of(device, circuits, &Circuit::admittance);
}

}  // namespace

bool lies_within(const Box& nodes, const Circuit& circuit) {
  return std::ranges::all_of(
      circuit.taps, [&](const Circuit::Tap& tap) { return lies_within(nodes, tap.component, tap.site); });
}

RowProducts::RowProducts(const Structure& structure, const Grid& grid)
    : RowProducts(structure, grid, at_phase_of(structure.rows->circuits, structure.system.grid, grid)) {}

RowProducts::RowProducts(const Structure& structure, const Grid& grid, std::vector<Circuit> circuits)
    : structure_(structure),
      rows_(*structure.rows),
      frame_(frame_of(grid, structure.layout)),
      taps_(structure.device(), structure.layout, circuits),
      impedances_(blocks_of(structure.device(), circuits, &Circuit::impedance)),
      admittances_(capped_admittances(structure.device(), grid, std::move(circuits))) {}

void RowProducts::share(const Complex* vector) const {
  if (taps_.rows() == 0) return;
  const Device& device = structure_.device();
  if (device.ranks().is_first()) {
    for_each(device, Index{taps_.rows()},
             kernels::Zcopy{vector + rows_.first_circuit, taps_.values().data()});
  } else {
    taps_.values().zero();
  }
  if (device.ranks().several()) device.sum_over_ranks(taps_.values().data(), 2 * taps_.rows());
}

void RowProducts::read(Vector& vector) const {
  Complex* const all = vector.data();
  structure_.with_ghosts(all, [&] {
    rows_.for_stencils([&](const StencilRows& list, Index first) {
      list.read(frame_, {.of_field = {1, 0}, .field = all}, all + first);
    });
  });
  taps_.read(all);
  if (const Index own = rows_.end - rows_.first_circuit; own > 0)
    for_each(vector.device(), own, kernels::Zcopy{taps_.values().data(), all + rows_.first_circuit});
}

void RowProducts::spread(const Complex* j, Vector& out, Index offset) const {
  rows_.for_stencils([&](const StencilRows& list, Index first) {
    list.spread(structure_.slabs, frame_, 1, j + first, out, offset);
  });
  share(j);
  taps_.spread(1, out.data() + offset);
}

void RowProducts::finish_product(const Complex* j, Complex* out) const {
  structure_.with_ghosts(out, [&] {
    rows_.for_stencils([&](const StencilRows& list, Index first) {
      list.read(frame_, {.of_values = {1, -1}, .values = j + first, .of_field = {-1, 0}, .field = out},
                out + first);
    });
  });
  taps_.read(out);
  const Index own = rows_.end - rows_.first_circuit;
  if (own == 0) return;
  Complex* const currents = out + rows_.first_circuit;
  impedances_.add_product(1, j + rows_.first_circuit, taps_.values().data());
  for_each(structure_.device(), own, kernels::Zcopy{taps_.values().data(), currents});
  for_each(structure_.device(), own, kernels::Zscal{-1, currents});
}

// The field on the conductors is set to Z j in the end, which takes their residual out of what a row reads.
void RowProducts::spread_residual(const Complex* residual, Vector& out) const {
  const kernels::EdgeMask conductors{structure_.edges.data(), role::conductor};
  structure_.with_ghosts(residual, [&] {
    rows_.for_stencils([&](const StencilRows& list, Index first) {
      list.read(frame_,
                {.of_values = {1, 1},
                 .values = residual + first,
                 .of_field = {structure_.counts.conductor > 0 ? -1.0 : 0.0, 1},
                 .field = residual,
                 .mask = conductors},
                out.data() + first);
    });
  });
  rows_.for_stencils([&](const StencilRows& list, Index first) {
    list.spread(structure_.slabs, frame_, 1, out.data() + first, out);
  });
  if (taps_.rows() == 0) return;
  share(residual);
  taps_.add_reading(-1, residual, conductors);
  taps_.multiply(admittances_);
  taps_.spread(-1, out.data());
}

}  // namespace oth
