#include "solver/reduced.hpp"

#include "solver/term_plans.hpp"
#include "tests/reference/boundaries.hpp"
#include "tests/reference/reference_matrix.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class Reduced : public DeviceTest {
 protected:
  std::array<AxisMesh, 3> grounded(Ends sides) {
    return {random_axis(9, sides, random), random_axis(7, sides, random),
            random_axis(7, {Boundary::pec, Boundary::pml}, random)};
  }

  /// A copper-and-metal line on a substrate, with a via and a port.
  static void paint_circuit(TestSystem& model) {
    model.paint({0, 0, 0}, {99, 99, 2}, model.add_material({3.5, -0.02}));
    model.paint({0, 4, 2}, {5, 6, 2}, fixed_edge);
    model.paint({5, 4, 2}, {8, 6, 2}, model.add_material({1, -1e6}));
    model.paint({8, 5, 0}, {8, 5, 2}, fixed_edge);
    model.paint({4, 5, 0}, {4, 5, 2}, model.add_material({3.5, -20}, true));
  }

  std::mt19937 random{10};
};
OTH_ON_EACH_DEVICE(Reduced);

TEST_P(Reduced, ALayeredModelNeedsNoIteration) {
  TestSystem model(grounded(pml), 0.6);
  model.paint({0, 0, 0}, {99, 99, 2}, model.add_material(4));
  const SolveReport report = solve(device, model, GivenSource(model.layout(), 0, {6, 6, 4}), {}).report;
  EXPECT_TRUE(report.converged());
  EXPECT_EQ(report.iterations, 0);
}

TEST_P(Reduced, APlanarCircuitSolvesInOneStep) {
  for (const Ends& sides : {pml, periodic}) {
    TestSystem model(grounded(sides), 0.6, false, {random_phase(random), random_phase(random), 1});
    paint_circuit(model);
    const Solved solved = solve(device, model, GivenSource(model.layout(), 2, {4, 5, 0}), {});
    EXPECT_TRUE(solved.report.converged());
    EXPECT_EQ(solved.report.iterations, 1) << solved.notes;
  }
}

TEST_P(Reduced, EverySetOfTermsGivesTheFieldAndItsResidual) {
  for (const Ends& sides : {mur, periodic}) {
    TestSystem model(grounded(sides), 0.6, false, {random_phase(random), 1, 1});
    model.paint({0, 0, 0}, {99, 99, 2}, model.add_material(2));
    model.paint({2, 2, 1}, {6, 5, 4}, model.add_material({6, -1}));
    model.paint({5, 0, 3}, {8, 3, 6}, fixed_edge);
    model.paint({2, 6, 0}, {2, 6, 5}, fixed_edge);
    model.paint({2, 6, 0}, {2, 6, 1}, model.add_material({2, -10}, true));
    const ReferenceMatrix reference(model.system);
    const HostField b = model.random_field(random);
    const HostField exact = reference.solve(b);
    const ModalBasis basis(device, model.system.grid, make_plane_modes(model.system.grid));
    const auto structure = std::make_shared<const Structure>(device, model.system, find_layers(model.system));
    EXPECT_EQ(structure->counts.wire, 5);
    EXPECT_LT(structure->counts.exposed, structure->counts.conductor);
    EXPECT_EQ(structure->commonest_permittivity, Complex(6, -1));
    const Costs costs{device.rates(), device.is_gpu(), model.layout().box};
    SweepMemory memory;
    std::vector<ReducedForm> forms;
    for (const bool second_medium : {false, true}) {
      const auto local = [&](Role taken) { return local_plan(*structure, costs, {taken, second_medium}); };
      const auto dense = [&](Role bit, const Box& except = {}) {
        return dense_plan(*structure, costs, std::make_shared<BlockRows>(*structure, BlockForm{bit, except}))
            .value();
      };
      const Box sheets = structure->sheet_nodes;
      forms.push_back({{local(0)}});
      forms.push_back({{local(role::wire), dense(role::wire)}});
      forms.push_back({{local(role::exposed), dense(role::exposed)}, role::exposed});
      forms.push_back({{local(role::wire), dense(role::wire, sheets),
                        slab_plan(*structure, costs, {{sheets, {2, 2, 2}}}, 1, memory)}});
    }
    for (const Precision precision : {Precision::full, Precision::single})
      forms.push_back(
          {{slab_plan(*structure, costs, {{structure->nodes, {1, 2, 1}}, precision}, 1, memory)}});
    for (const ReducedForm& form : forms) {
      Vector u = model.layout().allocate(device);
      Vector r = model.upload(device, b);
      const double scale = norm(r);
      const KrylovResult result =
          make_reduced_corrector(structure, basis, form, memory.currents)
              ->correct(sides == mur ? Method::cocg : Method::bicg, u, r, {1e-8 * scale, 2000}, {});
      EXPECT_EQ(result.status, SolveStatus::converged);
      EXPECT_LT(relative_difference(u.to_host(), exact), 4e-8);
      EXPECT_NEAR(relative_difference(reference.times(u.to_host()), b), result.residual / scale, 1e-14);
    }
  }
}

TEST_P(Reduced, CoversMagneticLayersAndBodies) {
  for (const bool body : {false, true}) {
    TestSystem model(grounded(mur), 0.6, true);
    paint_circuit(model);
    model.paint_faces(
        [&](int, const Point3& site) { return site[2] < 2 && (!body || site[0] == 4) ? 2 : 1; });
    const GivenSource source(model.layout(), 2, {4, 5, 0});
    const Solved solved =
        solve(device, model, source, {.preconditioner = Preconditioner::reduced, .tolerance = 1e-10});
    EXPECT_EQ(solved.report.preconditioner, Preconditioner::reduced);
    EXPECT_LT(relative_difference(solved.field, ReferenceMatrix(model.system).solve(source.values())), 1e-9);
  }
}

}  // namespace
}  // namespace oth::test
