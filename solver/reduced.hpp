#pragma once

#include "solver/corrector.hpp"
#include "solver/sweep_memory.hpp"

namespace oth {

/// A way to solve the reduced system.
struct ReducedForm {
  std::vector<TermPlan> terms;
  /// The conductors that carry currents. Metal that an exact block encloses needs none.
  Role carrying = role::conductor;
  /// The most sources that are solved as one block.
  int block = 1;
  /// Whether to start from the currents of other frequencies.
  bool guesses = false;
};

/// Solves (Z - B G B^T) j = B G r for the currents j on the structure alone, and adds G (r + B^T j) to the
/// field. The basis and the history must outlive it.
std::unique_ptr<Corrector> make_reduced_corrector(std::shared_ptr<const Structure> structure,
                                                  const ModalBasis& basis, const ReducedForm& form,
                                                  CurrentHistory& history);

}  // namespace oth
