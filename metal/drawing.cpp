#include "metal/drawing.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;
using geometry::Cover;

/// In the mesh's tolerances. It exceeds the rounding of an STL file's coordinates.
constexpr double touching_tolerances = 100;

std::vector<Bounds> reaches_of(const std::vector<Part>& parts, const Mesh& mesh, double slack) {
  std::vector<Bounds> reaches;
  for (const Part& part : parts) {
    Bounds reach = part.form == Part::Form::line ? part.run : part.bounds;
    if (part.form == Part::Form::plate) {
      reach.low[part.axis] = std::min(reach.low[part.axis], mesh.node(part.axis, part.planes[0]));
      reach.high[part.axis] = std::max(reach.high[part.axis], mesh.node(part.axis, part.planes[1]));
    }
    reaches.push_back(reach.grown(2 * slack).clipped(mesh.bounds().grown(4 * slack)));
  }
  return reaches;
}

std::optional<Run> run_in_box(const Bounds& box, const Ray& ray, int part) {
  Run run{{ray.range[0], {}, part}, {ray.range[1], {}, part}};
  for (int axis = 0; axis < 3; ++axis) {
    const double rate = ray.direction[axis];
    if (rate == 0) {
      if (ray.origin[axis] < box.low[axis] || ray.origin[axis] > box.high[axis]) return {};
      continue;
    }
    const double enter = ((rate > 0 ? box.low : box.high)[axis] - ray.origin[axis]) / rate;
    const double leave = ((rate > 0 ? box.high : box.low)[axis] - ray.origin[axis]) / rate;
    if (enter > run.low.at) run.low = {enter, geometry::unit_vector(axis, rate > 0 ? -1 : 1), part};
    if (leave < run.high.at) run.high = {leave, geometry::unit_vector(axis, rate > 0 ? 1 : -1), part};
  }
  return run.length() >= 0 ? std::optional(run) : std::nullopt;
}

Cover cover_of(const Part& part, const Bounds& box) {
  if (!part.bounds.meets(box)) return Cover::outside;
  if (part.solid) return part.solid->cover(box);
  return part.bounds.contains(box) ? Cover::inside : Cover::cut;
}

/// Whether two plates are at one height. A film may be thinner than the slack, and still lie on the other.
bool are_level(const Part& a, const Part& b, double slack) {
  const double drawn = std::max(a.bounds.size(a.axis), b.bounds.size(b.axis));
  return std::abs(a.middle() - b.middle()) < (drawn > 0 ? std::min(slack, drawn / 4) : slack);
}

Ray at_height(Ray ray, int axis, double height) {
  ray.origin[axis] = height;
  return ray;
}

}  // namespace

Drawing::Drawing(std::vector<Part> parts, const Mesh& mesh)
    : parts_(std::move(parts)),
      mesh_(mesh),
      domain_(mesh.bounds()),
      slack_(touching_tolerances * mesh.tolerance()),
      reach_(reaches_of(parts_, mesh, slack_)),
      tree_(static_cast<int>(reach_.size()), [&](int part) { return reach_[part]; }),
      has_solids_(std::ranges::any_of(
          parts_, [](const Part& part) { return part.adds && part.form == Part::Form::solid; })) {}

std::vector<int> Drawing::near(const Bounds& box) const {
  std::vector<int> found;
  tree_.for_each_near(box, [&](int part) {
    if (reach_[part].meets(box)) found.push_back(part);
  });
  std::ranges::sort(found);
  return found;
}

Runs Drawing::of_part(int part, const Ray& ray) const {
  Runs runs;
  if (!parts_[part].solid) {
    if (const std::optional<Run> run = run_in_box(parts_[part].bounds, ray, part)) runs.push_back(*run);
    return runs;
  }
  const auto end_of = [&](const geometry::Crossing& crossing) {
    return RunEnd{std::lerp(ray.range[0], ray.range[1], crossing.at), crossing.normal, part};
  };
  for (const geometry::Span& span : parts_[part].solid->spans(ray.at(ray.range[0]), ray.at(ray.range[1])))
    runs.push_back({end_of(span.enter), end_of(span.leave)});
  return runs;
}

