#pragma once

#include "blas/level1.hpp"
#include "solver/field_solver.hpp"

namespace oth {

/// A right-hand side that is already a field, which must outlive it.
class StoredSource final : public Excitation {
 public:
  explicit StoredSource(const Vector& source) : source_(source) {}
  void add_source(Vector& b) const override { zaxpy(1, source_, b); }

 private:
  const Vector& source_;
};

}  // namespace oth
