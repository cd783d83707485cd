#pragma once

#include <span>
#include <vector>

#include "raster/piece.hpp"

namespace oth::model {

/// One copy of a body as the deck has it, before any snapping.
struct DrawnCopy {
  /// Of a wire, or of a rod that is meshed as one, only the bounds and the offset.
  Piece piece;
  /// Of those two: the centre line, before the offset.
  std::vector<Vec3> course;
  double radius = 0;

  /// From the first piece that was placed for it.
  DrawnCopy(const Solid& solid, const Piece& unsnapped);

  bool is_box() const { return !piece.solid && course.empty(); }
  /// True is always a safe answer.
  bool may_meet(const Bounds& box) const;
};

/// Whether one of the later `cutters` removes all that the metal has in the box. Metal that a cutter only
/// touches stays.
bool is_cut_away(const Piece& metal, const Bounds& box, std::span<const Piece> cutters, double tolerance);

/// A copy of metal, and the bodies after it that may cut it.
struct DrawnMetal {
  const DrawnCopy& copy;
  std::vector<Piece> cutters;
};

/// Whether what is left of the two meets in `region`, which their bounds share. Boxes are judged to within
/// `tolerance`, and curved or slanted faces to within `resolution`.
bool touch(const DrawnMetal& a, const DrawnMetal& b, const Bounds& region, double tolerance,
           double resolution);

}  // namespace oth::model
