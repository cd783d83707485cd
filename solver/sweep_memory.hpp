#pragma once

#include <map>
#include <optional>

#include "reduced/term.hpp"
#include "solver/current_history.hpp"
#include "solver/options.hpp"

namespace oth {

/// A factored term from an earlier frequency. It is still a preconditioner, though a poorer one.
struct KeptFactors {
  /// Of the candidate that made it.
  std::string key;
  double wavenumber = 0;
  /// It suits a structure with the same box and core, and as many rows.
  Box box;
  Box core;
  double rows = 0;
  double bytes = 0;
  std::shared_ptr<const Term> term;
};

/// Sums over the solves with kept factors.
struct Ageing {
  double age_times_decades = 0;
  /// Beyond those that fresh factors would have taken.
  double iterations = 0;
};

struct LastGuess {
  /// The factors of ten that it left to do.
  double decades = 0;
  /// See CurrentHistory::gap_to.
  double gap = 0;
};

/// What the solves of one model on one device learn for those at other frequencies.
struct SweepMemory {
  /// With one frequency, nothing is kept.
  SweepSize size;
  /// By the key of a candidate: the iterations that it last took for a factor of ten in the residual.
  std::map<std::string, double> iterations_per_decade;
  Ageing aged;
  std::optional<LastGuess> guess;
  std::optional<KeptFactors> factors;
  CurrentHistory currents;
  /// What those currents have beside their edges.
  Index local_rows = 0;

  /// Device memory, all of which can be had back.
  double bytes() const { return currents.bytes() + (factors ? factors->bytes : 0); }
  void release() {
    factors.reset();
    currents = {};
  }
};

}  // namespace oth
