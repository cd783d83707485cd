#pragma once

#include <vector>

namespace oth::geometry {

/// Finds which numbered things belong together.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) {
    while (leaders_.size() < count) add();
  }

  int add() { return leaders_.emplace_back(static_cast<int>(leaders_.size())); }
  int leader(int member) {
    while (leaders_[member] != member) member = leaders_[member] = leaders_[leaders_[member]];
    return member;
  }
  /// The leader of `host` leads both.
  void join(int host, int guest) {
    const int joining = leader(guest);
    leaders_[joining] = leader(host);
  }

 private:
  std::vector<int> leaders_;
};

}  // namespace oth::geometry
