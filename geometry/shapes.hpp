#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "geometry/solid.hpp"
#include "geometry/transform.hpp"

// Shapes as they are drawn. A box is its Bounds.
namespace oth::geometry {

/// Straight runs in any direction through two or more points.
struct Wire {
  std::vector<Vec3> points;
  /// Zero if it has none.
  double radius = 0;
  bool operator==(const Wire&) const = default;
};

/// A wire that winds about the line between two points.
struct Helix {
  /// A turn of so many straight runs is 0.04% short.
  static constexpr int runs_per_turn = 64;

  Vec3 from{};
  Vec3 to{};
  /// At `from` and at `to`.
  std::array<double, 2> radii{};
  double turns = 1;
  bool left_handed = false;
  double wire_radius = 0;
  bool operator==(const Helix&) const = default;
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
  std::vector<std::vector<Vec2>> holes;
  /// The angle inside it between the walls and the base, which is the polygon at range[0].
  double sidewall = 90;
  bool operator==(const Prism&) const = default;
};

/// A strip of one width along a path, which is closed if it ends where it starts.
struct Trace {
  int axis = 2;
  Interval range{};
  double width = 0;
  std::vector<Vec2> points;
  /// Of the centre line. Zero gives sharp corners.
  double bend_radius = 0;
  double sidewall = 90;
  bool operator==(const Trace&) const = default;
};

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
  Bounds bounds;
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

/// A box of equal voxels. It gives one solid for each of its materials.
struct Voxels {
  /// Absolute.
  std::string file;
  std::string dataset;
  Bounds box;
  std::shared_ptr<const VoxelArray> array;
  /// By label: the number of a material, or `transparent`.
  std::vector<int> materials;
  /// The deck's list of materials; empty if the file holds permittivities.
  std::vector<int> listed;
  bool operator==(const Voxels& other) const {
    return box == other.box && *array == *other.array && materials == other.materials &&
           listed == other.listed;
  }
};

enum class Operation { unite, subtract, intersect };

struct Operand;

/// The first operand, with each of the others in turn.
struct Combination {
  Operation operation = Operation::unite;
  std::vector<Operand> operands;
  bool operator==(const Combination& other) const;
};

using Shape = std::variant<Bounds, Wire, Helix, Ellipsoid, Cone, Prism, Trace, Frustum, Polyhedron, Voxels,
                           Combination>;

struct Operand {
  Shape shape;
  Placement placement;
  bool operator==(const Operand&) const = default;
};

/// What a shape is made in.
struct Frame {
  Transform transform;
  /// For OpenFDTD's rules. If positive, curved and slanted surfaces are moved outwards by the factor 1 +
  /// `slack`, and a polygon stays a polygon.
  double slack = 0;
};

/// Makes the solids of a shape in one place after another. Copies that are only moved share their data.
class Copier {
 public:
  explicit Copier(const Shape& shape, double slack = 0) : shape_(shape), slack_(slack) {}

  /// One set of points gives the same solids however it is drawn, as far as it has flat faces that are
  /// square to one axis or run along it.
  Solids at(const Transform& transform);
  /// False if those solids have still to be united with each other.
  bool gives_one_form() const { return !std::holds_alternative<Combination>(shape_); }

 private:
  const Shape& shape_;
  double slack_;
  std::optional<Transform> made_at_;
  Solids made_;
};

/// What is wrong with a shape, in words that follow its name.
struct Flaw {
  std::string cause;
  std::string remedy;
};

std::optional<Flaw> flaw_of(const Helix& helix);
std::optional<Flaw> flaw_of(const Prism& prism);
std::optional<Flaw> flaw_of(const Trace& trace);
std::optional<Flaw> flaw_of(const Combination& combination);

/// The finite box, made flat on any axis whose limits differ by rounding alone.
Bounds without_rounding(Bounds box);

}  // namespace oth::geometry
