#include "metal/solids.hpp"

#include <algorithm>
#include <cmath>

#include "metal/posts.hpp"
#include "metal/slanted_rims.hpp"

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;

/// The two sides of a wall have normals whose product is below this. Those of a corner or a bump do not.
constexpr double opposite_sides = -0.5;
/// The sine of the most by which the wall under a rim may lean.
constexpr double steepest_lean = 0.35;

/// The squared sine between a face and a surface. One that is more nearly parallel has next to no H through
/// it.
constexpr double least_tilt = 0.05;

/// In its own lengths. An edge that would have to reach further has next to no field along it.
constexpr double farthest_reach = 10;
/// As a share of a wall's area. A component of H that runs along fewer steps is too weak to matter.
constexpr double fewest_steps = 0.25;
/// The normals of two walls that meet in a corner have a product below this.
constexpr double two_walls = 0.6;

/// The node at which line number `n` along an axis enters a box.
Point3 line_start(const Box& nodes, int axis, Index n) {
  const auto [u, v] = geometry::axes_across(axis);
  return stepped(stepped(nodes.low, u, static_cast<int>(n % nodes.size(u))), v,
                 static_cast<int>(n / nodes.size(u)));
}

/// The inverse of that, for any node on the line.
Index line_number(const Box& nodes, int axis, const Point3& node) {
  const auto [u, v] = geometry::axes_across(axis);
  return Index{node[v] - nodes.low[v]} * nodes.size(u) + node[u] - nodes.low[u];
}

Index line_count(const Box& nodes, int axis) { return nodes.empty() ? 0 : nodes.sites() / nodes.size(axis); }

bool is_square_to(const Vec3& normal, int axis) { return std::abs(normal[axis]) > 1 - 1e-10; }

bool is_slanted(const Vec3& normal) {
  const Vec3 unit = normalised(normal);
  return normal != Vec3{} && !is_square_to(unit, 0) && !is_square_to(unit, 1) && !is_square_to(unit, 2);
}

}  // namespace

SolidCutter::SolidCutter(Lattice& lattice)
    : lattice_(lattice), mesh_(lattice.mesh), drawing_(lattice.drawing) {
  for (const Part& part : drawing_.parts()) {
    if (part.adds && part.form == Part::Form::solid) bounds_ = bounds_.joined(part.bounds);
  }
  if (!bounds_.empty()) nodes_ = lattice.nodes_round(bounds_, 1);
}

/// It is the same for every window, so that ranks round alike.
Interval SolidCutter::extent_along(int axis) const {
  const bool whole = mesh_.periodic(axis);
  return {mesh_.node(axis, whole ? -1 : mesh_.nearest_node(axis, bounds_.low[axis]) - 1),
          mesh_.node(axis, (whole ? mesh_.cells(axis) : mesh_.nearest_node(axis, bounds_.high[axis])) + 1)};
}

Interval SolidCutter::range_of(const Edge& edge) const {
  return {mesh_.node(edge.axis, edge.at[edge.axis]), mesh_.node(edge.axis, edge.at[edge.axis] + 1)};
}

const Runs& SolidCutter::line_through(int axis, const Point3& node) const {
  static const Runs none;
  Point3 at = mesh_.wrapped({axis, node}).at;
  at[axis] = nodes_.low[axis];
  if (!nodes_.contains(at)) return none;
  return lines_[axis][line_number(nodes_, axis, at)];
}

void SolidCutter::fill() {
  for (int axis = 0; axis < 3; ++axis) {
    const Index count = line_count(nodes_, axis);
    lines_[axis].resize(count);
#pragma omp parallel for schedule(dynamic, 64)
    for (Index n = 0; n < count; ++n) {
      const Vec3 through = mesh_.position(line_start(nodes_, axis, n));
      lines_[axis][n] = drawing_.solids_with_surfaces(Ray::along(axis, through, extent_along(axis)));
    }
    for (Index n = 0; n < count; ++n) fill_line(axis, line_start(nodes_, axis, n));
  }
  SiteMap<Leak>& leaks = lattice_.leaks;
#pragma omp parallel for schedule(dynamic, 16)
  for (Index row = 0; row < leaks.rows(); ++row)
    leaks.for_each_in_row(
        row, [&](const Edge& edge, const Leak& leak) { leaks[edge] = leak_of(edge, leak.part); });
}

