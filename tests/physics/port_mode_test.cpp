// Which mode a wave port takes, with which sign and impedance, and how its guide ends.
#include <numbers>

#include "physics/wave_port.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test::port_modes {
namespace {

model::PortWave first_wave(const Model& model, double hz) { return Problem(model, hz).wave(0); }

/// Of the first port, which takes no solve of the field.
double index_in(const std::string& yaml) {
  deck::Description deck = deck::parse_deck(yaml);
  deck.ports.resize(1);
  Model model(std::move(deck));
  model.rasterise();
  const double hz = model.description().frequencies.front();
  return first_wave(model, hz).mode.wavenumber.real() / model::vacuum_wavenumber(hz);
}

/// Bodies in oxide, with ports at x = 0 and 0.3 over a rectangle such as "-1, -1" to "1, 1".
std::string chip(const std::string& bodies, const std::string& from, const std::string& to,
                 const std::string& keys = "") {
  return R"(units: um
wavelength: 1.55
materials: {si: {index: 3.476}, oxide: {index: 1.444}, nitride: {index: 2}}
background: oxide
mesh: {cells_per_wavelength: 12}
geometry:
)" + bodies +
         "ports:\n  - {type: wave, from: [0, " + from + "], to: [0, " + to + "], direction: +x" + keys +
         "}\n  - {type: wave, from: [0.3, " + from + "], to: [0.3, " + to + "], direction: -x" + keys + "}\n";
}

std::string core(double left, double right, const std::string& material = "si", double top = 0.22) {
  return "  - {material: " + material + ", box: {from: [0, " + std::to_string(left) + ", 0], to: [0.3, " +
         std::to_string(right) + ", " + std::to_string(top) + "]}}\n";
}

const std::string strip = core(-0.25, 0.25);
const std::string handle = "  - {material: si, layer: {z: [-inf, -1]}}\n";

/// The accepted indices of 500 x 220 nm of silicon in oxide. Twelve cells per wavelength come within 0.03.
constexpr double strip_te = 2.445;
constexpr double strip_tm = 1.770;
constexpr double mesh_error = 0.03;

class PortModes : public PhysicsTest {};

TEST(PortLine, IsTheStripAtTheCentreAndNotABuriedNeighbour) {
  // Hammerstad's formula gives the microstrip an index of 2.56. The neighbour's is near 3.
  EXPECT_NEAR(index_in(R"(units: mm
frequency: 1 GHz
boundary: {zmin: pec}
materials: {alumina: {eps: 9.8}}
geometry:
  - {material: alumina, layer: {z: [0, 0.635]}}
  - {material: pec, box: {from: [-1, -0.3, 0.635], to: [3, 0.3, 0.635]}}
  - {material: pec, box: {from: [-1, 3, 0.3], to: [3, 3.5, 0.3]}}
ports: [{type: wave, from: [0, -6, 0], to: [0, 6, 4], direction: +x}]
)"),
              2.56, 0.06);
}

TEST_P(PortModes, LineKeepsItsSignWhereItsStripMovesToTheOtherPlane) {
  const FrequencyResults found = solve(R"(units: mm
frequency: 1 GHz
boundary: {y: pec, z: pec}
mesh: {cells_per_wavelength: 8, region: {from: [-inf, -2, 0], to: [inf, 2, 1]}}
geometry:
  - {material: pec, box: {from: [0, -0.7, 0.45], to: [2, 0.7, 0.45]}}
  - {material: pec, box: {from: [2, -0.7, 0.45], to: [2, 0.7, 0.55]}}
  - {material: pec, box: {from: [2, -0.7, 0.55], to: [4, 0.7, 0.55]}}
ports:
  - {type: wave, from: [0, -2, 0], to: [0, 2, 1], direction: +x}
  - {type: wave, from: [4, -2, 0], to: [4, 2, 1], direction: -x}
)");
  EXPECT_LT(std::abs(found.s[1][0] - std::polar(1.0, -model::vacuum_wavenumber(1e9) * 4e-3)), 0.005);
}

