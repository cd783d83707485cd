#pragma once

#include "results/results.hpp"

namespace oth {

/// The parts of a far field, as amplitudes whose squares are gains or cross sections.
struct Polarisation {
  double total = 0;
  /// With OpenFDTD's phase, which is that of j E.
  Phasor theta;
  Phasor phi;
  double major = 0;
  double minor = 0;
  double rhcp = 0;
  double lhcp = 0;
};

/// `scale` is one of FarFieldScales.
Polarisation polarisation(const FarFieldSample& sample, double scale);

/// The right-hand and the left-hand part of r E, whose unit vectors are (theta -+ j phi) / sqrt 2.
std::array<Phasor, 2> circular_parts(const FarFieldSample& sample);
/// By Ludwig's third definition: the parts that lie along x and along y on the z axis.
std::array<Phasor, 2> ludwig_parts(const FarFieldSample& sample);
/// The major axis over the minor. It is 240 for a linear field, and not a number for none.
double axial_ratio_decibels(const FarFieldSample& sample);

}  // namespace oth