void SolidCutter::fill_line(int axis, Point3 at) {
  const Runs& pieces = line_through(axis, at);
  const double slack = 2 * drawing_.slack();
  const auto part_at = [&](double x) {
    return meeting(pieces, {x - 2 * slack, x + 2 * slack}).front().low.part;
  };
  for (const Run& run : merged(pieces, drawing_.slack())) {
    for (int side = 0; side < 2; ++side) {
      const RunEnd& end = side == 0 ? run.low : run.high;
      const bool is_image =
          end.at < mesh_.lines[axis].front() - slack || end.at > mesh_.lines[axis].back() + slack;
      if (is_image || !is_square_to(end.normal, axis)) continue;
      Vec3 point = mesh_.position(at);
      point[axis] = end.at;
      Level& level = levels_[{axis, side, std::llround(end.at / slack)}];
      level = {end.at, level.extent.joined({point, point})};
    }
    int& i = at[axis];
    for (i = std::max(mesh_.cell_at(axis, run.low.at), nodes_.low[axis]); i < nodes_.high[axis]; ++i) {
      const auto [from, to] = range_of({axis, at});
      if (from < run.low.at - slack) continue;
      if (from > run.high.at + slack) break;
      if (!lattice_.holds(at)) lattice_.take(at, Lattice::inside, part_at(from));
      if (to <= run.high.at + slack) lattice_.make_metal({axis, at}, {part_at((from + to) / 2)});
    }
  }
}

/// An edge conducts for the metal that reaches half way to the next metal edge, or all the way to an open
/// one.
Leak SolidCutter::leak_of(const Edge& edge, int part) const {
  Vec3 middle = mesh_.position(edge.at);
  middle[edge.axis] = mesh_.centre(edge.axis, edge.at[edge.axis]);
  Leak leak{part, 1, HUGE_VAL};
  for (const int axis : geometry::axes_across(edge.axis)) {
    const int i = edge.at[axis];
    Interval range;
    for (const int side : {0, 1}) {
      const Edge next{edge.axis, stepped(edge.at, axis, 2 * side - 1)};
      const bool shared = lattice_.is_metal(next) || !lattice_.has(next, false);
      range[side] = shared ? mesh_.centre(axis, i + side - 1) : mesh_.node(axis, next.at[axis]);
    }
    const double slack = 2 * drawing_.slack();
    const Runs runs = merged(drawing_.solids_with_surfaces(Ray::along(axis, middle, range)), slack);
    const std::span<const Run> own = meeting(runs, {middle[axis] - slack, middle[axis] + slack});
    const double dual_width = mesh_.centre(axis, i) - mesh_.centre(axis, i - 1);
    const double extent = std::max(own.empty() ? 0 : own[0].length(), Weight::least_open * dual_width);
    leak.filled *= extent / dual_width;
    leak.thickness = std::min(leak.thickness, extent);
  }
  return leak;
}

void SolidCutter::close_thin_walls() {
  const auto is_plain = [](const Part& part) {
    return part.form != Part::Form::solid || (part.adds && !part.solid);
  };
  if (std::ranges::all_of(drawing_.parts(), is_plain)) return;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Runs> lines(line_count(nodes_, axis));
#pragma omp parallel for schedule(dynamic, 64)
    for (Index n = 0; n < std::ssize(lines); ++n) {
      const Point3 at = line_start(nodes_, axis, n);
      if (!lattice_.has({axis, at}, true)) continue;
      const Vec3 centre{mesh_.centre(0, at[0]), mesh_.centre(1, at[1]), mesh_.centre(2, at[2])};
      lines[n] = merged(drawing_.solids(Ray::along(axis, centre, extent_along(axis))), drawing_.slack());
    }
    for (Index n = 0; n < std::ssize(lines); ++n) {
      for (const Run& run : lines[n]) close_wall(axis, line_start(nodes_, axis, n), run);
    }
  }
  fill_notches();
}

