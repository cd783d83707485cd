#include <numbers>

#include "solver/selector.hpp"
#include "tests/reference/boundaries.hpp"
#include "tests/reference/reference_matrix.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class Recovery : public DeviceTest {
 protected:
  static std::array<AxisMesh, 3> cube(Ends ends, int cells = 8) {
    return {uniform_axis(cells, ends), uniform_axis(cells, ends), uniform_axis(cells, ends)};
  }
  static bool mentions(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  }
};
OTH_ON_EACH_DEVICE(Recovery);

TEST_P(Recovery, CircularPolarisationBreaksCocgAndIsStillSolved) {
  TestSystem model(cube(mur), 0.9);
  model.paint({3, 3, 3}, {5, 5, 5}, model.add_material(4));
  HostField circular(model.layout().size());
  for (const int side : {3, 4}) {
    circular[model.layout().index(0, {side, 4, 1})] = 1;
    circular[model.layout().index(1, {4, side, 1})] = {0, 1};
  }
  const HostField exact = ReferenceMatrix(model.system).solve(circular);
  for (const Preconditioner preconditioner :
       {Preconditioner::none, Preconditioner::layered, Preconditioner::reduced}) {
    const Solved solved =
        solve(device, model, GivenSource(circular), {{}, Method::cocg, preconditioner, 1e-10});
    EXPECT_TRUE(mentions(solved.notes, "cocg broke down")) << solved.notes;
    EXPECT_LT(relative_difference(solved.field, exact), 3e-10);
  }
}

TEST_P(Recovery, ACavityAtAModeOfItsEmptySelfIsSolved) {
  // The lowest eigenvalue of the discrete empty cube.
  const double wavenumber = std::numbers::sqrt2 * 2 * std::sin(std::numbers::pi / 16);
  for (const double detuning : {0.0, 1e-13, 1e-9, 1e-5}) {
    TestSystem model(cube(pec), wavenumber * (1 + detuning));
    model.paint({2, 3, 3}, {5, 5, 6}, model.add_material(3));
    const GivenSource source(model.layout(), 2, {3, 2, 1});
    const HostField exact = ReferenceMatrix(model.system).solve(source.values());
    for (const Preconditioner preconditioner :
         {Preconditioner::automatic, Preconditioner::layered, Preconditioner::reduced}) {
      const Solved solved =
          solve(device, model, source, {.preconditioner = preconditioner, .tolerance = 1e-9});
      EXPECT_TRUE(solved.report.converged()) << solved.notes;
      EXPECT_LT(relative_difference(solved.field, exact), 1e-8);
      if (preconditioner != Preconditioner::layered) {
        EXPECT_LE(solved.report.iterations, 50) << solved.notes;
      }
    }
  }
}

TEST_P(Recovery, ASingularSystemIsNotCalledSolved) {
  const TestSystem model(cube(pec), std::numbers::sqrt2 * 2 * std::sin(std::numbers::pi / 16));
  const Solved solved = solve(device, model, GivenSource(model.layout(), 2, {3, 2, 1}), {});
  EXPECT_FALSE(solved.report.converged());
  EXPECT_FALSE(solved.report.explanation.empty());
}

TEST_P(Recovery, TheIterationCapIsReported) {
  const TestSystem model(cube(pml), 0.5);
  for (const Method method : {Method::cocg, Method::bicg, Method::bicgstab}) {
    const SolveReport report = solve(device, model, GivenSource(model.layout(), 2, {7, 7, 7}),
                                     {{}, method, Preconditioner::none, 1e-6, 7})
                                   .report;
    EXPECT_EQ(report.status, SolveStatus::iteration_limit);
    EXPECT_EQ(report.iterations, 7);
  }
}

TEST_P(Recovery, AnUnreachableToleranceEndsAsStagnation) {
  TestSystem model(cube(mur), 0.5);
  model.paint({3, 3, 3}, {5, 5, 5}, model.add_material(4));
  for (const Preconditioner preconditioner : {Preconditioner::none, Preconditioner::automatic}) {
    const auto [report, field, notes] = solve(device, model, GivenSource(model.layout(), 2, {2, 2, 2}),
                                              {.preconditioner = preconditioner, .tolerance = 1e-19});
    EXPECT_EQ(report.status, SolveStatus::stagnated) << notes;
    EXPECT_LT(report.residual, 3e-14);
    EXPECT_LT(report.iterations, 5000);
  }
}

