#include "results/main_lobe.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "results/polarisation.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

using deck::Vec3;

constexpr double half_turn = std::numbers::pi;
/// From pole to pole, in the first search.
constexpr int fewest_rows = 12;
constexpr int most_rows = 90;
/// That search may miss the top of a lobe by 2 dB, so several are climbed.
constexpr int lobes_climbed = 3;
/// Each round of the climb samples this many steps to each side, and its steps are that much finer.
constexpr int climb_reach = 5;
constexpr int climb_rounds = 3;
/// Of power. Lobes that differ by less are equally strong, as far as a mesh can tell.
constexpr double alike = 0.02;
/// Likewise for two directions within one lobe.
constexpr double flat_top = 0.005;
/// Samples that differ by less are mirror images, but for the solver's error.
constexpr double tied = 1e-3;
/// In dB. A rounder field has no plane of its own.
constexpr double least_linear_ratio = 6;
/// A field that is tilted by less than this from an axis has the principal planes of that axis.
constexpr double least_tilt = 10 * deck::radians_per_degree;
/// Of the main lobe's power. Anything weaker is the error of the mesh.
constexpr double faintest_lobe = 1e-6;

double scalar_product(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vec3 blend(double x, const Vec3& a, double y, const Vec3& b) {
  return {x * a[0] + y * b[0], x * a[1] + y * b[1], x * a[2] + y * b[2]};
}

Vec3 direction_of(const FarFieldSample& sample) { return model::spherical(sample.theta, sample.phi).radial; }

/// They are rounded, so that a direction along a wall does not end up behind it.
deck::Angles angles_of(const Vec3& way) {
  const auto degrees = [](double radians) {
    return std::round(radians / deck::radians_per_degree * 1e8) / 1e8 + 0.0;
  };
  const double theta = degrees(std::atan2(std::hypot(way[0], way[1]), way[2]));
  const double phi = theta == 0 || theta == 180 ? 0 : degrees(std::atan2(way[1], way[0]));
  return {theta, phi < 0 ? phi + 360 : phi};
}

/// Two unit vectors across a direction. The first is as near to z as it can be, or near the poles to x.
std::array<Vec3, 2> tangents_of(const Vec3& way) {
  const Vec3 guide = std::abs(way[2]) > std::sqrt(0.75) ? Vec3{1, 0, 0} : Vec3{0, 0, 1};
  const double along = scalar_product(guide, way);
  const double scale = 1 / std::sqrt(1 - along * along);
  const Vec3 first = blend(scale, guide, -scale * along, way);
  return {first, Vec3{way[1] * first[2] - way[2] * first[1], way[2] * first[0] - way[0] * first[2],
                      way[0] * first[1] - way[1] * first[0]}};
}

/// Of those that tie it is the first, so that rounding does not choose between equal lobes.
FarFieldSample strongest_of(const std::vector<FarFieldSample>& samples) {
  const double least = (1 - tied) * std::ranges::max(samples, {}, &FarFieldSample::intensity).intensity();
  return *std::ranges::find_if_not(samples,
                                   [&](const FarFieldSample& one) { return one.intensity() < least; });
}

/// The strongest samples of a grid over the sphere, each some steps from the others.
std::vector<FarFieldSample> strong_directions(const FarField& far_field, int rows) {
  std::vector<deck::Angles> grid{{0, 0}, {180, 0}};
  for (int row = 1; row < rows; ++row) {
    for (int column = 0; column < 2 * rows; ++column)
      grid.push_back({180.0 * row / rows, 180.0 * column / rows});
  }
  std::vector<FarFieldSample> samples = far_field.at(grid);
  std::vector<FarFieldSample> strong;
  while (std::ssize(strong) < lobes_climbed) {
    const Vec3 way = direction_of(strong.emplace_back(strongest_of(samples)));
    std::erase_if(samples, [&](const FarFieldSample& sample) {
      return scalar_product(direction_of(sample), way) > std::cos(2.5 * half_turn / rows);
    });
  }
  return strong;
}

/// Moves each to the strongest direction within `reach` radians.
void climb(const FarField& far_field, std::vector<FarFieldSample>& peaks, double reach) {
  std::vector<deck::Angles> directions;
  for (const FarFieldSample& peak : peaks) {
    const Vec3 way = direction_of(peak);
    const auto [first, second] = tangents_of(way);
    for (int i = -climb_reach; i <= climb_reach; ++i) {
      for (int j = -climb_reach; j <= climb_reach; ++j)
        directions.push_back(angles_of(blend(1, way, reach / climb_reach, blend(i, first, j, second))));
    }
  }
  const std::vector<FarFieldSample> samples = far_field.at(directions);
  for (std::size_t n = 0; n < samples.size(); ++n) {
    FarFieldSample& peak = peaks[n / (samples.size() / peaks.size())];
    if (samples[n].intensity() > (1 + 1e-9) * peak.intensity()) peak = samples[n];
  }
}

/// A lobe along a wall has a flat top there, which the mesh's error can move. The H-plane would then dip
/// behind the wall.
FarFieldSample on_horizon(const FarField& far_field, const FarFieldSample& peak) {
  Vec3 way = direction_of(peak);
  for (int axis = 0; axis < 3; ++axis) {
    if (far_field.has_images(axis) && std::abs(way[axis]) < std::sin(least_tilt)) way[axis] = 0;
  }
  if (way == direction_of(peak)) return peak;
  const FarFieldSample level = far_field.at({angles_of(way)}).front();
  return level.intensity() > (1 - flat_top) * peak.intensity() ? level : peak;
}

FarFieldSample find_peak(const FarField& far_field, const FarFieldSample& known, double harmonics) {
  const int rows = std::clamp(2 * static_cast<int>(std::ceil(harmonics / 2)), fewest_rows, most_rows);
  std::vector<FarFieldSample> peaks = strong_directions(far_field, rows);
  peaks.push_back(known);
  double reach = half_turn / rows;
  climb(far_field, peaks, reach);
  const FarFieldSample strongest = strongest_of(peaks);
  peaks =
      std::vector{strongest.intensity() > (1 + alike) * peaks.back().intensity() ? strongest : peaks.back()};
  for (int round = 1; round < climb_rounds; ++round) climb(far_field, peaks, reach /= climb_reach);
  return on_horizon(far_field, peaks.front());
}

/// Across the peak: along its E, and along its H.
std::array<Vec3, 2> principal_planes(const FarFieldSample& peak) {
  const model::Spherical frame = model::spherical(peak.theta, peak.phi);
  const auto [first, second] = tangents_of(frame.radial);
  const auto along = [&](const Vec3& unit) {
    return peak.e_theta * scalar_product(frame.theta, unit) + peak.e_phi * scalar_product(frame.phi, unit);
  };
  const Phasor a = along(first);
  const Phasor b = along(second);
  double tilt = std::atan2(2 * (a * std::conj(b)).real(), std::norm(a) - std::norm(b)) / 2;
  if (const double off = std::remainder(tilt, half_turn / 2); std::abs(off) < least_tilt) tilt -= off;
  if (axial_ratio_decibels(peak) < least_linear_ratio) tilt = 0;
  return {blend(std::cos(tilt), first, std::sin(tilt), second),
          blend(-std::sin(tilt), first, std::cos(tilt), second)};
}

/// An even number of samples round a great circle, from the peak on.
class GreatCircle {
 public:
  GreatCircle(std::span<const FarFieldSample> samples, double peak, const Vec3& aperture)
      : samples_(samples), count_(static_cast<int>(samples.size())), peak_(peak), aperture_(aperture) {}

  LobeCut figures() const {
    const std::optional<double> ahead = steps_to_half_power(0, 1);
    if (!ahead) return {};
    LobeCut cut{.beamwidth = (*ahead + steps_to_half_power(0, -1).value()) * 360 / count_};
    std::vector<bool> in_beam(count_);
    for (int n = 0; n < count_; ++n) {
      if (n > 0 && !(is_top(n) && is_twin(n))) continue;
      const auto first = static_cast<int>(steps_to_half_power(n, -1).value());
      const auto last = static_cast<int>(steps_to_half_power(n, 1).value());
      for (int step = -first; step <= last; ++step) in_beam[(n + step + count_) % count_] = true;
    }
    for (int n = 0; n < count_; ++n) {
      if (!in_beam[n] && is_top(n) && level(n) > cut.sidelobe.value_or(faintest_lobe))
        cut.sidelobe = level(n);
    }
    return cut;
  }

 private:
  double level(int n) const { return samples_[(n + count_) % count_].intensity() / peak_; }
  bool is_top(int n) const { return level(n) > level(n - 1) && level(n) >= level(n + 1); }

  std::optional<double> steps_to_half_power(int from, int sense) const {
    double last = std::max(level(from), 0.5);
    for (int step = 1; step < count_; ++step) {
      const double next = level(from + sense * step);
      if (next < 0.5) return step - (0.5 - next) / (last - next);
      last = next;
    }
    return std::nullopt;
  }

  /// Whether it is the main lobe again: straight behind, or where an antenna that is thin must have it too.
  /// Between the main lobe and a grating lobe the phase over the antenna changes by whole turns.
  bool is_twin(int n) const {
    if (level(n) < 1 - 2 * alike) return false;
    const Vec3 change = blend(1, direction_of(samples_[n]), -1, direction_of(samples_[0]));
    double phase = 0;
    for (int axis = 0; axis < 3; ++axis) phase += std::abs(change[axis]) * aperture_[axis];
    return phase < half_turn || std::abs(n - count_ / 2) <= 1;
  }

  std::span<const FarFieldSample> samples_;
  int count_;
  double peak_;
  Vec3 aperture_;
};

}  // namespace

