#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "deck/geometry.hpp"

namespace oth::deck {

inline bool overlap(const Box& a, const Box& b) {
  return a.from[0] <= b.to[0] && b.from[0] <= a.to[0] && a.from[1] <= b.to[1] && b.from[1] <= a.to[1] &&
         a.from[2] <= b.to[2] && b.from[2] <= a.to[2];
}

inline Box joined(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.from[axis] = std::min(a.from[axis], b.from[axis]);
    a.to[axis] = std::max(a.to[axis], b.to[axis]);
  }
  return a;
}

/// A bounding-volume hierarchy over numbered items.
class BoxTree {
 public:
  /// The bounds are finite and not empty.
  BoxTree(int count, const std::function<Box(int item)>& bounds_of);

  /// The items, with neighbours in space side by side.
  const std::vector<int>& order() const { return order_; }

  /// Calls `test` with the place in `order` of each item that may meet the box, until it returns true.
  template <class Test>
  bool any_near(const Box& box, const Test& test) const {
    for (std::size_t at = 0; at < nodes_.size();) {
      const Node& node = nodes_[at];
      if (!overlap(node.bounds, box)) {
        at = node.after;
        continue;
      }
      for (int place = node.first; place < node.end; ++place) {
        if (test(place)) return true;
      }
      ++at;
    }
    return false;
  }

 private:
  /// Stored depth first, so that a search needs no stack. Only leaves have items.
  struct Node {
    Box bounds;
    int first = 0;
    int end = 0;
    /// The next node that is not under this one.
    std::size_t after = 0;
  };
  struct Item;

  Box build(Item* first, Item* end, const std::function<Box(int)>& bounds_of);

  std::vector<Node> nodes_;
  std::vector<int> order_;
};

}  // namespace oth::deck
