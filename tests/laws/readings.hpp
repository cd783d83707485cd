#pragma once

#include <map>
#include <string>

#include "results/results.hpp"
#include "tests/laws/sketch.hpp"

namespace oth::test {

struct Reading {
  Phasor value;
  /// The size against which an error in it counts.
  double scale = 0;
};

/// The results that must not depend on the frame, by name, with vectors in the model's own axes.
std::map<std::string, Reading> readings_of(const FrequencyResults& results, const Sketch& sketch,
                                           const Frame& frame);

/// In watts. Near a source far more power swings to and fro than flows, and errors are a share of that.
double power_scale(const SolveResults& solve, const Sketch& sketch);

double length_of(const Phasor3& field);

}  // namespace oth::test