/// Gives `cast` the pieces of a ray that lie in the mesh, one period at a time.
template <class Cast>
Runs Drawing::continued(const Ray& ray, const Cast& cast) const {
  Runs runs;
  for (double from = ray.range[0]; from < ray.range[1];) {
    Ray piece{ray.origin, ray.direction, {from, ray.range[1]}};
    for (int axis = 0; axis < 3; ++axis) {
      const double rate = ray.direction[axis];
      if (!mesh_.periodic(axis)) continue;
      const double ahead = ray.at(from)[axis] + (rate == 0 ? 0 : std::copysign(slack_ / 2, rate));
      piece.origin[axis] -= domain_.size(axis) * std::floor((ahead - domain_.low[axis]) / domain_.size(axis));
    }
    const std::optional<Run> inside = run_in_box(domain_, piece, 0);
    if (!inside || inside->length() <= 0) break;
    piece.range = {inside->low.at, inside->high.at};
    const auto is_seam = [&](const RunEnd& end) {
      return end.is_surface() && mesh_.periodic(geometry::axis_of(end.normal));
    };
    for (Run run : cast(piece)) {
      // Metal ends at a periodic face, unless the next period carries it on.
      if (run.low.at <= piece.range[0] + slack_ / 2) {
        const bool seam = from > ray.range[0];
        run.low = {seam ? from : ray.range[0], seam ? -1.0 * ray.direction : Vec3{}, run.low.part};
      }
      if (run.high.at >= piece.range[1] - slack_ / 2) {
        const bool seam = is_seam(inside->high);
        run.high = {seam ? piece.range[1] : ray.range[1], seam ? ray.direction : Vec3{}, run.high.part};
      }
      runs.push_back(run);
    }
    if (!is_seam(inside->high)) break;
    from = piece.range[1];
  }
  return runs;
}

Runs Drawing::compose_solids(const Ray& ray) const {
  Runs runs;
  for (const int part : near(ray.bounds())) {
    if (parts_[part].form != Part::Form::solid) continue;
    if (parts_[part].adds) {
      paint(runs, of_part(part, ray), slack_ / 4);
    } else if (!runs.empty()) {
      for (const Run& hole : of_part(part, ray)) remove(runs, hole, slack_ / 4);
    }
  }
  return runs;
}

Runs Drawing::solids(const Ray& ray) const {
  if (!has_solids_) return {};
  return continued(ray, [&](const Ray& piece) { return compose_solids(piece); });
}

Ray Drawing::beside(const Ray& ray, int axis, int side) const {
  Ray moved = ray.moved(axis, side == 0 ? -slack_ : slack_);
  if (!mesh_.periodic(axis))
    moved.origin[axis] =
        std::clamp(moved.origin[axis], domain_.low[axis] + slack_, domain_.high[axis] - slack_);
  return moved;
}

Runs Drawing::solids_with_surfaces(const Ray& ray, int axis) const {
  Runs runs = solids(beside(ray, axis, 0));
  paint(runs, solids(beside(ray, axis, 1)), 0);
  return runs;
}

Runs Drawing::solids_with_surfaces(const Ray& ray) const {
  const auto [u, v] = geometry::axes_across(geometry::axis_of(ray.direction));
  Runs runs = solids_with_surfaces(beside(ray, u, 0), v);
  paint(runs, solids_with_surfaces(beside(ray, u, 1), v), 0);
  return runs;
}

/// A volume cuts a foil whose middle it holds, and a sheet that it surrounds.
Runs Drawing::cut_from_plate(int cutter, const Part& plate, int plane, const Ray& ray) const {
  const Part& part = parts_[cutter];
  const int axis = plate.axis;
  if (part.lies_in(axis, plane)) return of_part(cutter, at_height(ray, axis, part.middle()));
  if (part.form != Part::Form::solid) return {};
  const Ray middle = at_height(ray, axis, plate.middle());
  const Runs below = of_part(cutter, beside(middle, axis, 0));
  return below.empty() ? below : common(below, of_part(cutter, beside(middle, axis, 1)), slack_ / 4);
}

