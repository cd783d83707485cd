#include "deck/box_tree.hpp"

#include <algorithm>
#include <span>

namespace oth::deck {
namespace {

constexpr int items_per_leaf = 4;

Vec3 centre_of(const Box& box) {
  return {(box.from[0] + box.to[0]) / 2, (box.from[1] + box.to[1]) / 2, (box.from[2] + box.to[2]) / 2};
}

}  // namespace

struct BoxTree::Item {
  Vec3 centre{};
  int number = 0;
};

BoxTree::BoxTree(int count, const std::function<Box(int)>& bounds_of) {
  std::vector<Item> items(count);
  for (int i = 0; i < count; ++i) items[i] = {centre_of(bounds_of(i)), i};
  order_.reserve(count);
  if (count > 0) build(items.data(), items.data() + count, bounds_of);
}

Box BoxTree::build(Item* first, Item* end, const std::function<Box(int)>& bounds_of) {
  const std::size_t at = nodes_.size();
  nodes_.emplace_back();
  Node node;
  if (end - first <= items_per_leaf) {
    node.bounds = bounds_of(first->number);
    node.first = static_cast<int>(order_.size());
    for (const Item& item : std::span(first, end)) {
      order_.push_back(item.number);
      node.bounds = joined(node.bounds, bounds_of(item.number));
    }
    node.end = static_cast<int>(order_.size());
  } else {
    Box spread{first->centre, first->centre};
    for (const Item& item : std::span(first, end)) spread = joined(spread, {item.centre, item.centre});
    const auto size = [&](int along) { return spread.to[along] - spread.from[along]; };
    int axis = 0;
    for (int other = 1; other < 3; ++other) axis = size(other) > size(axis) ? other : axis;
    Item* const middle = first + (end - first) / 2;
    std::nth_element(first, middle, end,
                     [axis](const Item& a, const Item& b) { return a.centre[axis] < b.centre[axis]; });
    node.bounds = build(first, middle, bounds_of);
    node.bounds = joined(node.bounds, build(middle, end, bounds_of));
  }
  node.after = nodes_.size();
  nodes_[at] = node;
  return node.bounds;
}

}  // namespace oth::deck
