#include "tests/physics/physics_test.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace oth::test {

Session session_of(const Device& device, const Model& model, const SolverOptions& options) {
  return {std::shared_ptr<const Model>(std::shared_ptr<void>(), &model), device, options};
}

FrequencyResults solve_at(const Device& device, const Model& model, double hz, const SolverOptions& options) {
  FrequencyResults results = session_of(device, model, options).solve_frequency(hz);
  for (const SolveResults& solve : results.solves)
    EXPECT_TRUE(solve.report.converged()) << solve.report.explanation;
  return results;
}

Model model_of(const std::string& yaml) {
  Model model(deck::parse_deck(yaml));
  model.rasterise();
  return model;
}

std::string refusal_of(const std::string& yaml) {
  try {
    const Model model = model_of(yaml);
    const Problem problem(model, model.description().frequencies.front());
  } catch (const deck::DeckError& error) {
    return error.what();
  }
  return {};
}

testing::AssertionResult warns(const std::vector<std::string>& warnings,
                               const std::vector<std::string>& words) {
  for (const std::string& warning : warnings) {
    const auto holds = [&](const std::string& word) { return warning.find(word) != std::string::npos; };
    if (std::ranges::all_of(words, holds)) return testing::AssertionSuccess() << warning;
  }
  return testing::AssertionFailure() << "the warnings are " << testing::PrintToString(warnings);
}

double decibels(double power_ratio) { return 10 * std::log10(power_ratio); }

double figure(const std::string& name, double value) {
  if (std::getenv("OTH_FIGURES")) std::cout << "  " << name << ": " << value << '\n';
  return value;
}

FrequencyResults PhysicsTest::solve(const std::string& yaml, const SolverOptions& options) const {
  const Model model = model_of(yaml);
  return solve_at(device, model, model.description().frequencies.front(), options);
}

double heat_in(const FrequencyResults& results, const std::string& name) {
  double heat = 0;
  for (const auto& [body, watts] : results.solves[0].power->lost_by_body) heat += body == name ? watts : 0;
  return heat;
}

}  // namespace oth::test
