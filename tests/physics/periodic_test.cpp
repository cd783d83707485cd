#include <numbers>

#include "tests/physics/physics_test.hpp"
#include "tests/physics/theory.hpp"

namespace oth::test {
namespace {

using std::to_string;

/// A cell 0.1 wavelengths wide and one high.
std::string narrow_cell(int cells_along_z, const std::string& wave, const std::string& rest,
                        const std::string& mesh_keys = "") {
  return "wavelength: 1\nboundary: {x: periodic, y: periodic, z: pml}\npml: {cells: 16, order: 3, "
         "reflection: 1e-9}\n"
         "mesh: {" +
         mesh_keys +
         "x: {lines: [0, 0.02], cells: [4]}, y: {lines: [0, 0.02], cells: [4]}, z: {lines: [-0.5, 0.5], "
         "cells: [" +
         to_string(cells_along_z) + "]}}\noutputs: {orders: {reference: [0, 0]}}\nplane_wave: " + wave +
         "\n" + rest;
}

std::string wave_from(double theta, double phi, const std::string& polarization) {
  return "{from: {theta: " + to_string(theta) + ", phi: " + to_string(phi) +
         "}, polarization: " + polarization + "}";
}

/// A film in two halves, which the model does not take for a layer, so that the solver has to find it.
/// A `max_cell` on one keeps them from being united.
std::string split_film(const std::string& material, double bottom) {
  const std::string z = to_string(bottom);
  return "  - {max_cell: 1, material: " + material + ", box: {from: [0, 0, " + z +
         "], to: [0.01, 0.02, 0]}}\n  - {material: " + material + ", box: {from: [0.01, 0, " + z +
         "], to: [0.02, 0.02, 0]}}\n";
}

/// The reflected over the incident tangential E. Theta's unit vector has the same tangential part for both.
Phasor specular_reflection(const SolveResults& solve, const std::string& polarization) {
  const DiffractionOrder& order = solve.orders.at(0);
  EXPECT_TRUE(order.reflected && order.m == 0 && order.n == 0);
  return order.theta == 0 ? (polarization == "theta" ? order.e_theta : order.e_phi)
                          : -(polarization == "theta" ? order.e_theta : order.e_phi);
}

class Periodic : public PhysicsTest {};

TEST_P(Periodic, HalfSpaceReflectsAsFresnelSays) {
  for (const auto& [polarization, expected] : {std::pair{"phi", 0.2038}, {"theta", 0.0415}}) {
    const SolveResults found =
        solve(narrow_cell(
                  20, wave_from(45, 0, polarization),
                  "materials: {glass: {eps: 4}}\ngeometry: [{material: glass, layer: {z: [-inf, 0]}}]\n"))
            .solves[0];
    EXPECT_NEAR(figure(polarization, found.reflectance.value()), expected, 1e-4);
    EXPECT_NEAR(*found.reflectance + found.transmittance.value(), 1, 1e-14);
    EXPECT_NEAR(found.orders.at(1).theta, 180 - std::asin(std::sqrt(0.125)) / deck::radians_per_degree,
                1e-12);
  }
}

TEST_P(Periodic, StackWithLossAndTotalReflectionIsExact) {
  const std::string stack = R"(
materials: {glass: {eps: 2.25}, gold: {eps: -11.7-1.3j}, copper: {eps: 1-1e7j}}
geometry:
  - {material: glass, layer: {z: [0, inf]}}
  - {material: gold, layer: {z: [-0.073, 0]}}
)";
  for (const std::string polarization : {"theta", "phi"}) {
    const SolveResults found = solve(narrow_cell(20, wave_from(44, 30, polarization), stack)).solves[0];
    const Phasor exact =
        theory::reflection({{2.25}, {{-11.7, -1.3}, 0.073}, {1}}, 44, polarization == "theta");
    EXPECT_LT(std::abs(specular_reflection(found, polarization) - exact), 1e-13);
    EXPECT_NEAR(found.transmittance.value(), 0, 1e-14);
  }
}

TEST_P(Periodic, SolvedFilmConvergesAtSecondOrderBetweenMeshLines) {
  // On both meshes the film's lower face lies a third of a cell from a line.
  const double thickness = 0.2 + 0.025 / 3;
  const std::string film = "materials: {glass: {eps: 4}}\ngeometry:\n" + split_film("glass", -thickness);
  for (const std::string polarization : {"theta", "phi"}) {
    const Phasor exact =
        theory::reflection({{1}, {4, std::stod(to_string(thickness))}, {1}}, 45, polarization == "theta");
    const auto error = [&](int cells, const std::string& keys = "") {
      const SolveResults found =
          solve(narrow_cell(cells, wave_from(45, 30, polarization), film, keys), {.tolerance = 1e-9})
              .solves[0];
      EXPECT_NEAR(found.reflectance.value() + found.transmittance.value(), 1, 2e-4);
      return figure((keys + to_string(cells)).append(" cells, ").append(polarization),
                    std::abs(specular_reflection(found, polarization) - exact));
    };
    const double fine = error(160);
    EXPECT_LT(fine, 1e-3);
    EXPECT_GT(error(40) / fine, 12);
    EXPECT_GT(error(160, "smoothing: false, ") / fine, 5);
  }
}

TEST_P(Periodic, MagneticFilmIsTheDualOfADielectricOne) {
  const SolveResults found =
      solve(narrow_cell(160, wave_from(45, 30, "phi"),
                        "materials: {ferrite: {mu: 4-1j}}\ngeometry:\n" + split_film("ferrite", -0.21)))
          .solves[0];
  EXPECT_LT(figure("error", std::abs(specular_reflection(found, "phi") +
                                     theory::reflection({{1}, {{4, -1}, 0.21}, {1}}, 45, true))),
            1e-3);
}

TEST_P(Periodic, ConductorsAbsorbAsTheirImpedanceSays) {
  const auto on = [&](const std::string& material, const std::string& range) {
    return solve(narrow_cell(40, wave_from(0, 0, "theta"),
                             "materials: {metal: " + material +
                                 "}\ngeometry: [{material: metal, layer: {z: " + range + "}}]\n"))
        .solves[0];
  };
  const double surface_resistance = std::sqrt(std::numbers::pi * deck::eta0 / 5.8e7);
  const SolveResults copper = on("{sigma: 5.8e7}", "[-inf, 0]");
  EXPECT_NEAR((1 - copper.reflectance.value()) * deck::eta0 / (4 * surface_resistance), 1, 0.02);
  // Here a cell is only nine skin depths deep.
  const Phasor poor{1, -100 * deck::eta0 / (2 * std::numbers::pi)};
  EXPECT_NEAR((1 - on("{sigma: 100}", "[-inf, 0]").reflectance.value()) /
                  (1 - std::norm(theory::reflection({{1}, {poor}}, 0, false))),
              1, 0.01);
  // A film of 188 ohms per square absorbs the most that a sheet can.
  const SolveResults film = on("{sigma: 5308.84, thickness: 1 um}", "[0, 0]");
  EXPECT_NEAR(film.reflectance.value(), 0.25, 3e-3);
  EXPECT_NEAR(film.transmittance.value(), 0.25, 3e-3);
}

TEST_P(Periodic, PmlAbsorbsAtASteepAngle) {
  std::string deck = narrow_cell(80, wave_from(80, 0, "phi"),
                                 "materials: {glass: {eps: 4}}\ngeometry:\n" + split_film("glass", -0.2));
  deck.erase(deck.find("pml: {"), deck.find("mesh:") - deck.find("pml: {"));
  EXPECT_NEAR(solve(deck).solves[0].reflectance.value(),
              std::norm(theory::reflection({{1}, {4, 0.2}, {1}}, 80, false)), 2e-3);
}

TEST_P(Periodic, HalfSpaceInAnOpenThfdDeckTakesTheLayeredWave) {
  Model model(deck::parse_deck(R"(OpenTHFD 1 0
xmesh = 0 2 0.002
ymesh = 0 2 0.002
zmesh = -0.06 120 0.06
material = 1 4 0 1 0
geometry = 2 1 0 0.002 0 0.002 -0.06 0
planewave = 45 0 2
pbc = 1 1 0
abc = 1 8 2 1e-5
frequency = 3e9 3e9 0
end
)",
                               "deck.oth"));
  model.rasterise();
  EXPECT_NEAR(solve_at(device, model, 3e9).solves[0].reflectance.value(), 0.204, 3e-3);
}

