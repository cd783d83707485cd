#include "session/mesh_error.hpp"

#include <algorithm>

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
double cheapest_slide(double range, const Cost& cost) {
  constexpr int zoom = 4, zooms = 4;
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

MeshError Extrapolation::error_in(const Stretch& stretch, double slide) const {
  MeshError worst;
  for (std::size_t n = 0; n < stretch.points.size(); ++n) {
    const auto& [hz, readings] = *stretch.points[n];
    const std::vector<double>& unslid = stretch.unslid[n];
    const std::vector<double> slid = slide == 0 ? unslid : coarse_.magnitudes(hz * (1 + slide));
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

MeshError Extrapolation::error() const {
  MeshError worst;
  for (const Stretch& stretch : stretches_) {
    MeshError error = error_in(stretch, 0);
    const double floor = least_slid_share * target_;
    if (error.size > std::max(floor, worst.size)) {
      const MeshError slid = error_in(stretch, cheapest_slide(widest_slide(), [&](double slide) {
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
    const auto excess_at = [&](double slide) {
      return std::max(std::abs(slide) / widest_slide(), error_in(stretch, slide).size / target_);
    };
    const double unslid = excess_at(0);
    if (unslid <= worst) continue;
    const double range = std::min(unslid, widest_search) * widest_slide();
    worst = std::max(worst, excess_at(cheapest_slide(range, excess_at)));
  }
  return worst;
}

}  // namespace oth
