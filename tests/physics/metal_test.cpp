#include <spdlog/fmt/fmt.h>

// Rims, cut cells and conductor loss. Most need only the mode of a port.
#include <cmath>
#include <numbers>
#include <span>

#include "physics/wave_port.hpp"
#include "raster/raster.hpp"
#include "tests/physics/physics_test.hpp"
#include "tests/physics/theory.hpp"

namespace oth::test {
namespace {

constexpr double copper_sigma = 5.8e7;

struct LineMode {
  Phasor impedance;
  Phasor index;
  double cutoff_hz = 0;
};

/// Of a guide along x that fills a rectangle, in mm. `rest` has the boundaries, materials and bodies.
LineMode line_mode(const std::string& low, const std::string& high, const std::string& rest, int mode = 1) {
  const Model model =
      model_of("units: mm\nports: [{type: wave, direction: +x, mode: " + std::to_string(mode) +
               ", from: [0, " + low + "], to: [0, " + high + "]}]\n" + rest);
  const Problem problem(model, model.description().frequencies[0]);
  const model::PortWave& wave = problem.wave(0);
  return {wave.impedance, wave.mode.wavenumber / problem.system().wavenumber, model.guides()[0].cutoff_hz()};
}

std::string lines_of(double low, double high, int cells) {
  return "{lines: [" + std::to_string(low) + ", " + std::to_string(high) + "], cells: [" +
         std::to_string(cells) + "]}";
}

std::string written_mesh(const std::string& y, const std::string& z) {
  return "mesh: {x: " + lines_of(0, 2, 4) + ", y: " + y + ", z: " + z + "}\n";
}

Phasor surface_impedance(double hz) {
  return std::sqrt(Phasor(0, deck::angular_frequency(hz) * deck::mu0 / copper_sigma));
}

/// Between planes that are 1.5 mm apart, by conformal mapping.
double stripline_impedance(double width) {
  const double modulus = std::tanh(std::numbers::pi * width / 2 / 1.5);
  return deck::eta0 / 4 * std::comp_ellint_1(std::sqrt(1 - modulus * modulus)) / std::comp_ellint_1(modulus);
}

TEST(Metal, StriplineHasItsImpedanceWhereverItsRimsLieInTheCells) {
  for (const double width : {0.2, 1.0, 1.1, 1.27, 1.4}) {
    for (const double shift : {0.0, 0.07}) {
      const std::string strip = "geometry: [{material: pec, box: {from: [-1, " +
                                std::to_string(shift - width / 2) + ", 0], to: [3, " +
                                std::to_string(shift + width / 2) + ", 0]}}]\n";
      const LineMode mode = line_mode("-4, -0.75", "4, 0.75",
                                      "frequency: 1 GHz\nboundary: {y: pec, z: pec}\n" + strip +
                                          written_mesh(lines_of(-4, 4, 32), lines_of(-0.75, 0.75, 8)));
      const double exact = stripline_impedance(width);
      EXPECT_NEAR(figure("stripline on a written mesh", mode.impedance.real() / exact), 1, 0.008)
          << width << " " << shift;
      EXPECT_NEAR(mode.index.real(), 1, 1e-5);
    }
  }
}

// A solder mask brings such cells.
TEST(Metal, StriplineHasItsImpedanceAmongCellsFarThinnerThanTheyAreWide) {
  const std::string z =
      "{lines: [-0.75, -0.155, -0.075, -0.035, -0.015, -0.005, 0, 0.005, 0.015, 0.035, 0.075, 0.155, 0.75], "
      "cells: [4, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 4]}";
  for (const double width : {0.4, 1.0, 1.27}) {
    const std::string strip = "geometry: [{material: pec, box: {from: [-1, " + std::to_string(-width / 2) +
                              ", 0], to: [3, " + std::to_string(width / 2) + ", 0]}}]\n";
    const LineMode mode = line_mode(
        "-4, -0.75", "4, 0.75",
        "frequency: 1 GHz\nboundary: {y: pec, z: pec}\n" + strip + written_mesh(lines_of(-4, 4, 32), z));
    EXPECT_NEAR(figure("stripline among thin cells", mode.impedance.real() / stripline_impedance(width)), 1,
                0.012)
        << width;
  }
}

// The references are from finite volumes on a grid that is graded down to 1 um.
TEST(Metal, ThickTracesHaveTheirImpedanceOnTheAutomaticMesh) {
  const LineMode single = line_mode("-1, 0", "1, 1.21", R"(frequency: 3 GHz
boundary: {y: pec, z: pec}
mesh: {region: {from: [0, -1, 0], to: [5, 1, 1.21]}}
materials: {fr4: {eps: 4.4}}
geometry:
  - {material: fr4, layer: {z: [0, 0.21]}}
  - {material: pec, box: {from: [0, -0.175, 0.21], to: [5, 0.175, 0.245]}}
)");
  EXPECT_NEAR(figure("thick trace", single.impedance.real() / 50.3), 1, 0.01);
  EXPECT_NEAR(figure("thick trace, index", single.index.real() / std::sqrt(3.072)), 1, 0.004);
  const LineMode pair = line_mode("-1.5, 0", "1.5, 1.2", R"(frequency: 2 GHz
boundary: {y: pec, z: pec}
mesh: {region: {from: [0, -1.5, 0], to: [20, 1.5, 1.2]}}
materials: {core: {eps: 3.9}}
geometry:
  - {material: core, layer: {z: [0, 0.12]}}
  - {material: pec, box: {from: [0, 0.1, 0.12], to: [20, 0.253, 0.155]}}
  - {material: pec, box: {from: [0, -0.1, 0.12], to: [20, -0.253, 0.155]}}
)",
                                  2);
  EXPECT_NEAR(figure("thick pair", pair.impedance.real() / 107.7), 1, 0.01);
}

// Cohn's formula for a thick strip that is as wide as its planes are far from it. The metal is nearly
// perfect.
TEST(Metal, FlatStriplineHasTheImpedanceOfItsThicknessOnCellsOfAnySize) {
  const double ratio = (0.4 + 0.035) / 0.4;
  const double fringe =
      (2 * ratio * std::log(ratio + 1) - (ratio - 1) * std::log(ratio * ratio - 1)) / std::numbers::pi;
  const double exact = deck::eta0 / 4 / (0.41 / 0.4 + fringe);
  for (const int cells : {4, 8, 20, 40}) {
    const LineMode mode =
        line_mode("0, -0.2", "1, 0.2",
                  "frequency: 1 GHz\nboundary: {ymin: pmc, ymax: pec, z: pec}\n" +
                      written_mesh(lines_of(0, 1, 5 * cells / 2), lines_of(-0.2, 0.2, cells)) +
                      "materials: {foil: {sigma: 1e12, thickness: 0.035}}\n"
                      "geometry: [{material: foil, box: {from: [-1, -0.205, 0], to: [3, 0.205, 0]}}]\n");
    EXPECT_NEAR(figure("flat stripline", mode.impedance.real() / 2 / exact), 1, 0.006) << cells;
    EXPECT_NEAR(mode.index.real(), 1, 1e-3) << cells;
  }
}

// The trace of 35 um above, with its reference.
TEST(Metal, FlatTraceOnASubstrateKeepsItsThicknessUnderRefinement) {
  for (const std::string cells : {"20", "40", "80"}) {
    const LineMode mode = line_mode("-1, 0", "1, 1.175", "parameters: {cells: " + cells + R"(}
frequency: 3 GHz
boundary: {y: pec, z: pec}
mesh: {cells_per_wavelength: cells, x: {lines: [0, 2], cells: 4}, region: {from: [0, -1, 0], to: [2, 1, 1.175]}}
materials: {fr4: {eps: 4.4}, foil: {sigma: 1e12, thickness: 0.035}}
geometry:
  - {material: fr4, layer: {z: [0, 0.21]}}
  - {material: foil, box: {from: [0, -0.175, 0.21], to: [2, 0.175, 0.21]}}
)");
    EXPECT_NEAR(figure("flat trace", mode.impedance.real() / 50.3), 1, 0.012) << cells;
    EXPECT_NEAR(figure("flat trace, index", mode.index.real() / std::sqrt(3.072)), 1, 0.005) << cells;
  }
}

// Hammerstad and Jensen give 50.0 ohm, and with Wheeler's rule 5.96 dB/m.
TEST(Metal, MicrostripHasItsLossAsAFoilAndAsASheet) {
  for (const std::string top : {"0.543", "0.508"}) {
    const LineMode mode = line_mode("-6, 0", "6, 5",
                                    R"(frequency: 10 GHz
materials: {board: {eps: 3.55, tan_delta: 0.0027}, copper: {sigma: 5.8e7, thickness: 35 um}}
geometry:
  - {material: board, layer: {z: [0, 0.508]}}
  - {material: copper, layer: {z: [-0.035, 0]}}
  - {material: copper, box: {from: [-2, -0.55, 0.508], to: [20, 0.55, )" +
                                        top + "]}}\n");
    const double loss = -mode.index.imag() * model::vacuum_wavenumber(10e9) * 20 / std::numbers::ln10;
    EXPECT_NEAR(figure("microstrip", mode.impedance.real() / 50), 1, 0.01) << top;
    EXPECT_NEAR(figure("microstrip, loss", loss / 5.96), 1, 0.05) << top;
  }
}

TEST(Metal, SheetHasItsImpedanceFromDcToManySkinDepthsOnOneSideOrBoth) {
  for (const double hz : {1e6, 2e7, 2e8, 1e10}) {
    for (const bool both : {true, false}) {
      // A wall 1 mm away returns the current. A magnetic wall mirrors that in the sheet, or returns none.
      const int top = both ? 0 : 1;
      const LineMode mode =
          line_mode("0, -1", "4, " + std::to_string(top),
                    "frequency: " + std::to_string(hz) + "\nboundary: {y: pmc, zmin: pec, zmax: pmc}\n" +
                        written_mesh(lines_of(0, 4, 2), lines_of(-1, top, 4)) +
                        "materials: {copper: {sigma: 5.8e7, thickness: 20 um}}\n"
                        "geometry: [{material: copper, layer: {z: [0, 0]}}]\n");
      const Phasor across = surface_impedance(hz) * copper_sigma * 20e-6;
      const Phasor per_side = surface_impedance(hz) / std::tanh(both ? across / 2.0 : across);
      const Phasor excess = per_side / Phasor(0, deck::angular_frequency(hz) * deck::mu0 * 1e-3);
      EXPECT_LT(figure("sheet", std::abs((mode.index * mode.index - 1.0) / excess - 1.0)), 0.003)
          << hz << " " << both;
    }
  }
}

TEST(Metal, RoughnessRaisesTheLossByHammerstadsFactor) {
  const auto loss = [](const std::string& more) {
    return line_mode("0, 0", "4, 1",
                     "frequency: 10 GHz\nboundary: {y: pmc, z: pec}\n" +
                         written_mesh(lines_of(0, 4, 2), lines_of(0, 1, 2)) +
                         "materials: {copper: {sigma: 5.8e7" + more +
                         "}}\ngeometry: [{material: copper, layer: {z: [0, 0]}}]\n")
        .index.imag();
  };
  const double in_depths = 0.5e-6 * surface_impedance(10e9).real() * copper_sigma;
  EXPECT_NEAR(loss(", roughness: 0.5 um") / loss(""),
              1 + 2 / std::numbers::pi * std::atan(1.4 * in_depths * in_depths), 1e-3);
  EXPECT_TRUE(warns({refusal_of("frequency: 1 GHz\nmaterials: {a: {eps: 2, roughness: 1 um}}")},
                    {"roughness", "sigma"}));
}

TEST(Metal, CoaxHasItsImpedanceAndLoss) {
  const LineMode mode = line_mode("-1.8, -1.8", "1.8, 1.8", R"(frequency: 10 GHz
boundary: {y: pec, z: pec}
materials: {ptfe: {eps: 2.07}, copper: {sigma: 5.8e7}}
geometry:
  - {material: copper, box: {from: [-2, -1.8, -1.8], to: [30, 1.8, 1.8]}}
  - {material: ptfe, cylinder: {from: [-2, 0, 0], to: [30, 0, 0], radius: 1.49}}
  - {material: copper, cylinder: {from: [-2, 0, 0], to: [30, 0, 0], radius: 0.46}}
)");
  const double impedance = deck::eta0 / std::sqrt(2.07) / (2 * std::numbers::pi) * std::log(1.49 / 0.46);
  const double resistance =
      surface_impedance(10e9).real() / (2 * std::numbers::pi) * (1 / 0.46e-3 + 1 / 1.49e-3);
  EXPECT_NEAR(figure("coax", mode.impedance.real() / impedance), 1, 0.01);
  EXPECT_NEAR(
      figure("coax, loss", -mode.index.imag() * model::vacuum_wavenumber(10e9) * 2 * impedance / resistance),
      1, 0.05);
}

TEST(Metal, RoundGuideConvergesAtSecondOrder) {
  for (const int cells : {11, 22, 44}) {
    const LineMode mode =
        line_mode("-11, -11", "11, 11",
                  "frequency: 10 GHz\nboundary: {y: pec, z: pec}\n" +
                      written_mesh(lines_of(-11, 11, cells), lines_of(-11, 11, cells)) + R"(geometry:
  - {material: pec, box: {from: [-1, -11, -11], to: [3, 11, 11]}}
  - {material: vacuum, cylinder: {from: [-1, 0.3, 0.1], to: [3, 0.3, 0.1], radius: 10}}
)");
    const double exact = 1.841184 * deck::speed_of_light / (2 * std::numbers::pi * 0.01);
    EXPECT_NEAR(figure("round guide", mode.cutoff_hz / exact), 1, 1.5 / (cells * cells)) << cells;
  }
}

TEST(Metal, WallThinnerThanTheCellsActsWhereItIsDrawn) {
  for (const int cells : {12, 24}) {
    const LineMode mode =
        line_mode("-12, -12", "12, 12",
                  "frequency: 14 GHz\nboundary: {y: pec, z: pec}\n" +
                      written_mesh(lines_of(-12, 12, cells), lines_of(-12, 12, cells)) + R"(geometry:
  - {material: pec, cylinder: {from: [-1, 0.3, 0.1], to: [3, 0.3, 0.1], radius: 9.2}}
  - {material: vacuum, cylinder: {from: [-1, 0.3, 0.1], to: [3, 0.3, 0.1], radius: 9}}
)");
    const double exact = 1.841184 * deck::speed_of_light / (2 * std::numbers::pi * 0.009);
    EXPECT_NEAR(figure("thin tube", mode.cutoff_hz / exact), 1, 4.0 / (cells * cells)) << cells;
  }
}

// A thin strip of width w in a tube of diameter d has (eta / 2 pi) ln(2 d / w), to a part in (w / d)^4.
TEST(Metal, TiltedStripHasItsImpedanceAtAnyAngle) {
  for (const std::string angle : {"5", "17", "30", "45", "62"}) {
    const LineMode mode =
        line_mode("-12, -12", "12, 12",
                  "frequency: 1 GHz\nboundary: {y: pec, z: pec}\n" +
                      written_mesh(lines_of(-12, 12, 24), lines_of(-12, 12, 24)) + R"(geometry:
  - {material: pec, box: {from: [-1, -12, -12], to: [3, 12, 12]}}
  - {material: vacuum, cylinder: {from: [-1, 0.3, 0.1], to: [3, 0.3, 0.1], radius: 11}}
  - material: pec
    box: {from: [-1, -2.5, 0], to: [3, 2.5, 0]}
    transform: [{rotate: {axis: x, angle: )" +
                      angle + "}}, {move: [0, 0.3, 0.1]}]\n");
    const double exact = deck::eta0 / (2 * std::numbers::pi) * std::log(2 * 22.0 / 5);
    EXPECT_NEAR(figure("tilted strip", mode.impedance.real() / exact), 1, 0.02) << angle;
    EXPECT_NEAR(mode.index.real(), 1, 1e-3) << angle;
  }
}

using MetalBodies = PhysicsTest;

// By mode matching, with 80 modes.
TEST_P(MetalBodies, IrisPassesWhatItShould) {
  const FrequencyResults results = solve(R"(units: mm
frequency: 10 GHz
boundary: {x: pec, y: pec}
geometry:
  - {material: pec, box: {from: [-11.43, 0, 0], to: [-2.906, 10.16, 2]}, repeat: {count: [2, 1, 1], step: [14.336, 0, 0]}}
ports:
  - {type: wave, from: [-11.43, 0, -20], to: [11.43, 10.16, -20], direction: +z}
  - {type: wave, from: [-11.43, 0, 22], to: [11.43, 10.16, 22], direction: -z}
)");
  EXPECT_NEAR(figure("iris", std::abs(results.s[1][0]) / 0.0700), 1, 0.03);
}

// Marcuvitz's reactance of a thin post in the middle of a guide.
TEST_P(MetalBodies, PostHasItsReactanceWhereverItLiesInCellsThatDoNotResolveIt) {
  const double width = 20, wavelength = deck::speed_of_light / 1e7;
  for (const double radius : {0.05, 0.25, 0.4}) {
    double sum = std::log(2 * width / (std::numbers::pi * radius)) - 2;
    for (int n = 3; n < 1000; n += 2)
      sum += 2 / std::sqrt(n * n - std::pow(2 * width / wavelength, 2)) - 2.0 / n;
    const double exact = width / 2 / wavelength * std::sqrt(1 - std::pow(wavelength / 2 / width, 2)) * sum;
    // In one layer of cells the wider posts are as flat as a pad.
    for (const auto& [x, cells, layers] :
         {std::tuple{0.0, 20, 2}, {0.45, 21, 2}, {0.3, 121, 2}, {0.45, 21, 1}}) {
      const std::string post =
          fmt::format("{{from: [{0}, 10, 0], to: [{0}, 10, 0.4], radius: {1}}}", x, radius);
      const FrequencyResults results = solve(
          "units: mm\nfrequency: 10 GHz\nboundary: {y: pec, z: pec}\nmesh: {x: " + lines_of(-20, 20, 40) +
          ", y: " + lines_of(0, width, cells) + ", z: " + lines_of(0, 0.4, layers) +
          "}\ngeometry: [{material: pec, cylinder: " + post + R"(}]
ports:
  - {type: wave, from: [-18, 0, 0], to: [-18, 20, 0.4], direction: +x}
  - {type: wave, from: [18, 0, 0], to: [18, 20, 0.4], direction: -x}
)");
      const double reactance = std::abs(results.s[1][0] / results.s[0][0]) / 2;
      EXPECT_NEAR(figure("post", reactance / exact), 1, 0.04) << radius << " " << x;
    }
  }
}

// Between parallel plates, the reflection gives the current in the post.
TEST_P(MetalBodies, PostHasItsLossWhereverItLiesInItsCell) {
  for (const auto& [x, y] : {std::pair{6.0, 2.4}, {6.0, 2.54}, {6.14, 2.54}}) {
    const FrequencyResults results = solve(fmt::format(R"(units: mm
frequency: 3 GHz
boundary: {{y: pmc, z: pec}}
mesh: {{x: {{lines: [0, 12], cells: 40}}, y: {{lines: [0, 4.8], cells: 16}}, z: {{lines: [0, 1.6], cells: 2}}}}
materials: {{copper: {{sigma: 5.8e7}}}}
geometry: [{{name: via, material: copper, cylinder: {{from: [{0}, {1}, 0], to: [{0}, {1}, 1.6], radius: 0.15}}}}]
ports:
  - {{type: wave, from: [0, 0, 0], to: [0, 4.8, 1.6], direction: +x}}
  - {{type: wave, from: [12, 0, 0], to: [12, 4.8, 1.6], direction: -x}}
)",
                                                       x, y));
    const double ohms = surface_impedance(3e9).real() * 1.6 / (2 * std::numbers::pi * 0.15);
    const double heat = ohms * 4 * std::norm(results.s[0][0]) / (deck::eta0 * 1.6 / 4.8);
    EXPECT_NEAR(figure("post, loss", heat_in(results, "via") / heat), 1, 0.05) << x << " " << y;
  }
}

/// The field of this guide is square to the pad, which therefore changes nothing.
TEST_P(MetalBodies, PadLeavesItsPostTheSameReactance) {
  for (const int cells : {40, 133}) {
    const auto reactance = [&](const std::string& pad) {
      const FrequencyResults results = solve(fmt::format(R"(units: mm
frequency: 10 GHz
boundary: {{y: pec, z: pec}}
mesh:
  x: {{lines: [-12, -2, 2, 12], cells: [10, 10, 10]}}
  y: {{lines: [0, 20], cells: [{}]}}
  z: {{lines: [0, 0.4], cells: [6]}}
geometry: [{{material: pec, cylinder: {{from: [0, 10, 0], to: [0, 10, 0.4], radius: 0.1}}}}{}]
ports:
  - {{type: wave, from: [-10, 0, 0], to: [-10, 20, 0.4], direction: +x}}
  - {{type: wave, from: [10, 0, 0], to: [10, 20, 0.4], direction: -x}}
)",
                                                         cells, pad));
      return std::abs(results.s[1][0] / results.s[0][0]);
    };
    const std::string pad =
        ", {material: pec, cylinder: {from: [0, 10, 0.2], to: [0, 10, 0.2001], radius: 0.28}}";
    EXPECT_NEAR(figure("with a pad", reactance(pad) / reactance("")), 1, 0.005) << cells;
  }
}

TEST_P(MetalBodies, SheetThatIsThickBesideTheWavelengthScattersAsItsSolidDoes) {
  const auto plate = [&](const std::string& thickness, double top) {
    return solve(fmt::format(R"(units: mm
frequency: 77 GHz
materials: {{copper: {{sigma: 5.8e7{}}}}}
geometry: [{{material: copper, box: {{from: [-0.65, -0.65, 0], to: [0.65, 0.65, {}]}}}}]
plane_wave: {{from: {{theta: 0, phi: 0}}}}
)",
                             thickness, top))
        .solves[0]
        .cross_section.value();
  };
  const CrossSections sheet = plate(", thickness: 35 um", 0), solid = plate("", 0.035);
  EXPECT_NEAR(figure("scattering", sheet.scattering / solid.scattering), 1, 0.02);
  EXPECT_NEAR(figure("forward", sheet.forward / solid.forward), 1, 0.04);
  // Only a surface that holds the whole collar gives the pattern that the power calls for.
  EXPECT_LT(figure("optical theorem", sheet.optical_theorem_error.value()), 1e-3);
}

TEST_P(MetalBodies, CopperSphereScattersAndAbsorbsAsMieSays) {
  const FrequencyResults results = solve(R"(units: mm
frequency: 3 GHz
materials: {copper: {sigma: 5.8e7}}
geometry: [{material: copper, sphere: {center: [0, 0, 0], radius: 5}}]
plane_wave: {from: {theta: 0, phi: 0}}
)");
  const double size = model::vacuum_wavenumber(3e9) * 5e-3;
  const double area = std::numbers::pi * 25e-6;
  // The loss of the perfect sphere's two dipole currents, which is all but 0.3% at this size.
  const double magnetic = 1 / (1 + size * size);
  const double electric = size * size / (1 - size * size + std::pow(size, 4));
  const double absorption =
      6 * surface_impedance(3e9).real() / deck::eta0 * (magnetic + electric + 5 * size * size / 27);
  const auto& section = *results.solves[0].cross_section;
  EXPECT_NEAR(figure("copper sphere", section.scattering / area / theory::mie(size, {}).scattering), 1,
              0.015);
  EXPECT_NEAR(figure("copper sphere, absorption", section.absorption / area / absorption), 1, 0.05);
}

/// The heat in the bodies "first" and "second" of a mirror of 4 by 4 mm at z = 0, over that of a square mm of
/// thick copper. A current of 1 A/m flows before it along y, and the mirror carries as much.
std::array<double, 2> heat_in_mirror(const Device& device, double hz, const std::string& thickness,
                                     const std::string& bodies) {
  const Model model = model_of(fmt::format(R"(units: mm
frequency: {0}
mesh: {{x: &a {{lines: [0, 4], cells: 8}}, y: *a, z: {{lines: [-4, 4], cells: 8}}}}
boundary: {{x: pmc, y: pec, z: mur}}
materials: {{copper: {{sigma: 5.8e7}}, gold: {{sigma: 4.1e7}},
            copper_film: {{sigma: 5.8e7, thickness: {1}}}, gold_film: {{sigma: 4.1e7, thickness: {1}}},
            alloy_film: {{sigma: 1e6, thickness: {1}}}}}
currents: [{{from: [0, 0, 1], to: [4, 4, 1], density: [0, 1, 0]}}]
geometry:
{2})",
                                           hz, thickness, bodies));
  const PowerBalance power = *solve_at(device, model, hz, {.tolerance = 1e-10}).solves[0].power;
  std::array<double, 2> heat{};
  for (const auto& [name, watts] : power.lost_by_body)
    heat[name == "second"] = watts / (surface_impedance(hz).real() / 2 * 1e-6);
  return heat;
}

/// A body of that mirror, which spans `range` on one axis and all of the other.
std::string mirror_part(const std::string& name, const std::string& material, int axis,
                        std::array<double, 2> range, double bottom, double top = 0) {
  const auto corner = [&](int end) {
    return axis == 0 ? fmt::format("{}, {}", range[end], 4 * end)
                     : fmt::format("{}, {}", 4 * end, range[end]);
  };
  return fmt::format("  - {{name: {}, material: {}, box: {{from: [{}, {}], to: [{}, {}]}}}}\n", name,
                     material, corner(0), bottom, corner(1), top);
}

/// Along the current and across it, on a mesh line and between two.
constexpr std::array<std::pair<int, double>, 4> seams{{{0, 2.0}, {0, 1.375}, {1, 2.0}, {1, 1.75}}};

TEST_P(MetalBodies, EachMetalAtASeamHasTheLossOfItsOwnArea) {
  for (const auto& [own_bottom, bottom] :
       {std::pair{0.0, 0.0}, {-0.035, -0.035}, {-2.5, -2.5}, {-2.5, 0.0}}) {
    for (const auto& [axis, seam] : std::span(seams).first(own_bottom == bottom ? 4 : 3)) {
      for (const auto& [metal, resistance] : {std::pair{"gold", std::sqrt(5.8 / 4.1)}, {"pec", 0.0}}) {
        const std::string bodies = mirror_part("first", "copper", axis, {0, seam}, own_bottom) +
                                   mirror_part("second", metal, axis, {seam, 4}, bottom);
        const auto [first, second] = heat_in_mirror(device, 10e9, "1", bodies);
        EXPECT_NEAR(figure("seam", first / (4 * seam)), 1, 0.01) << bodies;
        EXPECT_NEAR(second / (4 * (4 - seam)), resistance, 0.01) << bodies;
      }
    }
  }
}

// Films that are far thinner than the skin are resistors, side by side or one after the other. Their
// resistance far exceeds the inductance of a cell.
TEST_P(MetalBodies, FilmsAtASeamShareTheirLossAsResistorsDo) {
  for (const auto& [axis, seam] : seams) {
    const std::string bodies = mirror_part("first", "copper_film", axis, {0, seam}, 0) +
                               mirror_part("second", "gold_film", axis, {seam, 4}, 0);
    const auto [first, second] = heat_in_mirror(device, 10e6, "10 nm", bodies);
    EXPECT_NEAR(figure("films", second / first * seam / (4 - seam) / (axis == 0 ? 4.1 / 5.8 : 5.8 / 4.1)), 1,
                0.002)
        << bodies;
  }
}

TEST_P(MetalBodies, OpaquePlatingHidesTheSolidUnderIt) {
  for (const double top : {0.0, 0.02}) {
    for (const double width : {4.0, 2.0}) {
      const std::string bodies = mirror_part("first", "copper", 0, {0, 4}, -2.5) +
                                 mirror_part("second", "gold", 0, {0, width}, 0, top);
      const auto [first, second] = heat_in_mirror(device, 10e9, "1", bodies);
      EXPECT_NEAR(first, 4 * (4 - width), 0.15) << bodies;
      EXPECT_NEAR(figure("plating", second / (4 * width) / std::sqrt(5.8 / 4.1)), 1, 0.02) << bodies;
    }
  }
}

// The film is a line that ends in the impedance of the solid, which has the loss of the current that gets
// through.
TEST_P(MetalBodies, ThinPlatingSharesItsLossWithTheSolidOrFoilUnderIt) {
  const double hz = 10e9;
  for (const auto& [film, sigma] : {std::pair{"gold_film", 4.1e7}, {"alloy_film", 1e6}}) {
    for (const auto& [solid, end] : {std::pair{"copper", surface_impedance(hz)}, {"pec", {}}}) {
      for (const double microns : {0.1, 1.0, 3.0}) {
        const Phasor own = surface_impedance(hz) * std::sqrt(copper_sigma / sigma);
        const Phasor across = own * sigma * microns * 1e-6;
        const Phasor through = 1.0 / (std::cosh(across) + end / own * std::sinh(across));
        const Phasor input = (end * std::cosh(across) + own * std::sinh(across)) * through;
        const double scale = 16 / surface_impedance(hz).real();
        for (const auto& [bottom, top] :
             {std::pair{-2.5, 0.0}, {-2.5, microns / 1000}, {-0.035, 0.0}, {-0.035, microns / 1000}}) {
          const std::string bodies =
              mirror_part("first", solid, 0, {0, 4}, bottom) + mirror_part("second", film, 0, {0, 4}, 0, top);
          const auto [first, second] = heat_in_mirror(device, hz, fmt::format("{} um", microns), bodies);
          EXPECT_NEAR(figure("thin plating", (first + second) / (scale * input.real())), 1, 0.01)
              << microns << bodies;
          EXPECT_NEAR(first / (first + second), end.real() * std::norm(through) / input.real(), 0.003)
              << microns << bodies;
        }
      }
    }
  }
}

// Gold of 3 um is nearly opaque, but is under six skin depths thick.
TEST_P(MetalBodies, ThinPlatingHasTheLossOfItsOwnArea) {
  for (const double bottom : {0.0, -0.035, -2.5}) {
    const std::string bodies = mirror_part("first", "copper", 0, {0, 4}, bottom) +
                               mirror_part("second", "gold", 0, {0, 2}, 0, 0.003);
    const auto [first, second] = heat_in_mirror(device, 10e9, "1", bodies);
    EXPECT_NEAR(first / 8, 1, 0.01) << bodies;
    EXPECT_NEAR(second / 8 / std::sqrt(5.8 / 4.1), 1, 0.01) << bodies;
  }
}

// The cells are 10,000 times as thick as the film, and more.
TEST_P(MetalBodies, FaintFilmLeavesASheetItsLoss) {
  for (const double top : {5e-5, 5e-6}) {
    const std::string bodies =
        mirror_part("first", "copper", 0, {0, 4}, 0) + mirror_part("second", "alloy_film", 0, {0, 4}, 0, top);
    const auto [first, second] = heat_in_mirror(device, 10e9, "1", bodies);
    EXPECT_NEAR(figure("faint film", (first + second) / 16), 1, 0.01) << bodies;
    // It is a conductance across the impedance of the copper, and E grows through it.
    const double ohms = surface_impedance(10e9).real(), metres = top * 1e-3;
    EXPECT_NEAR(second / first / (2 * ohms * 1e6 * metres * (1 + metres * ohms * copper_sigma)), 1, 0.01)
        << bodies;
  }
}

TEST_P(MetalBodies, FilmBehindASheetHasNoLoss) {
  const auto [first, second] = heat_in_mirror(
      device, 10e9, "1",
      mirror_part("first", "copper", 0, {0, 4}, 0) + mirror_part("second", "gold", 0, {0, 4}, -0.001));
  EXPECT_NEAR(first / 16, 1, 0.01);
  EXPECT_NEAR(second, 0, 1e-6);
}

// From two cells thick down to a quarter of one, drawn over a block and between two.
TEST_P(MetalBodies, SlabSetEdgeOnInOtherMetalHasTheLossOfItsEnd) {
  for (const int axis : {0, 1}) {
    for (const auto& [from, to] : {std::pair{2.0, 2.5}, {1.875, 2.625}, {2.125, 2.375}, {2.0, 2.125}}) {
      const std::string slab = mirror_part("second", "gold", axis, {from, to}, -2.5);
      const auto copper = [&](double low, double high) {
        return mirror_part("first", "copper", axis, {low, high}, -2.5);
      };
      for (const std::string& bodies : {copper(0, 4) + slab, copper(0, from) + slab + copper(to, 4)}) {
        const auto [first, second] = heat_in_mirror(device, 10e9, "1", bodies);
        EXPECT_NEAR(first / (4 * (4 - to + from)), 1, 0.01) << bodies;
        EXPECT_NEAR(figure("inlay", second / (4 * (to - from)) / std::sqrt(5.8 / 4.1)), 1, 0.01) << bodies;
      }
    }
  }
}

TEST_P(MetalBodies, SlabThatSticksOutBehindHasTheLossOfItsFlushEnd) {
  const auto [first, second] = heat_in_mirror(
      device, 10e9, "1",
      mirror_part("first", "copper", 0, {0, 4}, -1.5) + mirror_part("second", "gold", 0, {2, 2.5}, -3.5));
  EXPECT_NEAR(first / 14, 1, 0.01);
  EXPECT_NEAR(second / 2 / std::sqrt(5.8 / 4.1), 1, 0.01);
}

// The aluminium is a third of a skin depth thick. The inductance is from geometric mean distances.
TEST_P(MetalBodies, LoopOnAChipHasItsDcResistanceAndInductance) {
  const FrequencyResults results = solve(R"(units: um
frequency: 100 MHz
materials: {oxide: {eps: 4.1}, alu: {sigma: 3.03e7}}
background: oxide
boundary: pec
mesh: {region: {from: [-700, -700, -700], to: [700, 700, 700]}, max_ratio: 2}
geometry:
  - {material: alu, prism: {axis: z, range: [0, 3], polygon: [[5, -100], [100, -100], [100, 100], [-100, 100], [-100, -100], [-5, -100], [-5, -105], [-105, -105], [-105, 105], [105, 105], [105, -105], [5, -105]]}}
ports: [{from: [-5, -105, 0], to: [5, -100, 0], direction: +x}]
)");
  const Phasor impedance = results.zin[0].impedance;
  EXPECT_NEAR(figure("chip loop, ohm", impedance.real() / 1.76), 1, 0.015);
  EXPECT_NEAR(figure("chip loop, nH", impedance.imag() / deck::angular_frequency(1e8) / 0.651e-9), 1, 0.035);
}

/// A film of 100 ohm per square and 1.4 mm wide, in a loop on cells of 1 mm. The second pad is a sheet if its
/// `foot` is at 1.
std::string film_between_pads(double from, double to, const std::string& metal, double half_pad,
                              double foot) {
  const auto box = [](const std::string& material, double low, double high, double half, double bottom) {
    return "  - {material: " + material + ", box: {from: [" + std::to_string(low) + ", " +
           std::to_string(-half) + ", " + std::to_string(bottom) + "], to: [" + std::to_string(high) + ", " +
           std::to_string(half) + ", 1]}}\n";
  };
  return "units: mm\nfrequency: 10 MHz\nboundary: pec\nmesh: {x: " + lines_of(-2, 7, 9) +
         ", y: " + lines_of(-4, 4, 8) + ", z: " + lines_of(0, 2, 4) +
         "}\nmaterials: {cu: {sigma: 5.8e7, thickness: 0.035}, film: {sigma: 1e4, thickness: 0.001}}\n"
         "ports: [{from: [0, 0, 0], to: [0, 0, 1]}]\ngeometry:\n" +
         box(metal, 0, from, half_pad, 1) + box("film", from, to, 0.7, 1) + box(metal, to, 7, half_pad, foot);
}

TEST_P(MetalBodies, FilmHasItsResistanceWhereverItsEndsLieInTheCells) {
  for (const auto& [from, to] : {std::pair{2.3, 4.6}, {2.6, 4.4}, {2.5, 4.5}, {2.3, 2.8}}) {
    for (const std::string& deck :
         {film_between_pads(from, to, "pec", 0.7, 1), film_between_pads(from, to, "pec", 2.2, 0),
          film_between_pads(from, to, "cu", 2.2, 1)}) {
      const double ohms = 1 / (1.0 / solve(deck).zin[0].impedance).real();
      EXPECT_NEAR(figure("film", ohms / (100 * (to - from) / 1.4)), 1, 0.005) << deck;
    }
  }
}

TEST(Metal, FilmThatHoldsNoEdgeIsRefused) {
  std::string deck = film_between_pads(2.1, 2.4, "pec", 1, 1);
  EXPECT_NE(refusal_of(deck).find("resistive film from x = 2.1"), std::string::npos) << refusal_of(deck);
  EXPECT_EQ(refusal_of(deck.replace(deck.find("material: film"), 14, "material: cu")), "");
}

// Their polarisability is all in the neck or the gap, which are under half a cell wide.
TEST_P(MetalBodies, TurnedNecksAndGapsStayAsDrawnOnACoarseMesh) {
  const auto scattering = [&](const std::string& between, const std::string& angle) {
    const std::string axis = "{lines: [-30, -10, 10, 30], cells: [5, 37, 5]}";
    return solve("units: mm\nfrequency: 1 GHz\nmesh: {x: " + axis + ", y: " + axis +
                 ", z: {lines: [-24, -4, -1, 1, 4, 24], cells: [5, 2, 4, 2, 5]}}\n"
                 "plane_wave: {from: {theta: 0, phi: " +
                 angle +
                 "}}\ngeometry:\n"
                 "  - transform: [{rotate: {axis: z, angle: " +
                 angle +
                 "}}]\n    group:\n"
                 "      - {material: pec, box: {from: [-9, -2, 0], to: [9, 2, 0]}}\n" +
                 between)
        .solves[0]
        .cross_section->scattering;
  };
  const std::string gap = "      - {material: vacuum, box: {from: [-0.1, -3, 0], to: [0.1, 3, 0]}}\n";
  const std::string neck =
      "      - {material: vacuum, box: {from: [-4, -3, 0], to: [4, 3, 0]}}\n"
      "      - {material: pec, box: {from: [-4, -0.1, 0], to: [4, 0.1, 0]}}\n";
  for (const std::string& between : {gap, neck})
    EXPECT_NEAR(figure("turned", scattering(between, "30") / scattering(between, "0")), 1, 0.1) << between;
}

// On the flank of its resonance, where 1% in frequency is 4.5% in scattering. Bare steps would scatter a
// third too much, and absorb a third of what they should.
TEST_P(MetalBodies, StripScattersAndAbsorbsAlikeWhenTiltedOutOfItsPlane) {
  const auto sections = [&](const std::string& angles) {
    return solve("parameters: " + angles + R"(
units: mm
frequency: 3.9 GHz
mesh: {cells_per_wavelength: 14}
materials: {copper: {sigma: 5.8e7}}
geometry:
  - material: copper
    box: {from: [-15, 0, -3], to: [15, 0, 3]}
    transform: [{rotate: {axis: x, angle: roll}}, {rotate: {axis: y, angle: pitch}}, {rotate: {axis: z, angle: yaw}}]
plane_wave: {from: {theta: pitch, phi: yaw}, polarization: theta}
)",
                 {.tolerance = 1e-4})
        .solves[0]
        .cross_section.value();
  };
  const CrossSections flat = sections("{roll: 0, pitch: 0, yaw: 0}");
  for (const char* angles : {"{roll: 35, pitch: 0, yaw: 0}", "{roll: 20, pitch: 40, yaw: 25}"}) {
    const CrossSections tilted = sections(angles);
    EXPECT_NEAR(figure("scattering", tilted.scattering / flat.scattering), 1, 0.08) << angles;
    EXPECT_NEAR(figure("absorption", tilted.absorption / flat.absorption), 1, 0.15) << angles;
  }
}

