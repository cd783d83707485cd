// Solves u'' + k^2 u = 1 on [0, 1] with u(0) = u(1) = 0 and a lossy k, and compares with the closed form.

#include <cstdio>
#include <oth/linear_solver.hpp>

namespace {

constexpr int points = 399;
constexpr double step = 1.0 / (points + 1);
constexpr std::complex<double> k{10, -1};

class Helmholtz : public oth::LinearOperator {
 public:
  // On a GPU, data() points into its memory, and this would launch a kernel.
  void apply(const oth::Vector& in, oth::Vector& out) const override {
    const oth::Complex* u = in.data();
    for (int i = 0; i < points; ++i) {
      const oth::Complex left = i > 0 ? u[i - 1] : 0;
      const oth::Complex right = i + 1 < points ? u[i + 1] : 0;
      out.data()[i] = (left - 2 * u[i] + right) / (step * step) + oth::Complex(k * k) * u[i];
    }
  }

  const oth::LinearOperator& transposed() const override { return *this; }
};

}  // namespace

int main() try {
  const oth::Device device = oth::Device::cpu();
  const oth::Vector b(device, std::vector<oth::Complex>(points, 1));
  std::vector<oth::Complex> values(points);
  for (int i = 0; i < points; ++i) {
    values[i] = (1.0 - std::cos(k * ((i + 1) * step - 0.5)) / std::cos(k / 2.0)) / (k * k);
  }
  const oth::Vector exact(device, values);

  bool agrees = true;
  for (const oth::Method method : {oth::Method::cocg, oth::Method::bicg, oth::Method::bicgstab}) {
    oth::Vector u = b.like();
    const oth::LinearResult result = oth::solve(Helmholtz(), b, u, {.method = method});
    oth::zaxpy(-1, exact, u);
    const double error = oth::norm(u) / oth::norm(exact);
    std::printf("%s: %ld iterations, residual %.1e, error %.1e\n", oth::name_of(method), result.iterations,
                result.residual, error);
    agrees &= result.converged() && error < 1e-3;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
