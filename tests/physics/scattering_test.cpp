#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numbers>

#include "oth/deck_solver.hpp"
#include "tests/physics/physics_test.hpp"
#include "tests/physics/theory.hpp"

namespace oth::test {
namespace {

using std::to_string;

/// A quarter of a sphere between two planes of symmetry, at a wavelength of 1 m.
std::string quarter_sphere(const std::string& material, double radius, int cells_per_radius,
                           const std::string& mesh_keys = "") {
  const int cells = cells_per_radius * 3 / 2;
  const std::string half = to_string(radius * cells / cells_per_radius);
  const std::string side = "{lines: [0, " + half + "], cells: [" + to_string(cells) + "]}";
  return "wavelength: 1\nboundary: {all: pml, xmin: pec, ymin: pmc}\nmesh: {" + mesh_keys + "x: " + side +
         ", y: " + side + ", z: {lines: [-" + half + ", " + half + "], cells: [" + to_string(2 * cells) +
         "]}}\n" + (material == "pec" ? "" : "materials: {ball: " + material + "}\n") +
         "geometry: [{material: " + (material == "pec" ? "pec" : "ball") +
         ", sphere: {center: [0, 0, 0], radius: " + to_string(radius) +
         "}}]\nplane_wave: {from: {theta: 0, phi: 0}, polarization: theta}\n";
}

class Scattering : public PhysicsTest {
 protected:
  struct Errors {
    double scattering;
    double extinction;
    double backward;
  };

  Errors against_mie(const std::string& material, std::optional<Phasor> eps, double radius, int cells,
                     const std::string& mesh_keys = "") const {
    const CrossSections found =
        solve(quarter_sphere(material, radius, cells, mesh_keys)).solves[0].cross_section.value();
    const theory::Efficiencies exact = theory::mie(2 * std::numbers::pi * radius, eps);
    const auto error = [&](const char* name, double value, double efficiency) {
      return std::abs(figure(to_string(cells) + " cells per radius, " + name,
                             value / (efficiency * std::numbers::pi * radius * radius) - 1));
    };
    EXPECT_LT(figure("optical theorem", found.optical_theorem_error.value()), 0.03);
    return {error("scattering", found.scattering, exact.scattering),
            error("extinction", found.extinction, exact.extinction),
            error("backward", found.backward, exact.backward)};
  }

  CrossSections of_block(const std::string& wave, const std::string& extra = "") const {
    return solve(R"(
wavelength: 1
pml: {cells: 6}
mesh: {x: {lines: [-0.2, 0.3], cells: [10]}, y: {lines: [-0.25, 0.25], cells: [10]}, z: {lines: [-0.2, 0.2], cells: [8]}}
materials: {block: {eps: 2.5-0.5j}, water: {index: 1.2}}
geometry: [{material: block, box: {from: [-0.05, -0.1, -0.05], to: [0.15, 0.05, 0.05]}}]
plane_wave: )" + wave +
                 "\n" + extra)
        .solves[0]
        .cross_section.value();
  }
};

TEST(Theory, MetalSphereOfSizeOneHasTheTextbookEcho) {
  EXPECT_NEAR(theory::mie(1, {}).backward, 3.64, 0.005);
}

TEST_P(Scattering, GlassSphereConvergesToMieAndAveragingHelps) {
  const Errors coarse = against_mie("{eps: 2.25}", 2.25, 0.5, 8);
  const Errors fine = against_mie("{eps: 2.25}", 2.25, 0.5, 16);
  const Errors unaveraged = against_mie("{eps: 2.25}", 2.25, 0.5, 16, "smoothing: false, ");
  EXPECT_LT(fine.scattering, 0.01);
  EXPECT_LT(fine.extinction, 0.01);
  EXPECT_LT(fine.backward, 0.01);
  EXPECT_LT(fine.extinction, coarse.extinction);
  EXPECT_LT(fine.scattering, unaveraged.scattering);
}

TEST_P(Scattering, MetalSphereConvergesToMie) {
  const double radius = 1 / (2 * std::numbers::pi);
  const Errors coarse = against_mie("pec", {}, radius, 8);
  const Errors fine = against_mie("pec", {}, radius, 16);

  EXPECT_LT(fine.scattering, 0.004);
  EXPECT_LT(fine.backward, 0.004);
  EXPECT_LT(fine.scattering, coarse.scattering / 3.5);
}

TEST_P(Scattering, GoldSphereConvergesToMie) {
  // In red light: in air, and relative to water, where the corners of a staircase would resonate.
  for (const auto& [material, eps] :
       {std::pair{"{eps: -11.7-1.3j}", Phasor{-11.7, -1.3}}, {"{eps: -5.7-0.8j}", {-5.7, -0.8}}}) {
    const Errors coarse = against_mie(material, eps, 0.08, 4);
    const Errors fine = against_mie(material, eps, 0.08, 16);
    EXPECT_LT(fine.scattering, 0.02);
    EXPECT_LT(fine.extinction, 0.02);
    EXPECT_LT(fine.scattering, coarse.scattering / 2);
  }
}

/// On the automatic mesh, whose cells start to grow at the sphere's tangents.
std::string plasmonic_sphere(Phasor eps, double radius, double cells_per_wavelength, bool quarter = true) {
  return fmt::format(R"(wavelength: 1
boundary: {{all: pml{0}}}
mesh: {{cells_per_wavelength: {1}, region: {{from: [{2}, {2}, -0.35], to: [0.35, 0.35, 0.35]}}}}
materials: {{ball: {{eps: {3}{4:+}j}}}}
geometry: [{{material: ball, sphere: {{center: [0, 0, 0], radius: {5}}}}}]
plane_wave: {{from: {{theta: 0, phi: 0}}, polarization: theta}}
)",
                     quarter ? ", xmin: pec, ymin: pmc" : "", cells_per_wavelength, quarter ? 0 : -0.35,
                     eps.real(), eps.imag(), radius);
}

