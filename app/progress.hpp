#pragma once

#include "app/console.hpp"
#include "session/phases.hpp"

namespace oth {

/// Shows how one solve is going: a line that changes on a terminal, and one now and then in a batch log.
class SolveProgress {
 public:
  /// `seconds_after` is the time that the rest of the sweep is expected to take.
  SolveProgress(Console& console, std::string label, double tolerance, double seconds_after);

  void update(const Progress& progress);

 private:
  std::string describe(const Progress& progress, double seconds) const;

  Console& console_;
  std::string label_;
  double tolerance_;
  double seconds_after_;
  Stopwatch watch_;
  /// Rates are taken from the first call, which leaves out the preconditioner's set-up.
  std::optional<Progress> first_;
  double first_seconds_ = 0;
  double best_residual_ = 1;
  double next_status_ = 0.1;
  double next_line_ = 2;
};

}  // namespace oth
