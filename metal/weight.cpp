#include "metal/weight.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace oth::model::metal {
namespace {

/// Of an edge that stands on a sheet's collar, which is `height` times as high as the edge is long and has
/// the lesser of the permittivities on its two sides. The plane of nodes lies at the centroid of the
/// permittivity that it stands for, and the edge crosses the collar as far as that.
double stretch_across_collar(double height, double own, double other) {
  const double collar = std::min(own, other);
  const double crossed = (height * collar + other) / (2 * height * collar + own + other);
  return 1 + crossed * height * own / collar;
}

}  // namespace

/// A foil on a substrate has its sides in the air, so what they add to a knife edge's flux counts for less. A
/// rim whose normal lies along the layers does not see them, and has no say.
double Weight::open_among(const Edge& edge, const std::function<double(const Edge&)>& permittivity_at) const {
  double sum = 0;
  int count = 0;
  for (int normal = 0; normal < 3; ++normal) {
    const ThinForm& form = thin[normal];
    if (form.open == 0) continue;
    const double own = permittivity_at(edge);
    double least = own, all = 0;
    for (std::uint32_t left = form.beside; left != 0; left &= left - 1) {
      const int bit = std::countr_zero(left);
      const double beside = permittivity_at(
          {normal, stepped(stepped(edge.at, edge.axis, bit % 2), normal, bit / 2 - ThinForm::reach)});
      least = std::min(least, beside);
      all += beside;
    }
    const bool crosses_collar = stretch > 1 && normal == edge.axis && std::isfinite(all);
    if (least <= 0 || (least >= own && !crosses_collar)) continue;
    sum += crosses_collar ? form.open * stretch_across_collar(2 * (stretch - 1), own, all - own)
                          : 1 / std::lerp(1 / form.open, 1 / open(), least / own);
    ++count;
  }
  return count > 0 ? sum / count : open();
}

void MeanWeight::add(const Weight& weight) {
  ++count_;
  for (int n = 0; n < 2; ++n) {
    Surface& mean = mean_.surfaces[n];
    const Surface& surface = weight.surfaces[n];
    // The skin must not be booked to perfect metal.
    if (mean.normal == Vec3{} || (mean.skin == 0 && surface.skin != 0)) {
      mean.normal = surface.normal;
      mean.part = surface.part;
    }
    mean.taken += (surface.taken - mean.taken) / count_;
    mean.skin += (surface.skin - mean.skin) / count_;
  }
  for (int normal = 0; normal < 3; ++normal) {
    if (weight.thin[normal].open == 0) continue;
    ThinForm& mean = mean_.thin[normal];
    mean.open += (weight.thin[normal].open - mean.open) / ++thin_counts_[normal];
    mean.beside |= weight.thin[normal].beside;
  }
}

}  // namespace oth::model::metal