TEST_P(Periodic, GratingConservesPowerOverItsOrders) {
  const SolveResults found = solve(R"(
wavelength: 1
boundary: {x: periodic, y: periodic, z: pml}
pml: {cells: 12, order: 3, reflection: 1e-9}
mesh: {x: {lines: [0, 1.3], cells: [32]}, y: {lines: [0, 0.1], cells: [2]}, z: {lines: [-0.6, 0.9], cells: [36]}}
materials: {glass: {eps: 2.25}}
geometry:
  - {material: glass, layer: {z: [-inf, 0]}}
  - {material: glass, prism: {axis: y, range: [0, 0.1], polygon: [[0.2, 0], [1.3, 0], [1.3, 0.4]]}}
plane_wave: {from: {theta: 5, phi: 180}, polarization: rhcp}
outputs: {orders: {reference: [0, 0.4]}}
)")
                                 .solves[0];
  EXPECT_NEAR(figure("sum", found.reflectance.value() + found.transmittance.value()), 1, 1e-3);
  int reflected = 0;
  for (const DiffractionOrder& order : found.orders) {
    const double index = order.reflected ? 1 : 1.5;
    const double theta = order.theta * deck::radians_per_degree;
    const double incidence = 5 * deck::radians_per_degree;
    reflected += order.reflected;
    EXPECT_NEAR(index * std::sin(theta) * std::cos(order.phi * deck::radians_per_degree),
                std::sin(incidence) + order.m / 1.3, 1e-14);
    EXPECT_NEAR(order.power * std::cos(incidence),
                index * std::abs(std::cos(theta)) * (std::norm(order.e_theta) + std::norm(order.e_phi)),
                1e-14);
  }
  EXPECT_EQ(reflected, 3);
  EXPECT_EQ(found.orders.size(), 7U);
}

