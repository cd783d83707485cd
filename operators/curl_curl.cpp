#include "operators/curl_curl.hpp"

#include <stdexcept>

#include "blas/launch.hpp"
#include "operators/circuits.hpp"
#include "operators/host_product.hpp"
#include "operators/stencil_rows.hpp"

namespace oth {
namespace {

using kernels::MatrixCoefficients;

/// The tables that rows are computed from.
struct RowTables {
  Differences differences;
  Vector mass;
  Vector inverse_permeability;
  Curl curl;

  RowTables(const Device& device, const System& system, const Grid& grid)
      : differences(device, grid, system.map->slabs()),
        mass(device, system.table.permittivity),
        inverse_permeability(device, system.table.inverse_permeability),
        curl{differences.views(), grid.layout().component_stride()} {
    zscal(-system.wavenumber * system.wavenumber, mass);
  }
};

/// What the circuits and the interfaces add to a product.
class Couplings {
 public:
  Couplings(const Device& device, const System& system, const Grid& grid)
      : Couplings(device, system, grid, circuits_of(system, grid)) {}

  bool empty() const { return circuits_.rows() == 0 && cells_.total() == 0; }

  /// The ghost planes of `in` must be up to date.
  void add_product(const Vector& in, Vector& out) const {
    circuits_.read(in.data());
    circuits_.multiply(admittances_);
    circuits_.spread(1, out.data());
    cells_.read(frame_, {.of_field = {1, 1}, .field = in.data()}, currents_.data());
    cells_.spread(slabs_, frame_, -1, currents_.data(), out);
  }

 private:
  Couplings(const Device& device, const System& system, const Grid& grid,
            const std::vector<Circuit>& circuits)
      : slabs_(system.map->slabs()),
        frame_(frame_of(grid, system.map->layout())),
        circuits_(device, frame_.layout, circuits),
        admittances_(blocks_of(device, circuits, &Circuit::admittance)),
        cells_(interface_rows(device, system)),
        currents_(device, cells_.size()) {}

  /// They drive no fixed edge.
  static std::vector<Circuit> circuits_of(const System& system, const Grid& grid) {
    const FieldLayout& layout = system.map->layout();
    std::vector<Circuit> circuits = at_phase_of(system.circuits, system.grid, grid);
    for (Circuit& circuit : circuits) {
      for (Circuit::Tap& tap : circuit.taps) {
        if (layout.box.contains(tap.site) &&
            system.map->edges()[layout.index(tap.component, tap.site)] == fixed_edge)
          tap.left = 0;
      }
    }
    return circuits;
  }

  const Slabs& slabs_;
  kernels::RowFrame frame_;
  CircuitTaps circuits_;
  SparseMatrix admittances_;
  StencilRows cells_;
  mutable Vector currents_;
};

/// What the two operators share. `Derived::with_rows` hands its row functor to a callable.
template <class Derived>
class CurlCurl : public LinearOperator {
 public:
  void apply(const Vector& in, Vector& out) const final {
    multiply<false>(in, out, {});
    couplings_.add_product(in, out);
  }

  void apply_and_project(const Vector& in, Vector& out, const Projection& onto) const final {
    if (couplings_.empty()) return multiply<true>(in, out, onto);
    LinearOperator::apply_and_project(in, out, onto);
  }

  const LinearOperator& transposed() const final {
    if (grid_.symmetric()) return *this;
    if (!transposed_) transposed_ = static_cast<const Derived&>(*this).on_grid(grid_.at_opposite_phase());
    return *transposed_;
  }

 private:
  friend Derived;

  CurlCurl(const Device& device, const System& system, const Grid& grid)
      : device_(device.alone()),
        system_(system),
        grid_(grid),
        layout_(system.map->layout()),
        ids_(system.map->on(device)),
        couplings_(device.among(system.map->slabs().ranks()), system, grid),
        part_sums_(device_, 3) {}

  template <bool projected>
  void multiply(const Vector& in, Vector& out, const Projection& onto) const {
    require_alike(in, out);
    if (in.size() != layout_.size() || in.margin() < layout_.plane_stride() || in.device() != device_) {
      throw std::invalid_argument("the vector is not a field of this operator's grid and device");
    }
    const Slabs& slabs = system_.map->slabs();
    const Lattice all = layout_.lattice();
    if (!slabs.ranks().several()) {
      slabs.exchange_ghosts(in);
      return multiply_planes<projected>(all, in, out, onto, onto.result);
    }
    // The inner planes are worked on while the neighbours' planes travel.
    const int top = all.planes() - 1;
    DotAndNorm* const sums = part_sums_.data();
    Exchange ghosts = slabs.ghost_exchange(device_, in.data());
    ghosts.start();
    multiply_planes<projected>(all.between(1, top), in, out, onto, sums);
    ghosts.finish();
    multiply_planes<projected>(all.between(0, 1), in, out, onto, sums + 1);
    multiply_planes<projected>(all.between(top, top + 1), in, out, onto, sums + 2);
    if constexpr (projected) {
      reduce(device_.among(slabs.ranks()), part_sums_.size(), kernels::AddParts{sums}, onto.result);
    }
  }