/// The errors of scattering and of absorption.
std::array<double, 2> errors_against_mie(const CrossSections& found, Phasor eps, double radius) {
  const theory::Efficiencies exact = theory::mie(2 * std::numbers::pi * radius, eps);
  const double area = std::numbers::pi * radius * radius;
  return {std::abs(found.scattering / area / exact.scattering - 1),
          std::abs(found.absorption / area / (exact.extinction - exact.scattering) - 1)};
}

// An edge that dangles from the staircase, or a mean of the two media at a pole, would resonate on these
// meshes and add from 3% to 100% to the absorption.
TEST_P(Scattering, PlasmonicSpheresHaveNoResonancesOfTheirMesh) {
  for (const auto& [eps, radius, cells, bound] : {std::tuple{Phasor{-8, -1.6}, 0.06, 10.0, 0.05},
                                                  {{-8, -1.6}, 0.06, 20.0, 0.02},
                                                  {{-20, -1}, 0.1, 22.5, 0.02},
                                                  {{-5, -0.2}, 0.05, 10.0, 0.1}}) {
    const CrossSections found =
        solve(plasmonic_sphere(eps, radius, cells), {.tolerance = 1e-4}).solves[0].cross_section.value();
    for (const double error : errors_against_mie(found, eps, radius))
      EXPECT_LT(figure("plasmonic sphere", error), bound) << eps << " " << cells;
  }
}

TEST_P(Scattering, StaircaseIsTheSameBetweenWallsOfSymmetry) {
  const auto absorption = [&](bool quarter) {
    return solve(plasmonic_sphere({-5, -0.5}, 0.05, 10, quarter), {.tolerance = 1e-4})
        .solves[0]
        .cross_section->absorption;
  };
  EXPECT_NEAR(figure("quarter", absorption(true) / absorption(false)), 1, 0.002);
}

// At the order of a smooth body, each of these estimates would fall short of the error.
TEST_P(Scattering, MeshCheckDoesNotUnderrateAStaircase) {
  for (const auto& [eps, radius, cells] :
       {std::tuple{Phasor{-2.3, -1.3}, 0.14, 20.0}, {{-2.9, -2}, 0.12, 17.5}, {{-16, -0.8}, 0.1, 15.0}}) {
    const DeckSolver solver(deck::parse_deck(plasmonic_sphere(eps, radius, cells) + "accuracy: 0.5"), device);
    const CrossSections found = solver.solve(deck::speed_of_light).solves[0].cross_section.value();
    const double error = std::ranges::max(errors_against_mie(found, eps, radius));
    EXPECT_NEAR(figure("estimate over error", solver.accuracy().value().estimate / error), 1.5, 0.55) << eps;
  }
}