/// Of a line through the cells' centres. Any way from one side of a thin wall to the other passes a centre in
/// it, or passes it between two centres. Those cells and the faces between those centres become metal.
void SolidCutter::close_wall(int axis, Point3 at, const Run& run) {
  if (dot(run.low.normal, run.high.normal) > opposite_sides || drawing_[run.low.part].slender) return;
  const Vec3 normal = normalised(run.high.normal - run.low.normal);
  const double middle = (run.low.at + run.high.at) / 2;
  if (middle < mesh_.lines[axis].front() || middle > mesh_.lines[axis].back()) return;
  at[axis] = mesh_.cell_at(axis, middle);
  Vec3 spans;
  for (int a = 0; a < 3; ++a) spans[a] = std::abs(normal[a]) * mesh_.width(a, at[a]);
  // No face has corners on both sides of a wall that is thicker than this.
  const double tight = spans[0] + spans[1] + spans[2] - std::ranges::min(spans);
  if (run.length() * std::abs(normal[axis]) > 0.999 * tight) return;

  const int nearest = mesh_.nearest_node(axis, middle);
  const auto holds = [&](double x) { return run.overlap({x, x}) > -2 * drawing_.slack(); };
  const bool square = is_square_to(run.low.normal, axis) && is_square_to(run.high.normal, axis);
  if (square && holds(mesh_.node(axis, nearest))) return;
  bool has_cell = false;
  for (at[axis] = mesh_.cell_at(axis, run.low.at); at[axis] <= mesh_.cell_at(axis, run.high.at); ++at[axis]) {
    if (!holds(mesh_.centre(axis, at[axis]))) continue;
    has_cell = true;
    for (int side = 0; side < 6; ++side)
      close_face({side / 2, stepped(at, side / 2, side % 2)}, run,
                 square ? geometry::unit_vector(axis) : normal);
  }
  at[axis] = nearest;
  if (!has_cell) close_face({axis, at}, run, normal);
}

void SolidCutter::close_face(const Edge& face, const Run& run, const Vec3& normal) {
  const int axis = face.axis;
  const int part = run.low.part;
  const double node = mesh_.node(axis, face.at[axis]);
  const double dual_width = mesh_.centre(axis, face.at[axis]) - mesh_.centre(axis, face.at[axis] - 1);
  const double depth = std::max(
      {run.length() * std::ranges::max({std::abs(normal[0]), std::abs(normal[1]), std::abs(normal[2])}),
       drawing_[part].thickness, drawing_.slack()});
  const bool square = is_square_to(normal, axis);
  for (const Edge& edge : edges_round(face)) {
    for (const Point3& end : {edge.at, stepped(edge.at, edge.axis)}) {
      if (!lattice_.holds(end)) wall_nodes_.push_back(end);
      lattice_.take(end, Lattice::in_wall, part);
    }
    lattice_.make_metal(edge, {part, depth / dual_width, depth});
    if (!square && geometry::axis_of(normal) >= 0) continue;
    // A component of H has its loss only on the steps that it runs along.
    const double true_area = 1 / std::max(std::abs(normal[axis]) + std::abs(normal[edge.axis]), fewest_steps);
    lattice_.cover(edge, axis, 0, square ? run.low.at : node, part, true_area);
    lattice_.cover(edge, axis, 1, square ? run.high.at : node, run.high.part, true_area);
  }
}

