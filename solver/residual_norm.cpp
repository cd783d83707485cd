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

/// By edge id: the sum of a row of A apart from curl curl.
std::vector<Complex> row_sums(const System& system) {
  std::vector<Complex> sums = system.table.permittivity;
  for (Complex& sum : sums) sum = -system.wavenumber * system.wavenumber * sum;
  for (const RankOne& element : system.elements) {
    Complex right;
    for (const RankOne::Edge& edge : element.edges) right += edge.right;
    for (const RankOne::Edge& edge : element.edges) sums[edge.id] = element.strength * edge.left * right;
  }
  return sums;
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
  const std::vector<Complex> masses = row_sums(system);
  for (std::size_t id = fixed_edge + 1; id < ids; ++id) {
    const Complex mass = masses[id];
    charge_weights[id] = 1 / std::max(abs2(mass), k2 * k2);
    if (magnitude(mass) > limit) weights[id] = limit * limit / abs2(mass);
    if (magnitude(mass) > swamping) inverses[id] = 1 / mass;
  }
  charge_weights_ = {device, charge_weights};
  if (std::ranges::min(weights) == 1) return;
  squared_weights_ = {device, weights};
  inverses_ = {device, inverses};
}

void ResidualNorm::measure(const Vector& r, double* squared_norm) const {
  reduce(r.device(), r.size(), kernels::WeightedNorm{edges_, squared_weights_.data(), r.data()},
         squared_norm);
}

double ResidualNorm::clear_and_measure(Vector& r) const {
  const double plain = clear_fixed_edges(map_, r);
  return weighted() ? norm_with(squared_weights_, r) : plain;
}

void ResidualNorm::weigh(const Vector& r, Vector& out) const {
  if (!weighted()) return zcopy(r, out);
  for_each(r.device(), r.size(),
           kernels::WeighRowsOfField{edges_, squared_weights_.data(), r.data(), out.data()});
}

double ResidualNorm::charge_error(const Vector& r) const { return norm_with(charge_weights_, r); }

void ResidualNorm::settle_conductors(const Vector& r, Vector& u) const {
  for_each(u.device(), u.size(), kernels::SettleConductors{edges_, inverses_.data(), r.data(), u.data()});
}

double ResidualNorm::norm_with(const Buffer<double>& squared_weights, const Vector& r) const {
  return std::sqrt(reduce_to_host<double>(r.device(), r.size(),
                                          kernels::WeightedNorm{edges_, squared_weights.data(), r.data()}));
}

}  // namespace oth
