#pragma once

#include <memory>
#include <string>

#include "solver/krylov.hpp"

namespace oth {

/// One way to solve the whole system, set up and ready for any right-hand side.
class Corrector {
 public:
  virtual ~Corrector() = default;
  /// Adds to u the solution of A e = r, as far as `control` lets it go. This uses r up.
  virtual KrylovResult correct(Method method, Vector& u, Vector& r, KrylovControl control) const = 0;
};

/// A Corrector before its set-up, with forecasts of what it costs.
struct Candidate {
  Preconditioner preconditioner = Preconditioner::none;
  /// For the log: what it is, and why it suits the model.
  std::string description;
  double setup_seconds = 0;
  double iteration_seconds = 0;
  /// For each factor of ten in the residual.
  double iterations_per_decade = 0;
  /// Device memory, beside the field and the residual.
  double bytes = 0;
  std::function<std::unique_ptr<Corrector>()> build;
  /// Of the dense block that it factors, if any.
  double dense_order = 0;
};

}  // namespace oth
