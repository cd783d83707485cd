// Figures of NEC2 are from nec2c 1.3, with its extended kernel and one segment for each port.
#include <spdlog/fmt/fmt.h>

#include <numbers>

#include "physics/meshed_view.hpp"
#include "tests/physics/physics_test.hpp"
#include "wires/impedance.hpp"

namespace oth::test {
namespace {

using std::numbers::pi;

double relative_error(const std::string& name, Phasor found, Phasor expected) {
  figure(name + ", real", found.real());
  figure(name + ", imaginary", found.imag());
  return figure(name + ", error", std::abs(found / expected - 1.0));
}

/// Even cells of `cell` mm, out to `half` mm each way.
std::string even_wire_mesh(double half, double cell) {
  return fmt::format(
      "units: mm\npml: {{cells: 6}}\nmesh: {{x: &a {{lines: [-{0}, {0}], cells: [{1}]}}, y: *a, z: *a}}\n",
      half, std::lround(2 * half / cell));
}

/// 56 mm of wire about the point `c`, with a port in its middle 2 mm.
std::string turned_dipole(double theta, double phi, const std::string& radius = ", radius: 0.5") {
  return fmt::format(R"(frequency: 2.476 GHz
parameters: {{x: sin({0})*cos({1}), y: sin({0})*sin({1}), z: cos({0}), c: 0.7}}
geometry: [{{material: pec, wire: {{points: [[c - 28*x, -28*y, -28*z], [c + 28*x, 28*y, 28*z]]{2}}}}}]
ports: [{{from: [c - x, -y, -z], to: [c + x, y, z], impedance: 73}}]
)",
                     theta, phi, radius);
}

class Wires : public PhysicsTest {
 protected:
  Phasor impedance(const std::string& yaml) const { return solve(yaml).zin.at(0).impedance; }

  FrequencyResults solve_input(const std::string& name, double hz) const {
    Model model(
        deck::read_deck(OTH_SOURCE_DIR "/inputs/" + name, {fmt::format("outputs.frequencies=[{}]", hz)}));
    model.rasterise();
    EXPECT_EQ(model.warnings(), std::vector<std::string>{});
    return solve_at(device, model, hz);
  }
};

// The reactance rises by 3.6 ohms for 0.5% of frequency.
TEST_P(Wires, DipoleKeepsItsResonanceAtAnyAngle) {
  for (const auto& [theta, phi] :
       {std::pair{0.0, 0.0}, {10, 0}, {30, 20}, {45, 0}, {54.7356, 45}, {75, 60}, {90, 45}}) {
    const FrequencyResults found = solve(even_wire_mesh(48, 6) + turned_dipole(theta, phi));
    const Phasor z = found.zin[0].impedance;
    EXPECT_NEAR(figure("R", z.real()), 72.36, 2.5) << theta;
    EXPECT_NEAR(figure("X", z.imag()), 0.07, 2.5) << theta;
    EXPECT_LE(found.solves[0].report.iterations, 2);
  }
}

TEST_P(Wires, TiltedDipoleRadiatesAllThatItAccepts) {
  const SolveResults found = solve(even_wire_mesh(48, 6) + turned_dipole(45, 0) +
                                   "outputs: {far_field: {theta: [135, 45], phi: [0]}}")
                                 .solves[0];
  EXPECT_NEAR(found.power->radiated / found.power->accepted, 1, 1e-6);
  const auto gain = [&](int n) { return *found.far_field_scales.gain * found.far_fields[0][n].intensity(); };
  EXPECT_NEAR(figure("dBi", decibels(gain(0))), 2.14, 0.1);
  EXPECT_LT(gain(1), 1e-3);
}

TEST_P(Wires, YagiOfCylindersAgreesWithNec) {
  const FrequencyResults found = solve_input("devices/yagi.yaml", 400e6);
  EXPECT_LT(relative_error("yagi", found.zin[0].impedance, {17.72, 7.18}), 0.1);
}

TEST_P(Wires, HelixAgreesWithNec) {
  EXPECT_LT(
      relative_error("helix", solve_input("devices/helix.yaml", 2.9e9).zin[0].impedance, {161.0, -21.1}),
      0.1);
}

constexpr const char* branched_monopole = R"(units: mm
frequency: 300 MHz
ports: [{from: [0, 0, 0], to: [0, 0, 10]}]
geometry:
  - {material: pec, wire: {points: [[0, 0, 0], [0, 0, 110], [30, -40, 140]], radius: 0.5}}
  - {material: pec, wire: {points: [[-60, -60, 110], [60, 60, 110]], radius: 0.5}}
)";

