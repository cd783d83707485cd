#include "wires/near_field.hpp"

#include <map>
#include <tuple>

#include "raster/slab.hpp"

namespace oth::model::wires {
namespace {

/// In cells. What is left beyond changes a wire's inductance as 0.5% of its radius would.
constexpr double cells_in_reach = 6;
/// In ranges. An image so far off adds erfc(3) = 2e-5 of its potential.
constexpr double furthest_image = 6;

/// The nearest mirrors that either of two rods has, and that both lie within. None if metal parts them.
std::optional<Mirrors> shared_mirrors(const Mesh& mesh, const Bounds& both,
                                      const std::array<Mirrors, 2>& own) {
  Mirrors shared{};
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = 0; n < 4; ++n) {
      const int side = n % 2;
      const int outward = 2 * side - 1;
      const Mirror& mirror = own[n / 2][axis][side];
      if (mirror.sign == 0) continue;
      const Mirror& facing = own[1 - n / 2][axis][1 - side];
      if (facing.sign != 0 && outward * (facing.node - mirror.node) >= 0) return std::nullopt;
      const double beyond =
          outward * ((side == 0 ? both.low : both.high)[axis] - mesh.node(axis, mirror.node));
      Mirror& nearest = shared[axis][side];
      if (beyond <= mesh.tolerance() && (nearest.sign == 0 || outward * (mirror.node - nearest.node) < 0))
        nearest = mirror;
    }
  }
  return shared;
}

void add_true_field(const Mesh& mesh, const Rod& a, const Rod& b, const Mirrors& mirrors, double range,
                    Coupling& pair) {
  const double distance = furthest_image * range;
  Images(mesh, mirrors, distance).for_each(b, [&](const Rod& image, double sign) {
    if (length(a.at(0.5) - image.at(0.5)) > distance) return;
    const EndPairs means = short_range_potential(a, image, range);
    for (int n = 0; n < 4; ++n) {
      pair.inductance[n / 2][n % 2] += sign * dot(a.span(), image.span()) * means[n / 2][n % 2];
      pair.potential += sign * means[n / 2][n % 2];
    }
  });
}

/// The potentials that one deposit makes on the mesh. They are kept, since the segments of a coil share
/// sites.
class MeshField {
 public:
  MeshField(LatticeGreen& green, const Deposit& source, const Mirrors& mirrors)
      : green_(green), source_(source), mirrors_(mirrors) {
    green.reflect_in(mirrors);
  }

  bool is_of(const Deposit& source, const Mirrors& mirrors) const {
    return &source == &source_ && mirrors == mirrors_;
  }

  /// `other` is moved by `sites`.
  void subtract(const Deposit& other, const Point3& sites, Coupling& pair) {
    for (const Deposit::Current& current : other.currents) {
      const std::array<double, 2>& potentials = at(current.edge, sites);
      for (int n = 0; n < 4; ++n) pair.inductance[n / 2][n % 2] -= potentials[n / 2] * current.moments[n % 2];
    }
    for (const Deposit::Charge& charge : other.charges)
      pair.potential -= at({on_node, charge.node}, sites)[0] * charge.share;
  }

 private:
  const std::array<double, 2>& at(Edge site, const Point3& moved) {
    for (int axis = 0; axis < 3; ++axis) site.at[axis] += moved[axis];
    const auto [entry, added] = known_.try_emplace(site);
    std::array<double, 2>& sums = entry->second;
    if (!added) return sums;
    if (site.axis == on_node) {
      for (const Deposit::Charge& charge : source_.charges)
        sums[0] += charge.share * green_({on_node, charge.node}, site);
    }
    for (const Deposit::Current& current : source_.currents) {
      if (current.edge.axis != site.axis) continue;
      const double value = green_(current.edge, site);
      for (int end = 0; end < 2; ++end) sums[end] += current.moments[end] * value;
    }
    return sums;
  }

  LatticeGreen& green_;
  const Deposit& source_;
  Mirrors mirrors_;
  std::map<Edge, std::array<double, 2>> known_;
};

Rod moved_rod(const Mesh& mesh, Rod rod, const Point3& periods) {
  for (Vec3& end : rod.ends) end = moved_by_periods(mesh, end, periods);
  return rod;
}

Point3 sites_in(const Mesh& mesh, Point3 periods) {
  for (int axis = 0; axis < 3; ++axis) periods[axis] *= mesh.cells(axis);
  return periods;
}

}  // namespace