/// Whether an open edge is all that keeps a face open whose centre lies in a solid.
bool SolidCutter::is_notch(const Edge& edge) const {
  if (lattice_.is_metal(edge) || !lattice_.has(edge, false) || !lattice_.holds(edge.at) ||
      !lattice_.holds(stepped(edge.at, edge.axis)))
    return false;
  for (int side = 0; side < 4; ++side) {
    const int across = geometry::axes_across(edge.axis)[side / 2];
    const Edge face{3 - edge.axis - across, stepped(edge.at, across, -(side % 2))};
    const auto is_metal = [&](const Edge& other) { return lattice_.is_metal(other); };
    if (std::ranges::count_if(edges_round(face), is_metal) < 3) continue;
    Vec3 centre = mesh_.position(face.at);
    for (const int axis : {edge.axis, across}) centre[axis] = mesh_.centre(axis, face.at[axis]);
    const double reach = 4 * drawing_.slack();
    if (!drawing_.solids(Ray::along(across, centre, {centre[across] - reach, centre[across] + reach}))
             .empty())
      return true;
  }
  return false;
}

/// Where a wall turns from thick to thin, as the cells grow along it, the first node of its staircase may lie
/// beside one that is inside. An open edge between them would leave a groove that is a cell deep.
void SolidCutter::fill_notches() {
  std::vector<std::pair<Edge, int>> notches;
  for (const Point3& node : wall_nodes_) {
    for (int way = 0; way < 6; ++way) {
      const Edge edge{way / 2, stepped(node, way / 2, -(way % 2))};
      if (is_notch(edge)) notches.emplace_back(edge, lattice_.owner(node));
    }
  }
  for (const auto& [edge, part] : notches) lattice_.make_metal(edge, {part, 0.5, mesh_.length(edge) / 2});
}

std::optional<int> SolidCutter::part_beside(const Point3& node, int axis, int side) const {
  if (!lattice_.holds(stepped(node, axis, 2 * side - 1), Lattice::inside)) return {};
  const double here = mesh_.node(axis, node[axis]);
  const double half_way = mesh_.centre(axis, node[axis] + side - 1);
  const double slack = drawing_.slack();
  const std::span<const Run> runs =
      meeting(line_through(axis, node), {std::min(here, half_way) - slack, std::max(here, half_way) + slack});
  return runs.empty() ? std::nullopt : std::optional(runs[0].low.part);
}

/// Returns whether a solid takes any of it.
bool SolidCutter::cut_edge(const Edge& edge) {
  if (!lattice_.is_metal(edge) && (lattice_.holds(edge.at, Lattice::in_wall) ||
                                   lattice_.holds(stepped(edge.at, edge.axis), Lattice::in_wall)))
    return reach_wall(edge);
  const Interval range = range_of(edge);
  const std::span<const Run> near = meeting(line_through(edge.axis, edge.at), range);
  if (near.empty()) return false;
  if (lattice_.is_metal(edge)) return true;
  bool cut = false;
  for (const Run& run : merged({near.begin(), near.end()}, drawing_.slack())) {
    if (run.overlap(range) <= 2 * drawing_.slack()) continue;
    RunEnd end = run.high.at < range[1] ? run.high : run.low;
    if (run.high.at < range[1] && run.low.at > range[0])
      end.normal = normalised(run.low.normal + run.high.normal);
    if (!end.is_surface()) end.normal = geometry::unit_vector((edge.axis + 1) % 3);
    lattice_.add_surface(edge, false, {end.normal, run.overlap(range) / mesh_.length(edge), 0, end.part});
    cut = true;
  }
  return cut;
}

/// The surface that an edge's line meets by its one metal node. `at` is the distance from the free node.
std::optional<RunEnd> SolidCutter::wall_ahead(const Edge& edge) const {
  const int axis = edge.axis;
  const bool rises = !lattice_.holds(edge.at);
  if (rises != lattice_.holds(stepped(edge.at, axis))) return {};
  const double start = range_of(edge)[rises ? 0 : 1];
  const std::span<const Run> ahead =
      meeting(line_through(axis, edge.at), rises ? Interval{start, HUGE_VAL} : Interval{-HUGE_VAL, start});
  if (ahead.empty()) return {};
  RunEnd wall = rises ? ahead.front().low : ahead.back().high;
  wall.at = std::abs(wall.at - start);
  // Past the wall's rim the line may meet other metal.
  const double beyond = (wall.at - mesh_.length(edge)) * std::abs(wall.normal[axis]);
  if (!wall.is_surface() || beyond > cells_along(mesh_, mesh_.position(edge.at), wall.normal)) return {};
  return wall;
}

