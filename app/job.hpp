#pragma once

#include <functional>

#include "app/console.hpp"
#include "app/exit_status.hpp"
#include "app/group.hpp"
#include "app/phases.hpp"

namespace oth {

/// A deck or one case of its study, in the few bytes that another rank needs to read it.
struct JobOrder {
  std::string deck;
  std::vector<deck::Parameter> study_point;
  std::string folder;
};

/// One description, checked, drawn or solved as the options say.
struct Job {
  JobOrder order;
  deck::Description description;
  Phases phases;
  /// Sees the results once they are written. Their near fields may be missing.
  std::function<void(const RunResults&)> on_results;

  /// What its Touchstone file is called.
  std::string name() const { return std::filesystem::path(order.deck).stem().string(); }
};

/// Throws DeckError.
Job read_job(JobOrder order, const Options& options);

/// Without the outputs that the options leave for later. Throws DeckError or UsageError.
Model job_model(const Job& job, const Options& options);

ExitStatus run_job(Job& job, Crew& crew, const Options& options, Console& console);

}  // namespace oth
