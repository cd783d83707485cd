#pragma once

#include <set>

#include "session/group_pool.hpp"
#include "session/sweep_observer.hpp"

namespace oth {

/// The frequency that a sweep solves first, with or without a judge.
double first_frequency(const deck::Description& description, bool judged);

/// Decides whether a sweep is worth going on with. It ends one that is not by throwing.
class SweepJudge {
 public:
  virtual ~SweepJudge() = default;

  /// Rising. A sweep that solves all its frequencies begins with these.
  virtual std::vector<double> first_frequencies() = 0;
  /// These two come from the threads of all groups. A solve that may not go on ends as stopped.
  virtual bool lets_go_on(const Progress& progress) = 0;
  virtual void solve_ended(const SolveReport& report) = 0;
  /// While no group is at work: before the run gains more frequencies, and when it has the `whole` band.
  virtual void judge(RunResults& run, bool whole) = 0;
  /// The latest of an adaptive sweep, for the next judgement.
  virtual void take_rough_fit(RoughFit fit) = 0;
};

/// Fills a run with the results at its deck's frequencies, directly or through an adaptive fit.
class Sweep {
 public:
  Sweep(RunResults& run, GroupPool& groups, SweepObserver& observer, Phases& phases,
        SweepJudge* judge = nullptr);

  /// Throws Stopped if the observer stops it.
  void run();

 private:
  struct Solve {
    SolveKey key;
    /// Empty until it is done.
    std::optional<SolveResults> results;
    /// Whether the observer had its results.
    bool finished = false;
    /// Whether it is a drive whose ports all pass through its group just before it.
    bool summed = false;
  };

  void run_directly();
  void run_adaptively(double tolerance);
  void add_frequencies(const std::vector<double>& frequencies);
  void plan_drives(std::span<Solve> solves);
  void add_tdr();
  void compute(const GroupPool::Assignment& assignment);
  SolveReport solve(const GroupPool::Assignment& assignment);
  /// Up to the first solve that is not done or, with `to_the_end`, past those too.
  void report_solves(bool to_the_end = false);
  void combine_frequency(std::span<Solve> solves);
  void warn(const std::string& text);

  RunResults& run_;
  GroupPool& groups_;
  SweepObserver& observer_;
  Phases& phases_;
  SweepJudge* judge_;
  std::vector<double> frequencies_;
  /// How many solves there will be, or 0 if that is not known.
  std::size_t solves_planned_ = 0;
  std::size_t solves_before_batch_ = 0;
  std::atomic<double> last_solve_seconds_ = 0;

  /// Guards the run, the observer's calls that come one at a time, and what follows.
  std::mutex mutex_;
  std::vector<Solve> batch_;
  std::size_t reported_ = 0;
  bool has_news_ = false;
  bool has_solved_ = false;
  std::set<std::string> warned_;
};

/// The whole sweep of a model on one group.
RunResults sweep(const Model& model, Group& group, SweepObserver&& observer = {},
                 SweepJudge* judge = nullptr);

}  // namespace oth
