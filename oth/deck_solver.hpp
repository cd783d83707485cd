#pragma once

#include <stdexcept>

#include "blas/errors.hpp"
#include "deck/deck.hpp"
#include "physics/model.hpp"
#include "results/mesh_accuracy.hpp"
#include "results/results.hpp"

namespace oth {

class NotConverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The solves converged, but a result cannot be right. `what()` gives the first reason.
class FaultyResults : public std::runtime_error {
 public:
  /// One of the frequencies has a fault.
  explicit FaultyResults(std::vector<FrequencyResults> results);
  /// What the call would have returned, each with its `faults`.
  const std::vector<FrequencyResults>& results() const { return *results_; }

 private:
  std::shared_ptr<const std::vector<FrequencyResults>> results_;
};

/// Solves a deck at any frequency of its band, and writes no file. Throws deck::DeckError for a bad model and
/// ResourceError for a lack of memory.
class DeckSolver {
 public:
  /// Meshes the deck. One with a study is refused: `deck::read_deck` gives its cases one by one.
  DeckSolver(deck::Description description, const Device& device);

  /// If the deck has an `accuracy`, the first `solve` or `sweep` checks the mesh, and may put a finer one in
  /// its place for good. Earlier references stay valid.
  const Model& model() const;
  /// What that check found. `sweep` holds the whole band against a coarser mesh, and `solve` a few telling
  /// frequencies. A target that is missed is a fault of every result.
  const std::optional<MeshAccuracy>& accuracy() const;
  /// Those that the deck asks for, in Hz and rising.
  std::vector<double> frequencies() const { return model().description().all_frequencies(); }
  /// About the deck and its mesh. Each result has its own.
  std::vector<std::string> warnings() const;

  /// Solves for every source. Throws NotConverged if one misses the deck's tolerance, FaultyResults, and
  /// std::invalid_argument outside the band, for which alone the mesh and the materials were checked.
  /// It starts from what the frequencies before it have left, so they can change its result within the
  /// tolerance.
  FrequencyResults solve(double hz) const;
  /// All of `frequencies()`, by the deck's kind of sweep. An interpolated result has no `solves`. Throws
  /// NotConverged if a solve or the fit misses its tolerance, and FaultyResults.
  std::vector<FrequencyResults> sweep() const;
  /// Those that the deck asks for. Without a source it may put a mesh made for them in the place of the
  /// first. Throws NotConverged, FaultyResults, and std::invalid_argument if it asks for none.
  EigenmodeResults eigenmodes() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace oth
