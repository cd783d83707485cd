#include "oth/deck_solver.hpp"
#include "oth/linear_solver.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

using Library = DeviceTest;

/// diag(1 + j, 2 + j, ...), which takes as many iterations as it has rows.
class Diagonal : public LinearOperator {
 public:
  void apply(const Vector& in, Vector& out) const override {
    std::vector<Complex> values = in.to_host();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= Complex(i + 1.0, 1);
    out.upload(values);
  }
  const LinearOperator& transposed() const override { return *this; }
};

TEST_P(Library, ALinearSolveSaysHowItEnded) {
  const Vector b(device, std::vector<Complex>(9, 1));
  Vector x = b.like();
  const LinearResult capped = solve(Diagonal(), b, x, {.max_iterations = 2});
  EXPECT_EQ(capped.status, SolveStatus::iteration_limit);
  EXPECT_EQ(capped.iterations, 2);

  EXPECT_TRUE(solve(Diagonal(), b, x).converged());
  EXPECT_LT(magnitude(x.read(2) - Complex(0.3, -0.1)), 1e-14);
  EXPECT_EQ(solve(Diagonal(), b, x).iterations, 0);
  EXPECT_FALSE(solve(Diagonal(), b, x, {.tolerance = -1, .max_iterations = 50}).converged());

  EXPECT_TRUE(solve(Diagonal(), b.like(), x).converged());
  EXPECT_EQ(norm(x), 0);
  const Vector bad(device, std::vector<Complex>(9, std::nan("")));
  EXPECT_EQ(solve(Diagonal(), bad, x).status, SolveStatus::not_finite);
}

TEST_P(Library, AResultThatCannotBeRightIsThrown) {
  const DeckSolver solver(deck::parse_deck(R"(
units: mm
frequency: 3 GHz
pml: {reflection: 0.5}
mesh: {cells_per_wavelength: 10}
geometry: [{material: pec, wire: {points: [[0, 0, -25], [0, 0, 25]]}}]
ports: [{from: [0, 0, -1], to: [0, 0, 1]}]
)"),
                          device);
  EXPECT_THROW(solver.solve(3e9), FaultyResults);
  EXPECT_THROW(solver.sweep(), FaultyResults);
}

TEST_P(Library, ASweepInterpolatesWhatASolveFinds) {
  const DeckSolver solver(deck::parse_deck(R"(
units: mm
frequency: {from: 2 GHz, to: 3 GHz, points: 51}
sweep: adaptive
mesh: {cells_per_wavelength: 10}
geometry: [{material: pec, wire: {points: [[0, 0, -25], [0, 0, 25]]}}]
ports: [{from: [0, 0, -1], to: [0, 0, 1]}]
)"),
                          device);
  const std::vector<FrequencyResults> band = solver.sweep();
  ASSERT_EQ(band.size(), 51);
  const auto interpolated =
      std::ranges::find_if(band, [](const FrequencyResults& r) { return r.solves.empty(); });
  ASSERT_NE(interpolated, band.end());
  EXPECT_LT(std::abs(solver.solve(interpolated->hz).s[0][0] - interpolated->s[0][0]), 1e-5);
}

TEST_P(Library, ADeckThatIsNotSolvedGivesNoResult) {
  const std::string path = OTH_SOURCE_DIR "/inputs/dipole.yaml";
  const DeckSolver capped(deck::read_deck(path, {"solver={preconditioner: none, max_iterations: 2}"}),
                          device);
  EXPECT_THROW(capped.solve(2e9), NotConverged);
  for (const double hz : {0.0, 2.4, 30e9, std::nan("")})
    EXPECT_THROW(capped.solve(hz), std::invalid_argument);
  EXPECT_THROW(DeckSolver(deck::read_deck(OTH_SOURCE_DIR "/inputs/metasurface.yaml"), device),
               deck::DeckError);
}

OTH_ON_EACH_DEVICE(Library);

}  // namespace
}  // namespace oth::test
