#pragma once

#include <map>

#include "physics/incident.hpp"
#include "physics/problem.hpp"
#include "physics/wave_port.hpp"
#include "raster/elements.hpp"

namespace oth::model {

/// What drives one solve: a port, the ports of a drive, the beam, or all of the deck's other sources
/// together.
class Source final : public Excitation {
 public:
  /// A port alone is driven with this many watts available.
  static constexpr double available_power = 1;

  Source(const Problem& problem, int index);

  void add_source(Vector& b) const override;
  void set_fixed_edges(Vector& u) const override;

  /// Whether it drives this port or feed.
  bool drives(const Element& element) const;
  bool drives_port(int port) const { return wave_into(port) != 0.0; }
  /// In the port's own plane, as a multiple of the wave that drives it alone.
  Phasor wave_into(int port) const { return waves_.empty() ? 0 : waves_[port]; }
  /// In watts, of all those waves.
  double available_at_ports() const;
  bool is_beam() const { return is_beam_; }
  bool has_currents() const { return others_ && !problem_.model().elements().currents.empty(); }
  /// Null unless a plane wave drives it. Then the solved field is the scattered one.
  const Incident* incident() const { return others_ ? problem_.incident() : nullptr; }

  /// In volts: of the source in a port or a feed, which is zero unless it drives that one.
  Phasor voltage_in(const Element& element) const;
  /// In volts, by unknown: what the ports on one of the problem's wires impress on it.
  std::vector<Phasor> voltages_on(const WireCircuit& wire) const;

 private:
  void drive(const Element& element, Phasor voltage);
  void drive_by_incident_wave();
  void drive(const WireCircuit& wire);
  void launch(const Guide& guide, const PortWave& wave);
  void launch_from_aperture(const Guide& guide, const PortWave& wave);
  void add_current(const Edge& edge, Phasor moment);

  const Problem& problem_;
  /// By port. Empty unless it drives one.
  std::vector<Phasor> waves_;
  bool is_beam_;
  /// Whether it is the feeds, the currents and the plane wave.
  bool others_;
  /// By index into this rank's slab.
  std::map<Index, Complex> currents_;
  std::map<Index, Complex> fixed_;
};

}  // namespace oth::model
