#include "blas/shared_inverse.hpp"
#include "operators/curl_curl.hpp"
#include "solver/reduced.hpp"
#include "solver/term_plans.hpp"
#include "tests/reference/boundaries.hpp"
#include "tests/reference/reference_matrix.hpp"
#include "tests/support/device_test.hpp"
#include "tests/support/threaded_ranks.hpp"

namespace oth::test {
namespace {

/// Makes the same model each time, on any ranks.
using Recipe = std::function<std::unique_ptr<TestSystem>(const Ranks&)>;

class OnSlabs : public DeviceTest {
 protected:
  /// `work` gets each rank's device and slab of the model.
  void on_ranks(int count, const Recipe& recipe,
                const std::function<void(const Device&, TestSystem&)>& work) {
    ThreadedRanks::run(count, [&](const Ranks& ranks) {
      work((device.is_gpu() ? Device::gpu() : Device::cpu()).among(ranks), *recipe(ranks));
    });
  }

  static HostField slab_of(const TestSystem& model, const HostField& whole) {
    const auto first = whole.begin() + model.system.grid.layout().index(0, model.layout().box.low);
    return {first, first + model.layout().size()};
  }

  /// A substrate, a dielectric, solid metal, a wire with its port, and copper. Eleven planes or more.
  static Recipe bodies(Ends sides, Ends z, bool magnetic = false) {
    return [=](const Ranks& ranks) {
      std::mt19937 seeded{3};
      auto model = std::make_unique<TestSystem>(
          std::array{random_axis(5, sides, seeded), random_axis(4, sides, seeded),
                     random_axis(11, z, seeded)},
          0.7, magnetic, std::array<Complex, 3>{random_phase(seeded), 1, random_phase(seeded)}, ranks);
      model->paint({0, 0, 0}, {99, 99, 3}, model->add_material({2, -0.3}));
      model->paint({1, 1, 2}, {3, 3, 8}, model->add_material({5, -1}));
      model->paint({2, 1, 4}, {4, 3, 7}, fixed_edge);
      model->paint({1, 4, 1}, {1, 4, 9}, fixed_edge);
      model->paint({1, 4, 5}, {1, 4, 6}, model->add_material({1, -8}, true));
      model->paint({2, 1, 9}, {4, 2, 9}, model->add_material({1, -1e5}));
      if (magnetic) {
        model->paint_faces(
            [](int, const Point3& site) { return site[0] == 2 ? Complex{2.0 + site[2] % 2, -1} : 1; });
      }
      return model;
    };
  }

  /// Against sparse LU, and against the iteration count of one rank.
  void expect_same_solve(const Recipe& recipe, const SolverOptions& options, int ranks) {
    const auto whole = recipe({});
    const HostField b = whole->random_field(random);
    const HostField exact = ReferenceMatrix(whole->system).solve(b);
    const Solved alone = solve(device, *whole, GivenSource(b), options);
    on_ranks(ranks, recipe, [&](const Device& own, const TestSystem& model) {
      const Solved solved = solve(own, model, GivenSource(slab_of(model, b)), options);
      SCOPED_TRACE(testing::Message() << ranks << " ranks: " << solved.notes << solved.report.explanation);
      EXPECT_TRUE(solved.report.converged());
      EXPECT_LT(relative_difference(solved.field, exact), 6e-8);
      EXPECT_EQ(solved.report.preconditioner, alone.report.preconditioner);
      EXPECT_NEAR(solved.report.iterations, alone.report.iterations, 0.1 * alone.report.iterations);
    });
  }

