#pragma once

#include <span>
#include <vector>

#include "wires/wiring.hpp"

namespace oth::model::wires {

/// In ohms per metre: of a round wire with its current on the inside, from DC to many skin depths.
Phasor internal_impedance(const Medium& metal, double radius, double hz);

/// A cluster's own equations at one frequency: along the wires, E plus the sources is Z times the currents.
/// What it is given must outlive it.
class ClusterLaw {
 public:
  /// `phases` are those of one period along each axis.
  ClusterLaw(const Cluster& cluster, const deck::Description& deck, const Scene& scene, const Mesh& mesh,
             const Elements& elements, const Media& media, double hz, const std::array<Phasor, 3>& phases);

  const Cluster& cluster() const { return cluster_; }
  Phasor phase_over(const Point3& periods) const;

  /// Z in ohms, by rows, with the ports' and loads' impedances.
  std::vector<Phasor> impedance() const;
  /// The weights of the unknowns in an element's mean current. Their conjugates spread its voltage.
  /// Empty if it is not in this cluster.
  std::vector<std::pair<int, Phasor>> gap(int element) const;
  /// Adds the watts that the currents lose in the wires, and in the media close round them.
  void add_heat(std::span<const Phasor> currents, std::vector<double>& by_substance) const;
  /// By segment: the part of those watts that the `wanted` substances take.
  std::vector<double> heat_by_segment(std::span<const Phasor> currents,
                                      const std::vector<bool>& wanted) const;

 private:
  /// The mean of the media round a segment, and the one that absorbs most, or -1.
  struct Sheath {
    Medium medium;
    int absorber = -1;
  };

  Sheath sheath_of(const Segment& segment) const;
  /// Calls `visit(segment, substance, watts)` for each share of the heat.
  template <class Visit>
  void for_heat(std::span<const Phasor> currents, const Visit& visit) const;
  /// Calls `visit(weights, ohms, substance that takes the heat or -1, segment)` for each term
  /// ohms weights weights^T.
  template <class Visit>
  void for_dipoles(const Visit& visit) const;
  void add_dipoles(std::vector<Phasor>& matrix) const;
  /// Calls `visit(row, column, ohms, substance that takes the heat or -1, segment)`.
  template <class Visit>
  void for_terms(const Visit& visit) const;

  const Cluster& cluster_;
  const deck::Description& deck_;
  const Scene& scene_;
  const Mesh& mesh_;
  const Elements& elements_;
  const Media& media_;
  double hz_;
  std::array<Phasor, 3> phases_;
};

}  // namespace oth::model::wires
