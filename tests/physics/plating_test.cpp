// Layers of metal that are far thinner than the cells, however they are drawn.
#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "physics/wave_port.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

using Platings = PhysicsTest;
OTH_ON_EACH_DEVICE(Platings);

struct Coat {
  std::string name;
  double sigma = 0;
  double mu = 1;
  double millimetres = 0;
};

/// From the outside in.
const std::vector<Coat> nickel_and_gold{
    {"gold", 4.1e7, 1, 1e-4}, {"nickel", 1.4e7, 10, 2e-3}, {"copper", 5.8e7, 1, 1}};

const std::string coat_materials =
    "materials: {gold: {sigma: 4.1e7}, nickel: {sigma: 1.4e7, mu: 10}, copper: {sigma: 5.8e7}}\n";

/// By layer: the power that it takes from a surface current of 1 A/m, times two. The last is opaque.
std::vector<double> resistances_of(const std::vector<Coat>& coats, double hz) {
  std::vector<double> inflows(coats.size() + 1);
  Phasor e, h = 1;
  for (auto n = std::ssize(coats) - 1; n >= 0; --n) {
    const Phasor own =
        std::sqrt(Phasor(0, deck::angular_frequency(hz) * deck::mu0 * coats[n].mu / coats[n].sigma));
    const Phasor across = own * coats[n].sigma * coats[n].millimetres * 1e-3;
    std::tie(e, h) = n + 1 == std::ssize(coats)
                         ? std::pair(own, h)
                         : std::pair(e * std::cosh(across) + own * h * std::sinh(across),
                                     h * std::cosh(across) + e / own * std::sinh(across));
    inflows[n] = (e * std::conj(h)).real();
  }
  for (std::size_t n = 0; n < coats.size(); ++n) inflows[n] = (inflows[n] - inflows[n + 1]) / std::norm(h);
  inflows.pop_back();
  return inflows;
}

std::string slab_of(const std::string& material, double bottom, double top) {
  return fmt::format("  - {{name: {0}, material: {0}, box: {{from: [-1, -1, {1}], to: [5, 2, {2}]}}}}\n",
                     material, bottom, top);
}

/// A line of 4 by 1 mm between the bodies' top, at z = 0, and a perfect roof 1 mm over it.
std::string plated_floor(double hz, const std::string& bodies) {
  return fmt::format(R"(units: mm
frequency: {}
boundary: {{y: pmc, z: pec}}
mesh: {{region: {{from: [0, 0, -1.5], to: [4, 1, 1]}}}}
ports:
  - {{type: wave, from: [0, 0, 0], to: [0, 1, 1], direction: +x}}
  - {{type: wave, from: [4, 0, 0], to: [4, 1, 1], direction: -x}}
{}geometry:
{})",
                     hz, coat_materials, bodies);
}

TEST_P(Platings, EachLayerHasItsOwnLossWhetherStackedNestedOrCutOut) {
  const std::array<std::string, 4> drawings{
      slab_of("copper", -1, -0.0021) + slab_of("nickel", -0.0021, -0.0001) + slab_of("gold", -0.0001, 0),
      slab_of("gold", -0.0001, 0) + slab_of("nickel", -0.0021, -0.0001) + slab_of("copper", -0.037, -0.0021),
      slab_of("gold", -1, 0) + slab_of("nickel", -1, -0.0001) + slab_of("copper", -1, -0.0021),
      slab_of("copper", -1, 0.5) + slab_of("nickel", -0.0021, 0.5) + slab_of("gold", -0.0001, 0.5) +
          slab_of("vacuum", 0, 1)};
  for (const double hz : {1e9, 28e9}) {
    const std::vector<double> ohms = resistances_of(nickel_and_gold, hz);
    const double all = ohms[0] + ohms[1] + ohms[2];
    for (const std::string& bodies : drawings) {
      const FrequencyResults results = solve(plated_floor(hz, bodies));
      for (std::size_t n = 0; n < ohms.size(); ++n) {
        const double found = heat_in(results, nickel_and_gold[n].name) * deck::eta0 / 4;
        EXPECT_NEAR(figure("layer", (found - ohms[n]) / all), 0, 0.01) << hz << " " << n << "\n" << bodies;
      }
      const double decay = -results.modes[0].index.imag() * model::vacuum_wavenumber(hz);
      EXPECT_NEAR(figure("mode", decay * 2 * deck::eta0 * 1e-3 / all), 1, 0.01) << hz << "\n" << bodies;
    }
  }
}

