#include "solver/reduced_system.hpp"

#include "blas/launch.hpp"
#include "direct/fronts.hpp"

namespace oth {

ReducedSystem::ReducedSystem(const Structure& structure, const ModalBasis& basis, const Layers& layers,
                             Role active, Terms terms)
    : structure_(structure),
      basis_(basis),
      layers_(layers),
      bodies_(bodies_of(structure, active)),
      impedances_(basis.device(), structure.layout,
                  at_phase_of(structure.impedances, structure.system.grid, basis.grid())),
      terms_(std::move(terms)),
      stencil_(structure, basis.grid()),
      background_(structure, basis, layers, structure.tiers),
      sum_(basis.device(), 1),
      squared_norms_(basis.device(), FrontVectors::most) {}

void ReducedSystem::multiply(const Vector& j, Vector& out, const Projection& onto) const {
  const Index size = structure_.layout.size();
  const int count = structure_.vectors_in(j);
  const Projection fused = count == 1 ? onto : Projection{};
  for (int n = 0; n < count; ++n) {
    background_.apply(j.data() + n * size, out.data() + n * size);
    impedances_.add_product(-1, j.data() + n * size, out.data() + n * size);
    reduce(j.device(), size,
           kernels::FinishReducedProduct{bodies_, j.data() + n * size, out.data() + n * size, fused},
           fused.result != nullptr ? fused.result : sum_.data());
  }
  if (count > 1 && onto.result != nullptr) project(out, onto);
}

void ReducedSystem::measure(const Vector& residual, double* squared_norm) const {
  const bool any_conductor = structure_.counts.conductor > 0;
  if (any_conductor) structure_.slabs.exchange_ghosts(residual);
  const int count = structure_.vectors_in(residual);
  for (int n = 0; n < count; ++n) {
    reduce(residual.device(), structure_.layout.lattice(),
           kernels::WholeResidual{bodies_, stencil_.curl(), stencil_.mass(), any_conductor,
                                  residual.data() + n * structure_.layout.size()},
           count == 1 ? squared_norm : squared_norms_.data() + n);
  }
  if (count > 1)
    reduce(residual.device(), Index{count}, kernels::AddNumbers{squared_norms_.data()}, squared_norm);
}

double ReducedSystem::measure(const Vector& residual) const {
  measure(residual, &sum_.data()->norm2);
  return std::sqrt(sum_.read().norm2);
}

void ReducedSystem::clear_inactive_edges(Vector& values) const {
  for_each(values.device(), values.size(), kernels::KeepActive{bodies_, values.data()});
}

void ReducedSystem::apply_impedances(Vector& j) const {
  impedances_.measure(j.data());
  for_each(j.device(), j.size(), kernels::ApplyWeights{structure_.coefficients.data(), j.data(), j.data()});
  impedances_.spread(1, j.data());
}

const ReducedSystem& ReducedSystem::transposed() const {
  if (basis_.grid().symmetric()) return *this;
  if (!transposed_) {
    Terms terms;
    for (const auto& term : terms_) terms.push_back(term->transposed(structure_, basis_.transposed()));
    transposed_ = std::make_unique<ReducedSystem>(structure_, basis_.transposed(), layers_, bodies_.active,
                                                  std::move(terms));
  }
  return *transposed_;
}

}  // namespace oth
