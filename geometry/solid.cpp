#include "geometry/solid.hpp"

#include "geometry/polygon.hpp"
#include "geometry/spans.hpp"

namespace oth::geometry {

Extrusion Solid::extrusion(int axis) const {
  return {axis,
          {bounds_.low[axis], bounds_.high[axis]},
          {rectangle(across(axis, bounds_.low), across(axis, bounds_.high))}};
}

double Solid::reach(const Vec3& direction) const {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] != 0)
      sum += direction[axis] * (direction[axis] > 0 ? bounds_.high : bounds_.low)[axis];
  }
  return sum;
}

std::vector<Vec3> Solid::surface_samples() const {
  std::vector<Vec3> samples;
  for (const Patch& patch : patches()) samples.push_back(patch.at);
  return samples;
}

void Solid::mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const {
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (contains({xs[i], y, z})) marks[i] = mark;
  }
}

namespace {

/// The share of a probing segment that lies behind its point, so that it crosses the point's own surface.
constexpr double probe_lead = 1e-6;

double distance_to_facing(const Solid& solid, const Vec3& point, const Vec3& direction, double farthest,
                          Crossing Span::* end) {
  const Vec3 from = point - probe_lead * farthest * direction;
  for (const Span& span : solid.spans(from, from + farthest * direction)) {
    const Crossing& crossing = span.*end;
    if (crossing.at <= 2 * probe_lead) continue;
    if (-std::abs(dot(crossing.normal, direction)) < facing_cosine)
      return (crossing.at - probe_lead) * farthest;
    break;
  }
  return HUGE_VAL;
}

}  // namespace

double Solid::width_from(const Vec3& point, const Vec3& direction, double farthest) const {
  return distance_to_facing(*this, point, direction, farthest, &Span::leave);
}

double Solid::gap_from(const Vec3& point, const Vec3& direction, double farthest) const {
  return distance_to_facing(*this, point, direction, farthest, &Span::enter);
}

std::optional<Vec3> exposed_point(const Patch& patch, const Solid& own,
                                  std::span<const Solid* const> others) {
  if (!std::isfinite(patch.extent.longest())) return patch.at;
  const Vec3 step = 10 * own.bounds().rounding() * patch.normal;
  for (const double share : {0.5, 0.001, 0.999, 0.1, 0.3, 0.7, 0.9}) {
    for (const int along : axes_across(axis_of(patch.normal))) {
      if (patch.extent.flat(along)) continue;
      Vec3 from = patch.extent.low + share * (patch.extent.high - patch.extent.low), to = from;
      from[along] = patch.extent.low[along];
      to[along] = patch.extent.high[along];
      Spans open = without(own.spans(from - step, to - step), own.spans(from + step, to + step));
      for (const Solid* other : others) open = without(open, other->spans(from + step, to + step));
      for (const auto& [enter, leave] : open) {
        if (leave.at - enter.at > 1e-4) return from + (enter.at + leave.at) / 2 * (to - from);
      }
    }
  }
  return {};
}

}  // namespace oth::geometry