/// A microstrip of 0.35 mm on 0.2 mm of laminate. Each layer of its trace is a material and a thickness, from
/// the bottom up.
std::string layered_trace(double hz, const std::vector<std::pair<std::string, double>>& layers) {
  std::string bodies;
  double z = 0.2;
  for (const auto& [material, thickness] : layers) {
    bodies += fmt::format(
        "  - {{name: trace, material: {}, box: {{from: [-1, -0.175, {}], to: [11, 0.175, {}]}}}}\n", material,
        z, z + thickness);
    z += thickness;
  }
  return fmt::format(R"(units: mm
frequency: {}
boundary: {{y: pec, z: pec}}
mesh: {{region: {{from: [0, -2, 0], to: [10, 2, 2]}}}}
materials: {{laminate: {{eps: 4.3}}, copper: {{sigma: 5.8e7}}, titanium: {{sigma: 2e6}}}}
ports:
  - {{type: wave, from: [0, -2, 0], to: [0, 2, 2], direction: +x}}
  - {{type: wave, from: [10, -2, 0], to: [10, 2, 2], direction: -x}}
geometry:
  - {{material: laminate, layer: {{z: [0, 0.2]}}}}
{})",
                     hz, bodies);
}

// It is 1/35 of a skin depth thick, and raises the surface resistance by 0.1%.
TEST_P(Platings, AnAdhesionLayerLeavesATraceItsImpedanceAndLoss) {
  const FrequencyResults bare = solve(layered_trace(10e9, {{"copper", 0.0351}}));
  const FrequencyResults plated = solve(layered_trace(10e9, {{"titanium", 1e-4}, {"copper", 0.035}}));
  EXPECT_NEAR(plated.modes[0].impedance.real() / bare.modes[0].impedance.real(), 1, 0.002);
  EXPECT_NEAR(figure("adhesion layer", heat_in(plated, "trace") / heat_in(bare, "trace")), 1, 0.01);
}

// The foil stands across a line, so the field passes through it.
TEST_P(Platings, TwoThinLayersPassAndAbsorbAsTheirLinesDo) {
  for (const double hz : {1e8, 1e9, 1e10}) {
    const FrequencyResults results =
        solve(fmt::format(R"(units: mm
frequency: {}
mesh: {{x: &a {{lines: [0, 1], cells: 2}}, y: *a, z: {{lines: [-4, 4], cells: 16}}}}
boundary: {{x: pec, y: pmc}}
materials: {{gold: {{sigma: 4.1e7}}, nickel: {{sigma: 1.4e7}}}}
ports:
  - {{type: wave, from: [0, 0, 3], to: [1, 1, 3], direction: -z}}
  - {{type: wave, from: [0, 0, -3], to: [1, 1, -3], direction: +z}}
geometry:
{}{})",
                          hz, slab_of("nickel", -0.003, 0), slab_of("gold", 0, 0.001)));
    Phasor e = deck::eta0, h = 1;
    for (const auto& [sigma, metres] : {std::pair{1.4e7, 3e-6}, {4.1e7, 1e-6}}) {
      const Phasor own = std::sqrt(Phasor(0, deck::angular_frequency(hz) * deck::mu0 / sigma)),
                   across = own * sigma * metres;
      std::tie(e, h) = std::pair(e * std::cosh(across) + own * h * std::sinh(across),
                                 h * std::cosh(across) + e / own * std::sinh(across));
    }
    const Phasor incident = (e + deck::eta0 * h) / 2.0;
    const double heat = ((e * std::conj(h)).real() - deck::eta0) * deck::eta0 / std::norm(incident);
    EXPECT_NEAR(figure("passed", std::abs(results.s[1][0] * incident) / deck::eta0), 1, 0.01) << hz;
    EXPECT_NEAR(figure("absorbed", (heat_in(results, "gold") + heat_in(results, "nickel")) / heat), 1, 0.01)
        << hz;
  }
}

