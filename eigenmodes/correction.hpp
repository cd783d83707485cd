#pragma once

#include "eigenmodes/pencil.hpp"

namespace oth::eigenmodes {

struct CorrectedMode {
  /// Its state stores 1 J.
  Mode mode;
  /// Whether the PML decides how fast it decays.
  bool feels_pml = false;
};

struct Corrected {
  /// Without those that turned out to be false.
  std::vector<CorrectedMode> modes;
  /// The frequencies near which modes did not converge.
  std::vector<double> failures;
};

/// Solves each mode with the materials of its own frequency. It replaces the shift if that is too far off.
Corrected correct(Setting& setting, std::unique_ptr<Shift>& shift, const std::vector<Mode>& modes);

}  // namespace oth::eigenmodes
