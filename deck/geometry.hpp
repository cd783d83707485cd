#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "text/error.hpp"

// Lengths are in metres. An axis is 0, 1 or 2 for x, y, z.
namespace oth::deck {

using Vec3 = std::array<double, 3>;
/// The two coordinates across an axis, in the order x, y, z: (y, z), (x, z) or (x, y).
using Vec2 = std::array<double, 2>;
using Interval = std::array<double, 2>;

/// The axes that a Vec2 refers to.
constexpr std::array<int, 2> axes_across(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }

/// A solid, a sheet or a line, with from <= to on every axis. A layer has infinite limits.
struct Box {
  Vec3 from{};
  Vec3 to{};
  bool operator==(const Box&) const = default;
};

/// The finite box, made flat on any axis whose limits differ by rounding alone.
Box without_rounding(Box box);

/// Straight segments in any direction through two or more points, with no thickness.
struct Wire {
  std::vector<Vec3> points;
  bool operator==(const Wire&) const = default;
};

struct Ellipsoid {
  Vec3 center{};
  Vec3 radii{};
  bool operator==(const Ellipsoid&) const = default;
};

/// A round cylinder or cone in any direction. `from` and `to` differ.
struct Cone {
  Vec3 from{};
  Vec3 to{};
  /// At `from` and at `to`. One may be zero.
  std::array<double, 2> radii{};
  bool operator==(const Cone&) const = default;
};

/// Also shape codes 31 to 33. `range` does not decrease, and is flat for a sheet.
struct Prism {
  int axis = 2;
  Interval range{};
  /// Three or more corners, in either sense, the first not repeated. It need not be convex.
  std::vector<Vec2> polygon;
  bool operator==(const Prism&) const = default;
};

/// False if all the corners lie on one line.
bool encloses_area(const std::vector<Vec2>& polygon);

/// Shape codes 41 to 43 and 51 to 53, and, with equal widths at both ends, the cylinders 11 to 13.
struct Frustum {
  enum class Section { rectangle, ellipse };

  Section section = Section::ellipse;
  int axis = 2;
  /// Does not decrease. If it is flat, the two pairs of widths are equal.
  Interval range{};
  Vec2 center{};
  /// Full widths at range[0] and at range[1].
  std::array<Vec2, 2> widths{};
  bool operator==(const Frustum&) const = default;
};

/// A closed surface of triangles.
struct Surface {
  std::vector<Vec3> vertices;
  std::vector<std::array<int, 3>> triangles;
  Box bounds;
  /// Whether neighbouring triangles all turn the same way. Then shells may overlap, and a point is inside
  /// where they wind round it; otherwise it is inside an odd number of them.
  bool oriented = true;
  bool operator==(const Surface&) const = default;
};

/// The solid of an STL file.
struct Polyhedron {
  /// Absolute.
  std::string file;
  std::string units;
  std::shared_ptr<const Surface> surface;
  bool operator==(const Polyhedron& other) const { return *surface == *other.surface; }
};

struct VoxelArray {
  std::array<int, 3> count{};
  /// From 0, with x fastest.
  std::vector<int> labels;
  bool operator==(const VoxelArray&) const = default;
};

/// In place of a material: the voxel leaves what was there.
inline constexpr int transparent = -1;

/// A box of equal voxels. Its body's own material plays no part.
struct Voxels {
  /// Absolute.
  std::string file;
  std::string dataset;
  Box box;
  std::shared_ptr<const VoxelArray> array;
  /// By label: an index into Description::materials, or `transparent`.
  std::vector<int> materials;
  /// The deck's list of materials; empty if the file holds permittivities.
  std::vector<int> listed;
  bool operator==(const Voxels& other) const {
    return box == other.box && *array == *other.array && materials == other.materials &&
           listed == other.listed;
  }
};

using Shape = std::variant<Box, Wire, Ellipsoid, Cone, Prism, Frustum, Polyhedron, Voxels>;

/// Copy (i, j, k), counted from 0, is moved by (i step[0], j step[1], k step[2]).
struct Repeat {
  std::array<int, 3> count{1, 1, 1};
  Vec3 step{};

  /// Of all the copies, the original first.
  std::vector<Vec3> offsets() const;
  bool operator==(const Repeat&) const = default;
};

struct Body {
  /// Never empty: "body 3" if the deck gives none. Two bodies may share a name.
  std::string name;
  /// Index into Description::materials.
  int material = 0;
  Shape shape;
  Repeat repeat;
  /// The widest cell that the automatic mesh may put in the body.
  std::optional<double> max_cell;
  Location where;
  bool operator==(const Body&) const = default;
};

}  // namespace oth::deck
