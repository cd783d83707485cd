#pragma once

#include <future>
#include <optional>
#include <vector>

#include "solver/corrector.hpp"
#include "solver/costs.hpp"
#include "solver/sweep_memory.hpp"

namespace oth {

struct ReducedForm;

/// Works out which ways of solving suit a system. It must outlive the candidates that it returns. Its calls
/// are collective, and every rank gets the same candidates.
class Planner {
 public:
  Planner(const System& system, const SolverOptions& options, SweepMemory& memory);

  /// Starts the part of the set-up that needs no device, which then runs beside the planning. Call it before
  /// `candidates`.
  void start_on_modes();
  /// Never empty. The first is the one to start with, and the others are fall-backs.
  std::vector<Candidate> candidates(const Device& device, const LinearOperator& matrix);

  /// The first candidate for a device with these costs and so many bytes free, for its forecasts alone. This
  /// looks at the model on the host.
  Candidate preferred(const Costs& costs, double free_bytes);

 private:
  std::vector<Candidate> ranked(const Device& device, const Costs& costs, double free_bytes);
  std::vector<Candidate> preconditioned(const Device& device, const Costs& costs);
  Candidate plain(const Costs& costs, std::string reason) const;
  std::vector<Candidate> layered(const Costs& costs, const std::string& reason) const;
  /// Frees what a candidate cannot use of the sweep's memory, or has no room for.
  void make_room(const Candidate& candidate, double spare_bytes);
  std::unique_ptr<Corrector> build_reduced(const ReducedForm& form);

  const System& system_;
  SolverOptions options_;
  Method method_;
  SweepMemory& memory_;
  /// Why there is no layered inverse, if there is none.
  std::string obstacle_;
  Layers layers_;
  std::shared_future<PlaneModes> modes_;
  std::optional<ModalBasis> basis_;
  const LinearOperator* matrix_ = nullptr;
  /// What the candidate being built leaves for the currents of other frequencies.
  double history_bytes_ = 0;
  /// The one that was planned with. The first corrector takes it over.
  std::shared_ptr<const Structure> structure_;
};

}  // namespace oth
