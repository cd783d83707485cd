#pragma once

#include <complex>

#include "metal/conductor.hpp"

// The impedances of layers of metal at one frequency. They are over j omega mu0, and so in metres.
namespace oth::model::metal {

/// In skin depths. Less than a millionth of the field gets through.
inline constexpr double opaque_depth = 14;

struct Lamina {
  /// The field falls as exp(-decay depth). Zero for perfect metal, and for a layer that is not there.
  std::complex<double> decay;
  std::complex<double> mu;
  double thickness = 0;
  /// The factor on the surface impedance.
  double roughness = 1;
};

/// For each plating of a conductor, and last for itself.
using Laminate = std::array<Lamina, Conductor::most_platings + 1>;
using ByLayer = std::array<std::complex<double>, Conductor::most_platings + 1>;

std::complex<double> tanh_over(std::complex<double> decay, double depth);

/// With no voltage behind the last layer.
ByLayer surface_impedance(const Laminate& layers);
/// Of the T that all the layers are together: the arm on the side of the first, and the shunt's admittance.
ByLayer arm_of_foil(const Laminate& layers);
ByLayer shunt_of_foil(const Laminate& layers);

}  // namespace oth::model::metal