/// Bars of permittivity 4 whose first orders are cut off at 29.98 GHz, or at 19.99 GHz for 30 degrees.
std::string bar_grating(const std::string& ghz, const std::string& wave, const std::string& rest = "") {
  return "units: mm\nfrequency: " + ghz + R"( GHz
mesh: {region: {from: [-5, 0, -inf], to: [5, 1, inf]}}
materials: {glass: {eps: 4}}
geometry: [{material: glass, box: {from: [-2, 0, 0], to: [2, 1, 3]}}]
plane_wave: )" +
         wave + "\nboundary: {x: periodic, y: periodic" + rest + "}\n";
}

TEST_P(Periodic, OrdersAtAndNearCutOffAreRight) {
  struct Case {
    std::string ghz;
    double theta;
    /// By coupled waves with 161 orders, for phi and for theta.
    std::array<double, 2> reflectance;
  };
  for (const auto& [ghz, theta, reflectance] : {Case{"29", 0, {0.5488, 0.0569}},
                                                {"29.9", 0, {0.6122, 0.0380}},
                                                {"29.9792458", 0, {0.6569, 0.0416}},
                                                {"30.05", 0, {0.5439, 0.0689}},
                                                {"30.5", 0, {0.3894, 0.0698}},
                                                {"19.9", 30, {0.0441, 0.0309}},
                                                {"20.05", 30, {0.1006, 0.0456}}}) {
    for (const bool magnetic : {false, true}) {
      const FrequencyResults found = solve(bar_grating(ghz, wave_from(theta, 0, magnetic ? "theta" : "phi")));
      const SolveResults& solved = found.solves[0];
      EXPECT_NEAR(figure("error", solved.reflectance.value() - reflectance[magnetic]), 0, 5e-3) << ghz;
      EXPECT_NEAR(figure("sum", *solved.reflectance + solved.transmittance.value()), 1, 6e-3) << ghz;
      EXPECT_EQ(found.warnings.size() + found.faults.size(), 0U) << ghz;
    }
  }
}

TEST_P(Periodic, GrazingOrderAtAMurFaceIsAFault) {
  const FrequencyResults found = solve(bar_grating("30.05", wave_from(0, 0, "phi"), ", z: mur"));
  EXPECT_TRUE(warns(found.faults, {"(-1, 0)", "graze", "zmax"}));
  EXPECT_TRUE(warns(found.faults, {"add up to"}));
}

TEST_P(Periodic, ScreenIsTheSameAsAHoleInALayerOrAsPatches) {
  const std::string cell = R"(
wavelength: 1
boundary: {x: periodic, y: periodic, z: pml}
pml: {cells: 12, order: 3, reflection: 1e-9}
mesh: {x: {lines: [0, 0.5], cells: [10]}, y: {lines: [0, 0.2], cells: [4]}, z: {lines: [-0.8, 0.8], cells: [32]}}
plane_wave: {from: {theta: 20, phi: 0}, polarization: phi}
geometry:
)";
  const SolveResults hole =
      solve(cell +
            "  - {material: pec, layer: {z: [0, 0]}}\n"
            "  - {material: vacuum, box: {from: [0.05, 0.05, 0], to: [0.45, 0.15, 0]}}\n")
          .solves[0];
  const SolveResults patches = solve(cell +
                                     "  - {material: pec, box: {from: [0, 0, 0], to: [0.05, 0.2, 0]}, "
                                     "repeat: {count: [2, 1, 1], step: [0.45, 0, 0]}}\n"
                                     "  - {material: pec, box: {from: [0, 0, 0], to: [0.5, 0.05, 0]}, "
                                     "repeat: {count: [1, 2, 1], step: [0, 0.15, 0]}}\n")
                                   .solves[0];
  EXPECT_GT(hole.transmittance.value(), 0.05);
  EXPECT_NEAR(*hole.transmittance, patches.transmittance.value(), 2e-3);
  EXPECT_NEAR(figure("sum", hole.reflectance.value() + *hole.transmittance), 1, 2e-3);
}

