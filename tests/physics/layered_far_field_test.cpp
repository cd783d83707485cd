#include <functional>
#include <numbers>

#include "results/polarisation.hpp"
#include "tests/physics/physics_test.hpp"
#include "tests/physics/theory.hpp"

namespace oth::test {
namespace {

/// E along theta and along phi.
using FarPair = std::array<Phasor, 2>;
using Pattern = std::function<FarPair(double theta, double phi)>;

/// At a wavelength of 1 m: the far field of 1 A m, broadside in vacuum.
const Phasor broadside_field{0, -deck::eta0 / 2};
const Phasor perfect_metal{1, -1e24};

Phasor phase_over(Phasor wavelengths) { return std::exp(Phasor(0, 2 * std::numbers::pi) * wavelengths); }

/// The direct and the reflected ray of a current at a height in vacuum over films, whose top is z = 0.
Pattern ray_sum(const std::vector<theory::Film>& films, const Phasor3& moment, double height) {
  return [=](double theta, double phi) -> FarPair {
    if (theta >= 90) return {};
    const double t = theta * deck::radians_per_degree;
    const double p = phi * deck::radians_per_degree;
    const Phasor up = phase_over(height * std::cos(t));
    const Phasor tm = theory::reflection(films, theta, true) / up;
    const Phasor te = theory::reflection(films, theta, false) / up;
    return {broadside_field * (std::cos(t) * (moment[0] * std::cos(p) + moment[1] * std::sin(p)) * (up + tm) -
                               std::sin(t) * moment[2] * (up - tm)),
            broadside_field * (moment[1] * std::cos(p) - moment[0] * std::sin(p)) * (up + te)};
  };
}

/// The same over a half space of glass, and in it, where the near field becomes rays beyond the critical
/// angle.
Pattern over_glass(double eps, const Phasor3& moment, double height) {
  return [=](double theta, double phi) -> FarPair {
    if (theta <= 90) return ray_sum({{1}, {eps}}, moment, height)(theta, phi);
    const double t = theta * deck::radians_per_degree;
    const double p = phi * deck::radians_per_degree;
    const Phasor way = broadside_field *
                       phase_over(-height * std::conj(std::sqrt(Phasor(1 - eps * std::pow(std::sin(t), 2)))));
    const Phasor tm = theory::reflection({{eps}, {1}}, 180 - theta, true);
    const Phasor te = theory::reflection({{eps}, {1}}, 180 - theta, false);
    return {way * (std::cos(t) * (moment[0] * std::cos(p) + moment[1] * std::sin(p)) * (1.0 + tm) -
                   std::sin(t) * moment[2] * eps * (1.0 - tm)),
            way * (moment[1] * std::cos(p) - moment[0] * std::sin(p)) * (1.0 + te)};
  };
}

/// The largest, over the peak.
double pattern_error(const SolveResults& solve, const Pattern& exact) {
  double error = 0;
  double peak = 0;
  for (const FarFieldSample& sample : solve.far_fields.at(0)) {
    const auto [theta, phi] = exact(sample.theta, sample.phi);
    error = std::max({error, std::abs(sample.e_theta - theta), std::abs(sample.e_phi - phi)});
    peak = std::max({peak, std::abs(theta), std::abs(phi)});
  }
  return error / peak;
}

/// In watts, with a refractive index below the horizon.
double pattern_power(const Pattern& pattern, double index_below) {
  constexpr int steps = 3600;
  double sum = 0;
  for (int n = 0; n < steps; ++n) {
    const double theta = (n + 0.5) * 180 / steps;
    for (const double phi : {0, 90, 180, 270}) {
      const auto [e_theta, e_phi] = pattern(theta, phi);
      sum += (std::norm(e_theta) + std::norm(e_phi)) * std::sin(theta * deck::radians_per_degree) *
             (theta > 90 ? index_below : 1);
    }
  }
  return sum * std::numbers::pi * std::numbers::pi / (4 * steps * deck::eta0);
}

const std::string small_region = R"(
wavelength: 1
pml: {cells: 6}
mesh: {x: {lines: [-0.2, 0.2], cells: [16]}, y: {lines: [-0.2, 0.2], cells: [16]}, z: {lines: [-0.25, 0.25], cells: [20]}}
)";
const std::string whole_sphere =
    "outputs: {far_field: {theta: {from: 0, to: 180, points: 19}, phi: [0, 70, 200]}}\n";
const std::string tilted_current = "currents: [{at: [0, 0, 0.05], moment: [1, 0.5j, -0.8]}]\n";
const Phasor3 tilted_moment{1, {0, 0.5}, -0.8};

class LayeredFarField : public PhysicsTest {
 protected:
  SolveResults solved(const std::string& yaml) const {
    const FrequencyResults found = solve(yaml);
    EXPECT_EQ(found.faults, std::vector<std::string>{});
    return found.solves[0];
  }
};

TEST_P(LayeredFarField, CurrentOverGlassRadiatesIntoBothHalfSpaces) {
  const SolveResults found = solved(small_region + whole_sphere + tilted_current + R"(
materials: {glass: {eps: 2.25}}
geometry: [{material: glass, layer: {z: [-inf, 0]}}]
)");
  const Pattern exact = over_glass(2.25, tilted_moment, 0.05);
  EXPECT_LT(figure("error", pattern_error(found, exact)), 0.005);
  const FarFieldSample& below = found.far_fields[0][3 * 15];
  const auto [e_theta, e_phi] = exact(below.theta, below.phi);
  const double directivity = 2 * std::numbers::pi * 1.5 * (std::norm(e_theta) + std::norm(e_phi)) /
                             (deck::eta0 * pattern_power(exact, 1.5));
  const FarFieldScales& scales = found.far_field_scales;
  EXPECT_NEAR(figure("directivity", scales.directivity.value() * below.intensity() / directivity), 1, 0.005);
  EXPECT_NEAR(figure("gain", scales.gain.value() * below.intensity() / directivity), 1, 0.01);
  EXPECT_NEAR(std::pow(polarisation(below, *scales.gain).total, 2) / directivity, 1, 0.01);
}

TEST_P(LayeredFarField, CurrentOverSoilIsTheSumOfTwoRays) {
  const SolveResults found = solved(R"(
frequency: 3.75 MHz
materials: {soil: {eps: 17, sigma: 0.015}}
geometry: [{material: soil, layer: {z: [-inf, 0]}}]
currents: [{at: [0, 0, 2], moment: [1, 0, 0]}]
outputs: {far_field: true}
)");
  const double wavelength = deck::speed_of_light / 3.75e6;
  const Phasor soil{17, -0.015 / (deck::angular_frequency(3.75e6) * deck::eps0)};
  const Pattern exact = ray_sum({{1}, {soil}}, {1 / wavelength, 0, 0}, 2 / wavelength);
  EXPECT_LT(figure("error", pattern_error(found, exact)), 1e-3);
  // The soil takes most of the power, which lowers the gain and not the directivity.
  EXPECT_NEAR(found.far_field_scales.directivity.value() * deck::eta0 * pattern_power(exact, 1),
              2 * std::numbers::pi, 0.02);
  EXPECT_NEAR(figure("accepted", found.power->accepted), 0.1577, 0.003);
}

TEST_P(LayeredFarField, SurfaceWaveOfAGroundedSlabLowersOnlyTheGain) {
  const Pattern exact = ray_sum({{1}, {4, 0.11}, {perfect_metal}}, tilted_moment, 0.05);
  const std::string slab = whole_sphere + tilted_current + R"(
wavelength: 1
pml: {cells: 6}
materials: {board: {eps: 4}, copper: {sigma: 5.8e7}}
mesh: {x: {lines: [-0.2, 0.2], cells: [16]}, y: {lines: [-0.2, 0.2], cells: [16]}, z: {lines: [-0.11, 0, 0.25], cells: [6, 10]}}
geometry:
  - {material: board, layer: {z: [-0.11, 0]}}
)";
  for (const std::string ground :
       {"boundary: {zmin: pec}", "  - {material: copper, layer: {z: [-0.11, -0.11]}}"}) {
    const SolveResults found = solved(slab + ground);
    EXPECT_LT(figure("error", pattern_error(found, exact)), 0.005);
    const FarFieldScales& scales = found.far_field_scales;
    EXPECT_NEAR(*scales.directivity * deck::eta0 * pattern_power(exact, 1) / (2 * std::numbers::pi), 1, 0.01);
    EXPECT_LT(*scales.gain, 0.7 * *scales.directivity);
  }
}

