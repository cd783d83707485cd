#pragma once

#include <optional>
#include <vector>

#include "operators/layered_inverse.hpp"
#include "solver/corrector.hpp"
#include "solver/costs.hpp"

namespace oth {

struct ReducedForm;
struct Structure;

/// Works out which ways of solving suit a system. It must outlive the candidates that it returns. Its calls
/// are collective, and every rank gets the same candidates.
class Planner {
 public:
  Planner(const System& system, const SolverOptions& options);

  /// The part of the set-up that needs no device. Call it before `candidates`.
  void find_modes();
  /// Never empty. The first is the one to start with, and the others are fall-backs.
  std::vector<Candidate> candidates(const Device& device, const LinearOperator& matrix);

  /// The first candidate if memory were no object, for its costs alone. This looks at the model on the host.
  Candidate preferred(const Costs& costs);

 private:
  std::vector<Candidate> all_candidates(const Device& device, const Costs& costs);
  std::vector<Candidate> preconditioned(const Device& device, const Costs& costs);
  Candidate plain(const Costs& costs, std::string reason) const;
  std::vector<Candidate> layered(const Costs& costs, const std::string& reason) const;
  std::unique_ptr<Corrector> build_reduced(const ReducedForm& form);

  const System& system_;
  SolverOptions options_;
  Method method_;
  /// Why there is no layered inverse, if there is none.
  std::string obstacle_;
  Layers layers_;
  PlaneModes modes_;
  std::optional<ModalBasis> basis_;
  const LinearOperator* matrix_ = nullptr;
  /// The one that was planned with. The first corrector takes it over.
  std::shared_ptr<const Structure> structure_;
};

}  // namespace oth
