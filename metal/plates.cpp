#include "metal/plates.hpp"

#include <algorithm>
#include <cmath>

#include "metal/posts.hpp"

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;

/// The lines each way on which a dual cell is searched for metal that joins its sides.
constexpr int lines_per_cell = 8;
constexpr int most_runs_per_side = 32;

/// The length of a leaky plate that an edge stands for, over its own. An edge is of the metal at its middle,
/// so the last one before other metal reaches to where the two meet. `across` is on the plane's other axis.
double stretch_of(const Lattice& lattice, const Edge& edge, const Part& plate, double across) {
  const Mesh& mesh = lattice.mesh;
  const Drawing& drawing = lattice.drawing;
  const int axis = edge.axis;
  const int cell = edge.at[axis];
  Vec3 through = mesh.position(edge.at);
  through[3 - axis - plate.axis] = across;
  const Ray ray = Ray::along(axis, through, {mesh.node(axis, cell - 1), mesh.node(axis, cell + 2)});
  const auto is_other = [&](int part) {
    return drawing[part].adds && drawing[part].substance != plate.substance;
  };
  if (std::ranges::none_of(drawing.near(ray.bounds()), is_other)) return 1;

  const double slack = drawing.slack();
  // Where `cast_lines` looks.
  const auto middle = [&](int step) { return mesh.centre(axis, cell + step) - slack / 8; };
  Runs own;
  Runs others;
  for (const Run& run : drawing.in_plane(plate.axis, edge.at[plate.axis], ray))
    (is_other(run.low.part) ? others : own).push_back(run);
  const auto meets_other = [&](double at) { return !meeting(others, {at - slack, at + slack}).empty(); };
  Interval range{mesh.node(axis, cell), mesh.node(axis, cell + 1)};
  for (const Run& run : merged(own, slack)) {
    if (run.low.at > middle(0) || run.high.at < middle(0)) continue;
    if (run.low.at > middle(-1) && meets_other(run.low.at)) range[0] = run.low.at;
    if (run.high.at < middle(1) && meets_other(run.high.at)) range[1] = run.high.at;
  }
  double length = range[1] - range[0];
  // A solid that it lies on takes the current.
  for (const Run& run : drawing.solids_with_surfaces(ray, plate.axis)) {
    if (is_other(run.low.part)) length -= std::max(run.overlap(range), 0.0);
  }
  const double stretch = length / mesh.length(edge);
  return std::abs(length - mesh.length(edge)) < slack ? 1 : std::max(stretch, Weight::least_open);
}

}  // namespace

PlatePlane::PlatePlane(Lattice& lattice, int normal, int plane, const Bounds& bounds)
    : lattice_(lattice),
      mesh_(lattice.mesh),
      drawing_(lattice.drawing),
      normal_(normal),
      plane_(plane),
      axes_(geometry::axes_across(normal)),
      bounds_(bounds),
      nodes_(lattice.nodes_round(bounds, 1)) {
  nodes_.low[normal] = plane;
  nodes_.high[normal] = plane + 1;
}

Ray PlatePlane::ray(int direction, double across, const Interval& range) const {
  Vec3 through{};
  through[normal_] = mesh_.node(normal_, plane_);
  through[axes_[1 - direction]] = across;
  return Ray::along(axes_[direction], through, range);
}

Interval PlatePlane::dual_range(int direction, const Point3& node) const {
  const int axis = axes_[direction];
  return {mesh_.centre(axis, node[axis] - 1), mesh_.centre(axis, node[axis])};
}

const Runs& PlatePlane::line(int direction, int cell) const {
  return lines_[direction][cell - nodes_.low[axes_[1 - direction]] + 1];
}

std::span<const Run> PlatePlane::runs_on(const Point3& node, int side) const {
  const int direction = side / 2;
  const auto [low, high] = dual_range(direction, node);
  const double slack = 4 * drawing_.slack();
  const std::span<const Run> runs =
      meeting(line(direction, node[axes_[1 - direction]] + side % 2 - 1), {low + slack, high - slack});
  return runs.first(std::min<std::size_t>(runs.size(), most_runs_per_side));
}

