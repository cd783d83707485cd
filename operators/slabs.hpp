#pragma once

#include "blas/exchange.hpp"
#include "operators/layout.hpp"

namespace oth {

/// A box of sites, cut along z into one slab for each rank, the first rank lowest. A slab may be empty.
class Slabs {
 public:
  Slabs() = default;
  /// As even as can be. If `periodic`, the top plane is the neighbour of the bottom one.
  Slabs(const Ranks& ranks, const Box& whole, bool periodic = false);

  const Ranks& ranks() const { return ranks_; }
  const Box& whole() const { return whole_; }
  const Shares& planes() const { return planes_; }
  int owner(int plane) const;

  /// This rank's part of a box that lies within the whole.
  Box share_of(Box box) const;
  /// Of this rank's slab.
  FieldLayout layout() const { return {share_of(whole_)}; }
  /// A box within the whole, cut at the same planes.
  Slabs restricted_to(const Box& box) const;

  /// This rank's slab of a zeroed field. Sums over it run over all ranks.
  template <class T = Complex>
  Buffer<T> allocate(const Device& device) const {
    return layout().allocate<T>(device.among(ranks_));
  }

  /// The messages that bring a field's ghost planes up to date. Those beyond an end are left alone.
  template <class T>
  Exchange ghost_exchange(const Device& device, const T* field) const {
    // Ghosts are a cache of the field, not part of its value.
    return ghost_messages(device, const_cast<T*>(field), sizeof(T), Ghosts::both);
  }

  /// Collective. Stencils need this before they read a field.
  template <class T>
  void exchange_ghosts(const Buffer<T>& field) const {
    ghost_exchange(field.device(), field.data()).run();
  }

  /// For an array that has a ghost plane below it alone.
  void exchange_lower_ghost(const Device& device, Complex* field) const {
    ghost_messages(device, field, sizeof(Complex), Ghosts::lower).run();
  }

  /// Whether any ghost plane stands for a plane of the box.
  bool has_ghosts() const { return ranks_.several() || periodic_; }
  void clear_upper_ghost(const Device& device, const Complex* field) const;
  /// Collective. Sends the upper ghost plane to the lower ghost of the rank that owns it. Returns whether
  /// this rank got one.
  bool hand_over_upper_ghost(const Device& device, Complex* field) const;

  /// Collective. The same field under other cuts of the same box.
  template <class T>
  Buffer<T> recut(Buffer<T> field, const Slabs& other) const {
    return planes_ == other.planes_ ? std::move(field) : recut_copy(field, other);
  }

  template <class T>
  Buffer<T> recut_copy(const Buffer<T>& field, const Slabs& other) const {
    Buffer<T> copy = other.allocate<T>(field.device());
    redistribute(copy.device(), field.data(), planes_, copy.data(), other.planes_,
                 layout().plane_stride() * sizeof(T));
    return copy;
  }

 private:
  enum class Ghosts { both, lower, handed_over };
  Exchange ghost_messages(const Device& device, void* field, std::size_t value_bytes, Ghosts ghosts) const;

  Ranks ranks_;
  Box whole_;
  bool periodic_ = false;
  Shares planes_{IndexRange{}};
};

}  // namespace oth
