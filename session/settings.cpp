#include "session/settings.hpp"

namespace oth {

SolverOptions solver_options(const deck::SolverSettings& settings, OperatorMode mode) {
  // In the order of the deck's enumerations.
  static constexpr Method methods[] = {Method::automatic, Method::cocg, Method::bicg, Method::bicgstab};
  static constexpr Preconditioner preconditioners[] = {Preconditioner::automatic, Preconditioner::none,
                                                       Preconditioner::layered, Preconditioner::reduced,
                                                       Preconditioner::slab};
  SolverOptions options{.mode = mode,
                        .method = methods[static_cast<int>(settings.method)],
                        .preconditioner = preconditioners[static_cast<int>(settings.preconditioner)],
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
  return {static_cast<int>(frequencies), static_cast<int>(model.source_names().size())};
}

}  // namespace oth
