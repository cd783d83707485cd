#pragma once

#include <map>

#include "physics/incident.hpp"
#include "physics/problem.hpp"
#include "physics/wave_port.hpp"
#include "raster/elements.hpp"

namespace oth::model {

/// What drives one solve: a port, or all of the deck's other sources together.
class Source final : public Excitation {
 public:
  /// Each port is driven with this many watts available.
  static constexpr double available_power = 1;

  Source(const Problem& problem, int index);

  void add_source(Vector& b) const override;
  void set_fixed_edges(Vector& u) const override;

  /// Whether it drives this port or feed.
  bool drives(const Element& element) const;
  bool drives_port(int port) const { return port_ == port; }
  bool has_currents() const { return !port_ && !problem_.model().elements().currents.empty(); }
  /// Null unless a plane wave drives it. Then the solved field is the scattered one.
  const Incident* incident() const { return port_ ? nullptr : problem_.incident(); }

 private:
  void drive(const Element& element, Phasor voltage);
  void drive_by_incident_wave();
  void launch(const Guide& guide, const PortWave& wave);
  void add_current(const Edge& edge, Phasor moment);

  const Problem& problem_;
  std::optional<int> port_;
  /// By index into this rank's slab.
  std::map<Index, Complex> currents_;
  std::map<Index, Complex> fixed_;
};

}  // namespace oth::model
