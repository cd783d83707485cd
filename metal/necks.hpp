#pragma once

#include <map>
#include <set>

#include "metal/lattice.hpp"

namespace oth::model::metal {

/// Finds the necks of solids that the lattice has lost: metal that is thinner than the cells in two
/// directions, and joins two bodies that no edges join there. It follows the metal by rays, so what it finds
/// is drawn.
class NeckFinder {
 public:
  explicit NeckFinder(const Lattice& lattice)
      : lattice_(lattice), mesh_(lattice.mesh), drawing_(lattice.drawing) {}

  /// Whether a point on a solid's surface lies on one.
  bool is_lost(const Vec3& point);

 private:
  /// What following a neck has found.
  struct Course {
    /// Round the cells that it passes through.
    Box nodes;
    /// The metal nodes that it leads to.
    std::set<Point3> ends;
  };

  Point3 cell_of(const Vec3& point) const;
  bool may_hold_neck(const Point3& cell);
  std::vector<std::vector<Point3>> conductors_in(const Box& nodes) const;
  /// The metal on a line through a point, up to a cell each way.
  std::optional<Run> chord(const Vec3& point, const Vec3& direction) const;
  /// Empty unless the metal round the point is thin in two directions.
  std::optional<double> width_of_neck(const Vec3& point) const;
  Course follow(const Vec3& start, double step);
  void add_ends(const Vec3& point, Course& course) const;

  const Lattice& lattice_;
  const Mesh& mesh_;
  const Drawing& drawing_;
  /// By the first cell of a block: whether more than one lies round it.
  std::map<Point3, bool> several_conductors_;
  /// The cells from which a neck has been followed, each with the binary exponent of its width.
  std::set<std::pair<Point3, int>> followed_;
  int steps_taken_ = 0;
};

}  // namespace oth::model::metal