TEST_P(PortModes, LineAndLumpedPortAgreeOnTheLiveConductor) {
  // The strip lies over its ground, then under it, and then over a ground that touches no side.
  const std::pair<std::string, std::string> lines[] = {
      {"geometry:\n  - {material: pec, box: {from: [0, -0.5, 0.2], to: [3, 0.5, 0.2]}}\n",
       "from: [3, -0.5, 0], to: [3, 0.5, 0.2], direction: +z"},
      {"geometry:\n  - {material: pec, box: {from: [0, -0.5, 1.8], to: [3, 0.5, 1.8]}}\n",
       "from: [3, -0.5, 1.8], to: [3, 0.5, 2], direction: -z"},
      {"materials: {film: {eps: 1.1}}\ngeometry:\n"
       "  - {material: film, box: {from: [0, -0.5, 0.8], to: [3, 0.5, 1]}}\n"
       "  - {material: pec, box: {from: [0, -0.5, 0.8], to: [3, 0.5, 0.8]}}\n"
       "  - {material: pec, box: {from: [0, -1.5, 1], to: [3, 1.5, 1]}}\n",
       "from: [3, -0.5, 0.8], to: [3, 0.5, 1], direction: -z"}};
  const auto through = [&](const std::string& bodies, const std::string& gap) {
    return solve(R"(units: mm
frequency: 1 GHz
boundary: {y: pec, z: pec, xmax: pmc}
mesh: {x: {lines: [0, 3], cells: 3}, y: {lines: [-2, 2], cells: 16}, z: {lines: [0, 2], cells: 10}}
)" + bodies + "ports:\n  - {type: wave, from: [0, -2, 0], to: [0, 2, 2], direction: +x}\n  - {" +
                 gap + "}\n")
        .s[1][0];
  };
  for (const auto& [bodies, gap] : lines) EXPECT_GT(through(bodies, gap).real(), 0.9) << bodies;
}

TEST_P(PortModes, OddModeKeepsItsSignOnALopsidedMesh) {
  // Two equal guides. A node lies at the peak of the first lobe of TE20 in one, and of the second in the
  // other.
  const FrequencyResults found = solve(R"(units: mm
frequency: 16 GHz
boundary: {y: pec, z: pec}
mesh: {x: {lines: [0, 6], cells: 6}, y: {lines: [0, 12, 24, 36, 48], cells: [8, 7, 7, 8]}, z: {lines: [0, 4], cells: 2}}
geometry: [{material: pec, box: {from: [0, 24, 0], to: [6, 24, 4]}}]
outputs: {probes: [[0, 6, 2], [0, 30, 2]]}
ports:
  - {type: wave, mode: 2, from: [0, 0, 0], to: [0, 24, 4], direction: +x}
  - {type: wave, mode: 2, from: [0, 24, 0], to: [0, 48, 4], direction: +x}
)");
  for (int port = 0; port < 2; ++port) EXPECT_GT(found.solves[port].probes[port].e[2].real(), 0) << port;
}

TEST(PortMode, MicrostripImpedanceRisesWithTheCurrentInItsStrip) {
  const Model model = model_of(R"(units: mm
frequency: [1 GHz, 10 GHz, 20 GHz, 30 GHz]
boundary: {zmin: pec}
materials: {alumina: {eps: 9.8}}
geometry:
  - {material: alumina, layer: {z: [0, 0.635]}}
  - {material: pec, box: {from: [-1, -0.3, 0.635], to: [3, 0.3, 0.635]}}
ports:
  - {type: wave, from: [0, -4, 0], to: [0, 4, 4], direction: +x}
  - {type: wave, from: [2, -4, 0], to: [2, 4, 4], direction: -x}
)");
  // 2P/I^2 with the current in the strip. The current in the walls would give a fall to 37.6 ohms.
  const double lowest = first_wave(model, 1e9).impedance.real();
  // The static value is from finite volumes on a grid that is graded down to 1 um.
  EXPECT_NEAR(figure("impedance", lowest), 50.04, 0.4);
  for (const auto& [hz, rise] : {std::pair{1e10, 49.5 / 49}, {2e10, 52.3 / 49}, {3e10, 56.4 / 49}})
    EXPECT_NEAR(figure("rise", first_wave(model, hz).impedance.real() / lowest), rise, 0.004) << hz;
}