TEST_P(Scattering, TinySphereScattersAsRayleighSays) {
  const CrossSections found = solve(R"(
wavelength: 1
mesh:
  x: {lines: [0, 0.004, 0.008, 0.03, 0.1], cells: [12, 4, 5, 4]}
  y: {lines: [0, 0.004, 0.008, 0.03, 0.1], cells: [12, 4, 5, 4]}
  z: {lines: [-0.1, -0.03, -0.008, -0.004, 0.004, 0.008, 0.03, 0.1], cells: [4, 5, 4, 24, 4, 5, 4]}
boundary: {all: pml, xmin: pec, ymin: pmc}
materials: {glass: {eps: 2.25}}
geometry: [{material: glass, sphere: {center: [0, 0, 0], radius: 0.003}}]
plane_wave: {from: {theta: 0, phi: 0}, polarization: theta}
)")
                                  .solves[0]
                                  .cross_section.value();
  const double exact = theory::mie(0.006 * std::numbers::pi, 2.25).scattering * std::numbers::pi * 9e-6;
  EXPECT_NEAR(found.scattering / exact, 1, 0.03);
}

TEST_P(Scattering, CircularWavesAverageTheLinearOnes) {
  const auto with = [&](const std::string& polarization) {
    return of_block("{from: {theta: 55, phi: 25}, polarization: " + polarization + "}");
  };
  const CrossSections theta = with("theta");
  const CrossSections phi = with("phi");
  const CrossSections right = with("rhcp");
  const CrossSections left = with("lhcp");
  EXPECT_NEAR((right.scattering + left.scattering) / (theta.scattering + phi.scattering), 1, 3e-6);
  EXPECT_NEAR((right.absorption + left.absorption) / (theta.absorption + phi.absorption), 1, 3e-6);
  EXPECT_LT(figure("optical theorem", right.optical_theorem_error.value()), 0.01);
}

TEST_P(Scattering, OpticalTheoremHoldsInABackgroundMedium) {
  const CrossSections found =
      of_block("{from: {theta: 120, phi: 200}, polarization: phi}", "background: water");
  EXPECT_GT(found.absorption, 0);
  EXPECT_LT(figure("optical theorem", found.optical_theorem_error.value()), 0.01);
}

TEST_P(Scattering, RightHandedWaveTurnsClockwiseSeenFromBehind) {
  const ProbeResult probe = solve(R"(
wavelength: 1
mesh: {x: {lines: [-0.1, 0.1], cells: [4]}, y: {lines: [-0.1, 0.1], cells: [4]}, z: {lines: [-0.1, 0.3], cells: [8]}}
plane_wave: {from: {theta: 180, phi: 0}, polarization: rhcp}
outputs: {probes: [[0, 0, 0.25]]}
)")
                                .solves[0]
                                .probes.at(0);
  // Along +z, Ey lags Ex by a quarter period. Theta's unit vector is -x here, and the wave has gone 90
  // degrees.
  EXPECT_LT(std::abs(probe.e[0] - Phasor(0, 1 / std::numbers::sqrt2)), 1e-14);
  EXPECT_LT(std::abs(probe.e[1] / probe.e[0] - Phasor(0, -1)), 1e-14);
  EXPECT_LT(std::abs(probe.h[1] * deck::eta0 - probe.e[0]), 1e-14);
}

