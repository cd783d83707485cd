#include "raster/wall_gaps.hpp"

#include <algorithm>
#include <cmath>

#include "metal/map.hpp"

namespace oth::model {
namespace {

struct PecWall {
  int axis;
  int end;
  int node;
  double at;
  /// What is nearer touches it.
  double slack;

  bool touches(const Bounds& bounds) const {
    return end == 0 ? bounds.low[axis] <= at + slack : bounds.high[axis] >= at - slack;
  }
  /// Of the near side of the bounds, or of the far one.
  double distance(const Bounds& bounds, bool far) const {
    const double side = (end == 0) == far ? bounds.high[axis] : bounds.low[axis];
    return end == 0 ? side - at : at - side;
  }
};

std::vector<PecWall> pec_walls_of(const Mesh& mesh) {
  std::vector<PecWall> walls;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, end = face % 2, node = end * mesh.cells(axis);
    if (mesh.end(axis, end) != Boundary::pec) continue;
    walls.push_back(
        {axis, end, node, mesh.node(axis, node), metal::contact_resolution * mesh.width(axis, node - end)});
  }
  return walls;
}

/// The lines that one wire or rod has become share its solid and its bounds.
bool are_runs_of_one_wire(const metal::Part& a, const metal::Part& b) {
  return a.form == metal::Part::Form::line && b.form == a.form && a.solid == b.solid &&
         a.bounds.low == b.bounds.low && a.bounds.high == b.bounds.high;
}

class WallGaps {
 public:
  WallGaps(const std::vector<metal::Part>& parts, const Elements& elements, const Mesh& mesh)
      : parts_(parts), elements_(elements), mesh_(mesh) {}

  /// Where a plate that touches no wall is joined to this one.
  std::optional<Vec3> closed_by_plate(const metal::Part& plate, const PecWall& wall) const {
    Vec3 place = plate.bounds.clipped(mesh_.bounds()).centre();
    place[wall.axis] = (wall.end == 0 ? plate.bounds.low : plate.bounds.high)[wall.axis];
    const int node =
        wall.axis == plate.axis ? plate.planes[wall.end] : mesh_.nearest_node(wall.axis, place[wall.axis]);
    return node == wall.node && !is_spanned(plate, plate.bounds, wall) ? std::optional(place) : std::nullopt;
  }

  /// A corner or an end of a wire that moves into the wall, with no contact beside it.
  std::optional<Vec3> closed_by_wire(const metal::Part& wire, const PecWall& wall) const {
    const auto line = wire.solid ? wire.solid->centre_line() : std::nullopt;
    const std::vector<Vec3> points = line ? line->points : std::vector{wire.bounds.low, wire.bounds.high};
    const auto moves_in = [&](const Vec3& point) {
      return mesh_.nearest_node(wall.axis, point[wall.axis]) == wall.node;
    };
    const auto is_sound = [&](const Vec3& point) {
      const Bounds place{point, point};
      return wall.touches(place) || !mesh_.bounds().grown(wall.slack).contains(point) ||
             has_element_under(point, wall) || is_spanned(wire, place, wall);
    };
    for (auto first = std::ranges::find_if(points, moves_in); first != points.end();) {
      const auto last = std::find_if_not(first, points.end(), moves_in);
      if (std::none_of(first, last, is_sound)) return *first;
      first = std::find_if(last, points.end(), moves_in);
    }
    return {};
  }

 private:
  /// Other metal may fill the gap, or a later body cut the part back from it. A substrate does neither.
  bool is_spanned(const metal::Part& part, const Bounds& place, const PecWall& wall) const {
    return std::ranges::any_of(parts_, [&](const metal::Part& other) {
      const bool cuts =
          &other > &part && wall.distance(other.bounds, true) > wall.distance(place, false) + wall.slack;
      return (other.adds || cuts) && wall.touches(other.bounds) &&
             other.bounds.meets(place.grown(wall.slack)) && !are_runs_of_one_wire(part, other);
    });
  }

  /// A port or a load across the gap takes the first edge of the wire.
  bool has_element_under(Vec3 point, const PecWall& wall) const {
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = mesh_.node(axis, mesh_.nearest_node(axis, point[axis]));
    return std::ranges::any_of(elements_.lumped, [&](const Element& element) {
      return !element.bounds.flat(wall.axis) && element.bounds.grown(wall.slack).contains(point);
    });
  }

  const std::vector<metal::Part>& parts_;
  const Elements& elements_;
  const Mesh& mesh_;
};

}  // namespace

void require_gaps_to_walls(const std::vector<metal::Part>& parts, const Elements& elements,
                           const deck::Description& deck, const Mesh& mesh, const Messages& messages) {
  const std::vector<PecWall> walls = pec_walls_of(mesh);
  const WallGaps gaps(parts, elements, mesh);
  for (std::size_t n = 0; n < parts.size(); ++n) {
    const metal::Part& part = parts[n];
    if (!part.adds || part.form == metal::Part::Form::solid || !part.bounds.meets(mesh.bounds())) continue;
    const bool is_plate = part.form == metal::Part::Form::plate;
    const auto grounds_it = [&](const PecWall& wall) { return wall.touches(part.bounds); };
    if (is_plate ? std::ranges::any_of(walls, grounds_it) : n > 0 && are_runs_of_one_wire(parts[n - 1], part))
      continue;
    for (const PecWall& wall : walls) {
      const auto place = is_plate ? gaps.closed_by_plate(part, wall) : gaps.closed_by_wire(part, wall);
      if (!place) continue;
      const deck::Body& body = deck.bodies[part.body];
      throw deck::DeckError(body.where,
                            "body " + quoted_name(body.name) + " does not touch the pec wall at " +
                                axis_name(wall.axis) + " = " + messages.length(wall.at) +
                                ", but the mesh joins them at " + messages.point(*place),
                            "Refine the mesh in the gap, or make them touch");
    }
  }
}

}  // namespace oth::model
