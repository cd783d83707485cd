#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "solver/krylov.hpp"

namespace oth {

/// A source that will be solved later on the same system.
struct LaterResidual {
  int source;
  /// Writes its first residual into a field, and returns the norm that its solve has to reach.
  std::function<double(Vector& r)> write;
};

/// What a correction may share with others.
struct Company {
  /// Set if the residual is that of no field, for the source with this number. The correction is then the
  /// whole solution, which is worth remembering.
  std::optional<int> source;
  std::span<const LaterResidual> later;
};

/// One way to solve the whole system, set up and ready for any right-hand side.
class Corrector {
 public:
  virtual ~Corrector() = default;
  /// Adds to u the solution of A e = r, as far as `control` lets it go. This uses r up.
  virtual KrylovResult correct(Method method, Vector& u, Vector& r, KrylovControl control,
                               const Company& company) = 0;
};

/// A Corrector before its set-up, with forecasts of what it costs.
struct Candidate {
  Preconditioner preconditioner = Preconditioner::none;
  /// For the log: what it is, and why it suits the model.
  std::string description;
  double setup_seconds = 0;
  /// For one source, if all are solved.
  double iteration_seconds = 0;
  /// For each factor of ten in the residual.
  double iterations_per_decade = 0;
  /// Device memory, beside the field and the residual.
  double bytes = 0;
  std::function<std::unique_ptr<Corrector>()> build;
  /// The same for the same method at every frequency.
  std::string key;
  /// With factors from another frequency: the magnitude of the logarithm of the ratio of the two.
  std::optional<double> age;
  /// Whether its forecast is good enough to start with it. Others are fall-backs.
  bool contender = false;
  /// What the currents of a sweep add to `bytes`, as far as there is room.
  double history_bytes = 0;
  bool starts_cusolver = false;
};

}  // namespace oth
