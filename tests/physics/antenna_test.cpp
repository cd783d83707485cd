#include <numbers>

#include "results/polarisation.hpp"
#include "tests/physics/physics_test.hpp"
#include "tests/physics/theory.hpp"

namespace oth::test {
namespace {

using std::to_string;

std::string cubic_mesh(double half, int cells) {
  const std::string axis =
      "{lines: [" + to_string(-half) + ", " + to_string(half) + "], cells: [" + to_string(cells) + "]}";
  return "wavelength: 1\nmesh: {x: " + axis + ", y: " + axis + ", z: " + axis + "}\n";
}

/// A wire of 0.46 wavelengths, near its resonance, with one free edge at its centre.
constexpr const char* resonant_dipole = R"(
wavelength: 1
mesh:
  x: {lines: [-0.3, -0.04, 0.04, 0.3], cells: [8, 4, 8]}
  y: {lines: [-0.3, -0.04, 0.04, 0.3], cells: [8, 4, 8]}
  z: {lines: [-0.45, -0.23, 0.23, 0.45], cells: [8, 23, 8]}
geometry:
  - {name: arms, material: pec, wire: {points: [[0, 0, -0.23], [0, 0, 0.23]]}}
ports: [{name: feed, from: [0, 0, -0.01], to: [0, 0, 0.01]}]
outputs: {far_field: {theta: [90, 45], phi: [0]}}
)";

double in_dbi(const SolveResults& solve, std::optional<double> scale, int sample = 0) {
  return decibels(scale.value() * solve.far_fields.at(0).at(sample).intensity());
}

class Antenna : public PhysicsTest {};

TEST_P(Antenna, PointDipoleConvergesAtSecondOrder) {
  const auto error = [&](int cells) {
    const SolveResults found = solve(cubic_mesh(0.4, cells) + R"(
pml: {cells: 10, order: 3, reflection: 1e-7}
currents: [{at: [0, 0, 0], moment: [0, 0, 1]}]
outputs: {probes: [[0.3, 0.1, 0.2]]}
)")
                                   .solves[0];
    const auto [e, h] = theory::point_dipole(2 * std::numbers::pi, found.probes[0].at);
    double difference = 0;
    double size = 0;
    for (int c = 0; c < 3; ++c) {
      difference +=
          std::norm(found.probes[0].e[c] - e[c]) + std::norm(deck::eta0 * (found.probes[0].h[c] - h[c]));
      size += std::norm(e[c]) + std::norm(deck::eta0 * h[c]);
    }
    return figure(to_string(cells) + " cells", std::sqrt(difference / size));
  };
  const double fine = error(32);
  EXPECT_LT(fine, 0.01);
  EXPECT_NEAR(error(16) / fine, 4, 0.4);
}

TEST_P(Antenna, PointDipoleHasTheAnalyticFarFieldAndPower) {
  const SolveResults found = solve(cubic_mesh(0.3, 24) + R"(
currents: [{at: [0.05, -0.025, 0.0125], moment: [0, 0, 1]}]
outputs: {far_field: {theta: [30, 90, 130], phi: [0, 200]}}
)")
                                 .solves[0];
  const double k = 2 * std::numbers::pi;
  for (const FarFieldSample& sample : found.far_fields[0]) {
    const double theta = sample.theta * deck::radians_per_degree;
    const double phi = sample.phi * deck::radians_per_degree;
    const double ahead =
        std::sin(theta) * (0.05 * std::cos(phi) - 0.025 * std::sin(phi)) + 0.0125 * std::cos(theta);
    const Phasor exact = Phasor(0, deck::eta0 / 2 * std::sin(theta)) * std::polar(1.0, k * ahead);
    EXPECT_LT(figure("error", std::abs(sample.e_theta / exact - 1.0) + std::abs(sample.e_phi / exact)), 3e-3);
  }
  EXPECT_NEAR(found.power->accepted / (deck::eta0 * std::numbers::pi / 3), 1, 5e-3);
}

TEST_P(Antenna, HalfWaveDipoleHasItsDirectivityAndLosesHalfToAnEqualResistance) {
  const FrequencyResults lossless = solve(resonant_dipole);
  const SolveResults& plain = lossless.solves[0];
  EXPECT_NEAR(figure("dBi", in_dbi(plain, plain.far_field_scales.directivity)), 2.15, 0.05);
  EXPECT_NEAR(plain.power->accepted, 1 - std::norm(lossless.s[0][0]), 1e-5);
  EXPECT_EQ(lossless.warnings, std::vector<std::string>{});

  const std::string resistance = to_string(lossless.zin[0].impedance.real());
  const FrequencyResults lossy =
      solve(resonant_dipole +
            ("loads: [{name: loss, from: [0, 0, 0.01], to: [0, 0, 0.03], r: " + resistance + "}]\n"));
  const SolveResults& found = lossy.solves[0];
  const double directivity = in_dbi(found, found.far_field_scales.directivity);
  const double gain = in_dbi(found, found.far_field_scales.gain);
  EXPECT_NEAR(directivity, 2.15, 0.05);
  EXPECT_NEAR(figure("loss", directivity - gain), 3.01, 0.1);
  EXPECT_NEAR(in_dbi(found, found.far_field_scales.realized_gain) - gain,
              decibels(1 - std::norm(lossy.s[0][0])), 1e-4);
  EXPECT_EQ(found.power->lost_by_body.at(0).first, "loss");
}

TEST_P(Antenna, ReceivingAreaFollowsFromTheRealisedGain) {
  const FrequencyResults found =
      solve(resonant_dipole + std::string("plane_wave: {from: {theta: 45, phi: 0}, polarization: theta}\n"));
  const double gain =
      found.solves[0].far_field_scales.realized_gain.value() * found.solves[0].far_fields[0][1].intensity();
  EXPECT_NEAR(found.solves.at(1).cross_section->absorption / (gain / (4 * std::numbers::pi)), 1, 0.01);
}

TEST_P(Antenna, MonopoleOnAWallIsHalfOfADipole) {
  const std::string sides = R"(
wavelength: 1
geometry: [{material: pec, wire: {points: [[0, 0, 0.27], [0, 0, 0.73]]}}]
outputs: {far_field: {theta: [60, 120], phi: [20]}}
mesh:
  x: {lines: [-0.2, 0.2], cells: [10]}
)";
  const FrequencyResults whole = solve(sides + R"(  y: {lines: [-0.2, 0.2], cells: [10]}
  z: {lines: [0.155, 0.845], cells: [24]}
ports: [{name: feed, from: [0, 0, 0.47125], to: [0, 0, 0.52875], impedance: 100}]
)");
  const FrequencyResults quarter = solve(sides + R"(  y: {lines: [0, 0.2], cells: [5]}
  z: {lines: [0.5, 0.845], cells: [12]}
boundary: {zmin: pec, ymin: pmc}
ports: [{name: feed, from: [0, 0, 0.5], to: [0, 0, 0.52875], impedance: 100}]
)");
  // The ground halves the voltage, and the magnetic wall the current.
  EXPECT_LT(std::abs(quarter.zin[0].impedance / whole.zin[0].impedance - 1.0), 1e-4);
  const SolveResults& part = quarter.solves[0];
  EXPECT_LT(std::abs(part.far_fields[0][0].e_theta / whole.solves[0].far_fields[0][0].e_theta - 2.0), 1e-3);
  EXPECT_EQ(part.far_fields[0][1].intensity(), 0);
  EXPECT_NEAR(in_dbi(part, part.far_field_scales.directivity) -
                  in_dbi(whole.solves[0], whole.solves[0].far_field_scales.directivity),
              decibels(4), 0.01);
}

