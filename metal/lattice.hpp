#pragma once

#include <cstdint>

#include "metal/drawing.hpp"
#include "metal/site_map.hpp"
#include "metal/weight.hpp"

namespace oth::model::metal {

/// As `for_each_site`, on the host's threads. Each row along x is visited by one of them.
template <class Visit>
void for_each_site_in_parallel(const Box& box, const Visit& visit) {
#pragma omp parallel for collapse(2) schedule(dynamic, 8)
  for (int z = box.low[2]; z < box.high[2]; ++z) {
    for (int y = box.low[1]; y < box.high[1]; ++y) {
      for (int x = box.low[0]; x < box.high[0]; ++x) visit(Point3{x, y, z});
    }
  }
}

/// A metal edge that keeps its unknown.
struct Leak {
  int part = 0;
  /// The share of its dual face that conducts, and the thickness of that.
  double filled = 0;
  double thickness = 0;
};

/// The metal on a window of the mesh's nodes. Periodic images are one site, and what lies outside is ignored.
class Lattice {
 public:
  /// How a node came to be metal.
  enum Hold : std::uint8_t { inside = 8, in_plate = 16, in_wall = 32, in_line = 64, any_hold = 120 };

  Lattice(const Mesh& mesh, const Drawing& drawing, const Box& window);

  const Mesh& mesh;
  const Drawing& drawing;
  const Box window;
  SiteMap<Weight> edges;
  SiteMap<Weight> faces;
  SiteMap<Leak> leaks;
  std::vector<Clash> clashes;

  /// The window's nodes whose dual cells meet these bounds, and `margin` more on each side.
  Box nodes_round(const Bounds& bounds, int margin) const;
  /// Whether it starts in the window, and ends in the mesh.
  bool has(const Edge& site, bool face) const {
    for (int axis = 0; axis < 3; ++axis) {
      if ((axis == site.axis) != face && site.at[axis] >= mesh.cells(axis) && !mesh.periodic(axis))
        return false;
    }
    return place(site.at) >= 0;
  }

  /// The number of a node in the window. Negative outside it.
  Index place(const Point3& node) const {
    return window.contains(node) ? site_number(window, node) : place_of_image(node);
  }

  bool holds(const Point3& node, Hold how = any_hold) const { return (flags(node) & how) != 0; }
  /// The first part to take a node that is metal.
  int owner(const Point3& node) const { return owners_[place(node)]; }
  bool is_metal(const Edge& edge) const { return (flags(edge.at) >> edge.axis & 1) != 0; }
  bool is_closed(const Edge& face) const;

  /// Notes a clash if another kind of part has the node.
  void take(const Point3& node, Hold how, int part);
  /// An edge leaks only if every part that makes it metal does.
  void make_metal(const Edge& edge, const Leak& leak);
  /// Adds to a surface that faces the same way, or with `replaces` takes its place.
  void add_surface(const Edge& site, bool face, const Surface& surface, bool replaces = false);
  /// For an edge of a flat surface at `height`, which faces up if `side` is 1: weighs the face that stands on
  /// it. A staircase has more area than the wall that it stands for, which `true_area` undoes.
  void cover(const Edge& edge, int normal, int side, double height, int part, double true_area = 1);

 private:
  Index place_of_image(const Point3& node) const;
  std::uint8_t flags(const Point3& node) const {
    const Index at = place(node);
    return at < 0 ? 0 : flags_[at];
  }

  /// A bit for each edge that leaves the node, and its `Hold`.
  std::vector<std::uint8_t> flags_;
  std::vector<int> owners_;
};

}  // namespace oth::model::metal
