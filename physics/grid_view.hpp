#pragma once

#include <vector>

#include "raster/slab.hpp"

namespace oth::model {

/// One axis for kernels. The tables may be read one place beyond the stored sites.
struct AxisView {
  const Complex* widths;
  const Complex* dual_widths;
  const Complex* root_widths;
  const Complex* root_dual_widths;
  int first;
  int end;
  bool periodic;
  Complex phase;
};

/// Where a value is stored, and the Floquet factor that takes it to the place that was asked for.
struct Stored {
  bool exists = false;
  /// Negative in the lower ghost plane.
  Index index = 0;
  Complex phase = 1;
  Point3 at{};
};

/// The grid and this rank's slab of it for kernels, in the user's axes.
struct GridView {
  Addressing index;
  Planes planes;
  std::array<AxisView, 3> axes;
  /// The user's axis for each of the solver's.
  Point3 order;

  OTH_HD Point3 user_site(const Site& site) const {
    Point3 at{};
    for (int rank = 0; rank < 3; ++rank) at[order[rank]] = site.at[rank] + axes[order[rank]].first;
    at[planes.axis] = site.at[2] + planes.first;
    return at;
  }

  /// The place must lie within a plane of an owned one.
  OTH_HD Stored locate(int component, Point3 at) const {
    Stored found;
    for (int a = 0; a < 3; ++a) {
      const AxisView& axis = axes[a];
      while (at[a] < axis.first || at[a] >= axis.end) {
        if (!axis.periodic) return found;
        found.phase *= at[a] < 0 ? conj(axis.phase) : axis.phase;
        at[a] += at[a] < 0 ? axis.end : -axis.end;
      }
    }
    found.exists = true;
    found.at = at;
    at[planes.axis] = planes.in_memory(at[planes.axis]);
    found.index = index(component, at);
    return found;
  }

  OTH_HD bool past_cells(int a, const Point3& at) const {
    return !axes[a].periodic && at[a] + 1 >= axes[a].end;
  }

  /// u / E.
  OTH_HD Complex edge_scale(int component, const Point3& at) const {
    const int a = (component + 1) % 3;
    const int b = (component + 2) % 3;
    return axes[component].root_widths[at[component]] * axes[a].root_dual_widths[at[a]] *
           axes[b].root_dual_widths[at[b]];
  }
};

/// Gathers small tables for one upload. `add` returns the place of a table's entry number `origin`.
class TablePack {
 public:
  Index add(const std::vector<Complex>& table, int origin = 0) {
    values_.insert(values_.end(), table.begin(), table.end());
    return std::ssize(values_) - std::ssize(table) + origin;
  }
  Vector upload(const Device& device) const { return {device, values_}; }

 private:
  std::vector<Complex> values_;
};

/// A grid's tables in a device's memory.
class DeviceGrid {
 public:
  DeviceGrid(const Device& device, const Mesh& mesh, const Slab& slab, const Grid& grid);
  const GridView& view() const { return view_; }

 private:
  Vector storage_;
  GridView view_{};
};

}  // namespace oth::model
