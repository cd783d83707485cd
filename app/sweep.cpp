#include "app/sweep.hpp"

#include "app/adaptive_sweep.hpp"
#include "app/progress.hpp"
#include "app/signals.hpp"
#include "app/summary.hpp"
#include "results/analysis.hpp"
#include "results/files/text.hpp"

namespace oth {

double first_frequency(const deck::Description& description) {
  const std::vector<double>& always_solved = description.outputs.frequencies;
  return description.adaptive_sweep && !always_solved.empty() ? always_solved.front()
                                                              : description.all_frequencies().front();
}

Sweep::Sweep(RunResults& run, OutputFolder& folder, GroupPool& groups, const Options& options,
             Console& console, Phases& phases)
    : run_(run),
      folder_(folder),
      groups_(groups),
      options_(options),
      console_(console),
      phases_(phases),
      frequencies_(run.description().all_frequencies()),
      warned_(run.warnings.begin(), run.warnings.end()) {}

void Sweep::run() {
  console_.say(solve_heading());
  if (const auto& tolerance = run_.description().adaptive_sweep) {
    run_adaptively(*tolerance);
  } else {
    solves_planned_ = frequencies_.size() * run_.model.source_names().size();
    add_frequencies(frequencies_);
  }
  run_.complete = true;
  console_.say(verdict_text(run_));
}

void Sweep::run_adaptively(double tolerance) {
  const bool post = options_.action == Options::Action::post;
  AdaptiveOutcome outcome = sweep_adaptively(
      {.frequencies = frequencies_,
       .always_solved = run_.description().outputs.frequencies,
       .tolerance = tolerance,
       .solve = [&](const std::vector<double>& frequencies) { add_frequencies(frequencies); },
       .results = [&](double hz) -> const FrequencyResults& {
         return *std::ranges::lower_bound(run_.frequencies, hz, {}, &FrequencyResults::hz);
       },
       .can_solve = [&](double hz) { return !post || folder_.has_saved_fields(hz); }});
  if (run_.frequencies.empty()) {
    throw deck::DeckError(run_.description().where, "no fields were saved",
                          "Run with -solver -resume to add them");
  }
  run_.fit = outcome.fit;
  if (!outcome.warning.empty()) warn(outcome.warning);
  console_.say(fmt::format(
      "  {} frequencies solved and {} interpolated; the last fresh solves met the fit within {:.1e}",
      run_.frequencies.size(), outcome.interpolated.size(), outcome.fit.error));
  std::ranges::move(outcome.interpolated, std::back_inserter(run_.frequencies));
  std::ranges::sort(run_.frequencies, {}, &FrequencyResults::hz);
}

void Sweep::add_frequencies(const std::vector<double>& frequencies) {
  solves_before_batch_ += batch_.size();
  batch_.clear();
  reported_ = 0;
  std::vector<GroupPool::Task> tasks;
  for (const double hz : frequencies) {
    for (SolveKey key{hz, 0}; key.source < std::ssize(run_.model.source_names()); ++key.source) {
      Solve solve{key, folder_.take_finished(key)};
      solve.kept = solve.results || (options_.resume && folder_.has_field(key));
      if (!solve.results) tasks.push_back({batch_.size(), hz});
      batch_.push_back(std::move(solve));
    }
  }
  report_solves();

  Stopwatch since_own_solve;
  try {
    groups_.run(tasks, [&](const GroupPool::Assignment& assignment) {
      compute(assignment);
      if (assignment.group_number == 0) since_own_solve = {};
    });
  } catch (...) {
    report_solves(true);
    throw;
  }
  // The wait for the other groups.
  if (groups_.size() > 1 && options_.action != Options::Action::post) {
    phases_.add("solve", since_own_solve.seconds());
  }
}

void Sweep::compute(const GroupPool::Assignment& assignment) {
  if (stop_requested()) throw Stopped();
  Group& group = assignment.group;
  const SolveKey key = batch_[assignment.task_index].key;
  // The run's clock follows the first group.
  const bool first_group = assignment.group_number == 0;
  Phases uncounted;
  Phases& phases = first_group ? phases_ : uncounted;

  // Done here, so that it is not done after the last solve, when every file is about to be written.
  if (const std::lock_guard lock(mutex_); first_group && has_news_ && folder_.publishing_is_due()) {
    phases.time("write", [&] { folder_.publish(run_, phases, group); });
    has_news_ = false;
  }

  const Stopwatch watch;
  phases.time("assemble", [&] { group.begin(key); });
  SolveReport report = folder_.has_field(key)
                           ? phases.time("load", [&] { return folder_.load_field(key, group); })
                           : phases.time("solve", [&] { return solve(assignment); });
  SolveResults results = phases.time("analyse", [&] { return group.analyse(); });
  results.report = std::move(report);
  std::vector<RankUsage> usage = group.usage();

  const std::lock_guard lock(mutex_);
  phases.time("write", [&] { folder_.save_solve(key, results, group); });
  last_solve_seconds_ = watch.seconds();
  run_.groups.resize(groups_.size());
  run_.groups[assignment.group_number] = std::move(usage);
  batch_[assignment.task_index].results = std::move(results);
  const std::size_t frequencies_before = run_.frequencies.size();
  report_solves();
  has_news_ |= run_.frequencies.size() > frequencies_before;
}

SolveReport Sweep::solve(const GroupPool::Assignment& assignment) {
  const SolveKey key = batch_[assignment.task_index].key;
  const std::size_t number = solves_before_batch_ + assignment.task_index + 1;
  const std::string count = solves_planned_ > 0 ? fmt::format(" of {}", solves_planned_) : "";
  SolveProgress progress(console_, fmt::format("solve {}{}, {}", number, count, frequency_text(key.hz)),
                         run_.description().solver.tolerance,
                         last_solve_seconds_ * (std::max(solves_planned_, number) - number) / groups_.size());
  const SolveObserver observer{.progress =
                                   [&](const Progress& state) {
                                     progress.update(state);
                                     return !groups_.failed();
                                   },
                               .note = [&](const std::string& note) { console_.detail("  " + note); }};

  if (folder_.load_guess(key, assignment.group)) {
    console_.notice("going on from the field of the solve that was stopped");
  }
  SolveReport report = assignment.group.solve(assignment.more_at_this_frequency, observer);
  if (report.status == SolveStatus::stopped) {
    folder_.save_guess(key, report, assignment.group);
    throw Stopped();
  }
  return report;
}

void Sweep::report_solves(bool to_the_end) {
  const std::size_t sources = run_.model.source_names().size();
  while (reported_ < batch_.size() && (to_the_end || batch_[reported_].results)) {
    const auto& [key, solve, kept] = batch_[reported_++];
    if (!solve) continue;
    console_.say(solve_row(key.hz, *solve, kept ? "  (kept from the earlier run)" : ""));
    if (!solve->report.converged()) {
      warn(fmt::format(
          "the solve for '{}' at {} did not converge: its true residual is {:.2e} after {} iterations: {}",
          solve->source, frequency_text(key.hz), solve->report.residual, solve->report.iterations,
          solve->report.explanation));
    }
    if (reported_ % sources == 0) combine_frequency(std::span(batch_).subspan(reported_ - sources, sources));
  }
}

void Sweep::combine_frequency(std::span<Solve> solves) {
  std::vector<SolveResults> results;
  for (Solve& solve : solves) {
    if (!solve.results) return;
    results.push_back(std::move(*solve.results));
  }
  const double hz = solves.front().key.hz;
  const auto place = std::ranges::upper_bound(run_.frequencies, hz, {}, &FrequencyResults::hz);
  const FrequencyResults& added =
      *run_.frequencies.insert(place, combine(run_.model, hz, std::move(results)));
  for (const std::string& warning : added.warnings) warn(warning);
}

void Sweep::warn(const std::string& text) {
  if (!warned_.insert(text).second) return;
  run_.warnings.push_back(text);
  // A long sweep may give the same warning at each of its frequencies.
  constexpr int most_printed = 30;
  if (++warnings_printed_ <= most_printed) console_.warn(text);
  if (warnings_printed_ == most_printed + 1)
    console_.warn("there are more warnings, which results.json lists");
}

}  // namespace oth
