#include "wires/crowding.hpp"

#include <complex>
#include <numbers>

namespace oth::model::wires {
namespace {

/// In radii. At this pitch, crowding adds 1% to the loss of a long coil.
constexpr double crowding_distance = 40;
/// In radii. Nearer wires need more multipoles than the dipole.
constexpr double closest_axes = 2.99;
/// That of a row of wires that touch.
constexpr double most_feedback = std::numbers::pi * std::numbers::pi / 12;

/// The static fields of a rod at a point: E times epsilon of an even charge of 1, and H of the current that
/// peaks at each end.
struct RodFields {
  Vec3 electric{};
  std::array<Vec3, 2> magnetic{};

  RodFields(const Rod& rod, const Vec3& point) {
    const double size = rod.length();
    const Vec3 axis = normalised(rod.span());
    const double low = -rod.foot(point) * size, high = low + size;
    const Vec3 aside = point - (rod.ends[0] - low * axis);
    const double square = dot(aside, aside);
    const double to_low = std::sqrt(square + low * low), to_high = std::sqrt(square + high * high);
    // The integrals of 1 / r^3 and of z / r^3 along it. On its axis the first is of no use.
    const double even = square > 1e-10 * to_low * to_high ? (high / to_high - low / to_low) / square : 0;
    const double odd = 1 / to_low - 1 / to_high;
    const double scale = 1 / (4 * std::numbers::pi * size);
    electric = scale * (even * aside - odd * axis);
    magnetic = {scale * (high * even - odd) * cross(axis, aside),
                scale * (odd - low * even) * cross(axis, aside)};
  }
};

/// What the wires and their images do at the middle of one segment.
class Crowd {
 public:
  Crowd(const Mesh& mesh, const Cluster& cluster, int segment, const Mirrors& mirrors)
      : cluster_(cluster),
        segment_(segment),
        rod_(cluster.segments[segment].rod),
        middle_(rod_.at(0.5)),
        images_(mesh, mirrors, crowding_distance * rod_.radius),
        seen_(mesh.bounds()) {
    across_[0] = rod_.spokes()[0];
    across_[1] = cross(normalised(rod_.span()), across_[0]);
    for (int axis = 0; axis < 3; ++axis) {
      if (mirrors[axis][0].sign != 0) seen_.low[axis] = mesh.node(axis, mirrors[axis][0].node);
      if (mirrors[axis][1].sign != 0) seen_.high[axis] = mesh.node(axis, mirrors[axis][1].node);
    }
  }

  std::optional<Crowded> survey() const {
    bool near = false;
    bool too_close = false;
    // Twice a neighbour's bearing is the angle of its term.
    std::complex<double> feedback;
    for_sources([&](std::size_t /*source*/, const Rod& image, double /*sign*/) {
      const double foot = image.foot(middle_);
      const Vec3 way = image.at(std::clamp(foot, 0.0, 1.0)) - middle_;
      const std::complex<double> aside(dot(way, across_[0]), dot(way, across_[1]));
      const double distance = length(way);
      if (distance > crowding_distance * rod_.radius || std::abs(aside) < distance / 2 ||
          distance < rod_.radius)
        return;
      near = true;
      // A foot on the joint of two segments is shared between them.
      const double share = std::clamp(0.5 + 10 * std::min(foot, 1 - foot), 0.0, 1.0);
      const double parallel = std::pow(dot(normalised(image.span()), normalised(rod_.span())), 2);
      feedback += share * parallel * std::pow(image.radius / (distance * distance) * aside, 2);
      too_close = too_close ||
                  (share * parallel > 0.99 && distance < closest_axes * std::min(image.radius, rod_.radius));
    });
    if (!near) return std::nullopt;
    const std::complex<double> turn = std::polar(1.0, std::arg(feedback) / 2);
    Crowded found = fields_along({turn.real() * across_[0] + turn.imag() * across_[1],
                                  turn.real() * across_[1] - turn.imag() * across_[0]},
                                 std::min(std::abs(feedback), most_feedback));
    found.too_close = too_close;
    return found;
  }

 private:
  template <class Visit>
  void for_sources(const Visit& visit) const {
    for (std::size_t source = 0; source < cluster_.segments.size(); ++source) {
      const Rod& rod = cluster_.segments[source].rod;
      if (seen_.contains(rod.at(0.5)))
        images_.for_each(rod, [&](const Rod& image, double sign) { visit(source, image, sign); });
    }
  }

  Crowded fields_along(const std::array<Vec3, 2>& directions, double feedback) const {
    const std::vector<double> zeros(cluster_.unknowns);
    Crowded found{segment_, feedback, {zeros, zeros}, {zeros, zeros}};
    for_sources([&](std::size_t source, const Rod& image, double sign) {
      // Metal that overlaps it, as in a bend, is part of it.
      const double apart = std::pow(2 * image.distance(middle_) / (rod_.radius + image.radius), 8);
      if (apart < 1e-3) return;
      const double weight = sign * apart / (1 + apart);
      const RodFields fields(image, middle_);
      for (const Slope& slope : cluster_.slopes[source]) {
        for (int n = 0; n < 2; ++n) {
          found.electric[n][slope.unknown] -=
              weight * slope.divergence() * dot(fields.electric, directions[n]);
          found.magnetic[n][slope.unknown] +=
              weight * slope.peak * dot(fields.magnetic[slope.end], directions[n]);
        }
      }
    });
    return found;
  }

  const Cluster& cluster_;
  int segment_;
  const Rod& rod_;
  Vec3 middle_;
  Images images_;
  /// Between the mirrors.
  Bounds seen_;
  std::array<Vec3, 2> across_{};
};

}  // namespace

std::vector<Crowded> find_crowded(const Mesh& mesh, const Cluster& cluster,
                                  std::span<const Mirrors> mirrors) {
  for (const std::vector<Slope>& slopes : cluster.slopes) {
    if (std::ranges::any_of(slopes, [](const Slope& slope) { return slope.periods != Point3{}; })) return {};
  }
  std::vector<Crowded> all;
  for (int segment = 0; segment < std::ssize(cluster.segments); ++segment) {
    if (std::optional<Crowded> crowded = Crowd(mesh, cluster, segment, mirrors[segment]).survey())
      all.push_back(std::move(*crowded));
  }
  return all;
}

}  // namespace oth::model::wires
