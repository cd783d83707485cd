#pragma once

#include <memory>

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

/// Solves one system for any number of excitations, which share the preconditioner's set-up.
class FieldSolver {
 public:
  /// Does the set-up that needs no device, so it can run while a GPU starts. `system` must outlive it.
  /// This and `solve` are collective over the ranks of the system's slabs.
  FieldSolver(const System& system, const SolverOptions& options);
  ~FieldSolver();
  FieldSolver(FieldSolver&&) noexcept;
  FieldSolver& operator=(FieldSolver&&) noexcept;

  /// `u` comes from `Slabs::allocate`, on the same device in every call, and holds the initial guess.
  /// It returns the field reached, with the fixed edges' values and its ghost planes in place.
  SolveReport solve(const Excitation& excitation, Vector& u, const SolveObserver& observer = {});

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace oth
