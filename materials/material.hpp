#pragma once

#include <array>
#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "text/error.hpp"

// The time factor is exp(+jwt), so loss has a negative imaginary part. Below, f is in Hz and w = 2 pi f.
namespace oth::deck {

/// Adds delta / (1 + j w tau).
struct DebyePole {
  double delta = 0;
  double tau = 0;
  bool operator==(const DebyePole&) const = default;
};

/// Adds -plasma^2 / (f^2 - j f damping).
struct DrudePole {
  double plasma = 0;
  double damping = 0;
  bool operator==(const DrudePole&) const = default;
};

/// Adds delta resonance^2 / (resonance^2 - f^2 + j f damping).
struct LorentzPole {
  double delta = 0;
  double resonance = 0;
  double damping = 0;
  bool operator==(const LorentzPole&) const = default;
};

/// OpenFDTD's type 2 medium. Adds a / (j w) + b / (c + j w).
struct Dispersion {
  double a = 0;
  double b = 0;
  double c = 0;
  bool operator==(const Dispersion&) const = default;
};

/// The index n - j k at a vacuum wavelength in metres.
struct IndexSample {
  double wavelength = 0;
  double n = 1;
  double k = 0;
  bool operator==(const IndexSample&) const = default;
};

struct Material {
  std::string name;
  /// If so, nothing else applies.
  bool pec = false;
  /// Without conduction and poles: OpenFDTD's epsr, or its einf.
  std::complex<double> eps = 1;
  /// Of an anisotropic material, along x, y and z. `eps` is then the largest of them.
  std::optional<std::array<std::complex<double>, 3>> eps_by_axis;
  double tan_delta = 0;
  double sigma = 0;
  /// Of the sheets made of this conductor.
  std::optional<double> thickness;
  /// The root mean square height of a good conductor's surface.
  double roughness = 0;
  std::complex<double> mu = 1;
  double sigma_m = 0;
  std::vector<DebyePole> debye;
  std::vector<DrudePole> drude;
  std::vector<LorentzPole> lorentz;
  /// Set exactly for type 2 media, which OpenFDTD's rules treat apart.
  std::optional<Dispersion> dispersion;
  /// By rising wavelength. Unless empty it takes the place of `eps`, and covers the deck's frequencies.
  std::vector<IndexSample> table;
  /// In kg/m^3. It makes the material tissue, and leaves the fields as they are.
  std::optional<double> density;
  Location where;
  /// Made for one value of an array of permittivities, and so not among the deck's own.
  bool from_voxels = false;

  /// Relative, with every loss and pole.
  std::complex<double> permittivity(double hz) const;
  std::complex<double> permittivity(double hz, int axis) const;
  /// Makes it isotropic if the three are equal.
  void set_eps(const std::array<std::complex<double>, 3>& by_axis);
  std::array<std::complex<double>, 3> each_eps() const {
    return eps_by_axis.value_or(std::array{eps, eps, eps});
  }
  std::complex<double> permeability(double hz) const;
  bool magnetic() const { return mu != 1.0 || sigma_m != 0; }
  bool operator==(const Material&) const = default;
};

/// The first two entries of Description::materials.
inline constexpr int vacuum = 0;
inline constexpr int pec = 1;

std::vector<Material> built_in_materials();

}  // namespace oth::deck
