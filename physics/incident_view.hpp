#pragma once

#include "physics/grid_view.hpp"

namespace oth::model {

/// The incident field for kernels: a profile across the layers, times one factor for each axis.
/// Tables of two are by cell, then by node, and may be read one place beyond the stored sites.
struct IncidentView {
  int axis;
  std::array<std::array<const Complex*, 2>, 3> factors;
  std::array<const Complex*, 3> e_profile;
  std::array<const Complex*, 3> h_profile;
  std::array<const Complex*, 2> eps_profile;
  std::array<const Complex*, 2> mu_profile;
  /// The node at which metal stops the wave, or one outside the grid, and the curl of H there.
  int floor;
  std::array<Complex, 3> floor_curl;

  OTH_HD Complex factor(int component, const Point3& at, bool face) const {
    return factors[0][(component == 0) == face][at[0]] * factors[1][(component == 1) == face][at[1]] *
           factors[2][(component == 2) == face][at[2]];
  }
  OTH_HD Complex e(int component, const Point3& at) const {
    return e_profile[component][at[axis]] * factor(component, at, false);
  }
  OTH_HD Complex h(int component, const Point3& at) const {
    return h_profile[component][at[axis]] * factor(component, at, true);
  }
  /// Of the layers, on an edge and on a face.
  OTH_HD Complex eps(int component, const Point3& at) const {
    return eps_profile[component != axis][at[axis]];
  }
  OTH_HD Complex mu(int component, const Point3& at) const { return mu_profile[component == axis][at[axis]]; }
};

}  // namespace oth::model
