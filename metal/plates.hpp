#pragma once

#include "metal/rims.hpp"

namespace oth::model::metal {

/// Where a part cannot be kept whole.
struct Break {
  int part = 0;
  Vec3 at{};
};

/// Puts the sheets and foils of one plane on its nodes. They take every node whose dual cell they touch, so
/// no trace breaks. Where separate pieces share a dual cell, only one that holds the node takes it, so no gap
/// closes.
class PlatePlane {
 public:
  /// `bounds` are round the plates.
  PlatePlane(Lattice& lattice, int normal, int plane, const Bounds& bounds);

  /// Adds to `breaks` where a piece that is narrower than a cell has lost a node.
  void fill(std::vector<Break>& breaks);
  /// Comes when all the metal edges are known.
  void add_rims(std::vector<Rim>& rims) const;

 private:
  /// Metal along a line in a dual cell. Directions are 0 and 1, for the two axes of the plane.
  struct Thread {
    int direction = 0;
    double across = 0;
    Interval range{};
    /// Its side of the cell, as 2 direction + end, or -1. With its number among the runs there.
    int side = -1;
    int number = 0;
    const Run* run = nullptr;
    int group = 0;
  };
  /// What a node takes.
  struct Holding {
    /// The plate with the most metal round it, or -1.
    int part = -1;
    /// By side: a bit for each run.
    std::array<std::uint32_t, 4> runs{};
    std::optional<Break> lost;
  };

  Ray ray(int direction, double across, const Interval& range) const;
  Interval dual_range(int direction, const Point3& node) const;
  const Runs& line(int direction, int cell) const;
  /// Those on one side of a node's dual cell.
  std::span<const Run> runs_on(const Point3& node, int side) const;
  void cast_lines();
  std::vector<Thread> threads_round(const Point3& node) const;
  bool join_crossing(std::vector<Thread>& threads) const;
  std::optional<int> group_at_node(const Point3& node, std::vector<Thread>& threads) const;
  std::optional<Break> find_break(const std::vector<Thread>& threads, int group) const;
  Holding hold(const Point3& node) const;
  void fill_edge(const Point3& node, int direction, std::uint32_t runs);
  Rim rim_at(const Vec3& at, const RunEnd& end) const;

  Lattice& lattice_;
  const Mesh& mesh_;
  const Drawing& drawing_;
  int normal_;
  int plane_;
  std::array<int, 2> axes_;
  Bounds bounds_;
  Box nodes_;
  /// By direction: the metal on the lines through the cells' centres, from the cell before `nodes_`.
  std::array<std::vector<Runs>, 2> lines_;
};

}  // namespace oth::model::metal
