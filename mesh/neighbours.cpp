#include "mesh/neighbours.hpp"

#include <algorithm>

namespace oth::model::automatic {
namespace {

using namespace geometry::vectors;

/// To the nearest plane at or below a position, or at or above it.
double distance_to(const std::set<double>& planes, double position, int side, double rounding) {
  const auto above = planes.lower_bound(side == 0 ? position + rounding : position - rounding);
  if (above == (side == 0 ? planes.begin() : planes.end())) return HUGE_VAL;
  const double distance = std::abs(*std::next(above, side - 1) - position);
  return distance > rounding ? distance : 0;
}

}  // namespace

Neighbours::Neighbours(const Survey& survey)
    : survey_(survey), tree_(survey.parts.size(), [&](int i) { return survey.parts[i].solid->bounds(); }) {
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

double Neighbours::clearance(const Bounds& part, int axis, const Bounds& region, double farthest) const {
  double least = HUGE_VAL;
  const auto consider = [&](double distance) {
    if (distance > 10 * part.rounding() && distance < farthest) least = std::min(least, distance);
  };
  if (survey_.deck.boundary[axis][0] == deck::Boundary::pec) consider(part.low[axis] - region.low[axis]);
  if (survey_.deck.boundary[axis][1] == deck::Boundary::pec) consider(region.high[axis] - part.high[axis]);
  const auto consider_part = [&](int i) {
    const Bounds& other = survey_.parts[i].solid->bounds();
    const double distance = std::max(other.low[axis] - part.high[axis], part.low[axis] - other.high[axis]);
    if (survey_.media[survey_.parts[i].material].metal && other.meets(part.grown(1.001 * distance)))
      consider(distance);
  };
  // The parts in its own plane, which may be many, do not count.
  Bounds under = part.grown(farthest), over = under;
  under.high[axis] = part.low[axis] - 5 * part.rounding();
  over.low[axis] = part.high[axis] + 5 * part.rounding();
  tree_.for_each_near(under, consider_part);
  tree_.for_each_near(over, consider_part);
  return least;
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
