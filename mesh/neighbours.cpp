#include "mesh/neighbours.hpp"

#include <algorithm>

namespace oth::model::automatic {
namespace {

using namespace geometry::vectors;

/// In usual cells at the default density, so a tenth of a wavelength: as far as a via holds two sheets at one
/// voltage.
constexpr double stitching_reach = 2;

/// In thicknesses of its coating.
constexpr double thinnest_substrate = 3;

/// To the nearest plane at or below a position, or at or above it.
double distance_to(const std::set<double>& planes, double position, int side, double rounding) {
  const auto above = planes.lower_bound(side == 0 ? position + rounding : position - rounding);
  if (above == (side == 0 ? planes.begin() : planes.end())) return HUGE_VAL;
  const double distance = std::abs(*std::next(above, side - 1) - position);
  return distance > rounding ? distance : 0;
}

double height_between(const Bounds& a, const Bounds& b, int axis) {
  return std::max(b.low[axis] - a.high[axis], a.low[axis] - b.high[axis]);
}

/// Visits what may lie in a box, under or over a flat part. Those in its own plane, which may be many, do not
/// count.
template <class Visit>
void for_each_off_plane(const geometry::BoxTree& tree, const Bounds& part, int axis, const Bounds& box,
                        const Visit& visit) {
  Bounds under = box, over = box;
  under.high[axis] = part.low[axis] - 5 * part.rounding();
  over.low[axis] = part.high[axis] + 5 * part.rounding();
  tree.for_each_near(under, visit);
  tree.for_each_near(over, visit);
}

bool is_apart(const Bounds& part, double height, double farthest) {
  return height > 10 * part.rounding() && height < farthest;
}

}  // namespace

Neighbours::Neighbours(const Survey& survey, const LoneVias& vias)
    : survey_(survey),
      vias_(vias),
      tree_(survey.parts.size(), [&](int i) { return survey.parts[i].solid->bounds(); }) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const Bounds& element : survey.elements)
      planes_[axis].insert({element.low[axis], element.high[axis]});
    for (const Part& part : survey.parts) {
      const bool metal = survey.media[part.material].metal;
      (metal ? metal_planes_[axis][0] : planes_[axis]).insert(part.solid->bounds().low[axis]);
      (metal ? metal_planes_[axis][1] : planes_[axis]).insert(part.solid->bounds().high[axis]);
    }
  }
}

bool Neighbours::hide(const geometry::Patch& face, int part) const {
  const Part& own = survey_.parts[part];
  const Bounds before = face.extent.moved(10 * own.solid->bounds().rounding() * face.normal);
  // A part covers nothing for certain if another material has come after it.
  int last_other = -1;
  std::vector<int> alike;
  tree_.for_each_near(before, [&](int i) {
    const Part& other = survey_.parts[i];
    if (i == part || (own.drawing >= 0 && other.drawing == own.drawing) ||
        !other.solid->bounds().meets(before))
      return;
    alike_[other.material] == alike_[own.material] ? alike.push_back(i)
                                                   : void(last_other = std::max(last_other, i));
  });
  std::vector<const geometry::Solid*> covers;
  for (const int i : alike) {
    if (i > last_other) covers.push_back(survey_.parts[i].solid.get());
  }
  return !covers.empty() && !exposed_point(face, *own.solid, covers);
}

double Neighbours::gap_to_metal(const geometry::Patch& patch, double farthest) const {
  double gap = HUGE_VAL;
  tree_.for_each_along(patch.at, patch.at + farthest * patch.normal, 0, [&](int i) {
    const Part& other = survey_.parts[i];
    if (survey_.media[other.material].metal &&
        other.solid->bounds().meets(Bounds{patch.at, patch.at}.grown(farthest)))
      gap = std::min(gap, other.solid->gap_from(patch.at, patch.normal, farthest));
  });
  return gap;
}

bool Neighbours::is_facing_metal(int part) const {
  const Part& own = survey_.parts[part];
  return survey_.media[own.material].metal && vias_.cell_for(part, own.solid->bounds()) == 0;
}

double Neighbours::height_over_wall(const Bounds& part, int axis, const Bounds& region,
                                    double farthest) const {
  double least = HUGE_VAL;
  for (int end = 0; end < 2; ++end) {
    const double height = end == 0 ? part.low[axis] - region.low[axis] : region.high[axis] - part.high[axis];
    if (survey_.deck.boundary[axis][end] == deck::Boundary::pec && is_apart(part, height, farthest))
      least = std::min(least, height);
  }
  return least;
}

double Neighbours::clearance(const Bounds& part, int axis, const Bounds& region, double farthest) const {
  double least = height_over_wall(part, axis, region, farthest);
  for_each_off_plane(tree_, part, axis, part.grown(farthest), [&](int i) {
    const Bounds& other = survey_.parts[i].solid->bounds();
    const double height = height_between(part, other, axis);
    if (is_apart(part, height, farthest) && is_facing_metal(i) && other.meets(part.grown(1.001 * height)))
      least = std::min(least, height);
  });
  return least;
}

double Neighbours::clearance_of_rim(int own, const Bounds& rim, int axis, const Bounds& region,
                                    const deck::Interval& range) const {
  const auto [nearest, farthest] = range;
  const Bounds& part = survey_.parts[own].solid->bounds();
  double least = height_over_wall(part, axis, region, farthest);
  Bounds edge = rim;
  edge.low[axis] = part.low[axis];
  edge.high[axis] = part.high[axis];
  for (double reach = nearest; reach / 2 < std::min(least, farthest) && least > nearest; reach *= 2) {
    const Bounds near = edge.grown(1.001 * reach);
    for_each_off_plane(tree_, part, axis, near, [&](int i) {
      const geometry::Solid& other = *survey_.parts[i].solid;
      const double height = height_between(part, other.bounds(), axis),
                   distance = std::max(height, reach / 2);
      if (is_apart(part, height, farthest) && is_facing_metal(i) && distance < least &&
          other.bounds().meets(near) && other.cover(near) != geometry::Cover::outside &&
          !vias_.stitch(own, i, edge.clipped(other.bounds().grown(2 * reach)), stitching_reach * farthest))
        least = distance;
    });
  }
  return least;
}

bool Neighbours::is_on_substrate(const Bounds& film, int axis) const {
  const Bounds reach = film.grown(thinnest_substrate * film.size(axis));
  return tree_.any_near(reach, [&](int i) {
    const Part& other = survey_.parts[i];
    return survey_.media[other.material].cell < survey_.background().cell &&
           other.solid->bounds().meets(reach) &&
           other.solid->bounds().size(axis) >= thinnest_substrate * film.size(axis);
  });
}

double Neighbours::nearer_face(const Bounds& box, int axis) const {
  const deck::Interval faces{box.low[axis], box.high[axis]};
  const auto clearance = [&](int side) {
    return std::min({distance_to(planes_[axis], faces[side], 0, box.rounding()),
                     distance_to(planes_[axis], faces[side], 1, box.rounding()),
                     distance_to(metal_planes_[axis][1 - side], faces[side], side, box.rounding())});
  };
  return faces[clearance(1) < clearance(0)];
}

}  // namespace oth::model::automatic
