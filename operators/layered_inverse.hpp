#pragma once

#include <future>
#include <optional>

#include "operators/layers.hpp"
#include "operators/modes.hpp"
#include "operators/slab_joins.hpp"

namespace oth {

/// The transforms along x and y in a device's memory, laid out as the matrix products read them.
class ModalBasis {
 public:
  ModalBasis(const Device& device, const Grid& grid, const PlaneModes& modes);
  /// Waits for the modes only when they are first needed, and then throws what finding them threw.
  ModalBasis(Device device, Grid grid, std::shared_future<PlaneModes> modes);

  const Device& device() const { return device_; }
  const Grid& grid() const { return grid_; }
  int modes(int axis) const { return static_cast<int>(along(axis).values.size()); }
  const Complex* values(int axis) const { return along(axis).values.data(); }

  /// For a field component. Along y these are as in `Transform`; along x they are transposed.
  const Complex* forward(int axis, int component) const {
    return along(axis).forward[axis == component].data();
  }
  const Complex* backward(int axis, int component) const {
    return along(axis).backward[axis == component].data();
  }

  /// The basis at the opposite Floquet phase, made collectively on first use. Without a phase it is this one.
  const ModalBasis& transposed() const;

 private:
  struct Tables {
    Vector values;
    std::array<Vector, 2> forward, backward;
  };

  void upload(const PlaneModes& modes) const;
  const Tables& along(int axis) const;

  Device device_;
  Grid grid_;
  mutable std::shared_future<PlaneModes> awaited_;
  mutable std::array<Tables, 2> tables_;
  mutable std::unique_ptr<ModalBasis> transposed_;
};

/// The values on a box of sites, in this rank's slab of a field that may be larger.
template <class T>
struct FieldPart {
  T* data;
  FieldLayout layout;
  Box box;
};

/// Of the transforms from a box to the modes of a grid and back, for all three components.
inline double transform_flops(const Box& grid, const Box& box) {
  return 6 * 8.0 * box.size(2) * box.size(1) * grid.size(0) * (box.size(0) + grid.size(1));
}

/// The exact inverse G of the operator for a layered medium, between parts of a window of planes.
/// The z axis must not be periodic. The basis must outlive it. Its calls are collective.
class LayeredInverse {
 public:
  /// The fields that it is applied to must be cut at the same planes as the window.
  LayeredInverse(const ModalBasis& basis, const Layers& layers, double wavenumber, Slabs window);

  /// out = G in, for a source that is zero outside `in.box`. The two may be the same field.
  void apply(const FieldPart<const Complex>& in, const FieldPart<Complex>& out) const;

  /// The same within boxes that share out the window's planes, which may be far smaller than one round them
  /// all.
  void apply(const Complex* in, Complex* out, const FieldLayout& layout, std::span<const Box> tiers) const;

  /// Finds the modal field of a source that is 1 in every mode, on one component and plane.
  void respond_to_plane(int component, int plane) const;
  /// That field for one component, as [y mode][plane of this rank's slab of the window][x mode].
  const Complex* modal(int component) const { return modal_[component].data(); }

 private:
  void to_modes(const FieldPart<const Complex>& in, int component) const;
  void from_modes(const FieldPart<Complex>& out, int component) const;
  void solve_columns(int source_low, int source_high, int target_low) const;
  kernels::ColumnSweeps sweeps(int source_low, int source_high) const;
  Index mode_count() const { return Index{basis_.modes(0)} * basis_.modes(1); }
  Index window_row() const { return Index{columns_.high - columns_.low} * basis_.modes(0); }

  const ModalBasis& basis_;
  double wavenumber_;
  Slabs window_;
  Buffer<kernels::PlaneCoefficients> planes_;
  Vector te_pivots_;
  Vector tm_pivots_;
  mutable std::array<Vector, 3> modal_;
  /// Holds a component between its two transforms, and a fourth array during the sweeps.
  mutable Vector scratch_;
  kernels::ModalColumns columns_{};
  /// Empty on one rank.
  mutable std::optional<SlabJoins> joins_;
};

}  // namespace oth
