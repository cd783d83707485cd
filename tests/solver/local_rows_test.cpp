#include <map>

#include "operators/curl_curl.hpp"
#include "solver/reduced.hpp"
#include "solver/term_plans.hpp"
#include "tests/reference/boundaries.hpp"
#include "tests/reference/reference_matrix.hpp"
#include "tests/support/device_test.hpp"
#include "tests/support/threaded_ranks.hpp"

namespace oth::test {
namespace {

using Place = std::array<double, 3>;

/// Fixes the edges within a body, whose coordinates count cells. If `cut`, the others that it meets get their
/// open shares; otherwise it is a staircase.
void paint_metal(TestSystem& model, const std::function<bool(const Place&)>& inside, bool cut) {
  const auto open_share = [&](const Point3& site, int first, int second) {
    constexpr int samples = 12;
    int open = 0;
    for (int n = 0; n < samples * samples; ++n) {
      Place at{1.0 * site[0], 1.0 * site[1], 1.0 * site[2]};
      at[first] += (n + 0.5) / (samples * samples);
      if (second != first) at[second] += (n % samples + 0.5) / samples;
      open += !inside(at);
    }
    return 1.0 * open / (samples * samples);
  };
  // Every rank has to add the same materials.
  const FieldLayout whole = model.system.grid.layout();
  std::map<Index, MaterialId> ids;
  for (Index i = 0; i < whole.size(); ++i) {
    const double share = open_share(whole.site_of(i), whole.component_of(i), whole.component_of(i));
    if (share <= (cut ? 0 : 0.5)) ids[i] = fixed_edge;
    if (cut && share > 0 && share < 1) ids[i] = model.add_material(1 / std::max(share, 0.01));
  }
  model.paint_edges([&](int c, const Point3& site) {
    const auto found = ids.find(whole.index(c, site));
    return found != ids.end() ? found->second : model.system.map->edges()[model.layout().index(c, site)];
  });
  if (!cut) return;
  model.paint_faces(
      [&](int c, const Point3& site) { return std::max(open_share(site, (c + 1) % 3, (c + 2) % 3), 0.01); });
}

std::function<bool(const Place&)> ball(const Place& centre, double radius) {
  return [=](const Place& at) {
    return std::hypot(at[0] - centre[0], at[1] - centre[1], at[2] - centre[2]) < radius;
  };
}

/// A slanted wire of so many rows, with an impedance like that of a line, times `size`.
Circuit slanted_wire(const Point3& from, int rows, double size, std::mt19937& random) {
  std::vector<Circuit::Tap> taps;
  std::vector<Complex> impedance(Index{rows} * rows);
  for (int row = 0; row < rows; ++row) {
    for (int n = 0; n < 6; ++n) {
      const double weight = std::uniform_real_distribution<double>(0.1, 0.6)(random);
      const Point3 site{from[0] + n / 3, from[1] + row % 2, from[2] + row * 7 / rows};
      taps.push_back({row, n % 3, site, weight, weight});
    }
    impedance[row * rows + row] = size * Complex{-1.7, -0.01};
    if (row > 0) impedance[row * rows + row - 1] = impedance[(row - 1) * rows + row] = size;
  }
  return {taps, impedance};
}

class LocalRowsOfB : public DeviceTest {
 protected:
  /// A cut ball, a magnetic body, a body of interfaces, copper, a port and a wire. Some cross the sides.
  static std::unique_ptr<TestSystem> everything(Ends sides, Ends z, const Ranks& ranks = {}) {
    std::mt19937 seeded{4};
    auto model = std::make_unique<TestSystem>(
        std::array{random_axis(7, sides, seeded), random_axis(6, sides, seeded), random_axis(10, z, seeded)},
        0.5, true, std::array<Complex, 3>{random_phase(seeded), random_phase(seeded), random_phase(seeded)},
        ranks);
    std::array<MaterialId, 3> mixed{};
    for (MaterialId& id : mixed) id = model->add_material(random_medium(seeded) + 1);
    const Point3 sites = model->system.grid.layout().box.extent();
    model->paint_edges([&](int c, const Point3& site) {
      const bool within = (site[2] + 3) % sites[2] < 4 && site[0] % 6 < 2 && site[1] % 5 < 2;
      return within ? mixed[(c + site[0] + site[2]) % 3] : 1;
    });
    model->paint({4, 0, 2}, {5, 3, 2}, model->add_material({1, -1e4}));
    model->paint({5, 4, 4}, {5, 4, 6}, model->add_material(0, true));
    paint_metal(*model, ball({3.2, 2.9, 4.6}, 1.9), true);
    std::vector<Complex>& faces = model->system.table.inverse_permeability;
    const FieldLayout whole = model->system.grid.layout();
    for (Index i = 0; i < whole.size(); ++i) {
      const Point3 site = whole.site_of(i);
      if (site[0] >= 5 && site[1] >= 4 && site[2] >= 7 && site[2] <= 9) faces[1 + i] = 1 / Complex{3, -1};
    }
    std::vector<Interface>& interfaces = model->system.table.interfaces;
    interfaces.resize(model->system.table.permittivity.size());
    for (MaterialId id = fixed_edge + 1; id < mixed[0]; ++id)
      interfaces[id].mean_inverse = 1 / model->system.table.permittivity[id];
    interfaces[mixed[0]] = {{0.6, 0, 0.8}, {0.7, 0.02}};
    interfaces[mixed[1]] = {{-0.48, 0.6, -0.64}, 0.6};
    const Complex phase = model->system.grid.axes[0].phase;
    model->system.circuits.push_back(
        Circuit({{0, 2, {5, 4, 4}, conj(phase), phase}, {0, 2, {5, 4, 5}, 0.8, 0.8}}, {{0, -0.4}}));
    model->system.circuits.push_back(slanted_wire({2, 3, 1}, 5, 3, seeded));
    return model;
  }

