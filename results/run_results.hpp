#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "blas/ranks.hpp"
#include "physics/model.hpp"
#include "results/mesh_accuracy.hpp"
#include "results/results.hpp"

namespace oth {

const char* program_version();

/// Wall-clock seconds of a run.
struct RunSeconds {
  /// Reading, meshing and waiting for the device.
  double setup = 0;
  /// In the solver, its preconditioners' set-up included.
  double solve = 0;
  double total = 0;
  /// By phase, in the order of first use.
  std::vector<std::pair<std::string, double>> phases;
};

/// How an adaptive sweep ended.
struct SweepFit {
  bool converged = false;
  double tolerance = 0;
  /// The largest error in S that the last fresh solves showed.
  double error = 0;
};

/// What a step in time meets.
struct Tdr {
  /// In ohms at each time. Not a number where all of the step comes back.
  using Trace = std::vector<double>;

  double rise_time = 0;
  /// Since the middle of the step passed the reference plane.
  std::vector<double> seconds;
  std::vector<Trace> ports;
  /// By pair.
  std::vector<Trace> differential;
  std::vector<Trace> common;
  /// Why it cannot be right, or empty.
  std::string fault;
};

/// What one rank has used for a run.
struct RankUsage {
  /// Among all of the program's.
  int rank = 0;
  /// Of its slab, PML included.
  int planes = 0;
  /// Peaks: of the solver and the analysis on their device, and of the process's resident memory.
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  int solves = 0;
  Index iterations = 0;
  /// Within its group: in all, and during the solves.
  Traffic traffic;
  Traffic solver_traffic;
};

/// All that the writers are told of one deck's run, finished or not.
struct RunResults {
  const Model& model;
  /// The deck's file name without its extension.
  std::string name;
  /// Empty if nothing was to be solved.
  std::string device;
  std::vector<std::string> warnings;
  /// Rising. An interpolated point has no solves.
  std::vector<FrequencyResults> frequencies;
  /// Whether every frequency of the deck is there.
  bool complete = false;
  std::optional<SweepFit> fit;
  /// Once it is complete.
  std::optional<Tdr> tdr;
  /// If the deck asks for them, once the search has ended.
  std::optional<EigenmodeResults> eigenmodes;
  /// Unset unless the mesh was checked, to the end of the sweep.
  std::optional<MeshAccuracy> accuracy;
  RunSeconds seconds;
  /// By group and slab, as of each group's last solve. Empty if this run did none.
  std::vector<std::vector<RankUsage>> groups;

  const deck::Description& description() const { return model.description(); }
  /// The deck's title, or else its name.
  const std::string& heading() const { return description().title.empty() ? name : description().title; }
  /// Empty without `eigenmodes`.
  std::span<const Eigenmode> modes() const {
    return eigenmodes ? eigenmodes->modes : std::span<const Eigenmode>{};
  }
  bool port_modes_alone() const { return !frequencies.empty() && frequencies.front().modes_alone(); }
  /// The most that any rank held on its device.
  std::size_t memory_bytes() const;
  bool solves_converged() const;
  bool has_faults() const;
  /// Those of all frequencies, each once. `warnings` has them too.
  std::vector<std::string> faults() const;
  /// Whether the sweep ended, and its solves, its fit and its mesh met their tolerances. There may still be
  /// faults.
  bool met_tolerances() const {
    return complete && solves_converged() && (!fit || fit->converged) && !misses_accuracy();
  }
  bool misses_accuracy() const { return accuracy && !accuracy->met(); }
  /// Whether the results can be used.
  bool converged() const { return met_tolerances() && !has_faults(); }
};

/// A solve's patterns by the request that they answer. Those not asked for at its frequency are empty.
struct Patterns {
  std::span<const FarFieldSample> grid;
  std::vector<std::span<const FarFieldSample>> cuts;
  std::span<const FarFieldSample> direction;
};

Patterns patterns_of(const SolveResults& solve, const deck::Outputs& outputs);

/// The strongest of all of a solve's far-field samples, or null.
const FarFieldSample* pattern_peak(const SolveResults& solve);

/// Whether the port's reference impedance is its mode's own, which changes with frequency.
inline bool normalised_to_mode(const deck::Port& port) { return port.wave && !port.wave->renormalize; }

/// Of the ports or feeds, in the order of FrequencyResults::zin.
std::vector<std::string> terminal_names(const deck::Description& description);

/// "pml", or "x pml, y periodic, z pec/pml".
std::string boundary_text(const deck::Description& description);

/// Where a node lies in NearField::e and NearField::h.
inline std::size_t node_offset(const Box& nodes, const Point3& node) {
  return (std::size_t(node[2] - nodes.low[2]) * nodes.size(1) + (node[1] - nodes.low[1])) * nodes.size(0) +
         (node[0] - nodes.low[0]);
}

/// All the nodes of Model::lines.
Box all_nodes(const Model& model);

}  // namespace oth
