#pragma once

#include <vector>

#include "mesh/rod.hpp"

namespace oth::model::wires {

/// What a straight piece of wire puts on the mesh, with the weights of the edge elements. The divergence of
/// its current is then exactly its charge. At the high end of a periodic axis the sites are not wrapped.
struct Deposit {
  struct Current {
    Edge edge;
    /// In A m, for the current that is 1 A at each end of the piece and falls to zero at the other.
    std::array<double, 2> moments{};
  };
  struct Charge {
    Point3 node{};
    /// Of an even charge along the piece.
    double share = 0;
  };

  std::vector<Current> currents;
  std::vector<Charge> charges;
};

/// The rod must lie within the mesh. One of no length gives the weights of a point.
Deposit deposit_of(const Mesh& mesh, const Rod& rod);

/// 0, 1, and the places between at which a rod passes a mesh plane, in rising order.
std::vector<double> plane_crossings(const Mesh& mesh, const Rod& rod);

}  // namespace oth::model::wires
