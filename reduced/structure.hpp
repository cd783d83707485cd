#pragma once

#include <memory>

#include "reduced/rows.hpp"
#include "reduced/structure_kernels.hpp"

namespace oth {

/// Where and how a model differs from a layered background.
struct Structure {
  /// How its arrays are shared out. Even slabs keep every rank busy, wherever in the grid the bodies lie.
  enum class Cut { evenly, as_the_grid };

  /// Collective.
  Structure(const Device& device, const System& system, Layers background, Cut cut = Cut::evenly);

  /// The same box as `slabs`, cut where the grid is.
  Slabs grid_slabs() const { return system.map->slabs().restricted_to(slabs.whole()); }

  const Device& device() const { return device_; }

  /// The positions in `layout` and the roles of this rank's edges that have any of these bits, in order.
  std::vector<std::pair<Index, Role>> edges_with(Role bits) const;

  /// Of this rank's part of a reduced vector: the edges of `layout`, and then the local rows.
  Index vector_size() const { return rows->end; }
  /// A zeroed reduced vector.
  Vector allocate() const;
  /// How many reduced vectors lie end to end in this one.
  int vectors_in(const Vector& block) const {
    return vector_size() > 0 ? static_cast<int>(block.size() / vector_size()) : 1;
  }

  /// Collective. Calls `use` while a reduced vector's ghost planes are up to date. The upper one lies between
  /// its edges and its rows, where sums would count it.
  template <class Use>
  void with_ghosts(const Complex* vector, const Use& use) const {
    if (slabs.has_ghosts()) slabs.ghost_exchange(device_, vector).run();
    use();
    if (slabs.has_ghosts()) slabs.clear_upper_ghost(device_, vector);
  }

  const System& system;
  Layers layers;
  /// The smallest box that holds every edge that differs or that a row reads. It may be empty.
  Box box;
  /// The nodes of those edges, and of the metal that is not wire with the edges that it cuts.
  Box nodes;
  Box sheet_nodes;
  /// Those of the rows that differ much from the background. It leaves out the faint weights over a rim.
  Box core_nodes;
  Box dielectric_box;
  /// Boxes that hold every edge between them, and share out the planes of `box`.
  std::vector<Box> tiers;
  /// Of the arrays below and of the reduced vectors: the box with room for a stencil.
  Slabs slabs;
  /// Of this rank's slab.
  FieldLayout layout;
  Buffer<Role> edges;
  Buffer<Role> faces;
  /// X on dielectric edges and 1/X on conductors.
  Vector coefficients;
  /// Never null.
  std::shared_ptr<const LocalRows> rows = std::make_shared<LocalRows>();
  kernels::EdgeCounts counts{};
  /// Of the dielectric edges.
  Complex commonest_permittivity = 1;

 private:
  void classify(const kernels::Comparison& model, const Slabs& found);
  void place_rows(LocalRows& found) const;

  Device device_;
  /// The edges with any of `listed_bits_`. Every form that is planned asks for some, so they are kept.
  mutable std::vector<std::pair<Index, Role>> listed_;
  mutable Role listed_bits_ = 0;
};

struct FieldExtent {
  /// The smallest that holds every value that is not zero.
  Box box;
  double norm;
};

/// Collective.
FieldExtent extent_of(const Slabs& slabs, const Vector& field);

}  // namespace oth
