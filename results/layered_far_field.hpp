#pragma once

#include "physics/exterior.hpp"
#include "physics/layered_wave.hpp"
#include "results/radiation.hpp"

namespace oth::analysis {

/// One of the two half spaces round a stack of layers, into which a surface radiates.
///
/// By reciprocity, the far field in a direction is the reaction between the surface's currents and the plane
/// wave that arrives from there, with all that the layers make of it.
class HalfSpace {
 public:
  /// That end must let waves out.
  HalfSpace(const Solution& solution, const Surface& surface, int end);

  /// r exp(jkr) E for each unit vector. Collective.
  std::vector<Phasor3> far_field(const std::vector<deck::Vec3>& directions) const;

 private:
  /// On the way of an arriving wave: a length of one medium, then perhaps a resistive sheet and a place in
  /// the profiles.
  struct Step {
    model::Medium medium;
    double length = 0;
    Phasor sheet_admittance;
    std::optional<int> place;
  };

  void trace_path();
  void find_means();
  model::Medium medium_of(int substance) const;
  /// To the normal, and never zero.
  double cosine_of(const deck::Vec3& direction) const;
  void fill_profiles(double cosine, Complex* rows) const;
  Phasor3 combine(const deck::Vec3& direction, const std::array<CurrentIntegrals, 2>& integrals) const;

  const Solution& solution_;
  const model::Exterior& stack_;
  const Surface& surface_;
  int end_;
  double vacuum_wavenumber_;
  model::Medium medium_;
  /// Without values.
  WaveProfiles shape_;
  std::vector<Step> path_;
  /// The state at the metal or wall where the path ends. Without one the wave leaves the other end.
  std::optional<model::WaveLine::State> floor_;
  /// By place: the mean of 1 / mu round a node, and of 1 / eps in a cell.
  std::vector<Phasor> inverse_means_;
};

}  // namespace oth::analysis
