#include <algorithm>
#include <map>

#include "geometry/shapes/shadow_grid.hpp"
#include "geometry/shapes/solids.hpp"
#include "geometry/stack.hpp"

namespace oth::geometry {
namespace {

/// Of the whole area. Less is a facet of a curved face that happens to lie square.
constexpr double least_plane_share = 2e-3;
/// In radians. STL holds single precision.
constexpr double squareness = 1e-4;

Vec3 centroid(const Triangle& t) { return 1.0 / 3 * (t[0] + t[1] + t[2]); }

/// By the triangle's bounds and its plane, so never wrongly false.
bool may_meet(const Triangle& t, const Bounds& box) {
  if (!bounds_of(t).meets(box)) return false;
  const Vec3 normal = normal_of(t);
  double spread = 0;
  for (int axis = 0; axis < 3; ++axis) spread += std::abs(normal[axis]) * box.size(axis);
  return std::abs(dot(normal, box.low + box.high - 2 * t[0])) <= spread * (1 + 1e-9);
}

/// Of a point in the triangle's plane.
bool lies_within(const Triangle& t, const Vec3& normal, const Vec3& point, double margin) {
  for (int i = 0; i < 3; ++i) {
    const Vec3 side = t[(i + 1) % 3] - t[i];
    if (dot(cross(side, point - t[i]), normal) < -margin * length(side)) return false;
  }
  return normal != Vec3{};
}

class PolyhedronSolid final : public Solid {
 public:
  PolyhedronSolid(std::vector<Triangle> triangles, const Bounds& bounds, bool oriented)
      : triangles_(std::move(triangles)),
        tree_(triangles_.size(), [&](int i) { return bounds_of(triangles_[i]); }),
        shadows_(triangles_, bounds),
        oriented_(oriented),
        rounding_(bounds.rounding()) {
    bounds_ = bounds;
    intricate_ = true;
  }

  bool contains(const Vec3& point) const override {
    const Bounds near = Bounds{point, point}.grown(rounding_);
    return winds_round(point) || tree_.any_near(near, [&](int i) {
      const Triangle& t = triangles_[i];
      return may_meet(t, near) && lies_within(t, normalised(normal_of(t)), point, rounding_);
    });
  }

  Cover cover(const Bounds& box) const override {
    if (tree_.any_near(box, [&](int i) { return may_meet(triangles_[i], box); })) return Cover::cut;
    return winds_round(box.centre()) ? Cover::inside : Cover::outside;
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    const Vec3 step = to - from;
    std::vector<Event> events;
    tree_.for_each_along(from, to, rounding_, [&](int i) {
      const Triangle& t = triangles_[i];
      const Vec3 normal = normalised(normal_of(t));
      if (std::abs(dot(normal, step)) <= rounding_) return;
      const double at = dot(normal, t[0] - from) / dot(normal, step);
      if (lies_within(t, normal, from + at * step, rounding_)) events.push_back({at, normal});
    });
    return spans_between(std::move(events), step, [&](double t) { return contains(from + t * step); });
  }

  /// The planes that hold a fair share of the surface, and by axis the facets that slant to it.
  std::vector<Patch> patches() const override {
    std::map<std::tuple<int, double, bool>, std::pair<double, Patch>> planes;
    std::array<Bounds, 3> slanted{Bounds::nowhere(), Bounds::nowhere(), Bounds::nowhere()};
    double total = 0, volume = 0;
    for (const Triangle& t : triangles_) volume += dot(normal_of(t), t[0] - bounds_.low);
    for (const Triangle& t : triangles_) {
      const Vec3 normal = normal_of(t);
      const double area = length(normal);
      total += area;
      for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(normal[axis]) <= squareness * area) continue;
        if (length(across(axis, normal)) > squareness * area) {
          slanted[axis] = slanted[axis].joined(bounds_of(t));
          continue;
        }
        const Vec3 middle = lifted(axis, across(axis, centroid(t)), t[0][axis]);
        const bool up = oriented_ ? (normal[axis] > 0) == (volume > 0)
                                  : !winds_round(middle + unit_vector(axis, 1e-6 * bounds_.size(axis)));
        auto& [sum, patch] = planes[{axis, t[0][axis], up}];
        patch = {Patch::Form::plane, bounds_of(t).joined(sum > 0 ? patch.extent : Bounds::nowhere()), middle,
                 unit_vector(axis, up ? 1 : -1), bounds_.size(axis)};
        patch.extent.low[axis] = patch.extent.high[axis] = t[0][axis];
        sum += area;
      }
    }
    std::vector<Patch> patches;
    for (const auto& [key, plane] : planes) {
      if (plane.first >= least_plane_share * total) patches.push_back(plane.second);
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (!slanted[axis].empty())
        patches.push_back(
            {Patch::Form::facets, slanted[axis], triangles_[0][0], unit_vector(axis), bounds_.size(axis)});
    }
    return patches;
  }

