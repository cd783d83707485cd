#pragma once

#include <array>

#include "blas/complex.hpp"

namespace oth {

using Point3 = std::array<int, 3>;

/// A 3-D index space, with x running fastest and rows packed. Planes are `plane_stride` elements apart.
struct Lattice {
  Point3 extent{};
  Index plane_stride = 0;
  /// The planes below this one are left out.
  int first_plane = 0;

  OTH_HD int planes() const { return extent[2] - first_plane; }
  OTH_HD Index sites() const { return Index{extent[0]} * extent[1] * planes(); }
  Lattice between(int low, int high) const { return {{extent[0], extent[1], high}, plane_stride, low}; }
};

/// A count of points that each loop over `length` elements, which a kernel's `bytes` then refers to.
struct Columns {
  Index count;
  Index length;
};

/// What a lattice kernel knows of its point.
struct Site {
  Point3 at;
  Index index;
  /// Offsets from `index` to the neighbours. They wrap round along x and y, and reach ghost planes along z.
  Point3 next;
  Point3 previous;
};

OTH_HD Site make_site(const Lattice& lattice, int x, int y, int z) {
  const int nx = lattice.extent[0];
  const int ny = lattice.extent[1];
  const int plane = static_cast<int>(lattice.plane_stride);
  return {{x, y, z},
          z * lattice.plane_stride + y * nx + x,
          {x + 1 < nx ? 1 : -x, y + 1 < ny ? nx : -y * nx, plane},
          {x > 0 ? -1 : nx - 1, y > 0 ? -nx : (ny - 1) * nx, -plane}};
}

}  // namespace oth
