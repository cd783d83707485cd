#pragma once

#include <memory>
#include <optional>

#include "operators/materials.hpp"
#include "solver/options.hpp"

namespace oth {

/// What drives a solve. It is written out each time it is needed, so no vector has to keep it.
class Excitation {
 public:
  virtual ~Excitation() = default;
  /// Adds the right-hand side of A u = b to a field. What lands on fixed edges is ignored.
  virtual void add_source(Vector& b) const = 0;
  /// Writes the values that metal edges are held at: a voltage gap, or minus the incident field.
  /// Fixed edges are zero before the call, and those past the last cell must stay so.
  virtual void set_fixed_edges(Vector& /*u*/) const {}
};

/// The place of a solve among those of its system.
struct Turn {
  /// The number of its source, which is the same at every frequency.
  int source = 0;
  /// The sources that this solver will be asked for next, with their numbers. It may solve them along.
  std::vector<std::pair<int, const Excitation*>> later;
};

struct SweepMemory;

/// Solves one system for any number of excitations, which share the preconditioner's set-up.
class FieldSolver {
 public:
  /// Does the set-up that needs no device, so it can run while a GPU starts. `system` must outlive it, and
  /// so must `memory`, which joins the solvers of one model at its frequencies, one after another.
  /// This and `solve` are collective over the ranks of the system's slabs.
  FieldSolver(const System& system, const SolverOptions& options, SweepMemory* memory = nullptr);
  ~FieldSolver();
  FieldSolver(FieldSolver&&) noexcept;
  FieldSolver& operator=(FieldSolver&&) noexcept;

  /// `u` comes from `Slabs::allocate`, on the same device in every call, and holds the initial guess.
  /// It returns the field reached, with the fixed edges' values and its ghost planes in place.
  SolveReport solve(const Excitation& excitation, Vector& u, const SolveObserver& observer = {},
                    const std::optional<Turn>& turn = {});

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace oth
