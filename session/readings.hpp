#pragma once

#include <cmath>

#include "physics/model.hpp"
#include "results/results.hpp"

namespace oth {

/// One of the numbers by which two meshes are compared.
struct Reading {
  enum class Course {
    /// A rational function of frequency fits it.
    rational,
    irregular,
    /// It has no resonances, so a slide in frequency explains nothing.
    flat
  };

  const char* name = "";
  Course course = Course::irregular;
  /// Its magnitude is compared. Not a number where the results lack it.
  Phasor value = NAN;
  /// A change of `scale` times the target is just acceptable.
  double scale = 1;
  /// Per hertz, if the solve gave it.
  std::optional<Phasor> slope;
  /// An axis whose cells have no bearing on it, or -1.
  int idle_axis = -1;

  bool exists() const { return std::isfinite(std::abs(value)); }
};

/// It does not exist for a mode with a cut-off.
Reading line_reading(const PortMode& mode);

/// Takes the readings from the results of one deck: as many and in the same order, whatever the mesh and the
/// frequency.
class Gauge {
 public:
  explicit Gauge(const deck::Description& description);

  std::vector<Reading> operator()(const FrequencyResults& results) const;

 private:
  std::vector<deck::Port> ports_;
  std::size_t feeds_;
  bool has_currents_;
  /// Below this the model is electrically small.
  double small_below_hz_;
};

}  // namespace oth
