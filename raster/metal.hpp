#pragma once

#include <cstdint>
#include <limits>

#include "operators/materials.hpp"
#include "raster/elements.hpp"
#include "raster/mixture_table.hpp"
#include "raster/painter.hpp"
#include "raster/scene.hpp"
#include "raster/slab.hpp"

namespace oth::model {

/// Metal under native rules: whole cells, faces and edges, each going by its centre. An edge is metal if it
/// bounds any of them, so no edge sticks out of a surface, and a hole keeps its rim.
///
/// A rank maps only the planes near its own. The constructor and `apply` are collective.
class MetalMap {
 public:
  MetalMap(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Slab& slab,
           const Elements& elements, Messages& messages);

  /// Fixes the metal edges, and gives those in the surface of a conductor its impedance, on through the PML
  /// where they reach it.
  void apply(MixtureTable& table, MaterialId* ids) const;
  /// Marks the bodies that added metal which is still there, or that cut some.
  void mark_seen(std::vector<char>& seen) const;

 private:
  using Flags = std::uint8_t;
  static constexpr Flags cell = 1;
  static constexpr Flags in_cutter = 128;
  static constexpr Flags face(int normal) { return 2 << normal; }
  static constexpr Flags wire(int axis) { return 16 << axis; }
  /// A cell, a face or a wire, by the axes along which a piece is flat.
  static Flags kind_of(const Bounds& bounds);

  /// Where metal cannot be meshed. The lowest is the one that a single rank would meet first.
  struct Fault {
    std::size_t step = std::numeric_limits<std::size_t>::max();
    std::size_t sample = 0;
    Vec3 point{};
    auto operator<=>(const Fault&) const = default;
  };

  void allocate();
  /// The parts of a box that are mapped.
  std::vector<Box> mapped_parts(const Box& sites) const;
  /// Whether a site lies in `box_` and is mapped.
  bool is_mapped(const Point3& at) const;
  Index place(Point3 at) const;
  /// Of any cell. Beyond the mesh it is the periodic image, or the outermost cell.
  Flags flags_of_cell(Point3 at) const;
  Canvas canvas_for(const Bounds& bounds) const;
  Box sites_under(const Piece& piece) const;
  std::optional<Fault> take_step(const deck::Description& deck, std::size_t step);
  /// Clears `cleared` and sets `set` wherever the piece covers a centre. Returns the flags that were there.
  Flags paint(const Piece& piece, Flags cleared, Flags set);
  /// Whether a sheet or a line covers metal of its own kind in this rank's planes.
  bool covers_its_kind(const Piece& piece) const;
  void cut(std::size_t step);
  void cut_faces_and_wires(std::size_t step, const Box& sites);
  bool leaves_wall(std::size_t step, const Point3& inside, int axis, int direction) const;
  bool metal_edge(Index at, int axis) const;
  void fix_edges(MaterialId* ids) const;

  // In metal_thin.cpp, for polyhedra.
  void add_thin_walls(const Piece& piece);
  std::optional<Fault> find_lost_part(std::size_t step) const;

  // In metal_trim.cpp.
  struct Removal;
  void trim_staircases(const Elements& elements);
  std::vector<char> find_shallow_cells() const;
  std::vector<Point3> find_spare_cells(const Elements& elements) const;
  bool touches_thin_metal(const Point3& at) const;
  bool keeps_topology(const Point3& at) const;
  std::vector<Removal> removals_in_order(const std::vector<Point3>& spare) const;
  std::vector<Removal> remove_cells(const std::vector<Removal>& spare, const std::vector<Removal>& by_others);

  // In metal_skin.cpp.
  struct Skin {
    int substance = 0;
    double width = 0;
    bool perfect = false;
  };
  std::map<Edge, int> find_surface_owners() const;
  std::map<Edge, Skin> find_skins() const;
  double inner_term(const Edge& edge) const;

  const Scene& scene_;
  const Mesh& mesh_;
  const Slab& slab_;
  std::array<Stretches, 3> nodes_;
  std::array<Stretches, 3> centres_;
  /// The nodes that metal can touch.
  Box box_;
  /// What is mapped of them, and of the layer of sites below. `flags_` has a margin round each window.
  std::vector<Box> windows_;
  /// For each plane from that layer on: its number in `flags_`, or -1.
  std::vector<int> slots_;
  std::array<Index, 3> stride_{};
  std::vector<Flags> flags_;
  std::vector<std::size_t> solid_metal_steps_;
  std::vector<int> bodies_that_cut_;
};

}  // namespace oth::model