/// An edge that ends on a staircase gets the length from its free node to the wall's true surface, which may
/// lie beyond its end. Bare steps would slow a wave along the wall, as grooves do.
bool SolidCutter::reach_wall(const Edge& edge) {
  if (const std::optional<Surface> rim = surface_at_slanted_rim(lattice_, edge, farthest_reach)) {
    lattice_.add_surface(edge, false, *rim, true);
    return true;
  }
  const std::optional<RunEnd> wall = wall_ahead(edge);
  if (!wall || !is_slanted(wall->normal) || !drawing_[wall->part].crowds) return false;
  const double open = std::min(wall->at / mesh_.length(edge), farthest_reach);
  lattice_.add_surface(edge, false, {wall->normal, 1 - open, 0, wall->part}, true);
  return true;
}

/// If its two metal edges belong to two walls, and not to a step in one: how much it holds of the rectangle
/// that its other two edges span.
std::optional<double> SolidCutter::share_in_corner(const Edge& face) const {
  std::vector<RunEnd> walls;
  std::vector<Vec3> reaches;
  for (const Edge& edge : edges_round(face)) {
    if (lattice_.is_metal(edge)) continue;
    const Point3 end = stepped(edge.at, edge.axis);
    const bool at_plate =
        lattice_.holds(edge.at, Lattice::in_plate) != lattice_.holds(end, Lattice::in_plate);
    const std::optional<RunEnd> wall =
        at_plate ? RunEnd{mesh_.length(edge), geometry::unit_vector(edge.axis)} : wall_ahead(edge);
    if (!wall) return {};
    walls.push_back(*wall);
    reaches.push_back(geometry::unit_vector(edge.axis, lattice_.holds(end) ? wall->at : -wall->at));
  }
  if (walls.size() != 2 || dot(reaches[0], reaches[1]) != 0 ||
      std::abs(dot(walls[0].normal, walls[1].normal)) > two_walls)
    return {};
  // In units of the reaches, the walls are the lines x + p y = 1 and q x + y = 1.
  const double p = dot(walls[0].normal, reaches[1]) / dot(walls[0].normal, reaches[0]);
  const double q = dot(walls[1].normal, reaches[0]) / dot(walls[1].normal, reaches[1]);
  return p * q < 1 ? std::optional(std::clamp((2 - p - q) / (2 * (1 - p * q)), 0.5, 1.5)) : std::nullopt;
}

/// The mean length of two opposite edges gives its area. The pair that points at the wall tells it best.
void SolidCutter::weigh_face_at_wall(const Edge& face) {
  Surface wall;
  Vec3 areas{};
  Vec3 slant{};
  // How fast the areas grow as the metal recedes.
  Vec3 growth{};
  bool at_lossy_rim = false;
  for (const Edge& edge : edges_round(face)) {
    if (lattice_.is_metal(edge)) continue;
    const Weight* const cut = lattice_.edges.find(mesh_.wrapped(edge));
    areas[edge.axis] += cut == nullptr ? 0.5 : cut->open() / 2;
    if (cut == nullptr) continue;
    for (const Surface& surface : cut->surfaces) {
      if (!is_slanted(surface.normal)) continue;
      const Vec3 normal = normalised(surface.normal);
      wall = {wall.normal + normal, 0, 0, std::max(wall.part, surface.part)};
      at_lossy_rim = at_lossy_rim || surface.skin != 0;
      if (surface.skin != 0) {
        growth[edge.axis] += surface.skin / 2;
      } else if (cut->open() < 0.999 * farthest_reach) {
        growth[edge.axis] +=
            0.5 / (mesh_.length(edge) * std::max(std::abs(normal[edge.axis]), 1 / farthest_reach));
      }
      for (const int axis : geometry::axes_across(face.axis))
        slant[axis] += std::abs(normal[axis]) * mesh_.width(axis, face.at[axis]);
    }
  }
  if (slant == Vec3{}) return;
  wall.normal = length(wall.normal) > 1e-6 ? normalised(wall.normal) : geometry::unit_vector(face.axis);
  Vec3 shares = normalised(slant);
  for (double& share : shares) share = std::pow(share, 4);
  const auto [u, v] = geometry::axes_across(face.axis);
  const std::optional<double> corner = share_in_corner(face);
  const double open =
      corner ? *corner * 4 * areas[u] * areas[v] : dot(shares, areas) / (shares[u] + shares[v]);
  Weight* const known = lattice_.faces.find(mesh_.wrapped(face));
  wall.taken = (known == nullptr ? 1 : known->open()) - open;
  if (at_lossy_rim) {
    // The current crowds there, so Wheeler's rule takes the place of the steps' area.
    wall.skin = std::max(dot(shares, growth) / (shares[u] + shares[v]), 0.0);
    if (known != nullptr) known->surfaces[0].skin = known->surfaces[1].skin = 0;
  }
  lattice_.add_surface(face, true, wall);
}

