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

/// What the solves of one model on one device learn for those at other frequencies.
struct SweepMemory {
  /// With one frequency, nothing is kept.
  SweepSize size;
  /// By the key of a candidate: the iterations that it last took for a factor of ten in the residual.
  std::map<std::string, double> iterations_per_decade;
  /// What kept factors last added to that, for a factor of e in the frequency.
  std::optional<double> staleness;
  /// The factors of ten that the last first guess left to do.
  std::optional<double> decades;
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
