#pragma once

#include "operators/materials.hpp"

namespace oth::kernels {

struct WeightedNorm {
  static constexpr const char* name = "WeightedNorm";
  static constexpr int bytes = sizeof(Complex) + sizeof(MaterialId);
  const MaterialId* edges;
  const double* squared_weights;
  const Complex* r;
  OTH_HD double operator()(Index i) const { return squared_weights[edges[i]] * abs2(r[i]); }
};

struct SettleConductors {
  static constexpr const char* name = "SettleConductors";
  static constexpr int bytes = sizeof(MaterialId);
  const MaterialId* edges;
  /// By id: the inverse of the diagonal if the material's term swamps the rest of the row, else zero.
  const Complex* inverses;
  const Complex* r;
  Complex* u;
  OTH_HD void operator()(Index i) const {
    const Complex inverse = inverses[edges[i]];
    if (inverse != 0) u[i] += inverse * r[i];
  }
};

struct WeighRowsOfField {
  static constexpr const char* name = "WeighRowsOfField";
  static constexpr int bytes = 2 * sizeof(Complex) + sizeof(MaterialId);
  const MaterialId* edges;
  const double* weights;
  const Complex* in;
  Complex* out;
  OTH_HD void operator()(Index i) const { out[i] = weights[edges[i]] * in[i]; }
};

}  // namespace oth::kernels