TEST_P(Periodic, LayersAlongAnyAxisGiveTheSameAnswer) {
  // Each deck is the one before it with x, y, z turned into y, z, x.
  const auto reflectance = [&](int turns, const std::string& wave) {
    const auto axis = [&](int a) { return std::string(1, static_cast<char>('x' + (a + turns) % 3)); };
    const auto point = [&](std::array<double, 3> at) {
      std::ranges::rotate(at, at.end() - turns);
      return "[" + to_string(at[0]) + ", " + to_string(at[1]) + ", " + to_string(at[2]) + "]";
    };
    const SolveResults found =
        solve("wavelength: 1\nboundary: {all: periodic, " + axis(2) + ": pml}\nmesh: {" + axis(0) +
              ": {lines: [0, 0.4], cells: [8]}, " + axis(1) + ": {lines: [0, 0.3], cells: [5]}, " + axis(2) +
              ": {lines: [-0.5, 0.6], cells: [25]}}\n" +
              "materials: {glass: {eps: 2.25}, dye: {eps: 5-1j, mu: 1.5}}\ngeometry:\n  - {material: glass, "
              "layer: {" +
              axis(2) + ": [-inf, 0]}}\n  - {material: dye, sphere: {center: " + point({0.15, 0.15, 0.1}) +
              ", radius: 0.12}}\n" + "  - {material: pec, box: {from: " + point({0.3, 0, 0.028}) +
              ", to: " + point({0.4, 0.12, 0.028}) + "}}\nplane_wave: " + wave + "\n")
            .solves[0];
    return found.reflectance.value();
  };
  const double upright = reflectance(0, wave_from(30, 0, "rhcp"));
  EXPECT_NEAR(reflectance(1, wave_from(90, 30, "rhcp")), upright, 2e-5);
  EXPECT_NEAR(reflectance(2, wave_from(60, 90, "rhcp")), upright, 2e-5);
}

TEST_P(Periodic, CurrentSheetRadiatesAPlaneWave) {
  const SolveResults found = solve(R"(
wavelength: 1
boundary: {x: periodic, y: periodic, z: pml}
mesh: {x: {lines: [0, 0.03, 0.1], cells: [2, 2]}, y: {lines: [0, 0.1], cells: [3]}, z: {lines: [-0.5, 0.5], cells: [80]}}
currents: [{from: [0, 0, 0], to: [0.1, 0.1, 0], density: [2, 0, 0]}]
outputs: {probes: [[0.05, 0.1, 0.25]]}
)")
                                 .solves[0];
  EXPECT_LT(std::abs(found.probes[0].e[0] / deck::eta0 - Phasor(0, 1)), 2e-3);
  EXPECT_NEAR(found.power->accepted / (deck::eta0 * 0.01), 1, 2e-3);
  EXPECT_NEAR(found.power->radiated / found.power->accepted, 1, 1e-11);
}

TEST(PlaneWave, IsRefusedWhereItCannotArrive) {
  const std::string mesh =
      "wavelength: 1\nmesh: {x: {lines: [0, 1], cells: [20]}, y: {lines: [0, 1], cells: [20]}, z: {lines: "
      "[0, 1], cells: [20]}}\n";
  EXPECT_TRUE(warns({refusal_of(mesh + "boundary: {zmax: pec}\nplane_wave: " + wave_from(10, 0, "phi"))},
                    {"deck.yaml:4", "zmax"}));
  EXPECT_TRUE(
      warns({refusal_of(mesh + "boundary: {zmin: pec, xmin: pmc}\nplane_wave: " + wave_from(0, 0, "theta"))},
            {"xmin"}));
  EXPECT_TRUE(warns({refusal_of(mesh + "geometry: [{material: pec, layer: {z: [0.5, 0.5]}}]\nplane_wave: " +
                                wave_from(90, 0, "phi"))},
                    {"along the layers"}));
}

OTH_ON_EACH_DEVICE(Periodic);

}  // namespace
}  // namespace oth::test
