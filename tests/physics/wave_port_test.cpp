#include <numbers>

#include "physics/wave_port.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

constexpr double wr90_cutoff = deck::speed_of_light / (2 * 22.86e-3);

/// 40 mm of WR-90 along x. The keys go into the second port.
std::string wr90(const std::string& frequency, const std::string& rest = "", const std::string& keys = "") {
  return "units: mm\nfrequency: " + frequency + R"(
boundary: {all: pec, x: pml}
mesh: {x: {lines: [0, 20, 42], cells: [20, 20]}, y: {lines: [0, 22.86], cells: [20]}, z: {lines: [0, 10.16], cells: [8]}}
ports:
  - {name: in, type: wave, from: [0, 0, 0], to: [0, 22.86, 10.16], direction: +x}
  - {name: out, type: wave, from: [39.8, 0, 0], to: [39.8, 22.86, 10.16], direction: -x)" +
         keys + "}\n" + rest;
}

/// Ports at both ends of a guide along z, over the rectangle between two corners such as "0, 0".
std::string end_ports(const std::string& from, const std::string& to, const std::string& length,
                      const std::string& keys = "") {
  return "ports:\n  - {name: in, type: wave, from: [" + from + ", 0], to: [" + to + ", 0], direction: +z" +
         keys + "}\n  - {name: out, type: wave, from: [" + from + ", " + length + "], to: [" + to + ", " +
         length + "], direction: -z" + keys + "}\n";
}

void expect_straight_guide(const FrequencyResults& found) {
  EXPECT_LT(figure("S11 in dB", decibels(std::norm(found.s[0][0]))), -40);
  EXPECT_NEAR(figure("S21 in dB", decibels(std::norm(found.s[1][0]))), 0, 0.01);
  EXPECT_LT(std::abs(found.s[0][1] - found.s[1][0]), 1e-5);
  EXPECT_EQ(found.warnings, std::vector<std::string>{});
  EXPECT_EQ(found.faults, std::vector<std::string>{});
}

class WavePorts : public PhysicsTest {};

TEST_P(WavePorts, HollowGuideHasItsWavenumberImpedanceAndCutOff) {
  const FrequencyResults found = solve(wr90("10 GHz"));
  expect_straight_guide(found);
  const PortMode& mode = found.modes.at(0);
  const double beta = mode.index.real() * deck::angular_frequency(1e10) / deck::speed_of_light;
  EXPECT_NEAR(figure("beta", beta), 158.2, 0.2);
  EXPECT_NEAR(figure("cut-off", mode.cutoff_hz) / wr90_cutoff, 1, 2e-3);
  EXPECT_LT(std::abs(mode.impedance * mode.index / deck::eta0 - 1.0), 1e-12);
  EXPECT_LT(std::abs(found.s[1][0] - std::polar(1.0, -158.24 * 0.0398)), 0.015);
  EXPECT_NEAR(found.solves[0].power->accepted, 1, 2e-6);
  EXPECT_NEAR(found.solves[0].power->radiated, 0, 1e-12);
}

TEST_P(WavePorts, ModeKeepsItsSignAndIsFlaggedBelowCutOff) {
  const Model model =
      model_of(wr90("{from: 5 GHz, to: 12 GHz, points: 8}", "outputs: {probes: [[0, 11.43, 5]]}\n"));
  for (const double hz : {5e9, 6e9, 7e9, 9e9, 12e9}) {
    const FrequencyResults found = solve_at(device, model, hz);
    const Phasor index = std::conj(std::sqrt(Phasor(1 - std::pow(wr90_cutoff / hz, 2))));
    EXPECT_LT(std::abs(found.modes[0].index - index), 5e-3) << hz;
    EXPECT_EQ(found.modes[0].cut_off, hz < wr90_cutoff);
    EXPECT_EQ(bool(warns(found.warnings, {"'in'", "cut off below 6.55"})), hz < wr90_cutoff);
    EXPECT_GT(found.solves[0].probes[0].e[2].real(), 0) << hz;
    const Phasor delay =
        std::exp(Phasor(0, -0.0398) * index * deck::angular_frequency(hz) / deck::speed_of_light);
    EXPECT_LT(std::abs(found.s[1][0] / delay - 1.0), 0.03) << hz;
  }
}

