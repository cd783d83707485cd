#include "geometry/parts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "geometry/disjoint_sets.hpp"
#include "geometry/shapes/solids.hpp"
#include "geometry/stack.hpp"

namespace oth::geometry {
namespace {

// Neighbours that may be looked at: in any case, and for each part. Only a heap of bodies has more.
constexpr std::int64_t free_neighbours = 1'000'000;
constexpr std::int64_t neighbours_per_part = 200;

/// Parts that will be made anew together, in the place of the last of them.
struct Cluster {
  /// A bit for each axis along which all of them are drawn out.
  unsigned axes = 0;
  bool slanted = false;
  bool endless = false;
  /// Once a part of another kind has overwritten some of it, it can move no further back.
  bool closed = false;
};

class Clusters {
 public:
  explicit Clusters(const std::vector<Part>& parts) : parts_(parts), joined_(parts.size()) {
    for (int i = 0; i < std::ssize(parts); ++i) {
      const Solid& solid = *parts[i].solid;
      Cluster& cluster =
          clusters_.emplace_back(Cluster{0, !solid.fills_bounds(), std::isinf(solid.bounds().longest())});
      for (int axis = 0; axis < 3; ++axis)
        cluster.axes |= (solid.polygonal() && !solid.varies_along(axis)) << axis;
      if (solid.polygonal()) polygons_.push_back(i);
    }
  }

  /// False if it gives up.
  bool find(const std::vector<int>& kinds) {
    if (polygons_.size() < 2) return false;
    const BoxTree tree(polygons_.size(), [&](int i) { return bounds(polygons_[i]); });
    std::int64_t budget = free_neighbours + neighbours_per_part * std::ssize(parts_);
    for (int later = 0; later < std::ssize(parts_) && budget >= 0; ++later) {
      const Bounds reach = bounds(later).grown(bounds(later).rounding());
      for (int axis = 0; axis < 3; ++axis) {
        if (bounds(later).flat(axis)) keep_seam(later, axis, tree, kinds);
      }
      tree.for_each_near(reach, [&](int i) {
        const int earlier = polygons_[i];
        if (earlier >= later || !bounds(earlier).meets(reach)) return;
        --budget;
        if (kinds[earlier] == kinds[later]) return join(earlier, later);
        if (overwrites(bounds(later), bounds(earlier))) clusters_[last_of(earlier)].closed = true;
      });
    }
    return budget >= 0;
  }

  int last_of(int part) { return joined_.leader(part); }

 private:
  const Bounds& bounds(int part) const { return parts_[part].solid->bounds(); }

  /// A sheet stays between two later volumes that only touch it, but their union would clear it.
  void keep_seam(int sheet, int axis, const BoxTree& tree, const std::vector<int>& kinds) {
    const Bounds reach = bounds(sheet).grown(bounds(sheet).rounding());
    std::set<int> kinds_below;
    std::vector<int> above;
    tree.for_each_near(reach, [&](int i) {
      const int part = polygons_[i];
      if (part < sheet || bounds(part).flat_axes() > 0 || !overwrites(bounds(sheet), bounds(part))) return;
      if (bounds(part).high[axis] <= reach.high[axis]) kinds_below.insert(kinds[part]);
      if (bounds(part).low[axis] >= reach.low[axis]) above.push_back(part);
    });
    for (const int part : above) {
      if (kinds[part] != kinds[sheet] && kinds_below.contains(kinds[part])) clusters_[part].axes = 0;
    }
  }

  void join(int earlier, int later) {
    Cluster &one = clusters_[last_of(earlier)], &last = clusters_[later];
    for (int axis = 0; axis < 3; ++axis) {
      if (bounds(earlier).flat(axis) != bounds(later).flat(axis)) return;
    }
    const Cluster both{one.axes & last.axes, one.slanted || last.slanted, one.endless || last.endless};
    if (one.closed || both.axes == 0 || (both.slanted && both.endless)) return;
    last = both;
    joined_.join(later, earlier);
  }

