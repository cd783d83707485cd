#pragma once

#include "physics/model.hpp"
#include "results/results.hpp"

namespace oth {

struct SolvedEigenmodes {
  /// Without the modes' near fields.
  EigenmodeResults results;
  /// One for each mode.
  std::vector<Vector> fields;
};

/// Those that the deck of a rasterised model asks for. Collective.
SolvedEigenmodes find_eigenmodes(const Model& model, const Device& device, const SolverOptions& options,
                                 const SolveObserver& observer = {});

/// About the most fields that this holds beside the solver's. It is 0 for a deck that asks for none.
int fields_for_eigenmodes(const deck::Description& description);

/// A deck with no source is meshed for its modes, which are known only once it is solved. This is the band to
/// solve it for again, or empty if the mesh will do. `unmeshed` is what the results' model was made from.
std::vector<double> band_for_eigenmodes(const deck::Description& unmeshed, const EigenmodeResults& results);
/// With such a band, unless that is empty.
deck::Description with_eigenmode_band(deck::Description description, const std::vector<double>& band);

}  // namespace oth
