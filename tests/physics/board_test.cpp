// Small planar devices at default settings. Without the slab term each takes hundreds of iterations or never
// ends, so the ceilings catch a preconditioner that is lost or has become worse.
#include "network/s_parameters.hpp"
#include "session/sweep.hpp"
#include "solver/iteration_forecast.hpp"
#include "solver/memory_need.hpp"
#include "solver/reduced_plan.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

/// A trace between two ports, over a ground plane that ends with its board.
std::string trace_board(const std::string& frequency) {
  return "frequency: " + frequency + R"(
units: mm
mesh:
  x: {lines: [-14, -6, -5, -4.8, 4.8, 5, 6, 14], cells: [3, 2, 2, 10, 2, 2, 3]}
  y: {lines: [-12, -3, -0.5, -0.3, 0.3, 0.5, 3, 12], cells: [3, 4, 2, 4, 2, 4, 3]}
  z: {lines: [-10, -2, -0.3, 0, 0.3, 0.6, 2.3, 10], cells: [2, 2, 2, 3, 2, 2, 2]}
  smoothing: false
materials:
  fr4: {eps: 4.4, tan_delta: 0.02}
  copper: {sigma: 5.8e7, thickness: 35 um}
geometry:
  - {material: fr4, box: {from: [-6, -3, 0], to: [6, 3, 0.3]}}
  - {material: copper, box: {from: [-6, -3, 0], to: [6, 3, 0]}}
  - {material: copper, box: {from: [-5, -0.3, 0.3], to: [5, 0.3, 0.3]}}
ports:
  - {name: in, from: [-5, -0.3, 0], to: [-5, 0.3, 0.3], direction: +z}
  - {name: out, from: [5, -0.3, 0], to: [5, 0.3, 0.3], direction: +z}
)";
}

constexpr SolverOptions few_iterations{.max_iterations = 100};

class Board : public PhysicsTest {
 protected:
  static void expect_slab_within(const FrequencyResults& results, int iterations) {
    for (const SolveResults& solve : results.solves) {
      EXPECT_EQ(solve.report.preconditioner, Preconditioner::slab);
      EXPECT_LE(figure("iterations", solve.report.iterations), iterations) << results.hz << " Hz";
    }
  }

  static double largest_difference(const FrequencyResults& a, const FrequencyResults& b) {
    double largest = 0;
    for (std::size_t row = 0; row < a.s.size(); ++row) {
      for (std::size_t column = 0; column < a.s.size(); ++column)
        largest = std::max(largest, std::abs(a.s[row][column] - b.s[row][column]));
    }
    return largest;
  }
};
OTH_ON_EACH_DEVICE(Board);

TEST_P(Board, ATraceOverAFiniteGroundTakesFewIterationsAtAnyFrequency) {
  for (const auto& [frequency, ceiling] : {std::pair{"10 MHz", 19}, {"1 GHz", 11}, {"20 GHz", 11}}) {
    const FrequencyResults results = solve(trace_board(frequency), few_iterations);
    expect_slab_within(results, ceiling);
    // Reciprocity, and the symmetry of the board.
    EXPECT_LT(std::abs(results.s[0][1] - results.s[1][0]), 1e-5);
    EXPECT_LT(std::abs(results.s[0][0] - results.s[1][1]), 1e-5);
  }
}

TEST_P(Board, UnequalPortsTakeNoMoreIterations) {
  std::string deck = trace_board("1 GHz");
  deck.insert(deck.rfind('}'), ", impedance: 75");
  expect_slab_within(solve(deck, few_iterations), 11);
}

TEST_P(Board, ASlottedFoilInAPeriodicCellTakesFewIterationsAtAnyAngle) {
  for (const auto& [theta, ceiling] : {std::pair{"0", 17}, {"35", 20}}) {
    const FrequencyResults results =
        solve(std::string("plane_wave: {polarization: theta, from: {phi: 20, theta: ") + theta + R"(}}
units: um
frequency: 500 GHz
boundary: {x: periodic, y: periodic}
mesh:
  x: {lines: [-200, -140, -130, -40, -30, 30, 40, 130, 140, 200], cells: [2, 2, 3, 2, 3, 2, 3, 2, 2]}
  y: {lines: [-200, -45, -35, 35, 45, 200], cells: [4, 3, 4, 3, 4]}
  z: {lines: [-400, -60, -10, 0, 10, 20, 70, 410], cells: [6, 3, 2, 2, 2, 3, 6]}
  smoothing: false
materials: {copper: {sigma: 5.8e7}}
geometry:
  - {material: copper, layer: {z: [0, 10]}}
  - {material: vacuum, box: {from: [-130, -35, 0], to: [130, 35, 10]}}
)",
              {.preconditioner = Preconditioner::slab, .max_iterations = 100});
    expect_slab_within(results, ceiling);
    // Copper absorbs a per cent or so.
    const SolveResults& wave = results.solves.front();
    EXPECT_NEAR(wave.reflectance.value() + wave.transmittance.value(), 0.99, 0.015);
  }
}

