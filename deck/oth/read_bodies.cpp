#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "deck/oth/read.hpp"
#include "geometry/polygon.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::openthfd {
namespace {

Material read_material_line(const Statement& line, Statements& lines) {
  const bool has_type = !lines.time_domain() || lines.version() >= 22;
  line.expect(has_type ? "type epsr sigma mur sigma_m" : "epsr sigma mur sigma_m");
  const std::size_t first = has_type ? 1 : 0;
  Material material{.eps = line.number(first), .where = line.where()};
  if (has_type && line.integer(0, "its type", 1, 2) == 2) {
    material.dispersion = Dispersion{line.number(2), line.number(3), line.number(4)};
    if (!lines.time_domain())
      lines.warn(line.where(), "type 2 is read as in OpenFDTD: einf + a/(jw) + b/(c + jw)");
  } else {
    material.sigma = line.non_negative(first + 1, "conductivity");
    material.mu = line.number(first + 2);
    material.sigma_m = line.non_negative(first + 3, "magnetic conductivity");
  }
  for (std::size_t i = first + 4; i < line.size() && !line.word(i).starts_with('#'); ++i) {
    material.name.append(material.name.empty() ? "" : " ").append(line.word(i));
  }
  return material;
}

void read_material_lines(Statements& lines, Description& deck) {
  std::unordered_set<std::string> names{"vacuum", "pec"};
  const std::deque<Statement>& materials = lines.all("material");
  limits::check(materials.size(), limits::materials, "materials", deck.where);
  for (const Statement& line : materials) {
    Material material = read_material_line(line, lines);
    const std::string id = std::to_string(deck.materials.size());
    if (material.name.empty()) material.name = "material " + id;
    while (!names.insert(material.name).second) material.name += " " + id;
    deck.materials.push_back(std::move(material));
  }
}

/// The shape's parameters follow the material and the code.
double parameter(const Statement& line, int index) { return line.number(2 + index); }

Bounds bounding_box(const Statement& line) {
  line.expect("id shape x1 x2 y1 y2 z1 z2");
  Bounds box;
  for (int axis = 0; axis < 3; ++axis) {
    const double a = parameter(line, 2 * axis), b = parameter(line, 2 * axis + 1);
    box.low[axis] = std::min(a, b);
    box.high[axis] = std::max(a, b);
  }
  return box;
}

std::optional<Shape> box_of(const Statement& line) {
  const Bounds box = without_rounding(bounding_box(line));
  if (box.low == box.high) return std::nullopt;
  return box;
}

std::optional<Shape> ellipsoid_of(const Statement& line) {
  const Bounds box = bounding_box(line);
  Ellipsoid ellipsoid;
  for (int axis = 0; axis < 3; ++axis) {
    ellipsoid.center[axis] = (box.low[axis] + box.high[axis]) / 2;
    ellipsoid.radii[axis] = (box.high[axis] - box.low[axis]) / 2;
    if (ellipsoid.radii[axis] == 0) return std::nullopt;
  }
  return ellipsoid;
}

std::optional<Shape> cylinder_of(const Statement& line, int axis) {
  const Bounds box = bounding_box(line);
  Frustum cylinder{.axis = axis, .range = {box.low[axis], box.high[axis]}};
  for (int side = 0; side < 2; ++side) {
    const int across = axes_across(axis)[side];
    cylinder.center[side] = (box.low[across] + box.high[across]) / 2;
    cylinder.widths[0][side] = cylinder.widths[1][side] = box.high[across] - box.low[across];
    if (cylinder.widths[0][side] == 0) return std::nullopt;
  }
  return cylinder;
}

std::optional<Shape> prism_of(const Statement& line, int axis) {
  line.expect("id shape a1 a2 u1 u2 u3 v1 v2 v3");
  const auto [first, second] = cyclic_places(axis);
  Prism prism{.axis = axis, .range = {parameter(line, 0), parameter(line, 1)}};
  std::ranges::sort(prism.range);
  for (int corner = 0; corner < 3; ++corner) {
    prism.polygon.push_back(
        {parameter(line, 2 + 3 * first + corner), parameter(line, 2 + 3 * second + corner)});
  }
  if (!geometry::encloses_area(prism.polygon)) return std::nullopt;
  return prism;
}

std::optional<Shape> frustum_of(const Statement& line, int code) {
  line.expect("id shape a1 a2 u0 v0 wu1 wv1 wu2 wv2");
  Frustum frustum{.section = code < 50 ? Frustum::Section::rectangle : Frustum::Section::ellipse,
                  .axis = code % 10 - 1,
                  .range = {parameter(line, 0), parameter(line, 1)}};
  for (int side = 0; side < 2; ++side) {
    const int place = cyclic_places(frustum.axis)[side];
    frustum.center[side] = parameter(line, 2 + place);
    double start = line.non_negative(6 + place, "width"), end = line.non_negative(8 + place, "width");
    // OpenFDTD treats a flat code 41 apart from the other five.
    if (frustum.range[0] == frustum.range[1]) start = end = code == 41 ? (start + end) / 2 : start;
    if (start == 0 && end == 0) return std::nullopt;
    frustum.widths[0][side] = start;
    frustum.widths[1][side] = end;
  }
  if (frustum.range[0] > frustum.range[1]) {
    std::ranges::reverse(frustum.range);
    std::ranges::reverse(frustum.widths);
  }
  return frustum;
}

/// Nothing, and a warning, for a shape that holds no point.
std::optional<Shape> read_shape_line(const Statement& line, Statements& lines) {
  const int code = line.integer(1, "its shape", -1'000'000, 1'000'000);
  const int family = code / 10, axis = code % 10 - 1;
  const bool axial = axis >= 0 && axis < 3;
  std::optional<Shape> shape;
  if (code == 1) {
    shape = box_of(line);
  } else if (code == 2) {
    shape = ellipsoid_of(line);
  } else if (axial && family == 1) {
    shape = cylinder_of(line, axis);
  } else if (axial && family == 3) {
    shape = prism_of(line, axis);
  } else if (axial && (family == 4 || family == 5)) {
    shape = frustum_of(line, code);
  } else {
    lines.warn(line.where(), "the shape code " + line.word(1) + " is unknown, so the body is skipped");
    return std::nullopt;
  }
  if (!shape) lines.warn(line.where(), "the body has no extent, and is skipped");
  return shape;
}

void read_geometry_lines(Statements& lines, Description& deck) {
  const std::deque<Statement>& bodies = lines.all("geometry");
  const std::deque<Statement>& names = lines.all("name");
  auto name = names.begin();
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Statement& line = bodies[i];
    Body body{.name = "body " + std::to_string(i + 1), .where = line.where()};
    for (; name != names.end() && (i + 1 == bodies.size() || name->line() < bodies[i + 1].line()); ++name) {
      if (name->line() > line.line()) body.name = name->text();
    }
    body.material = line.integer(0, "its material", 0, limits::materials + 1);
    if (body.material >= deck.materials.size()) {
      line.fail("uses material " + line.word(0) + ", which is not defined",
                "0 is vacuum, 1 is PEC, and the 'material' lines define 2, 3, ... in order");
    }
    if (std::optional<Shape> shape = read_shape_line(line, lines)) {
      body.shape = std::move(*shape);
      deck.bodies.push_back(std::move(body));
    }
  }
}

