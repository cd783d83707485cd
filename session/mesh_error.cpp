#include "session/mesh_error.hpp"

#include <algorithm>
#include <numeric>

namespace oth {
namespace {

/// Frequencies within this share of each other slide together. Further apart, resonances may move
/// differently.
constexpr double widest_stretch = 0.05;
/// A slide can hide an error by chance, so it takes the estimate no lower than this share of the target.
constexpr double least_slid_share = 0.5;
/// In allowed slides: how far a shift is looked for, to tell how much too large it is.
constexpr double widest_search = 8;

/// Where `cost` is least between -range and range. It may have many dips, and steep ones.
template <class Cost>
double cheapest_shift(double range, int zooms, const Cost& cost) {
  constexpr int zoom = 4;
  double best = 0, least = cost(0.0);
  for (int level = 0, reach = 3 * zoom; level < zooms; ++level, reach = zoom - 1) {
    const double centre = best, step = range / (3 * std::pow(zoom, level + 1));
    for (int n = -reach; n <= reach; ++n) {
      const double slide = std::clamp(centre + n * step, -range, range);
      if (const double value = n == 0 ? least : cost(slide); value < least) {
        least = value;
        best = slide;
      }
    }
  }
  return best;
}

}  // namespace

Extrapolation::Extrapolation(const std::vector<ReadingsAt>& fine, const Response& coarse, double error_ratio,
                             double target)
    : coarse_(coarse), margin_(error_ratio - 1), target_(target) {
  for (const ReadingsAt& point : fine) {
    if (stretches_.empty() || point.hz > (1 + widest_stretch) * stretches_.back().points.front()->hz)
      stretches_.emplace_back();
    stretches_.back().points.push_back(&point);
    stretches_.back().unslid.push_back(coarse.magnitudes(point.hz));
  }
}

MeshError Extrapolation::error_in(const Stretch& stretch, const Slide& slide) const {
  const double middle = std::midpoint(stretch.points.front()->hz, stretch.points.back()->hz);
  MeshError worst;
  for (std::size_t n = 0; n < stretch.points.size(); ++n) {
    const auto& [hz, readings] = *stretch.points[n];
    const std::vector<double>& unslid = stretch.unslid[n];
    const double share = slide.shift + slide.tilt * (hz / middle - 1);
    const std::vector<double> slid = share == 0 ? unslid : coarse_.magnitudes(hz * (1 + share));
    for (std::size_t i = 0; i < readings.size(); ++i) {
      if (std::isnan(unslid[i])) continue;
      const double coarse = std::isnan(slid[i]) ? unslid[i] : slid[i];
      const double size = std::abs(std::abs(readings[i].value) - coarse) / readings[i].scale / margin_;
      if (size > worst.size)
        worst = {size, hz, i, readings[i].name, readings[i].course != Reading::Course::flat};
    }
  }
  return worst;
}

template <class Cost>
Extrapolation::Slide Extrapolation::cheapest_slide(const Stretch& stretch, double reach,
                                                   const Cost& cost) const {
  const double range = reach * widest_slide();
  const double level = cheapest_shift(range, 4, [&](double shift) { return cost(Slide{shift}); });
  Slide best{level};
  double least = cost(best);
  const double half_width = (stretch.points.back()->hz / stretch.points.front()->hz - 1) / 2;
  if (half_width == 0) return best;
  for (const double share : {-1.0, -0.4, 0.4, 1.0}) {
    const double tilt = share * reach * widest_tilt();
    const double at_ends = std::abs(tilt) * half_width;
    const double room = range - at_ends;
    if (room < 0) continue;
    const auto moved = [&](double change) { return Slide{std::clamp(level + change, -room, room), tilt}; };
    const Slide tried = moved(cheapest_shift(at_ends, 2, [&](double change) { return cost(moved(change)); }));
    if (const double value = cost(tried); value < least) {
      least = value;
      best = tried;
    }
  }
  return best;
}

MeshError Extrapolation::error() const {
  MeshError worst;
  for (const Stretch& stretch : stretches_) {
    MeshError error = error_in(stretch, {});
    const double floor = least_slid_share * target_;
    if (error.size > std::max(floor, worst.size)) {
      const MeshError slid = error_in(stretch, cheapest_slide(stretch, 1, [&](const Slide& slide) {
                                        return error_in(stretch, slide).size;
                                      }));
      if (slid.size > floor) error = slid;
      error.size = std::max(slid.size, floor);
    }
    if (error.size > worst.size) worst = error;
  }
  return worst;
}

double Extrapolation::excess() const {
  double worst = 1;
  for (const Stretch& stretch : stretches_) {
    const auto excess_at = [&](const Slide& slide) {
      return std::max({std::abs(slide.shift) / widest_slide(), std::abs(slide.tilt) / widest_tilt(),
                       error_in(stretch, slide).size / target_});
    };
    const double unslid = excess_at({});
    if (unslid <= worst) continue;
    const auto least_within = [&](double reach) {
      return excess_at(cheapest_slide(stretch, std::min(reach, widest_search), excess_at));
    };
    const double rough = least_within(unslid);
    // The tilts that were tried may all have been too steep.
    worst = std::max(worst, std::min(rough, least_within(rough)));
  }
  return worst;
}

}  // namespace oth
