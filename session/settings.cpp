#include "session/settings.hpp"

namespace oth {

SolverOptions solver_options(const deck::SolverSettings& settings, OperatorMode mode) {
  SolverOptions options{.mode = mode,
                        .method = settings.method,
                        .preconditioner = settings.preconditioner,
                        .tolerance = settings.tolerance};
  if (settings.max_iterations) options.max_iterations = *settings.max_iterations;
  return options;
}

SweepSize sweep_size(const Model& model) {
  constexpr std::size_t usual_adaptive_solves = 20;
  const deck::Description& description = model.description();
  std::size_t frequencies = description.all_frequencies().size();
  if (description.adaptive_sweep)
    frequencies = std::min(frequencies, usual_adaptive_solves + description.outputs.frequencies.size());
  return {static_cast<int>(frequencies), model.first_drive()};
}

}  // namespace oth
