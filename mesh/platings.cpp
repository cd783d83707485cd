#include "mesh/platings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry/box_tree.hpp"
#include "mesh/conductors.hpp"

namespace oth::model {
namespace {

/// In metres. A thicker layer is a body of its own, for the mesh.
constexpr double thickest_plating = 25e-6;
/// In S/m. A film that conducts less may be there for the resistance across it, and a base may be a volume.
constexpr double least_plating_conductivity = 1e5;
/// Of the conductance of a thick base that is not opaque. If that spans cells, they all share the plating's.
constexpr double most_conductance_share = 0.15;

/// How far one box sticks out of another, at its farther end.
double protrusion(const Bounds& outer, const Bounds& inner, int axis) {
  return std::max(outer.low[axis] < inner.low[axis] ? inner.low[axis] - outer.low[axis] : 0,
                  outer.high[axis] > inner.high[axis] ? outer.high[axis] - inner.high[axis] : 0);
}

/// Whether two solids with flat ends across an axis look the same along it.
bool have_one_outline(const geometry::Solid& a, const geometry::Solid& b, int axis, double rounding) {
  const auto sides_of = [&](const geometry::Solid& solid) {
    std::vector<geometry::Patch> sides = solid.patches();
    std::erase_if(sides,
                  [&](const geometry::Patch& patch) { return geometry::axis_of(patch.normal) == axis; });
    return sides;
  };
  const auto coincide = [&](const geometry::Patch& one, const geometry::Patch& other) {
    return std::ranges::all_of(deck::axes_across(axis), [&](int across) {
      return protrusion(one.extent, other.extent, across) <= rounding &&
             protrusion(other.extent, one.extent, across) <= rounding;
    });
  };
  return a.varies_along(axis) == b.varies_along(axis) &&
         std::ranges::equal(sides_of(a), sides_of(b), coincide);
}

class PlatingFinder {
 public:
  PlatingFinder(const deck::Description& deck, const std::vector<Part>& parts)
      : deck_(deck), parts_(parts), tree_(parts.size(), [&](int n) { return bounds(n); }) {}

  /// By part: the part that it is a plating on, under any other platings. Otherwise itself.
  std::vector<int> bases(const std::vector<bool>& candidates) const {
    std::vector<int> bases(parts_.size());
    std::iota(bases.begin(), bases.end(), 0);
    std::vector<int> thickest_first = bases;
    std::erase_if(thickest_first, [&](int part) { return !candidates[part] || !may_be_plated(part); });
    std::ranges::sort(thickest_first, {},
                      [&](int part) { return std::pair(-bounds(part).shortest(), part); });
    for (const int base : thickest_first) {
      if (bases[base] != base) continue;
      for (std::vector<int> holders{base}; !holders.empty();) {
        const int holder = holders.back();
        holders.pop_back();
        tree_.for_each_near(bounds(holder).grown(bounds(holder).rounding()), [&](int film) {
          if (!candidates[film] || film == base || bases[film] != film || !plates(film, holder, base)) return;
          bases[film] = base;
          holders.push_back(film);
        });
      }
    }
    for (int& base : bases) {
      while (bases[base] != base) base = bases[base];
    }
    return bases;
  }

 private:
  const Bounds& bounds(int part) const { return parts_[part].solid->bounds(); }
  const deck::Material& law(int part) const { return deck_.materials[parts_[part].material]; }

  /// A plane wave takes its layers as they are drawn.
  bool may_be_plated(int part) const {
    return bounds(part).flat_axes() == 0 && !(deck_.plane_wave && std::isinf(bounds(part).longest())) &&
           (law(part).pec || law(part).sigma >= least_plating_conductivity);
  }

  /// The holder is the base, or one of its platings.
  bool plates(int film, int holder, int base) const {
    if (law(film).pec || law(film).sigma < least_plating_conductivity || bounds(film).flat_axes() > 1)
      return false;
    const double rounding = bounds(film).rounding() + bounds(holder).rounding();
    double depth = 0;
    for (int axis = 0; axis < 3; ++axis)
      depth = std::max(depth, protrusion(bounds(film), bounds(holder), axis));
    const bool flat = bounds(film).flat_axes() == 1;
    if (flat && depth > rounding) return false;
    if (!is_slight(film, flat ? law(film).thickness.value_or(HUGE_VAL) : depth - rounding, base))
      return false;
    const int axis = axis_of_contact(film, holder, rounding);
    if (axis < 0) return wraps(film, holder, depth, rounding);
    // One with a volume that covered only a part would leave a step, which would ask for cells.
    const bool backed = (flat && parts_[holder].solid->fills_bounds()) ||
                        have_one_outline(*parts_[film].solid, *parts_[holder].solid, axis, rounding);
    return backed && !is_undermined(film, holder, axis, rounding);
  }