double reach_of(const Mesh& mesh, const Rod& rod) {
  // A rod that lies on a mesh line has the cells on both sides.
  const Bounds near = rod.bounds().grown(mesh.tolerance());
  double widest = 2 * rod.radius;
  for (int axis = 0; axis < 3; ++axis) {
    const int last = cell_across_ends(mesh, axis, near.high[axis]);
    for (int cell = cell_across_ends(mesh, axis, near.low[axis]); cell <= last; ++cell)
      widest = std::max(widest, mesh.width(axis, cell));
  }
  return cells_in_reach * widest;
}

std::vector<Coupling> near_pairs(const Mesh& mesh, std::span<const Segment> segments) {
  std::vector<Coupling> pairs;
  std::vector<double> reaches;
  for (const Segment& segment : segments) {
    pairs.push_back({static_cast<int>(reaches.size()), static_cast<int>(reaches.size())});
    reaches.push_back(reach_of(mesh, segment.rod));
  }
  Box copies = Box::around({});
  for (int axis = 0; axis < 3 && !segments.empty(); ++axis) {
    if (!mesh.periodic(axis)) continue;
    copies.low[axis] = -static_cast<int>(std::ceil(std::ranges::max(reaches) / mesh.bounds().size(axis)));
    copies.high[axis] = 1 - copies.low[axis];
  }
  // The segments themselves come first, and then their periodic copies.
  std::vector<std::pair<int, Point3>> listed;
  std::vector<Bounds> boxes;
  const auto list = [&](const Point3& periods) {
    for (int n = 0; n < std::ssize(segments); ++n) {
      listed.emplace_back(n, periods);
      boxes.push_back(moved_rod(mesh, segments[n].rod, periods).bounds().grown(reaches[n] / 2));
    }
  };
  list({});
  for_each_site(copies, [&](const Point3& periods) {
    if (periods != Point3{}) list(periods);
  });
  for_meeting_boxes(boxes, [&](int first, int other) {
    const auto& [second, periods] = listed[other];
    if (first >= std::ssize(segments) || std::pair(second, periods) < std::pair(first, Point3{})) return;
    const Vec3 between = segments[first].rod.at(0.5) - moved_rod(mesh, segments[second].rod, periods).at(0.5);
    // On an even mesh many pairs lie just at the reach, and rounding must not part them.
    if (length(between) < (1 - 1e-6) * (reaches[first] + reaches[second]) / 2)
      pairs.push_back({first, second, periods});
  });
  std::ranges::sort(pairs, {}, [](const Coupling& p) { return std::tuple(p.first, p.second, p.periods); });
  return pairs;
}

void correct_pairs(const Mesh& mesh, std::span<const Segment> segments, std::span<const Deposit> deposits,
                   std::span<const Mirrors> mirrors, std::span<Coupling> pairs) {
  double range = 0;
  for (const Segment& segment : segments) range = std::max(range, reach_of(mesh, segment.rod) / 2);
  Box nodes;
  for (const Coupling& pair : pairs) {
    for (const Deposit::Charge& charge : deposits[pair.second].charges) {
      Point3 node = sites_in(mesh, pair.periods);
      for (int axis = 0; axis < 3; ++axis) node[axis] += charge.node[axis];
      nodes = nodes.joined(Box::around(node));
    }
  }
  LatticeGreen green(mesh, nodes, range);
  std::optional<MeshField> field;
  for (Coupling& pair : pairs) {
    const Rod& a = segments[pair.first].rod;
    const Rod b = moved_rod(mesh, segments[pair.second].rod, pair.periods);
    const Point3 sites = sites_in(mesh, pair.periods);
    std::array own{mirrors[pair.first], mirrors[pair.second]};
    for (int axis = 0; axis < 3; ++axis) {
      for (Mirror& mirror : own[1][axis]) mirror.node += sites[axis];
    }
    const std::optional<Mirrors> shared = shared_mirrors(mesh, a.bounds().joined(b.bounds()), own);
    if (!shared) continue;
    add_true_field(mesh, a, b, *shared, range, pair);
    if (!field || !field->is_of(deposits[pair.first], *shared))
      field.emplace(green, deposits[pair.first], *shared);
    field->subtract(deposits[pair.second], sites, pair);
    if (pair.is_self()) pair.inductance[0][1] = pair.inductance[1][0];
  }
}

}  // namespace oth::model::wires