TEST_P(LayeredFarField, ResistiveSheetReflectsAsAThinFilm) {
  const SolveResults found = solved(small_region + tilted_current + R"(
materials: {film: {sigma: 5000, thickness: 1 um}}
geometry: [{material: film, layer: {z: [0, 0]}}]
outputs: {far_field: {theta: [0, 30, 60, 80], phi: [0, 70, 200]}}
)");
  const Phasor film{1, -5000 * deck::eta0 / (2 * std::numbers::pi)};
  EXPECT_LT(figure("error", pattern_error(found, ray_sum({{1}, {film, 1e-6}, {1}}, tilted_moment, 0.05))),
            0.005);
}

TEST_P(LayeredFarField, MagneticHalfSpaceAlongXWithAWallOfSymmetry) {
  // All that a current gives to lossless half spaces is in their patterns, which no other stack lets one
  // check.
  const std::string stack = R"(
wavelength: 1
pml: {cells: 6}
materials: {ferrite: {eps: 1.5, mu: 1.8}}
geometry: [{material: ferrite, layer: {x: [0.012, inf]}}]
outputs: {far_field: {theta: [20, 80, 140], phi: [10, 130]}}
mesh:
  x: {lines: [-0.25, 0.25], cells: [20]}
  z: {lines: [-0.2, 0.2], cells: [16]}
)";
  const std::string current = "{at: [-0.05, 0.15, 0], moment: [1, 0.7, 1j]}";
  const SolveResults half = solved(
      stack + "  y: {lines: [0.1, 0.35], cells: [10]}\nboundary: {ymin: pec}\ncurrents: [" + current + "]");
  const SolveResults whole = solved(stack + "  y: {lines: [-0.15, 0.35], cells: [20]}\ncurrents: [" +
                                    current + ", {at: [-0.05, 0.05, 0], moment: [-1, 0.7, -1j]}]");
  for (const SolveResults& found : {half, whole})
    EXPECT_NEAR(figure("efficiency", *found.far_field_scales.gain / *found.far_field_scales.directivity), 1,
                0.01);
  for (std::size_t i = 0; i < whole.far_fields[0].size(); ++i) {
    EXPECT_LT(std::abs(half.far_fields[0][i].e_theta - whole.far_fields[0][i].e_theta), 1e-6);
    EXPECT_LT(std::abs(half.far_fields[0][i].e_phi - whole.far_fields[0][i].e_phi), 1e-6);
  }
}

