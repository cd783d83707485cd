#pragma once

#include <map>

#include "physics/problem.hpp"
#include "results/functional.hpp"

namespace oth::adjoint {

/// A field with few entries, on the host.
class SparseField {
 public:
  /// Adds g, such that g^T u is `factor` times what the functional reads from the solved field u.
  void add(const Problem& problem, const analysis::Functional& functional, Phasor factor);
  void add_to(Vector& field) const;

 private:
  std::map<Index, Complex> entries_;
};

/// field[indices[i]] += values[i]. The indices must be distinct.
void add_at(std::span<const Index> indices, std::span<const Complex> values, Vector& field);

}  // namespace oth::adjoint
