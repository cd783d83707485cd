#include "tests/physics/theory.hpp"

#include <cmath>
#include <numbers>

#include "text/constants.hpp"

namespace oth::test::theory {

using std::numbers::pi;

Efficiencies mie(double size, std::optional<Value> permittivity) {
  // The series is written for exp(-iwt), as in the literature.
  const Value m = std::sqrt(std::conj(permittivity.value_or(1)));
  const int terms = static_cast<int>(size) + 12;
  std::vector<Value> logarithmic_derivative(terms + 100);
  for (int n = terms + 99; n > 0; --n) {
    const Value ratio = static_cast<double>(n) / (m * size);
    logarithmic_derivative[n - 1] = ratio - 1.0 / (logarithmic_derivative[n] + ratio);
  }
  const auto outgoing = [&](int n) {
    return size * Value(std::sph_bessel(n, size), std::sph_neumann(n, size));
  };
  Efficiencies sums;
  Value backward;
  for (int n = 1; n <= terms; ++n) {
    const auto coefficient = [&](Value surface) {
      surface += n / size;
      return (surface * outgoing(n).real() - outgoing(n - 1).real()) /
             (surface * outgoing(n) - outgoing(n - 1));
    };
    const Value a = coefficient(permittivity ? logarithmic_derivative[n] / m : 0);
    const Value b =
        permittivity ? coefficient(logarithmic_derivative[n] * m) : outgoing(n).real() / outgoing(n);
    const double weight = 2 * n + 1;
    sums.scattering += 2 * weight * (std::norm(a) + std::norm(b)) / (size * size);
    sums.extinction += 2 * weight * (a + b).real() / (size * size);
    backward += (n % 2 == 0 ? weight : -weight) * (a - b);
  }
  sums.backward = std::norm(backward) / (size * size);
  return sums;
}

Value reflection(const std::vector<Film>& films, double degrees, bool transverse_magnetic) {
  const Value lateral_square = films[0].permittivity * std::pow(std::sin(degrees * pi / 180), 2);
  const auto normal = [&](const Film& film) {
    const Value root = std::sqrt(film.permittivity - lateral_square);
    return root.imag() > 0 ? -root : root;
  };
  const auto admittance = [&](const Film& film) {
    return transverse_magnetic ? film.permittivity / normal(film) : normal(film);
  };
  Value total;
  for (std::size_t i = films.size() - 1; i > 0; --i) {
    const Value fresnel =
        (admittance(films[i - 1]) - admittance(films[i])) / (admittance(films[i - 1]) + admittance(films[i]));
    const Value echo = total * std::exp(Value(0, -4 * pi * films[i].thickness) * normal(films[i]));
    total = (fresnel + echo) / (1.0 + fresnel * echo);
  }
  return total;
}

std::array<std::array<Value, 3>, 2> point_dipole(double wavenumber, const std::array<double, 3>& at) {
  const double r = std::hypot(at[0], at[1], at[2]);
  const Value near = 1.0 / Value(0, wavenumber * r);
  const Value wave = Value(0, wavenumber) * std::polar(1 / (4 * pi * r), -wavenumber * r);
  std::array<std::array<Value, 3>, 2> fields;
  for (int c = 0; c < 3; ++c) {
    const double radial = at[c] * at[2] / (r * r);
    const double axial = c == 2 ? 1 : 0;
    fields[0][c] = deck::eta0 * wave * (radial - axial + (3 * radial - axial) * (near + near * near));
  }
  fields[1] = {-at[1] / r * wave * (1.0 + near), at[0] / r * wave * (1.0 + near), 0};
  return fields;
}

}  // namespace oth::test::theory
