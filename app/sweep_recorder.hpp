#pragma once

#include "app/output_folder.hpp"
#include "session/sweep_observer.hpp"

namespace oth {

/// Shows a sweep on the console, and saves each solve in the output folder as it ends.
class SweepRecorder final : public SweepObserver {
 public:
  SweepRecorder(const Model& model, OutputFolder& folder, const Options& options, Console& console,
                Phases& phases);

  void check_stop() override;

  std::optional<SolveResults> take_finished(const SolveKey& key) override;
  bool has_field(const SolveKey& key) const override { return saved_.has_field(key); }
  SolveReport load_field(const SolveKey& key, Group& group) override { return saved_.load_field(key, group); }
  bool can_solve(double hz) const override;
  bool keeps_fields() const override {
    return options_.saves_fields() || options_.action == Options::Action::post;
  }

  SolveObserver starting(const SolvePlace& place, Group& group) override;
  void stopped(const SolveKey& key, const SolveReport& report, Group& group) override;
  void solved(const SolveKey& key, const SolveResults& results, Group& group) override;
  bool offer(RunResults& run, Group& group) override;

  void report(const SolveKey& key, const SolveResults& results, bool finished) override;
  void warn(const std::string& text) override;
  void fitted(const RunResults& run, const AdaptiveOutcome& outcome) override;

 private:
  const Model& model_;
  OutputFolder& folder_;
  SavedSolves& saved_;
  const Options& options_;
  Console& console_;
  Phases& phases_;
  /// The solves whose fields an earlier run saved.
  std::set<SolveKey> resumed_;
  int warnings_printed_ = 0;
};

}  // namespace oth
