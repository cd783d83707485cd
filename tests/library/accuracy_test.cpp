#include <numbers>
#include <thread>

#include "oth/deck_solver.hpp"
#include "session/accuracy_check.hpp"
#include "session/error_map.hpp"
#include "session/line_error.hpp"
#include "session/port_modes.hpp"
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

/// Stops the run once it has heard of a solve's progress.
class ImpatientObserver final : public CheckObserver {
 public:
  SolveObserver starting(const SolveKey& key) override {
    return {.progress = [this, key](const Progress& /*progress*/) {
      heard = {key.hz, std::this_thread::get_id()};
      return false;
    }};
  }

  std::pair<double, std::thread::id> heard;
};

TEST(BackgroundWork, IsFollowedAndStoppedFromTheThreadThatWaits) {
  ImpatientObserver observer;
  BackgroundWork background(observer);
  const auto endless = [&] {
    const SolveObserver solve = background.starting({5e9, 0});
    while (solve.progress({})) std::this_thread::yield();
    background.check_stop();
  };
  background.start(endless);
  EXPECT_THROW(background.finish(), Stopped);
  EXPECT_EQ(observer.heard, std::pair(5e9, std::this_thread::get_id()));

  background.start(endless);
  background.abandon();
  EXPECT_FALSE(background.started());
  EXPECT_NO_THROW(background.check_stop());
}

TEST_P(MeshCheck, ALoanSharesTheMemoryOutUntilItEnds) {
  const Device lender = device.is_gpu() ? Device::gpu() : Device::cpu();
  lender.limit_memory(1 << 24);
  const Device lent = lender.lend(0.25);
  const Vector own(lender, 1000), borrowed(lent, 3000);
  EXPECT_EQ(lent.free_bytes(), (1 << 22) - 48000);
  EXPECT_EQ(lender.free_bytes(), (3 << 22) - 16000);
  EXPECT_EQ(lender.peak_bytes(), 64000);
  lent.end_loan();
  EXPECT_EQ(lender.free_bytes(), (1 << 24) - 16000);
}

TEST_P(MeshCheck, ALentDeviceGivesTheSameBitsBesideAnotherSolve) {
  const auto transmission = [](Session& session) { return session.solve_frequency(10.23e9).s[1][0]; };
  const auto session_on = [](const Device& on) {
    auto model = std::make_shared<Model>(film());
    model->rasterise();
    return Session(model, on, {});
  };
  Session alone = session_on(device), first = session_on(device), second = session_on(device.lend(0.25));
  const Phasor expected = transmission(alone);
  std::future<Phasor> aside = std::async(std::launch::async, transmission, std::ref(second));
  EXPECT_EQ(transmission(first), expected);
  EXPECT_EQ(aside.get(), expected);
}

TEST(Extrapolation, LetsABandWidenByTheTargetAndNoMore) {
  const auto skirts = [](double hz, double width) {
    return 1.0 / (1.0 + std::pow(Phasor(0, (hz / 1e10 - 1) / width), 5));
  };
  std::vector<double> band(201);
  for (int n = 0; double& hz : band) hz = 9.8e9 + 2e6 * n++;
  Response coarse(band, 1e-4, [&](double hz) {
    return std::vector<Reading>{{"|S|", Reading::Course::rational, skirts(hz, 0.01)}};
  });
  coarse.survey({band.front(), band.back()});
  const auto error_at = [&](double widening) {
    std::vector<ReadingsAt> fine;
    fine.reserve(band.size());
    for (const double hz : band)
      fine.push_back({hz, {{"|S|", Reading::Course::rational, skirts(hz, 0.01 * widening)}}});
    return Extrapolation(fine, coarse, 2, 0.02).error().size;
  };
  // |S| falls by up to 1.92 times a small widening.
  EXPECT_LE(error_at(1.019), 0.01);
  EXPECT_NEAR(error_at(1.06), 1.92 * 0.04 / 1.04, 0.003);
}

TEST(LineError, IsThatOfAStriplineAgainstItsExactImpedance) {
  const deck::Description line = deck::parse_deck(R"(
units: mm
frequency: 1 GHz
boundary: {y: pec, z: pec}
mesh: {cells_per_wavelength: 12, region: {from: [-inf, -6, -1], to: [inf, 6, 1]}}
geometry: [{material: pec, box: {from: [-5, -1, 0], to: [5, 1, 0]}}]
ports: [{type: wave, from: [0, -6, -1], to: [0, 6, 1], direction: +x}]
)");
  const Model model(line);
  const std::vector<FrequencyResults> modes = solve_port_modes(model).frequencies;
  const double k = std::tanh(std::numbers::pi / 2);
  const double exact = 376.7303 / 4 * std::comp_ellint_1(std::sqrt(1 - k * k)) / std::comp_ellint_1(k);
  const double error = 2 * std::abs(modes[0].modes[0].impedance / exact - 1.0);
  EXPECT_NEAR(line_error(line, model, modes, 1e9).size / error, 1, 0.5) << error;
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

TEST(Refinement, LeavesTheCellOfACoatingWhole) {
  deck::Description board = deck::parse_deck(R"(
units: mm
frequency: 3 GHz
boundary: {zmin: pec}
materials: {laminate: {eps: 4.4}, mask: {eps: 3.3}}
geometry:
  - {material: laminate, box: {from: [-8, -8, 0], to: [18, 8, 1.6]}}
  - {material: mask, box: {from: [-8, -8, 1.6], to: [18, 8, 1.61]}}
  - {material: pec, box: {from: [0, -1.5, 1.6], to: [10, 1.5, 1.6]}}
ports: [{from: [0, -1.5, 0], to: [0, 1.5, 1.6], direction: +z}]
)");
  const auto lines_between = [](const Model& model, double low, double high) {
    return std::ranges::count_if(model.lines(2), [&](double z) { return z > low + 1e-9 && z < high - 1e-9; });
  };
  const Model first(board);
  ErrorMap errors(board, first, first);
  FieldVariation variation(3);
  for (int axis = 0; axis < 3; ++axis) variation[axis].assign(first.cells()[axis], axis == 2 ? 1 : 0);
  errors.add(variation);
  deck::Refinement refinement;
  errors.refine(4, -1, refinement);
  board.automatic_mesh.refinement = refinement;
  const Model finer(board);
  EXPECT_GT(lines_between(finer, 0, 1.6e-3), lines_between(first, 0, 1.6e-3));
  EXPECT_EQ(lines_between(finer, 1.6e-3, 1.61e-3), 0);
}

}  // namespace
}  // namespace oth::test
