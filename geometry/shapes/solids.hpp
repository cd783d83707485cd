#pragma once

#include "geometry/polygon.hpp"

// What the files of the shapes give each other.
namespace oth::geometry {

Solids solids_of(const Bounds& box, const Frame& frame);
Solids solids_of(const Wire& wire, const Frame& frame);
Solids solids_of(const Helix& helix, const Frame& frame);
Solids solids_of(const Ellipsoid& ellipsoid, const Frame& frame);
Solids solids_of(const Cone& cone, const Frame& frame);
Solids solids_of(const Prism& prism, const Frame& frame);
Solids solids_of(const Trace& trace, const Frame& frame);
Solids solids_of(const Frustum& frustum, const Frame& frame);
Solids solids_of(const Polyhedron& polyhedron, const Frame& frame);
Solids solids_of(const Voxels& voxels, const Frame& frame);
Solids solids_of(const Combination& combination, const Frame& frame);

SolidPtr box_solid(const Bounds& box);
/// The region is as `combined` leaves it.
SolidPtr prism_solid(const Extrusion& extrusion);
SolidPtr sloped_solid(const Extrusion& base, double sidewall);
/// In their canonical form.
Solids drawn_out(Extrusion extrusion, double sidewall, const Transform& transform);
/// For a solid that cannot be made in its place.
SolidPtr placed(SolidPtr solid, const Transform& transform);

inline Plate plate_across(const Bounds& bounds, int axis) {
  return {unit_vector(axis), {bounds.low[axis], bounds.high[axis]}};
}

/// The two planes of a box across an axis, the lower first.
std::array<Patch, 2> ends_of(const Bounds& box, int axis);

/// Of a solid that lies within `bounds`, from its cover of the part of the box that does too.
inline Cover within(const Bounds& bounds, const Bounds& box, Cover cover) {
  return cover == Cover::inside && !bounds.contains(box) ? Cover::cut : cover;
}

inline double squared(double x) { return x * x; }

/// The least and the greatest distance from `centre` to an interval of a box.
inline Interval distances(const Bounds& box, int axis, double centre) {
  const double below = centre - box.low[axis], above = box.high[axis] - centre;
  return {std::max(0.0, -std::min(below, above)), std::max(below, above)};
}

}  // namespace oth::geometry
