#include "solver/costs.hpp"

#include "operators/layered_inverse.hpp"
#include "operators/materials.hpp"
#include "solver/krylov.hpp"

namespace oth {
namespace {

double plane_bytes(const Box& box) { return 1.0 * box.size(0) * box.size(1) * sizeof(Complex); }
double largest_share(int planes, int slabs) { return std::ceil(1.0 * planes / slabs); }

}  // namespace

double Costs::vector_bytes(const Box& box) const {
  return 3 * plane_bytes(box) * (largest_share(box.size(2), slabs) + 2);
}

double Costs::inverse_bytes(int planes) const {
  const double joins = slabs > 1 ? 3 * sizeof(kernels::Carries) / sizeof(Complex) : 0;
  return plane_bytes(grid) * (6 * largest_share(planes, slabs) + 1 + joins);
}

double Costs::basis_bytes() const {
  return 4 * (std::pow(grid.size(0), 2) + std::pow(grid.size(1), 2)) * sizeof(Complex);
}

double Costs::system_bytes(bool magnetic, OperatorMode mode) const {
  const double ids = (magnetic ? 2.0 : 1.0) * sizeof(MaterialId) / sizeof(Complex);
  return (2 + ids + (mode == OperatorMode::stored_matrix ? 7 : 0)) * field_bytes();
}

double Costs::whole_system_bytes(Method method, bool layered, bool symmetric) const {
  const double inverse = preconditioner_copies(method, symmetric) * inverse_bytes(grid.size(2));
  return work_vectors(method, layered) * field_bytes() + (layered ? inverse : 0);
}

double Costs::inverse_seconds(const std::vector<Box>& tiers) const {
  constexpr double products = 12;
  const double modes = 1.0 * grid.size(0) * grid.size(1);
  double seconds = rates.seconds(0, 0, 1);
  for (const Box& tier : tiers) {
    const double bytes = (kernels::SolveColumns::bytes + 6.0 * sizeof(Complex)) * modes * tier.size(2);
    seconds += rates.seconds(bytes, transform_flops(grid, tier), products);
  }
  return seconds;
}

double Costs::pass_seconds(const Box& box, double passes, double launches) const {
  return rates.seconds(passes * 3 * box.size(2) * plane_bytes(box), 0, launches);
}

Method first_method(Method asked, bool symmetric) {
  if (asked == Method::bicg || asked == Method::bicgstab) return asked;
  return symmetric ? Method::cocg : Method::bicg;
}

int preconditioner_copies(Method method, bool symmetric) {
  return method == Method::bicg && !symmetric ? 2 : 1;
}

}  // namespace oth
