#pragma once

#include "blas/batch.hpp"
#include "direct/multifrontal.hpp"

namespace oth::kernels {

/// A tree in device memory, for a batch that starts at front `first`.
struct TreeView {
  const Front* fronts;
  const FrontLinks* links;
  const Sources* sources;
  const int* targets;
  int first;
  bool leaves;
};

/// The entries of a front, which are the sums of those of its children.
struct FrontEntries {
  const Sources* sources;
  std::array<const Complex*, 2> parts;

  OTH_HD static FrontEntries of(const TreeView& tree, int front, const Complex* workspace) {
    const FrontLinks& own = tree.links[front];
    const FrontLinks* const children = tree.links + 2 * Index{front};
    return {tree.sources + own.sources,
            {workspace + (tree.leaves ? own.element : children[0].complement),
             workspace + (tree.leaves ? own.element : children[1].complement)}};
  }

  OTH_HD Complex operator()(int row, int column) const {
    Complex sum;
    OTH_UNROLL
    for (int child = 0; child < 2; ++child) {
      const int a = sources[row][child];
      const int b = sources[column][child];
      // Loading without a branch lets a GPU thread have all its entries in flight at once.
      const bool present = (a | b) >= 0;
      const Complex part = parts[child][present ? packed_index(std::max(a, b), std::min(a, b)) : 0];
      sum += {present ? part.re : 0, present ? part.im : 0};
    }
    return sum;
  }
};

struct AssemblePanels {
  static constexpr const char* name = "AssemblePanels";
  static constexpr int bytes = 2 * sizeof(Complex);
  TreeView tree;
  Complex* workspace;

  struct Block {
    int rows, columns;
    FrontEntries entries;
    Complex* panel;
    OTH_HD void operator()(int row, int column) const {
      const int order = columns - rows;
      panel[Index{row} * columns + column] =
          column >= row && column < order ? entries(row, column) : Complex(column == order + row ? 1 : 0);
    }
  };

  OTH_HD Block block(int matrix) const {
    const Front& front = tree.fronts[tree.first + matrix];
    return {front.pivots, front.panel_width(), FrontEntries::of(tree, tree.first + matrix, workspace),
            workspace + front.panel};
  }
};

/// D - W^T W, with D taken straight from the children.
struct FindComplements {
  static constexpr const char* name = "FindComplements";
  TreeView tree;
  Complex* workspace;

  struct Block : Downdate {
    FrontEntries entries;
    Complex* out;
    OTH_HD static bool needs_tile(int row, int column) { return column <= row; }
    OTH_HD Complex start(int row, int column) const {
      return entries(depth + row, depth + std::min(row, column));
    }
    OTH_HD void store(int row, int column, Complex value) const {
      if (column <= row) out[packed_index(row, column)] = value;
    }
  };

  OTH_HD Block block(int matrix) const {
    const int i = tree.first + matrix;
    const Front& front = tree.fronts[i];
    const Complex* const w = workspace + front.panel + front.pivots;
    return {{w, w, front.panel_width(), front.rim, front.rim, front.pivots},
            FrontEntries::of(tree, i, workspace),
            workspace + tree.links[i].complement};
  }
};

/// Moves right-hand sides into the order of the pivots, or solutions back.
struct PermutePivots {
  static constexpr const char* name = "PermutePivots";
  static constexpr int bytes = 2 * sizeof(Complex) + sizeof(int);
  const int* unknowns;
  FrontVectors vectors;
  Complex* x;
  Index stride;
  bool back;

  OTH_HD void operator()(Index i) const {
    for (int n = 0; n < vectors.count; ++n) {
      Complex& pivot = vectors.pivots[n * vectors.pivot_stride + i];
      Complex& value = x[n * stride + unknowns[i]];
      (back ? value : pivot) = back ? pivot : value;
    }
  }
};

/// Adds what the children send up to a front's pivots, and starts its rim with it.
struct GatherFromChildren {
  static constexpr const char* name = "GatherFromChildren";
  static constexpr int bytes = 2 * sizeof(Complex);
  TreeView tree;
  FrontVectors vectors;

  struct Block {
    int rows, columns;
    int pivots;
    const Sources* sources;
    std::array<Index, 2> children;
    Index first_pivot, first_value;
    FrontVectors vectors;
    OTH_HD void operator()(int n, int i) const {
      Complex* const values = vectors.values + n * vectors.value_stride;
      Complex sum;
      OTH_UNROLL
      for (int child = 0; child < 2; ++child) {
        if (sources != nullptr && sources[i][child] >= 0) sum += values[children[child] + sources[i][child]];
      }
      if (i < pivots) {
        vectors.pivots[n * vectors.pivot_stride + first_pivot + i] += sum;
      } else {
        values[first_value + i - pivots] = sum;
      }
    }
  };

  OTH_HD Block block(int matrix) const {
    const int i = tree.first + matrix;
    const Front& front = tree.fronts[i];
    const Front* const children = tree.fronts + (tree.leaves ? 0 : 2 * Index{i});
    return {vectors.count,
            front.order(),
            front.pivots,
            tree.leaves ? nullptr : tree.sources + tree.links[i].sources,
            {children[0].first_value, children[1].first_value},
            front.first_pivot,
            front.first_value,
            vectors};
  }
};

/// Gives a front's rim the solution, which its parent has.
struct GatherFromParent {
  static constexpr const char* name = "GatherFromParent";
  static constexpr int bytes = 2 * sizeof(Complex);
  TreeView tree;
  FrontVectors vectors;

  struct Block {
    int rows, columns;
    const int* targets;
    Index first_value;
    Front parent;
    FrontVectors vectors;
    OTH_HD void operator()(int n, int i) const {
      Complex* const values = vectors.values + n * vectors.value_stride;
      const int target = targets[i];
      values[first_value + i] = target < parent.pivots
                                    ? vectors.pivots[n * vectors.pivot_stride + parent.first_pivot + target]
                                    : values[parent.first_value + target - parent.pivots];
    }
  };

  OTH_HD Block block(int matrix) const {
    const int i = tree.first + matrix;
    const Front& front = tree.fronts[i];
    return {vectors.count,     front.rim,          tree.targets + tree.links[i].targets,
            front.first_value, tree.fronts[i / 2], vectors};
  }
};

}  // namespace oth::kernels
