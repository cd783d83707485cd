#pragma once

#include <utility>

#include "guides/section.hpp"

// A port's rectangle may hold more than its guide: a substrate, a neighbour, or the outside of a shield. The
// sections given here have perfect metal, unless it is said otherwise.
namespace oth::model {

/// Where a port's guide is looked for, from the first node of its section.
struct PortCentre {
  std::array<double, 2> middle{};
  /// By axis: the end that lies in a plane of symmetry, or -1.
  std::array<int, 2> mirrored_end{-1, -1};
};

/// The changes that leave one guide alone in a section.
struct Isolation {
  std::vector<int> closed_edges;
  std::vector<int> closed_nodes;
  /// The first of each takes the material of the second.
  std::vector<std::pair<int, int>> edge_copies;
  std::vector<std::pair<int, int>> node_copies;

  /// To the same place at any frequency, with any kind of metal.
  GuideSection applied_to(GuideSection section) const;
};

/// One for each space that metal parts from the others, the nearest to the centre first. Spaces that are
/// equally near go together.
std::vector<Isolation> spaces_from_centre(const GuideSection& section, const PortCentre& centre);

/// The nodes that belong to a dielectric guide: up to where the index is least, between it and any other.
class CoreWindow {
 public:
  CoreWindow(const GuideSection& section, const PortCentre& centre, double wavenumber);

  /// Adds the copies that continue the materials at the window's sides over all that lies outside.
  Isolation isolating(Isolation isolation) const;
  /// Takes in the guide that holds this node.
  void widen_to(int node);
  /// Leaves out only the substrates.
  void widen_to_all_guides() { range_ = all_guides_; }
  /// Takes in those that run on past the rectangle.
  void widen_to_substrates();
  bool holds(int node) const;
  bool in_endless_substrate(int node) const;

 private:
  const GuideSection& section_;
  /// By axis: the first and the last node, and the nodes at which the window may end.
  std::array<std::array<int, 2>, 2> range_{};
  std::array<std::vector<int>, 2> valleys_;
  std::array<std::array<int, 2>, 2> all_guides_ = range_;
};

}  // namespace oth::model
