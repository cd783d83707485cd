#pragma once

#include <functional>
#include <optional>

#include "direct/fronts.hpp"

namespace oth {

/// Where the unknowns of a front lie in the rims of its two children, or -1. A leaf has one element in place
/// of children.
using Sources = std::array<int, 2>;

/// How a front is joined to the tree. Fronts of one shape share their lists.
struct FrontLinks {
  /// Into FrontTree::sources, for its pivots and then its rim.
  int sources = 0;
  /// Into FrontTree::targets, for its rim.
  int targets = 0;
  /// Offsets into the workspace. Both are lower triangles with packed rows.
  Index complement = 0;
  Index element = 0;
};

/// The order of elimination for a sum of dense symmetric elements: a full binary tree, in which front i has
/// the children 2i and 2i + 1, and front 0 is unused. Each leaf takes one element.
struct FrontTree {
  /// With their sizes alone.
  std::vector<Front> fronts;
  /// With their lists alone.
  std::vector<FrontLinks> links;
  std::vector<Sources> sources;
  /// Where an unknown of a rim lies among the parent's pivots and rim.
  std::vector<int> targets;
  /// The place in a vector of each pivot, front by front.
  std::vector<int> unknowns;
};

/// The mean sizes of the fronts on one level of a tree.
struct FrontLevel {
  double panel = 0;
  double complement = 0;
  /// For leaves.
  double element = 0;
};

/// A forecast of the entries in the workspace of a tree with these levels, from the root down.
double workspace_entries(std::span<const FrontLevel> levels, bool gpu);

/// The entry of a lower triangle with packed rows.
OTH_HD Index packed_index(int row, int column) { return Index{row} * (row + 1) / 2 + column; }

/// Solves a sparse complex symmetric system. If the root has a rim, its unknowns are the caller's to solve.
class Multifrontal {
 public:
  /// Writes the elements of `count` leaves from front `first` on, at `workspace + links[i].element`. They
  /// start as zero.
  using WriteElements =
      std::function<void(int first, int count, const FrontLinks* links, Complex* workspace)>;
  /// Works on the values of the root's rim, which are `stride` apart for the right-hand sides.
  using SolveRim = std::function<void(Complex* values, Index stride)>;

  /// Allocates the factors and the workspace.
  Multifrontal(const Device& device, FrontTree tree, Precision precision);
  /// Allocates the factors again if it changes.
  void set_precision(Precision precision);

  /// Returns the complement on the root's rim, which lasts until the next call.
  const Complex* factor(const WriteElements& write_elements);
  /// Replaces up to FrontVectors::most right-hand sides, `stride` apart, by the solutions. `solve_rim` gets
  /// what elimination adds to the rim's right-hand side, and leaves its solution.
  void solve(Complex* x, Index stride, int count, const SolveRim& solve_rim) const;

 private:
  /// Fronts of one level that are eliminated together.
  struct Step {
    int first;
    FrontBatch batch;
    Index first_element = 0;
    Index elements = 0;
  };
  class Schedule;

  bool is_leaf(int front) const { return 2 * front >= fronts_.size(); }

  Buffer<Front> fronts_;
  Buffer<FrontLinks> links_;
  Buffer<Sources> sources_;
  Buffer<int> targets_;
  Buffer<int> unknowns_;
  std::vector<Step> steps_;
  /// From the root down.
  std::vector<FrontBatch> levels_;
  Index root_complement_ = 0;
  Index values_ = 0;
  Index entries_ = 0;
  std::optional<Precision> precision_;
  FrontFactors factors_;
  /// The vectors of a solve lie here too.
  mutable Vector workspace_;
};

}  // namespace oth