  static HostField slab_of(const TestSystem& model, const HostField& whole) {
    const auto first = whole.begin() + model.system.grid.layout().index(0, model.layout().box.low);
    return {first, first + model.layout().size()};
  }

  void on_ranks(int count, const std::function<void(const Device&)>& work) const {
    ThreadedRanks::run(count, [&](const Ranks& ranks) {
      work((device.is_gpu() ? Device::gpu() : Device::cpu()).among(ranks));
    });
  }

  /// The forms with a slab come last, and only on one rank.
  static std::vector<ReducedForm> every_form(const Structure& structure, SweepMemory& memory) {
    const Device& own = structure.device();
    const Costs costs{own.rates(), own.is_gpu(), structure.system.grid.layout().box, own.ranks().count()};
    const auto local = [&](const LocalForm& form) { return local_plan(structure, costs, form); };
    const auto dense = [&](const BlockForm& form) {
      return dense_plan(structure, costs, std::make_shared<BlockRows>(structure, form)).value();
    };
    const auto slab = [&](const Box& nodes) {
      return slab_plan(structure, costs, {{nodes, {3, 3, 3}}}, 1, memory);
    };
    std::vector<ReducedForm> forms{{{local({})}},
                                   {{local({role::wire, true}), dense({role::wire, {}})}},
                                   {{local({role::exposed}), dense({role::exposed, {}})}, role::exposed}};
    if (own.ranks().several()) return forms;
    const Box& sheets = structure.sheet_nodes;
    forms.push_back({{local({role::wire, false, true}), dense({role::wire, sheets}), slab(sheets)}});
    forms.push_back({{slab(structure.nodes)}});
    return forms;
  }

  Index iterations_of(const TestSystem& model,
                      const std::function<ReducedForm(const Structure&, const Costs&)>& form) {
    const ModalBasis basis(device, model.system.grid, make_plane_modes(model.system.grid));
    const auto structure = std::make_shared<const Structure>(device, model.system, find_layers(model.system));
    HostField b(model.layout().size());
    b[model.layout().index(0, {2, 3, 2})] = 1;
    Vector r = model.upload(device, b);
    Vector u = r.like();
    CurrentHistory history;
    const Costs costs{device.rates(), device.is_gpu(), model.layout().box};
    return make_reduced_corrector(structure, basis, form(*structure, costs), history)
        ->correct(Method::cocg, u, r, {1e-8, 1000}, {})
        .iterations;
  }

