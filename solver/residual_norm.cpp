#include "solver/residual_norm.hpp"

#include "blas/launch.hpp"
#include "operators/curl_curl.hpp"
#include "solver/residual_kernels.hpp"
#include "solver/rounding.hpp"

namespace oth {
namespace {

/// Ten times the norm of curl curl on the coarsest cells, which no resolved dielectric reaches.
double largest_plain_row(const Grid& grid) {
  double sum = 0;
  for (const Axis& axis : grid.axes) {
    double widest = 0;
    for (int cell = 0; cell < axis.mesh.cells(); ++cell) widest = std::max(widest, axis.mesh.width(cell));
    sum += 4 / (widest * widest);
  }
  return 10 * sum;
}

}  // namespace

ResidualNorm::ResidualNorm(const Device& device, const System& system)
    : map_(*system.map), edges_(system.map->on(device).edges) {
  const double limit = largest_plain_row(system.grid);
  const double swamping = 10 * curl_curl_norm(system.grid);
  const double k2 = system.wavenumber * system.wavenumber;
  const std::size_t ids = system.table.permittivity.size();
  std::vector<double> weights(ids, 1);
  std::vector<double> charge_weights(ids);
  std::vector<Complex> inverses(ids);
  for (std::size_t id = fixed_edge + 1; id < ids; ++id) {
    const Complex mass = -k2 * system.table.permittivity[id];
    charge_weights[id] = 1 / std::max(abs2(mass), k2 * k2);
    if (magnitude(mass) > limit) weights[id] = limit * limit / abs2(mass);
    if (magnitude(mass) > swamping) inverses[id] = 1 / mass;
  }
  charge_weights_ = {device, charge_weights};
  find_stiff_circuits(device, system);
  if (std::ranges::min(weights) == 1 && !stiff_) return;
  squared_weights_ = {device, weights};
  inverses_ = {device, inverses};
}

void ResidualNorm::find_stiff_circuits(const Device& device, const System& system) {
  std::vector<Circuit> stiff;
  for (Circuit& circuit : on_free_edges(system)) {
    const std::optional<double> limit = cap_admittance(circuit, system.grid);
    if (!limit) continue;
    for (Complex& value : circuit.admittance) value = value / Complex{0, *limit};
    stiff.push_back(std::move(circuit));
  }
  if (stiff.empty()) return;
  std::vector<Circuit> adjoint = stiff;
  for (std::size_t n = 0; n < stiff.size(); ++n) {
    const Index rows = stiff[n].rows;
    for (Index i = 0; i < rows * rows; ++i)
      adjoint[n].admittance[i] = conj(stiff[n].admittance[i % rows * rows + i / rows]);
  }
  stiff_.emplace(StiffCircuits{{device, map_.layout(), stiff},
                               blocks_of(device, stiff, &Circuit::impedance),
                               blocks_of(device, stiff, &Circuit::admittance),
                               blocks_of(device, adjoint, &Circuit::admittance)});
}

const Complex* ResidualNorm::without_stiff_modes(const Vector& r, Vector& copy) const {
  if (!stiff_) return r.data();
  copy = r.copy_to(r.device());
  stiff_->taps.read(r.data());
  stiff_->taps.multiply(stiff_->projection);
  stiff_->taps.spread(-1, copy.data());
  return copy.data();
}

void ResidualNorm::measure(const Vector& r, double* squared_norm) const {
  Vector copy;
  reduce(r.device(), r.size(),
         kernels::WeightedNorm{edges_, squared_weights_.data(), without_stiff_modes(r, copy)}, squared_norm);
}

double ResidualNorm::clear_and_measure(Vector& r) const {
  const double plain = clear_fixed_edges(map_, r);
  return weighted() ? norm_with(squared_weights_, r) : plain;
}

void ResidualNorm::weigh(const Vector& r, Vector& out) const {
  if (!weighted()) return zcopy(r, out);
  Vector copy;
  for_each(
      r.device(), r.size(),
      kernels::WeighRowsOfField{edges_, squared_weights_.data(), without_stiff_modes(r, copy), out.data()});
  if (!stiff_) return;
  stiff_->taps.read(out.data());
  stiff_->taps.multiply(stiff_->adjoint);
  stiff_->taps.spread(-1, out.data());
}

double ResidualNorm::charge_error(const Vector& r) const { return norm_with(charge_weights_, r); }

void ResidualNorm::settle_conductors(const Vector& r, Vector& u) const {
  for_each(u.device(), u.size(), kernels::SettleConductors{edges_, inverses_.data(), r.data(), u.data()});
  if (stiff_) settle_circuits(r, u);
}

// M Z M is the inverse of R L Z^-1 R L on the stiff modes, and small on the others.
void ResidualNorm::settle_circuits(const Vector& r, Vector& u) const {
  stiff_->taps.read(r.data());
  for (const SparseMatrix* matrix : {&stiff_->projection, &stiff_->impedances, &stiff_->projection})
    stiff_->taps.multiply(*matrix);
  stiff_->taps.spread(1, u.data());
}

double ResidualNorm::norm_with(const Buffer<double>& squared_weights, const Vector& r) const {
  Vector copy;
  return std::sqrt(reduce_to_host<double>(
      r.device(), r.size(),
      kernels::WeightedNorm{edges_, squared_weights.data(), without_stiff_modes(r, copy)}));
}

}  // namespace oth
