#pragma once

#include <complex>

namespace oth::model::metal {

/// The static field round the rim of a strip, in the plane across it. The strip fills -width < out < 0 and
/// |up| < thickness / 2. A thick and wide one has two right-angled corners.
struct RimField {
  double thickness = 0;
  /// May be infinite.
  double width = 0;

  /// The potential, which is 0 on the metal, and as the imaginary part the flux that leaves between the
  /// middle of the rim and the point. A point in the metal has the value of the nearest surface.
  std::complex<double> operator()(double out, double up) const;
};

/// The flux per volt across a slot between two such rims, through the heights from `low` to `high`.
double slot_flux(double gap, double thickness, double low, double high);

}  // namespace oth::model::metal
