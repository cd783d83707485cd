#include "session/response.hpp"

#include <algorithm>
#include <set>

namespace oth {
namespace {

constexpr std::size_t most_candidates = 500;
constexpr std::size_t most_survey_solves = 60;
/// Fresh solves in a row that the fit must predict. A poor fit can only raise the estimate, and is mended
/// where it does.
constexpr int predictions_needed = 2;
/// Of the tolerance: how closely the fit follows its samples.
constexpr double following_share = 0.02;
/// Crossing the band counts as this much of a path, so that flat stretches get samples too.
constexpr double path_across_band = 0.5;
/// As a share of the frequency. Magnitudes are interpolated between samples that are no further apart.
constexpr double widest_straight_gap = 0.012;
/// In units of a reading's scale.
constexpr double widest_step = 0.2;

}  // namespace

Response::Response(const std::vector<double>& band, double tolerance, Solve solve)
    : band_(evenly_picked(band, most_candidates)), tolerance_(tolerance), solve_(std::move(solve)) {}

void Response::survey(const std::vector<double>& first) {
  for (const double hz : first) {
    if (!solved(hz)) sample(hz);
  }
  settle();
}

bool Response::add(double hz) {
  const bool predicted = sample(hz);
  if (!predicted && confirmed_) settle();
  return predicted;
}

void Response::settle() {
  int predicted = 0;
  while (fit_ && predicted < predictions_needed && samples_.size() < most_survey_solves) {
    // The next solve goes where the path is furthest from all samples.
    const std::vector<double> path = path_lengths();
    std::vector<double> distance(path.size(), HUGE_VAL);
    for (const auto& [hz, readings] : samples_) {
      const std::size_t near = std::lower_bound(band_.begin(), band_.end() - 1, hz) - band_.begin();
      for (std::size_t i = 0; i < path.size(); ++i)
        distance[i] = std::min(distance[i], band_[i] == hz ? -1 : std::abs(path[i] - path[near]));
    }
    const auto furthest = std::ranges::max_element(distance);
    if (*furthest < 0) break;
    predicted = sample(band_[furthest - distance.begin()]) ? predicted + 1 : 0;
  }
  confirmed_ = predicted == predictions_needed;
  steepest_ = 0;
  for (std::size_t i = 0; confirmed_ && i < band_.size(); ++i)
    steepest_ = std::max(steepest_, steepness(band_[i]));
}

bool Response::sample(double hz) {
  std::vector<Reading> readings = solve_(hz);
  bool predicted = fit_.has_value();
  if (fit_) {
    const RationalFit::Values expected = (*fit_)(hz);
    for (std::size_t i = 0; i < fitted_.size(); ++i) {
      const Reading& reading = readings[fitted_[i]];
      predicted &= std::abs(expected[i] * units_[i] - reading.value) <= tolerance_ * reading.scale;
    }
  }
  samples_[hz] = std::move(readings);
  refit();
  return predicted;
}

void Response::refit() {
  fitted_.clear();
  units_.clear();
  for (std::size_t i = 0; i < samples_.begin()->second.size(); ++i) {
    double least = HUGE_VAL, most = 0;
    bool everywhere = true;
    for (const auto& [hz, readings] : samples_) {
      everywhere &= readings[i].exists() && readings[i].course == Reading::Course::rational;
      least = std::min(least, readings[i].scale);
      most = std::max(most, readings[i].scale);
    }
    if (!everywhere) continue;
    fitted_.push_back(i);
    units_.push_back(std::sqrt(least * most));
  }
  fit_.reset();
  if (fitted_.empty() || samples_.size() < 2) return;
  std::vector<RationalFit::Sample> points;
  points.reserve(samples_.size());
  for (const auto& [hz, readings] : samples_) points.push_back(fitted_sample(hz, readings));
  // Entries of S come in equal pairs, so only one reflection and one transmission are counted on.
  fit_.emplace(std::move(points), following_share * tolerance_, fitted_.size() >= 4 ? 2 : 1);
}

RationalFit::Sample Response::fitted_sample(double hz, const std::vector<Reading>& readings) const {
  RationalFit::Sample point{.x = hz};
  for (std::size_t i = 0; i < fitted_.size(); ++i) {
    const Reading& reading = readings[fitted_[i]];
    point.values.push_back(reading.value / units_[i]);
    if (reading.slope) point.slopes.push_back({i, *reading.slope / units_[i]});
  }
  return point;
}

std::vector<double> Response::path_lengths() const {
  constexpr double longest_step = 2;
  std::vector<double> path{0};
  RationalFit::Values last = (*fit_)(band_.front());
  for (std::size_t i = 1; i < band_.size(); ++i) {
    RationalFit::Values next = (*fit_)(band_[i]);
    path.push_back(path.back() + std::min(largest_difference(last, next), longest_step) +
                   path_across_band * (band_[i] - band_[i - 1]) / (band_.back() - band_.front()));
    last = std::move(next);
  }
  return path;
}

bool Response::fits(std::size_t reading) const {
  return confirmed_ && std::ranges::binary_search(fitted_, reading);
}

std::vector<double> Response::magnitudes(double hz) const {
  std::vector<double> values(samples_.begin()->second.size(), NAN);
  if (const auto above = samples_.lower_bound(hz); above != samples_.end()) {
    const auto below = above->first == hz || above == samples_.begin() ? above : std::prev(above);
    const double gap = above->first - below->first;
    const bool close = below->first <= hz && gap <= widest_straight_gap * hz;
    for (std::size_t i = 0; close && i < values.size(); ++i) {
      values[i] = std::lerp(std::abs(below->second[i].value), std::abs(above->second[i].value),
                            gap > 0 ? (hz - below->first) / gap : 0);
    }
  }
  if (!confirmed_ || !fit_ || solved(hz)) return values;
  const RationalFit::Values fitted = (*fit_)(hz);
  for (std::size_t i = 0; i < fitted_.size(); ++i) values[fitted_[i]] = std::abs(fitted[i]) * units_[i];
  return values;
}

bool Response::is_out_of_step(double hz, const std::vector<Reading>& readings) const {
  const auto own = samples_.find(hz);
  for (std::size_t i = 0; own != samples_.end() && i < readings.size(); ++i) {
    if (!fits(i) && std::abs(readings[i].value - own->second[i].value) > widest_step * readings[i].scale)
      return true;
  }
  return false;
}

double Response::steepness(double hz) const {
  constexpr double step = 1e-5;
  return largest_difference((*fit_)(hz * (1 - step)), (*fit_)(hz * (1 + step))) / step;
}

bool Response::is_telling(double hz) const { return !confirmed_ || !fit_ || steepness(hz) >= steepest_ / 2; }

std::vector<double> Response::telling_frequencies() const {
  constexpr int parts = 4;
  std::set<double> telling{band_.front(), band_.back()};
  if (confirmed_ && fit_) {
    telling.insert(std::ranges::max(band_, {}, [&](double hz) { return steepness(hz); }));
    const std::vector<double> path = path_lengths();
    for (int part = 1; part < parts; ++part)
      telling.insert(band_[std::ranges::lower_bound(path, path.back() * part / parts) - path.begin()]);
  } else {
    std::vector<double> known;
    std::ranges::copy_if(band_, std::back_inserter(known), [&](double hz) { return solved(hz); });
    for (const double hz : evenly_picked(known, parts + 1)) telling.insert(hz);
  }
  return {telling.begin(), telling.end()};
}

}  // namespace oth