  std::mt19937 random{12};
};
OTH_ON_EACH_DEVICE(OnSlabs);

TEST_P(OnSlabs, BothProductsAndTheirSumsEqualThoseOfTheAssembledMatrix) {
  for (const Ends& z : {mur, periodic}) {
    const Recipe recipe = bodies(periodic, z, true);
    const auto whole = recipe({});
    const HostField u = whole->random_field(random);
    const HostField expected = ReferenceMatrix(whole->system).times(u);
    Complex dot;
    for (std::size_t i = 0; i < u.size(); ++i) dot += u[i] * expected[i];
    for (const int ranks : {2, 3, 5}) {
      on_ranks(ranks, recipe, [&](const Device& own, const TestSystem& model) {
        for (const auto make : {make_matrix_free_operator, make_stored_operator}) {
          const Vector in = model.upload(own, slab_of(model, u));
          Vector out = in.like();
          Buffer<DotAndNorm> sum(own, 1);
          make(own, model.system)->apply_and_project(in, out, Projection::dotu(in, sum.data()));
          EXPECT_LT(relative_difference(own.ranks().concatenate(out.to_host()), expected), 2e-15);
          EXPECT_LT(magnitude(sum.read().dot() - dot), 2e-14 * magnitude(dot));
        }
      });
    }
  }
}

TEST_P(OnSlabs, TheLayeredInverseUndoesTheOperatorAcrossJoinsAndMetalPlanes) {
  int ranks = 1;
  for (const Ends& z : two_ended_axes()) {
    const Recipe layers = [&](const Ranks& all) {
      std::mt19937 seeded{5};
      auto model = std::make_unique<TestSystem>(
          std::array{random_axis(3, pml, seeded), random_axis(3, periodic, seeded),
                     random_axis(12, z, seeded)},
          0.8, false, std::array<Complex, 3>{1, random_phase(seeded), 1}, all);
      model->paint({0, 0, 2}, {99, 99, 6}, model->add_material({4, -0.5}));
      model->paint({0, 0, 4 + all.count()}, {99, 99, 4 + all.count()}, fixed_edge);
      return model;
    };
    ranks = ranks % 5 + 2;
    on_ranks(ranks, layers, [&](const Device& own, const TestSystem& model) {
      std::mt19937 seeded(own.ranks().rank());
      const HostField u = model.random_field(seeded);
      const Slabs& slabs = model.system.map->slabs();
      Vector field = slabs.allocate(own);
      make_matrix_free_operator(own, model.system)->apply(model.upload(own, u), field);
      const ModalBasis basis(own, model.system.grid, make_plane_modes(model.system.grid, own.ranks()));
      LayeredInverse(basis, find_layers(model.system), 0.8, slabs)
          .apply({field.data(), model.layout(), slabs.whole()},
                 {field.data(), model.layout(), slabs.whole()});
      EXPECT_LT(relative_difference(field.to_host(), u), 6e-14);
    });
  }
}

TEST_P(OnSlabs, EveryPreconditionerKeepsItsFieldAndItsIterations) {
  int turn = 0;
  for (const Preconditioner preconditioner :
       {Preconditioner::none, Preconditioner::layered, Preconditioner::reduced}) {
    for (const int ranks : {2, 3, 4}) {
      const OperatorMode mode = ++turn % 2 == 0 ? OperatorMode::matrix_free : OperatorMode::stored_matrix;
      const Recipe recipe = bodies(ranks == 3 ? periodic : mur, ranks == 4 ? pml : mur, turn == 4);
      expect_same_solve(recipe, {mode, Method::automatic, preconditioner, 1e-8}, ranks);
    }
  }
  expect_same_solve(bodies(mur, periodic), {.tolerance = 1e-8}, 3);
}

TEST_P(OnSlabs, EverySetOfReducedTermsGivesTheFieldAndItsResidual) {
  const Recipe recipe = bodies(mur, mur);
  const auto whole = recipe({});
  const ReferenceMatrix reference(whole->system);
  const HostField b = whole->random_field(random);
  on_ranks(4, recipe, [&](const Device& own, const TestSystem& model) {
    const ModalBasis basis(own, model.system.grid, make_plane_modes(model.system.grid, own.ranks()));
    const auto structure = std::make_shared<const Structure>(own, model.system, find_layers(model.system));
    const Costs costs{own.rates(), own.is_gpu(), model.system.grid.layout().box, 4};
    CurrentHistory history;
    for (const LocalForm& local : {LocalForm{0, true}, {role::wire, false}, {role::exposed, true}}) {
      ReducedForm form{{local_plan(*structure, costs, local)},
                       local.taken == role::exposed ? role::exposed : role::conductor};
      if (local.taken != 0) {
        const auto rows = std::make_shared<BlockRows>(*structure, BlockForm{local.taken, {}});
        form.terms.push_back(dense_plan(*structure, costs, rows).value());
      }
      Vector r = model.upload(own, slab_of(model, b));
      Vector u = r.like();
      const double scale = norm(r);
      const KrylovResult result = make_reduced_corrector(structure, basis, form, history)
                                      ->correct(Method::cocg, u, r, {1e-7 * scale, 2000}, {});
      EXPECT_EQ(result.status, SolveStatus::converged);
      const HostField field = own.ranks().concatenate(u.to_host());
      EXPECT_NEAR(relative_difference(reference.times(field), b), result.residual / scale, 1e-14);
    }
  });
}

TEST_P(OnSlabs, ASheetWithFewerPlanesThanRanksStillSolvesInOneStep) {
  const Recipe sheet = [](const Ranks& ranks) {
    auto model = std::make_unique<TestSystem>(
        std::array{uniform_axis(9, mur), uniform_axis(8, mur), uniform_axis(10, mur)}, 0.6, false,
        std::array<Complex, 3>{1, 1, 1}, ranks);
    model->paint({1, 1, 7}, {8, 7, 7}, fixed_edge);
    return model;
  };
  expect_same_solve(sheet, {}, 2);
  expect_same_solve(sheet, {}, 5);
}

TEST_P(OnSlabs, ARequestToStopOnOneRankStopsAll) {
  const Recipe recipe = bodies(mur, mur);
  const HostField b = recipe({})->random_field(random);
  on_ranks(3, recipe, [&](const Device& own, const TestSystem& model) {
    Vector u = model.system.map->slabs().allocate(own);
    const SolveObserver observer{[&](const Progress&) { return own.ranks().rank() != 1; }};
    EXPECT_EQ(FieldSolver(model.system, {}).solve(GivenSource(slab_of(model, b)), u, observer).status,
              SolveStatus::stopped);
  });
}

TEST_P(OnSlabs, ASharedInversePivotsAndReportsASingularMatrixEverywhere) {
  for (const Index order : {2, 131}) {
    HostField matrix = random_values(order * order, random);
    for (Index i = 0; i < order; ++i) matrix[i * order + i] = 0;
    const HostField x = random_values(order, random);
    HostField b(order);
    for (Index i = 0; i < order * order; ++i) b[i / order] += matrix[i] * x[i % order];
    on_ranks(3, bodies(mur, mur), [&](const Device& own, const TestSystem&) {
      const IndexRange rows = even_shares({0, order}, 3)[own.ranks().rank()];
      const std::span<const Complex> share(matrix.data() + rows.first * order, rows.size() * order);
      Vector solved(own, b);
      SharedInverse(Vector(own, share), order).solve(solved);
      EXPECT_LT(relative_difference(solved.to_host(), x), 4e-13);
      Vector singular(own, share);
      if (rows.last == order) singular.zero();
      EXPECT_THROW(SharedInverse(std::move(singular), order), SingularMatrix);
    });
  }
}

}  // namespace
}  // namespace oth::test