TEST_P(Board, AGratingOverASubstrateBeyondThePaddingTakesFewIterations) {
  expect_slab_within(solve(R"(
units: um
wavelength: 1.55
materials: {si: {index: 3.476}, ox: {index: 1.444}}
background: ox
boundary: {ymin: pec}
mesh:
  x: {lines: [-1, 5], cells: [75]}
  y: {lines: [0, 0.4, 1.2], cells: [5, 6]}
  z: {lines: [-1.5, -1, 0, 0.22, 1], cells: [8, 10, 3, 7]}
geometry:
  - {material: si, layer: {z: [-inf, -1]}}
  - {material: si, box: {from: [-0.6, 0, 0], to: [4.6, 0.4, 0.22]}}
  - {material: ox, box: {from: [0.04, 0, 0.1467], to: [0.36, 0.4, 0.22]}, repeat: {count: [6, 1, 1], step: [0.64, 0, 0]}}
currents: [{at: [-0.36, 0.04, 0.0733], moment: [0, 1e-9, 0]}]
)",
                           {.preconditioner = Preconditioner::slab, .max_iterations = 100}),
                     15);
}

TEST_P(Board, ASweepKeepsFactorsAndCurrentsAndFindsTheSameResults) {
  const Model model = model_of(trace_board("{from: 4 GHz, to: 4.6 GHz, points: 7}"));
  struct Notes final : SweepObserver {
    explicit Notes(std::string& lines) : text(lines) {}
    SolveObserver starting(const SolvePlace& /*place*/, Group& /*group*/) override {
      return {.note = [this](const std::string& line) { text += line + "\n"; }};
    }
    std::string& text;
  };
  std::string notes;
  Session session = session_of(device, model, few_iterations);
  const RunResults run = sweep(model, session, Notes(notes));
  ASSERT_TRUE(run.converged());
  EXPECT_NE(notes.find("are kept"), std::string::npos) << notes;
  // On a GPU so small a board is not worth a first guess.
  expect_slab_within(run.frequencies.back(), device.is_gpu() ? 13 : 6);
  EXPECT_LT(largest_difference(run.frequencies.back(), solve_at(device, model, 4.6e9, few_iterations)), 1e-5);
}

TEST_P(Board, PortsThatAreSolvedAsABlockEqualThoseSolvedAlone) {
  const Model model = model_of(trace_board("6 GHz"));
  Session session = session_of(device, model, few_iterations);
  std::vector<SolveResults> alone;
  for (const int source : {0, 1}) {
    session.begin({6e9, source});
    EXPECT_TRUE(session.solve({}, {}).converged());
    alone.push_back(session.analyse());
  }
  device.set_profiling(true);
  const FrequencyResults block = solve_at(device, model, 6e9, few_iterations);
  EXPECT_LT(largest_difference(block, combine(model, 6e9, std::move(alone))), 1e-5);
  // In and out of the pivots' order, once for both: in each iteration, and to close the ports.
  EXPECT_EQ(device.take_profile().at("PermutePivots").calls, 2 * (block.solves[0].report.iterations + 1));
}

