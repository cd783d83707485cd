#pragma once

#include <algorithm>

#include "blas/profile.hpp"
#include "blas/stopwatch.hpp"
#include "results/run_results.hpp"

namespace oth {

/// The wall-clock time of a run by phase. A phase is a named range in a profiler too.
class Phases {
 public:
  /// Phases do not nest.
  template <class Work>
  decltype(auto) time(const char* name, const Work& work) {
    const Scope scope{*this, name, TraceRange(name)};
    return work();
  }

  void add(const char* name, double seconds) {
    auto& phases = seconds_.phases;
    const auto phase = std::ranges::find_if(phases, [&](const auto& entry) { return entry.first == name; });
    (phase == phases.end() ? phases.emplace_back(name, 0) : *phase).second += seconds;
  }

  /// All that came before counts as set-up, unless the solver did it.
  void end_setup() { seconds_.setup = since_start_.seconds() - seconds().solve; }

  RunSeconds seconds() const {
    RunSeconds seconds = seconds_;
    seconds.total = since_start_.seconds();
    for (const auto& [name, spent] : seconds.phases) {
      if (name == "solve" || name == "check") seconds.solve += spent;
    }
    return seconds;
  }

 private:
  struct Scope {
    Phases& owner;
    const char* name;
    TraceRange range;
    Stopwatch watch;

    ~Scope() { owner.add(name, watch.seconds()); }
  };

  Stopwatch since_start_;
  RunSeconds seconds_;
};

}  // namespace oth
