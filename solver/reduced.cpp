#include "solver/reduced.hpp"

#include "blas/errors.hpp"
#include "blas/launch.hpp"
#include "blas/level1_kernels.hpp"
#include "reduced/reduced_system.hpp"
#include "reduced/resonance.hpp"

namespace oth {
namespace {

class ReducedCorrector final : public Corrector {
 public:
  ReducedCorrector(std::shared_ptr<const Structure> structure, const ModalBasis& basis,
                   const ReducedForm& form, CurrentHistory& history)
      : structure_(std::move(structure)),
        basis_(basis),
        grid_(structure_->system.map->slabs()),
        layers_(structure_->layers),
        block_(form.block),
        history_(form.guesses ? &history : nullptr) {
    if (structure_->box.empty()) return;
    ReducedSystem::Terms terms;
    for (const TermPlan& term : form.terms) terms.push_back(term.build(*structure_, basis));
    if (resonates(*structure_, basis)) layers_ = barely_damped(layers_);
    reduced_.emplace(*structure_, basis, layers_, role::dielectric | form.carrying, std::move(terms));
  }

  KrylovResult correct(Method method, Vector& u, Vector& r, KrylovControl control,
                       const Company& company) override {
    const FieldExtent source = extent_of(grid_, r);
    Currents found;
    if (reduced_) {
      auto ahead = company.source ? ahead_.extract(*company.source) : decltype(ahead_)::node_type();
      found = ahead ? std::move(ahead.mapped())
                    : solve(method, incident_field(r, source.box), r, control, company);
      if (!(found.result.residual < source.norm)) return found.result;
      add_currents(found.j, r);
    }
    apply_inverse({r.data(), grid_.layout(), source.box.joined(structure_->box)},
                  {r.data(), grid_.layout(), grid_.whole()});
    if (reduced_) set_conductors(std::move(found.j), r);
    const MaterialId* edges = structure_->system.map->on(u.device()).edges;
    for_each(u.device(), u.size(), kernels::AddOnFreeEdges{edges, r.data(), u.data()});
    return found.result;
  }

 private:
  struct Currents {
    Vector j;
    KrylovResult result;
  };

  /// The sources that are solved together. Each is scaled so that the first one's target holds for it.
  struct Block {
    std::vector<int> sources;
    std::vector<double> scales;
    std::vector<Vector> residuals;
    std::vector<Vector> currents;
  };

  double wavenumber() const { return structure_->system.wavenumber; }

  Currents solve(Method method, Vector incident, const Vector& field, KrylovControl control,
                 const Company& company) {
    Block block{{company.source.value_or(0)}, {1}};
    block.residuals.push_back(std::move(incident));
    add_later_sources(block, field, control.target, company);
    for (const Vector& residual : block.residuals) block.currents.push_back(residual.like());
    const double start = company.source && history_ != nullptr ? guess(block) : 0;

    Vector j = joined(std::move(block.currents));
    Vector r = joined(std::move(block.residuals));
    control.measure = [&](const Vector& residual, double* sum) { reduced_->measure(residual, sum); };
    KrylovResult result = iterate(method, reduced_->matrix(), &reduced_->preconditioner(), j, r, control);
    result.guessed_residual = start;
    r = {};

    std::vector<Vector> currents = parted(std::move(j), block.scales);
    for (std::size_t n = 0; company.source && result.status == SolveStatus::converged && n < currents.size();
         ++n) {
      if (history_ != nullptr) history_->add(block.sources[n], wavenumber(), currents[n]);
      if (n == 0) continue;
      Currents& later = ahead_[block.sources[n]] = {std::move(currents[n]), result};
      later.result.residual /= block.scales[n];
      later.result.guessed_residual /= block.scales[n];
    }
    return {std::move(currents.front()), result};
  }

  void add_later_sources(Block& block, const Vector& field, double target, const Company& company) const {
    if (!company.source || block_ == 1 || company.later.empty()) return;
    Vector r = field.like();
    for (const LaterResidual& later : company.later) {
      if (std::ssize(block.sources) == block_) break;
      const double own_target = ahead_.contains(later.source) ? 0 : later.write(r);
      if (!(own_target > 0)) continue;
      block.sources.push_back(later.source);
      block.scales.push_back(target / own_target);
      zscal(block.scales.back(), block.residuals.emplace_back(incident_field(r, extent_of(grid_, r).box)));
    }
  }

