#pragma once

#include <optional>

#include "solver/structure_kernels.hpp"

namespace oth {

/// Where and how a model differs from a layered background.
struct Structure {
  /// How its arrays are shared out. Even slabs keep every rank busy, wherever in the grid the bodies lie.
  enum class Cut { evenly, as_the_grid };

  /// Collective.
  Structure(const Device& device, const System& system, Layers background, Cut cut = Cut::evenly);

  /// The same box as `slabs`, cut where the grid is.
  Slabs grid_slabs() const { return system.map->slabs().restricted_to(slabs.whole()); }

  /// The positions in `layout` of this rank's exposed conductors that have this bit, in increasing order.
  std::vector<Index> edges_with(Role bit) const;

  /// How many reduced vectors lie end to end in this one.
  int vectors_in(const Vector& block) const {
    return layout.size() > 0 ? static_cast<int>(block.size() / layout.size()) : 1;
  }

  const System& system;
  Layers layers;
  /// The smallest box that holds every edge that differs. It may be empty.
  Box box;
  /// The nodes of those edges, and of the metal that is not wire.
  Box nodes;
  Box sheet_nodes;
  Box dielectric_box;
  /// Boxes that hold every edge between them, and share out the planes of `box`.
  std::vector<Box> tiers;
  /// Whether mu differs too, which the reduced solve cannot express.
  bool magnetic_bodies = false;
  /// Of the arrays below and of the reduced vectors: the box with room for a stencil.
  Slabs slabs;
  /// Of this rank's slab.
  FieldLayout layout;
  Buffer<Role> edges;
  Buffer<Role> faces;
  /// X on dielectric edges and 1/X on conductors.
  Vector coefficients;
  /// What the system's elements add to that diagonal Z. Every rank lists them all.
  std::vector<RankOne> impedances;
  kernels::EdgeCounts counts{};
  /// Of the dielectric edges.
  Complex commonest_permittivity = 1;

 private:
  /// Every form that is planned asks for some of them, so they are fetched once.
  mutable std::optional<std::vector<std::pair<Index, Role>>> exposed_;
};

struct FieldExtent {
  /// The smallest that holds every value that is not zero.
  Box box;
  double norm;
};

/// Collective.
FieldExtent extent_of(const Slabs& slabs, const Vector& field);

}  // namespace oth
