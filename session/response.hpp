#pragma once

#include <functional>
#include <map>
#include <optional>

#include "session/rational_fit.hpp"
#include "session/readings.hpp"

namespace oth {

/// The readings on one mesh over a band, from as few solves as will fix them.
class Response {
 public:
  using Solve = std::function<std::vector<Reading>(double hz)>;

  /// `band` is rising. `tolerance` is that of the fit, in units of each reading's scale.
  Response(const std::vector<double>& band, double tolerance, Solve solve);

  /// Solves at these frequencies, and then until a fit is confirmed or the band has no more.
  void survey(const std::vector<double>& first);
  /// One more solve. Returns whether the fit had predicted it. If it belies the fit, the survey goes on.
  bool add(double hz);

  bool solved(double hz) const { return samples_.contains(hz); }
  std::size_t solves() const { return samples_.size(); }
  /// Whether this reading is known throughout the band.
  bool fits(std::size_t reading) const;
  /// Of all the readings. Those that are not known at this frequency are not a number.
  std::vector<double> magnitudes(double hz) const;

  /// Whether a reading that no fit gives beside this frequency is far from the one solved here, in its phase
  /// too.
  bool is_out_of_step(double hz, const std::vector<Reading>& readings) const;

  /// A few of the band's frequencies, rising: its ends, and where the readings change fastest.
  std::vector<double> telling_frequencies() const;
  /// Whether the readings change here at least half as fast as anywhere.
  bool is_telling(double hz) const;

 private:
  void settle();
  /// Returns whether the fit had predicted the result.
  bool sample(double hz);
  void refit();
  RationalFit::Sample fitted_sample(double hz, const std::vector<Reading>& readings) const;
  double steepness(double hz) const;
  /// At each of `band_`: the length of the path that the readings have taken so far.
  std::vector<double> path_lengths() const;

  std::vector<double> band_;
  double tolerance_;
  Solve solve_;
  std::map<double, std::vector<Reading>> samples_;
  /// The readings that are fitted, and the unit of each in the fit.
  std::vector<std::size_t> fitted_;
  std::vector<double> units_;
  std::optional<RationalFit> fit_;
  bool confirmed_ = false;
  double steepest_ = 0;
};

/// Every so many of the items, with the last, so that about `most` remain.
template <class T>
std::vector<T> evenly_picked(const std::vector<T>& items, std::size_t most) {
  if (items.size() <= most) return items;
  std::vector<T> picked;
  picked.reserve(most);
  for (std::size_t i = 0; i < most; ++i) picked.push_back(items[i * (items.size() - 1) / (most - 1)]);
  return picked;
}

}  // namespace oth
