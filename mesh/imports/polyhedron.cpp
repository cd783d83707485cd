#include <algorithm>
#include <cmath>

#include "deck/box_tree.hpp"
#include "deck/triangle.hpp"
#include "mesh/imports/shadow_grid.hpp"
#include "mesh/imports/solids.hpp"

namespace oth::model {
namespace {

using deck::Crossing;
using deck::crossing_of;
using deck::normal_of;

/// Between the outward normals where a line enters and leaves. Above it the line only grazes a curved face.
constexpr double wall_cosine = 0.1;

std::vector<Triangle> facets_in_order(const deck::Surface& surface, const std::vector<int>& order) {
  std::vector<Triangle> facets;
  facets.reserve(order.size());
  for (const int index : order) facets.push_back(facet(surface, index));
  return facets;
}

/// By the triangle's bounds and its plane, so never wrongly false.
bool may_meet(const Triangle& t, const Bounds& box) {
  if (!deck::overlap(deck::bounds_of(t), {box.low, box.high})) return false;
  const Vec3 normal = normal_of(t);
  double distance = 0, reach = 0;
  for (int axis = 0; axis < 3; ++axis) {
    distance += normal[axis] * (box.low[axis] + box.high[axis] - 2 * t[0][axis]);
    reach += std::abs(normal[axis]) * box.size(axis);
  }
  return std::abs(distance) <= reach * (1 + 1e-9);
}

class PolyhedronSolid final : public Solid {
 public:
  explicit PolyhedronSolid(const deck::Surface& surface)
      : tree_(surface.triangles.size(), [&](int i) { return deck::bounds_of(facet(surface, i)); }),
        triangles_(facets_in_order(surface, tree_.order())),
        shadows_(triangles_, {surface.bounds.from, surface.bounds.to}),
        oriented_(surface.oriented) {}

  bool contains(const Vec3& point) const override {
    int winding = 0;
    for_crossings_along_x(point[1], point[2], [&](const Crossing& crossing) {
      winding += crossing.position <= point[0] ? crossing.turn : 0;
    });
    return is_inside(winding);
  }

  Cover cover(const Bounds& box) const override {
    if (tree_.any_near({box.low, box.high}, [&](int i) { return may_meet(triangles_[i], box); }))
      return Cover::cut;
    return contains(box.centre()) ? Cover::inside : Cover::outside;
  }

  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    if (xs.empty()) return;
    thread_local std::vector<int> turns;
    turns.assign(xs.size() + 1, 0);
    for_crossings_along_x(y, z, [&](const Crossing& crossing) {
      turns[std::ranges::lower_bound(xs, crossing.position) - xs.begin()] += crossing.turn;
    });
    int winding = 0;
    for (std::size_t i = 0; i < xs.size(); ++i) {
      winding += turns[i];
      if (is_inside(winding)) marks[i] = mark;
    }
  }

  std::vector<deck::Interval> walls_along(int axis, const Vec3& through) const override {
    deck::Box line{through, through};
    line.from[axis] = -HUGE_VAL;
    line.to[axis] = HUGE_VAL;
    std::vector<Crossing> crossings;
    tree_.any_near(line, [&](int i) {
      if (const std::optional<Crossing> crossing = crossing_of(triangles_[i], axis, through))
        crossings.push_back(*crossing);
      return false;
    });
    std::ranges::sort(crossings, {}, &Crossing::position);
    std::vector<deck::Interval> walls;
    const Crossing* entry = nullptr;
    int winding = 0;
    for (const Crossing& crossing : crossings) {
      winding += crossing.turn;
      if (is_inside(winding)) {
        entry = entry ? entry : &crossing;
      } else if (entry) {
        if (outward_cosine(*entry, crossing) < wall_cosine)
          walls.push_back({entry->position, crossing.position});
        entry = nullptr;
      }
    }
    return walls;
  }

  std::vector<Vec3> surface_samples() const override {
    std::vector<Vec3> centroids(triangles_.size());
    for (std::size_t i = 0; const auto& [a, b, c] : triangles_) {
      centroids[i++] = {(a[0] + b[0] + c[0]) / 3, (a[1] + b[1] + c[1]) / 3, (a[2] + b[2] + c[2]) / 3};
    }
    return centroids;
  }

 private:
  bool is_inside(int winding) const { return oriented_ ? winding != 0 : winding % 2 != 0; }

  static double outward_cosine(const Crossing& entry, const Crossing& exit) {
    const Vec3 a = normal_of(*entry.triangle), b = normal_of(*exit.triangle);
    const double lengths = std::hypot(a[0], a[1], a[2]) * std::hypot(b[0], b[1], b[2]);
    return lengths > 0 ? -entry.turn * exit.turn * (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / lengths : -1;
  }

  template <class Visit>
  void for_crossings_along_x(double y, double z, const Visit& visit) const {
    for (const int index : shadows_.at(y, z)) {
      if (const std::optional<Crossing> crossing = crossing_of(triangles_[index], 0, {0, y, z}))
        visit(*crossing);
    }
  }

  deck::BoxTree tree_;
  /// In the tree's order.
  std::vector<Triangle> triangles_;
  ShadowGrid shadows_;
  bool oriented_;
};

}  // namespace

std::unique_ptr<Solid> make_polyhedron_solid(const deck::Surface& surface) {
  return std::make_unique<PolyhedronSolid>(surface);
}

}  // namespace oth::model
