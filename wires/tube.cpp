#include "wires/tube.hpp"

#include <numbers>
#include <span>
#include <vector>

namespace oth::model::wires {
namespace {

struct GaussPoint {
  double place;
  double weight;
};
constexpr std::array<GaussPoint, 2> two_points{{{0.21132486540518713, 0.5}, {0.78867513459481287, 0.5}}};
constexpr std::array<GaussPoint, 3> three_points{
    {{0.1127016653792583, 5.0 / 18}, {0.5, 8.0 / 18}, {0.8872983346207417, 5.0 / 18}}};

double arithmetic_geometric_mean(double a, double b) {
  while (std::abs(a - b) > 1e-4 * a) std::tie(a, b) = std::pair((a + b) / 2, std::sqrt(a * b));
  return (a + b) / 2;
}

/// The potential between a ring of one rod and a ring of another.
class RingKernel {
 public:
  RingKernel(const Rod& a, const Rod& b, double range)
      : axes_{normalised(a.span()), normalised(b.span())},
        sum_square_(std::pow(a.radius + b.radius, 2)),
        difference_square_(std::pow(a.radius - b.radius, 2)),
        range_(range) {}

  /// It is exact for rings on one axis. In other directions their size is scaled to give their quadrupole, so
  /// that parallel wires act on each other as lines. Where the rings overlap, they count as on one axis.
  double operator()(const Vec3& between) const {
    const double square = std::max(dot(between, between), 1e-20 * sum_square_);
    const double cosines =
        (std::pow(dot(between, axes_[0]), 2) + std::pow(dot(between, axes_[1]), 2)) / square;
    const double quadrupole = 0.75 * cosines - 0.5;
    const double overlap = 1 / (1 + std::pow(std::pow(square / sum_square_, 2), 2));
    const double size = quadrupole + (1 - quadrupole) * overlap;
    const double distance = std::sqrt(square);
    const double mean = arithmetic_geometric_mean(std::sqrt(square + size * sum_square_),
                                                  std::sqrt(square + size * difference_square_));
    return (1 / mean - std::erf(distance / (2 * range_)) / distance) / (4 * std::numbers::pi);
  }

 private:
  std::array<Vec3, 2> axes_;
  double sum_square_;
  double difference_square_;
  double range_;
};

template <class Visit>
void for_points(std::span<const GaussPoint> rule, double from, double to, const Visit& visit) {
  for (const GaussPoint& point : rule) visit(from + point.place * (to - from), point.weight * (to - from));
}

/// Integrates along a rod, on panels that are halved until none is longer than its distance from the nearest
/// of the `peaks`, or than `finest`.
template <class Visit>
void for_graded_points(const Rod& rod, std::span<const Vec3> peaks, double finest, double from, double to,
                       const Visit& visit) {
  const Rod panel{{rod.at(from), rod.at(to)}};
  const double length = panel.length();
  const auto is_near = [&](const Vec3& peak) { return 2 * panel.distance(peak) < length; };
  if (length <= finest || std::ranges::none_of(peaks, is_near))
    return for_points(three_points, from, to, visit);
  for_graded_points(rod, peaks, finest, from, (from + to) / 2, visit);
  for_graded_points(rod, peaks, finest, (from + to) / 2, to, visit);
}

}  // namespace

EndPairs short_range_potential(const Rod& a, const Rod& b, double range) {
  const RingKernel kernel(a, b, range);
  EndPairs sums{};
  const auto add = [&](double on_a, double on_b, double weight) {
    const double value = weight * kernel(a.at(on_a) - b.at(on_b));
    sums[0][0] += value * (1 - on_a) * (1 - on_b);
    sums[0][1] += value * (1 - on_a) * on_b;
    sums[1][0] += value * on_a * (1 - on_b);
    sums[1][1] += value * on_a * on_b;
  };
  if (length(a.at(0.5) - b.at(0.5)) > 4 * std::max(a.length(), b.length())) {
    for_points(two_points, 0, 1, [&](double on_a, double outer) {
      for_points(two_points, 0, 1, [&](double on_b, double inner) { add(on_a, on_b, outer * inner); });
    });
    return sums;
  }
  // The kernel has a logarithmic peak, about as wide as the radius. Its integral over one rod is smooth, but
  // near that rod's ends and where the other passes it.
  const double scale = std::min({a.radius, b.radius, a.length(), b.length()});
  std::vector<Vec3> peaks{b.ends[0], b.ends[1]};
  if (const auto places = a.passing(b)) peaks.push_back(b.at((*places)[1]));
  for_graded_points(a, peaks, scale / 4, 0, 1, [&](double on_a, double outer) {
    const std::array<Vec3, 1> peak{a.at(on_a)};
    const double foot = std::clamp(b.foot(peak[0]), 0.0, 1.0);
    const auto inner = [&](double on_b, double weight) { add(on_a, on_b, outer * weight); };
    if (foot > 1e-9) for_graded_points(b, peak, scale / 64, 0, foot, inner);
    if (foot < 1 - 1e-9) for_graded_points(b, peak, scale / 64, foot, 1, inner);
  });
  return sums;
}

}  // namespace oth::model::wires