Runs Drawing::compose_plates(int axis, int plane, const Ray& ray, std::vector<Clash>* clashes) const {
  Bounds round = ray.bounds();
  round.low[axis] = mesh_.centre(axis, plane - 1);
  round.high[axis] = mesh_.centre(axis, plane);
  // The plates of one height are cut together.
  struct Level {
    int first = 0;
    Runs runs;
  };
  std::vector<Level> levels;
  for (const int index : near(round)) {
    const Part& part = parts_[index];
    if (!part.adds) {
      for (Level& level : levels) {
        for (const Run& hole : cut_from_plate(index, parts_[level.first], plane, ray))
          remove(level.runs, hole, slack_ / 4);
      }
    } else if (part.lies_in(axis, plane)) {
      auto level = std::ranges::find_if(
          levels, [&](const Level& other) { return are_level(parts_[other.first], part, slack_); });
      // Of two that lie on each other, the plane has the one that conducts far better.
      const auto prevails = [&](const Level& other) {
        const Part& earlier = parts_[other.first];
        const double middle = earlier.middle();
        const bool overwritten =
            part.bounds.low[axis] < std::min(earlier.bounds.low[axis] + slack_, middle - slack_) &&
            part.bounds.high[axis] > std::max(earlier.bounds.high[axis] - slack_, middle + slack_);
        return earlier.siemens > 2 * part.siemens && !overwritten;
      };
      if (level == levels.end()) level = levels.insert(std::ranges::find_if(levels, prevails), {index, {}});
      paint(level->runs, of_part(index, at_height(ray, axis, part.middle())), slack_ / 4);
    }
  }
  Runs runs;
  for (const Level& level : levels) {
    for (const Run& run : clashes ? level.runs : Runs{}) {
      const Interval range{run.low.at - slack_, run.high.at + slack_};
      for (const Run& other : meeting(runs, range))
        clashes->push_back({{other.low.part, run.low.part}, ray.at(std::max(run.low.at, other.low.at))});
    }
    paint(runs, level.runs, slack_ / 4);
  }
  return runs;
}

Runs Drawing::in_plane(int axis, int plane, const Ray& ray, std::vector<Clash>* clashes) const {
  const Ray level = at_height(ray, axis, mesh_.node(axis, plane));
  Runs runs = solids_with_surfaces(level, axis);
  // The two ends of a period are one plane.
  for (int image = plane; image <= mesh_.cells(axis); image += mesh_.cells(axis)) {
    const auto plates = [&](const Ray& piece) { return compose_plates(axis, image, piece, clashes); };
    paint(runs, continued(level, plates), slack_ / 4);
    if (!mesh_.periodic(axis)) break;
  }
  return runs;
}

bool Drawing::is_cut_away(int part, const Bounds& box) const {
  const Part& metal = parts_[part];
  const Bounds round = box.grown(2 * slack_);
  // A volume must reach past both sides of a sheet or a wire. With other metal it need only be flush.
  Bounds needed = round.clipped(metal.bounds.grown(2 * slack_)).clipped(domain_);
  for (int axis = 0; axis < 3 && metal.form != Part::Form::line && !needed.empty(); ++axis) {
    if (metal.bounds.size(axis) <= 4 * slack_) continue;
    for (double* end : {&needed.low[axis], &needed.high[axis]})
      *end = std::clamp(*end, metal.bounds.low[axis] + slack_, metal.bounds.high[axis] - slack_);
  }
  return std::ranges::any_of(near(round), [&](int index) {
    const Part& cutter = parts_[index];
    if (index <= part || cutter.adds) return false;
    if (cutter.form == Part::Form::solid) return cover_of(cutter, needed) == Cover::inside;
    Bounds flat = round;
    flat.low[cutter.axis] = flat.high[cutter.axis] = cutter.middle();
    return metal.lies_in(cutter.axis, cutter.planes[0]) && cover_of(cutter, flat) == Cover::inside;
  });
}

bool Drawing::touch(int a, int b, double resolution) const {
  if (parts_[a].solid && parts_[a].solid == parts_[b].solid) return true;
  Box images = Box::around({});
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh_.periodic(axis)) std::tie(images.low[axis], images.high[axis]) = std::pair(-1, 2);
  }
  bool found = false;
  for_each_site(images, [&](const Point3& image) {
    const Vec3 shift{image[0] * domain_.size(0), image[1] * domain_.size(1), image[2] * domain_.size(2)};
    found = found || touch_image(a, b, shift, resolution);
  });
  return found;
}

bool Drawing::touch_image(int a, int b, const Vec3& shift, double resolution) const {
  const auto reach = [&](int part) {
    return parts_[part].bounds.clipped(domain_.grown(slack_ / 2)).grown(slack_);
  };
  std::vector<Bounds> pending{reach(a).clipped(reach(b).moved(shift))};
  while (!pending.empty()) {
    Bounds box = pending.back();
    pending.pop_back();
    const auto may_hold = [&](int part, const Bounds& own) {
      return cover_of(parts_[part], own.grown(slack_)) != Cover::outside && !is_cut_away(part, own);
    };
    if (box.empty() || !may_hold(a, box) || !may_hold(b, box.moved(-1.0 * shift))) continue;
    if (box.longest() <= resolution) return true;
    int axis = 0;
    while (box.size(axis) < box.longest()) ++axis;
    pending.push_back(box);
    pending.back().low[axis] = box.high[axis] = box.centre()[axis];
    pending.push_back(box);
  }
  return false;
}

}  // namespace oth::model::metal