  /// Starts each source from the history where that helps. Returns the norm of what is left, or 0 without a
  /// guess.
  double guess(Block& block) const {
    const TraceRange range("first guess");
    std::vector<Vector> basis = history_->basis(block.sources, wavenumber());
    if (basis.empty()) return 0;
    for (Vector& currents : basis) reduced_->clear_inactive_edges(currents);
    const Projected projected(basis, reduced_->matrix(), basis_.grid().symmetric());
    double left = 0;
    for (std::size_t n = 0; n < block.sources.size(); ++n) {
      Vector& j = block.currents[n];
      Vector rest = j.like();
      try {
        projected.solve(block.residuals[n], j);
      } catch (const SingularMatrix&) {
        continue;
      }
      reduced_->matrix().apply(j, rest);
      zaxbycz(1, block.residuals[n], 0, j, -1, rest);
      const double before = reduced_->measure(block.residuals[n]);
      const double after = reduced_->measure(rest);
      if (after < before) {
        block.residuals[n] = std::move(rest);
      } else {
        j.zero();
      }
      left = std::hypot(left, after < before ? after : before);
    }
    return left;
  }

  static Vector joined(std::vector<Vector> parts) {
    if (parts.size() == 1) return std::move(parts.front());
    const Index size = parts.front().size();
    Vector all(parts.front().device(), std::ssize(parts) * size, parts.front().margin());
    for (Index n = 0; n < std::ssize(parts); ++n)
      for_each(all.device(), size, kernels::Zcopy{parts[n].data(), all.data() + n * size});
    return all;
  }

  /// Undoes `joined`, and the scales.
  static std::vector<Vector> parted(Vector all, const std::vector<double>& scales) {
    std::vector<Vector> parts;
    if (scales.size() == 1) {
      parts.push_back(std::move(all));
      return parts;
    }
    const Index size = all.size() / std::ssize(scales);
    for (Index n = 0; n < std::ssize(scales); ++n) {
      Vector& part = parts.emplace_back(all.device(), size, all.margin());
      for_each(all.device(), size, kernels::Zaxpy{1 / scales[n], all.data() + n * size, part.data()});
    }
    return parts;
  }

  /// Its tables are as large as two fields and quick to make, so they are not kept.
  void apply_inverse(const FieldPart<const Complex>& in, const FieldPart<Complex>& out) const {
    const Slabs window = grid_.restricted_to(in.box.joined(out.box));
    LayeredInverse(basis_, layers_, wavenumber(), window).apply(in, out);
  }

  Vector incident_field(const Vector& r, const Box& source) const {
    const Slabs part = structure_->grid_slabs();
    Vector incident = part.allocate(r.device());
    apply_inverse({r.data(), grid_.layout(), source}, {incident.data(), part.layout(), structure_->box});
    return reduced_->read(part.recut(std::move(incident), structure_->slabs));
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
    const Vector total = reduced_->edge_currents(j);
    Vector moved;
    for_each(j.device(), part.lattice(),
             kernels::InsertValues{part, grid_.layout(), nullptr, on_grid(total.empty() ? j : total, moved),
                                   source.data()});
  }

  /// The field of a conductor is Z j, which G j would give with fewer digits.
  void set_conductors(Vector j, Vector& field) const {
    if (structure_->counts.conductor == 0) return;
    const FieldLayout part = structure_->grid_slabs().layout();
    reduced_->apply_impedances(j);
    Buffer<Role> moved_roles;
    Vector moved;
    for_each(j.device(), part.lattice(),
             kernels::InsertValues{part, grid_.layout(), on_grid(structure_->edges, moved_roles),
                                   on_grid(j, moved), field.data()});
  }

  std::shared_ptr<const Structure> structure_;
  const ModalBasis& basis_;
  const Slabs& grid_;
  /// Those that G inverts.
  Layers layers_;
  int block_;
  /// Null unless it guesses.
  CurrentHistory* history_;
  /// Empty if the model is its own background.
  std::optional<ReducedSystem> reduced_;
  /// By source: what a block found before that source's turn.
  std::map<int, Currents> ahead_;
};

}  // namespace

std::unique_ptr<Corrector> make_reduced_corrector(std::shared_ptr<const Structure> structure,
                                                  const ModalBasis& basis, const ReducedForm& form,
                                                  CurrentHistory& history) {
  return std::make_unique<ReducedCorrector>(std::move(structure), basis, form, history);
}

}  // namespace oth
