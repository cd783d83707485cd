#pragma once

#include <functional>

#include "geometry/solid.hpp"

// The parts from which solids make their spans. Each `clip` returns false if nothing is left.
namespace oth::geometry {

/// To where dot(normal, point) <= offset.
bool clip_to_half_space(Span& span, const Vec3& from, const Vec3& to, const Vec3& normal, double offset);
bool clip_to_slab(Span& span, const Vec3& from, const Vec3& to, const Bounds& box, int axis);
bool clip_to_box(Span& span, const Vec3& from, const Vec3& to, const Bounds& box);
/// To where a t^2 + 2 b t + c <= 0, which must be one stretch of the span.
bool clip_to_quadric(Span& span, double a, double b, double c,
                     const std::function<Vec3(double t)>& normal_at);

/// A place where a segment may enter or leave.
struct Event {
  double at = 0;
  /// Of unit length.
  Vec3 normal{};
  /// Whether the segment surely passes through there, and the normal points outwards.
  bool sure = false;
};

/// The stretches between events that are inside, which is asked at their middles unless an event is sure.
Spans spans_between(std::vector<Event> events, const Vec3& direction,
                    const std::function<bool(double t)>& inside);

/// Of spans in any order.
Spans united(Spans spans);
Spans common(const Spans& a, const Spans& b);
Spans without(const Spans& kept, const Spans& cut);

}  // namespace oth::geometry
