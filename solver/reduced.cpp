#include "solver/reduced.hpp"

#include <optional>

#include "blas/launch.hpp"
#include "solver/reduced_kernels.hpp"

namespace oth {
namespace {

/// The reduced matrix Z - G and its preconditioner, on the grid of one basis.
class ReducedSystem {
 public:
  ReducedSystem(const Structure& structure, const ModalBasis& basis, const ReducedTerms& terms)
      : structure_(structure),
        basis_(basis),
        terms_(terms),
        // Metal that the exact block encloses needs no current.
        bodies_{structure.layout, structure.edges.data(), structure.coefficients.data(),
                static_cast<Role>(role::dielectric |
                                  (terms.dense == role::exposed ? role::exposed : role::conductor))},
        differences_(device(), basis.grid(), Slabs({}, structure.layout.box)),
        curl_{differences_.views(), structure.layout.component_stride()},
        mass_(device(), plane_masses()),
        unused_sum_(device(), 1),
        background_(inverse_of(structure.layers)) {
    if (terms.dense != 0) dense_.emplace(structure, basis, BlockEdges(structure, terms.dense));
    if (terms.second_medium) add_second_medium();
  }

  const kernels::Bodies& bodies() const { return bodies_; }

  void multiply(const Vector& j, Vector& out, const Projection& onto) const {
    background_.apply(part(j.data()), part(out.data()));
    reduce(device(), j.size(), kernels::FinishReducedProduct{bodies_, j.data(), out.data(), onto},
           onto.result != nullptr ? onto.result : unused_sum_.data());
  }

  void precondition(const Vector& in, Vector& out) const {
    if (second_medium_) {
      for_each(device(), in.size(), kernels::ApplyWeights{weights_.data(), in.data(), out.data()});
      second_medium_->apply(part<const Complex>(out.data()), part(out.data()));
    }
    for_each(device(), structure_.layout.lattice(),
             kernels::LocalTerms{bodies_,
                                 curl_,
                                 {mass_.data()},
                                 structure_.faces.data(),
                                 terms_.dense,
                                 weights_.data(),
                                 in.data(),
                                 out.data()});
    if (dense_) dense_->solve(in, out);
  }

  void measure(const Vector& residual, double* squared_norm) const {
    reduce(device(), structure_.layout.lattice(),
           kernels::WholeResidual{
               bodies_, curl_, {mass_.data()}, structure_.counts.conductor > 0, residual.data()},
           squared_norm);
  }

  const LinearOperator& matrix() const { return matrix_; }
  const LinearOperator& preconditioner() const { return preconditioner_; }

 private:
  struct Matrix final : LinearOperator {
    explicit Matrix(const ReducedSystem& owner) : system(owner) {}
    void apply(const Vector& in, Vector& out) const override { system.multiply(in, out, {}); }
    void apply_and_project(const Vector& in, Vector& out, const Projection& onto) const override {
      system.multiply(in, out, onto);
    }
    const LinearOperator& transposed() const override { return system.transposed().matrix_; }
    const ReducedSystem& system;
  };

  struct ApproximateInverse final : LinearOperator {
    explicit ApproximateInverse(const ReducedSystem& owner) : system(owner) {}
    void apply(const Vector& in, Vector& out) const override { system.precondition(in, out); }
    const LinearOperator& transposed() const override { return system.transposed().preconditioner_; }
    const ReducedSystem& system;
  };

  const ReducedSystem& transposed() const {
    if (basis_.grid().symmetric()) return *this;
    if (!transposed_) transposed_ = std::make_unique<ReducedSystem>(structure_, basis_.transposed(), terms_);
    return *transposed_;
  }

  const Device& device() const { return basis_.device(); }
  double k2() const { return structure_.system.wavenumber * structure_.system.wavenumber; }

  template <class T>
  FieldPart<T> part(T* data) const {
    return {data, structure_.layout, structure_.box};
  }

  LayeredInverse inverse_of(const Layers& layers) const {
    return {basis_, layers, structure_.system.wavenumber, structure_.box.low[2], structure_.box.high[2]};
  }