TEST_P(Wires, JunctionAgreesWithNecOnAWallOrASheet) {
  const std::string across = "mesh: {x: &a {lines: [-250, 240], cells: [14]}, y: *a, z: ";
  const Phasor on_wall =
      impedance(branched_monopole + across + "{lines: [0, 350], cells: [10]}}\nboundary: {zmin: pec}");
  EXPECT_LT(relative_error("on a wall", on_wall, {18.69, 12.44}), 0.1);
  const Phasor on_sheet =
      impedance(std::string(branched_monopole) + "  - {material: pec, layer: {z: [0, 0]}}\n" + across +
                "{lines: [-70, 350], cells: [12]}}");
  EXPECT_LT(relative_error("on a sheet", on_sheet, on_wall), 1e-4);
}

TEST_P(Wires, HalfOfAModelOnAPmcWallHasTwiceTheImpedance) {
  const auto with = [&](const std::string& x, const std::string& boundary) {
    return impedance("units: mm\nfrequency: 2.4 GHz\nmaterials: {poor: {sigma: 1e5}}\nmesh: {x: " + x +
                     ", y: &a {lines: [-48, 48], cells: [16]}, z: *a}\n" + boundary + R"(
geometry: [{material: poor, wire: {points: [[0, -19, -20], [0, 19, 20]], radius: 0.1}}]
loads: [{from: [0, 9.5, 10], to: [0, 11.4, 12], r: 0}]
ports: [{from: [0, -0.95, -1], to: [0, 0.95, 1]}])");
  };
  const Phasor whole = with("{lines: [-36, 36], cells: [12]}", "");
  EXPECT_LT(
      relative_error("half", with("{lines: [0, 36], cells: [6]}", "boundary: {xmin: pmc}"), 2.0 * whole),
      1e-4);
}

TEST_P(Wires, CopperLoopHasTheLossOfItsWire) {
  const FrequencyResults found = solve(R"(units: mm
frequency: 30 MHz
materials: {cu: {sigma: 5.8e7}}
mesh: {cells_per_wavelength: 10}
geometry:
  - {name: loop, material: cu, wire: {points: [[10, 1, 0], [10, 10, 0], [-10, 10, 0], [-10, -10, 0], [10, -10, 0], [10, -1, 0]], radius: 0.1}}
ports: [{from: [10, -1, 0], to: [10, 1, 0]}]
)");
  // A square of side s has (2 mu s / pi) (ln(s / a) - 0.774) outside its wire, of which 78 mm are copper.
  const double w = 2 * pi * 30e6;
  const double depths = 0.1e-3 * std::sqrt(w * deck::mu0 * 5.8e7 / 2);
  const Phasor inside =
      78e-3 / (5.8e7 * pi * 1e-8) * (Phasor(depths, depths) / 2.0 + 0.25 + Phasor(3, -3) / (32 * depths));
  const double outside = w * 2 * deck::mu0 * 20e-3 / pi * (std::log(200) - 0.774);
  EXPECT_NEAR(figure("R", found.zin[0].impedance.real() / inside.real()), 1, 0.01);
  EXPECT_NEAR(figure("X", found.zin[0].impedance.imag() / (outside + inside.imag())), 1, 0.01);
  const PowerBalance& power = *found.solves[0].power;
  EXPECT_EQ(power.lost_by_body.at(0).first, "loop");
  EXPECT_NEAR((power.lost + power.radiated) / power.accepted, 1, 1e-4);
}

