#pragma once

#include <span>

#include "physics/problem.hpp"
#include "wires/impedance.hpp"

namespace oth::model {

/// A cluster of thin wires as one of the circuits of a problem's system.
class WireCircuit {
 public:
  /// Adds it to `system`, which is the problem's and has its grid. All three must outlive it.
  WireCircuit(const Problem& problem, const wires::Cluster& cluster, System& system);

  const wires::ClusterLaw& law() const { return law_; }
  /// In amperes, by unknown: what these voltages drive together with the E on the edge of each tap.
  std::vector<Phasor> currents(std::vector<Phasor> voltages, std::span<const Phasor> fields) const;
  /// tested^T z currents, for the circuit's impedance z.
  Phasor reaction(std::span<const Phasor> tested, std::span<const Phasor> currents) const;

 private:
  wires::ClusterLaw law_;
  const System& system_;
  std::size_t number_;
};

}  // namespace oth::model
