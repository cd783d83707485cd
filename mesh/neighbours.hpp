#pragma once

#include <set>

#include "geometry/box_tree.hpp"
#include "mesh/survey.hpp"
#include "mesh/vias.hpp"

namespace oth::model::automatic {

/// What lies beside the faces of a model's parts.
class Neighbours {
 public:
  Neighbours(const Survey& survey, const LoneVias& vias);

  /// Whether other parts of its material cover the whole of a part's face, which is square to an axis.
  bool hide(const geometry::Patch& face, int part) const;
  /// From a patch to the metal that faces it, or infinity if that is beyond `farthest`.
  double gap_to_metal(const geometry::Patch& patch, double farthest) const;
  /// From a flat part, across it, to the nearest metal or PEC wall that lies under or over it. Infinite if
  /// that is beyond `farthest`.
  double clearance(const Bounds& part, int axis, const Bounds& region, double farthest) const;
  /// The same from one of its rims, between the part's own clearance and the farthest that counts. Metal that
  /// lies off to the side counts from its distance there, to within a factor of two. Metal that is
  /// stitched to the part along the rim does not count.
  double clearance_of_rim(int own, const Bounds& rim, int axis, const Bounds& region,
                          const deck::Interval& range) const;
  /// Of the two faces of a metal box across the axis, the one that is nearer to the plane of something else.
  double nearer_face(const Bounds& box, int axis) const;
  /// Whether a far thicker dielectric lies by a film. If none does, the film itself carries the circuit.
  bool is_on_substrate(const Bounds& film, int axis) const;

 private:
  /// A lone via's pad is joined to all the metal near it, and does not count.
  bool is_facing_metal(int part) const;
  double height_over_wall(const Bounds& part, int axis, const Bounds& region, double farthest) const;

  const Survey& survey_;
  const LoneVias& vias_;
  geometry::BoxTree tree_;
  std::vector<int> alike_ = first_alike(survey_.deck.materials);
  /// By axis: the planes of dielectrics and elements, and those of metal that look down and up.
  std::array<std::set<double>, 3> planes_;
  std::array<std::array<std::set<double>, 2>, 3> metal_planes_;
};

}  // namespace oth::model::automatic