TEST(WireMetal, HasItsLimitsAtDcAndAtManySkinDepths) {
  constexpr double sigma = 5.8e7, radius = 1e-3;
  const auto at = [&](double hz) {
    return model::wires::internal_impedance({Phasor(1, -sigma / (2 * pi * hz * deck::eps0))}, radius, hz);
  };
  const double dc = 1 / (sigma * pi * radius * radius);
  EXPECT_NEAR(at(10).real() / dc, 1, 1e-6);
  EXPECT_NEAR(at(10).imag() / (2 * pi * 10 * deck::mu0 / (8 * pi)), 1, 1e-5);
  for (const double depths : {10, 100, 1000}) {
    const double hz = std::pow(depths / radius, 2) / (pi * deck::mu0 * sigma);
    EXPECT_NEAR(at(hz).real() / dc / (depths / 2 + 0.25 + 3 / (32 * depths)), 1, 1e-4);
  }
}

TEST_P(Wires, ProbeBetweenPlatesFeedsARadialLine) {
  const auto probe = [&](const std::string& plates, const std::string& z) {
    return impedance(R"(units: mm
frequency: 3 GHz
materials: {board: {eps: 4, tan_delta: 0.02}}
mesh: {x: &a {lines: [-21, 19], cells: [20]}, y: *a, z: )" +
                     z + R"(}
ports: [{from: [0, 0.4, 0], to: [0, 0.4, 1]}]
geometry:
  - {material: board, layer: {z: [0, 1]}}
  - {material: pec, wire: {points: [[0, 0.4, -0.5], [0, 0.4, 1.5]], radius: 0.1}}
)" + plates);
  };
  // (k eta h / 4) J0(n k a) H0(n k a), for a small argument.
  const double k = 2 * pi * 3e9 / deck::speed_of_light;
  const Phasor index = std::sqrt(Phasor(4, -0.08));
  const Phasor expected =
      k * deck::eta0 * 1e-3 / 4 *
      (1.0 - Phasor(0, 2 / pi) * (std::log(index * k * 1e-4 / 2.0) + std::numbers::egamma));
  EXPECT_LT(relative_error("walls", probe("boundary: {z: pec}", "{lines: [0, 1], cells: [3]}"), expected),
            0.01);
  const std::string solids =
      "  - {material: pec, layer: {z: [-1, 0]}}\n  - {material: pec, layer: {z: [1, 2]}}\n";
  EXPECT_LT(relative_error("solids", probe(solids, "{lines: [-2, 3], cells: [10]}"), expected), 0.01);
}

TEST_P(Wires, CloseWiresCrowdTheirCurrents) {
  const auto shorted_line = [&](double length) {
    return impedance(fmt::format(R"(units: mm
frequency: 100 MHz
parameters: {{l: {}}}
materials: {{cu: {{sigma: 5.8e7}}}}
boundary: pec
mesh: {{x: {{lines: [-15, 60], cells: [25]}}, y: &a {{lines: [-31, 29], cells: [20]}}, z: *a}}
geometry: [{{material: cu, wire: {{points: [[0, 0, 0], [l, 0, 0], [l, 1.2, 1.6], [0, 1.2, 1.6]], radius: 0.5}}}}]
ports: [{{from: [0, 0, 0], to: [0, 1.2, 1.6]}}])",
                                 length));
  };
  // Their axes are four radii apart. The ends cancel.
  const Phasor per_metre = (shorted_line(42) - shorted_line(21)) / 21e-3;
  const double w = 2 * pi * 1e8;
  const double resistance = std::sqrt(w * deck::mu0 / (2 * 5.8e7)) / (pi * 0.5e-3) / std::sqrt(0.75);
  EXPECT_NEAR(figure("R", per_metre.real() / resistance), 1, 0.03);
  EXPECT_NEAR(figure("L", per_metre.imag() / (w * deck::mu0 / pi * std::acosh(2) + resistance)), 1, 0.02);
}

