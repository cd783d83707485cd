#include "solver/memory_need.hpp"

#include "tests/reference/boundaries.hpp"
#include "tests/reference/test_system.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class Forecast : public DeviceTest {};
OTH_ON_EACH_DEVICE(Forecast);

/// It has no vector of its own, which would count towards the peak.
class PointSource final : public Excitation {
 public:
  explicit PointSource(Index edge) : edge_(edge) {}
  void add_source(Vector& b) const override {
    const Complex sum = b.read(edge_) + 1;
    b.upload({&sum, 1}, edge_);
  }

 private:
  Index edge_;
};

TEST_P(Forecast, CountsWhatASolveAllocates) {
  for (const int body : {0, 1, 2}) {
    for (const Preconditioner preconditioner : {Preconditioner::automatic, Preconditioner::layered}) {
      TestSystem model({uniform_axis(20, pml), uniform_axis(18, pml), uniform_axis(24, pml)}, 0.3);
      if (body == 1) model.paint({4, 4, 4}, {22, 20, 26}, model.add_material({2, -0.5}));
      if (body == 2) model.paint({5, 5, 9}, {21, 19, 9}, fixed_edge);
      const SolverOptions options{.preconditioner = preconditioner, .max_iterations = 3};
      device.reset_peak();
      Vector u = model.layout().allocate(device);
      FieldSolver(model.system, options).solve(PointSource(model.layout().index(2, {9, 9, 12})), u);
      // On the CPU the map's own ids are used.
      const double ids = device.is_gpu() ? 0 : u.size() * sizeof(MaterialId);
      const ExpectedMemory peaks = expected_memory(model.system, options);
      const double expected = device.is_gpu() ? peaks.on_gpu : peaks.on_cpu;
      EXPECT_NEAR((device.peak_bytes() + ids) / expected, 1, 0.1) << "body " << body;
      EXPECT_GE(expected, memory_need(model.layout(), false, options).least);
    }
  }
}

}  // namespace
}  // namespace oth::test