/// Scans the face both ways, once between each two places where its edges are cut. That is exact for planes.
std::vector<Surface> SolidCutter::measure(const Edge& face) const {
  const double slack = 2 * drawing_.slack();
  const std::array<Edge, 4> edges = edges_round(face);
  const double area = mesh_.length(edges[0]) * mesh_.length(edges[2]);
  std::vector<Surface> surfaces;
  double taken = 0;
  for (const int scan : {0, 2}) {
    const int along = edges[scan].axis;
    const int across = edges[2 - scan].axis;
    const Interval length = range_of(edges[scan]);
    const Interval breadth = range_of(edges[2 - scan]);
    std::vector<double> stops{breadth[0], breadth[1]};
    for (const Edge& edge : {edges[2 - scan], edges[3 - scan]}) {
      const std::span<const Run> near = meeting(line_through(across, edge.at), breadth);
      for (const Run& run : merged({near.begin(), near.end()}, drawing_.slack())) {
        for (const double end : {run.low.at, run.high.at})
          stops.push_back(std::clamp(end, breadth[0], breadth[1]));
      }
    }
    std::ranges::sort(stops);
    for (std::size_t n = 0; n + 1 < stops.size(); ++n) {
      const double share = (stops[n + 1] - stops[n]) / area;
      if (stops[n + 1] - stops[n] < 4 * slack) continue;
      Vec3 through = mesh_.position(face.at);
      through[across] = (stops[n] + stops[n + 1]) / 2;
      const Ray ray = Ray::along(along, through, {length[0] - 2 * slack, length[1] + 2 * slack});
      for (const Run& run : merged(drawing_.solids_with_surfaces(ray, face.axis), drawing_.slack())) {
        taken += share * std::max(run.overlap(length), 0.0) / 2;
        const auto add = [&](const RunEnd& end) {
          const double in_plane = std::max(1 - end.normal[face.axis] * end.normal[face.axis], least_tilt);
          const int post = drawing_[end.part].post_axis;
          const bool on_spokes =
              post >= 0 && face.axis != post && along != post && has_skin_on_spokes(lattice_, end.part);
          const double skin =
              drawing_[end.part].lossy && !on_spokes ? share * std::abs(end.normal[along]) / in_plane : 0;
          if (end.is_surface()) surfaces.push_back({end.normal, 0, skin, end.part});
        };
        if (run.low.at > length[0] + slack) add(run.low);
        if (run.high.at < length[1] - slack) add(run.high);
      }
    }
  }
  if (taken < 1e-3) taken = 0;
  // Metal may pass so near a face that the scans miss what is left open.
  if (surfaces.empty() && taken > 0) surfaces.push_back({geometry::unit_vector(face.axis)});
  for (Surface& surface : surfaces) surface.taken = taken / static_cast<double>(surfaces.size());
  std::erase_if(surfaces, [](const Surface& surface) { return surface.taken == 0 && surface.skin == 0; });
  return surfaces;
}

