#include "geometry/spans.hpp"

#include <algorithm>

namespace oth::geometry {
namespace {

/// Of a segment's length. Crossings that are nearer together are one.
constexpr double same_place = 1e-9;

Crossing reversed(const Crossing& crossing) { return {crossing.at, -1 * crossing.normal}; }

/// `first` and `last` are the heights of the segment's ends over the plane.
template <class Normal>
bool clip_to_plane(Span& span, double first, double last, const Normal& normal) {
  if (first == last || (first < 0 && last < 0) || (first > 0 && last > 0)) return first <= 0;
  const double at = first / (first - last);
  if (first > last && at >= span.enter.at) span.enter = {at, normal()};
  if (first < last && at <= span.leave.at) span.leave = {at, normal()};
  return span.enter.at <= span.leave.at;
}

}  // namespace

bool clip_to_half_space(Span& span, const Vec3& from, const Vec3& to, const Vec3& normal, double offset) {
  return clip_to_plane(span, dot(normal, from) - offset, dot(normal, to) - offset, [&] { return normal; });
}

bool clip_to_slab(Span& span, const Vec3& from, const Vec3& to, const Bounds& box, int axis) {
  const double low = box.low[axis], high = box.high[axis];
  return clip_to_plane(span, low - from[axis], low - to[axis], [&] { return unit_vector(axis, -1); }) &&
         clip_to_plane(span, from[axis] - high, to[axis] - high, [&] { return unit_vector(axis); });
}

bool clip_to_box(Span& span, const Vec3& from, const Vec3& to, const Bounds& box) {
  return clip_to_slab(span, from, to, box, 0) && clip_to_slab(span, from, to, box, 1) &&
         clip_to_slab(span, from, to, box, 2);
}

bool clip_to_quadric(Span& span, double a, double b, double c, const std::function<Vec3(double)>& normal_at) {
  const double discriminant = b * b - a * c;
  if (discriminant <= 0) return a < 0 || (a == 0 && c <= 0);
  // This form of the roots loses no digits, and holds for a = 0 too.
  const double q = -(b + std::copysign(std::sqrt(discriminant), b));
  double enter = a != 0 ? q / a : std::copysign(HUGE_VAL, q), leave = c / q;
  if (q > 0) std::swap(enter, leave);
  if (enter > leave) {
    // A double cone, of which the span meets one half.
    if (leave - span.enter.at > span.leave.at - enter) {
      enter = -HUGE_VAL;
    } else {
      leave = HUGE_VAL;
    }
  }
  if (enter > span.leave.at || leave < span.enter.at) return false;
  if (enter >= span.enter.at) span.enter = {enter, normalised(normal_at(enter))};
  if (leave <= span.leave.at) span.leave = {leave, normalised(normal_at(leave))};
  return true;
}

Spans spans_between(std::vector<Event> events, const Vec3& direction,
                    const std::function<bool(double)>& inside) {
  std::erase_if(events, [](const Event& event) { return !(std::abs(event.at - 0.5) <= 0.5 + same_place); });
  for (Event& event : events) event.at = event.at < same_place ? 0 : event.at > 1 - same_place ? 1 : event.at;
  std::ranges::sort(events, {}, &Event::at);
  std::vector<Event> stops{{0}};
  for (const Event& event : events) {
    Event& last = stops.back();
    if (event.at - last.at > same_place) {
      stops.push_back(event);
    } else {
      last = {last.at, event.normal, event.sure && last.normal == Vec3{}};
    }
  }
  if (stops.back().at < 1) stops.push_back({1});

  Spans spans;
  for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
    const Event &first = stops[i], &last = stops[i + 1];
    const double entering = -dot(first.normal, direction), leaving = dot(last.normal, direction);
    if (!(first.sure ? entering > 0 : last.sure ? leaving > 0 : inside((first.at + last.at) / 2))) continue;
    if (spans.empty() || spans.back().leave.at < first.at)
      spans.push_back({{first.at, (entering < 0 ? -1 : 1) * first.normal}});
    spans.back().leave = {last.at, (leaving < 0 ? -1 : 1) * last.normal};
  }
  return spans;
}

Spans united(Spans spans) {
  std::ranges::sort(spans, {}, [](const Span& span) { return span.enter.at; });
  Spans result;
  for (const Span& span : spans) {
    if (result.empty() || span.enter.at > result.back().leave.at + same_place) {
      result.push_back(span);
    } else if (span.leave.at > result.back().leave.at) {
      result.back().leave = span.leave;
    }
  }
  return result;
}

Spans common(const Spans& a, const Spans& b) {
  Spans result;
  for (auto one = a.begin(), other = b.begin(); one != a.end() && other != b.end();) {
    const Span span{(one->enter.at >= other->enter.at ? one : other)->enter,
                    (one->leave.at <= other->leave.at ? one : other)->leave};
    if (span.enter.at <= span.leave.at) result.push_back(span);
    ++(one->leave.at <= other->leave.at ? one : other);
  }
  return result;
}

Spans without(const Spans& kept, const Spans& cut) {
  Spans result;
  for (Span rest : kept) {
    bool gone = false;
    for (const auto& [enter, leave] : cut) {
      if (gone || leave.at < rest.enter.at - same_place || enter.at > rest.leave.at + same_place) continue;
      if (enter.at > rest.enter.at + same_place) result.push_back({rest.enter, reversed(enter)});
      rest.enter = reversed(leave);
      gone = leave.at >= rest.leave.at - same_place;
    }
    if (!gone) result.push_back(rest);
  }
  return result;
}

}  // namespace oth::geometry