  bool is_slight(int film, double thickness, int base) const {
    const double under = bounds(base).shortest();
    return thickness <= std::min(thickest_plating, under / 2) &&
           (under <= thickest_plating || under >= opaque_thickness(law(base), deck_) ||
            law(film).sigma * thickness <= most_conductance_share * law(base).sigma * under);
  }

  /// The axis across a film that lies on a flat end of its holder, or -1.
  int axis_of_contact(int film, int holder, double rounding) const {
    const std::optional<geometry::Plate> plate = parts_[film].solid->plate();
    const int axis = plate ? geometry::axis_of(plate->normal) : -1;
    if (axis < 0 || !parts_[holder].solid->has_flat_ends(axis)) return -1;
    const bool touches = std::abs(bounds(film).low[axis] - bounds(holder).high[axis]) <= rounding ||
                         std::abs(bounds(film).high[axis] - bounds(holder).low[axis]) <= rounding;
    return touches ? axis : -1;
  }

  /// The holder overwrites all but a shell of it.
  bool wraps(int film, int holder, double depth, double rounding) const {
    const auto is_in_shell = [&](const Vec3& point) {
      return !std::isfinite(geometry::length(point)) ||
             parts_[holder].solid->cover(Bounds{point, point}.grown(1.5 * depth + rounding)) !=
                 geometry::Cover::outside;
    };
    const geometry::Solid &outer = *parts_[film].solid, &inner = *parts_[holder].solid;
    return film < holder && outer.polygonal() && inner.polygonal() &&
           bounds(film).grown(rounding).contains(bounds(holder)) &&
           outer.fills_bounds() == inner.fills_bounds() &&
           std::ranges::all_of(outer.surface_samples(), is_in_shell);
  }

  /// Whether a hole in the holder may be left with the film across it.
  bool is_undermined(int film, int holder, int axis, double rounding) const {
    const Bounds reach = bounds(film).grown(rounding);
    // A volume cuts a sheet only if it reaches past both its sides.
    const double slack = bounds(film).flat(axis) ? -rounding : rounding;
    return tree_.any_near(reach, [&](int other) {
      const Bounds& hole = bounds(other);
      const bool pierces = other > film && hole.low[axis] <= bounds(film).low[axis] + slack &&
                           hole.high[axis] >= bounds(film).high[axis] - slack;
      return other > holder && !pierces && !counts_as_metal(law(other), deck_.frequencies.back()) &&
             hole.meets(reach) && geometry::overwrites(bounds(other), bounds(holder));
    });
  }

  const deck::Description& deck_;
  const std::vector<Part>& parts_;
  geometry::BoxTree tree_;
};

}  // namespace

std::vector<bool> may_meet_other_metal(const deck::Description& deck, const std::vector<Part>& parts) {
  const std::vector<int> alike = first_alike(deck.materials);
  std::vector<int> metals;
  for (int part = 0; part < std::ssize(parts); ++part) {
    if (counts_as_metal(deck.materials[parts[part].material], deck.frequencies.back()))
      metals.push_back(part);
  }
  std::vector<bool> meets(parts.size());
  const auto differ = [&](int a, int b) { return alike[parts[a].material] != alike[parts[b].material]; };
  if (std::ranges::adjacent_find(metals, differ) == metals.end()) return meets;

  const auto bounds = [&](int n) -> const Bounds& { return parts[metals[n]].solid->bounds(); };
  const geometry::BoxTree tree(metals.size(), bounds);
  for (int n = 0; n < std::ssize(metals); ++n) {
    const Bounds reach = bounds(n).grown(2 * bounds(n).rounding());
    meets[metals[n]] = tree.any_near(
        reach, [&](int other) { return differ(metals[n], metals[other]) && bounds(other).meets(reach); });
  }
  return meets;
}

std::vector<std::array<int, 2>> fold_platings(const deck::Description& deck, std::vector<Part>& parts) {
  const std::vector<bool> candidates = may_meet_other_metal(deck, parts);
  if (std::ranges::count(candidates, true) == 0) return {};
  const std::vector<int> bases = PlatingFinder(deck, parts).bases(candidates);
  const std::vector<int> alike = first_alike(deck.materials);
  std::vector<std::array<int, 2>> folded;
  std::vector<Part> kept;
  for (int n = 0; n < std::ssize(parts); ++n) {
    Part part = parts[n];
    const Part& base = parts[bases[n]];
    if (alike[part.material] != alike[base.material]) {
      folded.push_back({part.body, base.body});
      if (part.solid->is_sheet()) continue;
      part = {part.solid, base.body, base.material};
    }
    kept.push_back(std::move(part));
  }
  parts = std::move(kept);
  return folded;
}

}  // namespace oth::model
