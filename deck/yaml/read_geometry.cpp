#include <algorithm>
#include <cmath>

#include "deck/yaml/names.hpp"
#include "deck/yaml/read.hpp"
#include "text/limits.hpp"

namespace oth::deck::yaml {
namespace {

Box read_box(const Entry& entry) {
  const Box box = read_corners(entry.map({"from", "to"}));
  if (box.from == box.to) entry.fail("is a single point");
  return box;
}

Box read_layer(const Entry& entry) {
  constexpr double unbounded = HUGE_VAL;
  const Map keys = entry.map({"x", "y", "z"});
  Box box{{-unbounded, -unbounded, -unbounded}, {unbounded, unbounded, unbounded}};
  if (!keys.find("x") && !keys.find("y") && !keys.find("z"))
    entry.fail("needs its limits", "Write {z: [z0, z1]}");
  for (int axis = 0; axis < 3; ++axis) {
    const auto limits = keys.find(names::axes[axis]);
    if (!limits) continue;
    const std::vector<Entry> ends = limits->items(2);
    const double a = ends[0].length_or_infinity(), b = ends[1].length_or_infinity();
    if (a == b && std::isinf(a)) limits->fail("lies wholly at infinity");
    box.from[axis] = std::min(a, b);
    box.to[axis] = std::max(a, b);
  }
  return box;
}

Wire read_wire(const Entry& entry) {
  const Entry points = entry.map({"points"})["points"];
  Wire wire;
  for (const Entry& point : points.items()) wire.points.push_back(point.point());
  wire.points.erase(std::unique(wire.points.begin(), wire.points.end()), wire.points.end());
  if (wire.points.size() < 2) points.fail("needs two or more different points");
  return wire;
}

Ellipsoid read_sphere(const Entry& entry) {
  const Map keys = entry.map({"center", "radius"});
  const Entry radius = keys["radius"];
  const std::vector<Entry> radii = radius.is_list() ? radius.items(3) : std::vector(3, radius);
  Ellipsoid sphere{.center = keys["center"].point()};
  for (int axis = 0; axis < 3; ++axis) sphere.radii[axis] = radii[axis].positive(dimension::length);
  return sphere;
}

Cone read_cylinder(const Entry& entry) {
  const Map keys = entry.map({"from", "to", "radius"});
  const Entry radius = keys["radius"];
  const std::vector<Entry> radii = radius.is_list() ? radius.items(2) : std::vector(2, radius);
  const Cone cone{keys["from"].point(),
                  keys["to"].point(),
                  {radii[0].non_negative(dimension::length), radii[1].non_negative(dimension::length)}};
  if (cone.radii[0] == 0 && cone.radii[1] == 0)
    radius.fail("is zero", "A conductor of no thickness is a wire");
  if (cone.from == cone.to) {
    entry.fail("has no length, and so no direction", "A disc is a frustum with a flat range");
  }
  return cone;
}

Prism read_prism(const Entry& entry) {
  const Map keys = entry.map({"axis", "range", "polygon"});
  Prism prism{keys["axis"].axis(), keys["range"].pair()};
  std::ranges::sort(prism.range);
  std::vector<Vec2>& polygon = prism.polygon;
  for (const Entry& corner : keys["polygon"].items()) polygon.push_back(corner.pair());
  polygon.erase(std::unique(polygon.begin(), polygon.end()), polygon.end());
  if (polygon.size() > 1 && polygon.front() == polygon.back()) polygon.pop_back();
  if (!encloses_area(polygon)) {
    keys["polygon"].fail("needs three or more corners that are not on one line");
  }
  return prism;
}

Frustum read_frustum(const Entry& entry) {
  const Map keys = entry.map({"section", "axis", "range", "center", "widths"});
  Frustum frustum{keys["section"].choice<Frustum::Section>(names::sections), keys["axis"].axis(),
                  keys["range"].pair(), keys["center"].pair()};
  const Entry widths = keys["widths"];
  const std::vector<Entry> ends = widths.items(2);
  frustum.widths = {ends[0].pair(), ends[1].pair()};
  for (int side = 0; side < 2; ++side) {
    const auto [least, most] = std::minmax(frustum.widths[0][side], frustum.widths[1][side]);
    if (least < 0 || most == 0) widths.fail("must be positive, except that one end may be zero");
  }
  if (frustum.range[0] == frustum.range[1] && frustum.widths[0] != frustum.widths[1]) {
    widths.fail("must be equal at both ends of a flat range");
  }
  if (frustum.range[0] > frustum.range[1]) {
    std::ranges::reverse(frustum.range);
    std::ranges::reverse(frustum.widths);
  }
  return frustum;
}

Shape read_shape(const Entry& entry, const MaterialIndex& material_index, Description& deck) {
  const std::string& kind = entry.key();
  if (kind == "box") return read_box(entry);
  if (kind == "layer") return read_layer(entry);
  if (kind == "wire") return read_wire(entry);
  if (kind == "sphere") return read_sphere(entry);
  if (kind == "cylinder") return read_cylinder(entry);
  if (kind == "prism") return read_prism(entry);
  if (kind == "stl") return read_stl_body(entry, deck);
  if (kind == "voxels") return read_voxel_body(entry, material_index, deck);
  return read_frustum(entry);
}

Repeat read_repeat(const Entry& entry) {
  const Map keys = entry.map({"count", "step"});
  Repeat repeat{.step = keys["step"].point()};
  const std::vector<Entry> counts = keys["count"].items(3);
  for (int axis = 0; axis < 3; ++axis) {
    repeat.count[axis] = counts[axis].integer(1, limits::cells_per_axis);
    if (repeat.count[axis] > 1 && repeat.step[axis] == 0) {
      keys["step"].fail("is zero along " + std::string(names::axes[axis]) + ", so the copies would coincide");
    }
  }
  return repeat;
}

}  // namespace

void read_geometry(const Map& top, Description& deck) {
  static constexpr std::string_view shapes[] = {"box",   "layer",   "wire", "sphere", "cylinder",
                                                "prism", "frustum", "stl",  "voxels"};
  const auto geometry = top.find("geometry");
  if (!geometry) return;
  const MaterialIndex material_index(deck.materials);
  for (const Entry& entry : geometry->items()) {
    const Map keys = entry.map({"name", "material", "box", "layer", "wire", "sphere", "cylinder", "prism",
                                "frustum", "stl", "voxels", "repeat", "max_cell"});
    Body body{.where = entry.where()};
    const auto name = keys.find("name");
    body.name = name ? name->name() : "body " + std::to_string(deck.bodies.size() + 1);
    const Entry shape = keys.one_of(shapes);
    if (shape.key() != "voxels") {
      body.material = material_index(keys["material"]);
    } else if (const auto material = keys.find("material")) {
      material->fail("does not apply to voxels, which bring their own");
    }
    body.shape = read_shape(shape, material_index, deck);
    if (const auto repeat = keys.find("repeat")) body.repeat = read_repeat(*repeat);
    if (const auto width = keys.find("max_cell")) body.max_cell = width->positive(dimension::length);
    deck.bodies.push_back(std::move(body));
  }
}

}  // namespace oth::deck::yaml
