#include <algorithm>
#include <cmath>

#include "deck/yaml/table.hpp"
#include "text/limits.hpp"

namespace oth::deck::yaml {
namespace {

void box_keys(Keys& keys, Box& box) {
  keys.required("from", box.from, form::point);
  keys.required("to", box.to, form::point);
  if (keys.reading()) box = box_between(box.from, box.to);
  keys.refuse(box.from == box.to, "is a single point");
}

void layer_keys(Keys& keys, Box& box) {
  keys.refuse(!keys.has("x") && !keys.has("y") && !keys.has("z"), "needs its limits", "Write {z: [z0, z1]}");
  bool bounded = false;
  for (int axis = 0; axis < 3; ++axis) {
    Vec2 ends = keys.reading() ? Vec2{-HUGE_VAL, HUGE_VAL} : Vec2{box.from[axis], box.to[axis]};
    const bool has_limit = std::isfinite(ends[0]) || std::isfinite(ends[1]);
    bounded |= has_limit;
    keys.written_if(has_limit || (axis == 2 && !bounded))
        .optional(form::axis_names[axis], ends, form::array(form::length_or_infinity));
    keys.refuse_key(ends[0] == ends[1] && std::isinf(ends[0]), form::axis_names[axis],
                    "lies wholly at infinity");
    box.from[axis] = std::min(ends[0], ends[1]);
    box.to[axis] = std::max(ends[0], ends[1]);
  }
}

void wire_keys(Keys& keys, Wire& wire) {
  if (keys.required("points", wire.points, form::list(form::point, 2)))
    wire.points.erase(std::unique(wire.points.begin(), wire.points.end()), wire.points.end());
  keys.refuse_key(wire.points.size() < 2, "points", "needs two or more different points");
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

void prism_keys(Keys& keys, Prism& prism) {
  std::vector<Vec2>& polygon = prism.polygon;
  keys.required("axis", prism.axis, form::axis);
  keys.required("range", prism.range, form::pair);
  keys.required("polygon", polygon, form::list(form::pair, 3));
  if (!keys.reading()) return;
  std::ranges::sort(prism.range);
  polygon.erase(std::unique(polygon.begin(), polygon.end()), polygon.end());
  if (polygon.size() > 1 && polygon.front() == polygon.back()) polygon.pop_back();
  keys.refuse_key(!encloses_area(polygon), "polygon", "needs three or more corners that are not on one line");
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

void repeat_keys(Keys& keys, Repeat& repeat) {
  keys.required("count", repeat.count, form::array(form::Integer{1, limits::cells_per_axis}));
  keys.required("step", repeat.step, form::point);
  for (int axis = 0; axis < 3; ++axis) {
    keys.refuse_key(
        repeat.count[axis] > 1 && repeat.step[axis] == 0, "step",
        "is zero along " + std::string(form::axis_names[axis]) + ", so the copies would coincide");
  }
}

/// The row of one alternative of a shape.
template <class Kind>
void shape_key(Keys& keys, std::string_view key, Shape& shape, void (*rows)(Keys&, Kind&),
               std::string_view help = {}, bool written = true) {
  Kind* const held = keys.writing() ? std::get_if<Kind>(&shape) : nullptr;
  if (Kind read; keys.written_if(held && written).optional(key, held ? *held : read, rows, help))
    shape = std::move(read);
}

void body_keys(Keys& keys, Body& body) {
  if (keys.reading()) body.name = "body " + std::to_string(keys.deck().bodies.size());
  keys.optional("name", body.name, form::name);
  keys.only_if(!keys.has("voxels") && !std::holds_alternative<Voxels>(body.shape),
               "does not apply to voxels, which bring their own")
      .required("material", body.material, form::material, "Required, except with voxels.");
  const Box* box = std::get_if<Box>(&body.shape);
  const auto finite = [](const Vec3& at) {
    return std::ranges::all_of(at, [](double x) { return std::isfinite(x); });
  };
  const bool bounded = box && finite(box->from) && finite(box->to);
  const std::size_t first_shape = keys.so_far().size();
  shape_key(keys, "box", body.shape, box_keys, "Flat for a sheet.", bounded);
  shape_key(keys, "layer", body.shape, layer_keys, "Unbounded on the axes left out.", !bounded);
  shape_key(keys, "wire", body.shape, wire_keys);
  shape_key(keys, "sphere", body.shape, sphere_keys);
  shape_key(keys, "cylinder", body.shape, cylinder_keys);
  shape_key(keys, "prism", body.shape, prism_keys);
  shape_key(keys, "frustum", body.shape, frustum_keys);
  shape_key(keys, "stl", body.shape, stl_keys);
  shape_key(keys, "voxels", body.shape, voxel_keys);
  keys.one_of(keys.so_far().subspan(first_shape));
  keys.optional("max_cell", body.max_cell, form::positive(dimension::length),
                "The widest cell of the automatic mesh in this body.");
  keys.written_if(body.repeat != Repeat()).optional("repeat", body.repeat, repeat_keys);
}

}  // namespace

Box box_between(const Vec3& one, const Vec3& other) {
  Box box{one, other};
  for (int axis = 0; axis < 3; ++axis) {
    if (box.from[axis] > box.to[axis]) std::swap(box.from[axis], box.to[axis]);
  }
  return without_rounding(box);
}

void geometry_keys(Keys& keys, Description& deck) {
  keys.optional("geometry", deck.bodies, form::list(form::named("body", body_keys)),
                "A later body overwrites an earlier one.");
}

}  // namespace oth::deck::yaml
