#include "solver/local_term.hpp"

#include "blas/launch.hpp"

namespace oth {

LocalTerm::LocalTerm(const Structure& structure, const ModalBasis& basis, const LocalForm& form)
    : structure_(structure), form_(form), stencil_(structure, basis.grid()) {
  if (!form.second_medium) return;
  const Complex body = structure.commonest_permittivity;
  Layers filled = structure.layers;
  for (Layer& layer : filled) layer.permittivity = {body, body};
  second_medium_.emplace(structure, basis, filled, std::vector{structure.dielectric_box});
  const Buffer<Layer> layers(basis.device(), structure.layers);
  const double k = structure.system.wavenumber;
  weights_ = Vector::uninitialised(basis.device(), structure.layout.size());
  for_each(
      basis.device(), structure.layout.lattice(),
      kernels::FindSecondMediumWeights{bodies_of(structure, 0), layers.data(), k * k, body, weights_.data()});
}

void LocalTerm::apply(const Vector& in, Vector& out) const {
  const Index size = structure_.layout.size();
  if (structure_.counts.conductor > 0 && form_.taken != role::exposed) structure_.slabs.exchange_ghosts(in);
  for (int n = 0; n < structure_.vectors_in(in); ++n) {
    const Complex* const r = in.data() + n * size;
    Complex* const j = out.data() + n * size;
    if (second_medium_) {
      for_each(in.device(), size, kernels::ApplyWeights{weights_.data(), r, j});
      second_medium_->apply(j, j);
    }
    for_each(in.device(), structure_.layout.lattice(),
             kernels::LocalTerms{.bodies = bodies_of(structure_, 0),
                                 .curl = stencil_.curl(),
                                 .mass = stencil_.mass(),
                                 .faces = structure_.faces.data(),
                                 .dense = form_.taken,
                                 .weights = weights_.data(),
                                 .in = r,
                                 .out = j});
  }
}

std::shared_ptr<const Term> LocalTerm::transposed(const Structure& structure,
                                                  const ModalBasis& opposite) const {
  return std::make_shared<LocalTerm>(structure, opposite, form_);
}

}  // namespace oth