TEST_P(Board, ASheetWithRimsOnAThickBlockTakesFewIterationsWithTheSlabOfItsMetal) {
  const Model model = model_of(R"(
units: mm
frequency: 20 GHz
mesh: {x: &axis {lines: [-12, 12], cells: [24]}, y: *axis, z: *axis, smoothing: false}
boundary: mur
materials: {board: {eps: 2}}
geometry:
  - {material: board, box: {from: [-9, -9, -7], to: [9, 9, 0]}}
  - {material: pec, box: {from: [-5, -5, 0], to: [5, 5, 0]}}
  - {material: pec, wire: {points: [[0, 0, 1], [0, 0, 6]]}}
currents: [{at: [0, 0, 0.5], moment: [0, 0, 1e-3]}]
)");
  const Problem problem(model, 20e9);
  const System& system = problem.system();
  const FieldLayout layout = system.grid.layout();
  const ModalBasis basis(device, system.grid, make_plane_modes(system.grid));
  const auto structure = std::make_shared<const Structure>(device, system, find_layers(system));
  ASSERT_GT(structure->counts.cut, 0);

  // So small a model need not start with this form.
  SweepMemory memory;
  const std::vector<PlannedForm> forms =
      reduced_forms(*structure, {device.rates(), device.is_gpu(), layout.box}, {}, memory);
  const auto sheets =
      std::ranges::find(forms, "slab of sheets", [](const PlannedForm& form) { return form.candidate.key; });
  ASSERT_TRUE(sheets != forms.end());

  std::vector<Complex> source(layout.size());
  source[layout.index(2, {12, 12, 12})] = 1;
  Vector r = system.map->slabs().allocate(device);
  r.upload(source);
  Vector u = r.like();
  const KrylovResult result = make_reduced_corrector(structure, basis, sheets->form, memory.currents)
                                  ->correct(Method::cocg, u, r, {1e-6, 100}, {});
  EXPECT_EQ(result.status, SolveStatus::converged);
  EXPECT_LE(figure("iterations", result.iterations), 25);
}

TEST_P(Board, AWindowInAResolvedFoilIsNotTakenForManyWavelengths) {
  const Model model = model_of(R"(
plane_wave: {polarization: theta, from: {phi: 0, theta: 0}}
units: mm
frequency: 1 GHz
boundary: {x: periodic, y: periodic}
mesh:
  x: &across {lines: [-60, 60], cells: [8]}
  y: *across
  z: {lines: [-150, 0, 0.002, 150], cells: [6, 4, 6]}
materials: {copper: {sigma: 5.8e7}}
geometry:
  - {material: copper, layer: {z: [0, 0.002]}}
  - {material: vacuum, box: {from: [-30, -30, 0], to: [30, 30, 0.002]}}
)");
  const Problem problem(model, 1e9);
  const Structure structure(device, problem.system(), find_layers(problem.system()));
  EXPECT_LT(slab_iterations(structure, 3), 2);
}

TEST_P(Board, FaintPlanesOverItsRimsStayOutOfTheSlab) {
  const Model model = model_of(trace_board("6 GHz"));
  const Problem problem(model, 6e9);
  const Structure structure(device, problem.system(), find_layers(problem.system()));
  EXPECT_LT(structure.core_nodes.size(2), structure.nodes.size(2));
  // The ground, the trace and the three cells between them.
  EXPECT_GE(structure.core_nodes.size(2), 4);
}

TEST_P(Board, ItsMemoryIsForecastAndACheaperFormTakesOverWithLess) {
  const Model model = model_of(trace_board("6 GHz"));
  const Problem problem(model, 6e9);
  const ExpectedMemory expected = expected_memory(problem.system(), {}, 1, {.sources = 2});
  device.reset_peak();
  const FrequencyResults roomy = solve_at(device, model, 6e9);
  const double peak = device.peak_bytes();
  EXPECT_NEAR(figure("forecast over peak", (device.is_gpu() ? expected.on_gpu : expected.on_cpu) / peak), 1,
              0.1);
  for (const double share : {0.9, 0.5}) {
    device.limit_memory(share * peak);
    device.reset_peak();
    const FrequencyResults tight = solve_at(device, model, 6e9);
    EXPECT_LE(device.peak_bytes(), share * peak);
    EXPECT_LT(largest_difference(tight, roomy), 1e-5);
  }
}

TEST_P(Board, AFailedSolveIsReportedOnceAndNothingElseIs) {
  const Model model = model_of(trace_board("1 GHz"));
  Session session = session_of(device, model, {.max_iterations = 1});
  const RunResults run = sweep(model, session);
  EXPECT_FALSE(run.converged());
  ASSERT_EQ(run.warnings.size(), model.warnings().size() + 2) << testing::PrintToString(run.warnings);
  EXPECT_TRUE(warns(run.warnings, {"'in'", "did not converge"}));
  EXPECT_TRUE(warns(run.warnings, {"'out'", "did not converge"}));
}

}  // namespace
}  // namespace oth::test
