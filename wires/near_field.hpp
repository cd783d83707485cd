#pragma once

#include <span>
#include <vector>

#include "wires/deposit.hpp"
#include "wires/lattice.hpp"
#include "wires/network.hpp"
#include "wires/tube.hpp"

namespace oth::model::wires {

/// What the mesh gets wrong of the static field between two segments: that of true round wires, less its own.
/// It falls as the cube of their distance in cells.
struct Coupling {
  /// `first` <= `second`, and the second is moved by `periods`. The reverse pair is not listed.
  int first = 0;
  int second = 0;
  Point3 periods{};
  /// Over mu, in metres, between the currents that peak at each of their ends.
  EndPairs inductance{};
  /// Times epsilon, in 1/m, between even charges.
  double potential = 0;

  bool is_self() const { return first == second && periods == Point3{}; }
};

/// The distance beyond which the mesh has a segment's field right.
double reach_of(const Mesh& mesh, const Rod& rod);

/// The pairs within reach of each other, without their values, ordered by `first`.
std::vector<Coupling> near_pairs(const Mesh& mesh, std::span<const Segment> segments);

/// Gives the pairs their values. `deposits` and `mirrors` are by segment.
void correct_pairs(const Mesh& mesh, std::span<const Segment> segments, std::span<const Deposit> deposits,
                   std::span<const Mirrors> mirrors, std::span<Coupling> pairs);

}  // namespace oth::model::wires
