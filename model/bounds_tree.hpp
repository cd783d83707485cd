#pragma once

#include <functional>
#include <vector>

#include "model/mesh.hpp"

namespace oth::model {

/// A bounding-volume hierarchy over numbered items.
class BoundsTree {
 public:
  /// The bounds are finite and not empty.
  BoundsTree(int count, const std::function<Bounds(int item)>& bounds_of);

  /// The items, with neighbours in space side by side.
  const std::vector<int>& order() const { return order_; }

  /// Calls `test` with the place in `order` of each item that may meet the box, until it returns true.
  template <class Test>
  bool any_near(const Bounds& box, const Test& test) const {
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

  static bool overlap(const Bounds& a, const Bounds& b) {
    return a.low[0] <= b.high[0] && b.low[0] <= a.high[0] && a.low[1] <= b.high[1] && b.low[1] <= a.high[1] &&
           a.low[2] <= b.high[2] && b.low[2] <= a.high[2];
  }

 private:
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

}  // namespace oth::model
