#include "app/sweep_recorder.hpp"

#include "app/progress.hpp"
#include "app/signals.hpp"
#include "app/summary.hpp"
#include "results/text.hpp"

namespace oth {

SweepRecorder::SweepRecorder(const Model& model, OutputFolder& folder, const Options& options,
                             Console& console, Phases& phases)
    : model_(model),
      folder_(folder),
      saved_(folder.saved()),
      options_(options),
      console_(console),
      phases_(phases) {}

void SweepRecorder::check_stop() { throw_if_stop_requested(); }

std::optional<SolveResults> SweepRecorder::take_finished(const SolveKey& key) {
  if (options_.resume && saved_.has_field(key)) resumed_.insert(key);
  return saved_.take_finished(key);
}

bool SweepRecorder::can_solve(double hz) const {
  return options_.action != Options::Action::post || saved_.covers(hz);
}

SolveObserver SweepRecorder::starting(const SolvePlace& place, Group& group) {
  if (saved_.load_guess(place.key, group)) {
    console_.notice("going on from the field of the solve that was stopped");
  } else if (saved_.has_outdated_field(place.key)) {
    saved_.load_outdated_field(place.key, group);
  }
  const std::string count = place.planned > 0 ? fmt::format(" of {}", place.planned) : "";
  const auto progress = std::make_shared<SolveProgress>(
      console_, fmt::format("solve {}{}, {}", place.number, count, frequency_text(place.key.hz)),
      model_.description().solver.tolerance, place.seconds_after);
  console_.count(place.number, place.planned, {});
  return {.progress =
              [this, place, progress](const Progress& state) {
                console_.count(place.number, place.planned, state);
                progress->update(state);
                return !stop_requested();
              },
          .note = [this](const std::string& note) { console_.detail("  " + note); }};
}

void SweepRecorder::stopped(const SolveKey& key, const SolveReport& report, Group& group) {
  folder_.require_held();
  saved_.save_guess(key, report, group);
  throw stop_by_signal();
}

void SweepRecorder::solved(const SolveKey& key, const SolveResults& results, Group& group) {
  folder_.require_held();
  saved_.save_solve(key, results, group);
}

bool SweepRecorder::offer(RunResults& run, Group& group) {
  if (!folder_.publishing_is_due()) return false;
  phases_.time("write", [&] { folder_.publish(run, phases_, group); });
  return true;
}

void SweepRecorder::report(const SolveKey& key, const SolveResults& results, bool finished) {
  const char* remark = "";
  if (finished || resumed_.contains(key)) {
    remark = "  (kept from the earlier run)";
  } else if (saved_.has_outdated_field(key)) {
    remark = results.report.iterations == 0 ? "  (the saved field still holds)"
                                            : "  (solved again from the saved field)";
  }
  console_.say(solve_row(key.hz, results, remark));
}

void SweepRecorder::warn(const std::string& text) {
  // A long sweep may give the same warning at each of its frequencies.
  constexpr int most_printed = 30;
  if (++warnings_printed_ <= most_printed) console_.warn(text);
  if (warnings_printed_ == most_printed + 1)
    console_.warn("there are more warnings, which results.json lists");
}

void SweepRecorder::fitted(const RunResults& run, const AdaptiveOutcome& outcome) {
  if (run.frequencies.empty()) {
    throw deck::DeckError(run.description().where, "no fields were saved",
                          "Run with -solver -resume to add them");
  }
  console_.say(fmt::format(
      "  {} frequencies solved and {} interpolated; the last fresh solves met the fit within {:.1e}",
      run.frequencies.size(), outcome.interpolated.size(), outcome.fit.error));
}

}  // namespace oth
