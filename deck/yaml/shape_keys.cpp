// The shapes that a deck draws itself.
#include <algorithm>
#include <cmath>

#include "deck/yaml/table.hpp"
#include "geometry/polygon.hpp"

namespace oth::deck::yaml {
namespace {

using geometry::Combination, geometry::Helix, geometry::Operand, geometry::Operation, geometry::Trace;

template <class Kind>
void refuse_flaw(const Entry& entry, const Kind& shape) {
  if (const std::optional<geometry::Flaw> flaw = flaw_of(shape)) entry.fail(flaw->cause, flaw->remedy);
}

template <class Point>
void drop_repeated(std::vector<Point>& points) {
  points.erase(std::unique(points.begin(), points.end()), points.end());
}

void box_keys(Keys& keys, Bounds& box) {
  keys.required("from", box.low, form::point);
  keys.required("to", box.high, form::point);
  if (keys.reading()) box = box_between(box.low, box.high);
  keys.refuse(box.low == box.high, "is a single point");
}

void layer_keys(Keys& keys, Bounds& box) {
  keys.refuse(!keys.has("x") && !keys.has("y") && !keys.has("z"), "needs its limits", "Write {z: [z0, z1]}");
  bool bounded = false;
  for (int axis = 0; axis < 3; ++axis) {
    Vec2 ends = keys.reading() ? Vec2{-HUGE_VAL, HUGE_VAL} : Vec2{box.low[axis], box.high[axis]};
    const bool has_limit = std::isfinite(ends[0]) || std::isfinite(ends[1]);
    bounded |= has_limit;
    keys.written_if(has_limit || (axis == 2 && !bounded))
        .optional(form::axis_names[axis], ends, form::array(form::length_or_infinity));
    keys.refuse_key(ends[0] == ends[1] && std::isinf(ends[0]), form::axis_names[axis],
                    "lies wholly at infinity");
    box.low[axis] = std::min(ends[0], ends[1]);
    box.high[axis] = std::max(ends[0], ends[1]);
  }
}

void wire_keys(Keys& keys, Wire& wire) {
  if (keys.required("points", wire.points, form::list(form::point, 2))) drop_repeated(wire.points);
  keys.refuse_key(wire.points.size() < 2, "points", "needs two or more different points");
  keys.written_if(wire.radius > 0).optional("radius", wire.radius, form::positive(dimension::length));
}

void helix_keys(Keys& keys, Helix& helix) {
  static constexpr std::string_view hands[] = {"right", "left"};
  keys.required("from", helix.from, form::point, "The ends of its axis.");
  keys.required("to", helix.to, form::point);
  keys.refuse(helix.from == helix.to, "has an axis of no length, and so no direction");
  keys.required("radius", helix.radii, form::one_or_each(form::positive(dimension::length)),
                "Two radii make it conical.");
  keys.required("turns", helix.turns, form::positive());
  keys.written_if(helix.left_handed).optional("hand", helix.left_handed, form::choice<bool>(hands));
  keys.written_if(helix.wire_radius > 0)
      .optional("wire_radius", helix.wire_radius, form::positive(dimension::length));
  if (keys.reading()) refuse_flaw(keys.entry(), helix);
}

void sphere_keys(Keys& keys, Ellipsoid& sphere) {
  keys.required("center", sphere.center, form::point);
  keys.required("radius", sphere.radii, form::one_or_each(form::positive(dimension::length)),
                "Three radii make an ellipsoid.");
}

void cylinder_keys(Keys& keys, Cone& cone) {
  keys.required("from", cone.from, form::point);
  keys.required("to", cone.to, form::point);
  keys.required("radius", cone.radii, form::one_or_each(form::non_negative(dimension::length)),
                "Two radii make a cone.");
  keys.refuse_key(cone.radii == Vec2{}, "radius", "is zero", "A conductor of no thickness is a wire");
  keys.refuse(cone.from == cone.to, "has no length, and so no direction",
              "A disc is a frustum with a flat range");
}

void sidewall_key(Keys& keys, double& angle, const Interval& range) {
  keys.written_if(angle != 90)
      .optional("sidewall", angle, form::angle,
                "Between the walls and the lower face. Under 90 the top is narrower.");
  keys.refuse_key(angle <= 0 || angle >= 180, "sidewall", "must lie between 0 and 180 degrees",
                  "Upright walls have 90");
  keys.refuse_key(angle != 90 && range[0] == range[1], "sidewall", "does not apply to a sheet");
}

std::string ring(const Value& value, std::vector<Vec2>& corners) {
  std::string text = form::list(form::pair, 3)(value, corners);
  if (!value.reading()) return text;
  drop_repeated(corners);
  if (corners.size() > 1 && corners.front() == corners.back()) corners.pop_back();
  if (!geometry::encloses_area(corners))
    value.entry->fail("needs three or more corners that are not on one line");
  return text;
}

void prism_keys(Keys& keys, Prism& prism) {
  keys.required("axis", prism.axis, form::axis);
  if (keys.required("range", prism.range, form::pair)) std::ranges::sort(prism.range);
  keys.required("polygon", prism.polygon, ring);
  keys.optional("holes", prism.holes, form::list(ring));
  sidewall_key(keys, prism.sidewall, prism.range);
  if (keys.reading()) refuse_flaw(keys.entry(), prism);
}

void trace_keys(Keys& keys, Trace& trace) {
  for (int axis = 0; axis < 3; ++axis)
    keys.written_if(axis == trace.axis)
        .optional(form::axis_names[axis], trace.range, form::one_or_each(form::length));
  trace.axis = keys.one_of(form::axis_names, trace.axis);
  std::ranges::sort(trace.range);
  keys.required("width", trace.width, form::positive(dimension::length));
  if (keys.required("points", trace.points, form::list(form::pair, 2))) drop_repeated(trace.points);
  keys.refuse_key(trace.points.size() < 2, "points", "needs two or more different points");
  keys.written_if(trace.bend_radius > 0)
      .optional("bend_radius", trace.bend_radius, form::non_negative(dimension::length),
                "Of the centre line.");
  sidewall_key(keys, trace.sidewall, trace.range);
  if (keys.reading()) refuse_flaw(keys.entry(), trace);
}

void frustum_keys(Keys& keys, Frustum& frustum) {
  static constexpr std::string_view sections[] = {"rectangle", "ellipse"};
  keys.required("section", frustum.section, form::choice<Frustum::Section>(sections));
  keys.required("axis", frustum.axis, form::axis);
  keys.required("range", frustum.range, form::pair);
  keys.required("center", frustum.center, form::pair);
  keys.required("widths", frustum.widths, form::array(form::pair), "Full widths at each end.");
  for (int side = 0; side < 2; ++side) {
    const auto [least, most] = std::minmax(frustum.widths[0][side], frustum.widths[1][side]);
    keys.refuse_key(least < 0 || most == 0, "widths", "must be positive, except that one end may be zero");
  }
  keys.refuse_key(frustum.range[0] == frustum.range[1] && frustum.widths[0] != frustum.widths[1], "widths",
                  "must be equal at both ends of a flat range");
  if (frustum.range[0] > frustum.range[1]) {
    std::ranges::reverse(frustum.range);
    std::ranges::reverse(frustum.widths);
  }
}

void operand_keys(Keys& keys, Operand& operand) {
  shape_keys(keys, operand.shape);
  keys.one_of(keys.so_far());
  placement_keys(keys, operand.placement);
}

void combination_key(Keys& keys, std::string_view key, Shape& shape, Operation operation,
                     std::string_view help = {}) {
  const auto operands = [&](const Value& value, Combination& combination) {
    combination.operation = operation;
    return form::list(form::named("operand", operand_keys), 1)(value, combination.operands);
  };
  const Combination* held = std::get_if<Combination>(&shape);
  if (!alternative_key<Combination>(keys, key, shape, operands, help, held && held->operation == operation))
    return;
  const Entry entry = keys.given()[key];
  if (std::get<Combination>(shape).operands.size() < (operation == Operation::unite ? 1 : 2))
    entry.fail("needs two or more shapes");
  bulk_of(shape).check(entry.where());
  refuse_flaw(entry, std::get<Combination>(shape));
}

}  // namespace

void shape_keys(Keys& keys, Shape& shape) {
  const Bounds* box = std::get_if<Bounds>(&shape);
  const bool bounded = box && std::isfinite(box->longest());
  alternative_key<Bounds>(keys, "box", shape, form::named("box", box_keys), "Flat for a sheet.", bounded);
  alternative_key<Bounds>(keys, "layer", shape, form::named("layer", layer_keys),
                          "Unbounded on the axes left out.", !bounded);
  alternative_key<Wire>(keys, "wire", shape, form::named("wire", wire_keys));
  alternative_key<Helix>(keys, "helix", shape, form::named("helix", helix_keys));
  alternative_key<Ellipsoid>(keys, "sphere", shape, form::named("sphere", sphere_keys));
  alternative_key<Cone>(keys, "cylinder", shape, form::named("cylinder", cylinder_keys));
  alternative_key<Prism>(keys, "prism", shape, form::named("prism", prism_keys));
  alternative_key<Trace>(keys, "trace", shape, form::named("trace", trace_keys));
  alternative_key<Frustum>(keys, "frustum", shape, form::named("frustum", frustum_keys));
  alternative_key<Polyhedron>(keys, "stl", shape, form::named("stl", stl_keys));
  combination_key(keys, "union", shape, Operation::unite);
  combination_key(keys, "difference", shape, Operation::subtract, "The first shape, less the others.");
  combination_key(keys, "intersection", shape, Operation::intersect);
}

Bounds box_between(const Vec3& one, const Vec3& other) {
  return without_rounding(Bounds::between(one, other));
}

}  // namespace oth::deck::yaml