  template <bool projected>
  void multiply_planes(const Lattice& planes, const Vector& in, Vector& out, const Projection& onto,
                       [[maybe_unused]] DotAndNorm* sum) const {
    static_cast<const Derived&>(*this).with_rows([&]<class Rows>(const Rows& rows) {
      const kernels::Product<Rows, projected> kernel{
          rows, layout_.component_stride(), ids_.edges, in.data(), out.data(), onto};
      if constexpr (projected) {
        reduce(device_, planes, kernel, sum);
      } else {
        for_each(device_, planes, kernel);
      }
    });
  }

  Device device_;
  const System& system_;
  Grid grid_;
  FieldLayout layout_;
  MaterialIds ids_;
  Couplings couplings_;
  mutable Buffer<DotAndNorm> part_sums_;
  mutable std::unique_ptr<LinearOperator> transposed_;
};

class MatrixFree final : public CurlCurl<MatrixFree> {
 public:
  MatrixFree(const Device& device, const System& system, const Grid& grid)
      : CurlCurl(device, system, grid), tables_(device, system, grid) {}

  std::unique_ptr<LinearOperator> on_grid(const Grid& grid) const {
    return std::make_unique<MatrixFree>(device_, system_, grid);
  }

  template <class Use>
  void with_rows(const Use& use) const {
    if (ids_.faces == nullptr)
      return use(kernels::ComputedRows<Unweighted>{tables_.curl, {}, tables_.mass.data()});
    use(kernels::ComputedRows<kernels::InversePermeability>{
        tables_.curl, {ids_.faces, tables_.inverse_permeability.data()}, tables_.mass.data()});
  }

 private:
  RowTables tables_;
};

class Stored final : public CurlCurl<Stored> {
 public:
  Stored(const Device& device, const System& system, const Grid& grid, std::shared_ptr<Vector> coefficients)
      : CurlCurl(device, system, grid), coefficients_(std::move(coefficients)) {
    if (!coefficients_) assemble();
  }

  std::unique_ptr<LinearOperator> on_grid(const Grid& grid) const {
    return std::make_unique<Stored>(device_, system_, grid, coefficients_);
  }

  template <class Use>
  void with_rows(const Use& use) const {
    const Complex3 phases{grid_.axes[0].phase, grid_.axes[1].phase, grid_.axes[2].phase};
    if (phases == Complex3{1, 1, 1})
      return use(kernels::StoredRows<false>{matrix(), layout_.component_stride(), {}, {}, phases});
    Point3 first{};
    Point3 end = grid_.layout().box.extent();
    first[2] -= layout_.box.low[2];
    end[2] -= layout_.box.low[2];
    use(kernels::StoredRows<true>{matrix(), layout_.component_stride(), first, end, phases});
  }

 private:
  /// Each field of coefficients has a ghost plane below it.
  Index field_stride() const { return layout_.size() + layout_.plane_stride(); }
  MatrixCoefficients matrix() const {
    return {coefficients_->data() + layout_.plane_stride(), field_stride()};
  }

  void assemble() {
    coefficients_ = std::make_shared<Vector>(device_, MatrixCoefficients::fields * field_stride());
    Grid unphased = grid_;
    for (Axis& axis : unphased.axes) axis.phase = 1;
    const RowTables tables(device_, system_, unphased);
    for_each(device_, layout_.lattice(),
             kernels::AssembleMatrix{tables.curl, ids_, tables.mass.data(),
                                     tables.inverse_permeability.data(), matrix()});
    for (int field = 0; field < MatrixCoefficients::fields; ++field) {
      system_.map->slabs().exchange_lower_ghost(device_, matrix().values + field * field_stride());
    }
  }

  std::shared_ptr<Vector> coefficients_;
};

double keep_edges(const MaterialMap& map, bool fixed, Vector& field) {
  const Device& device = field.device();
  return std::sqrt(reduce_to_host<double>(device, field.size(),
                                          kernels::KeepEdges{map.on(device).edges, fixed, field.data()}));
}

}  // namespace

std::unique_ptr<LinearOperator> make_matrix_free_operator(const Device& device, const System& system) {
  return std::make_unique<MatrixFree>(device, system, system.grid);
}

std::unique_ptr<LinearOperator> make_stored_operator(const Device& device, const System& system) {
  return std::make_unique<Stored>(device, system, system.grid, nullptr);
}

double clear_fixed_edges(const MaterialMap& map, Vector& field) { return keep_edges(map, false, field); }
double clear_free_edges(const MaterialMap& map, Vector& field) { return keep_edges(map, true, field); }

}  // namespace oth
