#include <numbers>

#include "oth/deck_solver.hpp"
#include "session/accuracy_check.hpp"
#include "session/session.hpp"
#include "session/settings.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

using MeshCheck = DeviceTest;
OTH_ON_EACH_DEVICE(MeshCheck);

/// A film of index 3 between parallel plates, four waves thick at 10 GHz.
deck::Description film(const std::vector<std::string>& overrides = {}) {
  return deck::parse_deck(R"(
units: mm
frequency: {from: 9.5 GHz, to: 10.5 GHz, points: 11}
accuracy: 0.02
boundary: {x: pec, y: pmc}
mesh: {cells_per_wavelength: 8, region: {from: [0, 0, -inf], to: [1, 1, inf]}}
materials: {ceramic: {eps: 9}}
geometry: [{material: ceramic, box: {from: [0, 0, 0], to: [1, 1, 40]}}]
ports:
  - {type: wave, from: [0, 0, -10], to: [1, 1, -10], direction: +z}
  - {type: wave, from: [0, 0, 50], to: [1, 1, 50], direction: -z}
)",
                          "deck.yaml", overrides);
}

/// Against Airy's formula, once the frequency may slide by 0.5%.
double film_error(const FrequencyResults& results) {
  double least = 1;
  for (int step = -100; step <= 100; ++step) {
    const double sine =
        std::sin(2 * std::numbers::pi * results.hz * (1 + 5e-5 * step) / 299792458 * 3 * 0.04);
    least = std::min(least, std::abs(std::abs(results.s[1][0]) - 1 / std::sqrt(1 + 16.0 / 9 * sine * sine)));
  }
  return least;
}

TEST_P(MeshCheck, TheFirstSolveOrSweepRefinesTheMeshForGood) {
  const DeckSolver solver(film(), device);
  const Model& first = solver.model();
  EXPECT_FALSE(solver.accuracy());
  EXPECT_LT(film_error(solver.solve(10.23e9)), 0.02);
  EXPECT_TRUE(solver.accuracy().value().met());
  const Point3 cells = solver.model().cells();
  EXPECT_GT(cells[2], first.cells()[2]);
  for (const FrequencyResults& results : solver.sweep()) EXPECT_LT(film_error(results), 0.02);
  EXPECT_EQ(solver.model().cells(), cells);

  for (const FrequencyResults& results : DeckSolver(film(), device).sweep())
    EXPECT_LT(film_error(results), 0.02);
  EXPECT_THROW(DeckSolver(film({"mesh.min_cell=1"}), device).sweep(), FaultyResults);
}

/// Has no room for the second mesh.
class CrampedCrew final : public Crew {
 public:
  explicit CrampedCrew(Device device) : device_(std::move(device)) {}

  int slabs() const override { return 1; }
  std::unique_ptr<Group> hire(std::shared_ptr<Model> model) override {
    if (++hired_ == 2) throw OutOfMemory("no room");
    return hire_partner(model, {});
  }
  std::unique_ptr<Group> hire_partner(std::shared_ptr<Model> model,
                                      const deck::Refinement& /*refinement*/) override {
    model->rasterise();
    return std::make_unique<Session>(model, device_, solver_options(model->description().solver));
  }

 private:
  Device device_;
  int hired_ = 0;
};

TEST_P(MeshCheck, WithoutMemoryTheMeshBeforeIsSolvedAndMarked) {
  CrampedCrew crew(device);
  CheckObserver silent;
  Phases phases;
  AccuracyCheck check(film(), std::nullopt, crew, silent, phases);
  std::shared_ptr<Model> model;
  std::optional<RunResults> run;
  check.run([&] {
    deck::Description description = film();
    description.automatic_mesh.refinement = check.state().refinement;
    model = std::make_shared<Model>(description);
    const std::unique_ptr<Group> group = crew.hire(model);
    check.start(model);
    check.prepare();
    check.survey();
    run.emplace(sweep(*model, *group, {}, &check));
  });
  EXPECT_EQ(model->cells(), Model(film()).cells());
  EXPECT_EQ(run->frequencies.size(), 11);
  EXPECT_FALSE(run->met_tolerances());
  EXPECT_EQ(run->accuracy.value().obstacle, "a finer mesh failed: no room");
  EXPECT_GT(run->accuracy->estimate, 0.1);
}

TEST(Refinement, LeavesTheFingerprintAndTheCellsBesideALinePort) {
  EXPECT_EQ(deck::fingerprint(film()), deck::fingerprint(film({"accuracy=off"})));

  deck::Description stub = deck::parse_deck(R"(
units: mm
frequency: 3 GHz
boundary: {zmin: pec}
geometry: [{material: pec, box: {from: [-5, -5, 1], to: [15, 5, 1]}}]
ports: [{from: [0, 0, 0], to: [0, 0, 1]}]
)");
  const auto beside_port = [](const Model& model) {
    const auto at = std::ranges::find(model.lines(0), 0.0);
    return std::pair(*(at - 1), *(at + 1));
  };
  const Model first(stub);
  stub.automatic_mesh.refinement.thinned = true;
  const Model coarser(stub);
  stub.automatic_mesh.refinement = {.limits = {{{{-5e-3, 15e-3, 1e-4}}, {}, {}}}};
  const Model finer(stub);
  EXPECT_LT(coarser.cells()[0], 0.8 * first.cells()[0]);
  EXPECT_GT(finer.cells()[0], 2 * first.cells()[0]);
  EXPECT_EQ(beside_port(coarser), beside_port(first));
  EXPECT_EQ(beside_port(finer), beside_port(first));
}

}  // namespace
}  // namespace oth::test
