#pragma once

#include <optional>

#include "session/adaptive_sweep.hpp"
#include "session/group.hpp"
#include "session/phases.hpp"

namespace oth {

/// Unwinds a sweep whose observer asked for it to stop.
class Stopped : public std::runtime_error {
 public:
  explicit Stopped(const std::string& cause) : std::runtime_error(cause) {}
};

/// A solve's place in its sweep.
struct SolvePlace {
  SolveKey key;
  /// From 1, and how many there will be, or 0 if that is not known.
  std::size_t number = 0;
  std::size_t planned = 0;
  /// What the rest of the sweep is expected to take.
  double seconds_after = 0;
};

/// Follows a sweep, and may store its solves and supply stored ones. By default it does nothing. The calls
/// that take a group come from that group's thread; `saved` and those without one come one at a time.
class SweepObserver {
 public:
  virtual ~SweepObserver() = default;

  /// Throws Stopped if the sweep is to end.
  virtual void check_stop() {}

  /// The results of a solve that need not be done again.
  virtual std::optional<SolveResults> take_finished(const SolveKey& /*key*/) { return std::nullopt; }
  /// Whether `load_field` can take the place of a solve.
  virtual bool has_field(const SolveKey& /*key*/) const { return false; }
  virtual SolveReport load_field(const SolveKey& /*key*/, Group& /*group*/) { return {}; }
  /// Whether an adaptive sweep may choose this frequency.
  virtual bool can_solve(double /*hz*/) const { return true; }
  /// Whether the fields are saved for a later sweep, or come from an earlier one.
  virtual bool keeps_fields() const { return false; }

  /// It may write a first guess into the group's field. What it returns follows the solve, and may stop it.
  virtual SolveObserver starting(const SolvePlace& /*place*/, Group& /*group*/) { return {}; }
  /// The group holds the field that a stopped solve had reached.
  virtual void stopped(const SolveKey& /*key*/, const SolveReport& /*report*/, Group& /*group*/) {}
  /// The group still holds the field.
  virtual void solved(const SolveKey& /*key*/, const SolveResults& /*results*/, Group& /*group*/) {}
  /// Between two solves of the first group, if the run has gained frequencies. Returns whether it took the
  /// news.
  virtual bool offer(RunResults& /*run*/, Group& /*group*/) { return true; }

  /// In the sweep's own order, whichever group was quicker. `finished` if it came from `take_finished`.
  virtual void report(const SolveKey& /*key*/, const SolveResults& /*results*/, bool /*finished*/) {}
  /// Each text once. The run lists them too.
  virtual void warn(const std::string& /*text*/) {}
  /// Before the interpolated frequencies join the run.
  virtual void fitted(const RunResults& /*run*/, const AdaptiveOutcome& /*outcome*/) {}
};

}  // namespace oth
