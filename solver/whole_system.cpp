#include "solver/whole_system.hpp"

#include "blas/launch.hpp"
#include "operators/curl_curl.hpp"
#include "reduced/structure.hpp"
#include "solver/rounding.hpp"
#include "solver/whole_system_kernels.hpp"

namespace oth {
namespace {

Buffer<kernels::DiagonalEdge> imperfect_conductors(const Device& device, const System& system,
                                                   const Layers& layers) {
  const Structure structure(device, system, layers, Structure::Cut::as_the_grid);
  std::vector<Index> found;
  for (const auto& [position, edge] : structure.edges_with(role::imperfect)) found.push_back(position);
  const Buffer<Index> positions(device, found);
  Buffer<kernels::DiagonalEdge> edges(device, positions.size());
  for_each(device, edges.size(),
           kernels::FindDiagonalEdges{structure.layout, system.map->layout(), positions.data(),
                                      structure.coefficients.data(), curl_curl_norm(system.grid) / 3,
                                      edges.data()});
  return edges;
}

/// G on the edges that are not conductors. Copper would give G A eigenvalues as large as its permittivity.
class LayeredPreconditioner final : public LinearOperator {
 public:
  LayeredPreconditioner(const System& system, const ModalBasis& basis, const Layers& layers)
      : system_(system),
        basis_(basis),
        layers_(layers),
        conductors_(imperfect_conductors(basis.device(), system, layers)),
        inverse_(basis, layers, system.wavenumber, system.map->slabs()) {}

  void apply(const Vector& in, Vector& out) const override {
    const FieldLayout& layout = system_.map->layout();
    const auto on_conductors = [&](double weight) {
      for_each(in.device(), conductors_.size(),
               kernels::ApplyDiagonal{conductors_.data(), weight, in.data(), out.data()});
    };
    const bool any = !conductors_.empty();
    if (any) {
      zcopy(in, out);
      on_conductors(0);
    }
    const Box& all = system_.map->slabs().whole();
    inverse_.apply({any ? out.data() : in.data(), layout, all}, {out.data(), layout, all});
    if (any) on_conductors(1);
    clear_fixed_edges(*system_.map, out);
  }

  const LinearOperator& transposed() const override {
    if (basis_.grid().symmetric()) return *this;
    if (!transposed_)
      transposed_ = std::make_unique<LayeredPreconditioner>(system_, basis_.transposed(), layers_);
    return *transposed_;
  }

 private:
  const System& system_;
  const ModalBasis& basis_;
  Layers layers_;
  Buffer<kernels::DiagonalEdge> conductors_;
  LayeredInverse inverse_;
  mutable std::unique_ptr<LinearOperator> transposed_;
};

class WholeSystemCorrector final : public Corrector {
 public:
  WholeSystemCorrector(const LinearOperator& matrix, std::unique_ptr<LinearOperator> preconditioner)
      : matrix_(matrix), preconditioner_(std::move(preconditioner)) {}

  KrylovResult correct(Method method, Vector& u, Vector& r, KrylovControl control,
                       const Company& /*company*/) override {
    // Plain iterations are so short that waiting for each would leave a GPU idle.
    if (!preconditioner_) control.check_interval = u.device().is_gpu() ? 25 : 5;
    return iterate(method, matrix_, preconditioner_.get(), u, r, control);
  }

 private:
  const LinearOperator& matrix_;
  std::unique_ptr<LinearOperator> preconditioner_;
};

}  // namespace

std::unique_ptr<Corrector> make_plain_corrector(const LinearOperator& matrix) {
  return std::make_unique<WholeSystemCorrector>(matrix, nullptr);
}

std::unique_ptr<Corrector> make_layered_corrector(const LinearOperator& matrix, const System& system,
                                                  const ModalBasis& basis, const Layers& layers) {
  return std::make_unique<WholeSystemCorrector>(
      matrix, std::make_unique<LayeredPreconditioner>(system, basis, layers));
}

}  // namespace oth
