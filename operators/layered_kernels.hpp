#pragma once

#include "blas/kernel.hpp"

// After the transforms along x and y, each pair of modes with values (sx, sy) and kt^2 = sx^2 + sy^2 leaves
// two tridiagonal systems along z. With a and t the field along and across (sx, sy), e = Ez and nu = 1/mu:
//   TE, on nodes:  (Dz^T nu_t Dz + kt^2 nu_z - k^2 eps_t) t = f_t
//   TM, on cells:  (Dz Dz^T / eps_t + kt^2 / eps_z - k^2 mu_t) w = Dz f_a / eps_t - kt f_z / eps_z
//   then           a = (Dz^T w - f_a) / (k^2 eps_t)  and  e = -(f_z + kt w) / (k^2 eps_z).
// A metal plane has 1/eps = 0.

namespace oth::kernels {

/// Row z of a tridiagonal system. Its diagonal is `diagonal` + kt^2 `weight`.
struct TridiagonalRow {
  Complex diagonal;
  Complex weight;
  /// The coupling to row z - 1.
  Complex below;
  /// Without an unknown a row has no pivot.
  bool present;
};

struct PlaneCoefficients {
  TridiagonalRow te;
  TridiagonalRow tm;
  /// The entries of Dz^T in row z.
  Complex here, behind;
  Complex inverse_eps_t, inverse_eps_z;
};

/// What the kernels share. Modal arrays are laid out [y mode][plane][x mode].
struct ModalColumns {
  /// Entries -1 to `all_planes` may be read.
  const PlaneCoefficients* planes;
  int all_planes;
  /// This rank's part of the window of planes that is solved for, and the end of the whole window.
  int low, high, window_high;
  int x_modes;
  const Complex* x_values;
  const Complex* y_values;
  /// Inverse pivots. Entry z of the second is that of the cell below node z, so it has one plane more.
  Complex* te_pivots;
  Complex* tm_pivots;

  /// The index that plane 0 would have for a mode, in an array with `extra` planes above the window.
  OTH_HD Index origin(Index mode, int extra = 0) const {
    return (mode / x_modes * (high - low + extra) - low) * x_modes + mode % x_modes;
  }
  OTH_HD bool holds_top() const { return high == window_high && low < high; }
  OTH_HD Complex sx(Index mode) const { return x_values[mode % x_modes]; }
  OTH_HD Complex sy(Index mode) const { return y_values[mode / x_modes]; }
};

/// Eliminates each system from both ends up to the window, so that later sweeps cover the window alone.
struct FactorColumns {
  static constexpr const char* name = "FactorColumns";
  static constexpr int bytes = 2 * sizeof(Complex);
  ModalColumns c;

  OTH_HD void operator()(Index mode) const {
    const Complex kt2 = c.sx(mode) * c.sx(mode) + c.sy(mode) * c.sy(mode);
    factor<&PlaneCoefficients::te>(kt2, c.low, c.te_pivots, c.origin(mode));
    factor<&PlaneCoefficients::tm>(kt2, c.low - 1, c.tm_pivots, c.origin(mode, 1) + c.x_modes);
  }

 private:
  OTH_HD static Complex inverse_pivot(const TridiagonalRow& row, Complex kt2, Complex eliminated) {
    if (!row.present) return {};
    const Complex pivot = multiply_add(kt2, row.weight, row.diagonal) - eliminated;
    // An exact resonance of a part of the column must not spread infinities.
    return 1 / (pivot == 0 ? 1e-16 * (row.diagonal + row.below) + 1e-100 : pivot);
  }

  template <TridiagonalRow PlaneCoefficients::* system>
  OTH_HD void factor(Complex kt2, int first, Complex* pivots, Index origin) const {
    Complex from_above;
    for (int z = c.all_planes - 1; c.holds_top() && z >= c.high; --z) {
      const TridiagonalRow& row = c.planes[z].*system;
      from_above = row.below * row.below * inverse_pivot(row, kt2, from_above);
    }
    Complex inverse;
    for (int z = -1; z < c.high; ++z) {
      const TridiagonalRow& row = c.planes[z].*system;
      inverse = inverse_pivot(row, kt2, row.below * row.below * inverse + (z + 1 == c.high ? from_above : 0));
      if (z >= first) pivots[origin + Index{z} * c.x_modes] = inverse;
    }
  }
};

struct FillModalPlane {
  static constexpr const char* name = "FillModalPlane";
  static constexpr int bytes = sizeof(Complex);
  Complex* plane;
  int x_modes;
  Index row_stride;
  double value;
  OTH_HD void operator()(Index mode) const { plane[mode / x_modes * row_stride + mode % x_modes] = value; }
};

/// A value for each of the two systems.
struct ModePair {
  Complex te, tm;
};

/// What the upward and the downward sweep of one mode carry across the end of a slab.
struct Carries {
  ModePair up, down;
};

/// What the kernels that sweep along z share. One thread takes one mode.
struct ColumnSweeps {
  ModalColumns c;
  /// The source is zero, and is not read, outside these planes.
  int source_low, source_high;
  Complex* x;
  Complex* y;
  Complex* z;
  Complex* scratch;
  /// Whether the modes are so few that a GPU waits for each plane, unless it is in the caches.
  bool prefetches;