std::optional<MainLobe> main_lobe(const FarField& far_field, const FarFieldSample& known) {
  const Vec3 aperture = far_field.aperture();
  const double harmonics = std::hypot(aperture[0], aperture[1], aperture[2]);
  if (!std::isfinite(known.intensity())) return std::nullopt;
  MainLobe lobe{find_peak(far_field, known, harmonics)};
  const double peak = lobe.peak.intensity();
  if (!(peak > 0)) return std::nullopt;

  // Sixteen samples or more for each side lobe.
  const int count = std::clamp(16 * static_cast<int>(std::ceil(harmonics)), 240, 7200);
  const Vec3 way = direction_of(lobe.peak);
  std::vector<deck::Angles> directions;
  for (const Vec3& across : principal_planes(lobe.peak)) {
    for (int n = 0; n < count; ++n) {
      const double angle = 2 * half_turn * n / count;
      directions.push_back(angles_of(blend(std::cos(angle), way, std::sin(angle), across)));
    }
  }
  const std::vector<FarFieldSample> samples = far_field.at(directions);
  // The same direction, with its angles in their usual ranges.
  lobe.peak = samples.front();
  lobe.e_plane = GreatCircle(std::span(samples).first(count), peak, aperture).figures();
  lobe.h_plane = GreatCircle(std::span(samples).last(count), peak, aperture).figures();
  if (const double back = samples[count / 2].intensity(); back > 0) lobe.front_to_back = peak / back;
  return lobe;
}

}  // namespace oth::analysis