TEST_P(Antenna, CrossedDipolesAreTheSumOfTheirPartsAndCircular) {
  const auto with = [&](const std::string& moment) {
    return solve(cubic_mesh(0.25, 10) + "currents: [{at: [0, 0, 0], moment: " + moment +
                 "}]\noutputs: {probes: [[0.1, 0.15, 0.05]], far_field: {theta: [0], phi: [0]}}\n")
        .solves[0];
  };
  const SolveResults both = with("[1, 1j, 0]");
  const Phasor sum = with("[1, 0, 0]").probes[0].e[0] + with("[0, 1j, 0]").probes[0].e[0];
  EXPECT_LT(std::abs(both.probes[0].e[0] / sum - 1.0), 1e-5);
  const Polarisation parts = polarisation(both.far_fields[0][0], both.far_field_scales.directivity.value());
  EXPECT_LT(parts.rhcp, 1e-4);
  EXPECT_NEAR(parts.lhcp * parts.lhcp, 1.5, 0.03);
}

TEST_P(Antenna, PortsAreReciprocalAndPowerBalancesAmongLossyBodies) {
  const FrequencyResults found = solve(R"(
wavelength: 1
boundary: {all: pml, xmin: mur, ymax: pmc}
pml: {cells: 5}
mesh:
  x: {lines: [-0.3, -0.1, 0.1, 0.3], cells: [4, 7, 5]}
  y: {lines: [-0.25, 0, 0.2], cells: [5, 5]}
  z: {lines: [-0.3, 0, 0.3], cells: [6, 10]}
materials: {tissue: {eps: 4, sigma: 0.02}, ferrite: {eps: 2, mu: 2-0.5j}}
geometry:
  - {name: head, material: tissue, sphere: {center: [0, -0.05, 0], radius: 0.08}}
  - {name: hand, material: tissue, cylinder: {from: [0.05, 0.1, -0.1], to: [0.15, 0.05, 0.1], radius: 0.04}}
  - {name: bead, material: ferrite, box: {from: [-0.08, 0.07, 0], to: [0, 0.2, 0.1]}}
  - {material: pec, wire: {points: [[-0.1, 0, -0.2], [-0.1, 0, 0.21]]}}
  - {material: pec, box: {from: [0.1, -0.1, -0.15], to: [0.1, 0, 0.15]}}
ports:
  - {name: wire, from: [-0.1, 0, 0.03], to: [-0.1, 0, 0], impedance: 75}
  - {name: strip, from: [0.1, -0.1, -0.05], to: [0.1, 0, 0.03], direction: +z}
loads: [{name: coil, from: [-0.1, 0, 0.09], to: [-0.1, 0, 0.15], r: 5, l: 10 nH}]
)",
                                       {.tolerance = 1e-8});
  EXPECT_LT(figure("reciprocity", std::abs(found.s[0][1] / found.s[1][0] - 1.0)), 1e-5);
  for (const SolveResults& driven : found.solves) {
    const PowerBalance& power = driven.power.value();
    EXPECT_LT(figure("imbalance", std::abs((power.radiated + power.lost) / power.accepted - 1)), 1e-5);
    EXPECT_GE(power.lost_by_body.size(), 5U);
    for (const auto& [name, watts] : power.lost_by_body) EXPECT_GT(watts, 0) << name;
  }
}

