#include <algorithm>
#include <numbers>

#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

/// In radians. A bend of such steps lies 2.5e-5 of its radius outside the circle, on average.
constexpr double widest_bend_step = std::numbers::pi / 180;

/// A mitre is cut off where the path turns by more than 120 degrees.
constexpr double sharpest_mitre_cosine = -0.501;

/// The edge that runs on the right of a path. It may have loops, which lie inside the band.
Ring right_edge(const std::vector<Vec2>& path, double half_width, bool closed) {
  Ring edge;
  for (std::size_t i = 0, count = path.size(); i < count; ++i) {
    Vec2 in = path[i] - path[(i + count - 1) % count], out = path[(i + 1) % count] - path[i];
    if (!closed && i == 0) in = out;
    if (!closed && i + 1 == count) out = in;
    const Vec2 a = normalised(in), b = normalised(out), right_a{a[1], -a[0]}, right_b{b[1], -b[0]};
    const bool outer = cross(a, b) > 0;
    const double overrun = half_width * std::abs(cross(a, b)) / (1 + dot(a, b));
    if (outer ? dot(a, b) > sharpest_mitre_cosine
              : 2 * overrun <= (1 + 1e-6) * std::min(length(in), length(out))) {
      edge.push_back(path[i] + half_width / (1 + dot(a, b)) * (right_a + right_b));
      continue;
    }
    edge.push_back(path[i] + half_width * right_a);
    if (!outer) edge.push_back(path[i]);
    edge.push_back(path[i] + half_width * right_b);
  }
  return edge;
}

/// The points of a trace, with the angle by which it turns at each.
class Course {
 public:
  explicit Course(const Trace& trace) : points_(trace.points), radius_(trace.bend_radius) {
    const auto same = [rounding = 1e-9 * bounds_of(Region{points_}).longest()](const Vec2& a, const Vec2& b) {
      return length(a - b) <= rounding;
    };
    points_.erase(std::unique(points_.begin(), points_.end(), same), points_.end());
    closed_ = points_.size() > 3 && same(points_.front(), points_.back());
    if (closed_) points_.pop_back();
  }

  bool closed() const { return closed_; }
  int count() const { return static_cast<int>(points_.size()); }
  /// From point i to the next.
  Vec2 run(int i) const { return points_[(i + 1) % count()] - points_[(i + count()) % count()]; }

  double turn(int i) const {
    if (!closed_ && (i == 0 || i == count() - 1)) return 0;
    return std::atan2(cross(run(i - 1), run(i)), dot(run(i - 1), run(i)));
  }

  /// How much of each run beside it the bend at a point takes.
  double cut_back(int i) const { return radius_ * std::tan(std::abs(turn(i % count())) / 2); }

  /// Each bend is a chain of tangents, so that the straight runs keep their directions.
  std::vector<Vec2> centre_line() const {
    std::vector<Vec2> line;
    for (int i = 0; i < count(); ++i) {
      const int steps = static_cast<int>(std::ceil(std::abs(turn(i)) / widest_bend_step - 1e-6));
      if (radius_ == 0 || steps < 2) {
        line.push_back(points_[i]);
        continue;
      }
      const double step = std::abs(turn(i)) / steps;
      const Vec2 along = normalised(run(i - 1)),
                 inward = std::copysign(1.0, turn(i)) * Vec2{-along[1], along[0]};
      const Vec2 centre = points_[i] - cut_back(i) * along + radius_ * inward;
      for (int n = 0; n < steps; ++n) {
        const double angle = (n + 0.5) * step;
        line.push_back(centre +
                       radius_ / std::cos(step / 2) * (std::sin(angle) * along - std::cos(angle) * inward));
      }
    }
    return line;
  }

 private:
  std::vector<Vec2> points_;
  double radius_;
  bool closed_ = false;
};

}  // namespace

Solids solids_of(const Trace& trace, const Frame& frame) {
  const Course course(trace);
  std::vector<Vec2> path = course.centre_line();
  Region band{right_edge(path, trace.width / 2, course.closed())};
  std::ranges::reverse(path);
  const Ring left = right_edge(path, trace.width / 2, course.closed());
  Ring& ring = course.closed() ? band.emplace_back() : band[0];
  ring.insert(ring.end(), left.begin(), left.end());
  band = combined(band, {}, Operation::unite);
  return band.empty() ? Solids{}
                      : drawn_out({trace.axis, trace.range, band}, trace.sidewall, frame.transform);
}

std::optional<Flaw> flaw_of(const Trace& trace) {
  if (trace.bend_radius > 0 && trace.bend_radius < trace.width / 2)
    return Flaw{"has a bend_radius under half its width, which leaves no room for the inner edge",
                "It is the radius of the centre line"};
  if (trace.width < narrowest_share * bounds_of(Region{trace.points}).longest())
    return Flaw{"spans over 100,000 times its width", "Check its units, or end it just outside the mesh"};
  const Course course(trace);
  for (int i = 0; i < course.count(); ++i) {
    if (std::abs(course.turn(i)) > std::numbers::pi - 1e-6)
      return Flaw{"turns straight back at its point " + std::to_string(i + 1)};
  }
  for (int i = 0; i < course.count() - !course.closed(); ++i) {
    const double share = (course.cut_back(i) + course.cut_back(i + 1)) / length(course.run(i));
    if (share <= 1 + 1e-9) continue;
    return Flaw{"has a bend that does not fit between its points " + std::to_string(i + 1) + " and " +
                    std::to_string(i + 2),
                "Move them apart, or bring bend_radius down to " +
                    std::to_string(static_cast<int>(100 / share)) + "% of what it is"};
  }
  return {};
}

}  // namespace oth::geometry
