#pragma once

#include <memory>

#include "blas/dense.hpp"
#include "operators/grid.hpp"

namespace oth {

/// Takes values on one kind of point along an axis, nodes or cells, to modes and back. Points that carry no
/// unknown, and modes that this kind of point lacks, have zeros.
struct Transform {
  /// Modes by sites.
  HostMatrix forward;
  /// Sites by modes.
  HostMatrix backward;
};

/// The bases in which an axis's difference is diagonal: D = cells.backward diag(values) nodes.forward, and
/// D^T = nodes.backward diag(values) cells.forward.
struct AxisModes {
  std::vector<Complex> values;
  Transform nodes;
  Transform cells;
};

/// Throws SingularMatrix if the axis has no basis of modes.
AxisModes make_modes(const Axis& axis);

/// The modes along x and y. Equal axes share theirs.
using PlaneModes = std::array<std::shared_ptr<const AxisModes>, 2>;
/// Collective. All ranks get those of the first, as LAPACK on another processor may order or scale them
/// otherwise.
PlaneModes make_plane_modes(const Grid& grid, const Ranks& ranks = {});

}  // namespace oth