 protected:
  /// There are too few modes to hide the memory's latency, so each thread loads some planes ahead.
  static constexpr int depth = 2;
  static constexpr int prefetch_depth = 6;

  struct Column {
    Index origin, tm_origin;
    Complex kt, cosine, sine;
  };
  struct Loaded {
    Complex x, y, z, scratch, te_pivot, tm_pivot;
  };

  OTH_HD Complex source(const Complex* values, Index i, int plane) const {
    return plane >= source_low && plane < source_high ? values[i] : Complex{};
  }

  template <bool ascending>
  OTH_HD Loaded load(const Column& column, int plane) const {
    if (plane < c.low || plane >= c.high) return {};
    const Index i = column.origin + Index{plane} * c.x_modes;
    return {ascending ? source(x, i, plane) : x[i],
            ascending ? source(y, i, plane) : y[i],
            source(z, i, plane),
            ascending ? Complex{} : scratch[i],
            c.te_pivots[i],
            c.tm_pivots[column.tm_origin + Index{plane} * c.x_modes]};
  }

  OTH_HD void prefetch_plane(const Column& column, int plane) const {
    if (plane < c.low || plane >= c.high) return;
    prefetch_whole(c.planes[plane]);
    const Index i = column.origin + Index{plane} * c.x_modes;
    for (const Complex* values : {x, y, z, scratch, c.te_pivots}) prefetch(values + i);
    prefetch(c.tm_pivots + column.tm_origin + Index{plane} * c.x_modes);
  }

  /// Calls `step(plane, loaded)` for `count` planes from `first`.
  template <bool ascending, class Step>
  OTH_HD void sweep(const Column& column, int first, int count, const Step& step) const {
    constexpr int direction = ascending ? 1 : -1;
    Loaded ahead[depth];
    for (int i = 0; i < depth; ++i) ahead[i] = load<ascending>(column, first + i * direction);
    for (int done = 0; done < count; done += depth) {
      OTH_UNROLL
      for (int i = 0; i < depth; ++i) {
        const int plane = first + (done + i) * direction;
        const Loaded loaded = ahead[i];
        ahead[i] = load<ascending>(column, plane + depth * direction);
        if (prefetches) prefetch_plane(column, plane + prefetch_depth * direction);
        if (done + i < count) step(plane, loaded);
      }
    }
  }

  OTH_HD Column column_of(Index mode) const {
    const Complex kt = square_root(c.sx(mode) * c.sx(mode) + c.sy(mode) * c.sy(mode));
    return {c.origin(mode), c.origin(mode, 1), kt, kt == 0 ? 1 : c.sx(mode) / kt,
            kt == 0 ? 0 : c.sy(mode) / kt};
  }

  /// Eliminates upwards from `carry`, and returns what goes on to the slab above. For each plane it calls
  /// `use(plane, loaded, f_a / eps_t, the eliminated sources)`.
  template <class Use>
  OTH_HD ModePair ascend(const Column& column, ModePair carry, const Use& use) const {
    sweep<true>(column, c.low, c.high - c.low, [&](int plane, const Loaded& f) {
      const PlaneCoefficients& p = c.planes[plane];
      const Complex along = p.inverse_eps_t * multiply_add(column.cosine, f.x, column.sine * f.y);
      const Complex across = multiply_add(column.cosine, f.y, -column.sine * f.x);
      carry.te = multiply_add(-p.te.below, carry.te, across) * f.te_pivot;
      const Complex tm = multiply_add(p.behind, along, carry.tm) * f.tm_pivot;
      carry.tm =
          multiply_add(-p.tm.below, tm, multiply_add(p.here, along, -column.kt * p.inverse_eps_z * f.z));
      use(plane, f, along, ModePair{carry.te, tm});
    });
    return carry;
  }

