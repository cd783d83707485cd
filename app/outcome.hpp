#pragma once

#include <functional>

#include "app/console.hpp"
#include "app/exit_status.hpp"

namespace oth {

struct Outcome {
  ExitStatus status = ExitStatus::success;
  /// What went wrong, if anything did.
  std::string message;
  double seconds = 0;
};

/// An error that already has its exit status, as one from another rank does.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const Outcome& outcome) : std::runtime_error(outcome.message), status_(outcome.status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

/// Runs `work`, and turns what it throws into a message and a status.
Outcome outcome_of(const std::function<ExitStatus()>& work);
/// Prints the message, and ends the log.
void conclude(Console& console, const Outcome& outcome);
/// Both of these.
Outcome attempt(Console& console, const std::function<ExitStatus()>& work);

/// The outcomes of several runs: the decks of a batch, or the cases of a study.
class OutcomeTable {
 public:
  void add(std::string_view name, const Outcome& outcome);
  /// For a run that was left out, since a signal stopped an earlier one.
  void add_not_started(std::string_view name);

  ExitStatus status() const { return status_; }
  std::string text(std::string_view heading) const;

 private:
  ExitStatus status_ = ExitStatus::success;
  std::string rows_;
};

}  // namespace oth
