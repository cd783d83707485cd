#pragma once

#include <functional>
#include <span>

#include "physics/model.hpp"
#include "results/results.hpp"

// What follows from S and the impedances alone, and so exists at interpolated frequencies too. A value that
// does not apply is not a number.
namespace oth {

/// By port: the wave that comes out over that which the drive sends in.
std::vector<Phasor> active_s(const deck::Drive& drive, const FrequencyResults& results);

/// A port's or feed's impedance as a resistance in series with an inductance or a capacitance.
struct SeriesEquivalent {
  double henries;
  double farads;
  double q;
};

/// By port or feed. `s_error` is that of an adaptive sweep's fit, which may hide a small resistance.
std::vector<SeriesEquivalent> series_equivalents(const deck::Description& deck,
                                                 const FrequencyResults& results, double s_error);

/// In seconds, from the change in phase between neighbouring frequencies. There is none where they lie too
/// far apart to tell whole turns, or where the wave is lost in the error of S.
class GroupDelay {
 public:
  /// A whole sweep, which must outlive it.
  GroupDelay(const Model& model, std::span<const FrequencyResults> sweep);

  /// Of s[out][in], at one of the sweep's frequencies.
  double operator()(std::size_t frequency, int out, int in) const;
  /// Of any wave that is made from S, and is given for each frequency by its number.
  double operator()(std::size_t frequency, const std::function<Phasor(std::size_t)>& wave_at,
                    bool reflection) const;

 private:
  std::span<const FrequencyResults> sweep_;
  double transit_seconds_;
  double least_wave_;
  /// By frequency: the longest that a port's wave stays in the model, which a meander makes far longer than
  /// its transit.
  std::vector<double> dwell_seconds_;
};

}  // namespace oth