  /// w in the top cell of the window, where the sweeps turn round.
  OTH_HD Complex turn(const Column& column, const ModePair& carry) const {
    return carry.tm * c.tm_pivots[column.tm_origin + Index{c.high} * c.x_modes];
  }
};

/// What would leave a slab if `inflow` entered both systems from below, and nothing from above. The downward
/// sweep is linear, so its end is summed on the way up and no array is written.
struct FindOutflow : ColumnSweeps {
  static constexpr const char* name = "FindOutflow";
  static constexpr int bytes = 5 * sizeof(Complex);
  double inflow;
  Carries* outflow;

  OTH_HD void operator()(Index mode) const {
    const Column column = column_of(mode);
    ModePair down;
    ModePair reach{1, 1};
    const ModePair up = ascend(column, {inflow, inflow},
                               [&](int plane, const Loaded& f, Complex, const ModePair& eliminated) {
                                 const PlaneCoefficients& p = c.planes[plane];
                                 const Complex te_reach = reach.te * p.te.below;
                                 down = {multiply_add(te_reach, eliminated.te, down.te),
                                         multiply_add(reach.tm, eliminated.tm, down.tm)};
                                 reach = {-te_reach * f.te_pivot, -reach.tm * f.tm_pivot * p.tm.below};
                               });
    if (c.holds_top()) down.tm = multiply_add(reach.tm, turn(column, up), down.tm);
    outflow[mode] = {up, down};
  }
};

/// Turns the outflow of each slab's own source into its inflow. A link's `up` is the share of a carry that
/// passes through the slab, either way, and its `down` the share that comes back.
struct FollowChains {
  static constexpr const char* name = "FollowChains";
  static constexpr int bytes = 4 * sizeof(Carries);
  int slabs;
  Index modes;
  const Carries* links;
  Carries* chains;

  OTH_HD void operator()(Index mode) const {
    ModePair carry;
    for (Index i = mode; i < slabs * modes; i += modes) {
      const Carries own = chains[i];
      chains[i] = {carry, pass(links[i].down, carry, own.down)};
      carry = pass(links[i].up, carry, own.up);
    }
    carry = {};
    for (Index i = mode + (slabs - 1) * modes; i >= 0; i -= modes) {
      const ModePair own = chains[i].down;
      chains[i].down = carry;
      carry = pass(links[i].up, carry, own);
    }
  }

 private:
  OTH_HD static ModePair pass(const ModePair& share, const ModePair& carry, const ModePair& added) {
    return {multiply_add(share.te, carry.te, added.te), multiply_add(share.tm, carry.tm, added.tm)};
  }
};

/// Replaces the modal source by the modal field, up the slab and down again.
struct SolveColumns : ColumnSweeps {
  static constexpr const char* name = "SolveColumns";
  static constexpr int bytes = 17 * sizeof(Complex);
  double inverse_k2;
  /// Below this plane nothing is wanted.
  int target_low;
  /// From the other slabs; null if there are none.
  const Carries* inflow;

  OTH_HD void operator()(Index mode) const {
    const Column column = column_of(mode);
    const ModePair up = ascend(column, inflow != nullptr ? inflow[mode].up : ModePair{},
                               [&](int plane, const Loaded&, Complex along, const ModePair& eliminated) {
                                 const Index i = column.origin + Index{plane} * c.x_modes;
                                 x[i] = along;
                                 y[i] = eliminated.te;
                                 scratch[i] = eliminated.tm;
                               });
    descend(column, inflow == nullptr || c.holds_top() ? ModePair{{}, turn(column, up)} : inflow[mode].down);
  }

 private:
  OTH_HD void descend(const Column& column, const ModePair& carry) const {
    Complex from_above = carry.te;
    Complex w = carry.tm;
    sweep<false>(column, c.high - 1, c.high - target_low, [&](int plane, const Loaded& f) {
      const PlaneCoefficients& p = c.planes[plane];
      const Complex w_below = multiply_add(-f.tm_pivot * p.tm.below, w, f.scratch);
      const Complex across = multiply_add(-f.te_pivot, from_above, f.y);
      const Complex along =
          inverse_k2 * multiply_add(p.inverse_eps_t, multiply_add(p.here, w, p.behind * w_below), -f.x);
      const Index i = column.origin + Index{plane} * c.x_modes;
      x[i] = multiply_add(column.cosine, along, -column.sine * across);
      y[i] = multiply_add(column.sine, along, column.cosine * across);
      z[i] = -inverse_k2 * p.inverse_eps_z * multiply_add(column.kt, w, f.z);
      from_above = p.te.below * across;
      w = w_below;
    });
  }
};

}  // namespace oth::kernels
