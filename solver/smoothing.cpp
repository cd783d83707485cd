#include "solver/smoothing.hpp"

#include <utility>

namespace oth {
namespace {

constexpr int most_smoothing_steps = 40;
/// Of the residual. What a step takes less from is not rough.
constexpr double least_gain = 0.01;

}  // namespace

void smooth(const LinearOperator& matrix, const ResidualNorm& norm, double target, Vector& u, Vector& r) {
  Vector direction = r.like();
  Vector image = r.like();
  double residual = norm.clear_and_measure(r);
  for (int step = 0; step < most_smoothing_steps && residual > target; ++step) {
    norm.weigh(r, direction);
    matrix.apply(direction, image);
    const double size = norm.clear_and_measure(image);
    if (!(size > 0)) return;
    const Complex length = zdotc(image, direction) / (size * size);
    zaxpy(length, direction, u);
    zaxpy(-length, image, r);
    const double before = std::exchange(residual, norm.clear_and_measure(r));
    if (residual > (1 - least_gain) * before) return;
  }
}

}  // namespace oth
