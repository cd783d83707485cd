#include "metal/posts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "metal/post_section.hpp"

namespace oth::model::metal {
namespace {

/// In radii of a post: the widest pad, and the cells whose cuts alone are accurate enough.
constexpr double widest_pad = 4;
constexpr double resolving_cell = 0.51;
/// A post's field is followed this many of its widest cells past it, but over no more than so many lines.
constexpr double section_reach = 3;
constexpr int most_section_lines = 24;

double radius_of(const Part& post) { return post.solid->bounds().size((post.post_axis + 1) % 3) / 2; }

/// The lines about a post, from its axis, with the number of the first. Past the mesh they go on evenly.
std::pair<std::vector<double>, int> lines_about(const Mesh& mesh, int axis, double centre, double radius,
                                                double reach) {
  const auto line = [&](int i) {
    const int inner = std::clamp(i, 0, mesh.cells(axis));
    return mesh.node(axis, inner) + (i - inner) * mesh.width(axis, std::min(inner, mesh.cells(axis) - 1)) -
           centre;
  };
  std::array<int, 2> ends{};
  for (const int sign : {-1, 1}) {
    int& end = ends[sign > 0] = mesh.nearest_node(axis, centre + sign * radius);
    while (sign * line(end) <= radius) end += sign;
    end += sign;
    for (int n = 0; n < most_section_lines && sign * line(end) < radius + reach; ++n) end += sign;
  }
  std::vector<double> lines;
  for (int i = ends[0]; i <= ends[1]; ++i) lines.push_back(line(i));
  return {lines, ends[0]};
}

/// The widest of the cells across a post. Zero if it is none, or if its cuts are accurate enough.
double unresolved_cell(const Mesh& mesh, const Part& post) {
  if (post.post_axis < 0) return 0;
  const Vec3 centre = post.solid->bounds().centre();
  const double radius = radius_of(post);
  double widest = 0;
  for (const int axis : geometry::axes_across(post.post_axis)) {
    if (centre[axis] < mesh.lines[axis].front() || centre[axis] > mesh.lines[axis].back()) return 0;
    for (const double offset : {-radius / 2, 0.0, radius / 2})
      widest = std::max(widest, mesh.width_at(axis, centre[axis] + offset));
  }
  return widest < resolving_cell * radius ? 0 : widest;
}

void weigh_post(Lattice& lattice, int index, std::vector<PostSite>& sites) {
  const Part& post = lattice.drawing[index];
  const Mesh& mesh = lattice.mesh;
  const double widest = unresolved_cell(mesh, post);
  if (widest == 0) return;
  const int along = post.post_axis;
  const std::array<int, 2> across = geometry::axes_across(along);
  const Vec3 centre = post.solid->bounds().centre();
  const double radius = radius_of(post);
  const Box nodes = lattice.nodes_round(post.bounds, 1);
  if (nodes.empty()) return;
  const bool has_skin = has_skin_on_spokes(lattice, index);

  std::array<std::vector<double>, 2> lines;
  std::array<int, 2> first{};
  for (int n = 0; n < 2; ++n)
    std::tie(lines[n], first[n]) =
        lines_about(mesh, across[n], centre[across[n]], radius, section_reach * widest);
  for (const Spoke& spoke : weighed_spokes(lines, radius)) {
    const int axis = across[spoke.axis];
    const Vec3 outward = geometry::unit_vector(axis, spoke.rises ? 1 : -1);
    const auto weigh = [&](const Edge& site, bool face) {
      if (!lattice.has(site, face)) return;
      lattice.add_surface(site, face,
                          {outward, spoke.uncut - spoke.open, face && has_skin ? spoke.skin : 0, index});
      sites.push_back({mesh.wrapped(site), face});
    };
    const auto is_in_post = [&](const Point3& start) {
      const double middle = mesh.centre(along, start[along]);
      return middle > post.bounds.low[along] && middle < post.bounds.high[along] &&
             lattice.is_metal({along, stepped(start, axis, spoke.rises ? 0 : 1)});
    };
    Point3 at{};
    for (int n = 0; n < 2; ++n) at[across[n]] = first[n] + spoke.at[n];
    for (at[along] = nodes.low[along]; at[along] < std::min(nodes.high[along], mesh.cells(along));
         ++at[along]) {
      if (!is_in_post(at)) continue;
      weigh({3 - along - axis, at}, true);
      if (is_in_post(stepped(at, along, -1))) weigh({axis, at}, false);
    }
  }
}

}  // namespace

std::vector<PostSite> weigh_posts(Lattice& lattice) {
  std::vector<PostSite> sites;
  for (int part = 0; part < std::ssize(lattice.drawing.parts()); ++part) weigh_post(lattice, part, sites);
  for (PostSite& site : sites) site.weight = (site.face ? lattice.faces : lattice.edges)[site.stored];
  return sites;
}

bool has_skin_on_spokes(const Lattice& lattice, int index) {
  const Part& post = lattice.drawing[index];
  if (!post.lossy || unresolved_cell(lattice.mesh, post) == 0) return false;
  const Bounds within = post.bounds.grown(-radius_of(post) / 8);
  // A drilled one may hold no nodes for spokes to leave.
  return std::ranges::none_of(lattice.drawing.near(within), [&](int other) {
    const Part& hole = lattice.drawing[other];
    return other > index && !hole.adds && hole.form == Part::Form::solid &&
           (!hole.solid || hole.solid->cover(within) != geometry::Cover::outside);
  });
}

bool is_on_pad(const Lattice& lattice, const Rim& rim) {
  using namespace geometry::vectors;
  const Bounds point{rim.at, rim.at};
  const auto surrounds = [&](int index) {
    const Part& post = lattice.drawing[index];
    if (post.post_axis != rim.normal) return false;
    Vec3 out = rim.at - post.solid->bounds().centre();
    out[rim.normal] = 0;
    const double reach = std::numbers::sqrt2 * widest_pad * radius_of(post);
    // Up to the corner of a square pad.
    return length(out) <= reach && post.bounds.grown(reach).meets(point) &&
           dot(out, rim.outward) > 0.7 * length(out);
  };
  return std::ranges::any_of(lattice.drawing.near(point.grown(widest_pad * lattice.mesh.widest_cell(point))),
                             surrounds);
}

}  // namespace oth::model::metal