TEST_P(Wires, SlantedWireScattersAsInNec) {
  const auto of = [&](const std::string& material) {
    return *solve(even_wire_mesh(48, 6) + R"(frequency: 2.55 GHz
materials: {poor: {sigma: 1e5}}
plane_wave: {from: {theta: 90, phi: 0}}
outputs: {far_field: {theta: 90, phi: 0}}
geometry: [{wire: {points: [[-10, -15, -21], [10, 15, 21]], radius: 0.05}, material: )" +
                  material + "}]")
                .solves[0]
                .cross_section;
  };
  EXPECT_NEAR(figure("dB", decibels(of("pec").backward / std::pow(deck::speed_of_light / 2.55e9, 2))), -4.40,
              0.3);
  const CrossSections lossy = of("poor");
  EXPECT_GT(lossy.absorption, 0.5 * lossy.scattering);
  EXPECT_LT(figure("theorem", *lossy.optical_theorem_error), 0.01);
}

TEST_P(Wires, LongCoilHasMedhurstsLoss) {
  const auto coil = [&](int turns) {
    return impedance(fmt::format(R"(units: mm
frequency: 5 MHz
parameters: {{l: {0}*2.5}}
materials: {{cu: {{sigma: 5.8e7}}}}
boundary: pmc
mesh: {{x: &a {{lines: [-30, 30], cells: [12]}}, y: *a, z: {{lines: [-30, 130], cells: [32]}}}}
geometry:
  - {{material: cu, helix: {{from: [0, 0, 0], to: [0, 0, l], radius: 5, turns: {0}, wire_radius: 0.5}}}}
  - {{material: pec, wire: {{points: [[5, 0, 0], [12, 0, 0], [12, 0, l], [5, 0, l]], radius: 0.1}}}}
ports: [{{from: [12, 0, 2], to: [12, 0, 4]}}])",
                                 turns));
  };
  // Medhurst (1947) gives an endless coil whose wire fills 0.4 of the pitch 1.65 times a straight wire's
  // loss.
  const double straight = std::hypot(10 * pi, 2.5) * std::sqrt(pi * 5e6 * deck::mu0 / 5.8e7) / pi;
  EXPECT_NEAR(figure("factor", (coil(16) - coil(12)).real() / 4 / straight), 1.65, 0.1);
}

TEST_P(Wires, SlantedGridOfEndlessWiresReflectsAsAnInductance) {
  // The wires run along (1, 1, 0), and the wave's E along them.
  const SolveResults found = solve(R"(wavelength: 1
boundary: {x: periodic, y: periodic}
mesh: {x: &a {lines: [0, 0.1], cells: [4]}, y: *a, z: {lines: [-0.3, 0.3], cells: [24]}}
geometry: [{material: pec, wire: {points: [[-0.07, -0.1, 0.01], [0.23, 0.2, 0.01]], radius: 0.0002}, repeat: {count: [2, 1, 1], step: [-0.1, 0, 0]}}]
plane_wave: {from: {theta: 30, phi: 135}, polarization: phi}
outputs: {orders: {reference: [0, 0]}})")
                                 .solves[0];
  const double pitch = 0.1 / std::numbers::sqrt2;
  const double reactance = std::cos(pi / 6) * pitch * std::log(pitch / (2 * pi * 0.0002));
  EXPECT_NEAR(figure("R", *found.reflectance), 1 / (1 + 4 * reactance * reactance), 0.005);
  EXPECT_NEAR(*found.reflectance + *found.transmittance, 1, 0.005);
}

TEST_P(Wires, SlantedLoadLiesInItsLoop) {
  const FrequencyResults found = solve(R"(units: mm
frequency: 100 MHz
mesh: {cells_per_wavelength: 8}
geometry: [{material: pec, wire: {points: [[2, 2, 0], [2, 4, 0], [-2, 4, 0], [-2, 0, 0], [0, 0, 0]]}}]
loads: [{name: resistor, from: [0, 0, 0], to: [2, 2, 0], r: 50}]
ports: [{from: [-2, 1, 0], to: [-2, 2, 0]}])");
  EXPECT_NEAR(figure("R", found.zin[0].impedance.real()), 50, 0.05);
  EXPECT_NEAR(found.solves[0].power->lost / found.solves[0].power->accepted, 1, 1e-5);
}