  const std::vector<Part>& parts_;
  DisjointSets joined_;
  std::vector<Cluster> clusters_;
  std::vector<int> polygons_;
};

/// The body of the member that has most in common with the box.
int owner_of(const Bounds& box, const std::vector<Part>& members, const BoxTree& tree) {
  std::pair<double, int> best{-1, -members[0].body};
  tree.for_each_near(box, [&](int i) {
    const Bounds shared = box.clipped(members[i].solid->bounds());
    double share = shared.empty() ? -1 : 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (share > 0 && shared.size(axis) != box.size(axis))
        share *= std::min(1.0, shared.size(axis) / box.size(axis));
    }
    best = std::max(best, {share, -members[i].body});
  });
  return -best.second;
}

/// The one cylinder that two make, if they have one axis and radius and leave no gap.
SolidPtr joined_rod(const Solid& one, const Solid& other) {
  const double rounding = one.bounds().rounding();
  if (!one.bounds().grown(rounding).meets(other.bounds())) return nullptr;
  const std::optional<CentreLine> a = one.centre_line(), b = other.centre_line();
  if (!a || !b || a->wire || b->wire || a->radii != b->radii || a->radii[0] != a->radii[1]) return nullptr;
  const Vec3 along = normalised(a->points[1] - a->points[0]);
  const auto height = [&](const Vec3& point) { return dot(point - a->points[0], along); };
  const auto on_axis = [&](const Vec3& point) {
    return length(cross(point - a->points[0], along)) <= rounding;
  };
  const auto [low, high] = std::ranges::minmax(b->points, {}, height);
  if (!on_axis(low) || !on_axis(high) || height(high) < -rounding ||
      height(low) > height(a->points[1]) + rounding)
    return nullptr;
  const Cone whole{height(low) < 0 ? low : a->points[0],
                   height(high) > height(a->points[1]) ? high : a->points[1], a->radii};
  return solids_of(whole, {})[0];
}

/// Of those that follow each other in the list.
std::vector<std::array<int, 2>> join_rods(std::vector<Part>& parts, std::vector<int>& kinds) {
  std::vector<std::array<int, 2>> joined;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[kept] = parts[i];
    kinds[kept++] = kinds[i];
    for (; kept > 1 && kinds[kept - 2] == kinds[kept - 1]; --kept) {
      Part &first = parts[kept - 2], &second = parts[kept - 1];
      SolidPtr rod = joined_rod(*first.solid, *second.solid);
      if (!rod) break;
      first.solid = std::move(rod);
      joined.push_back({first.body, second.body});
    }
  }
  parts.resize(kept);
  return joined;
}

}  // namespace

bool overwrites(const Bounds& later, const Bounds& earlier) {
  const double rounding = std::min(later.rounding(), earlier.rounding());
  for (int axis = 0; axis < 3; ++axis) {
    const double depth = std::min(later.high[axis] - earlier.low[axis], earlier.high[axis] - later.low[axis]);
    if (later.flat(axis) ? depth < -rounding : depth <= rounding) return false;
  }
  return true;
}

std::vector<std::array<int, 2>> unite_touching(std::vector<Part>& parts, std::vector<int> kinds) {
  std::vector<std::array<int, 2>> joined = join_rods(parts, kinds);
  Clusters clusters(parts);
  if (!clusters.find(kinds)) return joined;
  std::vector<Part> result;
  std::map<int, std::vector<Part>> waiting;
  for (int i = 0; i < std::ssize(parts); ++i) {
    const int last = clusters.last_of(i);
    std::vector<Part>& members = waiting[last];
    members.push_back(std::move(parts[i]));
    if (last != i) continue;
    Solids solids;
    for (const Part& member : members) solids.push_back(member.solid);
    const auto of_first_drawing = [&](const Part& member) {
      return member.drawing >= 0 && member.drawing == members[0].drawing;
    };
    const bool several = members.size() > 1 && !std::ranges::all_of(members, of_first_drawing);
    const std::optional<Solids> whole =
        several ? combined_exactly(solids, {}, Operation::unite) : std::nullopt;
    if (whole && !whole->empty()) {
      const BoxTree tree(solids.size(), [&](int n) { return solids[n]->bounds(); });
      for (const SolidPtr& solid : *whole)
        result.push_back({solid, owner_of(solid->bounds(), members, tree), members[0].material});
      for (const Part& member : members) joined.push_back({members[0].body, member.body});
    } else {
      result.insert(result.end(), members.begin(), members.end());
    }
    waiting.erase(last);
  }
  parts = std::move(result);
  return joined;
}

}  // namespace oth::geometry