/// A line that runs along a rim counts as outside, so that both rims of a strip are treated alike.
void PlatePlane::cast_lines() {
  const double slack = drawing_.slack();
  for (int direction = 0; direction < 2; ++direction) {
    const int along = axes_[direction];
    const int across = axes_[1 - direction];
    const bool whole = mesh_.periodic(along);
    const Interval range{mesh_.node(along, whole ? -1 : mesh_.nearest_node(along, bounds_.low[along]) - 2),
                         mesh_.node(along, whole ? mesh_.cells(along) + 1
                                                 : mesh_.nearest_node(along, bounds_.high[along]) + 2)};
    const int count = nodes_.size(across) + 1;
    lines_[direction].resize(count);
    std::vector<std::vector<Clash>> clashes(count);
#pragma omp parallel for schedule(dynamic, 8)
    for (int n = 0; n < count; ++n) {
      const double centre = mesh_.centre(across, nodes_.low[across] + n - 1);
      lines_[direction][n] =
          common(drawing_.in_plane(normal_, plane_, ray(direction, centre - slack / 8, range), &clashes[n]),
                 drawing_.in_plane(normal_, plane_, ray(direction, centre + slack / 8, range)), slack);
    }
    for (const std::vector<Clash>& some : clashes)
      lattice_.clashes.insert(lattice_.clashes.end(), some.begin(), some.end());
  }
}

std::vector<PlatePlane::Thread> PlatePlane::threads_round(const Point3& node) const {
  std::vector<Thread> threads;
  for (int side = 0; side < 4; ++side) {
    const int direction = side / 2;
    const auto [low, high] = dual_range(direction, node);
    for (int number = 0; const Run& run : runs_on(node, side)) {
      threads.push_back({direction,
                         dual_range(1 - direction, node)[side % 2],
                         {std::max(run.low.at, low), std::min(run.high.at, high)},
                         side,
                         number++,
                         &run,
                         static_cast<int>(threads.size())});
    }
  }
  return threads;
}

/// Returns whether those on the cell's sides are then one group.
bool PlatePlane::join_crossing(std::vector<Thread>& threads) const {
  const double slack = drawing_.slack();
  const auto reaches = [&](const Thread& thread, double low, double high) {
    return thread.range[0] <= high + slack && low <= thread.range[1] + slack;
  };
  for (std::size_t n = 0; n < threads.size(); ++n) {
    for (std::size_t earlier = 0; earlier < n; ++earlier) {
      const Thread a = threads[n];
      const Thread b = threads[earlier];
      const bool meet = a.direction == b.direction
                            ? a.across == b.across && reaches(a, b.range[0], b.range[1])
                            : reaches(a, b.across, b.across) && reaches(b, a.across, a.across);
      if (!meet || a.group == b.group) continue;
      for (Thread& thread : threads) thread.group = thread.group == a.group ? b.group : thread.group;
    }
  }
  return std::ranges::all_of(
      threads, [&](const Thread& thread) { return thread.side < 0 || thread.group == threads[0].group; });
}