TEST_P(Wires, SlantedPortsAndLoadsJoinSheetsWithTheirSign) {
  const auto transmission = [&](const std::string& second) {
    return solve(R"(units: mm
frequency: 10 MHz
boundary: pec
mesh: {x: &a {lines: [-6, 6], cells: [12]}, y: *a, z: {lines: [0, 4], cells: [4]}}
geometry:
  - {material: pec, box: {from: [-4, -3, 1], to: [-1, -1, 1]}}
  - {material: pec, box: {from: [1, 1, 1], to: [4, 3, 1]}}
loads: [{from: [-1.5, -1.2, 1], to: [1.3, 1.5, 1], r: 100}]
ports: [{from: [-4.5, -2, 0], to: [-3.7, -2.4, 1]}, )" +
                 second + "]")
        .s[1][0];
  };
  EXPECT_LT(std::abs(transmission("{from: [5, 2, 0], to: [3.5, 2.5, 1]}") - 0.5), 0.003);
  EXPECT_LT(std::abs(transmission("{from: [3.5, 2.5, 1], to: [5, 2, 0]}") + 0.5), 0.003);
}

TEST_P(Wires, SlopeOfTheImpedanceIsItsDerivative) {
  const Model model = model_of(even_wire_mesh(48, 6) + R"(frequency: [2 GHz, 3 GHz]
sweep: adaptive
materials: {poor: {sigma: 1e5}}
geometry: [{material: poor, wire: {points: [[0, -19, -20], [0, 19, 20]], radius: 0.5}}]
ports: [{from: [0, -0.95, -1], to: [0, 0.95, 1]}])");
  const auto at = [&](double hz) { return solve_at(device, model, hz); };
  const Phasor secant = (at(2.401e9).zin[0].impedance - at(2.399e9).zin[0].impedance) / 2e6;
  EXPECT_LT(relative_error("slope", at(2.4e9).solves[0].impedance_slope.value(), secant), 1e-4);
}

TEST_P(Wires, OpenLineFeelsOnlyThePermittivityAcrossIt) {
  const auto in = [&](const std::string& eps) {
    return impedance("units: mm\nfrequency: 10 MHz\nmaterials: {fill: {eps: " + eps + R"(}}
boundary: {all: pec, zmax: pmc}
mesh: {x: &a {lines: [-2, 2], cells: [4]}, y: *a, z: {lines: [0, 200], cells: [100]}}
geometry:
  - {material: fill, layer: {z: [0, 200]}}
  - {material: pec, wire: {points: [[0, 0, 0], [0, 0, 200]], radius: 0.02}}
ports: [{from: [0, 0, 0], to: [0, 0, 2]}])");
  };
  EXPECT_LT(relative_error("anisotropic", in("[2, 2, 3]"), in("2")), 0.005);
}

TEST_P(Wires, VeryRoughWireHasTwiceTheLoss) {
  const auto lost = [&](const std::string& roughness) {
    std::string deck =
        even_wire_mesh(48, 6) + "materials: {cu: {sigma: 5.8e7" + roughness + "}}\n" + turned_dipole(30, 0);
    return solve(deck.replace(deck.find("pec"), 3, "cu")).solves[0].power->lost;
  };
  EXPECT_NEAR(figure("rough", lost(", roughness: 30 um") / lost("")), 2, 0.02);
}

TEST_P(Wires, PortInACylinderMakesADipole) {
  const std::string rod = R"(frequency: 2.476 GHz
geometry: [{material: pec, cylinder: {from: [0, 0, -28], to: [0, 0, 28], radius: 0.5}}]
ports: [{from: [0, 0, -1], to: [0, 0, 1]}])";
  EXPECT_LT(relative_error("rod", impedance(even_wire_mesh(48, 6) + rod), {72.36, 0.07}), 0.04);
}