TEST_P(PortModes, GuideAtTheCentreIsDrivenOverASubstrateAndBesideItsTwin) {
  const FrequencyResults found = solve(chip(strip + core(0.9, 1.4) + handle, "-1.6, -1.5", "1.6, 0.8") +
                                       "outputs: {probes: [[0.15, 0, 0.1], [0.15, 1.15, 0.1]]}\n");
  EXPECT_NEAR(found.modes[0].index.real(), strip_te, mesh_error);
  EXPECT_NEAR(decibels(std::norm(found.s[1][0])), 0, 6e-4);
  EXPECT_LT(std::abs(found.solves[0].probes[1].e[1] / found.solves[0].probes[0].e[1]), 1e-3);
  EXPECT_EQ(found.faults, std::vector<std::string>{});
}

TEST(PortMode, OtherGuidesInTheRectangleDoNotChangeTheIndex) {
  const auto index = [](const std::string& bodies) { return index_in(chip(bodies, "-2, -1.6", "2, 1.8")); };
  const std::string slab = "  - {material: si, layer: {z: [0, 0.09]}}\n";
  const std::string nitride = core(-0.6, 0.6, "nitride", 0.4);
  EXPECT_NEAR(index(strip + core(0.8, 1.6)), strip_te, mesh_error);
  // So near a neighbour is coupled, and the port takes the mode of the pair that lies at its centre.
  EXPECT_NEAR(index(strip + core(0.4, 1.2)), strip_te, mesh_error);
  EXPECT_NEAR(index(slab + strip + core(1, 1.8)), index(slab + strip), 2e-4);
  EXPECT_NEAR(index(nitride + "  - {material: si, layer: {z: [-inf, -1.3]}}\n"), index(nitride), 2e-3);
}

TEST(PortMode, RailsOfASlotAreOneGuide) {
  const std::string rails = core(-0.29, -0.05) + core(0.05, 0.29);
  const double alone = index_in(chip(rails, "-1.5, -1", "1.5, 1.2", ", target_index: 3"));
  EXPECT_NEAR(index_in(chip(rails + core(1.5, 2), "-1.8, -1", "2.2, 1.2")), alone, 3e-4);
}

TEST(PortMode, HollowGuideInALargerRectangleIsNoCoax) {
  const double index = index_in(R"(units: mm
frequency: 10 GHz
geometry:
  - {material: pec, box: {from: [0, -12.43, -6.08], to: [10, 12.43, 6.08]}}
  - {material: vacuum, box: {from: [0, -11.43, -5.08], to: [10, 11.43, 5.08]}}
ports: [{type: wave, from: [0, -30, -25], to: [0, 30, 25], direction: +x}]
)");
  EXPECT_NEAR(index, std::sqrt(1 - std::pow(deck::speed_of_light / (2 * 22.86e-3 * 1e10), 2)), 0.002);
}

TEST(PortMode, TargetIndexPicksAModeOfTheGuideOrOfItsNeighbour) {
  const auto index = [](const std::string& keys) {
    return index_in(chip(strip + core(0.9, 1.7) + handle, "-2.2, -1.5", "2.2, 1.2", keys));
  };
  EXPECT_NEAR(index(", target_index: 2.4"), strip_te, mesh_error);
  EXPECT_NEAR(index(", target_index: 1.8"), strip_tm, mesh_error);
  EXPECT_NEAR(index(", target_index: 2.4, mode: 2"), strip_tm, mesh_error);
  // That of 800 x 220 nm.
  EXPECT_NEAR(index(", target_index: 2.68"), 2.689, mesh_error);
}

TEST(PortMode, TargetIndexFindsAPlasmonAboveEveryMaterial) {
  const double index = index_in(R"(units: um
wavelength: 1
boundary: {y: pmc, z: pec}
materials: {metal: {eps: -1.2}}
mesh: {x: {lines: [0, 0.1], cells: 4}, y: {lines: [0, 1], cells: 6}, z: {lines: [-0.5, 0.5], cells: 200}}
geometry: [{material: metal, layer: {z: [-inf, 0]}}]
ports: [{type: wave, from: [0, 0, -0.5], to: [0, 1, 0.5], direction: +x, target_index: 2.5}]
)");
  EXPECT_NEAR(index, std::sqrt(1.2 / 0.2), 6e-3);
}