  std::vector<std::array<Complex, 2>> plane_masses() const {
    std::vector<std::array<Complex, 2>> masses;
    for (int z = structure_.layout.box.low[2]; z < structure_.layout.box.high[2]; ++z) {
      const Layer& layer = structure_.layers[z];
      masses.push_back({k2() * layer.permittivity[0] / layer.inverse_permeability[1],
                        k2() * layer.permittivity[1] / layer.inverse_permeability[0]});
    }
    return masses;
  }

  void add_second_medium() {
    const Complex body = structure_.commonest_permittivity;
    Layers filled = structure_.layers;
    for (Layer& layer : filled) layer.permittivity = {body, body};
    second_medium_.emplace(inverse_of(filled));
    const Buffer<Layer> layers(device(), structure_.layers);
    weights_ = Vector::uninitialised(device(), structure_.layout.size());
    for_each(device(), structure_.layout.lattice(),
             kernels::FindSecondMediumWeights{bodies_, layers.data(), k2(), body, weights_.data()});
  }

  const Structure& structure_;
  const ModalBasis& basis_;
  ReducedTerms terms_;
  kernels::Bodies bodies_;
  Differences differences_;
  Curl curl_;
  Buffer<std::array<Complex, 2>> mass_;
  mutable Buffer<DotAndNorm> unused_sum_;
  LayeredInverse background_;
  std::optional<DenseBlock> dense_;
  std::optional<LayeredInverse> second_medium_;
  Vector weights_;
  Matrix matrix_{*this};
  ApproximateInverse preconditioner_{*this};
  mutable std::unique_ptr<ReducedSystem> transposed_;
};

class ReducedCorrector final : public Corrector {
 public:
  ReducedCorrector(std::shared_ptr<const Structure> structure, const ModalBasis& basis,
                   const ReducedTerms& terms)
      : structure_(std::move(structure)), basis_(basis), grid_(basis.grid().layout()) {
    if (!structure_->box.empty()) reduced_.emplace(*structure_, basis, terms);
  }

  KrylovResult correct(Method method, Vector& u, Vector& r, KrylovControl control) const override {
    const FieldExtent source = extent_of(grid_, r);
    KrylovResult result;
    Vector j;
    if (reduced_) {
      j = structure_->layout.allocate(r.device());
      Vector incident = incident_field(r, source.box);
      control.measure = [&](const Vector& residual, double* sum) { reduced_->measure(residual, sum); };
      result = iterate(method, reduced_->matrix(), &reduced_->preconditioner(), j, incident, control);
      if (!(result.residual < source.norm)) return result;
      insert_currents(j, true, r);
    }
    apply_inverse({r.data(), grid_, source.box.joined(structure_->box)}, {r.data(), grid_, grid_.box});
    if (reduced_) insert_currents(j, false, r);
    const MaterialId* edges = structure_->system.map->on(u.device()).edges;
    for_each(u.device(), u.size(), kernels::AddOnFreeEdges{edges, r.data(), u.data()});
    return result;
  }

 private:
  /// Its tables are as large as two fields and quick to make, so they are not kept.
  void apply_inverse(const FieldPart<const Complex>& in, const FieldPart<Complex>& out) const {
    const Box both = in.box.joined(out.box);
    LayeredInverse(basis_, structure_->layers, structure_->system.wavenumber, both.low[2], both.high[2])
        .apply(in, out);
  }

  Vector incident_field(const Vector& r, const Box& source) const {
    Vector incident = structure_->layout.allocate(r.device());
    apply_inverse({r.data(), grid_, source}, {incident.data(), structure_->layout, structure_->box});
    for_each(r.device(), incident.size(), kernels::KeepActive{reduced_->bodies(), incident.data()});
    return incident;
  }

  void insert_currents(const Vector& j, bool as_source, Vector& field) const {
    for_each(j.device(), structure_->layout.lattice(),
             kernels::InsertCurrents{reduced_->bodies(), grid_, as_source, j.data(), field.data()});
  }

  std::shared_ptr<const Structure> structure_;
  const ModalBasis& basis_;
  FieldLayout grid_;
  /// Empty if the model is its own background.
  std::optional<ReducedSystem> reduced_;
};

}  // namespace

std::unique_ptr<Corrector> make_reduced_corrector(std::shared_ptr<const Structure> structure,
                                                  const ModalBasis& basis, const ReducedTerms& terms) {
  return std::make_unique<ReducedCorrector>(std::move(structure), basis, terms);
}

}  // namespace oth
