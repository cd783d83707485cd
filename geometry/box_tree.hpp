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
    const bool square = axis_of(to - from) >= 0;
    const auto crosses = [&](const Bounds& node) {
      Span span;
      return node.meets(box) && (square || clip_to_box(span, from, to, node.grown(margin)));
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