TEST(PortMode, NumberedModesCountAllOfTheRectangle) {
  EXPECT_NEAR(index_in(chip(strip + core(0.9, 1.7), "-2.2, -1", "2.2, 1.2", ", mode: 2")), strip_te,
              mesh_error);
  EXPECT_TRUE(warns({refusal_of(chip(strip + handle, "-1, -1.5", "1, 1", ", mode: 2"))},
                    {"'port 1'", "no wall", "target_index"}));
}

TEST(PortMode, RectangleThatCutsTheModeIsRefused) {
  EXPECT_TRUE(warns({refusal_of(chip(strip, "-0.33, -1", "0.33, 1"))}, {"deck.yaml:9", "enlarge"}));
  EXPECT_TRUE(warns({refusal_of(chip(strip, "-1, -0.1", "1, 0.32"))}, {"deck.yaml:9", "enlarge"}));
}

TEST(PortMode, TwoPortsCannotComeToOneMode) {
  const std::string twin = "  - {type: wave, from: [0, -1, -1], to: [0, 1, 1], direction: +x, target_index: ";
  EXPECT_TRUE(
      warns({refusal_of(chip(strip, "-1, -1", "1, 1") + twin + "2.3}\n")}, {"'port 3'", "same mode"}));
  EXPECT_EQ(refusal_of(chip(strip, "-1, -1", "1, 1") + twin + "1.8}\n"), "");
}

TEST(PortMode, DeckWithoutATargetIndexIsWrittenAsBefore) {
  const std::string text = deck::to_yaml(deck::parse_deck(chip(strip, "-1, -1", "1, 1")));
  EXPECT_TRUE(warns({text}, {"direction: +x, type: wave, mode: 1, deembed: 0}"}));
}

/// The block traps a mode that is barely cut off in the guide, so its tail reaches the PML.
std::string trapping_guide(const std::string& frequency, const std::string& mesh) {
  return "units: mm\nfrequency: " + frequency + "\nmesh: {cells_per_wavelength: 10" + mesh + R"(}
boundary: {y: pec, z: pec}
materials: {d: {eps: 6}}
geometry:
  - {material: d, layer: {z: [0, 2]}}
  - {material: pec, box: {from: [14, 14, 4], to: [16, 22, 8]}}
ports:
  - {type: wave, from: [0, 0, 0], to: [0, 22, 8], direction: +x}
  - {type: wave, from: [32, 0, 0], to: [32, 22, 8], direction: -x}
)";
}

TEST_P(PortModes, LosslessGuideNeitherGainsNorLosesNearTheNextCutOff) {
  for (const std::string frequency : {"10.5 GHz", "10.75 GHz", "11 GHz"}) {
    const FrequencyResults found = solve(trapping_guide(frequency, ""));
    EXPECT_NEAR(figure("power out", std::norm(found.s[0][0]) + std::norm(found.s[1][0])), 1, 2e-6)
        << frequency;
    EXPECT_EQ(found.faults, std::vector<std::string>{});
  }
}

TEST_P(PortModes, GuideWithWallsOfItsOwnIsLosslessJustBelowTheNextCutOff) {
  // TE20 of this guide sets in at 14.9 GHz on these cells.
  const FrequencyResults found = solve(R"(units: mm
frequency: 14.7 GHz
boundary: {y: mur, z: pec}
mesh: {x: {lines: [0, 16], cells: 16}, y: {lines: [-2, 22], cells: 12}, z: {lines: [0, 4], cells: 2}}
geometry:
  - {material: pec, box: {from: [0, 0, 0], to: [16, 0, 4]}, repeat: {count: [1, 2, 1], step: [0, 20, 0]}}
  - {material: pec, box: {from: [8, 0, 0], to: [8, 8, 4]}}
ports:
  - {type: wave, from: [0, 0, 0], to: [0, 20, 4], direction: +x}
  - {type: wave, from: [16, 0, 0], to: [16, 20, 4], direction: -x}
)");
  EXPECT_NEAR(std::norm(found.s[0][0]) + std::norm(found.s[1][0]), 1, 1e-5);
}

OTH_ON_EACH_DEVICE(PortModes);

}  // namespace
}  // namespace oth::test::port_modes
