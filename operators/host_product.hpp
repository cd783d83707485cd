#pragma once

#include "blas/complex_pair.hpp"
#include "blas/host_launch.hpp"
#include "operators/product_kernels.hpp"

// The matrix-free product on a CPU, which is bound by instructions. A thread works out each face once, keeps
// those of a few rows in its cache, and takes `count` sites along x at a time.

namespace oth::host {

/// The entries of a difference for the sites in hand. Along y and z they are the same all through a row.
template <int count>
struct PairEntries {
  const Complex* along_x;
  PairFactor constant;
  bool varies;
  OTH_HD PairFactor operator[](int i) const {
    return varies ? PairFactor::of(ComplexPair::load<count>(along_x + i)) : constant;
  }
};

template <int count>
struct PairDifference {
  PairEntries<count> here, ahead, behind;
};

template <int count>
OTH_HD BasicCurl<PairDifference<count>> pair_curl(const Curl& curl, const Site& site) {
  const auto along = [&](int axis) __attribute__((always_inline)) {
    const auto entries = [&](const Complex* values) __attribute__((always_inline)) {
      const Complex& value = values[site.at[axis]];
      return PairEntries<count>{values, PairFactor::of(ComplexPair::of(value, value)), axis == 0};
    };
    return PairDifference<count>{entries(curl.d[axis].here), entries(curl.d[axis].ahead),
                                 entries(curl.d[axis].behind)};
  };
  return {{along(0), along(1), along(2)}, curl.component_stride};
}

template <int count>
struct PairField {
  const Complex* values;
  OTH_HD ComplexPair operator()(Index i) const { return ComplexPair::load<count>(values + i); }
};

template <int count>
OTH_HD PairFactor look_up(const Complex* table, const MaterialId* ids) {
  return PairFactor::of(ComplexPair::of(table[ids[0]], table[ids[count - 1]]));
}

/// One row of the product, in two steps.
template <class Weigh, bool projected>
struct ProductRow {
  kernels::Product<kernels::ComputedRows<Weigh>, projected> product;
  Complex* faces;
  /// From an index in the field to one in `faces`, and from there to the plane below.
  Index shift;
  int to_plane_below;
  FourDoubles straight{}, crossed{}, squares{};

  template <int count>
  OTH_HD void store_faces(const BasicCurl<PairDifference<count>>& curl, const Site& site) const {
    const PairField<count> u{product.in};
    std::array values{curl.template face<0>(site, u), curl.template face<1>(site, u),
                      curl.template face<2>(site, u)};
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      const Index face = curl.index(site, c);
      if constexpr (!std::is_same_v<Weigh, Unweighted>) {
        values[c] = look_up<count>(product.rows.weigh.table, product.rows.weigh.faces + face) * values[c];
      }
      values[c].template store<count>(faces + face + shift);
    }
  }

  template <int count>
  OTH_HD void store_edges(const BasicCurl<PairDifference<count>>& curl, const Site& site) {
    const Site stored{
        site.at, site.index + shift, site.next, {site.previous[0], site.previous[1], to_plane_below}};
    const auto waves = curl.transposed(stored, PairField<count>{faces});
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      const Index edge = curl.index(site, c);
      const MaterialId* ids = product.edges + edge;
      ComplexPair value = multiply_add(look_up<count>(product.rows.mass, ids),
                                       ComplexPair::load<count>(product.in + edge), waves[c]);
      if (ids[0] == fixed_edge) [[unlikely]]
        value.parts = __builtin_shufflevector(FourDoubles{}, value.parts, 0, 1, 6, 7);
      if (ids[count - 1] == fixed_edge) [[unlikely]]
        value.parts = __builtin_shufflevector(value.parts, FourDoubles{}, 0, 1, 6, 7);
      if constexpr (projected) {
        const ComplexPair partner = ComplexPair::load<count>(product.onto.partner + edge);
        straight += partner.parts * value.parts;
        crossed += partner.swapped().parts * value.parts;
        squares += value.parts * value.parts;
      }
      value.template store<count>(product.out + edge);
    }
  }

  OTH_HD Terms<DotAndNorm> sums() const {
    const double sign = product.onto.imaginary_sign;
    return {straight[0] + straight[2] - sign * (straight[1] + straight[3]),
            sign * (crossed[0] + crossed[2]) + crossed[1] + crossed[3],
            squares[0] + squares[1] + squares[2] + squares[3]};
  }
};

/// Takes the inner sites of a row in pairs. The ends wrap round, so they go singly.
template <bool edges, class Row>
OTH_VECTORISED Terms<DotAndNorm> run_pairs(const Row& shared, const Lattice& lattice, int y, int z) {
  Row row = shared;  // A local copy cannot alias the arrays.
  const auto step = [&](const auto& curl, const Site& site) __attribute__((always_inline)) {
    edges ? row.store_edges(curl, site) : row.store_faces(curl, site);
  };
  const int nx = lattice.extent[0];
  const Site origin = make_site(lattice, 0, y, z);
  const auto pairs = pair_curl<2>(row.product.rows.curl, origin);
  int x = 1;
  for (; x + 2 < nx; x += 2) {
    step(pairs, {{x, y, z},
                 origin.index + x,
                 {1, origin.next[1], origin.next[2]},
                 {-1, origin.previous[1], origin.previous[2]}});
  }
  const auto singles = pair_curl<1>(row.product.rows.curl, origin);
  for (; x <= nx; ++x) step(singles, make_site(lattice, x % nx, y, z));
  return row.sums();
}

}  // namespace oth::host

namespace oth::kernels {

/// The launcher finds this by the kernel's namespace.
template <class Weigh, bool projected, class Sum>
void run_on_host(const Lattice& lattice, const Product<ComputedRows<Weigh>, projected>& product, Sum* sum) {
  constexpr int strip = 16;
  constexpr int column = 16;
  const int ny = lattice.extent[1];
  const int nz = lattice.extent[2];
  const int columns = (lattice.planes() + column - 1) / column;
  const int plane = static_cast<int>(lattice.plane_stride);
  const auto task = [&](Index i) {
    // Two planes of faces, used in turn. Only the strip's rows are touched.
    thread_local std::vector<Complex> faces;
    faces.resize(std::max<std::size_t>(faces.size(), 2 * lattice.plane_stride));
    const int first_y = static_cast<int>(i / columns) * strip;
    const int first_z = lattice.first_plane + static_cast<int>(i % columns) * column;
    Terms<DotAndNorm> total{};
    for (int z = first_z - 1; z < std::min(first_z + column, nz); ++z) {
      const bool upper = z % 2 != 0;
      const host::ProductRow<Weigh, projected> row{
          product, faces.data(), ((upper ? 1 : 0) - z) * lattice.plane_stride, upper ? -plane : plane};
      host::run_pairs<false>(row, lattice, (first_y + ny - 1) % ny, z);
      for (int y = first_y; y < std::min(first_y + strip, ny); ++y) {
        host::run_pairs<false>(row, lattice, y, z);
        if (z >= first_z) host::add_to(total, host::run_pairs<true>(row, lattice, y, z));
      }
    }
    return total;
  };
  host::run_tasks(Index{(ny + strip - 1) / strip} * columns, lattice.sites() * product.bytes, task, sum);
}

}  // namespace oth::kernels
