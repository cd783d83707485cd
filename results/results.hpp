#pragma once

#include <array>
#include <complex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "operators/layout.hpp"
#include "solver/options.hpp"

// Plain results, in the user's axes and SI units, with angles in degrees. Phasors are peak values under
// exp(+jwt). What does not apply is empty.

namespace oth {

using Phasor = std::complex<double>;
using Phasor3 = std::array<Phasor, 3>;

/// Voltage across a port or feed, and the current that it sends into the model.
struct Terminal {
  Phasor voltage;
  Phasor current;
};

/// The mode of a wave port.
struct PortMode {
  /// Index into the description's ports.
  int port = 0;
  /// Effective. Loss and decay have a negative imaginary part.
  Phasor index;
  Phasor impedance;
  double cutoff_hz = 0;
  /// Whether it decays faster than it travels. Then it carries no power, and its S-parameters are not power
  /// waves.
  bool cut_off = false;
  /// In radians, from the port to its reference plane.
  Phasor deembedded_phase;
};

/// In watts. `radiated` leaves through the boundary of the mesh; `lost` heats bodies, loads and idle ports.
struct PowerBalance {
  double accepted = 0;
  double radiated = 0;
  double lost = 0;
  std::vector<std::pair<std::string, double>> lost_by_body;
};

/// In square metres.
struct CrossSections {
  double backward = 0;
  double forward = 0;
  double scattering = 0;
  double absorption = 0;
  /// From the forward amplitude, by the optical theorem.
  double extinction = 0;
  /// |scattering + absorption - extinction| / extinction, where the theorem holds: in open space.
  std::optional<double> optical_theorem_error;
};

/// One propagating order of a periodic cell. (theta, phi) is the direction in which it leaves.
struct DiffractionOrder {
  int m = 0;
  int n = 0;
  bool reflected = true;
  double theta = 0;
  double phi = 0;
  /// In V/m, at x = y = 0 on the reference plane of its side.
  Phasor e_theta;
  Phasor e_phi;
  /// As a fraction of the incident power.
  double power = 0;
};

struct ProbeResult {
  std::array<double, 3> at{};
  Phasor3 e;
  Phasor3 h;
};

/// r exp(jkr) E in volts, with the phase referred to the origin.
struct FarFieldSample {
  double theta = 0;
  double phi = 0;
  Phasor e_theta;
  Phasor e_phi;
  /// Over layers: the wave admittance of this half space, over that for which the scales are made.
  double admittance_ratio = 1;

  double intensity() const { return admittance_ratio * (std::norm(e_theta) + std::norm(e_phi)); }
};

/// Factors that turn `FarFieldSample::intensity` into a power ratio, or for `rcs` into square metres.
struct FarFieldScales {
  std::optional<double> directivity;
  std::optional<double> gain;
  std::optional<double> realized_gain;
  std::optional<double> rcs;
};

/// E and H at the nodes of a box, which may be a plane or a line.
struct NearField {
  /// Indices into `Model::lines`.
  Box nodes;
  /// One per node, x fastest and z slowest.
  std::vector<Phasor3> e;
  std::vector<Phasor3> h;
};

/// What one solve gives.
struct SolveResults {
  std::string source;
  /// `analyse` leaves this for its caller to fill in.
  SolveReport report;
  /// By port, or by feed.
  std::vector<Terminal> terminals;
  /// In an adaptive sweep: of the driven lumped port or lone feed, in ohms per hertz.
  std::optional<Phasor> impedance_slope;
  /// By wave port.
  std::vector<PortMode> modes;
  /// By `point` line, and on the edges one cell before and after the first.
  std::vector<Phasor> point_voltages;
  std::array<Phasor, 2> beside_first_point{};

  std::optional<PowerBalance> power;
  std::optional<CrossSections> cross_section;
  std::optional<double> reflectance;
  std::optional<double> transmittance;
  std::vector<DiffractionOrder> orders;
  std::vector<ProbeResult> probes;

  FarFieldScales far_field_scales;
  /// The `far_field` grid with phi varying fastest, each cut, then `far_direction`: those that are asked for.
  std::vector<std::vector<FarFieldSample>> far_fields;
  /// One for each request, in the description's order.
  std::vector<NearField> planes;
  std::vector<NearField> lines;

  std::vector<std::string> warnings;
  /// Each says why a result cannot be right. A run that has one does not end with status 0.
  std::vector<std::string> faults;
};

/// Seen from one port or feed.
struct InputImpedance {
  Phasor impedance;
  double reference = 50;

  Phasor admittance() const { return 1.0 / impedance; }
  Phasor reflection() const { return (impedance - reference) / (impedance + reference); }
  /// 1000 at total reflection.
  double vswr() const {
    const double magnitude = std::abs(reflection());
    return std::abs(1 - magnitude) < 1e-6 ? 1000 : (1 + magnitude) / (1 - magnitude);
  }
};

struct FrequencyResults {
  double hz = 0;
  /// By wave port.
  std::vector<PortMode> modes;
  /// Of a wave port that is not renormalised, the reference is the magnitude of its mode's impedance.
  std::vector<InputImpedance> zin;
  /// s[i][j] is the wave out of port i when port j is driven.
  std::vector<std::vector<Phasor>> s;
  /// S11, S21, ... from `point` lines.
  std::vector<Phasor> point_s;
  /// coupling[feed][point].
  std::vector<std::vector<Phasor>> coupling;
  std::vector<SolveResults> solves;
  /// Both include those of the solves, each once.
  std::vector<std::string> warnings;
  std::vector<std::string> faults;
};

}  // namespace oth