bool fills_mesh(const Body& body, const Description& deck) {
  const Bounds* box = std::get_if<Bounds>(&body.shape);
  for (int axis = 0; box && axis < 3; ++axis) {
    const std::vector<double>& mesh = deck.mesh[axis].lines;
    const double slack = 1e-6 * (mesh.back() - mesh.front());
    if (box->low[axis] > mesh.front() + slack || box->high[axis] < mesh.back() - slack) return false;
  }
  return box != nullptr;
}

/// OpenTHFD's arguments for this line are not published, so the medium is taken from the geometry.
void read_fullspace(Statements& lines, Description& deck) {
  const Statement* line = lines.last("fullspace");
  if (!line || parse_number(line->word(0)) == 0.0) return;
  if (lines.time_domain()) {
    lines.warn(line->where(), "'fullspace' is skipped under an OpenFDTD header");
    return;
  }
  if (deck.bodies.empty() || !fills_mesh(deck.bodies[0], deck) || deck.bodies[0].material == pec) {
    line->fail("needs the first geometry to be a box that fills the whole mesh with the medium");
  }
  deck.background = deck.bodies[0].material;
  lines.warn(line->where(), "the plane wave travels in " + in_quotes(deck.materials[deck.background].name) +
                                ", which fills the mesh; the values of 'fullspace' are not read");
}

}  // namespace

void read_bodies(Statements& lines, Description& deck) {
  read_material_lines(lines, deck);
  read_geometry_lines(lines, deck);
  read_fullspace(lines, deck);
}

}  // namespace oth::deck::openthfd
