#include <numbers>

#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

class Beams : public PhysicsTest {};

/// In the plane of x and z, with E across it for walls of pec.
std::string flat_yaml(const std::string& walls) {
  return "units: um\nwavelength: 1\nboundary: {y: " + walls + "}\n";
}

TEST_P(Beams, FollowGaussInFreeSpace) {
  // A quarter of it, at its focus and one Rayleigh length before.
  const SolveResults beam = solve(R"(
units: um
wavelength: 1
boundary: {xmin: pec, ymin: pmc}
mesh:
  x: {lines: [0, 5], cells: 20}
  y: {lines: [0, 5], cells: 20}
  z: {lines: [-0.2, 7.3], cells: 150}
beam: {focus: [0, 0, 0], waist: 1.5, from: {theta: 0}}
outputs: {probes: [[0, 0, 0], [0, 1.5, 0], [0, 0, 2.25*pi]]}
)")
                                .solves.at(0);
  const double peak = std::sqrt(4 * 4 * deck::eta0 / std::numbers::pi) / 1.5e-6;
  for (int n = 0; const double share : {1.0, std::exp(-1.0), std::sqrt(0.5)})
    EXPECT_LT(figure("Gauss", std::abs(std::abs(beam.probes[n++].e[0]) / peak - share)), 0.02);
  EXPECT_NEAR(beam.power->accepted, 1, 2e-3);
  EXPECT_NEAR(beam.power->radiated, 1, 2e-3);
}

TEST_P(Beams, EnterAHalfSpaceAsFresnelSays) {
  for (const bool magnetic : {false, true}) {
    const SolveResults beam = solve(flat_yaml(magnetic ? "pmc" : "pec") + R"(
mesh: {x: {lines: [-10, 7], cells: 200}, y: {lines: [0, 0.1]}, z: {lines: [-1.7, 0.2], cells: 190}}
materials: {dye: {eps: 4-2j}}
geometry: [{material: dye, layer: {z: [-1.5, 0]}}]
beam: {focus: [0, 0, 0], waist: 3, from: {theta: 140, phi: 180}, polarization: )" +
                                    (magnetic ? "theta}" : "phi}"))
                                  .solves.at(0);
    const double angle = 40 * deck::radians_per_degree;
    const Phasor eps{4, -2};
    const Phasor inside = std::sqrt(eps - std::pow(std::sin(angle), 2)) / (magnetic ? eps : 1);
    const double absorbed = 1 - std::norm((std::cos(angle) - inside) / (std::cos(angle) + inside));
    EXPECT_LT(figure("Fresnel", std::abs(beam.power->lost - absorbed)), 5e-3);
  }
}

TEST_P(Beams, CoupleToAGratingAlikeInBothDirections) {
  const FrequencyResults results = solve(R"(
units: um
wavelength: 1.55
boundary: {y: pec}
materials: {si: {index: 3.476}, ox: {index: 1.444}}
background: ox
mesh: {y: {lines: [0, 0.1]}, cells_per_wavelength: 14, region: {from: [-4, 0, -2.3], to: [14, 0, 1.5]}}
geometry:
  - {material: si, layer: {z: [-inf, -2]}}
  - {material: si, layer: {z: [0, 0.22]}}
  - {material: ox, box: {from: [0, 0, 0.15], to: [0.315, 0.1, 0.22]}, repeat: {count: [20, 1, 1], step: [0.63, 0, 0]}}
ports: [{type: wave, from: [-3.7, 0, -1.2], to: [-3.7, 0.1, 1.2], direction: +x}]
beam: {focus: [4.5, 0, 0.22], waist: 5.2, from: {theta: 10}, polarization: phi}
)");
  const double out = figure("grating", results.solves.at(0).beam_coupling.value());
  EXPECT_LT(figure("grating, both ways", std::abs(results.solves.at(1).port_coupling.at(0) / out - 1)), 1e-5);
  // Such a grating sends about half of the power into a fibre.
  EXPECT_NEAR(out, 0.5, 0.1);
  EXPECT_TRUE(results.faults.empty());
}

OTH_ON_EACH_DEVICE(Beams);

TEST(BeamDecks, AreRefusedUnlessTheBeamFits) {
  const std::string room =
      flat_yaml("pec") + "mesh: {y: {lines: [0, 0.1]}, region: {from: [-4, 0, -1], to: [4, 0, 1]}}\n";
  const auto beam = [&](const std::string& keys) {
    return room + "beam: {focus: [0, 0, 0], " + keys + "}\n";
  };
  const std::string fitting = beam("waist: 2, from: {theta: 0}, polarization: phi");
  EXPECT_EQ(refusal_of(fitting), "");
  for (const auto& [yaml, word] :
       {std::pair{beam("waist: 4, from: {theta: 0}, polarization: phi"), "wider than the mesh"},
        {beam("waist: 2 m, from: {theta: 0}, polarization: phi"), "wider than the mesh"},
        {beam("waist: 2 nm, from: {theta: 0}, polarization: phi"), "so tight"},
        {beam("waist: 2, from: {theta: 0}"), "does not suit the wall"},
        {fitting + "geometry: [{material: pec, box: {from: [0, 0, 0], to: [1, 1, 1]}}]", "in its way"},
        {fitting + "plane_wave: {from: {theta: 0}}", "beside a plane wave"}}) {
    EXPECT_TRUE(warns({refusal_of(yaml)}, {word}));
  }
}

}  // namespace
}  // namespace oth::test
