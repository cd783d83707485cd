// Unions, differences and intersections.
#include <algorithm>

#include "geometry/parts.hpp"
#include "geometry/shapes/solids.hpp"
#include "geometry/stack.hpp"

namespace oth::geometry {
namespace {

BoxTree tree_of(const Solids& solids) {
  return {static_cast<int>(solids.size()),
          [&](int i) { return solids[i]->bounds().grown(solids[i]->bounds().rounding()); }};
}

/// What is left of the bounds when a box that spans them on two axes takes one end away.
Bounds trimmed(Bounds bounds, const Bounds& cut) {
  for (int axis = 0; axis < 3; ++axis) {
    Bounds column = cut;
    column.low[axis] = -HUGE_VAL;
    column.high[axis] = HUGE_VAL;
    if (!column.contains(bounds)) continue;
    if (cut.low[axis] <= bounds.low[axis]) {
      bounds.low[axis] = std::max(bounds.low[axis], cut.high[axis]);
    } else if (cut.high[axis] >= bounds.high[axis]) {
      bounds.high[axis] = std::min(bounds.high[axis], cut.low[axis]);
    }
  }
  return bounds;
}

/// The part of a solid that lies in some others, or in none of them.
class CombinedSolid final : public Solid {
 public:
  CombinedSolid(SolidPtr base, Solids others, Operation operation)
      : base_(std::move(base)),
        others_(std::move(others)),
        tree_(tree_of(others_)),
        keeps_(operation == Operation::intersect) {
    bounds_ = base_->bounds();
    for (int i = 0; i < std::ssize(others_); ++i) {
      const Bounds other = others_[i]->bounds().moved(-1 * slip(i));
      if (keeps_ || others_[i]->fills_bounds())
        bounds_ = keeps_ ? bounds_.clipped(other) : trimmed(bounds_, other);
    }
    for (int axis = 0; axis < 3; ++axis) {
      const auto runs_through = [&](const SolidPtr& other) {
        const Bounds through = other->bounds().grown(bounds_.rounding());
        return !other->varies_along(axis) && through.low[axis] <= bounds_.low[axis] &&
               through.high[axis] >= bounds_.high[axis];
      };
      varies_[axis] =
          !bounds_.flat(axis) && (base_->varies_along(axis) || !std::ranges::all_of(others_, runs_through));
      flat_ends_[axis] = base_->has_flat_ends(axis) && base_->plate() && base_->plate()->normal[axis] == 1;
    }
    intricate_ = bounds_.flat_axes() == 0;
  }

  bool contains(const Vec3& point) const override {
    return bounds_.contains(point) && base_->contains(point) &&
           keeps_ == tree_.any_near({point, point}, [&](int i) {
             return cuts(i, point, point) && others_[i]->contains(point + slip(i));
           });
  }

  Cover cover(const Bounds& box) const override {
    const Bounds part = box.clipped(bounds_);
    const Cover own = part.empty() ? Cover::outside : base_->cover(part);
    if (own == Cover::outside) return own;
    Cover theirs = Cover::outside;
    tree_.any_near(part, [&](int i) {
      if (cuts(i, part.low, part.high)) theirs = std::max(theirs, others_[i]->cover(part.moved(slip(i))));
      return theirs == Cover::inside;
    });
    if (theirs == Cover::cut) return theirs;
    return (theirs == Cover::inside) == keeps_ ? within(bounds_, box, own) : Cover::outside;
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    Span near;
    if (!clip_to_box(near, from, to, bounds_)) return {};
    const Spans own = common(base_->spans(from, to), {near});
    if (own.empty()) return {};
    Spans theirs;
    tree_.for_each_along(from, to, 0, [&](int i) {
      if (!cuts(i, from, to)) return;
      const Spans some = others_[i]->spans(from + slip(i), to + slip(i));
      theirs.insert(theirs.end(), some.begin(), some.end());
    });
    theirs = united(std::move(theirs));
    return keeps_ ? common(own, theirs) : without(own, theirs);
  }