  std::mt19937 random{14};
};
OTH_ON_EACH_DEVICE(LocalRowsOfB);

TEST_P(LocalRowsOfB, BothProductsAndTheirTransposesMatchTheReference) {
  for (const Ends& ends : {mur, periodic}) {
    const auto whole = everything(ends, ends);
    const ReferenceMatrix reference(whole->system);
    const HostField u = whole->random_field(random);
    const std::array expected{reference.times(u), reference.transposed_times(u)};
    for (const int ranks : {1, 3}) {
      on_ranks(ranks, [&](const Device& own) {
        const auto model = everything(ends, ends, own.ranks());
        for (const auto make : {make_matrix_free_operator, make_stored_operator}) {
          const auto matrix = make(own, model->system);
          for (const bool transposed : {false, true}) {
            Vector out = model->system.map->slabs().allocate(own);
            (transposed ? matrix->transposed() : *matrix).apply(model->upload(own, slab_of(*model, u)), out);
            EXPECT_LT(relative_difference(own.ranks().concatenate(out.to_host()), expected[transposed]),
                      1e-13);
          }
        }
      });
    }
  }
}

TEST_P(LocalRowsOfB, EveryFormGivesTheFieldAndItsResidualOnAnyRanks) {
  for (const Ends& sides : {mur, periodic}) {
    const auto whole = everything(sides, mur);
    const ReferenceMatrix reference(whole->system);
    const HostField b = whole->random_field(random);
    const HostField exact = reference.solve(b);
    std::vector<Index> alone;
    for (const int ranks : {1, 4}) {
      on_ranks(ranks, [&](const Device& own) {
        const auto model = everything(sides, mur, own.ranks());
        const System& system = model->system;
        const ModalBasis basis(own, system.grid, make_plane_modes(system.grid, own.ranks()));
        const auto structure = std::make_shared<const Structure>(own, system, find_layers(system));
        SweepMemory memory;
        for (std::size_t n = 0; const ReducedForm& form : every_form(*structure, memory)) {
          SCOPED_TRACE(testing::Message() << "form " << n << " on " << ranks << " ranks");
          Vector r = model->upload(own, slab_of(*model, b));
          Vector u = r.like();
          const double scale = norm(r);
          const KrylovResult result =
              make_reduced_corrector(structure, basis, form, memory.currents)
                  ->correct(sides == mur ? Method::cocg : Method::bicg, u, r, {1e-7 * scale, 500}, {});
          EXPECT_EQ(result.status, SolveStatus::converged);
          const HostField field = own.ranks().concatenate(u.to_host());
          EXPECT_LT(relative_difference(field, exact), 1e-6);
          EXPECT_NEAR(relative_difference(reference.times(field), b), result.residual / scale, 1e-9);
          if (ranks == 1) alone.push_back(result.iterations);
          EXPECT_NEAR(result.iterations, alone[n], 0.2 * alone[n]);
          ++n;
        }
      });
    }
    // The slab covers this whole grid, and errs only by its loss.
    EXPECT_LE(alone.back(), 3);
  }
}

TEST_P(LocalRowsOfB, CutMetalTakesHardlyMoreIterationsThanItsStaircase) {
  for (const double wavenumber : {0.3, 0.002}) {
    std::array<std::array<Index, 3>, 2> counts{};
    for (const bool cut : {false, true}) {
      TestSystem model({uniform_axis(12, pml), uniform_axis(12, pml), uniform_axis(12, pml)}, wavenumber,
                       cut);
      paint_metal(model, ball({9.1, 8.8, 9.3}, 3.4), cut);
      SweepMemory memory;
      counts[cut][0] = iterations_of(model, [](const Structure& structure, const Costs& costs) {
        return ReducedForm{{local_plan(structure, costs, {})}};
      });
      counts[cut][1] = iterations_of(model, [&](const Structure& structure, const Costs& costs) {
        return ReducedForm{
            {slab_plan(structure, costs, slab_form(structure, structure.nodes, 3), 1, memory)}};
      });
      counts[cut][2] = iterations_of(model, [](const Structure& structure, const Costs& costs) {
        const auto rows = std::make_shared<BlockRows>(structure, BlockForm{role::exposed, {}});
        return ReducedForm{
            {local_plan(structure, costs, {role::exposed}), *dense_plan(structure, costs, rows)},
            role::exposed};
      });
    }
    EXPECT_LE(counts[1][0], 1.2 * counts[0][0]);
    EXPECT_LE(counts[1][1], counts[0][1] + 2);
    EXPECT_LE(counts[1][2], 2);
  }
}

TEST_P(LocalRowsOfB, AWireOfTinyImpedanceGetsItsFieldAndItsCurrents) {
  for (const int rows : {7, SlabCircuits::most_responses + 6}) {
    TestSystem model({uniform_axis(8, mur), uniform_axis(8, mur), uniform_axis(11, mur)}, 0.4);
    model.paint({5, 2, 3}, {7, 6, 6}, model.add_material(3));
    model.paint({1, 1, 2}, {4, 5, 2}, fixed_edge);
    const Circuit& wire = model.system.circuits.emplace_back(slanted_wire({2, 3, 2}, rows, 1e-6, random));
    // Of a voltage in the middle row.
    const auto currents_of = [&](const HostField& field) {
      HostField voltages(rows);
      voltages[rows / 2] = 1;
      for (const Circuit::Tap& tap : wire.taps)
        voltages[tap.row] -= tap.right * field[model.layout().index(tap.component, tap.site)];
      HostField currents(rows);
      for (int i = 0; i < rows * rows; ++i) currents[i / rows] += wire.admittance[i] * voltages[i % rows];
      return currents;
    };
    HostField b(model.layout().size());
    const HostField driven = currents_of(b);
    for (const Circuit::Tap& tap : wire.taps)
      b[model.layout().index(tap.component, tap.site)] += tap.left * driven[tap.row];
    const HostField exact = ReferenceMatrix(model.system).solve(b);
    for (const Preconditioner preconditioner :
         {Preconditioner::layered, Preconditioner::reduced, Preconditioner::slab}) {
      if (preconditioner == Preconditioner::layered && rows > 7) continue;
      const Solved solved = solve(device, model, GivenSource(b), {.preconditioner = preconditioner});
      SCOPED_TRACE(solved.notes + solved.report.explanation);
      EXPECT_TRUE(solved.report.converged());
      EXPECT_LT(relative_difference(solved.field, exact), 1e-4);
      EXPECT_LT(relative_difference(currents_of(solved.field), currents_of(exact)), 5e-4);
    }
  }
}

}  // namespace
}  // namespace oth::test