/// Where a plate lies on a solid or flush beside it, only the outer of the two surfaces has a skin.
void SolidCutter::settle_with_plates(const Edge& face, std::vector<Surface>& measured) {
  Weight* const known = lattice_.faces.find(mesh_.wrapped(face));
  if (known == nullptr) return;
  for (Surface& cover : known->surfaces) {
    const Part& plate = drawing_[cover.part];
    if (cover.normal == Vec3{} || plate.form != Part::Form::plate) continue;
    const auto is_level = [&](const Surface& surface) {
      return dot(surface.normal, cover.normal) > 1 - 1e-10 && plate.hides(drawing_[surface.part]);
    };
    std::optional<double> taken;
    for (const Surface& surface : measured) {
      if (is_level(surface)) taken = taken.value_or(0) + surface.taken;
    }
    if (!taken) continue;
    if (*taken > std::max(cover.taken, 0.0) + contact_resolution) {
      cover.skin = 0;
      continue;
    }
    for (Surface& surface : measured) surface.skin *= !is_level(surface);
    std::erase_if(measured, [](const Surface& surface) { return surface.taken == 0 && surface.skin == 0; });
  }
}

void SolidCutter::cut_face(const Edge& face) {
  const std::array<Edge, 4> edges = edges_round(face);
  const std::array corners{edges[0].at, edges[1].at, edges[3].at, stepped(edges[1].at, edges[1].axis)};
  if (std::ranges::any_of(corners,
                          [&](const Point3& node) { return lattice_.holds(node, Lattice::in_wall); }))
    return weigh_face_at_wall(face);
  std::vector<Surface> surfaces = measure(face);
  settle_with_plates(face, surfaces);
  for (const Surface& surface : surfaces) lattice_.add_surface(face, true, surface);
}

/// Each site writes only its own weight, and no face reads that of another.
void SolidCutter::cut() {
  if (nodes_.empty()) return;
  // By node: a bit for each of its edges that a solid takes some of.
  std::vector<std::uint8_t> taken(lattice_.window.sites());
  for_each_site_in_parallel(nodes_, [&](const Point3& node) {
    for (int axis = 0; axis < 3; ++axis) {
      // A staircase may reach past the metal, onto lines that miss it.
      const bool may_feel = !wall_nodes_.empty() || !lines_[axis][line_number(nodes_, axis, node)].empty();
      if (may_feel && lattice_.has({axis, node}, false) && cut_edge({axis, node}))
        taken[lattice_.place(node)] |= 1 << axis;
    }
  });
  const auto taken_at = [&](const Point3& node) {
    const Index place = lattice_.place(node);
    return place < 0 ? 0 : taken[place];
  };
  for_each_site_in_parallel(lattice_.nodes_round(bounds_, 2), [&](const Point3& node) {
    const int own = taken_at(node);
    const std::array next{taken_at(stepped(node, 0)), taken_at(stepped(node, 1)), taken_at(stepped(node, 2))};
    for (int axis = 0; axis < 3; ++axis) {
      const auto [u, v] = geometry::axes_across(axis);
      const bool touched = (((own | next[v]) >> u | (own | next[u]) >> v) & 1) != 0;
      if (touched && lattice_.has({axis, node}, true) && !lattice_.is_closed({axis, node}))
        cut_face({axis, node});
    }
  });
}

