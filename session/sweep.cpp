#include "session/sweep.hpp"

#include "network/reflectometry.hpp"
#include "network/s_parameters.hpp"
#include "results/analysis.hpp"
#include "results/text.hpp"
#include "session/drive_fields.hpp"
#include "session/port_slopes.hpp"

namespace oth {

double first_frequency(const deck::Description& description, bool judged) {
  const std::vector<double>& always_solved = description.outputs.frequencies;
  if (description.adaptive_sweep && !always_solved.empty()) return always_solved.front();
  const std::vector<double> band = description.all_frequencies();
  return description.adaptive_sweep || judged ? middle_frequency(band) : band.front();
}

Sweep::Sweep(RunResults& run, GroupPool& groups, SweepObserver& observer, Phases& phases, SweepJudge* judge)
    : run_(run),
      groups_(groups),
      observer_(observer),
      phases_(phases),
      judge_(judge),
      frequencies_(run.description().all_frequencies()),
      warned_(run.warnings.begin(), run.warnings.end()) {}

void Sweep::run() {
  if (const auto& tolerance = run_.description().adaptive_sweep) {
    run_adaptively(*tolerance);
  } else {
    run_directly();
  }
  if (judge_ != nullptr) judge_->judge(run_, true);
  run_.complete = true;
  if (run_.description().outputs.tdr) add_tdr();
}

void Sweep::add_tdr() {
  run_.tdr = reflectometry(run_.model, run_.frequencies);
  if (run_.tdr->fault.empty() || !run_.solves_converged()) return;
  run_.frequencies.front().faults.push_back(run_.tdr->fault);
  warn(run_.tdr->fault);
}

void Sweep::run_directly() {
  solves_planned_ = frequencies_.size() * run_.model.source_names().size();
  if (judge_ == nullptr) return add_frequencies(frequencies_);
  // In a narrow band the factors of the middle serve the rest. The nearest show how fast they age.
  const double middle = middle_frequency(frequencies_);
  std::vector<double> first = judge_->first_frequencies();
  std::vector<double> rest;
  std::ranges::set_difference(frequencies_, first, std::back_inserter(rest));
  if (std::erase(rest, middle) > 0) first.push_back(middle);
  std::ranges::sort(first, {}, [&](double hz) { return std::abs(std::log(hz / middle)); });
  add_frequencies(first);
  if (!rest.empty()) add_frequencies(rest);
}

void Sweep::run_adaptively(double tolerance) {
  std::function<void(RoughFit)> take_rough_fit;
  if (judge_ != nullptr) take_rough_fit = [&](RoughFit fit) { judge_->take_rough_fit(std::move(fit)); };
  AdaptiveOutcome outcome = sweep_adaptively(
      {.frequencies = frequencies_,
       .always_solved = run_.description().outputs.frequencies,
       .tolerance = tolerance,
       .in_pairs = !PortSlopes::are_found_for(run_.description()),
       .repeatable = observer_.keeps_fields(),
       .solve = [&](const std::vector<double>& frequencies) { add_frequencies(frequencies); },
       .results = [&](double hz) -> const FrequencyResults& {
         return *std::ranges::lower_bound(run_.frequencies, hz, {}, &FrequencyResults::hz);
       },
       .can_solve = [&](double hz) { return observer_.can_solve(hz); },
       .take_rough_fit = take_rough_fit});
  run_.fit = outcome.fit;
  if (!outcome.warning.empty()) warn(outcome.warning);
  observer_.fitted(run_, outcome);
  std::ranges::move(outcome.interpolated, std::back_inserter(run_.frequencies));
  std::ranges::sort(run_.frequencies, {}, &FrequencyResults::hz);
}

void Sweep::add_frequencies(const std::vector<double>& frequencies) {
  if (judge_ != nullptr && !run_.frequencies.empty()) judge_->judge(run_, false);
  solves_before_batch_ += batch_.size();
  batch_.clear();
  reported_ = 0;
  std::vector<GroupPool::Task> tasks;
  for (const double hz : frequencies) {
    for (SolveKey key{hz, 0}; key.source < std::ssize(run_.model.source_names()); ++key.source) {
      Solve solve{key, observer_.take_finished(key)};
      solve.finished = solve.results.has_value();
      batch_.push_back(std::move(solve));
    }
    plan_drives(std::span(batch_).last(run_.model.source_names().size()));
  }
  for (std::size_t index = 0; index < batch_.size(); ++index) {
    if (!batch_[index].results)
      tasks.push_back({index, batch_[index].key.hz, run_.description().drives.empty()});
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
  if (groups_.size() > 1 && has_solved_) phases_.add("solve", since_own_solve.seconds());
}

/// A drive is solved as any other source if the field of one of its ports is gone, as after a stop.
void Sweep::plan_drives(std::span<Solve> solves) {
  for (Solve& solve : solves.subspan(run_.model.first_drive())) {
    if (solve.finished) continue;
    const std::vector<int> ports = ports_of(*run_.model.drive(solve.key.source));
    solve.summed = std::ranges::all_of(
        ports, [&](int port) { return !solves[port].finished || observer_.has_field(solves[port].key); });
    if (!solve.summed) continue;
    for (const int port : ports) solves[port] = {solves[port].key};
  }
}

void Sweep::compute(const GroupPool::Assignment& assignment) {
  observer_.check_stop();
  Group& group = assignment.group;
  const SolveKey key = batch_[assignment.task_index].key;
  // The run's clock follows the first group.
  const bool first_group = assignment.group_number == 0;
  Phases uncounted;
  Phases& phases = first_group ? phases_ : uncounted;

  // Done here, so that it is not done after the last solve, when every file is about to be written.
  if (const std::lock_guard lock(mutex_); first_group && has_news_) has_news_ = !observer_.offer(run_, group);

  const Stopwatch watch;
  phases.time("assemble", [&] { group.begin(key); });
  const bool stored = observer_.has_field(key);
  SolveReport report;
  if (batch_[assignment.task_index].summed) {
    const std::lock_guard lock(mutex_);
    const std::size_t first_port = assignment.task_index - key.source;
    report = summed_report(*run_.model.drive(key.source),
                           [&](int port) { return batch_[first_port + port].results->report; });
  } else if (stored) {
    report = phases.time("load", [&] { return observer_.load_field(key, group); });
  } else {
    report = phases.time("solve", [&] { return solve(assignment); });
  }
  SolveResults results = phases.time("analyse", [&] { return group.analyse(); });
  results.report = std::move(report);
  std::vector<RankUsage> usage = group.usage();

  const std::lock_guard lock(mutex_);
  phases.time("write", [&] { observer_.solved(key, results, group); });
  has_solved_ |= !stored;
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
  const double seconds_after =
      last_solve_seconds_ * (std::max(solves_planned_, number) - number) / groups_.size();
  SolveObserver observer =
      observer_.starting({key, number, solves_planned_, seconds_after}, assignment.group);
  observer.progress = [this, own = observer.progress](const Progress& state) {
    return (!own || own(state)) && !groups_.failed() && (judge_ == nullptr || judge_->lets_go_on(state));
  };

  std::vector<int> later_sources;
  for (const std::size_t task : assignment.later_tasks) {
    if (!batch_[task].summed && !observer_.has_field(batch_[task].key))
      later_sources.push_back(batch_[task].key.source);
  }
  // Among several groups it is not known which will take the next frequency.
  const std::size_t next =
      (assignment.later_tasks.empty() ? assignment.task_index : assignment.later_tasks.back()) + 1;
  if (groups_.size() == 1 && next < batch_.size() && batch_[next].key.hz != key.hz && !batch_[next].finished)
    assignment.group.anticipate(batch_[next].key.hz);

  SolveReport report = assignment.group.solve(later_sources, observer);
  if (judge_ != nullptr) judge_->solve_ended(report);
  if (report.status == SolveStatus::stopped) {
    observer_.stopped(key, report, assignment.group);
    throw Stopped("the sweep was stopped");
  }
  return report;
}

void Sweep::report_solves(bool to_the_end) {
  const std::size_t sources = run_.model.source_names().size();
  while (reported_ < batch_.size() && (to_the_end || batch_[reported_].results)) {
    const auto& [key, solve, finished, summed] = batch_[reported_++];
    if (!solve) continue;
    observer_.report(key, *solve, finished);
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
  for (const std::string& fault : added.faults) warn(fault);
  for (const std::string& warning : added.warnings) warn(warning);
}

void Sweep::warn(const std::string& text) {
  if (!warned_.insert(text).second) return;
  run_.warnings.push_back(text);
  observer_.warn(text);
}

RunResults sweep(const Model& model, Group& group, SweepObserver&& observer, SweepJudge* judge) {
  RunResults run{.model = model, .device = group.claim_device(), .warnings = model.description().warnings};
  run.warnings.insert(run.warnings.end(), model.warnings().begin(), model.warnings().end());
  GroupPool groups(group, nullptr);
  Phases phases;
  Sweep(run, groups, observer, phases, judge).run();
  run.seconds = phases.seconds();
  return run;
}

}  // namespace oth
