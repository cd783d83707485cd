#include "materials/material.hpp"

#include <algorithm>
#include <cmath>

#include "text/constants.hpp"

namespace oth::deck {
namespace {

using Complex = std::complex<double>;

/// n and k are linear in wavelength between the rows.
Complex interpolate_index(const std::vector<IndexSample>& table, double wavelength) {
  const auto above = std::ranges::upper_bound(table, wavelength, {}, &IndexSample::wavelength);
  if (above == table.begin()) return {above->n, -above->k};
  const auto below = above - 1;
  if (above == table.end()) return {below->n, -below->k};
  const double t = (wavelength - below->wavelength) / (above->wavelength - below->wavelength);
  return {std::lerp(below->n, above->n, t), -std::lerp(below->k, above->k, t)};
}

}  // namespace

Complex Material::permittivity(double hz) const {
  const double w = angular_frequency(hz);
  Complex sum = eps;
  if (!table.empty()) {
    const Complex index = interpolate_index(table, speed_of_light / hz);
    sum = index * index;
  }
  sum -= Complex(0, std::abs(sum.real()) * tan_delta + sigma / (w * eps0));
  for (const auto& pole : debye) sum += pole.delta / Complex(1, w * pole.tau);
  for (const auto& pole : drude) sum -= pole.plasma * pole.plasma / Complex(hz * hz, -hz * pole.damping);
  for (const auto& pole : lorentz) {
    const double square = pole.resonance * pole.resonance;
    sum += pole.delta * square / Complex(square - hz * hz, hz * pole.damping);
  }
  if (dispersion) sum += dispersion->a / Complex(0, w) + dispersion->b / Complex(dispersion->c, w);
  return sum;
}

Complex Material::permittivity(double hz, int axis) const {
  if (!eps_by_axis) return permittivity(hz);
  Material along = *this;
  along.eps = (*eps_by_axis)[axis];
  return along.permittivity(hz);
}

void Material::set_eps(const std::array<Complex, 3>& by_axis) {
  eps = std::ranges::max(by_axis, {}, [](Complex value) { return std::abs(value); });
  eps_by_axis = std::ranges::count(by_axis, eps) < 3 ? std::optional(by_axis) : std::nullopt;
}

Complex Material::permeability(double hz) const {
  return mu - Complex(0, sigma_m / (angular_frequency(hz) * mu0));
}

std::vector<Material> built_in_materials() { return {{.name = "vacuum"}, {.name = "pec", .pec = true}}; }

}  // namespace oth::deck
