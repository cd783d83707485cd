#include "geometry/cavities.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "geometry/box_tree.hpp"
#include "geometry/disjoint_sets.hpp"
#include "geometry/triangle.hpp"

namespace oth::geometry {
namespace {

/// Two triangles are apart if their shadows are on some line. Only a few lines need be tried.
bool triangles_meet(const Triangle& a, const Triangle& b, double gap) {
  const auto apart_along = [&](const Vec3& line) {
    const auto shadow = [&](const Triangle& t) {
      return std::minmax({dot(line, t[0]), dot(line, t[1]), dot(line, t[2])});
    };
    const auto [a_low, a_high] = shadow(a);
    const auto [b_low, b_high] = shadow(b);
    return std::max(a_low - b_high, b_low - a_high) > gap * length(line);
  };
  const Vec3 a_normal = normal_of(a), b_normal = normal_of(b);
  if (apart_along(a_normal) || apart_along(b_normal)) return false;
  const auto side = [](const Triangle& t, int i) { return t[(i + 1) % 3] - t[i]; };
  for (int i = 0; i < 3; ++i) {
    if (apart_along(cross(a_normal, side(a, i))) || apart_along(cross(b_normal, side(b, i)))) return false;
    for (int j = 0; j < 3; ++j) {
      if (apart_along(cross(side(a, i), side(b, j)))) return false;
    }
  }
  return true;
}

/// Facets that hang together by their corners.
struct Shell {
  std::vector<int> facets;
  Vec3 corner{};
  /// Six times what it encloses; negative if it turns inwards.
  double volume = 0;

  bool turns_as(const Shell& other) const { return (volume > 0) == (other.volume > 0); }
};

/// The largest first.
std::vector<Shell> shells_of(const Surface& surface) {
  DisjointSets joined(surface.vertices.size());
  for (const auto& [a, b, c] : surface.triangles) {
    joined.join(a, b);
    joined.join(a, c);
  }
  std::vector<Shell> shells;
  std::vector<int> shell_at_root(surface.vertices.size(), -1);
  for (int index = 0; index < std::ssize(surface.triangles); ++index) {
    const Triangle triangle = facet(surface, index);
    int& number = shell_at_root[joined.leader(surface.triangles[index][0])];
    if (number < 0) {
      number = static_cast<int>(shells.size());
      shells.push_back({.corner = triangle[0]});
    }
    Shell& shell = shells[number];
    shell.facets.push_back(index);
    shell.volume += dot(normal_of(triangle), triangle[0] - shell.corner);
  }
  std::ranges::sort(shells, {},
                    [](const Shell& shell) { return std::pair(-std::abs(shell.volume), shell.facets[0]); });
  return shells;
}

/// Where a shell lies among the others, which go by their numbers.
struct Nesting {
  /// The smallest that holds it without meeting it, or -1.
  int holder = -1;
  /// Those that it touches or crosses. Only found for a shell that may have a holder.
  std::set<int> met;
};

class ShellIndex {
 public:
  ShellIndex(const Surface& surface, const std::vector<Shell>& shells, double gap)
      : surface_(surface),
        shells_(shells),
        gap_(gap),
        tree_(surface.triangles.size(), [&](int index) { return bounds_of(facet(surface, index)); }),
        shell_of_(surface.triangles.size()) {
    for (int shell = 0; shell < std::ssize(shells); ++shell) {
      for (const int index : shells[shell].facets) shell_of_[index] = shell;
    }
  }

  Nesting nesting_of(int shell) const {
    const std::vector<int> candidates = larger_round_corner(shell);
    if (candidates.empty()) return {};
    Nesting nesting{.met = met_by(shell)};
    for (const int other : candidates) {
      if (!nesting.met.contains(other)) nesting.holder = other;
    }
    return nesting;
  }

 private:
  /// Visits the facets near a box that belong to other shells.
  template <class Visit>
  void for_others_near(int shell, const Bounds& box, const Visit& visit) const {
    tree_.for_each_near(box, [&](int index) {
      if (shell_of_[index] != shell) visit(shell_of_[index], facet(surface_, index));
    });
  }

  /// The larger shells that wind round a corner of this one, the smallest last.
  std::vector<int> larger_round_corner(int shell) const {
    const Vec3& corner = shells_[shell].corner;
    std::map<int, int> windings;
    for_others_near(shell, {corner, {HUGE_VAL, corner[1], corner[2]}},
                    [&](int other, const Triangle& triangle) {
                      const std::optional<Hit> crossing = hit_of(triangle, 0, corner);
                      if (other < shell && crossing && crossing->position > corner[0])
                        windings[other] += crossing->turn;
                    });
    std::vector<int> found;
    for (const auto& [other, winding] : windings) {
      if (winding != 0) found.push_back(other);
    }
    return found;
  }

  std::set<int> met_by(int shell) const {
    std::set<int> met;
    for (const int index : shells_[shell].facets) {
      const Triangle own = facet(surface_, index);
      const Bounds reach = bounds_of(own).grown(gap_);
      for_others_near(shell, reach, [&](int other, const Triangle& triangle) {
        if (reach.meets(bounds_of(triangle)) && !met.contains(other) && triangles_meet(own, triangle, gap_))
          met.insert(other);
      });
    }
    return met;
  }

  const Surface& surface_;
  const std::vector<Shell>& shells_;
  double gap_;
  BoxTree tree_;
  /// By facet.
  std::vector<int> shell_of_;
};

}  // namespace

std::optional<Vec3> turn_cavities_inwards(Surface& surface, double gap) {
  std::vector<Shell> shells = shells_of(surface);
  if (shells.size() < 2) return std::nullopt;
  std::vector<Nesting> nestings(shells.size());
  const ShellIndex finder(surface, shells, gap);
  for (int shell = 1; shell < std::ssize(shells); ++shell) nestings[shell] = finder.nesting_of(shell);
  // A holder is larger, so it has been turned before what it holds.
  for (int number = 0; number < std::ssize(shells); ++number) {
    Shell& shell = shells[number];
    const Nesting& nesting = nestings[number];
    if (nesting.holder < 0 || !shell.turns_as(shells[nesting.holder])) continue;
    const auto beside = [&](int other) { return nestings[other].holder == nesting.holder; };
    const auto is_cavity = [&](int other) { return beside(other) && !shell.turns_as(shells[other]); };
    // Then the exporter tells cavities from solids, and this is a solid that reaches into one.
    if (std::ranges::any_of(nesting.met, is_cavity)) continue;
    if (std::ranges::any_of(nesting.met, beside)) return shell.corner;
    shell.volume = -shell.volume;
    for (const int index : shell.facets) std::swap(surface.triangles[index][0], surface.triangles[index][1]);
  }
  return std::nullopt;
}

}  // namespace oth::geometry
