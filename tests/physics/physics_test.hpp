#pragma once

#include <string>

#include "deck/deck.hpp"
#include "results/analysis.hpp"
#include "session/session.hpp"
#include "tests/support/device_test.hpp"
#include "text/constants.hpp"

namespace oth::test {

/// The model must outlive it.
Session session_of(const Device& device, const Model& model, const SolverOptions& options = {});

/// Solves every source of a model at one frequency. A solve that does not converge fails the test.
FrequencyResults solve_at(const Device& device, const Model& model, double hz,
                          const SolverOptions& options = {});

/// Rasterised.
Model model_of(const std::string& yaml);

/// The message with which a deck is refused, or nothing.
std::string refusal_of(const std::string& yaml);

/// Whether one of the warnings holds all of the words.
testing::AssertionResult warns(const std::vector<std::string>& warnings,
                               const std::vector<std::string>& words);

double decibels(double power_ratio);

/// Prints a figure for docs/validation.md if OTH_FIGURES is set, and returns it.
double figure(const std::string& name, double value);

class PhysicsTest : public DeviceTest {
 protected:
  /// At the deck's first frequency.
  FrequencyResults solve(const std::string& yaml, const SolverOptions& options = {}) const;
};

/// In the first solve, of the bodies with this name.
double heat_in(const FrequencyResults& results, const std::string& name);

}  // namespace oth::test
