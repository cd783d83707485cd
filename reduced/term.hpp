#pragma once

#include <functional>
#include <memory>
#include <string>

#include "operators/layered_inverse.hpp"
#include "reduced/structure.hpp"

namespace oth {

/// One part of the reduced system's preconditioner: an approximate inverse of Z - B G B^T on some of
/// the structure's rows. Terms are applied in turn, and a later one takes its rows over from those before it.
class Term {
 public:
  virtual ~Term() = default;
  /// Collective. Writes `out` on its own rows. Both hold the same number of reduced vectors, end to end.
  virtual void apply(const Vector& in, Vector& out) const = 0;
  /// Collective. Its transpose under a Floquet phase, given the basis at the opposite one.
  virtual std::shared_ptr<const Term> transposed(const Structure& structure,
                                                 const ModalBasis& opposite) const = 0;
};

/// A term before its set-up, with forecasts of what it costs.
struct TermPlan {
  /// For the log. It may be empty.
  std::string description;
  double setup_seconds = 0;
  /// For one vector, and for each further one in the same call.
  double apply_seconds = 0;
  double further_seconds = 0;
  /// Device memory that it keeps, and what its set-up adds to that for a while.
  double bytes = 0;
  double passing_bytes = 0;
  std::function<std::shared_ptr<const Term>(const Structure&, const ModalBasis&)> build;
  /// Whether it is worth keeping for another frequency.
  bool factored = false;
  /// Whether its transpose needs no memory of its own.
  bool shares_transpose = false;
  bool starts_cusolver = false;
};

}  // namespace oth
