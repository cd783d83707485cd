#include "app/outcome.hpp"

#include "app/signals.hpp"
#include "blas/errors.hpp"
#include "blas/stopwatch.hpp"
#include "results/text.hpp"
#include "text/error.hpp"

namespace oth {
namespace {

const char* status_word(ExitStatus status) {
  switch (status) {
    case ExitStatus::success:
      return "done";
    case ExitStatus::bad_input:
      return "bad input";
    case ExitStatus::not_converged:
      return "not converged";
    case ExitStatus::faulty:
      return "has faults";
    case ExitStatus::stopped:
      return "stopped";
    default:
      return "failed";
  }
}

}  // namespace

Outcome outcome_of(const std::function<ExitStatus()>& work) {
  const Stopwatch watch;
  Outcome outcome;
  try {
    outcome.status = work();
  } catch (const Failure& error) {
    outcome = {error.status(), error.what()};
  } catch (const deck::DeckError& error) {
    outcome = {ExitStatus::bad_input, error.what()};
  } catch (const UsageError& error) {
    outcome = {ExitStatus::bad_input, error.what()};
  } catch (const Stopped& error) {
    outcome = {ExitStatus::stopped, error.what()};
  } catch (const ResourceError& error) {
    outcome = {ExitStatus::lacking_resource, error.what()};
  } catch (const std::system_error& error) {
    outcome = {ExitStatus::lacking_resource, error.what()};
  } catch (const std::bad_alloc&) {
    outcome = {ExitStatus::lacking_resource, "out of host memory"};
  } catch (const std::exception& error) {
    outcome = {ExitStatus::internal_error, std::string("internal error: ") + error.what()};
  }
  outcome.seconds = watch.seconds();
  return outcome;
}

void conclude(Console& console, const Outcome& outcome) {
  if (!outcome.message.empty()) console.error(outcome.message);
  console.close_log();
}

Outcome attempt(Console& console, const std::function<ExitStatus()>& work) {
  Outcome outcome = outcome_of(work);
  conclude(console, outcome);
  return outcome;
}

void OutcomeTable::add(std::string_view name, const Outcome& outcome) {
  const auto& [status, message, seconds] = outcome;
  status_ = graver(status_, status);
  append(rows_, "  {:6} {:<13} {:9.3f}  {}{}\n", static_cast<int>(as_reported(status)), status_word(status),
         seconds, one_line(name), message.empty() ? "" : "  (" + one_line(message) + ")");
}

void OutcomeTable::add_not_started(std::string_view name) {
  append(rows_, "  {:6} {:<13} {:>9}  {}\n", static_cast<int>(status_), "not started", "-", one_line(name));
}

std::string OutcomeTable::text(std::string_view heading) const {
  return fmt::format("=== {} ===\n  status outcome         seconds  name\n{}", heading, rows_);
}

}  // namespace oth
