#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geometry/shapes.hpp"
#include "text/error.hpp"

namespace oth::deck {

using geometry::axes_across, geometry::Bounds, geometry::Interval, geometry::Vec2, geometry::Vec3;
using geometry::Cone, geometry::Ellipsoid, geometry::Frustum, geometry::Prism, geometry::Shape,
    geometry::Wire;
using geometry::Polyhedron, geometry::Surface, geometry::transparent, geometry::VoxelArray, geometry::Voxels;

/// Bodies that follow each other in the deck, and are placed and copied together.
struct Group {
  /// Tells it from the group before.
  int number = 0;
  geometry::Placement placement;
  bool operator==(const Group&) const = default;
};

struct Body {
  /// Never empty: "body 3" if the deck gives none. Two bodies may share a name.
  std::string name;
  /// Index into Description::materials. It plays no part for voxels.
  int material = 0;
  Shape shape;
  geometry::Placement placement;
  /// Those that it lies in, the outermost first.
  std::vector<Group> groups;
  /// The widest cell that the automatic mesh may put in the body.
  std::optional<double> max_cell;
  Location where;

  /// The STL and HDF5 files that its shape comes from.
  std::vector<std::string> files() const;
  /// Whether it is an STL file and nothing else, whose unit may be mistaken.
  bool is_stl() const { return std::holds_alternative<Polyhedron>(shape); }
  bool operator==(const Body&) const = default;
};

/// Visits a shape, and all those that it is combined from.
template <class AnyShape, class Visit>
void for_each_shape(AnyShape& shape, const Visit& visit) {
  visit(shape);
  if (auto* combination = std::get_if<geometry::Combination>(&shape)) {
    for (auto& operand : combination->operands) for_each_shape(operand.shape, visit);
  }
}

/// How much a shape holds with all its copies.
struct Bulk {
  double shapes = 1;
  double corners = 0;

  /// Throws DeckError past the limits.
  void check(const Location& where) const;
};

Bulk bulk_of(const Shape& shape);

}  // namespace oth::deck