/// Of the threads round a node, which seem to be separate pieces. Empty if they are, and none holds the node.
std::optional<int> PlatePlane::group_at_node(const Point3& node, std::vector<Thread>& threads) const {
  const double slack = drawing_.slack();
  const auto middle = [&](const Thread& thread) {
    return ray(thread.direction, thread.across, {}).at((thread.range[0] + thread.range[1]) / 2);
  };
  const auto is_covered = [&](const Vec3& from, const Vec3& to) {
    const double distance = length(to - from);
    if (distance < slack) return true;
    const Runs runs =
        merged(drawing_.in_plane(normal_, plane_, {from, normalised(to - from), {0, distance}}), slack);
    return runs.size() == 1 && runs[0].length() > distance - slack;
  };
  // However narrow a trace is, its way through is found if that is straight or has one bend.
  const auto are_linked = [&](const Thread& a, const Thread& b) {
    if (is_covered(middle(a), middle(b))) return true;
    const Vec3 along = cross(a.run->low.normal, geometry::unit_vector(normal_));
    const double step = dot(middle(b) - middle(a), b.run->low.normal) / dot(along, b.run->low.normal);
    const Vec3 bend = middle(a) + step * along;
    const auto in_cell = [&](int direction) {
      const auto [low, high] = dual_range(direction, node);
      return low <= bend[axes_[direction]] && bend[axes_[direction]] <= high;
    };
    return in_cell(0) && in_cell(1) && is_covered(middle(a), bend) && is_covered(bend, middle(b));
  };
  for (std::size_t n = 0; n < threads.size(); ++n) {
    for (std::size_t earlier = 0; earlier < n; ++earlier) {
      const int from = threads[n].group;
      const int to = threads[earlier].group;
      if (from == to || !are_linked(threads[n], threads[earlier])) continue;
      for (Thread& thread : threads) thread.group = thread.group == from ? to : thread.group;
    }
  }
  if (join_crossing(threads)) return threads[0].group;

  const Vec3 position = mesh_.position(node);
  std::optional<std::size_t> at_node;
  for (int direction = 0; direction < 2; ++direction) {
    const auto [low, high] = dual_range(1 - direction, node);
    for (int n = -1; n < lines_per_cell; ++n) {
      const double across = n <= 0 ? position[axes_[1 - direction]] + (2 * n + 1) * slack / 4
                                   : std::lerp(low, high, 1.0 * n / lines_per_cell);
      const Ray scan = ray(direction, across, dual_range(direction, node));
      for (const Run& run : merged(drawing_.in_plane(normal_, plane_, scan), slack)) {
        const double here = position[axes_[direction]];
        if (n <= 0 && run.overlap({here, here}) > -slack) at_node = threads.size();
        threads.push_back(
            {direction, across, {run.low.at, run.high.at}, -1, 0, nullptr, static_cast<int>(threads.size())});
      }
    }
  }
  if (join_crossing(threads)) return threads[0].group;
  return at_node ? std::optional(threads[*at_node].group) : std::nullopt;
}

/// A piece that passes through the cell needs the node, unless it is wide enough to hold others. One that is
/// too narrow to be followed is taken to pass through if another such enters the cell.
std::optional<Break> PlatePlane::find_break(const std::vector<Thread>& threads, int group) const {
  unsigned sides = 0;
  std::optional<Break> narrow;
  bool wide = false;
  for (const Thread& thread : threads) {
    if (thread.group != group || !thread.run) continue;
    sides |= 1U << thread.side;
    for (const RunEnd& end : {thread.run->low, thread.run->high}) {
      const bool here = end.at >= thread.range[0] && end.at <= thread.range[1];
      if (!here || !end.is_surface() || drawing_[end.part].form != Part::Form::plate) continue;
      const Rim rim = rim_at(ray(thread.direction, thread.across, {}).at(end.at), end);
      wide = wide || rim.width > 0.999 * cells_along(mesh_, rim.at, rim.outward) || is_on_pad(lattice_, rim);
      narrow = {end.part, rim.at};
    }
  }
  const auto is_hair = [&](const Thread& thread) {
    if (!thread.run) return false;
    const Vec3 at = ray(thread.direction, thread.across, {}).at(thread.range[0]);
    return thread.run->length() <
           2 * mesh_.width_at(axes_[thread.direction], at[axes_[thread.direction]]) / lines_per_cell;
  };
  const auto has_hair = [&](bool own) {
    return std::ranges::any_of(
        threads, [&](const Thread& thread) { return (thread.group == group) == own && is_hair(thread); });
  };
  return !wide && ((sides & (sides - 1)) != 0 || (has_hair(true) && has_hair(false))) ? narrow : std::nullopt;
}

