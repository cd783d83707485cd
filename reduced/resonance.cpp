#include "reduced/resonance.hpp"

#include "blas/launch.hpp"
#include "reduced/box_stencil.hpp"

namespace oth {
namespace {

/// Of k^2 G on a rough field. Away from a mode it is about 1.
constexpr double largest_gain = 1e3;

}  // namespace

bool may_resonate(const Grid& grid) {
  return std::all_of(grid.axes.begin(), grid.axes.begin() + 2, [](const Axis& axis) {
    return std::ranges::none_of(axis.mesh.ends,
                                [](Boundary end) { return end == Boundary::pml || end == Boundary::mur; });
  });
}

bool resonates(const Structure& structure, const ModalBasis& basis) {
  if (!may_resonate(basis.grid())) return false;
  Vector field = structure.slabs.allocate(basis.device());
  for (const Box& tier : structure.tiers)
    for_each(field.device(), structure.layout.lattice(),
             kernels::FillRoughField{bodies_of(structure, role::dielectric | role::conductor),
                                     structure.rows->total() > 0 ? tier : Box{}, field.data()});
  const double before = norm(field);
  BoxInverse(structure, basis, structure.layers, structure.tiers).apply(field.data(), field.data());
  const double k = structure.system.wavenumber;
  return !(k * k * norm(field) < largest_gain * before);
}

Layers barely_damped(const Layers& layers) { return with_loss(layers, 1e-6); }
Layers damped(const Layers& layers) { return scaled_permittivity(layers, {1, -0.1}); }

}  // namespace oth
