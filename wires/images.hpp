#pragma once

#include <vector>

#include "mesh/rod.hpp"

namespace oth::model::wires {

/// A plane of nodes that reflects the fields near it.
struct Mirror {
  int node = 0;
  /// Of the image of a charge: -1 in metal, +1 in a PMC wall, and 0 where there is no mirror.
  int sign = 0;
  auto operator<=>(const Mirror&) const = default;
};
/// Below and above, on one axis.
using MirrorPair = std::array<Mirror, 2>;
using Mirrors = std::array<MirrorPair, 3>;

/// The images that mirrors make of what lies between them.
class Images {
 public:
  /// Up to `distance` beyond the mirrors.
  Images(const Mesh& mesh, const Mirrors& mirrors, double distance) {
    for (int axis = 0; axis < 3; ++axis) {
      const MirrorPair& pair = mirrors[axis];
      const std::array planes{mesh.node(axis, pair[0].node), mesh.node(axis, pair[1].node)};
      along_[axis].emplace_back();
      for (int start = 0; start < 2; ++start) {
        Reflection last;
        for (int n = 0, side = start; pair[side].sign != 0 && n * (planes[1] - planes[0]) < distance;
             ++n, side = 1 - side) {
          last = {2 * planes[side] - last.offset, -last.direction, last.sign * pair[side].sign};
          along_[axis].push_back(last);
        }
      }
    }
  }

  /// Calls `visit(image, sign)`, first for the rod itself. The sign is that of its charge and of its current.
  template <class Visit>
  void for_each(const Rod& rod, const Visit& visit) const {
    for (const Reflection& x : along_[0]) {
      for (const Reflection& y : along_[1]) {
        for (const Reflection& z : along_[2]) {
          Rod image = rod;
          for (Vec3& end : image.ends) end = {x.of(end[0]), y.of(end[1]), z.of(end[2])};
          visit(image, x.sign * y.sign * z.sign);
        }
      }
    }
  }

 private:
  struct Reflection {
    double offset = 0;
    double direction = 1;
    double sign = 1;
    double of(double position) const { return offset + direction * position; }
  };

  std::array<std::vector<Reflection>, 3> along_;
};

}  // namespace oth::model::wires