TEST_P(WavePorts, CopperWallsLoseATenthOfADecibelPerMetre) {
  const FrequencyResults found = solve(R"(
units: mm
frequency: 10 GHz
boundary: {all: pec, z: pml}
mesh: {x: {lines: [-1, 0, 22.86, 24], cells: [1, 16, 1]}, y: {lines: [-1, 0, 10.16, 11], cells: [1, 6, 1]}, z: {lines: [0, 30], cells: [30]}}
materials: {copper: {sigma: 5.8e7}}
geometry:
  - {name: walls, material: copper, box: {from: [-1, -1, 0], to: [24, 11, 30]}}
  - {material: vacuum, box: {from: [0, 0, 0], to: [22.86, 10.16, 30]}}
)" + end_ports("0, 0", "22.86, 10.16", "30"));
  const double from_index = -20 * std::numbers::log10e * found.modes[0].index.imag() *
                            deck::angular_frequency(1e10) / deck::speed_of_light;
  EXPECT_NEAR(figure("dB/m from the mode", from_index), 0.108, 0.002);
  EXPECT_NEAR(figure("dB/m from S21", -decibels(std::norm(found.s[1][0])) / 0.03), 0.108, 0.002);
  const auto& [name, watts] = found.solves[0].power->lost_by_body.at(0);
  EXPECT_EQ(name, "walls");
  EXPECT_NEAR(figure("dB/m from the heat", -decibels(1 - watts) / 0.03), 0.108, 0.005);
}

TEST_P(WavePorts, IrisIsReciprocalAndUnitaryAndDeembeddingOnlyTurnsPhases) {
  const std::string iris = R"(
materials: {glass: {eps: 3}}
geometry:
  - {material: pec, box: {from: [15, 0, 0], to: [16, 8.001, 10.16]}}
  - {material: glass, sphere: {center: [22, 14, 4], radius: 3}}
)";
  const FrequencyResults found = solve(wr90("10 GHz", iris));
  const auto& s = found.s;
  EXPECT_GT(std::abs(s[0][0]), 0.1);
  EXPECT_LT(figure("reciprocity", std::abs(s[0][1] - s[1][0])), 1e-4);
  EXPECT_LT(figure("unitarity", std::abs(std::norm(s[0][0]) + std::norm(s[1][0]) - 1) +
                                    std::abs(s[0][0] * std::conj(s[0][1]) + s[1][0] * std::conj(s[1][1]))),
            1e-3);

  const FrequencyResults moved = solve(wr90("10 GHz", iris, ", deembed: 10"));
  const Phasor turn = std::polar(1.0, 158.24 * 0.01);
  EXPECT_LT(std::abs(moved.s[0][0] - s[0][0]), 1e-5);
  EXPECT_LT(std::abs(moved.s[1][0] - s[1][0] * turn), 5e-3);
  EXPECT_LT(std::abs(moved.s[1][1] - s[1][1] * turn * turn), 5e-3);
}

TEST_P(WavePorts, CoaxHasItsImpedanceAndCanBeRenormalised) {
  const std::string coax = R"(
units: mm
frequency: 5 GHz
boundary: {all: pec, xmin: pmc, ymin: pmc, z: pml}
pml: {cells: 4}
mesh: {x: {lines: [0, 2.2], cells: [22]}, y: {lines: [0, 2.2], cells: [22]}, z: {lines: [0, 10], cells: [5]}}
materials: {ptfe: {eps: 2.1}}
geometry:
  - {material: pec, layer: {z: [-inf, inf]}}
  - {material: ptfe, cylinder: {from: [0, 0, 0], to: [0, 0, 10], radius: 2.05}}
  - {material: pec, cylinder: {from: [0, 0, 0], to: [0, 0, 10], radius: 0.635}}
)";
  const FrequencyResults found = solve(coax + end_ports("0, 0", "2.2, 2.2", "10"));
  expect_straight_guide(found);
  const PortMode& mode = found.modes[0];
  EXPECT_NEAR(mode.index.real(), std::sqrt(2.1), 1e-5);
  EXPECT_EQ(mode.cutoff_hz, 0);
  // A quarter of the line has four times its impedance.
  const double exact = 4 * deck::eta0 / (2 * std::numbers::pi * std::sqrt(2.1)) * std::log(2.05 / 0.635);
  EXPECT_NEAR(figure("impedance over the exact one", mode.impedance.real() / exact), 1, 0.035);

  const FrequencyResults at_400 = solve(coax + end_ports("0, 0", "2.2, 2.2", "10", ", impedance: 400"));
  const Phasor step = (mode.impedance - 400.0) / (mode.impedance + 400.0);
  const Phasor round_trip = found.s[1][0] * found.s[1][0];
  EXPECT_LT(std::abs(at_400.s[0][0] - step * (1.0 - round_trip) / (1.0 - step * step * round_trip)), 1e-4);
  EXPECT_EQ(at_400.zin[0].reference, 400);
}

