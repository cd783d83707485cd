// What cannot be right is mended, refused or marked as a fault, and what is right gets no warning.
#include <numbers>

#include "network/s_parameters.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test::port_checks {
namespace {

using Texts = std::vector<std::string>;

/// A quarter of a monopole of 25 mm. The top of the band keeps the automatic mesh small.
std::string monopole(const std::string& more = "") {
  return R"(units: mm
frequency: [1 MHz, 30 MHz, 100 MHz, 3 GHz]
mesh: {cells_per_wavelength: 10}
boundary: {xmin: pmc, ymin: pmc, zmin: pec}
geometry: [{material: pec, wire: {points: [[0, 0, 0], [0, 0, 25]]}}]
ports: [{name: feed, from: [0, 0, 0], to: [0, 0, 2], impedance: 2e4}]
)" + more;
}

std::string dipole_of(const std::string& bodies) {
  return "units: mm\nfrequency: 2.7 GHz\nmesh: {cells_per_wavelength: 8}\n"
         "ports: [{name: feed, from: [0, 0, -1], to: [0, 0, 1]}]\ngeometry:\n" +
         bodies;
}

FrequencyResults combined(const std::string& yaml, double hz, const std::vector<SolveResults>& solves) {
  return combine(Model(deck::parse_deck(yaml)), hz, solves);
}

class PortChecks : public PhysicsTest {};

TEST_P(PortChecks, SmallAntennaHasItsRadiationResistanceAtTheFootOfAWideBand) {
  const Model model = model_of(monopole());
  for (const double hz : {3e7, 1e8}) {
    const FrequencyResults found = solve_at(device, model, hz, {.tolerance = 1e-9});
    // Of a short monopole, four times over. The wire's end and the gap add a few per cent to its height.
    const double ohms = 160 * std::pow(std::numbers::pi * 0.025 * hz / deck::speed_of_light, 2);
    EXPECT_NEAR(figure("resistance over theory", found.zin[0].impedance.real() / ohms), 1.04, 0.06) << hz;
    EXPECT_EQ(found.faults, Texts{});
  }
}

TEST_P(PortChecks, PointCurrentHasHertzsPowerAtTheFootOfAWideBand) {
  const Model model = model_of(R"(units: mm
frequency: [100 MHz, 3 GHz]
mesh: {cells_per_wavelength: 10}
currents: [{at: [0, 0, 0], moment: [0, 0, 1]}]
)");
  const FrequencyResults found = solve_at(device, model, 1e8);
  const double watts = std::numbers::pi / 3 * deck::eta0 * std::pow(1e8 / deck::speed_of_light, 2);
  EXPECT_NEAR(found.solves[0].power.value().radiated / watts, 1, 0.05);
  EXPECT_EQ(found.faults, Texts{});
}

TEST(PortCheck, LoadInUnbrokenMetalIsRefused) {
  const std::string deck = dipole_of(R"(  - {material: pec, box: {from: [-1, -1, 1], to: [1, 1, 25]}}
  - {material: pec, box: {from: [-1, -1, -25], to: [1, 1, -1]}}
loads: [{from: [0, 0, 5], to: [0, 0, 7], r: 100}]
)");
  EXPECT_TRUE(warns({refusal_of(deck)}, {"deck.yaml:8", "shorted", "gap"}));
}

TEST_P(PortChecks, PmlThatStaysTooNearIsAFault) {
  const Model model = model_of(monopole("pml: {cells: 4}\n"));
  EXPECT_TRUE(warns(solve_at(device, model, 1e8).faults, {"PML is only", "100 MHz"}));
  EXPECT_EQ(solve_at(device, model, 3e9).faults, Texts{});
  EXPECT_TRUE(warns(model_of(monopole("outputs: {far_field: {theta: 90, phi: 0}}\n")).warnings(),
                    {"PML is only", "1 MHz"}));
}

TEST_P(PortChecks, PmlThatReflectsIsAFault) {
  EXPECT_TRUE(
      warns(solve_at(device, model_of(monopole("pml: {reflection: 0.5}\n")), 3e9).faults, {"PML reflects"}));
}

TEST_P(PortChecks, CircuitDoesNotMindANearPml) {
  const Model model = model_of(R"(units: mm
frequency: 10 MHz
boundary: {zmin: pec}
mesh: {x: {lines: [-6, 10], cells: 8}, y: {lines: [-6, 6], cells: 6}, z: {lines: [0, 6], cells: 6}}
geometry: [{material: pec, wire: {points: [[0, 0, 1], [4, 0, 1]]}}]
ports: [{from: [0, 0, 0], to: [0, 0, 1]}, {from: [4, 0, 0], to: [4, 0, 1]}]
)");
  const FrequencyResults found = solve_at(device, model, 1e7);
  EXPECT_NEAR(std::abs(found.s[1][0]), 1, 1e-4);
  EXPECT_EQ(model.warnings(), Texts{});
  EXPECT_EQ(found.faults, Texts{});
}

TEST(PortCheck, NegativeResistanceAndLostPrecisionAreFaults) {
  EXPECT_TRUE(warns(combined(monopole(), 3e9, {{.terminals = {{Phasor{-4080, -30000}, 1}}}}).faults,
                    {"'feed'", "negative resistance", "3 GHz"}));
  SolveResults open{.terminals = {{Phasor{0, -1e9}, 1}}};
  open.report.residual = 1e-6;
  EXPECT_TRUE(warns(combined(monopole(), 3e9, {open}).faults, {"'feed'", "too high for the residual"}));
  EXPECT_TRUE(warns(combined(monopole(), 3e9, {{.terminals = {{}}}}).faults, {"no field"}));
}

