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
        differences_(device(), basis.grid(), structure.slabs),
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
    if (structure_.counts.conductor > 0 && terms_.dense != role::exposed)
      structure_.slabs.exchange_ghosts(in);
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
    if (structure_.counts.conductor > 0) structure_.slabs.exchange_ghosts(residual);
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
    return {basis_, layers, structure_.system.wavenumber, structure_.slabs.restricted_to(structure_.box)};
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
      : structure_(std::move(structure)), basis_(basis), grid_(structure_->system.map->slabs()) {
    if (!structure_->box.empty()) reduced_.emplace(*structure_, basis, terms);
  }

  KrylovResult correct(Method method, Vector& u, Vector& r, KrylovControl control) const override {
    const FieldExtent source = extent_of(grid_, r);
    KrylovResult result;
    Vector j;
    if (reduced_) {
      Vector incident = incident_field(r, source.box);
      j = incident.like();
      control.measure = [&](const Vector& residual, double* sum) { reduced_->measure(residual, sum); };
      result = iterate(method, reduced_->matrix(), &reduced_->preconditioner(), j, incident, control);
      if (!(result.residual < source.norm)) return result;
      add_currents(j, r);
    }
    apply_inverse({r.data(), grid_.layout(), source.box.joined(structure_->box)},
                  {r.data(), grid_.layout(), grid_.whole()});
    if (reduced_) set_conductors(std::move(j), r);
    const MaterialId* edges = structure_->system.map->on(u.device()).edges;
    for_each(u.device(), u.size(), kernels::AddOnFreeEdges{edges, r.data(), u.data()});
    return result;
  }

 private:
  /// Its tables are as large as two fields and quick to make, so they are not kept.
  void apply_inverse(const FieldPart<const Complex>& in, const FieldPart<Complex>& out) const {
    const Slabs window = grid_.restricted_to(in.box.joined(out.box));
    LayeredInverse(basis_, structure_->layers, structure_->system.wavenumber, window).apply(in, out);
  }

  Vector incident_field(const Vector& r, const Box& source) const {
    const Slabs part = structure_->grid_slabs();
    Vector incident = part.allocate(r.device());
    apply_inverse({r.data(), grid_.layout(), source}, {incident.data(), part.layout(), structure_->box});
    incident = part.recut(std::move(incident), structure_->slabs);
    for_each(r.device(), incident.size(), kernels::KeepActive{reduced_->bodies(), incident.data()});
    return incident;
  }

  /// The values of a reduced array in this rank's slab of the grid. `copy` holds them if they had to move.
  template <class T>
  const T* on_grid(const Buffer<T>& array, Buffer<T>& copy) const {
    const Slabs part = structure_->grid_slabs();
    if (part.planes() == structure_->slabs.planes()) return array.data();
    copy = structure_->slabs.recut_copy(array, part);
    return copy.data();
  }

  void add_currents(const Vector& j, Vector& source) const {
    const FieldLayout part = structure_->grid_slabs().layout();
    Vector moved;
    for_each(j.device(), part.lattice(),
             kernels::InsertValues{part, grid_.layout(), nullptr, on_grid(j, moved), source.data()});
  }

  /// The field of a conductor is Z j, which G j would give with fewer digits.
  void set_conductors(Vector j, Vector& field) const {
    if (structure_->counts.conductor == 0) return;
    const FieldLayout part = structure_->grid_slabs().layout();
    for_each(j.device(), j.size(),
             kernels::ApplyWeights{structure_->coefficients.data(), j.data(), j.data()});
    Buffer<Role> moved_roles;
    Vector moved;
    for_each(j.device(), part.lattice(),
             kernels::InsertValues{part, grid_.layout(), on_grid(structure_->edges, moved_roles),
                                   on_grid(j, moved), field.data()});
  }

  std::shared_ptr<const Structure> structure_;
  const ModalBasis& basis_;
  const Slabs& grid_;
  /// Empty if the model is its own background.
  std::optional<ReducedSystem> reduced_;
};

}  // namespace

std::unique_ptr<Corrector> make_reduced_corrector(std::shared_ptr<const Structure> structure,
                                                  const ModalBasis& basis, const ReducedTerms& terms) {
  return std::make_unique<ReducedCorrector>(std::move(structure), basis, terms);
}

}  // namespace oth