TEST_P(LayeredFarField, MonopoleOnAGroundLayerHasTwiceTheGainOfADipole) {
  for (const int side : {1, -1}) {
    const SolveResults found = solved("parameters: {s: " + std::to_string(side) + R"(}
units: mm
frequency: 3 GHz
geometry:
  - {material: pec, layer: {z: [-0.5 - s/2, 0.5 - s/2]}}
  - {material: pec, wire: {points: [[0, 0, s], [0, 0, 23*s]]}}
ports: [{from: [0, 0, 0], to: [0, 0, s]}]
outputs: {far_field: {theta: [90, 90 + 30*s], phi: 0}}
)");
    const double intensity = found.far_fields[0][0].intensity();
    EXPECT_NEAR(figure("dBi", decibels(*found.far_field_scales.directivity * intensity)), 5.15, 0.04);
    EXPECT_NEAR(decibels(*found.far_field_scales.gain * intensity), 5.15, 0.08);
    EXPECT_LT(found.far_fields[0][1].intensity(), 1e-10 * intensity);
  }
}

TEST_P(LayeredFarField, SlotInAGroundLayerIsADipoleOnBothSides) {
  const SolveResults found = solved(R"(
wavelength: 1
mesh: {cells_per_wavelength: 12}
geometry:
  - {material: pec, layer: {z: [-0.02, 0]}}
  - {material: vacuum, box: {from: [-0.24, -0.01, -0.02], to: [0.24, 0.01, 0]}}
ports: [{from: [0, -0.01, 0], to: [0, 0.01, 0], impedance: 400}]
outputs: {far_field: {theta: [0, 180], phi: 0}}
)");
  for (const FarFieldSample& sample : found.far_fields[0])
    EXPECT_NEAR(figure("dBi", decibels(*found.far_field_scales.gain * sample.intensity())), 2.15, 0.15);
}