TEST_P(WavePorts, MicrostripAgreesWithHammerstadAndJensen) {
  // Half of a strip 2.4 mm wide on 0.8 mm of eps 2.2. Their formulas give 50.9 ohms and an index of 1.371.
  const FrequencyResults found = solve(R"(
units: mm
frequency: 1 GHz
boundary: {all: pml, xmin: pmc, ymin: pec}
mesh:
  x: {lines: [0, 0.9, 1.5, 3, 6, 16], cells: [5, 10, 7, 4, 5]}
  y: {lines: [0, 0.6, 1, 2.5, 6, 16], cells: [4, 6, 7, 5, 5]}
  z: {lines: [0, 30], cells: [10]}
materials: {board: {eps: 2.2}}
geometry:
  - {material: board, layer: {y: [0, 0.8]}}
  - {material: pec, box: {from: [0, 0.8, 0], to: [1.2, 0.8, 30]}}
)" + end_ports("0, 0", "16, 16", "30"));
  expect_straight_guide(found);
  EXPECT_NEAR(figure("index", found.modes[0].index.real()), 1.371, 0.01);
  EXPECT_NEAR(figure("impedance", found.modes[0].impedance.real() / 2), 50.9, 1.2);
}

TEST_P(WavePorts, SiliconStripGuidesItsFirstMode) {
  const FrequencyResults found = solve(R"(
units: um
wavelength: 1.55
boundary: {all: pml, xmin: pec, ymin: pmc}
mesh:
  x: {lines: [0, 0.25, 0.5, 1], cells: [12, 8, 8]}
  y: {lines: [0, 0.11, 0.4, 1], cells: [6, 9, 8]}
  z: {lines: [0, 0.6], cells: [20]}
materials: {silicon: {index: 3.476}, oxide: {index: 1.444}}
background: oxide
geometry: [{material: silicon, box: {from: [0, 0, 0], to: [0.25, 0.11, 0.6]}}]
)" + end_ports("0, 0", "1, 1", "0.6"));
  expect_straight_guide(found);
  EXPECT_NEAR(figure("index", found.modes[0].index.real()), 2.445, 0.01);
}

