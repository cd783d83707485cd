#pragma once

#include <array>
#include <vector>

#include "operators/grid.hpp"
#include "operators/slabs.hpp"

namespace oth {

/// The scaled node-to-cell difference D = H^-1/2 (difference) G^-1/2 along one axis, one entry per site:
///   (D u)[i]   = here[i] u[i] + ahead[i] u[i + 1]
///   (D^T w)[i] = here[i] w[i] + behind[i] w[i - 1]
/// A Floquet phase is part of the entries that wrap round, which are zero on other axes.
struct Difference {
  std::vector<Complex> here;
  std::vector<Complex> ahead;
  std::vector<Complex> behind;
};

Difference make_difference(const Axis& axis);

/// A Difference in device memory. Entry -1 may be read: it repeats the last.
struct DifferenceView {
  const Complex* here;
  const Complex* ahead;
  const Complex* behind;
};

/// The three differences of a grid, on a device, indexed from the corner of this rank's slab.
class Differences {
 public:
  /// Fields are taken to be zero outside the slabs' whole box.
  Differences(const Device& device, const Grid& grid, const Slabs& slabs);

  const std::array<DifferenceView, 3>& views() const { return views_; }

 private:
  Vector storage_;
  std::array<DifferenceView, 3> views_{};
};

}  // namespace oth