  std::vector<Vec3> surface_samples() const override {
    std::vector<Vec3> centroids(triangles_.size());
    std::ranges::transform(triangles_, centroids.begin(), centroid);
    return centroids;
  }

  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    thread_local std::vector<int> turns;
    turns.assign(xs.size() + 1, 0);
    for_hits_along_x(y, z, [&](const Hit& hit) {
      turns[std::ranges::lower_bound(xs, hit.position) - xs.begin()] += hit.turn;
    });
    int winding = 0;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      winding += turns[i];
      if (is_inside(winding)) marks[i] = mark;
    }
  }

 private:
  bool is_inside(int winding) const { return oriented_ ? winding != 0 : winding % 2 != 0; }

  bool winds_round(const Vec3& point) const {
    int winding = 0;
    for_hits_along_x(point[1], point[2],
                     [&](const Hit& hit) { winding += hit.position <= point[0] ? hit.turn : 0; });
    return is_inside(winding);
  }

  template <class Visit>
  void for_hits_along_x(double y, double z, const Visit& visit) const {
    for (const int index : shadows_.at(y, z)) {
      if (const std::optional<Hit> hit = hit_of(triangles_[index], 0, {0, y, z})) visit(*hit);
    }
  }

  std::vector<Triangle> triangles_;
  BoxTree tree_;
  ShadowGrid shadows_;
  bool oriented_;
  double rounding_;
};

/// If every facet lies across the axis or along it: by height, the rings round those that lie across it.
std::optional<std::map<double, Region>> caps_across(const Surface& surface, int axis) {
  // By height and first corner: the second corners of the sides that no other facet there runs back along.
  std::map<double, std::multimap<Vec2, Vec2>> sides;
  for (int index = 0; index < std::ssize(surface.triangles); ++index) {
    const Triangle t = facet(surface, index);
    if (std::abs(normal_of(t)[axis]) <= 1e-9 * length(normal_of(t))) continue;
    if (bounds_of(t).size(axis) > surface.bounds.rounding()) return {};
    const auto near = sides.lower_bound(t[0][axis] - surface.bounds.rounding());
    auto& level = near != sides.end() && near->first <= t[0][axis] + surface.bounds.rounding()
                      ? near->second
                      : sides[t[0][axis]];
    for (int i = 0; i < 3; ++i) {
      const Vec2 from = across(axis, t[i]), to = across(axis, t[(i + 1) % 3]);
      const auto [first, end] = level.equal_range(to);
      const auto back = std::find_if(first, end, [&](const auto& side) { return side.second == from; });
      back == end ? level.emplace(from, to) : level.erase(back);
    }
  }
  std::map<double, Region> caps;
  for (auto& [height, level] : sides) {
    while (!level.empty()) {
      Ring& ring = caps[height].emplace_back();
      for (auto side = level.begin(); side != level.end();) {
        const auto taken = level.extract(side);
        ring.push_back(taken.key());
        side = level.find(taken.mapped());
      }
    }
  }
  return caps;
}

/// False if a shell has been lost, as one is that turns the other way from the rest.
bool holds_every_facet(const Solids& solids, const Surface& surface, const Transform& transform) {
  const BoxTree tree(solids.size(), [&](int i) { return solids[i]->bounds(); });
  for (int index = 0; index < std::ssize(surface.triangles); ++index) {
    const Vec3 point = transform(centroid(facet(surface, index)));
    const Bounds near = Bounds{point, point}.grown(narrowest_share * surface.bounds.longest());
    if (!tree.any_near(near, [&](int i) { return solids[i]->cover(near) != Cover::outside; })) return false;
  }
  return true;
}

/// A surface that is a stack of a few prisms is made as those are.
std::optional<Solids> as_prisms(const Surface& surface, const Transform& transform) {
  constexpr std::size_t most_caps = 64;
  for (int axis = 2; axis >= 0 && surface.oriented; --axis) {
    const auto caps = caps_across(surface, axis);
    if (!caps || caps->size() < 2 || caps->size() > most_caps) continue;
    Solids slabs;
    Region below;
    for (auto cap = caps->begin(); std::next(cap) != caps->end(); ++cap) {
      below.insert(below.end(), cap->second.begin(), cap->second.end());
      const Region region = combined(below, {}, Operation::unite);
      if (region.empty()) continue;
      const Solids slab = drawn_out({axis, {cap->first, std::next(cap)->first}, region}, 90, transform);
      slabs.insert(slabs.end(), slab.begin(), slab.end());
    }
    std::optional<Solids> whole = combined_exactly(slabs, {}, Operation::unite);
    if (whole && holds_every_facet(*whole, surface, transform)) return whole;
  }
  return {};
}

}  // namespace

Solids solids_of(const Polyhedron& polyhedron, const Frame& frame) {
  const Surface& surface = *polyhedron.surface;
  if (std::optional<Solids> prisms = as_prisms(surface, frame.transform)) return *std::move(prisms);
  std::vector<Vec3> vertices = surface.vertices;
  Bounds bounds = Bounds::nowhere();
  for (Vec3& vertex : vertices) {
    vertex = frame.transform(vertex);
    bounds = bounds.joined({vertex, vertex});
  }
  std::vector<Triangle> triangles;
  triangles.reserve(surface.triangles.size());
  for (const auto& [a, b, c] : surface.triangles)
    triangles.push_back({vertices[a], vertices[b], vertices[c]});
  return {std::make_shared<PolyhedronSolid>(std::move(triangles), bounds, surface.oriented)};
}

}  // namespace oth::geometry
