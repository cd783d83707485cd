#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "mesh/mesh.hpp"

namespace oth::model::metal {

/// Values on some of the stored edges, or faces, of a box of nodes. They are kept by row along x, so threads
/// may write at once if each has its own rows. Adding to a row may move its values.
template <class Value>
class SiteMap {
 public:
  explicit SiteMap(const Box& nodes) : nodes_(nodes), rows_(Index{nodes.size(1)} * nodes.size(2)) {}

  bool empty() const {
    return std::ranges::all_of(rows_, [](const Row& row) { return row.entries.empty(); });
  }

  /// Null if the site has no value.
  const Value* find(const Edge& site) const {
    if (!nodes_.contains(site.at)) return nullptr;
    const Row& row = rows_[row_of(site.at)];
    const auto entry = std::ranges::lower_bound(row.entries, key_of(site), {}, &Entry::key);
    return entry != row.entries.end() && entry->key == key_of(site) ? &row.values[entry->slot] : nullptr;
  }
  Value* find(const Edge& site) { return const_cast<Value*>(std::as_const(*this).find(site)); }

  /// The site lies in the box.
  Value& operator[](const Edge& site) {
    Row& row = rows_[row_of(site.at)];
    auto entry = std::ranges::lower_bound(row.entries, key_of(site), {}, &Entry::key);
    if (entry == row.entries.end() || entry->key != key_of(site)) {
      entry = row.entries.insert(entry, {key_of(site), static_cast<int>(row.values.size())});
      row.values.emplace_back();
    }
    return row.values[entry->slot];
  }

  /// Frees the room that the row through a node has to spare.
  void trim(const Point3& node) { rows_[row_of(node)].values.shrink_to_fit(); }

  void erase(const Edge& site) {
    std::erase_if(rows_[row_of(site.at)].entries,
                  [&](const Entry& entry) { return entry.key == key_of(site); });
  }

  template <class Test>
  void erase_if(const Test& test) {
#pragma omp parallel for schedule(dynamic, 16)
    for (Index row = 0; row < rows(); ++row)
      std::erase_if(rows_[row].entries, [&](const Entry& entry) { return test(site_of(row, entry)); });
  }

  Index rows() const { return std::ssize(rows_); }

  /// Calls `visit(site, value)`.
  template <class Visit>
  void for_each_in_row(Index row, const Visit& visit) const {
    for (const Entry& entry : rows_[row].entries) visit(site_of(row, entry), rows_[row].values[entry.slot]);
  }

 private:
  struct Entry {
    int key = 0;
    int slot = 0;
  };
  struct Row {
    /// By rising key.
    std::vector<Entry> entries;
    std::vector<Value> values;
  };

  Index row_of(const Point3& at) const {
    return Index{at[2] - nodes_.low[2]} * nodes_.size(1) + at[1] - nodes_.low[1];
  }
  int key_of(const Edge& site) const { return site.axis * nodes_.size(0) + site.at[0] - nodes_.low[0]; }
  Edge site_of(Index row, const Entry& entry) const {
    return {
        entry.key / nodes_.size(0),
        {nodes_.low[0] + entry.key % nodes_.size(0), nodes_.low[1] + static_cast<int>(row % nodes_.size(1)),
         nodes_.low[2] + static_cast<int>(row / nodes_.size(1))}};
  }

  Box nodes_;
  std::vector<Row> rows_;
};

}  // namespace oth::model::metal