TEST_P(Scattering, BodyOverAGroundPlaneScattersAsItAndItsImageDo) {
  const std::string common = R"(
wavelength: 1
pml: {cells: 6}
materials: {block: {eps: 3}}
outputs: {far_field: {theta: [20, 70, 120], phi: [40]}, probes: [[0.1, 0.05, 0.2]]}
geometry:
  - {material: block, box: {from: [-0.1, -0.05, -0.1], to: [0.05, 0.1, 0.1]}}
mesh:
  x: {lines: [-0.25, 0.25], cells: [10]}
  y: {lines: [-0.25, 0.25], cells: [10]}
)";
  const auto in_open_space = [&](const std::string& theta) {
    return solve(common + "  z: {lines: [-0.25, 0.25], cells: [10]}\nplane_wave: {from: {theta: " + theta +
                 ", phi: 30}, polarization: theta}\n")
        .solves[0];
  };
  const SolveResults grounded =
      solve(common + "  z: {lines: [0, 0.25], cells: [5]}\nboundary: {zmin: pec}\n" +
            "plane_wave: {from: {theta: 40, phi: 30}, polarization: theta}\n")
          .solves[0];
  const SolveResults direct = in_open_space("40");
  const SolveResults mirrored = in_open_space("140");
  for (int i = 0; i < 2; ++i) {
    const FarFieldSample& found = grounded.far_fields[0][i];
    const Phasor theta = direct.far_fields[0][i].e_theta + mirrored.far_fields[0][i].e_theta;
    const Phasor phi = direct.far_fields[0][i].e_phi + mirrored.far_fields[0][i].e_phi;
    EXPECT_LT(std::abs(found.e_theta - theta) + std::abs(found.e_phi - phi), 2e-3 * std::abs(theta));
  }
  EXPECT_EQ(grounded.far_fields[0][2].intensity(), 0);
  for (int c = 0; c < 3; ++c) {
    EXPECT_LT(std::abs(grounded.probes[0].e[c] - direct.probes[0].e[c] - mirrored.probes[0].e[c]), 0.02);
  }
}

TEST_P(Scattering, MirrorImageHasTheSameFarField) {
  const auto mirrored = [&](int sign) {
    return solve("parameters: {s: " + to_string(sign) + R"(}
wavelength: 1
pml: {cells: 5}
mesh: {x: {lines: [-0.3, 0.3], cells: [12]}, y: {lines: [-0.3, 0.3], cells: [12]}, z: {lines: [-0.2, 0.2], cells: [8]}}
geometry: [{material: pec, box: {from: [0, 0.05*s, 0], to: [0.1*s, 0.05*s, 0.05]}}]
plane_wave: {from: {theta: 21, phi: 102 + 90*s}, polarization: phi}
)",
                 {.tolerance = 1e-10})
        .solves[0]
        .cross_section.value();
  };
  const CrossSections first = mirrored(1);
  const CrossSections second = mirrored(-1);
  EXPECT_NEAR(first.extinction / second.extinction, 1, 1e-7);
  EXPECT_NEAR(first.backward / second.backward, 1, 1e-7);
  EXPECT_NEAR(first.optical_theorem_error.value(), second.optical_theorem_error.value(), 1e-6);
}

TEST_P(Scattering, FaintSphereHasMiesExtinction) {
  // Its forward amplitude is nearly real, so the optical theorem would magnify the grid's phase error.
  const FrequencyResults found = solve(quarter_sphere("{eps: 1.002}", 0.2, 8));
  EXPECT_EQ(found.faults, std::vector<std::string>{});
  const double exact = theory::mie(0.4 * std::numbers::pi, 1.002).extinction * std::numbers::pi * 0.04;
  EXPECT_NEAR(found.solves[0].cross_section->extinction / exact, 1, 8e-3);
}

TEST_P(Scattering, FailingTheOpticalTheoremIsAFault) {
  EXPECT_TRUE(warns(solve(quarter_sphere("{eps: 2.25}", 0.8, 4)).faults, {"optical theorem"}));
}

TEST_P(Scattering, IterationCapLeavesTheSolveUnconverged) {
  const Model model = model_of(quarter_sphere("{eps: -11.7-1.3j}", 0.08, 4));
  const SolveReport report =
      session_of(device, model, {.preconditioner = Preconditioner::reduced, .max_iterations = 5})
          .solve_frequency(model.description().frequencies[0])
          .solves[0]
          .report;
  EXPECT_FALSE(report.converged());
  EXPECT_GT(report.residual, 1e-6);
}

OTH_ON_EACH_DEVICE(Scattering);

}  // namespace
}  // namespace oth::test
