#include "operators/curl_curl.hpp"
#include "solver/krylov.hpp"
#include "tests/reference/boundaries.hpp"
#include "tests/reference/reference_matrix.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

constexpr std::array preconditioners{Preconditioner::none, Preconditioner::layered, Preconditioner::reduced,
                                     Preconditioner::slab, Preconditioner::automatic};

class Solve : public DeviceTest {
 protected:
  /// A substrate, two dielectrics, metal, copper and a load, placed at random. Some reach into the boundary.
  void paint_bodies(TestSystem& model) {
    const Point3 extent = model.layout().box.extent();
    model.paint({0, 0, 0}, {extent[0], extent[1], 2}, model.add_material({2.2, -0.3}));
    const auto body = [&](const Point3& size, MaterialId id) {
      Point3 low{};
      for (int axis = 0; axis < 3; ++axis) low[axis] = random() % extent[axis];
      model.paint(low, {low[0] + size[0], low[1] + size[1], low[2] + size[2]}, id);
    };
    body({3, 3, 2}, model.add_material(random_medium(random)));
    body({2, 3, 3}, model.add_material(random_medium(random)));
    body({2, 2, 2}, fixed_edge);
    body({0, 0, 3}, fixed_edge);
    body({2, 1, 0}, model.add_material({1, -1e5}));
    body({0, 1, 0}, model.add_material({1, -8}, true));
  }

  std::mt19937 random{9};
};
OTH_ON_EACH_DEVICE(Solve);

TEST_P(Solve, EveryMethodAndPreconditionerGivesTheFieldOfSparseLu) {
  const std::vector<Ends> ends = all_axes();
  for (std::size_t n = 0; n < ends.size(); ++n) {
    const bool magnetic = n % 6 == 5;
    TestSystem model(
        {random_axis(5, ends[n], random), random_axis(3, ends[(5 * n + 4) % ends.size()], random),
         random_axis(5, ends[(3 * n + 1) % ends.size()], random)},
        0.9, magnetic, {random_phase(random), 1, random_phase(random)});
    paint_bodies(model);
    if (magnetic)
      model.paint_faces([&](int, const Point3& site) { return site[0] == 2 ? Complex{3, -1} : 1; });
    const GivenSource source(model.random_field(random));
    const HostField exact = ReferenceMatrix(model.system).solve(source.values());
    // Over the models, each method meets each preconditioner in each mode.
    std::size_t turn = n;
    for (const Preconditioner preconditioner : preconditioners) {
      const Method method = std::array{Method::cocg, Method::bicg, Method::bicgstab}[turn % 3];
      const OperatorMode mode = turn++ % 2 == 0 ? OperatorMode::matrix_free : OperatorMode::stored_matrix;
      const Solved solved = solve(device, model, source, {mode, method, preconditioner, 1e-10});
      SCOPED_TRACE(testing::Message() << "model " << n << ": " << solved.notes << solved.report.explanation);
      EXPECT_TRUE(solved.report.converged());
      EXPECT_LT(relative_difference(solved.field, exact), 3e-9);
    }
  }
}

TEST_P(Solve, ReportsTheTrueResidual) {
  TestSystem model({random_axis(7, pml, random), random_axis(5, mur, random), random_axis(7, pml, random)},
                   0.9);
  model.paint({4, 1, 4}, {8, 4, 7}, model.add_material({3, -1}));
  model.paint({3, 2, 3}, {5, 4, 5}, fixed_edge);
  const GivenSource source(model.random_field(random));
  for (const Preconditioner preconditioner : preconditioners) {
    const Solved solved = solve(device, model, source, {.preconditioner = preconditioner, .tolerance = 1e-4});
    const double residual =
        relative_difference(ReferenceMatrix(model.system).times(solved.field), source.values());
    EXPECT_NEAR(solved.report.residual, residual, 1e-15);
    EXPECT_LE(residual, 1e-4);
  }
}

TEST_P(Solve, KrylovLoopsCarryTheTrueResidualAtEveryStop) {
  TestSystem model({random_axis(5, mur, random), random_axis(5, mur, random), random_axis(5, mur, random)},
                   0.9);
  const ReferenceMatrix reference(model.system);
  const auto matrix = make_matrix_free_operator(device, model.system);
  const HostField b = model.random_field(random);
  for (const Method method : {Method::cocg, Method::bicg, Method::bicgstab}) {
    for (int limit = 1; limit <= 4; ++limit) {
      Vector x = model.layout().allocate(device);
      Vector r = model.upload(device, b);
      EXPECT_EQ(iterate(method, *matrix, nullptr, x, r, {0, limit, 3}).iterations, limit);
      zaxpy(1, Vector(device, reference.times(x.to_host())), r);
      EXPECT_LT(relative_difference(r.to_host(), b), 3e-14);
    }
  }
}