/// `at` lies on the wall, level with a flat face that looks up if `side` is 1.
std::optional<Rim> SolidCutter::rim_at(int normal, int side, const Vec3& at, const RunEnd& wall) const {
  if (!wall.is_surface() || std::abs(wall.normal[normal]) > steepest_lean || !drawing_[wall.part].crowds)
    return {};
  const double slack = drawing_.slack();
  Rim rim{.at = at, .normal = normal, .outward = wall.normal, .part = wall.part};
  rim.outward[normal] = 0;
  rim.outward = normalised(rim.outward);
  const Vec3 down = geometry::unit_vector(normal, side == 0 ? 1 : -1);
  const double reach = rim_reach(mesh_, rim);
  const auto cast = [&](const Vec3& origin, const Vec3& direction, const Interval& range) {
    return merged(drawing_.solids({origin, direction, range}), slack);
  };
  measure_across(rim, cast(at + 2 * slack * down, rim.outward, {-reach, reach}), slack);

  const double cell = cells_along(mesh_, at, rim.outward);
  const Runs behind = cast(at - std::min(rim.width / 2, cell / 4) * rim.outward, down, {-8 * slack, reach});
  if (behind.empty() || std::abs(behind[0].low.at) > 4 * slack) return {};
  // A low step on other metal hardly disturbs the field.
  if (!cast(at + cell / 4 * rim.outward, down, {0, cells_along(mesh_, at, down) / 2}).empty()) return {};
  // The two faces at a square edge both find it. The wider one describes it better.
  if (geometry::axis_of(rim.outward) >= 0 && behind[0].high.at > rim.width + 8 * slack) return {};
  rim.heights.fill(at[normal]);
  rim.heights[1 - side] += down[normal] * std::min(behind[0].high.at, rim.width);

  const int nearest = mesh_.nearest_node(normal, at[normal]);
  const int below = mesh_.cell_at(normal, at[normal]);
  const bool on_line = std::abs(mesh_.node(normal, nearest) - at[normal]) < 2 * slack;
  rim.planes = on_line ? std::array{nearest, nearest} : std::array{below, below + 1};
  // The field is that of a strip no thicker than it is wide, which at a sharp tip misses the node below.
  const double to_node = std::abs(mesh_.node(normal, rim.planes[1 - side]) - at[normal]);
  if (rim.width < to_node && to_node < behind[0].high.at) return {};
  // A sheet may carry the face or the wall on.
  Point3 outside{};
  for (int axis = 0; axis < 3; ++axis)
    outside[axis] = mesh_.cell_at(axis, at[axis] + cell / 2 * rim.outward[axis]);
  outside[normal] = nearest;
  if (has_wall(lattice_, rim, nearest, side) || lattice_.is_closed({normal, outside})) return {};
  return rim;
}

void SolidCutter::add_rims(int normal, int side, const Level& level, std::vector<Rim>& rims) const {
  const Box nodes = lattice_.nodes_round(level.extent, 2);
  for (const int along : geometry::axes_across(normal)) {
    const int across = 3 - normal - along;
    for (int cell = nodes.low[across]; cell < std::min(nodes.high[across], mesh_.cells(across)); ++cell) {
      Vec3 at{};
      at[across] = mesh_.centre(across, cell);
      at[normal] = level.height;
      const Ray ray = Ray::along(along, at, extent_along(along));
      const double depth = 2 * drawing_.slack();
      for (const Run& run :
           merged(drawing_.solids(ray.moved(normal, side == 0 ? depth : -depth)), drawing_.slack())) {
        for (const RunEnd& end : {run.low, run.high}) {
          if (end.at < mesh_.node(along, nodes.low[along]) || end.at > mesh_.node(along, nodes.high[along]))
            continue;
          if (const std::optional<Rim> rim = rim_at(normal, side, ray.at(end.at), end)) rims.push_back(*rim);
        }
      }
    }
  }
}

std::vector<Rim> SolidCutter::find_rims() const {
  const std::vector<std::pair<std::tuple<int, int, long long>, Level>> levels(levels_.begin(), levels_.end());
  std::vector<std::vector<Rim>> found(levels.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t n = 0; n < levels.size(); ++n)
    add_rims(std::get<0>(levels[n].first), std::get<1>(levels[n].first), levels[n].second, found[n]);
  std::vector<Rim> rims;
  for (const std::vector<Rim>& some : found) rims.insert(rims.end(), some.begin(), some.end());
  return rims;
}

}  // namespace oth::model::metal