// The metal is opaque, but the silicon before it is two skin depths thick, and a volume.
TEST_P(Platings, MetalOnTheBackOfAWaferIsNoPlating) {
  const double hz = 10e9, omega = deck::angular_frequency(hz);
  const FrequencyResults results = solve(R"(units: mm
frequency: 10 GHz
mesh: {x: &a {lines: [0, 1], cells: 2}, y: *a, z: {lines: [-1, 0, 0.3, 3], cells: [4, 12, 12]}}
boundary: {x: periodic, y: periodic}
materials: {silicon: {sigma: 1000}, aluminium: {sigma: 3.7e7}}
geometry:
  - {material: silicon, box: {from: [0, 0, 0], to: [1, 1, 0.3]}}
  - {material: aluminium, box: {from: [0, 0, -0.005], to: [1, 1, 0]}}
plane_wave: {from: {theta: 0, phi: 0}}
)");
  const Phasor own = std::sqrt(Phasor(0, omega * deck::mu0 / 1000)),
               input = own * std::tanh(own * 1000.0 * 0.3e-3);
  const double absorbed = 1 - std::norm((input - deck::eta0) / (input + deck::eta0));
  EXPECT_NEAR(figure("wafer", (1 - results.solves[0].reflectance.value()) / absorbed), 1, 0.03);
}

TEST(PlatedPlate, KeepsAFilmThatSpansItsHoles) {
  const auto parts_of = [](const std::string& plate) {
    const deck::Description deck = deck::parse_deck(R"(units: mm
frequency: 10 GHz
materials: {copper: {sigma: 5.8e7}, film: {sigma: 1e6, thickness: 20 nm}}
plane_wave: {from: {theta: 0, phi: 0}}
geometry:
  - {material: film, box: {from: [0, 0, 0], to: [9, 9, 0]}}
)" + plate);
    return std::ranges::count_if(model::united_parts(deck).list,
                                 [](const model::Part& part) { return part.solid->is_sheet(); });
  };
  const std::string plate = "  - {material: copper, box: {from: [0, 0, -0.035], to: [9, 9, 0]}}\n";
  EXPECT_EQ(parts_of(plate), 0);
  EXPECT_EQ(parts_of(plate + "  - {material: vacuum, box: {from: [1, 1, -1], to: [3, 3, 0]}}\n"), 1);
  EXPECT_EQ(parts_of(R"(  - material: copper
    prism: {axis: z, range: [-0.035, 0], polygon: [[0, 0], [9, 0], [9, 9], [0, 9]], holes: [[[1, 1], [3, 1], [2, 3]]]}
)"),
            1);
}

// The trace is a sixth of a skin depth thick. The line's series impedance is Z times j beta.
TEST(PlatedTrace, LayersConductSideBySideAtLowFrequencies) {
  const double hz = 1e5;
  const Model model = model_of(layered_trace(hz, {{"copper", 0.025}, {"titanium", 0.01}}));
  const Problem problem(model, hz);
  const Phasor series = problem.wave(0).impedance * problem.wave(0).mode.wavenumber * Phasor(0, 1);
  EXPECT_NEAR(figure("direct current", series.real() * 0.35e-3 * (5.8e7 * 25e-6 + 2e6 * 10e-6)), 1, 0.02);
}

}  // namespace
}  // namespace oth::test