TEST_P(Wires, WireWithoutARadiusSettlesOnAutomaticMeshes) {
  const auto on = [&](int cells, double theta) {
    return impedance(fmt::format("units: mm\nmesh: {{cells_per_wavelength: {}}}\n", cells) +
                     turned_dipole(theta, 0, ""));
  };
  const Phasor straight = on(10, 0);
  EXPECT_LT(relative_error("finer", on(14, 0), straight), 0.03);
  EXPECT_LT(relative_error("turned", on(10, 45), straight), 0.03);
}

OTH_ON_EACH_DEVICE(Wires);

TEST(WireDecks, AreDrawnWhereTheyLie) {
  const MeshedGeometry drawn = meshed_geometry(model_of(even_wire_mesh(48, 6) + turned_dipole(30, 20)));
  double length = 0;
  for (const auto& [from, to] : drawn.thin_wires)
    length += std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
  EXPECT_NEAR(length, 54e-3, 0.1e-3);
  EXPECT_TRUE(drawn.elements.at(0).is_line);
}

TEST(WireDecks, MistakesAreNamed) {
  const std::string mesh = even_wire_mesh(12, 2) + "frequency: 1 GHz\nmaterials: {cu: {sigma: 5.8e7}}\n";
  const std::string wire =
      mesh + "geometry: [{material: pec, wire: {points: [[0, 0, -8], [0, 0, 8]], radius: 0.1}}]\n";
  const std::string port = "ports: [{from: [0, 0, 0], to: [0, 0, 2]}]\n";
  const auto refused = [](const std::string& yaml, const std::string& words) {
    return warns({refusal_of(yaml)}, {words});
  };
  EXPECT_TRUE(refused(mesh + port + "geometry: [{material: cu, wire: {points: [[0, 0, -8], [0, 0, 8]]}}]",
                      "'radius'"));
  EXPECT_TRUE(
      refused(wire + "ports: [{from: [-2, 0, 0], to: [2, 0, 2], direction: +z}]", "shorted by the wire"));
  EXPECT_TRUE(refused(wire + port + "loads: [{from: [0, 0, 1], to: [0, 0, 3], r: 1}]", "overlaps"));
  const std::string block = mesh + "geometry: [{material: pec, box: {from: [-4, -4, -4], to: [4, 4, 4]}}]\n";
  EXPECT_TRUE(refused(block + "ports: [{from: [0, 0, 0], to: [1, 1, 1]}]", "shorted by the metal"));
  EXPECT_TRUE(refused(block + "ports: [{from: [-6, -5, 0], to: [6, 5, 1]}]", "passes through metal"));
  EXPECT_TRUE(
      warns(model_of(wire + "ports: [{from: [0, 0, 8], to: [1, 1, 9]}]").warnings(), {"touches no metal"}));
  EXPECT_TRUE(warns(model_of(mesh + port + R"(geometry:
  - {material: pec, wire: {points: [[0, 0, -8], [0, 0, 8]], radius: 0.1}, repeat: {count: [2, 1, 1], step: [0.25, 0, 0]}})")
                        .warnings(),
                    {"under one radius"}));
  EXPECT_EQ(model_of(mesh + R"(geometry:
  - {material: pec, wire: {points: [[0, 0, 2], [0, 0, 8]], radius: 0.1}, repeat: {count: [1, 1, 2], step: [0, 0, -8]}}
ports: [{from: [-2, 0, 0], to: [2, 0, 2], direction: +z}])")
                .warnings(),
            std::vector<std::string>{});
  const std::string strip = mesh + R"(geometry:
  - {material: pec, box: {from: [0, 0, 0], to: [8, 4, 0]}, repeat: {count: [1, 1, 2], step: [0, 0, 2]}}
ports: [{from: [0, 0, 0], to: [0, 4, 2]}])";
  EXPECT_TRUE(warns({refusal_of(strip)}, {"slanted line", "'direction'"}));
}

}  // namespace
}  // namespace oth::test
