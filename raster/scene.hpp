#pragma once

#include <string>
#include <vector>

#include "mesh/messages.hpp"
#include "mesh/thin_wires.hpp"
#include "metal/plies.hpp"
#include "raster/piece.hpp"

namespace oth::model {

/// A material, told apart by the name of its body when it is lossy, so that loss can be booked by body.
struct Substance {
  int material = 0;
  bool metal = false;
  /// Empty unless lossy.
  std::string owner;
  /// Round all of its pieces.
  Bounds bounds;
  /// Of a conductor. Infinite if no field gets through it.
  double thickness = 0;
  /// Of one of the scene's `members`: the substance of its union. Otherwise -1.
  int whole = -1;

  /// Metal with a surface impedance.
  bool conductor() const { return metal && !owner.empty(); }
};

/// Under native rules: metal that is added, or a body that cuts the metal before it, for those who need to
/// know only where it lies among the mesh's lines.
struct MetalStep {
  /// With its flat faces on mesh lines, and so perhaps a sheet or a line.
  Piece snapped;
  bool adds = true;
};

/// The bodies, placed on the mesh.
struct Scene {
  static constexpr int background = 0;

  std::vector<Substance> substances;
  /// In the deck's order. Under native rules sheets and wires are only among the `metal_steps`.
  std::vector<Piece> pieces;
  std::vector<MetalStep> metal_steps;
  /// The same as it is drawn.
  std::vector<metal::Part> metal_parts;
  /// By body: round what was placed of it, or empty.
  std::vector<Bounds> body_bounds;
  /// By body: round the copies that meet the mesh, before snapping and clipping.
  std::vector<Bounds> drawn_bounds;
  std::vector<Part> parts;
  /// The parts that are thin wires, and so are among no pieces or steps.
  std::vector<ThinWire> wires;
  /// As in Parts.
  std::vector<int> family;
  std::vector<bool> plated;
  /// Empty unless different metals meet.
  std::vector<metal::Ply> plies;
  /// Lossy bodies of several names that were united go on the mesh as one substance, so that their names
  /// change no field. These are those bodies as they were drawn, in that order, and serve only to book the
  /// loss.
  std::vector<Piece> members;
  /// Keeps their solids.
  std::vector<Part> separate_parts;

  bool is_plated(int body) const { return plated[family[body]]; }
  /// The substance that takes the loss in `substance` at a point: a member of it, or itself.
  int booked_at(int substance, const Vec3& point) const;
};

/// Whether a piece is a box that spans the mesh on the two axes across this one.
bool is_layer(const Piece& piece, int axis, const Mesh& mesh);

inline bool is_anisotropic(const deck::Description& deck, const Scene& scene, const Piece& piece) {
  return deck.materials[scene.substances[piece.substance].material].eps_by_axis.has_value();
}

/// The axis along which the scene's layers follow each other, or -1 if it has none.
int layer_axis(const Scene& scene, const Mesh& mesh);

/// Whether a box reaches the low or the high end of an axis.
bool reaches(const Bounds& bounds, int axis, int end, const Mesh& mesh);

}  // namespace oth::model
