#pragma once

#include <cstdint>
#include <vector>

#include "operators/grid.hpp"
#include "operators/interface.hpp"
#include "operators/slabs.hpp"

namespace oth {

/// A row of a MaterialTable.
using MaterialId = std::uint32_t;

/// The id of an edge that carries no unknown: metal, a wall, or a site past the last cell.
inline constexpr MaterialId fixed_edge = 0;

/// Ids as kernels see them, indexed like a field. `faces` is null when mu is 1 everywhere.
struct MaterialIds {
  const MaterialId* edges;
  const MaterialId* faces;
};

/// Which material each edge and face of this rank's slab has, for all frequencies. It is filled on the host.
/// An id means the same on every rank.
class MaterialMap {
 public:
  /// All ids start as 0. Faces have ids only if `magnetic`. Throws std::invalid_argument if there are more
  /// ranks than `most_slabs`.
  MaterialMap(const std::array<AxisMesh, 3>& meshes, bool magnetic, const Ranks& ranks = {});

  const Slabs& slabs() const { return slabs_; }
  /// Of this rank's slab.
  const FieldLayout& layout() const { return layout_; }
  bool magnetic() const { return !faces_.empty(); }
  /// Makes it magnetic, with all the ids of faces 0.
  void add_faces() { faces_ = edges_.like(); }
  MaterialId* edges() { return edges_.data(); }
  MaterialId* faces() { return faces_.data(); }
  const MaterialId* edges() const { return edges_.data(); }
  const MaterialId* faces() const { return faces_.data(); }

  /// Collective; call once when filled. Fixes the edges in walls and past the last cell, and fills the ghost
  /// planes.
  void close_boundaries();

  /// The ids in the device's memory. A GPU's copy is made on first use and kept.
  MaterialIds on(const Device& device) const;

 private:
  std::array<AxisMesh, 3> meshes_;
  Slabs slabs_;
  FieldLayout layout_;
  Buffer<MaterialId> edges_;
  Buffer<MaterialId> faces_;
  mutable Buffer<MaterialId> gpu_edges_;
  mutable Buffer<MaterialId> gpu_faces_;
};

/// Each slab of a grid needs two planes.
inline int most_slabs(const FieldLayout& whole) { return std::max(whole.box.size(2) / 2, 1); }

/// What the ids mean at one frequency. Edge ids and face ids are numbered apart.
struct MaterialTable {
  /// Relative, by edge id. The entry of `fixed_edge` is not used.
  std::vector<Complex> permittivity;
  /// By edge id: true for ports and loads, which the fast solver treats with the metal. May be empty.
  std::vector<bool> lumped;
  /// Relative, by face id, and never zero. Empty unless the map is magnetic.
  std::vector<Complex> inverse_permeability;
  /// By edge id, as far as there are any. They couple the edges of each cell, which makes the permittivity a
  /// tensor.
  std::vector<Interface> interfaces;
};

/// Currents on paths that are no single edges: thin wires, or a port or load of several edges. It adds
/// L impedance^-1 R to A, where each row of R reads a voltage from the field, and L drives its current.
struct Circuit {
  /// Entries of L and R. They may repeat, and lie on any edges.
  struct Tap {
    int row;
    int component;
    Point3 site;
    /// They differ only in the sign of a Floquet phase.
    Complex left, right;
  };

  /// `impedances` is square, by rows, and in units of j k eta0. Throws SingularMatrix.
  Circuit(std::vector<Tap> all_taps, std::vector<Complex> impedances);

  std::vector<Tap> taps;
  int rows;
  std::vector<Complex> impedance;
  /// Its inverse.
  std::vector<Complex> admittance;
};

/// A = C^T (1/mu) C - k^2 eps + the circuits, at one frequency, acting on u.
struct System {
  Grid grid;
  /// In vacuum, in rad/m.
  double wavenumber = 0;
  /// Must outlive everything built from the system.
  const MaterialMap* map = nullptr;
  MaterialTable table;
  /// Every rank lists them all. The edges of a port or load among them are `lumped`, with a permittivity of
  /// 0.
  std::vector<Circuit> circuits;
};

}  // namespace oth