  std::vector<Patch> patches() const override {
    std::vector<Patch> patches;
    add_patches(*base_, {}, 1, patches);
    for (int i = 0; i < std::ssize(others_); ++i)
      add_patches(*others_[i], -1 * slip(i), keeps_ ? 1 : -1, patches);
    return patches;
  }

  std::optional<Plate> plate() const override {
    if (base_->is_sheet()) return base_->plate();
    std::optional<Plate> thinnest;
    for (int axis = 0; axis < 3; ++axis) {
      if (!varies_[axis] && (!thinnest || bounds_.size(axis) < thinnest->thickness()))
        thinnest = plate_across(bounds_, axis);
    }
    return thinnest;
  }

  std::vector<Vec3> surface_samples() const override {
    std::vector<Vec3> samples = Solid::surface_samples();
    std::erase_if(samples, [&](const Vec3& point) { return !contains(point); });
    return samples;
  }

  /// Searched along lines through a lattice and through the surfaces of its operands.
  bool holds_a_point() const {
    constexpr int lines = 16;
    if (bounds_.empty() || bounds_.flat_axes() > base_->bounds().flat_axes()) return false;
    if (std::isinf(bounds_.longest())) return true;
    const auto met_through = [&](const Vec3& point) {
      for (int axis = 0; axis < 3; ++axis) {
        const Vec2 line = across(axis, point);
        if (bounds_.flat(axis)) continue;
        for (const Span& span :
             spans(lifted(axis, line, bounds_.low[axis]), lifted(axis, line, bounds_.high[axis]))) {
          if (span.leave.at - span.enter.at > 1e-5 || base_->is_sheet()) return true;
        }
      }
      return false;
    };
    for (int n = 0; n < lines * lines; ++n) {
      const std::array steps{n % lines, n / lines, (n + n / lines) % lines};
      Vec3 point{};
      for (int axis = 0; axis < 3; ++axis)
        point[axis] = bounds_.low[axis] + (steps[axis] + 0.5) / lines * bounds_.size(axis);
      if (met_through(point)) return true;
    }
    return std::ranges::any_of(others_,
                               [&](const SolidPtr& other) {
                                 return std::ranges::any_of(other->surface_samples(), met_through);
                               }) ||
           std::ranges::any_of(base_->surface_samples(), met_through);
  }

 private:
  /// From a sheet onto a solid that is flush with it, and misses it by rounding alone.
  Vec3 slip(int other) const {
    const Bounds &own = base_->bounds(), &theirs = others_[other]->bounds();
    Vec3 shift{};
    for (int axis = 0; axis < 3; ++axis) {
      if (own.flat(axis))
        shift[axis] = std::clamp(own.low[axis], theirs.low[axis], theirs.high[axis]) - own.low[axis];
    }
    return shift;
  }

  /// False for a cutter that is only flush with what lies between two points, on the side that stays. A flat
  /// face that it leaves, such as the floor of a pocket, belongs to this solid.
  bool cuts(int other, const Vec3& from, const Vec3& to) const {
    const Bounds& cut = others_[other]->bounds();
    for (int axis = 0; axis < 3 && !keeps_; ++axis) {
      const double at = from[axis];
      if (at != to[axis] || cut.flat(axis)) continue;
      if (at == cut.low[axis] && at > base_->bounds().low[axis]) return false;
      if (at == cut.high[axis] && at < base_->bounds().high[axis]) return false;
    }
    return true;
  }

