#pragma once

#include "blas/launch.hpp"
#include "operators/materials.hpp"
#include "operators/stencil_kernels.hpp"

namespace oth {

/// For a field with this layout, at the grid's Floquet phases.
kernels::RowFrame frame_of(const Grid& grid, const FieldLayout& layout);

/// A grid's widths in a device's memory.
class DeviceWidths {
 public:
  DeviceWidths(const Device& device, const Grid& grid);
  const kernels::GridWidths& view() const { return view_; }

 private:
  std::array<Vector, 6> storage_;
  kernels::GridWidths view_{};
};

/// The rows of B for some faces or some cells. A rank holds those whose lowest corner lies in its slab.
class StencilRows {
 public:
  /// As in kernels::ReadRows.
  struct Reading {
    kernels::RowFactor of_values;
    const Complex* values = nullptr;
    kernels::RowFactor of_field;
    const Complex* field = nullptr;
    kernels::EdgeMask mask;
  };

  StencilRows() = default;
  /// Collective.
  template <class Finder>
  StencilRows(const Device& device, const Slabs& slabs, const Finder& finder) : taps_(Finder::taps) {
    const Box box = slabs.layout().box;
    const Columns stretches{Index{kernels::stretches_in_line(box)} * box.size(1) * box.size(2),
                            kernels::searched_sites};
    Buffer<Index> starts(device, stretches.count + 1);
    for_each(device, stretches, kernels::CollectRows<Finder>{finder, box, starts.data(), nullptr, nullptr});
    allocate(slabs, starts);
    if (size() == 0) return;
    for_each(device, stretches,
             kernels::CollectRows<Finder>{finder, box, starts.data(), rows_.data(), weights_.data()});
  }

  /// On this rank, and on all.
  Index size() const { return rows_.size(); }
  Index total() const { return plane_starts_.empty() ? 0 : plane_starts_.back(); }
  /// For the rows of all ranks.
  double bytes() const { return 1.0 * total() * (sizeof(kernels::StencilRow) + taps_ * sizeof(Complex)); }
  kernels::RowList list() const { return {rows_.data(), weights_.data(), taps_}; }
  const Buffer<kernels::StencilRow>& rows() const { return rows_; }
  const Vector& weights() const { return weights_; }

  /// Collective. Moves the rows from the grid's slabs to those of a box that holds them all.
  void recut(const Slabs& grid, const Slabs& box);

  /// The field's upper ghost plane must be up to date.
  void read(const kernels::RowFrame& frame, const Reading& reading, Complex* out) const;
  /// field += factor B^T values, which may add to the upper ghost plane.
  void spread(const kernels::RowFrame& frame, double factor, const Complex* values, Complex* field) const;
  /// Collective. The same, and hands that plane to its owner.
  void spread(const Slabs& slabs, const kernels::RowFrame& frame, double factor, const Complex* values,
              Vector& field, Index offset = 0) const;

 private:
  /// Turns the counts of the stretches into their starts.
  void allocate(const Slabs& slabs, Buffer<Index>& starts);

  int taps_ = 0;
  Buffer<kernels::StencilRow> rows_;
  Vector weights_;
  /// The rows of all ranks below each plane of the grid, and then their total.
  std::vector<Index> plane_starts_;
};

/// Collective. The cells whose edges the system's interfaces couple, on the grid's slabs.
StencilRows interface_rows(const Device& device, const System& system);

}  // namespace oth
