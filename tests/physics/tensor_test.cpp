// Permittivities that are tensors: at curved faces, and in anisotropic materials.
#include <cmath>
#include <numbers>

#include "physics/wave_port.hpp"
#include "tests/physics/physics_test.hpp"
#include "tests/physics/theory.hpp"

namespace oth::test::tensors {
namespace {

using std::to_string;

class Tensors : public PhysicsTest {
 protected:
  /// The relative errors in scattering and absorption, from a quarter of a sphere at a wavelength of 1 m.
  std::array<double, 2> against_mie(const std::string& eps_text, Phasor eps, double radius, int cells) const {
    const std::string half = to_string(1.5 * radius);
    const std::string side = "{lines: [0, " + half + "], cells: [" + to_string(3 * cells / 2) + "]}";
    const CrossSections found =
        solve("wavelength: 1\nboundary: {all: pml, xmin: pec, ymin: pmc}\nmesh: {x: " + side +
              ", y: " + side + ", z: {lines: [-" + half + ", " + half + "], cells: [" + to_string(3 * cells) +
              "]}}\nmaterials: {ball: {eps: " + eps_text +
              "}}\ngeometry: [{material: ball, sphere: {center: [0, 0, 0], radius: " + to_string(radius) +
              "}}]\nplane_wave: {from: {theta: 0, phi: 0}}\n")
            .solves[0]
            .cross_section.value();
    const theory::Efficiencies exact = theory::mie(2 * std::numbers::pi * radius, eps);
    const double area = std::numbers::pi * radius * radius;
    const std::string name = eps_text + ", " + to_string(cells) + " cells per radius, ";
    if (eps.imag() == 0)
      return {figure(name + "scattering", found.scattering / (exact.scattering * area) - 1), 0};
    EXPECT_LT(found.optical_theorem_error.value(), 5e-4);
    return {
        figure(name + "scattering", found.scattering / (exact.scattering * area) - 1),
        figure(name + "absorption", found.absorption / ((exact.extinction - exact.scattering) * area) - 1)};
  }
};

TEST_P(Tensors, AGlassSphereConvergesAtSecondOrder) {
  const double coarse = against_mie("2.25", 2.25, 0.3, 8)[0];
  const double fine = against_mie("2.25", 2.25, 0.3, 16)[0];
  EXPECT_LT(std::abs(fine), 3e-3);
  EXPECT_NEAR(std::log2(coarse / fine), 2, 0.3);
  // The waves are long here, so the surface alone errs. A diagonal average would leave 1.3%.
  EXPECT_NEAR(against_mie("2.25", 2.25, 0.1, 8)[0], 0, 2e-3);
}

TEST_P(Tensors, ALossySphereOfHighContrastScattersAndAbsorbsAsMieSays) {
  // A diagonal average would leave 10% in both.
  for (const double error : against_mie("11.3-1j", {11.3, -1}, 0.06, 8)) EXPECT_NEAR(error, 0, 0.007);
}

// The field in a thin plate is the incident one along it, and 1/eps of that across it. With only the tensor's
// diagonal, the first would scatter half as much as it should, and the second three times as much.
TEST_P(Tensors, AThinTurnedPlateScattersAsRayleighSaysAndNeedsNoMoreCells) {
  const auto plate = [](const std::string& turns, const std::string& from, const std::string& polarization) {
    return model_of(R"(units: mm
frequency: 3 GHz
materials: {d: {eps: 4}}
geometry: [{material: d, box: {from: [-10, -0.01, -10], to: [10, 0.01, 10]}, transform: [)" +
                    turns + "]}]\nplane_wave: {from: " + from + ", polarization: " + polarization + "}");
  };
  const auto cells_of = [](const Model& model) {
    return model.cells()[0] * model.cells()[1] * model.cells()[2];
  };
  const int flat_cells = cells_of(plate("{move: [0, 0, 0]}", "{theta: 0, phi: 0}", "theta"));
  const double unit = std::pow(model::vacuum_wavenumber(3e9), 4) * 8e-9 * 8e-9 / (4 * std::numbers::pi);
  for (const auto& [turns, from] :
       {std::pair{"{rotate: {axis: z, angle: 30}}", "{theta: 0, phi: 30}"},
        {"{rotate: {axis: y, angle: 40}}, {rotate: {axis: z, angle: 25}}", "{theta: 40, phi: 25}"}}) {
    for (const auto& [polarization, contrast] : {std::pair{"theta", 3.0}, {"phi", 0.75}}) {
      const Model model = plate(turns, from, polarization);
      const double forward = solve_at(device, model, 3e9).solves[0].cross_section.value().forward;
      EXPECT_NEAR(figure("plate", forward / (unit * contrast * contrast)), 1, 0.025) << turns << polarization;
      EXPECT_LT(cells_of(model), 2 * flat_cells);
    }
  }
}

// Two spheres make a shell of a twentieth of a cell. It is small, so its static polarisability says all.
TEST_P(Tensors, AThinShellScattersAsItsPolarisabilitySays) {
  constexpr double eps = 4, outer = 0.004, inner = 0.003975;
  const double found = solve(R"(wavelength: 1
mesh:
  x: &side {lines: [0, 0.005, 0.01, 0.03, 0.1], cells: [10, 5, 5, 4]}
  y: *side
  z: {lines: [-0.1, -0.03, -0.01, -0.005, 0.005, 0.01, 0.03, 0.1], cells: [4, 5, 5, 20, 5, 5, 4]}
boundary: {all: pml, xmin: pec, ymin: pmc}
materials: {skin: {eps: 4}}
geometry:
  - {material: skin, sphere: {center: [0, 0, 0], radius: 0.004}}
  - {material: vacuum, sphere: {center: [0, 0, 0], radius: 0.003975}}
plane_wave: {from: {theta: 0, phi: 0}}
)")
                           .solves[0]
                           .cross_section.value()
                           .scattering;
  const double hollow = std::pow(inner / outer, 3);
  const double polarisability = std::pow(outer, 3) * (eps - 1) * (2 * eps + 1) * (1 - hollow) /
                                ((eps + 2) * (2 * eps + 1) - 2 * hollow * (eps - 1) * (eps - 1));
  const double exact =
      8 * std::numbers::pi / 3 * std::pow(2 * std::numbers::pi, 4) * std::pow(polarisability, 2);
  EXPECT_NEAR(figure("shell", found / exact), 1, 0.005);
}

// By coupled waves with 361 orders. T falls by 0.1 if the wavelength does by 0.6%.
TEST_P(Tensors, ASiliconPillarBesideItsResonanceTransmitsAsCoupledWavesSay) {
  const FrequencyResults found = solve(R"(units: um
wavelength: 1.55
boundary: {x: periodic, y: periodic}
mesh: {region: {from: [-0.325, -0.325, -inf], to: [0.325, 0.325, inf]}}
materials: {glass: {index: 1.45}, si: {index: 3.361}}
geometry:
  - {material: glass, layer: {z: [-inf, 0]}}
  - {material: si, cylinder: {from: [0, 0, 0], to: [0, 0, 0.8], radius: 0.2515}}
plane_wave: {from: {theta: 180, phi: 0}}
)",
                                       {.tolerance = 1e-4});
  EXPECT_NEAR(figure("pillar", found.solves[0].transmittance.value()), 0.918, 0.02);
}

/// The index of the HE11 mode of a round core, whose radius is given times the wavenumber.
double fibre_index(double core, double cladding, double radius) {
  const auto mismatch = [&](double index) {
    const double u = radius * std::sqrt(core * core - index * index);
    const double w = radius * std::sqrt(index * index - cladding * cladding);
    const double j = std::cyl_bessel_j(0, u) / (u * std::cyl_bessel_j(1, u)) - 1 / (u * u);
    const double k = -std::cyl_bessel_k(0, w) / (w * std::cyl_bessel_k(1, w)) - 1 / (w * w);
    return (j + k) * (core * core * j + cladding * cladding * k) -
           std::pow(index * (1 / (u * u) + 1 / (w * w)), 2);
  };
  double index = core - 1e-3;
  while (mismatch(index) * mismatch(index - 1e-5) > 0) index -= 1e-5;
  return index;
}

double first_index(const Model& model) {
  const double hz = model.description().frequencies.front();
  return Problem(model, hz).wave(0).mode.wavenumber.real() / model::vacuum_wavenumber(hz);
}

TEST_P(Tensors, ARoundSiliconWireHasItsExactIndexAndReflectsNothing) {
  const Model model = model_of(R"(units: um
wavelength: 1.55
materials: {si: {index: 3.476}, oxide: {index: 1.444}}
background: oxide
boundary: {ymin: pec, zmin: pmc}
mesh: {x: {lines: [-0.1, 0.3], cells: [16]}, y: &across {lines: [0, 0.3, 0.9], cells: [12, 12]}, z: *across}
geometry: [{material: si, cylinder: {from: [-1, 0, 0], to: [1, 0, 0], radius: 0.22}}]
ports:
  - {type: wave, from: [0, 0, 0], to: [0, 0.9, 0.9], direction: +x}
  - {type: wave, from: [0.2, 0, 0], to: [0.2, 0.9, 0.9], direction: -x}
)");
  const double exact = fibre_index(3.476, 1.444, 2 * std::numbers::pi * 0.22 / 1.55);
  EXPECT_NEAR(figure("index", first_index(model) / exact - 1), 0, 1e-3);
  const FrequencyResults found = solve_at(device, model, model.description().frequencies.front());
  EXPECT_LT(figure("S11", std::abs(found.s[0][0])), 5e-4);
  EXPECT_NEAR(figure("S21", std::abs(found.s[1][0])), 1, 1e-4);
}

std::string crystal_film(const std::string& heights, const std::string& polarization,
                         const std::string& boundary = "{x: periodic, y: periodic}") {
  return "wavelength: 1\nboundary: " + boundary + R"(
mesh: {x: &side {lines: [0, 0.02], cells: [3]}, y: *side, z: {lines: [-0.4, 0.4], cells: [160]}}
materials: {crystal: {eps: [2.5-0.3j, 4, 1.5-0.1j]}}
geometry: [{material: crystal, layer: {z: )" +
         heights + "}}]\nplane_wave: {from: {theta: 50, phi: 0}, polarization: " + polarization + "}\n";
}

TEST_P(Tensors, AnAnisotropicFilmReflectsAndTransmitsAsAirySays) {
  const double sine = std::sin(50 * deck::radians_per_degree);
  const double cosine = std::cos(50 * deck::radians_per_degree);
  const Phasor xx{2.5, -0.3};
  const Phasor zz{1.5, -0.1};
  for (const bool tm : {false, true}) {
    const Phasor normal = std::sqrt(tm ? xx * (1.0 - sine * sine / zz) : 4 - sine * sine);
    const Phasor inside = tm ? normal / xx : normal;
    const Phasor step = (cosine - inside) / (cosine + inside);
    const Phasor pass = std::exp(Phasor(0, -2 * std::numbers::pi * 0.2015) * normal);
    const Phasor echoes = 1.0 - step * step * pass * pass;
    const double reflected = std::norm(step * (1.0 - pass * pass) / echoes);
    const double transmitted = std::norm((1.0 - step * step) * pass / echoes);
    const SolveResults found = solve(crystal_film("[-0.1, 0.1015]", tm ? "theta" : "phi")).solves[0];
    EXPECT_NEAR(figure("R", found.reflectance.value() - reflected), 0, 1e-3);
    EXPECT_NEAR(figure("T", found.transmittance.value() - transmitted), 0, 1e-3);
  }
}

TEST(Anisotropy, AFilledGuideTakesThePermittivityAlongItsField) {
  for (const std::string eps : {"[9, 4, 2]", "[1, 2, 4]"}) {
    const Model model = model_of(R"(wavelength: 1
boundary: {y: pec, z: pec}
mesh: {x: {lines: [0, 0.2], cells: [10]}, y: {lines: [0, 0.6], cells: [30]}, z: {lines: [0, 0.1], cells: [4]}}
materials: {crystal: {eps: )" + eps +
                                 R"(}}
geometry: [{material: crystal, box: {from: [-1, 0, 0], to: [1, 0.6, 0.1]}}]
ports: [{type: wave, from: [0.1, 0, 0], to: [0.1, 0.6, 0.1], direction: +x}]
)");
    EXPECT_NEAR(first_index(model), std::sqrt((eps == "[9, 4, 2]" ? 2 : 4) - 1 / (1.2 * 1.2)), 1e-3);
  }
}

TEST(Anisotropy, IsWrittenBackAndRefusedWhereItCannotApply) {
  const std::string film = crystal_film("[-0.1, 0.1]", "phi");
  EXPECT_EQ(deck::parse_deck(deck::to_yaml(deck::parse_deck(film))).materials.back().eps_by_axis,
            (std::array<Phasor, 3>{{{2.5, -0.3}, 4, {1.5, -0.1}}}));
  EXPECT_TRUE(warns({refusal_of(crystal_film("[-inf, 0]", "phi"))}, {"anisotropic layer", "zmin"}));
  EXPECT_TRUE(warns({refusal_of(crystal_film("[-0.1, 0.1]", "phi", "pml"))}, {"anisotropic layer", "xmin"}));
  EXPECT_TRUE(warns({refusal_of(film + "background: crystal\n")}, {"anisotropic", "background"}));
  EXPECT_TRUE(warns({refusal_of(film + "rules: openfdtd\n")}, {"anisotropic", "OpenFDTD"}));
  EXPECT_TRUE(warns({refusal_of(R"(wavelength: 1
materials: {crystal: {index: [1.5, 1.5, 1.6]}}
geometry: [{material: crystal, layer: {z: [-0.3, -0.1]}}]
ports: [{from: [0, 0, 0], to: [0, 0, 0.05]}]
outputs: {far_field: {}}
)")},
                    {"no far field", "anisotropic"}));
}

OTH_ON_EACH_DEVICE(Tensors);

}  // namespace
}  // namespace oth::test::tensors