TEST_P(WavePorts, DegenerateModesStayApart) {
  const std::string port = "type: wave, from: [0, 0, 0], to: [20, 20, 0], direction: +z, mode: ";
  const FrequencyResults found = solve(R"(
units: mm
frequency: 9 GHz
boundary: {all: pec, zmin: pml}
mesh: {x: {lines: [0, 20], cells: [10]}, y: {lines: [0, 20], cells: [10]}, z: {lines: [0, 20], cells: [10]}}
outputs: {probes: [[10, 10, 10]]}
ports: [{name: a, )" + port + "1}, {name: b, " +
                                       port + "2}]\n");
  EXPECT_LT(std::abs(found.s[1][0]), 1e-10);
  EXPECT_LT(std::abs(found.s[0][0] - found.s[1][1]), 1e-10);
  for (int mode = 0; mode < 2; ++mode) {
    const Phasor3& e = found.solves[mode].probes[0].e;
    EXPECT_LT(std::abs(e[1 - mode] / e[mode]), 1e-10);
  }
}

TEST(WavePort, FollowsItsModeWhereTwoChangePlaces) {
  const Model model = model_of(R"(
units: mm
frequency: {from: 14 GHz, to: 28 GHz, points: 3}
boundary: {all: pec, z: pml}
mesh: {x: {lines: [0, 24], cells: [24]}, y: {lines: [0, 8], cells: [8]}, z: {lines: [0, 4], cells: [4]}}
materials: {slab: {eps: 3}}
geometry: [{material: slab, layer: {x: [10, 14]}}]
)" + end_ports("0, 0", "24, 8", "4", ", mode: 2"));
  const auto share_along_x = [&](double hz) {
    const Problem problem(model, hz);
    const std::vector<Phasor>& e = problem.wave(0).mode.e;
    std::array<double, 2> sums{};
    for (std::size_t edge = 0; edge < e.size(); ++edge) sums[2 * edge / e.size()] += std::norm(e[edge]);
    return sums[0] / (sums[0] + sums[1]);
  };
  EXPECT_NEAR(share_along_x(14e9), share_along_x(28e9), 0.3);
}

TEST_P(WavePorts, OpenGuideRadiatesWhatItAccepts) {
  const FrequencyResults found = solve(R"(
units: mm
frequency: 10 GHz
boundary: {all: pml, xmin: pmc, ymin: pec}
mesh: {x: {lines: [0, 11.43, 24], cells: [8, 8]}, y: {lines: [0, 5.08, 18], cells: [4, 9]}, z: {lines: [0, 30, 45], cells: [20, 10]}}
geometry:
  - {material: pec, box: {from: [11.43, 0, 0], to: [11.43, 5.08, 30]}}
  - {material: pec, box: {from: [0, 5.08, 0], to: [11.43, 5.08, 30]}}
ports: [{name: in, type: wave, from: [0, 0, 6], to: [11.43, 5.08, 6], direction: +z}]
outputs: {far_field: {theta: [0], phi: [0]}}
)");
  const SolveResults& solved = found.solves[0];
  EXPECT_NEAR(solved.power->radiated / (1 - std::norm(found.s[0][0])), 1, 2e-3);
  // An open WR-90 has about 6.5 dBi, and its quarter radiates into a quarter of space.
  EXPECT_NEAR(
      figure("dBi", decibels(*solved.far_field_scales.gain * solved.far_fields[0][0].intensity() / 4)), 6.5,
      0.5);
  EXPECT_EQ(found.warnings, std::vector<std::string>{});
}

TEST_P(WavePorts, HeatBehindThePortsOfALossyGuideIsNotLost) {
  const FrequencyResults found = solve(R"(
units: mm
frequency: 10 GHz
boundary: {x: pec, y: pec}
materials: {filling: {eps: 2, tan_delta: 0.3}}
background: filling
ports:
  - {name: in, type: wave, from: [0, 0, 0], to: [22.86, 10.16, 0], direction: +z}
  - {name: out, type: wave, from: [0, 0, 20], to: [22.86, 10.16, 20], direction: -z}
)");
  EXPECT_EQ(found.warnings.size() + found.faults.size(), 0U);
  const PowerBalance& power = found.solves[0].power.value();
  EXPECT_NEAR(power.lost / power.accepted, 1, 2e-3);
  const double k = deck::angular_frequency(1e10) / deck::speed_of_light;
  const Phasor beta = std::sqrt(k * k * Phasor(2, -0.6) - std::pow(std::numbers::pi / 0.02286, 2));
  ASSERT_EQ(power.lost_by_body.back().first, "out");
  EXPECT_NEAR(power.lost_by_body.back().second / power.accepted, std::exp(0.04 * beta.imag()), 5e-3);
}

TEST(WavePort, IsRefusedWhereItsGuideDoesNotGoOn) {
  EXPECT_TRUE(
      warns({refusal_of(wr90(
                "10 GHz",
                "materials: {glass: {eps: 3}}\ngeometry: [{material: glass, layer: {x: [10, 39.8]}}]\n"))},
            {"deck.yaml:7", "'out'", "changes"}));
  std::string walled = wr90("10 GHz");
  EXPECT_TRUE(warns({refusal_of(walled.replace(walled.find("x: pml"), 6, "xmin: pml"))}, {"'out'", "xmax"}));
}

OTH_ON_EACH_DEVICE(WavePorts);

}  // namespace
}  // namespace oth::test