PlatePlane::Holding PlatePlane::hold(const Point3& node) const {
  std::vector<Thread> threads = threads_round(node);
  Holding holding;
  const auto is_plate = [&](const Thread& thread) {
    return thread.run && drawing_[thread.run->low.part].form == Part::Form::plate;
  };
  if (threads.empty()) return holding;
  const bool has_plate = std::ranges::any_of(threads, is_plate);
  const std::optional<int> group =
      !has_plate || join_crossing(threads) ? threads[0].group : group_at_node(node, threads);
  double most = 0;
  for (const Thread& thread : threads) {
    if (!thread.run) continue;
    if (has_plate && thread.group != group) {
      if (!holding.lost) holding.lost = find_break(threads, thread.group);
      continue;
    }
    holding.runs[thread.side] |= 1U << thread.number;
    if (is_plate(thread) && thread.range[1] - thread.range[0] > most) {
      most = thread.range[1] - thread.range[0];
      holding.part = thread.run->low.part;
    }
  }
  if (holding.part < 0 && !lattice_.holds(node, Lattice::inside)) holding.runs = {};
  return holding;
}

/// `runs` are those of the edge's dual line that both of its nodes hold.
void PlatePlane::fill_edge(const Point3& node, int direction, std::uint32_t runs) {
  const Interval range = dual_range(1 - direction, node);
  double covered = 0;
  double most = 0;
  int index = 0;
  double across = 0;
  for (int number = 0; const Run& run : runs_on(node, 2 * (1 - direction) + 1)) {
    if ((runs >> number++ & 1) == 0) continue;
    covered += run.overlap(range);
    if (run.overlap(range) <= most) continue;
    most = run.overlap(range);
    index = run.low.part;
    across = std::max(run.low.at, range[0]) + most / 2;
  }
  const Part& part = drawing_[index];
  const Edge edge{axes_[direction], node};
  const double dual_height = mesh_.centre(normal_, plane_) - mesh_.centre(normal_, plane_ - 1);
  const double share = covered / (range[1] - range[0]);
  if (part.form != Part::Form::plate) {
    if (!lattice_.is_metal(edge)) lattice_.make_metal(edge, {index, share, dual_height});
    return;
  }
  const double thickness = part.plate_thickness() / (part.planes[1] - part.planes[0] + 1);
  const double stretch =
      part.leaky && !lattice_.is_metal(edge) ? stretch_of(lattice_, edge, part, across) : 1;
  lattice_.make_metal(edge, {index, share * thickness / dual_height / stretch, thickness});
  for (int side = 0; side < 2; ++side) {
    // The plane at the end of a period is stored at its start.
    const int image = part.planes[side] == plane_ + mesh_.cells(normal_) ? part.planes[side] : plane_;
    const double height = (side == 0 ? part.bounds.low : part.bounds.high)[normal_];
    if (part.planes[side] == image)
      lattice_.cover({edge.axis, stepped(node, normal_, image - plane_)}, normal_, side, height, index);
  }
}