TEST_P(LayeredFarField, GrainOverGlassScattersAsADipoleInTheStandingWave) {
  const SolveResults found = solved(small_region + whole_sphere + R"(
materials: {glass: {eps: 2.25}, grain: {eps: 1.001}}
geometry:
  - {material: glass, layer: {z: [-inf, 0]}}
  - {material: grain, box: {from: [-0.0125, -0.0125, 0.0625], to: [0.0125, 0.0125, 0.0875]}}
plane_wave: {from: {theta: 30, phi: 0}, polarization: phi}
)");
  // Born's approximation.
  const Phasor up = phase_over(0.075 * std::cos(std::numbers::pi / 6));
  const Phasor field = up + theory::reflection({{1}, {2.25}}, 30, false) / up;
  const Phasor moment = Phasor(0, 2 * std::numbers::pi / deck::eta0) * 1e-3 * std::pow(0.025, 3) * field;
  const Pattern exact = over_glass(2.25, {0, moment, 0}, 0.075);
  EXPECT_LT(figure("error", pattern_error(found, exact)), 8e-3);
  const CrossSections& sections = found.cross_section.value();
  const auto rcs = [&](double theta, double phi) {
    return 4 * std::numbers::pi * std::norm(exact(theta, phi)[1]);
  };
  EXPECT_NEAR(figure("backward", sections.backward / rcs(30, 0)), 1, 6e-3);
  EXPECT_NEAR(figure("forward", sections.forward / (1.5 * rcs(150, 180))), 1, 6e-3);
  EXPECT_NEAR(figure("scattering", sections.scattering / (2 * deck::eta0 * pattern_power(exact, 1.5))), 1,
              6e-3);
}

TEST_P(LayeredFarField, CrossSectionsOverLossyLayersDoNotDependOnTheRegion) {
  const auto within = [&](const std::string& half, const std::string& cells) {
    const std::string axis = "{lines: [-" + half + ", " + half + "], cells: [" + cells + "]}";
    return solved("mesh: {x: " + axis + ", y: " + axis + ", z: " + axis + R"(}
wavelength: 1
materials: {soil: {eps: 2-1j}, resin: {eps: 3-0.01j}, copper: {sigma: 5.8e7}}
geometry:
  - {material: copper, layer: {z: [-inf, -0.15]}}
  - {material: soil, layer: {z: [-0.15, 0]}}
  - {material: resin, box: {from: [-0.05, -0.05, -0.05], to: [0.05, 0.05, 0.05]}}
plane_wave: {from: {theta: 30, phi: 0}}
)")
        .cross_section.value();
  };
  const CrossSections near = within("0.25", "10");
  const CrossSections far = within("0.5", "20");
  EXPECT_NEAR(near.scattering / far.scattering, 1, 0.01);
  EXPECT_NEAR(near.absorption / far.absorption, 1, 0.01);
  EXPECT_NEAR(near.backward / far.backward, 1, 0.01);
}

