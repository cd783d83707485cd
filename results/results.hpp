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
  /// Not a number if it is cut off.
  double group_index = 0;
  /// The share of its transverse E that lies along the first of x, y and z across the port.
  double te_fraction = 0;

  double loss_db_per_m(double hz) const;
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

  /// The radiated power over the accepted, and over the available.
  std::optional<double> radiation_efficiency() const { return over_directivity(gain); }
  std::optional<double> total_efficiency() const { return over_directivity(realized_gain); }
  std::optional<double> over_directivity(const std::optional<double>& scale) const {
    return scale && directivity ? std::optional(*scale / *directivity) : std::nullopt;
  }
};

/// Of a great circle through the main lobe.
struct LobeCut {
  /// Between the directions of half power. Unset if it never falls so far.
  std::optional<double> beamwidth;
  /// The power of the highest other lobe over that of the main one.
  std::optional<double> sidelobe;
};

/// The strongest of all directions, asked for or not.
struct MainLobe {
  FarFieldSample peak;
  /// A ratio of power. Unset if there is no field behind.
  std::optional<double> front_to_back;
  LobeCut e_plane;
  LobeCut h_plane;
};

struct SarPeak {
  /// In W/kg.
  double value = 0;
  /// The centre of the cell or the cube.
  std::array<double, 3> at{};
};

/// The specific absorption rate, in the tissue that the mesh holds.
struct Sar {
  /// In watts and kilograms.
  double absorbed = 0;
  double mass = 0;
  SarPeak local;
  /// Unset if there is less tissue than that.
  std::optional<SarPeak> over_1g;
  std::optional<SarPeak> over_10g;

  double whole_body() const { return absorbed / mass; }
};

/// The current on the metal, as it was meshed.
struct MetalCurrents {
  struct Patch {
    /// The lowest and the highest corner of a face of the mesh.
    std::array<std::array<double, 3>, 2> corners{};
    /// In A/m. Of a sheet it is that of both sides together.
    Phasor3 density;
  };
  struct Line {
    std::array<std::array<double, 3>, 2> ends{};
    /// In amperes, from the first end to the second.
    Phasor current;
  };

  /// All solves of a model have the same places, in the same order.
  std::vector<Patch> patches;
  std::vector<Line> lines;

  bool empty() const { return patches.empty() && lines.empty(); }
};

/// E and H at the nodes of a box, which may be a plane or a line.
struct NearField {
  /// Indices into `Model::lines`.
  Box nodes;
  /// One per node, x fastest and z slowest.
  std::vector<Phasor3> e;
  std::vector<Phasor3> h;
  /// In W/kg, if SAR is asked for. Zero outside tissue.
  std::vector<double> sar;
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
  /// Likewise of the entry of S between that port and the one before it, per hertz.
  std::optional<Phasor> transfer_slope;
  /// Of a port in a sweep: the energy in the model over the power available. It is the time that a wave
  /// stays.
  double dwell_seconds = 0;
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
  /// The share of the source's power that leaves as the deck's beam, run backwards.
  std::optional<double> beam_coupling;
  /// In the beam's solve: the share of its power that leaves through each port.
  std::vector<double> port_coupling;

  FarFieldScales far_field_scales;
  /// The `far_field` grid with phi varying fastest, each cut, then `far_direction`: those that are asked for.
  std::vector<std::vector<FarFieldSample>> far_fields;
  std::optional<MainLobe> main_lobe;
  /// One for each request, in the description's order.
  std::vector<NearField> planes;
  std::vector<NearField> lines;
  std::optional<Sar> sar;
  MetalCurrents currents;

  std::vector<std::string> warnings;
  /// Each says why a result cannot be right. A run that has one does not end with status 0.
  std::vector<std::string> faults;
};

/// A field that needs no source.
struct Eigenmode {
  double hz = 0;
  /// In Hz, between the points of half power. It is zero without loss, and not a number if it is unknown.
  double linewidth = 0;
  /// Only its probes, planes and lines, for a stored energy of 1 J.
  SolveResults field;

  double q() const { return hz / linewidth; }
};

struct EigenmodeResults {
  /// By rising frequency.
  std::vector<Eigenmode> modes;
  /// If not, `warnings` says why, and modes may be missing.
  bool converged = true;
  /// Of the linear solver.
  int solves = 0;
  Index iterations = 0;
  std::vector<std::string> warnings;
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

  /// Whether only the ports' modes were solved.
  bool modes_alone() const { return !modes.empty() && s.empty(); }
  bool interpolated() const { return solves.empty() && !modes_alone(); }
};

}  // namespace oth
