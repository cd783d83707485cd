#include "guides/arc.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace oth::model {
namespace {

/// The bodies are compared at so many radii, in the port and where the arc has left its tangent by a few.
constexpr int arc_samples = 400;
constexpr int samples_off_tangent = 8;
/// Of the port's width: how far they reach past each side, to find the walls of a hollow guide.
constexpr double arc_overhang = 0.1;
/// A shift must explain the bodies so many times better than the arc does.
constexpr int clearly_better_fit = 3;

int radial_axis(const deck::Port& port) { return 3 - port.gap.direction.axis - port.wave->bend_axis; }

/// Whether that side of the port lies in a face of the mesh that has this boundary.
bool side_lies_in(Boundary boundary, const Mesh& mesh, const WavePort& port, int axis, int end) {
  return mesh.end(axis, end) == boundary && (end == 0 ? port.low : port.high)[axis] == end * mesh.cells(axis);
}

/// The materials that a bent port's rectangle meets as it is turned round the bend's axis.
class ArcSampler {
 public:
  ArcSampler(const deck::Port& asked, const Scene& scene, const Mesh& mesh, const WavePort& port)
      : scene_(scene),
        port_(port),
        radial_(radial_axis(asked)),
        upright_(asked.wave->bend_axis),
        centre_((asked.gap.from[radial_] + asked.gap.to[radial_]) / 2 - *asked.wave->bend_radius) {
    for (int cell = port.low[upright_]; cell < port.high[upright_]; ++cell)
      heights_.insert(mesh.centre(upright_, cell));
    for (const Part& part : scene.parts) {
      const Bounds& bounds = part.solid->bounds();
      if (bounds.flat(upright_) && bounds.meets(port.bounds)) heights_.insert(bounds.low[upright_]);
    }
  }

  double spacing() const { return (1 + 2 * arc_overhang) * port_.bounds.size(radial_) / arc_samples; }

  /// By height and then radius. The background is -1.
  std::vector<int> materials_at(double angle) const {
    std::vector<Vec3> points;
    Bounds reach = Bounds::nowhere();
    for (const double height : heights_) {
      for (int n = 0; n < arc_samples; ++n) {
        const double radius =
            port_.bounds.centre()[radial_] + (n + 0.5 - arc_samples / 2.0) * spacing() - centre_;
        Vec3& point = points.emplace_back();
        point[upright_] = height;
        point[radial_] = centre_ + radius * std::cos(angle);
        point[port_.axis] = port_.bounds.low[port_.axis] + port_.sign * std::abs(radius) * std::sin(angle);
        reach = reach.joined({point, point});
      }
    }
    std::vector<int> materials(points.size(), -1);
    for (const Part& part : scene_.parts) {
      const Bounds& bounds = part.solid->bounds();
      if (!bounds.meets(reach)) continue;
      for (std::size_t n = 0; n < points.size(); ++n) {
        if (bounds.contains(points[n]) && part.solid->contains(points[n])) materials[n] = part.material;
      }
    }
    return materials;
  }

 private:
  const Scene& scene_;
  const WavePort& port_;
  int radial_;
  int upright_;
  double centre_;
  std::set<double> heights_;
};

/// How far the bodies lie off the arc, towards higher coordinates. Zero if they follow it, or change in some
/// other way.
double shift_off_arc(const ArcSampler& sampler, double near_angle, double far_angle) {
  constexpr int widest = 4 * samples_off_tangent;
  const std::vector<int> near = sampler.materials_at(near_angle);
  const std::vector<int> far = sampler.materials_at(far_angle);
  const auto misfit = [&](int shift) {
    int count = 0;
    for (int n = 0; n < std::ssize(near); ++n) {
      const int column = n % arc_samples;
      const int other = n - column + std::clamp(column + shift, 0, arc_samples - 1);
      count += (near[n] != near[n - column]) != (far[other] != far[n - column]);
    }
    return count;
  };
  std::pair best{misfit(0), 0};
  const int unshifted = best.first;
  for (int shift = -widest; shift <= widest; ++shift) best = std::min(best, {misfit(shift), shift});
  const bool off =
      2 * std::abs(best.second) >= samples_off_tangent && clearly_better_fit * best.first < unshifted;
  return off ? best.second * sampler.spacing() : 0;
}

}  // namespace

Bend bend_of(const deck::Port& asked, const Mesh& mesh, const WavePort& port) {
  if (!asked.wave->bend_radius) return {};
  const int radial = radial_axis(asked);
  const auto lies_in = [&](Boundary boundary, int end) {
    return side_lies_in(boundary, mesh, port, radial, end);
  };
  for (int end = 0; end < 2; ++end) {
    if (!lies_in(Boundary::pmc, end) && !lies_in(Boundary::periodic, end) &&
        !(lies_in(Boundary::pec, end) && !lies_in(Boundary::pec, 1 - end)))
      continue;
    throw deck::DeckError(port.where,
                          "port " + quoted_name(port.name) + " bends along " + axis_name(radial) +
                              ", so its guide cannot be mirrored or repeated at " + face_name(radial, end),
                          "Mesh both sides of the guide, or check 'bend_axis'");
  }
  return {.axis = radial == deck::axes_across(port.axis)[0] ? 0 : 1,
          .middle = (asked.gap.from[radial] + asked.gap.to[radial]) / 2 - port.bounds.low[radial],
          .curvature = 1 / *asked.wave->bend_radius};
}

void require_arc(const deck::Port& asked, const Scene& scene, const Mesh& mesh, const WavePort& port,
                 const Messages& messages) {
  if (!asked.wave->bend_radius) return;
  const int radial = radial_axis(asked);
  const double radius = std::abs(*asked.wave->bend_radius);
  const std::string subject = "port " + quoted_name(port.name);
  if (side_lies_in(Boundary::pec, mesh, port, radial, 0) ||
      side_lies_in(Boundary::pec, mesh, port, radial, 1)) {
    throw deck::DeckError(port.where,
                          subject + " has a 'bend_radius', but the walls of the mesh are straight",
                          "Draw the guide's walls as bodies, or solve its modes alone with -modes");
  }
  const auto room = [&](int end) {
    return std::abs(mesh.node(port.axis, end * mesh.cells(port.axis)) - port.bounds.low[port.axis]);
  };
  if (room(port.back_end()) > radius / 2) {
    throw deck::DeckError(
        port.where,
        "the mesh goes on for " + messages.length(room(port.back_end())) + " behind the bent " + subject +
            ", so its guide may turn back instead of leaving at " + face_name(port.axis, port.back_end()),
        "End the mesh within half a radius behind the port, with mesh.region");
  }
  const ArcSampler sampler(asked, scene, mesh, port);
  const double angle = std::min(std::sqrt(2 * samples_off_tangent * sampler.spacing() / radius),
                                room(1 - port.back_end()) / (radius + port.bounds.size(radial)));
  const double shift = shift_off_arc(sampler, angle / 100, angle);
  if (shift == 0) return;
  throw deck::DeckError(port.where,
                        "the guide of " + subject + " does not follow its 'bend_radius': after " +
                            messages.length(radius * angle) + " it lies " + messages.length(std::abs(shift)) +
                            " off that arc, towards " + (shift > 0 ? "+" : "-") + axis_name(radial),
                        "The radius is positive if the centre of the bend lies at a lower " +
                            axis_name(radial) +
                            " than the port's. A guide that is drawn straight can be bent only with -modes");
}

}  // namespace oth::model