  void add_patches(const Solid& operand, const Vec3& shift, double sign, std::vector<Patch>& patches) const {
    const double farthest =
        2 * std::min(bounds_.longest(), operand.bounds().longest() + base_->bounds().longest());
    for (Patch patch : operand.patches()) {
      patch.normal = sign * patch.normal;
      patch.extent = patch.extent.moved(shift).clipped(bounds_);
      if (patch.extent.empty()) continue;
      const int axis = axis_of(patch.normal);
      if (axis >= 0 && bounds_.flat(axis)) {
        if (&operand == base_.get()) patches.push_back(patch);
        continue;
      }
      for (int i = 0; i < 3; ++i)
        patch.at[i] = std::clamp(patch.at[i], patch.extent.low[i], patch.extent.high[i]);
      const bool plane = patch.form == Patch::Form::plane;
      if (plane && axis >= 0) {
        const std::optional<Vec3> open = exposed_point(patch, *this, {});
        if (!open) continue;
        patch.at = *open;
      }
      const double width =
          std::isfinite(farthest) ? width_from(patch.at, -1 * patch.normal, farthest) : HUGE_VAL;
      if (plane) patch.width = std::min(width, sign > 0 ? patch.width : bounds_.longest());
      patches.push_back(patch);
      if (!plane && width < patch.width / 2 && contains(patch.at - width / 2 * patch.normal))
        patches.push_back({Patch::Form::shell, patch.extent, patch.at, patch.normal, width});
    }
  }