void PlatePlane::fill(std::vector<Break>& breaks) {
  if (nodes_.empty()) return;
  cast_lines();
  const int row = nodes_.size(axes_[0]);
  const auto node_of = [&](Index n) {
    return stepped(stepped(nodes_.low, axes_[0], static_cast<int>(n % row)), axes_[1],
                   static_cast<int>(n / row));
  };
  std::vector<Holding> holdings(nodes_.sites());
#pragma omp parallel for schedule(dynamic, 256)
  for (Index n = 0; n < std::ssize(holdings); ++n) holdings[n] = hold(node_of(n));

  for (Index n = 0; n < std::ssize(holdings); ++n) {
    const Holding& holding = holdings[n];
    const Point3 node = node_of(n);
    if (holding.lost) breaks.push_back(*holding.lost);
    for (int direction = 0; direction < 2; ++direction) {
      const Point3 next = mesh_.wrapped({0, stepped(node, axes_[direction])}).at;
      if (!nodes_.contains(next)) continue;
      const Holding& other = holdings[Index{next[axes_[1]] - nodes_.low[axes_[1]]} * row + next[axes_[0]] -
                                      nodes_.low[axes_[0]]];
      const int side = 2 * (1 - direction);
      const std::uint32_t runs = holding.runs[side + 1] & other.runs[side];
      if (runs != 0 && (holding.part >= 0 || other.part >= 0)) fill_edge(node, direction, runs);
    }
    if (holding.part < 0) continue;
    lattice_.take(node, Lattice::in_plate, holding.part);
    const Part& part = drawing_[holding.part];
    const bool lower = part.planes[0] == plane_ && part.planes[1] > plane_;
    const bool upper = part.planes[1] == plane_ && part.planes[0] < plane_;
    if (lower || upper)
      lattice_.make_metal({normal_, stepped(node, normal_, -upper)},
                          {holding.part, 1, part.bounds.size(normal_) / 2});
  }
}

Rim PlatePlane::rim_at(const Vec3& at, const RunEnd& end) const {
  const Part& part = drawing_[end.part];
  Rim rim{.at = at,
          .normal = normal_,
          .outward = end.normal,
          .heights = {part.bounds.low[normal_], part.bounds.high[normal_]},
          .planes = part.planes,
          .part = end.part};
  rim.outward[normal_] = 0;
  rim.outward = normalised(rim.outward);
  const double reach = rim_reach(mesh_, rim);
  measure_across(
      rim, merged(drawing_.in_plane(normal_, plane_, {at, rim.outward, {-reach, reach}}), drawing_.slack()),
      drawing_.slack());
  return rim;
}

void PlatePlane::add_rims(std::vector<Rim>& rims) const {
  const bool in_wall = plane_ % mesh_.cells(normal_) == 0 && mesh_.end(normal_, plane_ > 0) == Boundary::pec;
  if (nodes_.empty() || in_wall) return;
  for (int direction = 0; direction < 2; ++direction) {
    const int along = axes_[direction];
    const int across = axes_[1 - direction];
    std::vector<std::vector<Rim>> found(std::min(nodes_.high[across], mesh_.cells(across)) -
                                        nodes_.low[across]);
#pragma omp parallel for schedule(dynamic, 8)
    for (std::size_t n = 0; n < found.size(); ++n) {
      const int cell = nodes_.low[across] + static_cast<int>(n);
      const Ray scan = ray(direction, mesh_.centre(across, cell), {});
      for (const Run& run : merged(line(direction, cell), drawing_.slack())) {
        for (const RunEnd& end : {run.low, run.high}) {
          const Part& part = drawing_[end.part];
          if (geometry::across(normal_, end.normal) == geometry::Vec2{} || part.form != Part::Form::plate ||
              !part.crowds || end.at < mesh_.node(along, nodes_.low[along]) - drawing_.slack() ||
              end.at > mesh_.node(along, nodes_.high[along]) + drawing_.slack())
            continue;
          Rim rim = rim_at(scan.at(end.at), end);
          rim.at[normal_] = part.middle();
          rim.of_pad = is_on_pad(lattice_, rim);
          // A sheet that is folded here has a corner, and one that meets a wall has no rim.
          for (int side = 0; side < 2; ++side) {
            rim.sides[side] = !has_wall(lattice_, rim, part.planes[side], side);
            if (!rim.sides[side])
              rim.heights[side] += (2 * side - 1) * std::min(rim_reach(mesh_, rim), rim.width);
          }
          if (rim.sides[0] || rim.sides[1]) found[n].push_back(rim);
        }
      }
    }
    for (const std::vector<Rim>& some : found) rims.insert(rims.end(), some.begin(), some.end());
  }
}

}  // namespace oth::model::metal