TEST_P(Recovery, TooLowAFrequencyIsNamed) {
  TestSystem model(cube(mur), 2e-8);
  model.paint({4, 4, 2}, {4, 4, 6}, fixed_edge);
  const SolveReport report = solve(device, model, GivenSource(model.layout(), 0, {2, 2, 2}), {}).report;
  EXPECT_FALSE(report.converged());
  EXPECT_TRUE(mentions(report.explanation, "frequency is too low")) << report.explanation;
}

TEST_P(Recovery, NanIsReported) {
  TestSystem model(cube(mur), 0.5);
  model.paint({3, 3, 3}, {5, 5, 5}, model.add_material(std::nan("")));
  EXPECT_EQ(solve(device, model, GivenSource(model.layout(), 2, {2, 2, 2}), {}).report.status,
            SolveStatus::not_finite);
}

TEST_P(Recovery, NoSourceGivesNoField) {
  TestSystem model(cube(mur), 0.5);
  model.paint({3, 3, 3}, {5, 5, 5}, fixed_edge);
  const Solved solved = solve(device, model, GivenSource(model.layout(), 2, {4, 4, 4}), {});
  EXPECT_TRUE(solved.report.converged());
  EXPECT_EQ(solved.field, HostField(solved.field.size()));
}

TEST_P(Recovery, TheObserverCanStopASolve) {
  const TestSystem model(cube(pml), 0.5);
  Vector u = model.layout().allocate(device);
  const SolveObserver observer{[](const Progress& progress) { return progress.iteration < 50; }};
  const SolveReport report = FieldSolver(model.system, {.preconditioner = Preconditioner::none})
                                 .solve(GivenSource(model.layout(), 2, {7, 7, 7}), u, observer);
  EXPECT_EQ(report.status, SolveStatus::stopped);
  EXPECT_EQ(report.iterations, 50);
}

/// The first advice other than to go on, for a residual that falls at a steady rate from 1 to 1e-6.
Selector::Advice advice_for(Selector& selector, double iterations_per_decade) {
  selector.start(1, 1e-6);
  for (Index i = 1; i < std::min(6 * iterations_per_decade, 1e5); ++i) {
    const Selector::Advice advice = selector.observe(i, std::pow(10, -i / iterations_per_decade));
    if (advice != Selector::Advice::go_on) return advice;
  }
  return Selector::Advice::go_on;
}

TEST(Selector, ChangesOnlyForAClearGain) {
  Selector selector({{Preconditioner::reduced, "", 0, 1, 20}, {Preconditioner::none, "", 0, 0.1, 1000}});
  EXPECT_EQ(advice_for(selector, 200), Selector::Advice::go_on);
  EXPECT_EQ(advice_for(selector, 5000), Selector::Advice::change);
  ASSERT_TRUE(selector.change());
  EXPECT_EQ(selector.current().preconditioner, Preconditioner::none);
  EXPECT_EQ(advice_for(selector, 1000), Selector::Advice::go_on);
}

TEST(Selector, ALoopThatIsWellAlongIsLeftOnlyForFactors) {
  for (const double setup_seconds : {0, 1}) {
    Selector selector(
        {{Preconditioner::reduced, "", 0, 1, 20}, {Preconditioner::slab, "", setup_seconds, 0.01, 1}});
    EXPECT_EQ(advice_for(selector, 100),
              setup_seconds > 0 ? Selector::Advice::change : Selector::Advice::go_on);
  }
}

TEST(Selector, StartsAfreshAfterAFailedSolve) {
  Selector selector({{Preconditioner::reduced, "", 0, 1, 20}, {Preconditioner::none, "", 0, 0.1, 1000}});
  selector.rule_out_current();
  ASSERT_TRUE(selector.change());
  selector.rule_out_current();
  EXPECT_TRUE(selector.end_solve(false));
  EXPECT_EQ(selector.current().preconditioner, Preconditioner::reduced);
  EXPECT_TRUE(selector.change());
}

TEST(Selector, SeesStagnation) {
  Selector selector({{Preconditioner::reduced, "", 0, 1, 20}});
  EXPECT_EQ(advice_for(selector, std::numeric_limits<double>::infinity()), Selector::Advice::stagnated);
  EXPECT_FALSE(selector.change());
}

}  // namespace
}  // namespace oth::test
