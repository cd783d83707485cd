#pragma once

#include <future>
#include <span>

#include "physics/meshed_view.hpp"
#include "results/run_results.hpp"
#include "results/solve_key.hpp"
#include "results/variation.hpp"

namespace oth {

/// The ranks that solve one system together, as the process that writes the files sees them. It takes every
/// decision that rests on a file or a clock, so they need agree on none.
class Group {
 public:
  virtual ~Group() = default;

  /// Waits for the device, and returns its name. Throws OutOfMemory if the model will not fit.
  virtual std::string claim_device() = 0;
  /// Before its first solve. Returns whether it may now work on another thread, while a group with so many
  /// sites uses the same device.
  virtual bool step_aside(Index /*sites_beside*/) { return false; }
  /// Returns the model's warnings. What follows needs this first.
  virtual std::vector<std::string> rasterise() = 0;
  /// A hint to do the set-up of a solve that needs no device, while the device starts or works on another.
  virtual void anticipate(double /*hz*/) {}
  virtual std::future<MeshedGeometry> geometry() = 0;
  virtual std::vector<int> materials(const Box& nodes) = 0;

  /// Turns to a solve, with a field of zero. That of a drive is the weighted sum of those of its ports that
  /// were analysed since the group turned to this frequency. The calls below are about that solve.
  virtual void begin(const SolveKey& key) = 0;
  /// `first` counts the elements of a field on the whole grid, however it is cut.
  virtual void read_field(std::span<Complex> piece, Index first) = 0;
  virtual void write_field(std::span<const Complex> piece, Index first) = 0;
  /// `later_sources` are to follow at this frequency, and may be solved along with it. Without any, the
  /// set-up leaves its memory to the analysis.
  virtual SolveReport solve(const std::vector<int>& later_sources, const SolveObserver& observer) = 0;
  virtual SolveResults analyse() = 0;
  virtual NearField near_field(const Box& nodes) = 0;
  virtual FieldVariation variation() = 0;

  /// Finds those that the deck asks for. Then `begin` turns to the field of one, by `Model::first_eigenmode`.
  virtual EigenmodeResults eigenmodes(const SolveObserver& observer) = 0;

  virtual std::vector<RankUsage> usage() = 0;
  /// The first rank's table of kernels, under -verbose.
  virtual std::string profile() = 0;
};

/// The groups that work for one job. They all have the same number of ranks.
class Crew {
 public:
  virtual ~Crew() = default;

  virtual int slabs() const = 0;
  /// The first group. It may rasterise `model`.
  virtual std::unique_ptr<Group> hire(std::shared_ptr<Model> model) = 0;
  /// The same ranks, for the coarser mesh that the first group's is compared with. The two take turns,
  /// unless it steps aside.
  virtual std::unique_ptr<Group> hire_partner(std::shared_ptr<Model> model,
                                              const deck::Refinement& refinement) = 0;
  /// Whether its groups are of this process alone, and so can take a model that is rasterised.
  virtual bool is_local() const { return true; }
  /// One more, or null if no ranks are idle.
  virtual std::unique_ptr<Group> hire_idle() { return nullptr; }
};

}  // namespace oth