TEST_P(Antenna, ShortDipoleKeepsItsResistanceBesideAHugeReactance) {
  // It is 1/6000 of a wavelength long, and the boundary is in its near field.
  const FrequencyResults found = solve(R"(
units: mm
frequency: 1 MHz
mesh: {cells_per_wavelength: 10, max_ratio: 2}
geometry: [{material: pec, wire: {points: [[0, 0, -25], [0, 0, 25]]}}]
ports: [{from: [0, 0, -1], to: [0, 0, 1]}]
outputs: {far_field: {theta: 90, phi: 0}}
)");
  EXPECT_EQ(found.faults, std::vector<std::string>{});
  EXPECT_NEAR(in_dbi(found.solves[0], found.solves[0].far_field_scales.gain), decibels(1.5), 0.02);
  // The formula is for a triangular current, which a thick wire has only roughly.
  const double resistance = 20 * std::pow(std::numbers::pi * 0.05 * 1e6 / deck::speed_of_light, 2);
  EXPECT_NEAR(figure("resistance", found.zin[0].impedance.real() / resistance), 1, 0.15);
}

TEST_P(Antenna, GainFromALooseSolveIsAFault) {
  const FrequencyResults found = solve(cubic_mesh(0.25, 10) + R"(
materials: {ceramic: {eps: 6}}
geometry: [{material: ceramic, sphere: {center: [0, 0, 0], radius: 0.15}}]
currents: [{at: [0, 0, 0.1], moment: [1, 0, 0]}]
outputs: {far_field: {theta: [90], phi: [0]}}
)",
                                       {.preconditioner = Preconditioner::none, .tolerance = 0.3});
  EXPECT_TRUE(warns(found.faults, {"do not add up", "solver.tolerance"}));
}

TEST_P(Antenna, PowerFromTheBoundaryIsAFault) {
  const FrequencyResults found = solve(cubic_mesh(0.002, 8) + R"(
pml: {cells: 4}
currents: [{at: [0, 0, 0], moment: [1, 0, 0]}]
outputs: {far_field: {theta: [0], phi: [0]}}
)");
  EXPECT_TRUE(warns(found.faults, {"radiated power", "Move the absorbing boundary"}));
}

TEST_P(Antenna, NearFieldPlaneAgreesWithProbesAtItsNodes) {
  const SolveResults found = solve(cubic_mesh(0.25, 10) + R"(
materials: {slab: {eps: 2}}
geometry: [{material: slab, layer: {y: [-inf, -0.1]}}]
currents: [{at: [0.01, 0, 0], moment: [1, 0.5, 1j]}]
outputs: {planes: [{x: 0.1}], probes: [[0.1, -0.15, 0.2]]}
)")
                                 .solves[0];
  const NearField& plane = found.planes.at(0);
  ASSERT_EQ(plane.nodes.extent(), (Point3{1, 11, 11}));
  for (int c = 0; c < 3; ++c) {
    EXPECT_LT(std::abs(plane.e[9 * 11 + 2][c] / found.probes[0].e[c] - 1.0), 1e-9);
    EXPECT_LT(std::abs(plane.h[9 * 11 + 2][c] / found.probes[0].h[c] - 1.0), 1e-9);
  }
}

OTH_ON_EACH_DEVICE(Antenna);

}  // namespace
}  // namespace oth::test
