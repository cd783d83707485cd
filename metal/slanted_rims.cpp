#include "metal/slanted_rims.hpp"

#include <algorithm>
#include <cmath>

#include "metal/rim_field.hpp"
#include "metal/rims.hpp"

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;

/// In cells. Further from a rim, its field is that of a plane.
constexpr double slanted_rim_range = 2;
/// In cells. The other rim of a wider strip is not felt.
constexpr double widest_slanted_strip = 6;
/// In cells. What is nearer to a rim changes its field.
constexpr double rim_contact = 0.25;
/// Along each side of a dual face.
constexpr int flux_samples = 4;

/// The static field at a straight rim, in any position.
struct SlantedRim {
  /// In the middle of the plate's thickness.
  Vec3 at;
  Vec3 outward;
  Vec3 normal;
  RimField field;

  double out(const Vec3& point) const { return dot(point - at, outward); }
  double potential(const Vec3& point) const { return field(out(point), dot(point - at, normal)).real(); }
  /// By differences over `step`.
  double slope(const Vec3& point, int axis, double step) const {
    const Vec3 half = geometry::unit_vector(axis, step / 2);
    return (potential(point + half) - potential(point - half)) / step;
  }
};

/// Of the rims round a node of a plate, the one that a free node lies furthest beyond.
std::optional<SlantedRim> rim_facing(const Mesh& mesh, const geometry::Solid& solid,
                                     const geometry::Plate& plate, const Vec3& held, const Vec3& free) {
  const double middle = (plate.heights[0] + plate.heights[1]) / 2;
  const auto projected = [&](const Vec3& point) {
    return point + (middle - dot(point, plate.normal)) * plate.normal;
  };
  const auto cells = [&](double count, const Vec3& way) {
    return count * cells_along(mesh, held, way) * way;
  };
  const Bounds inside = mesh.bounds().grown(mesh.tolerance());
  const bool over_plate = solid.contains(projected(free));
  std::optional<SlantedRim> best;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 half =
        cells(slanted_rim_range, normalised(geometry::unit_vector(axis) - plate.normal[axis] * plate.normal));
    const Vec3 from = projected(held) - half;
    const geometry::Spans spans = solid.spans(from, from + 2 * half);
    if (spans.empty()) continue;
    const geometry::Span own = std::ranges::min(spans, {}, [](const geometry::Span& span) {
      return std::max(span.enter.at - 0.5, 0.5 - span.leave.at);
    });
    for (const geometry::Crossing& end : {own.enter, own.leave}) {
      const Vec3 outward = end.normal - dot(end.normal, plate.normal) * plate.normal;
      if (length(outward) < 0.5) continue;
      const SlantedRim rim{
          from + 2 * end.at * half, normalised(outward), plate.normal, {plate.thickness(), HUGE_VAL}};
      // Metal goes on through an end of the mesh. Round an inner corner, a rim's line runs on into the plate.
      if (!inside.contains(rim.at + cells(rim_contact, rim.outward)) ||
          (over_plate && rim.out(free) > mesh.tolerance()))
        continue;
      if (!best || rim.out(free) > best->out(free)) best = rim;
    }
  }
  if (!best) return {};
  const Vec3 depth = cells(widest_slanted_strip, best->outward);
  const geometry::Spans behind = solid.spans(best->at - 1e-6 * depth, best->at - depth);
  if (!behind.empty() && behind[0].leave.at < 1) best->field.width = behind[0].leave.at * length(depth);
  return best->field.width > 1e-4 * length(depth) ? best : std::nullopt;
}

/// Over the dual face of an edge.
Vec3 mean_field(const Mesh& mesh, const Edge& edge, const SlantedRim& rim) {
  const double step = 1e-3 * mesh.length(edge);
  const auto [u, v] = geometry::axes_across(edge.axis);
  const auto across_dual = [&](int axis, int n) {
    return std::lerp(mesh.centre(axis, edge.at[axis] - 1), mesh.centre(axis, edge.at[axis]),
                     (n + 0.5) / flux_samples);
  };
  Vec3 field{};
  for (int n = 0; n < flux_samples * flux_samples; ++n) {
    Vec3 point{};
    point[edge.axis] = mesh.centre(edge.axis, edge.at[edge.axis]);
    point[u] = across_dual(u, n % flux_samples);
    point[v] = across_dual(v, n / flux_samples);
    for (int axis = 0; axis < 3; ++axis)
      field[axis] += rim.slope(point, axis, step) / (flux_samples * flux_samples);
  }
  return field;
}

/// Whether other metal comes to a part's rim, or a later body cuts it there.
bool meets_other_body(const Lattice& lattice, int part, const SlantedRim& rim) {
  const Drawing& drawing = lattice.drawing;
  const double reach = rim_contact * cells_along(lattice.mesh, rim.at, rim.outward);
  const Bounds box = Bounds{rim.at, rim.at}.grown(reach);
  const auto is_other = [&](const Run& run) { return run.low.part != part || run.high.part != part; };
  for (int axis = 0; axis < 3; ++axis) {
    if (std::ranges::any_of(drawing.solids(Ray::along(axis, rim.at, {box.low[axis], box.high[axis]})),
                            is_other))
      return true;
  }
  return std::ranges::any_of(drawing.near(box), [&](int index) {
    const Part& other = drawing[index];
    if (other.adds ? other.form == Part::Form::solid : index < part) return false;
    return !other.solid || other.solid->cover(box) != geometry::Cover::outside;
  });
}

}  // namespace

/// The plate does not cut the dual cell of a free node, so the true flux through its faces sums to zero.
std::optional<Surface> surface_at_slanted_rim(const Lattice& lattice, const Edge& edge, double most_open) {
  const Mesh& mesh = lattice.mesh;
  const int axis = edge.axis;
  const Point3 next = stepped(edge.at, axis);
  const bool rises = lattice.holds(edge.at);
  if (rises == lattice.holds(next)) return {};
  const int owner = lattice.owner(rises ? edge.at : next);
  const Part& part = lattice.drawing[owner];
  const auto plate = part.form == Part::Form::solid && part.solid ? part.solid->plate() : std::nullopt;
  if (!plate || !part.crowds || geometry::axis_of(plate->normal) >= 0) return {};

  const Vec3 held = mesh.position(rises ? edge.at : next);
  const Vec3 free = mesh.position(rises ? next : edge.at);
  const std::optional<SlantedRim> rim = rim_facing(mesh, *part.solid, *plate, held, free);
  if (!rim || meets_other_body(lattice, owner, *rim)) return {};

  const auto open_share = [&](const SlantedRim& of, const Vec3& field) {
    const double voltage = (rises ? field[axis] : -field[axis]) * mesh.length(edge);
    return voltage > 0 ? std::min(of.potential(free) / voltage, most_open) : most_open;
  };
  const Vec3 field = mean_field(mesh, edge, *rim);
  if (field == Vec3{}) return {};
  Surface surface{normalised(field), 1 - open_share(*rim, field), 0, owner};
  const double thickness = std::max(plate->thickness(), part.thickness);
  if (!part.lossy || thickness == 0) return surface;

  const auto receded = [&](double recess) {
    const SlantedRim smaller{rim->at - recess * rim->outward,
                             rim->outward,
                             rim->normal,
                             {thickness - 2 * recess, rim->field.width - 2 * recess}};
    return open_share(smaller, mean_field(mesh, edge, smaller));
  };
  const double recess = 1e-3 * std::min(thickness, rim->field.width);
  surface.skin = (receded(recess) - receded(0)) / recess;
  return surface;
}

}  // namespace oth::model::metal
