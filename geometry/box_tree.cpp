#include "geometry/box_tree.hpp"

#include <algorithm>
#include <span>

namespace oth::geometry {
namespace {

constexpr int items_per_leaf = 4;

Vec3 centre_of(const Bounds& box) {
  constexpr double far = 1e100;
  return box.clipped(Bounds().grown(far)).centre();
}

}  // namespace

struct BoxTree::Item {
  Vec3 centre{};
  int number = 0;
};

BoxTree::BoxTree(int count, const std::function<Bounds(int)>& bounds_of) {
  std::vector<Item> items(count);
  for (int i = 0; i < count; ++i) items[i] = {centre_of(bounds_of(i)), i};
  order_.reserve(count);
  if (count > 0) build(items.data(), items.data() + count, bounds_of);
}

Bounds BoxTree::build(Item* first, Item* end, const std::function<Bounds(int)>& bounds_of) {
  const std::size_t at = nodes_.size();
  nodes_.emplace_back();
  Node node;
  if (end - first <= items_per_leaf) {
    node.bounds = bounds_of(first->number);
    node.first = static_cast<int>(order_.size());
    for (const Item& item : std::span(first, end)) {
      order_.push_back(item.number);
      node.bounds = node.bounds.joined(bounds_of(item.number));
    }
    node.end = static_cast<int>(order_.size());
  } else {
    Bounds spread{first->centre, first->centre};
    for (const Item& item : std::span(first, end)) {
      for (int a = 0; a < 3; ++a) {
        spread.low[a] = std::min(spread.low[a], item.centre[a]);
        spread.high[a] = std::max(spread.high[a], item.centre[a]);
      }
    }
    int axis = 0;
    for (int other = 1; other < 3; ++other) axis = spread.size(other) > spread.size(axis) ? other : axis;
    Item* const middle = first + (end - first) / 2;
    std::nth_element(first, middle, end,
                     [axis](const Item& a, const Item& b) { return a.centre[axis] < b.centre[axis]; });
    node.bounds = build(first, middle, bounds_of);
    node.bounds = node.bounds.joined(build(middle, end, bounds_of));
  }
  node.after = nodes_.size();
  nodes_[at] = node;
  return node.bounds;
}

}  // namespace oth::geometry
