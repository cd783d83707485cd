#include "metal/necks.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/transform.hpp"
#include "metal/rims.hpp"

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;

/// In cells. Bodies that are joined further than this from a neck still need it.
constexpr int neck_surroundings = 3;
/// The conductors are counted once for a block of so many cells each way.
constexpr int cells_per_block = 4;
/// With fewer nodes than a cube of two cells a side, metal may be a fragment of the neck itself.
constexpr std::size_t least_body_nodes = 27;
/// With so many steps across a neck, steps along the axes stay in it at any slant.
constexpr double steps_across_neck = 3;
/// Along one neck, and in all. They suffice for necks down to 1/50 of a cell, and bound the work on a thin
/// curved wall, which looks like a neck everywhere.
constexpr std::size_t most_steps_in_neck = 10'000;
constexpr int most_steps_in_all = 200'000;

Box corners_of(const Point3& cell) { return {cell, {cell[0] + 2, cell[1] + 2, cell[2] + 2}}; }

Box surroundings_of(Box nodes) {
  for (int& low : nodes.low) low -= neck_surroundings;
  for (int& high : nodes.high) high += neck_surroundings;
  return nodes;
}

}  // namespace

Point3 NeckFinder::cell_of(const Vec3& point) const {
  return {mesh_.cell_at(0, point[0]), mesh_.cell_at(1, point[1]), mesh_.cell_at(2, point[2])};
}

/// The nodes of each piece of metal that edges within the box hold together.
std::vector<std::vector<Point3>> NeckFinder::conductors_in(const Box& nodes) const {
  std::vector<char> reached(nodes.sites());
  const auto reach = [&](const Point3& node) {
    return std::exchange(reached[site_number(nodes, node)], 1) == 0;
  };
  std::vector<std::vector<Point3>> conductors;
  for_each_site(nodes, [&](const Point3& seed) {
    if (!lattice_.holds(seed) || !reach(seed)) return;
    std::vector<Point3>& own = conductors.emplace_back(1, seed);
    for (std::size_t n = 0; n < own.size(); ++n) {
      for (int way = 0; way < 6; ++way) {
        const Point3 next = stepped(own[n], way / 2, 2 * (way % 2) - 1);
        if (nodes.contains(next) && lattice_.is_metal({way / 2, way % 2 == 0 ? next : own[n]}) && reach(next))
          own.push_back(next);
      }
    }
  });
  return conductors;
}

/// Spares the rays on the plain surface of one body.
bool NeckFinder::may_hold_neck(const Point3& cell) {
  if (lattice_.place(cell) < 0) return false;
  bool bare = true;
  for_each_site(corners_of(cell), [&](const Point3& node) { bare = bare && !lattice_.holds(node); });
  if (bare) return true;
  Box block;
  for (int axis = 0; axis < 3; ++axis) {
    block.low[axis] = cell[axis] / cells_per_block * cells_per_block;
    block.high[axis] = block.low[axis] + cells_per_block + 1;
  }
  const auto [several, added] = several_conductors_.try_emplace(block.low);
  if (added) several->second = conductors_in(surroundings_of(block)).size() > 1;
  return several->second;
}

std::optional<Run> NeckFinder::chord(const Vec3& point, const Vec3& direction) const {
  const double cell = cells_along(mesh_, point, direction), slack = drawing_.slack();
  const Runs runs = merged(drawing_.solids({point, direction, {-cell, cell}}), slack);
  const std::span<const Run> own = meeting(runs, {-slack, slack});
  return own.empty() ? std::nullopt : std::optional(own[0]);
}

std::optional<double> NeckFinder::width_of_neck(const Vec3& point) const {
  const auto thin_chord = [&](const Vec3& direction) {
    const std::optional<Run> run = chord(point, direction);
    return run && run->low.is_surface() && run->length() < cells_along(mesh_, point, direction)
               ? run
               : std::nullopt;
  };
  std::optional<Run> shortest;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<Run> run = thin_chord(geometry::unit_vector(axis));
    if (run && (!shortest || run->length() < shortest->length())) shortest = run;
  }
  if (!shortest) return {};
  // A wall goes on both ways along its surface.
  const geometry::Transform surface = geometry::Transform::onto({}, shortest->low.normal);
  if (!thin_chord(surface.turned(geometry::unit_vector(0))) &&
      !thin_chord(surface.turned(geometry::unit_vector(1))))
    return {};
  return shortest->length();
}

void NeckFinder::add_ends(const Vec3& point, Course& course) const {
  for_each_site(corners_of(cell_of(point)), [&](const Point3& node) {
    if (!lattice_.holds(node) || course.ends.contains(node)) return;
    const Vec3 way = mesh_.position(node) - point;
    const std::optional<Run> run = way == Vec3{} ? std::nullopt : chord(point, normalised(way));
    // The nodes of a thin wall lie beside it.
    if (!lattice_.holds(node, Lattice::inside) || (run && run->high.at > length(way) - 2 * drawing_.slack()))
      course.ends.insert(node);
  });
}

/// Floods the thin metal on a fine grid, up to where it is thick.
NeckFinder::Course NeckFinder::follow(const Vec3& start, double step) {
  Course course;
  std::vector<Point3> reached(1);
  std::set<Point3> known{reached[0]};
  for (std::size_t n = 0; n < std::min(reached.size(), most_steps_in_neck); ++n, ++steps_taken_) {
    const Point3 at = reached[n];
    const Vec3 point = start + step * Vec3{1.0 * at[0], 1.0 * at[1], 1.0 * at[2]};
    if (!mesh_.bounds().contains(point)) continue;
    course.nodes = course.nodes.joined(corners_of(cell_of(point)));
    if (!width_of_neck(point)) {
      add_ends(point, course);
      continue;
    }
    for (int axis = 0; axis < 3; ++axis) {
      const std::optional<Run> run = chord(point, geometry::unit_vector(axis));
      for (const int sign : {-1, 1}) {
        const Point3 next = stepped(at, axis, sign);
        if (run && run->overlap({sign * step, sign * step}) >= 0 && known.insert(next).second)
          reached.push_back(next);
      }
    }
  }
  return course;
}

bool NeckFinder::is_lost(const Vec3& point) {
  const Point3 cell = cell_of(point);
  if (steps_taken_ > most_steps_in_all || !may_hold_neck(cell)) return false;
  Vec3 middle = point;
  for (int turn = 0; turn < 6; ++turn) {
    const std::optional<Run> run = chord(middle, geometry::unit_vector(turn % 3));
    if (run && run->low.is_surface() && run->high.is_surface())
      middle[turn % 3] += (run->low.at + run->high.at) / 2;
  }
  const std::optional<double> width = width_of_neck(middle);
  if (!width || *width < 4 * drawing_.slack() || !followed_.insert({cell, std::ilogb(*width)}).second)
    return false;

  const Course course = follow(middle, *width / steps_across_neck);
  if (course.ends.size() < 2) return false;
  const auto is_body_at_end = [&](const std::vector<Point3>& nodes) {
    return nodes.size() >= least_body_nodes &&
           std::ranges::any_of(nodes, [&](const Point3& node) { return course.ends.contains(node); });
  };
  return std::ranges::count_if(conductors_in(surroundings_of(course.nodes)), is_body_at_end) > 1;
}

}  // namespace oth::model::metal