TEST(PortCheck, GainIsAFaultOnALossyDeembeddedGuideToo) {
  const auto faults = [](double reflection) {
    const Phasor impedance{500, 1};
    const SolveResults solve{
        .terminals = {{1 + reflection, (1 - reflection) / impedance}},
        .modes = {{.index = {0.75, -0.0015}, .impedance = impedance, .deembedded_phase = {9, -0.02}}}};
    return combined(R"(units: mm
frequency: 10 GHz
boundary: {x: pec, y: pec}
ports: [{name: in, type: wave, from: [0, 0, 0], to: [22.86, 10.16, 0], direction: +z, deembed: 60}]
)",
                    1e10, {solve})
        .faults;
  };
  EXPECT_EQ(faults(1), Texts{});
  EXPECT_TRUE(warns(faults(1.05), {"'in'", "power gain of 1.10"}));
}

TEST(PortCheck, PortInUnbrokenMetalIsRefused) {
  for (const std::string shape :
       {"cylinder: {from: [0, 0, -25], to: [0, 0, 25], radius: 4}",
        "box: {from: [0, 0, -25], to: [2, 2, 25]}", "box: {from: [-1, 0, -25], to: [1, 0, 25]}"}) {
    EXPECT_TRUE(warns({refusal_of(dipole_of("  - {material: pec, " + shape + "}\n"))},
                      {"deck.yaml:4", "'feed'", "shorted", "gap"}))
        << shape;
  }
  EXPECT_EQ(
      model_of(dipole_of("  - {material: pec, cylinder: {from: [0, 0, -25], to: [0, 0, 25], radius: 0.5}}\n"
                         "  - {material: vacuum, box: {from: [-1, -1, -1], to: [1, 1, 1]}}\n"))
          .warnings(),
      Texts{});
}

TEST(PortCheck, PortInAConductorThatIsMeshedAsAVolumeIsRefused) {
  EXPECT_TRUE(warns({refusal_of(R"(units: um
frequency: 100 MHz
materials: {copper: {sigma: 5.8e7}}
mesh: {x: &a {lines: [0, 10], cells: 10}, y: *a, z: *a}
geometry: [{material: copper, box: {from: [4, 4, 1], to: [6, 6, 9]}}]
ports: [{from: [5, 5, 4], to: [5, 5, 5]}]
)")},
                    {"shorted"}));
}

TEST(PortCheck, FeedBesideAShortingPinIsNoShort) {
  const Model model = model_of(R"(units: mm
frequency: 3 GHz
boundary: {all: mur, zmin: pec}
mesh: {x: &a {lines: [0, 10], cells: 10}, y: *a, z: *a}
geometry:
  - {material: pec, box: {from: [2, 2, 2], to: [8, 8, 2]}}
  - {material: pec, box: {from: [2, 2, 0], to: [2, 8, 2]}}
ports: [{from: [3, 5, 0], to: [3, 5, 2]}]
)");
  EXPECT_TRUE(warns(model.warnings(), {"loop", "one cell wide"}));
}

TEST(PortCheck, SoundModelsGetNoWarning) {
  const std::string twin_guides = R"(units: um
wavelength: 1.55
materials: {si: {index: 3.476}}
mesh: {cells_per_wavelength: 10}
geometry: [{material: si, box: {from: [0, -0.25, 0], to: [0.3, 0.25, 0.22]}, repeat: {count: [1, 2, 1], step: [0, 1.5, 0]}}]
plane_wave: {from: {theta: 0}}
)";
  const std::string superconducting_film = R"(units: um
frequency: 6 GHz
boundary: {x: pmc, y: pmc, zmin: pec, zmax: pmc}
mesh: {region: {from: [0, 0, 0], to: [1000, 10, 3]}}
materials: {film: {drude: [{plasma: 1.908538e+14, damping: 0}]}}
geometry: [{material: film, layer: {z: [1, 1.1]}}]
ports: [{from: [0, 0, 0], to: [0, 10, 1], direction: +z}]
)";
  const std::string line_drawn_into_the_pml = R"(units: mm
frequency: 1 GHz
boundary: {y: pec, z: pec}
mesh: {x: {lines: [0, 4], cells: 4}, y: &a {lines: [-2, 2], cells: 4}, z: *a}
geometry: [{material: pec, box: {from: [-1, -1, 0], to: [4, 1, 0]}}]
ports: [{type: wave, from: [1, -2, -2], to: [1, 2, 2], direction: +x}]
)";
  for (const std::string& yaml : {twin_guides, superconducting_film, line_drawn_into_the_pml})
    EXPECT_EQ(model_of(yaml).warnings(), Texts{}) << yaml;
}

TEST(PortCheck, ObliqueWaveOnAMurFaceOfAPeriodicCellIsRefused) {
  EXPECT_TRUE(warns({refusal_of(R"(wavelength: 1
boundary: {x: periodic, y: periodic, z: mur}
mesh: {x: &a {lines: [0, 0.4], cells: 4}, y: *a, z: {lines: [-0.5, 0.5], cells: 10}}
geometry: [{material: pec, box: {from: [0.1, 0.1, 0], to: [0.3, 0.3, 0]}}]
plane_wave: {from: {theta: 45}}
)")},
                    {"Mur", "17%", "PML"}));
}

OTH_ON_EACH_DEVICE(PortChecks);

}  // namespace
}  // namespace oth::test::port_checks
