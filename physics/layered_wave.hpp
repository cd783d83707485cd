#pragma once

#include <vector>

#include "raster/mixture.hpp"

namespace oth::model {

/// One polarisation of a plane wave in layers, as a transmission line: dV/ds = -j Z I and dI/ds = -j Y V,
/// where V is tangential E, I is eta0 times tangential H, and s runs with the wave.
class WaveLine {
 public:
  struct State {
    Phasor voltage;
    Phasor current;
  };

  /// `lateral` is the wavenumber along the layers.
  WaveLine(bool transverse_magnetic, double wavenumber, Phasor lateral)
      : tm_(transverse_magnetic), k_(wavenumber), lateral_(lateral) {}

  Phasor series(Phasor mu_along, Phasor eps_across) const;
  Phasor shunt(Phasor eps_along, Phasor mu_across) const;
  Phasor normal_wavenumber(const Medium& medium) const;
  /// A wave that runs forwards in a uniform medium, at some amplitude.
  State forward_wave(const Medium& medium) const;

  /// These append a length of line. The exact one is uniform; the others are the grid's two kinds of term.
  void add_exact(const Medium& medium, double length);
  void add_series(Phasor impedance);
  void add_shunt(Phasor admittance);
  /// Keeps the state at this point.
  void add_tap() { taps_.push_back(sections_.size()); }

  /// The states at the taps, if the line ends in a multiple of `end`, starts in a medium whose forward wave
  /// is `start`, and is fed by a forward wave of 1 V.
  std::vector<State> solve(const State& start, const State& end) const;

 private:
  /// Gives the state before it from the state after it.
  using Section = std::array<Phasor, 4>;

  bool tm_;
  double k_;
  Phasor lateral_;
  std::vector<Section> sections_;
  std::vector<std::size_t> taps_;
};

}  // namespace oth::model
