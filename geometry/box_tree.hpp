#pragma once

#include <functional>
#include <vector>

#include "geometry/spans.hpp"

namespace oth::geometry {

/// A bounding-volume hierarchy over numbered items.
class BoxTree {
 public:
  /// No bounds are empty.
  BoxTree(int count, const std::function<Bounds(int item)>& bounds_of);

  /// Calls `test` with each item that may meet the box, until it returns true.
  template <class Test>
  bool any_near(const Bounds& box, const Test& test) const {
    return any_where([&](const Bounds& node) { return node.meets(box); }, test);
  }

  template <class Visit>
  void for_each_near(const Bounds& box, const Visit& visit) const {
    any_near(box, [&](int item) { return visit(item), false; });
  }

  /// Visits each item that may come within `margin` of a segment.
  template <class Visit>
  void for_each_along(const Vec3& from, const Vec3& to, double margin, const Visit& visit) const {
    const Bounds box = Bounds::between(from, to).grown(margin);
    const Vec3 step = to - from, middle = 0.5 * (from + to);
    const bool square = axis_of(step) >= 0;
    const double rounding = box.rounding();
    // Seen along some axis, a box that the line misses lies to one side of it.
    const auto crosses = [&](const Bounds& node) {
      if (!node.meets(box)) return false;
      if (square) return true;
      const Bounds part = node.grown(margin).clipped(box);
      const Vec3 aside = cross(step, part.centre() - middle);
      for (int axis = 0; axis < 3; ++axis) {
        const auto [u, v] = axes_across(axis);
        if (std::abs(aside[axis]) > std::abs(step[u]) * (part.size(v) / 2 + rounding) +
                                        std::abs(step[v]) * (part.size(u) / 2 + rounding))
          return false;
      }
      return true;
    };
    any_where(crosses, [&](int item) { return visit(item), false; });
  }

 private:
  template <class Wanted, class Test>
  bool any_where(const Wanted& wanted, const Test& test) const {
    for (std::size_t at = 0; at < nodes_.size();) {
      const Node& node = nodes_[at];
      if (!wanted(node.bounds)) {
        at = node.after;
        continue;
      }
      for (int place = node.first; place < node.end; ++place) {
        if (test(order_[place])) return true;
      }
      ++at;
    }
    return false;
  }

  /// Stored depth first, so that a search needs no stack. Only leaves have items.
  struct Node {
    Bounds bounds;
    int first = 0;
    int end = 0;
    /// The next node that is not under this one.
    std::size_t after = 0;
  };
  struct Item;

  Bounds build(Item* first, Item* end, const std::function<Bounds(int)>& bounds_of);

  std::vector<Node> nodes_;
  std::vector<int> order_;
};

}  // namespace oth::geometry