TEST_P(Solve, IsReciprocal) {
  TestSystem model({random_axis(7, pml, random), random_axis(7, mur, random),
                    random_axis(7, {Boundary::pmc, Boundary::pml}, random)},
                   0.9);
  model.paint({5, 2, 2}, {7, 4, 4}, model.add_material({4, -0.2}));
  model.paint({6, 5, 1}, {6, 5, 5}, fixed_edge);
  const FieldLayout& layout = model.layout();
  const Point3 here{4, 1, 1};
  const Point3 there{8, 6, 5};
  const Complex forth =
      solve(device, model, GivenSource(layout, 0, here), {.tolerance = 1e-11}).field[layout.index(2, there)];
  const Complex back =
      solve(device, model, GivenSource(layout, 2, there), {.tolerance = 1e-11}).field[layout.index(0, here)];
  EXPECT_LT(magnitude(forth - back), 3e-11 * magnitude(forth));
}

TEST_P(Solve, HeldEdgesDriveTheField) {
  TestSystem model({random_axis(5, mur, random), random_axis(5, mur, random), random_axis(7, mur, random)},
                   0.9);
  model.paint({2, 2, 1}, {2, 2, 6}, fixed_edge);
  const Index gap = model.layout().index(2, {2, 2, 3});
  HostField held(model.layout().size());
  held[gap] = {1, 2};
  const ReferenceMatrix reference(model.system);
  HostField exact = reference.solve(reference.times(held));
  for (Complex& value : exact) value = -value;
  exact[gap] = held[gap];
  for (const Preconditioner preconditioner : preconditioners) {
    const Solved solved =
        solve(device, model, GivenSource({}, held), {.preconditioner = preconditioner, .tolerance = 1e-10});
    EXPECT_LT(relative_difference(solved.field, exact), 4e-10);
  }
}

TEST_P(Solve, AWaveOnAGoodConductorScattersAsOnMetal) {
  const std::array axes{uniform_axis(12, mur), uniform_axis(12, mur), uniform_axis(12, mur)};
  TestSystem metal(axes, 0.4);
  metal.paint({3, 3, 3}, {9, 9, 9}, fixed_edge);
  const FieldLayout& layout = metal.layout();
  HostField minus_incident(layout.size());
  for (Index i = 0; i < layout.size(); ++i) {
    const Point3 site = layout.site_of(i);
    const bool on_body = layout.component_of(i) == 0 && site[0] < 12 && !metal.is_free(i);
    if (on_body) minus_incident[i] = -std::polar(1.0, -0.4 * site[2]);
  }
  const HostField expected =
      solve(device, metal, GivenSource({}, minus_incident), {.tolerance = 1e-10}).field;
  for (const Complex eps : {Complex{1, -1e9}, Complex{1, -1e15}}) {
    TestSystem copper(axes, 0.4);
    copper.paint({3, 3, 3}, {9, 9, 9}, copper.add_material(eps));
    HostField source = minus_incident;
    for (Complex& value : source) value *= -0.16 * (eps - 1);
    for (const Preconditioner preconditioner : preconditioners) {
      const Solved solved = solve(device, copper, GivenSource(source), {.preconditioner = preconditioner});
      EXPECT_TRUE(solved.report.converged()) << solved.notes << solved.report.explanation;
      EXPECT_LT(relative_difference(solved.field, expected), 3e-4) << solved.notes;
    }
  }
}

TEST_P(Solve, ChargesAreRightOnElectricallyTinyCells) {
  TestSystem model({uniform_axis(8, mur), uniform_axis(8, mur), uniform_axis(9, mur)}, 1e-4);
  model.paint({4, 4, 2}, {4, 4, 7}, fixed_edge);
  HostField held(model.layout().size());
  held[model.layout().index(2, {4, 4, 4})] = 1;
  const ReferenceMatrix reference(model.system);
  HostField exact = reference.solve(reference.times(held));
  for (std::size_t i = 0; i < exact.size(); ++i) exact[i] = held[i] - exact[i];
  for (const Preconditioner preconditioner : preconditioners) {
    const Solved solved = solve(device, model, GivenSource({}, held), {.preconditioner = preconditioner});
    EXPECT_TRUE(solved.report.converged()) << solved.notes << solved.report.explanation;
    EXPECT_LT(relative_difference(solved.field, exact), 2e-6) << solved.notes;
  }
}

TEST_P(Solve, KeepsAGoodGuessAndDropsABadOne) {
  TestSystem model({random_axis(5, mur, random), random_axis(5, mur, random), random_axis(5, mur, random)},
                   0.9);
  paint_bodies(model);
  const GivenSource source(model.random_field(random));
  const HostField exact = ReferenceMatrix(model.system).solve(source.values());
  FieldSolver solver(model.system, {.tolerance = 1e-9});
  Vector good = model.upload(device, exact);
  EXPECT_EQ(solver.solve(source, good).iterations, 0);
  Vector bad = model.upload(device, HostField(exact.size(), std::nan("")));
  EXPECT_TRUE(solver.solve(source, bad).converged());
  EXPECT_LT(relative_difference(bad.to_host(), exact), 2e-9);
}

TEST_P(Solve, GivesTheSameBitsEachTime) {
  TestSystem model({random_axis(9, pml, random), random_axis(9, pml, random), random_axis(9, mur, random)},
                   0.9);
  paint_bodies(model);
  const GivenSource source(model.random_field(random));
  EXPECT_EQ(solve(device, model, source, {}).field, solve(device, model, source, {}).field);
}

}  // namespace
}  // namespace oth::test
