#pragma once

#include <set>

#include "app/group_pool.hpp"
#include "app/output_folder.hpp"

namespace oth {

/// The frequency that a sweep solves first.
double first_frequency(const deck::Description& description);

/// Fills a run with the results at its deck's frequencies. Each solve is saved as it ends, and reported in
/// its turn, so the report does not depend on which group was quicker.
class Sweep {
 public:
  Sweep(RunResults& run, OutputFolder& folder, GroupPool& groups, const Options& options, Console& console,
        Phases& phases);

  /// Throws Stopped on a signal.
  void run();

 private:
  struct Solve {
    SolveKey key;
    /// Empty until it is done.
    std::optional<SolveResults> results;
    /// Whether an earlier run did it.
    bool kept = false;
  };

  void run_adaptively(double tolerance);
  void add_frequencies(const std::vector<double>& frequencies);
  void compute(const GroupPool::Assignment& assignment);
  SolveReport solve(const GroupPool::Assignment& assignment);
  /// Up to the first solve that is not done or, with `to_the_end`, past those too.
  void report_solves(bool to_the_end = false);
  void combine_frequency(std::span<Solve> solves);
  void warn(const std::string& text);

  RunResults& run_;
  OutputFolder& folder_;
  GroupPool& groups_;
  const Options& options_;
  Console& console_;
  Phases& phases_;
  std::vector<double> frequencies_;
  /// How many solves there will be, or 0 if that is not known.
  std::size_t solves_planned_ = 0;
  std::size_t solves_before_batch_ = 0;
  std::atomic<double> last_solve_seconds_ = 0;

  /// Guards the run, the writing of the folder's shared files, and what follows.
  std::mutex mutex_;
  std::vector<Solve> batch_;
  std::size_t reported_ = 0;
  bool has_news_ = false;
  std::set<std::string> warned_;
  int warnings_printed_ = 0;
};

}  // namespace oth
