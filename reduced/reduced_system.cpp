#include "reduced/reduced_system.hpp"

#include "blas/launch.hpp"
#include "blas/level1_kernels.hpp"
#include "direct/fronts.hpp"

namespace oth {

ReducedSystem::ReducedSystem(const Structure& structure, const ModalBasis& basis, const Layers& layers,
                             Role active, Terms terms)
    : structure_(structure),
      basis_(basis),
      layers_(layers),
      bodies_(bodies_of(structure, active)),
      terms_(std::move(terms)),
      stencil_(structure, basis.grid()),
      background_(structure, basis, layers, structure.tiers),
      sum_(basis.device(), 1),
      squared_norms_(basis.device(), FrontVectors::most) {
  if (structure.rows->total() > 0) rows_.emplace(structure, basis.grid());
}

void ReducedSystem::multiply(const Vector& j, Vector& out, const Projection& onto) const {
  const Index size = structure_.vector_size();
  const int count = structure_.vectors_in(j);
  const Projection fused = count == 1 ? onto : Projection{};
  for (int n = 0; n < count; ++n) {
    const Complex* const currents = j.data() + n * size;
    Complex* const field = out.data() + n * size;
    if (rows_) {
      for_each(j.device(), structure_.layout.size(), kernels::Zcopy{currents, field});
      rows_->spread(currents, out, n * size);
    }
    background_.apply(rows_ ? field : currents, field);
    if (rows_) rows_->finish_product(currents, field);
    reduce(j.device(), size, kernels::FinishReducedProduct{bodies_, currents, field, fused},
           fused.result != nullptr ? fused.result : sum_.data());
  }
  if (count > 1 && onto.result != nullptr) project(out, onto);
}

void ReducedSystem::measure(const Vector& residual, double* squared_norm) const {
  const bool any_conductor = structure_.counts.conductor > 0;
  const int count = structure_.vectors_in(residual);
  if (rows_ && row_residual_.empty()) row_residual_ = structure_.allocate();
  for (int n = 0; n < count; ++n) {
    const Complex* const own = residual.data() + n * structure_.vector_size();
    if (rows_) rows_->spread_residual(own, row_residual_);
    const auto sum = [&] {
      reduce(residual.device(), structure_.layout.lattice(),
             kernels::WholeResidual{bodies_, stencil_.curl(), stencil_.mass(), any_conductor, own,
                                    row_residual_.data()},
             count == 1 ? squared_norm : squared_norms_.data() + n);
    };
    any_conductor ? structure_.with_ghosts(own, sum) : sum();
  }
  if (count > 1)
    reduce(residual.device(), Index{count}, kernels::AddNumbers{squared_norms_.data()}, squared_norm);
}

double ReducedSystem::measure(const Vector& residual) const {
  measure(residual, &sum_.data()->norm2);
  return std::sqrt(sum_.read().norm2);
}

void ReducedSystem::clear_inactive_edges(Vector& values) const {
  for_each(values.device(), structure_.layout.size(), kernels::KeepActive{bodies_, values.data()});
}

Vector ReducedSystem::read(Vector field) const {
  if (rows_) {
    Vector longer = structure_.allocate();
    for_each(field.device(), field.size(), kernels::Zcopy{field.data(), longer.data()});
    rows_->read(longer);
    field = std::move(longer);
  }
  clear_inactive_edges(field);
  return field;
}

Vector ReducedSystem::edge_currents(const Vector& j) const {
  if (!rows_) return {};
  Vector total = j.copy_to(j.device());
  rows_->spread(j.data(), total);
  return total;
}

void ReducedSystem::apply_impedances(Vector& j) const {
  for_each(j.device(), structure_.layout.size(),
           kernels::ApplyWeights{structure_.coefficients.data(), j.data(), j.data()});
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
