#pragma once

#include "results/kernels.hpp"
#include "results/results.hpp"

namespace oth::analysis {

/// A weighted sum of samples of a field.
struct Functional {
  std::vector<Sample> samples;
  std::vector<Phasor> weights;

  void add(const Sample& sample, Phasor weight) {
    samples.push_back(sample);
    weights.push_back(weight);
  }
};

/// A result, and the functional by which it follows a change of the solved field.
struct Reading {
  Phasor value;
  Functional functional;
};

}  // namespace oth::analysis
