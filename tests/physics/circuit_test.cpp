#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

/// Plates 1 mm apart between magnetic walls: an exact TEM line of 50 ohms, with no room behind its ends.
std::string plate_line(const std::string& frequency, const std::string& rest) {
  return "units: mm\nfrequency: " + frequency + R"(
parameters: {width: 376.730313 / 50}
boundary: {x: pmc, y: pmc, z: pec}
mesh:
  x: {lines: [0, 30], cells: [60]}
  y: {lines: [0, 2, width], cells: [2, 3]}
  z: {lines: [0, 0.3, 1], cells: [1, 2]}
)" + rest;
}

constexpr const char* near_port =
    "  - {name: near, from: [0, 0, 0], to: [0, width, 1], direction: +z, impedance: 100}\n";

class Circuit : public PhysicsTest {};

TEST_P(Circuit, WidePortsOfUnequalImpedanceGivePowerWaves) {
  const FrequencyResults found = solve(
      plate_line("1 GHz", std::string("ports:\n") + near_port +
                              "  - {name: far, from: [30, 0, 0], to: [30, width, 1], direction: -z}\n"));
  EXPECT_NEAR(figure("S11", std::abs(found.s[0][0])), 1.0 / 3, 3e-3);
  EXPECT_NEAR(figure("S21", std::abs(found.s[1][0])), std::sqrt(8.0) / 3, 1e-3);
  EXPECT_LT(std::abs(found.s[0][1] - found.s[1][0]), 1e-5);
  EXPECT_NEAR(std::norm(found.s[0][0]) + std::norm(found.s[1][0]), 1, 1e-5);
  // The far port points down, and the line is 0.1 wavelengths long.
  EXPECT_NEAR(std::arg(-found.s[1][0]), -0.629, 0.02);
  EXPECT_EQ(found.zin[0].reference, 100);
  EXPECT_EQ(found.zin[1].reference, 50);
}

TEST_P(Circuit, LoadsTerminateALineAsTheirCircuitsDo) {
  const double w = deck::angular_frequency(1e9);
  const Phasor inductor{0, w * 5e-9};
  const Phasor capacitor{0, -1 / (w * 2e-12)};
  const Phasor tangent{0, std::tan(w / deck::speed_of_light * 0.0295)};
  for (const auto& [keys, load] :
       {std::pair{"r: 20, l: 5 nH, c: 2 pF", 20.0 + inductor + capacitor},
        {"r: 200, l: 5 nH, c: 2 pF, circuit: parallel", 1.0 / (0.005 + 1.0 / inductor + 1.0 / capacitor)},
        {"c: 2 pF", capacitor}}) {
    const FrequencyResults found = solve(plate_line(
        "1 GHz", std::string("ports:\n") + near_port +
                     "loads: [{from: [30, 0, 0], to: [30, width, 1], direction: +z, " + keys + "}]\n"));
    // Port and load each replace half a cell's capacitance, which leaves half a cell's inductance.
    const Phasor stub{0, w * deck::mu0 * 0.25e-3 * 50 / deck::eta0};
    const Phasor expected = stub + 50.0 * (load + stub + 50.0 * tangent) / (50.0 + (load + stub) * tangent);
    EXPECT_LT(figure("error", std::abs(found.zin[0].impedance / expected - 1.0)), 1e-3) << keys;
  }
}

TEST_P(Circuit, CopperPlatesLoseWhatTheirSurfaceResistanceSays) {
  // The upper plate is a solid, and the lower a sheet of one skin depth.
  const FrequencyResults found = solve(R"(
units: mm
frequency: 1 GHz
parameters: {width: 376.730313 / 50}
boundary: {x: pmc, y: pmc, z: pec}
mesh:
  x: {lines: [0, 30], cells: [60]}
  y: {lines: [0, 2, width], cells: [2, 3]}
  z: {lines: [-1, 0, 0.3, 1, 2], cells: [1, 1, 2, 2]}
materials: {copper: {sigma: 5.8e7}, film: {sigma: 5.8e7, thickness: 2.0898 um}}
geometry:
  - {name: top, material: copper, layer: {z: [1, 2]}}
  - {name: bottom, material: film, layer: {z: [0, 0]}}
ports:
  - {name: near, from: [0, 0, 0], to: [0, width, 1], direction: +z}
  - {name: far, from: [30, 0, 0], to: [30, width, 1], direction: +z}
)",
                                       {.tolerance = 1e-9});
  const double surface_resistance = std::sqrt(deck::angular_frequency(1e9) * deck::mu0 / (2 * 5.8e7));
  const double solid = surface_resistance * 30 / (deck::eta0 / 50) / 50;
  const PowerBalance& power = found.solves[0].power.value();
  ASSERT_GE(power.lost_by_body.size(), 3U);
  EXPECT_EQ(power.lost_by_body[0].first, "top");
  EXPECT_NEAR(figure("solid", power.lost_by_body[0].second / solid), 1, 0.01);
  EXPECT_NEAR(
      figure("sheet", power.lost_by_body[1].second / solid / (Phasor(1, 1) / std::tanh(Phasor(1, 1))).real()),
      1, 0.01);
  EXPECT_NEAR(power.lost / power.accepted, 1, 1e-6);
}

TEST_P(Circuit, CapacitorAtOneKilohertzIsRightOrSaysWhyNot) {
  const Model model = model_of(R"(
units: mm
frequency: 1 kHz
boundary: {x: pmc, y: pmc, z: pec}
mesh: {x: {lines: [0, 10.6274], cells: [20]}, y: {lines: [0, 10.6274], cells: [20]}, z: {lines: [0, 1], cells: [2]}}
ports: [{name: gap, from: [5.3137, 5.3137, 0], to: [5.3137, 5.3137, 1]}]
)");
  const FrequencyResults found = session_of(device, model).solve_frequency(1e3);
  std::vector<std::string> messages = found.faults;
  messages.push_back(found.solves[0].report.explanation);
  const bool right = std::abs(figure("reactance", found.zin[0].impedance.imag()) / -159e6 - 1) < 0.01;
  EXPECT_TRUE(right || warns(messages, {"too low"}))
      << found.zin[0].impedance << testing::PrintToString(messages);
}

OTH_ON_EACH_DEVICE(Circuit);

}  // namespace
}  // namespace oth::test