// No field gets through the wall, so its thickness cannot matter. The cells outgrow it past the throat.
TEST_P(MetalBodies, FlareReflectsAlikeWhateverTheThicknessOfItsWall) {
  const auto reflection = [&](const std::string& thickness) {
    return solve("parameters: {t: " + thickness + R"(}
units: mm
frequency: 9.37 GHz
boundary: {x: pmc, y: pec, z: pml}
mesh:
  x: {lines: [0, 2], cells: [2]}
  y: {lines: [0, 3.8, 5.08, 7.08, 8.49, 10.36, 31.8], cells: [2, 1, 2, 1, 1, 9]}
  z: {lines: [-10.5, -3.3, -1.4, 0, 1.4, 3.27, 70, 76], cells: [3, 1, 1, 1, 1, 28, 3]}
geometry:
  - material: pec
    prism:
      axis: x
      range: [-1, 3]
      polygon: [[5.08, -20], [5.08 + t, -20], [5.08 + t, 0], [21.23 + t, 70], [60, 70], [60, 90], [21.23, 90], [21.23, 70], [5.08, 0]]
ports: [{type: wave, from: [0, 0, -5.7], to: [2, 5.08, -5.7], direction: +z}]
)")
        .s[0][0];
  };
  const Phasor thick = reflection("30");
  for (const char* thickness : {"0.3", "1", "1.5", "1.8", "2", "2.2", "2.6"})
    EXPECT_LT(figure("flare", std::abs(reflection(thickness) - thick)), 0.018) << thickness;
}

OTH_ON_EACH_DEVICE(MetalBodies);

}  // namespace
}  // namespace oth::test
