#include "metal/posts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace oth::model::metal {
namespace {

/// A square lattice puts the neighbours of a charged node at this much less than the logarithm of their
/// distance: pi/2 - gamma - ln(8)/2, with its sign changed.
constexpr double lattice_shortfall = std::numbers::egamma + 1.5 * std::numbers::ln2 - std::numbers::pi / 2;

/// In radii of its post.
constexpr double widest_pad = 4;

/// One of the four ways out from a rod's node.
struct Spoke {
  int axis = 0;
  int side = 0;
  /// The share of its edge that must be taken, beyond what lies in the rod.
  double more_taken = 0;
};

/// Empty if the rod reaches the next node, and so is resolved.
std::vector<Spoke> spokes_of(const Mesh& mesh, int along, const Point3& node, const Vec3& centre,
                             double radius) {
  std::vector<Spoke> spokes;
  for (int way = 0; way < 4; ++way) {
    const int axis = geometry::axes_across(along)[way / 2], across = 3 - along - axis, side = way % 2;
    const int cell = node[axis] + side - 1;
    const double start = mesh.node(axis, cell) - centre[axis], end = mesh.node(axis, cell + 1) - centre[axis];
    const double offset = mesh.node(across, node[across]) - centre[across];
    const double potential =
        std::log(std::hypot(side == 0 ? start : end, offset) / radius) - lattice_shortfall;
    if (potential <= 0) return {};
    const double reach = std::abs(mesh.centre(axis, cell) - centre[axis]);
    const double low = mesh.centre(across, node[across] - 1) - centre[across];
    const double high = mesh.centre(across, node[across]) - centre[across];
    const double flux = std::atan2(high, reach) - std::atan2(low, reach);
    const double open = potential / (end - start) * (high - low) / flux;
    const double half_chord = std::sqrt(std::max(radius * radius - offset * offset, 0.0));
    const double inside = std::max(std::min(end, half_chord) - std::max(start, -half_chord), 0.0);
    spokes.push_back({axis, side, 1 - open - inside / (end - start)});
  }
  return spokes;
}

void weigh_post(Lattice& lattice, int line, std::vector<PostSite>& sites) {
  const Part& part = lattice.drawing[line];
  if (!part.adds || part.form != Part::Form::line || !part.is_post) return;
  const Mesh& mesh = lattice.mesh;
  const int along = part.run.flat(0) ? 1 + part.run.flat(1) : 0;
  Point3 at{};
  for (int axis = 0; axis < 3; ++axis) at[axis] = mesh.nearest_node(axis, part.run.low[axis]);
  const std::vector<Spoke> spokes =
      spokes_of(mesh, along, at, part.solid->bounds().centre(), part.girth / (2 * std::numbers::pi));
  const auto is_in_post = [&](const Point3& start) {
    const double middle = mesh.centre(along, start[along]);
    return lattice.is_metal({along, start}) && middle > part.bounds.low[along] &&
           middle < part.bounds.high[along];
  };
  for (; at[along] < mesh.nearest_node(along, part.run.high[along]); ++at[along]) {
    if (!is_in_post(at)) continue;
    for (const auto& [axis, side, more_taken] : spokes) {
      const Point3 from = stepped(at, axis, side - 1);
      const Surface surface{geometry::unit_vector(axis, 2 * side - 1), more_taken, 0, line};
      const auto weigh = [&](const Edge& site, bool face) {
        if (!lattice.has(site, face)) return;
        lattice.add_surface(site, face, surface);
        sites.push_back({mesh.wrapped(site), face});
      };
      weigh({3 - along - axis, from}, true);
      if (is_in_post(stepped(at, along, -1))) weigh({axis, from}, false);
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

bool is_on_pad(const Lattice& lattice, const Rim& rim) {
  using namespace geometry::vectors;
  const Bounds point{rim.at, rim.at};
  const auto surrounds = [&](int index) {
    const Part& post = lattice.drawing[index];
    if (!post.is_post || post.run.flat(rim.normal)) return false;
    Vec3 out = rim.at - post.solid->bounds().centre();
    out[rim.normal] = 0;
    const double reach = std::numbers::sqrt2 * widest_pad * post.girth / (2 * std::numbers::pi);
    // Up to the corner of a square pad.
    return length(out) <= reach && post.bounds.grown(reach).meets(point) &&
           dot(out, rim.outward) > 0.7 * length(out);
  };
  return std::ranges::any_of(lattice.drawing.near(point.grown(widest_pad * lattice.mesh.widest_cell(point))),
                             surrounds);
}

}  // namespace oth::model::metal
