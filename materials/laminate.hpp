#pragma once

#include <array>
#include <complex>

// The impedances of layers of metal at one frequency. They are over j omega mu0, and so in metres.
namespace oth::deck {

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

inline constexpr int most_laminae = 4;

/// From the outside in.
using Laminate = std::array<Lamina, most_laminae>;
using ByLayer = std::array<std::complex<double>, most_laminae>;

std::complex<double> tanh_over(std::complex<double> decay, double depth);

/// With no voltage behind the last layer.
ByLayer surface_impedance(const Laminate& layers);
/// Of the T that all the layers are together: the arm on the side of the first, and the shunt's admittance.
ByLayer arm_of_foil(const Laminate& layers);
ByLayer shunt_of_foil(const Laminate& layers);

}  // namespace oth::deck
