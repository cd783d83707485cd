#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "blas/real_tridiagonal.hpp"
#include "wires/images.hpp"

namespace oth::model::wires {

/// In place of an edge's axis: the site is a node.
inline constexpr int on_node = 3;

/// The short-range part of the mesh's own static Green function, for charges on nodes and currents on edges.
///
/// The Laplacian of a graded mesh is a sum of one matrix for each axis. So its inverse is the integral over
/// time of a product of three heat kernels, and stopping at the time range^2 leaves out what
/// `short_range_potential` leaves out.
class LatticeGreen {
 public:
  /// For sites within the `nodes`, which may reach past a periodic end. `mesh` must outlive it.
  LatticeGreen(const Mesh& mesh, const Box& nodes, double range);

  /// Sets the mirrors of the values that follow. The sites must lie between them.
  void reflect_in(const Mirrors& mirrors);
  /// In 1/m, between two sites of one kind.
  double operator()(const Edge& a, const Edge& b);

 private:
  /// Diffusion along one axis, among its nodes or its cells.
  struct Heat {
    int first = 0;
    std::vector<double> root_widths;
    RealEigenPairs modes;
    /// By mode and time.
    std::vector<double> decays;
    /// By pair of sites, and time.
    std::unordered_map<Index, std::vector<double>> known;
  };

  std::array<Heat, 2> heat_along(int axis, const MirrorPair& mirrors) const;
  const std::vector<double>& between(Heat& heat, int i, int j) const;

  const Mesh& mesh_;
  /// The nodes at which an axis without a mirror is cut off.
  std::array<std::array<int, 2>, 3> window_{};
  std::vector<double> times_;
  std::vector<double> weights_;
  std::map<std::pair<int, MirrorPair>, std::array<Heat, 2>> heats_;
  /// By axis: for nodes, then for cells.
  std::array<std::array<Heat, 2>*, 3> chosen_{};
};

}  // namespace oth::model::wires