TEST_P(LayeredFarField, CrossSectionsThatDoNotExistAreLeftOut) {
  const FrequencyResults found = solve(small_region + R"(
geometry: [{name: cable, material: pec, wire: {points: [[0, 0, -0.25], [0, 0, 0.15]]}}]
plane_wave: {from: {theta: 90, phi: 0}}
)");
  EXPECT_FALSE(found.solves[0].cross_section);
  EXPECT_TRUE(warns(found.warnings, {"left out", "'cable'", "zmin"}));
}

TEST_P(LayeredFarField, OpenFdtdsPatternOverLayersIsAFault) {
  Model model(deck::parse_deck(R"(OpenFDTD 4 2
xmesh = -0.03 8 0.03
ymesh = -0.03 8 0.03
zmesh = -0.01 8 0.05
geometry = 1 1 -0.03 0.03 -0.03 0.03 -0.01 -0.0025
geometry = 1 1 0 0 0 0 -0.0025 0.02
feed = Z 0 0 0 1 0 50
frequency1 = 3e9 3e9 0
frequency2 = 3e9 3e9 0
plotfar1d = X 4
end
)",
                               "deck.ofd"));
  model.rasterise();
  EXPECT_TRUE(warns(solve_at(device, model, 3e9).faults, {"far field", "xmin", "rules: native"}));
}

TEST(FarField, IsRefusedWhereThereIsNone) {
  const std::string deck =
      small_region + whole_sphere +
      "materials: {glass: {eps: 2.25}, soil: {eps: 4-1j}, film: {sigma: 5000, thickness: 1 um}}\n";
  const auto refused = [&](const std::string& rest, const std::string& cause) {
    return warns({refusal_of(deck + rest)}, {"no far field", cause});
  };
  const std::string fed = tilted_current;
  EXPECT_TRUE(refused(fed + "background: soil", "lossy"));
  EXPECT_TRUE(refused(fed + "boundary: {x: periodic}", "periodic along x"));
  EXPECT_TRUE(refused(fed + "boundary: {y: pec}", "both ends of y"));
  EXPECT_TRUE(
      refused(fed + "boundary: {zmin: pec}\ngeometry: [{material: soil, layer: {z: [0.1, inf]}}]", "lossy"));
  EXPECT_TRUE(refused(
      fed + "geometry: [{name: cable, material: pec, wire: {points: [[0.1, 0, -0.25], [0.1, 0, 0]]}}]",
      "'cable' reaches the boundary at zmin"));
  EXPECT_TRUE(refused(fed + R"(geometry:
  - {name: block, material: pec, box: {from: [-1, -1, -1], to: [1, 1, 1]}}
  - {material: vacuum, box: {from: [-0.1, -0.1, -0.1], to: [0.1, 0.1, 1]}})",
                      "'block'"));
  const std::string glass = fed + "geometry:\n  - {material: glass, layer: {z: [-inf, 0]}}\n";
  EXPECT_TRUE(refused(glass + "  - {name: wall, material: pec, layer: {x: [0.1, 0.1]}}", "'wall'"));
  EXPECT_TRUE(
      refused(glass + "  - {name: trench, material: vacuum, box: {from: [0.1, -1, -0.1], to: [0.15, 1, 0]}}",
              "'trench'"));
  EXPECT_EQ(
      refusal_of(deck + glass + "  - {material: pec, box: {from: [0.1, -0.1, 0], to: [0.15, 0.1, 0.1]}}\n" +
                 "  - {material: vacuum, box: {from: [0.1, -1, 0.05], to: [0.15, 0, 0.1]}}"),
      "");
  const std::string lit = "plane_wave: {from: {theta: 180, phi: 0}}\n";
  EXPECT_TRUE(refused(lit + "geometry: [{material: soil, layer: {z: [-inf, 0]}}]", "arrives in a lossy"));
  EXPECT_TRUE(refused(lit + "geometry: [{material: film, layer: {z: [0, 0]}}]", "resistive layer"));
}

OTH_ON_EACH_DEVICE(LayeredFarField);

}  // namespace
}  // namespace oth::test