  SolidPtr base_;
  Solids others_;
  BoxTree tree_;
  bool keeps_;
};

void append(Solids& all, const Solids& more) { all.insert(all.end(), more.begin(), more.end()); }

void append_combined(Solids& all, const SolidPtr& base, const Solids& others, Operation operation) {
  if (others.empty()) return all.push_back(base);
  const auto solid = std::make_shared<CombinedSolid>(base, others, operation);
  if (solid->holds_a_point()) all.push_back(solid);
}

/// A sheet takes nothing from a volume, or from a sheet that it crosses.
bool can_cut(const Solid& cutter, const Solid& base) {
  return !cutter.is_sheet() ||
         (base.is_sheet() && dot(cutter.plate()->normal, base.plate()->normal) > 1 - 1e-12);
}

/// Never of a wire, which is a plain volume once it has been combined.
bool holds_whole(const Solid& box, const Solid& other) {
  const std::optional<CentreLine> line = other.centre_line();
  return box.fills_bounds() && box.bounds().contains(other.bounds()) && !(line && line->wire);
}

Solids near(const Solids& solids, const BoxTree& tree, const Solid& base) {
  const Bounds reach = base.bounds().grown(base.bounds().rounding());
  Solids found;
  tree.for_each_near(reach, [&](int i) {
    if (solids[i]->bounds().meets(reach)) found.push_back(solids[i]);
  });
  return found;
}

Solids subtracted(const Solids& kept, const Solids& cutters) {
  const BoxTree tree = tree_of(cutters);
  Solids result;
  for (const SolidPtr& base : kept) {
    Solids polygons, rest;
    for (const SolidPtr& cutter : near(cutters, tree, *base)) {
      if (can_cut(*cutter, *base)) (cutter->polygonal() ? polygons : rest).push_back(cutter);
    }
    const std::optional<Solids> exact =
        polygons.empty() ? std::nullopt : combined_exactly({base}, polygons, Operation::subtract);
    if (!exact) append(rest, polygons);
    const BoxTree rest_tree = tree_of(rest);
    for (const SolidPtr& part : exact.value_or(Solids{base}))
      append_combined(result, part, near(rest, rest_tree, *part), Operation::subtract);
  }
  return result;
}

Solids copies_of(const Operand& operand, const Frame& frame) {
  Copier copier(operand.shape, frame.slack);
  Solids all;
  for (std::int64_t copy = 0; copy < operand.placement.repeat.copies(); ++copy)
    append(all, copier.at(frame.transform.after(operand.placement.transform(copy))));
  return all;
}

}  // namespace

Solids intersected(const Solids& first, const Solids& second) {
  const BoxTree tree = tree_of(second);
  Solids result;
  for (const SolidPtr& one : first) {
    for (const SolidPtr& other : near(second, tree, *one)) {
      const bool swapped = other->is_sheet() || holds_whole(*one, *other);
      const auto [base, bound] = swapped ? std::pair(other, one) : std::pair(one, other);
      if (holds_whole(*bound, *base)) {
        result.push_back(base);
      } else if (can_cut(*bound, *base)) {
        const std::optional<Solids> exact = combined_exactly({base}, {bound}, Operation::intersect);
        exact ? append(result, *exact) : append_combined(result, base, {bound}, Operation::intersect);
      }
    }
  }
  return result;
}

Solids solids_of(const Combination& combination, const Frame& frame) {
  const auto stays = [&](int axis) { return frame.transform.image_of(axis) >= 0; };
  if (combination.operation != Operation::unite && !stays(0) && !stays(1) && !stays(2)) {
    // Polygons combine exactly while they are square to the axes.
    Solids solids = solids_of(combination, {{}, frame.slack});
    for (SolidPtr& solid : solids) solid = placed(solid, frame.transform);
    return solids;
  }
  Solids result = copies_of(combination.operands[0], frame), cutters;
  for (const Operand& operand : std::span(combination.operands).subspan(1)) {
    if (combination.operation == Operation::intersect) {
      result = intersected(result, copies_of(operand, frame));
    } else {
      append(combination.operation == Operation::unite ? result : cutters, copies_of(operand, frame));
    }
  }
  return cutters.empty() ? result : subtracted(result, cutters);
}

bool spans_as_layer(const Bounds& box, const Bounds& domain) {
  const Bounds reach = box.grown(domain.rounding());
  const auto spans = [&](int axis) {
    return reach.low[axis] <= domain.low[axis] && reach.high[axis] >= domain.high[axis];
  };
  return spans(0) + spans(1) + spans(2) > 1;
}

std::optional<PiercedLayer> pierced_layer(const Shape& shape, const Transform& transform,
                                          const Bounds& domain) {
  const auto* combination = std::get_if<Combination>(&shape);
  if (!combination || combination->operation != Operation::subtract) return {};
  const auto is_layer = [&](const SolidPtr& solid) { return spans_as_layer(solid->bounds(), domain); };
  const auto& [first, placement] = combination->operands[0];
  if (placement.repeat.copies() > 1) return {};
  const Transform place = transform.after(placement.transform(0));
  std::optional<PiercedLayer> pierced = pierced_layer(first, place, domain);
  if (const auto* box = std::get_if<Bounds>(&first)) {
    const Solids solids = solids_of(*box, {place});
    if (solids.size() == 1 && solids[0]->fills_bounds() && is_layer(solids[0])) pierced = {solids[0], {}};
  }
  if (!pierced) return {};
  for (const Operand& operand : std::span(combination->operands).subspan(1))
    append(pierced->holes, intersected(copies_of(operand, {transform}), {pierced->layer}));
  std::erase_if(pierced->holes, [&](const SolidPtr& hole) { return !can_cut(*hole, *pierced->layer); });
  return pierced->holes.empty() || std::ranges::any_of(pierced->holes, is_layer) ? std::nullopt : pierced;
}

std::optional<Flaw> flaw_of(const Combination& combination) {
  if (combination.operation == Operation::unite) return {};
  const auto bare = [](const SolidPtr& solid) {
    const std::optional<CentreLine> line = solid->centre_line();
    return line && line->radii == Vec2{};
  };
  bool cuts_volume = false;
  for (std::size_t i = 0; i < combination.operands.size(); ++i) {
    const Solids solids = Copier(combination.operands[i].shape).at({});
    if (std::ranges::any_of(solids, bare)) return Flaw{"holds a wire that has no radius, and so no inside"};
    const bool sheets = std::ranges::any_of(solids, &Solid::is_sheet);
    if (i == 0) cuts_volume = combination.operation == Operation::subtract && !sheets;
    if (cuts_volume && sheets)
      return Flaw{"has a sheet in its shape " + std::to_string(i + 1) + ", which takes nothing from a volume",
                  "Give it the depth of the cut"};
  }
  if (!solids_of(combination, {}).empty()) return {};
  if (combination.operation == Operation::intersect)
    return Flaw{"is empty, since its shapes have nothing in common"};
  return Flaw{"is empty, since the later shapes take away all of the first",
              "The shape that stays comes first"};
}

}  // namespace oth::geometry
