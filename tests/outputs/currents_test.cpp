#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

class MetalCurrent : public PhysicsTest {};

TEST_P(MetalCurrent, OnAMirrorIsTwiceTheIncidentH) {
  for (const std::string shape : {"[0, 0]", "[-2, 0]"}) {
    const MetalCurrents found = solve(R"(units: mm
wavelength: 100
boundary: {x: periodic, y: periodic}
mesh: {x: {lines: [0, 1, 4], cells: [1, 2]}, y: {lines: [0, 3], cells: [2]}, z: {lines: [-6, 6], cells: [12]}}
plane_wave: {from: {theta: 40, phi: 0}, polarization: phi}
outputs: {surface_currents: true}
geometry: [{material: pec, layer: {z: )" +
                                      shape + "}}]\n")
                                    .solves[0]
                                    .currents;
    ASSERT_EQ(found.patches.size(), shape == "[0, 0]" ? 6 : 12);
    for (const auto& [corners, density] : found.patches) {
      const double x = (corners[0][0] + corners[1][0]) / 2;
      const double angle = 40 * deck::radians_per_degree;
      const Phasor lit = std::polar(2 * std::cos(angle) / deck::eta0,
                                    deck::angular_frequency(1 / 0.1) * x * std::sin(angle));
      EXPECT_LT(figure("error", std::abs(density[1] / lit - (corners[0][2] == 0 ? 1.0 : 0.0))), 5e-3)
          << shape;
      EXPECT_LT(std::abs(density[0] / lit), 1e-6);
    }
  }
}

TEST_P(MetalCurrent, AcrossAStripOrAlongAWireAddsUpToThatOfItsPort) {
  for (const std::string metal : {"pec", "copper"}) {
    const SolveResults found = solve(R"(units: mm
frequency: 30 MHz
boundary: pec
mesh: {x: {lines: [-4, 14], cells: [18]}, y: {lines: [-6, -2, 2, 6], cells: [3, 8, 3]}, z: {lines: [0, 2, 6], cells: [4, 4]}}
materials: {copper: {sigma: 5.8e7, thickness: 35 um}}
ports: [{from: [0, 0, 0], to: [0, 0, 2]}]
outputs: {surface_currents: true}
geometry:
  - {material: pec, wire: {points: [[10, 0, 0], [10, 0, 2]]}}
  - {box: {from: [0, -2, 2], to: [10, 2, 2]}, material: )" +
                                     metal + "}\n")
                                   .solves[0];
    const Phasor fed = found.terminals[0].current;
    Phasor in_strip;
    for (const auto& [corners, density] : found.currents.patches) {
      if (std::abs(corners[0][0] - 5e-3) < 1e-6) in_strip += density[0] * (corners[1][1] - corners[0][1]);
    }
    EXPECT_LT(figure("strip", std::abs(in_strip / fed - 1.0)), 1e-3) << metal;
    ASSERT_FALSE(found.currents.lines.empty());
    for (const auto& [ends, current] : found.currents.lines)
      EXPECT_LT(std::abs(current / fed + (ends[1][2] > ends[0][2] ? 1.0 : -1.0)), 1e-3) << metal;
  }
}

TEST_P(MetalCurrent, OnASmallSphereIsThatOfItsSmoothSurface) {
  const MetalCurrents found = solve(R"(wavelength: 60
boundary: {all: pml, xmin: pec, ymin: pmc}
mesh: {x: &half {lines: [0, 1.25, 3], cells: [12, 6]}, y: *half, z: {lines: [-3, -1.25, 1.25, 3], cells: [6, 24, 6]}}
geometry: [{material: pec, sphere: {center: [0, 0, 0], radius: 1}}]
plane_wave: {from: {theta: 0, phi: 0}}
outputs: {surface_currents: true}
)")
                                  .solves[0]
                                  .currents;
  // It is 3/2 n x H of the wave, whose H lies along -y.
  double error = 0;
  for (const auto& [corners, density] : found.patches) {
    deck::Vec3 at{};
    for (int axis = 0; axis < 3; ++axis) at[axis] = corners[0][axis] + corners[1][axis];
    const double radius = std::hypot(at[0], at[1], at[2]);
    const deck::Vec3 expected{at[2] / radius, 0, -at[0] / radius};
    for (int axis = 0; axis < 3; ++axis)
      error += std::norm(density[axis] * deck::eta0 / 1.5 - expected[axis]);
  }
  EXPECT_LT(figure("root mean square error", std::sqrt(error / found.patches.size())), 0.2);
}

TEST_P(MetalCurrent, AlongAThinWireHasTheMomentThatItRadiates) {
  const SolveResults found = solve(R"(wavelength: 20
geometry: [{material: pec, wire: {points: [[-0.3, 0, -0.4], [0.3, 0, 0.4]], radius: 1e-4}}]
ports: [{from: [-0.006, 0, -0.008], to: [0.006, 0, 0.008]}]
outputs: {surface_currents: true, far_direction: {theta: 90, phi: 90}}
)")
                                 .solves[0];
  Phasor moment;
  for (const auto& [ends, current] : found.currents.lines) moment += current * (ends[1][2] - ends[0][2]);
  const Phasor broadside = Phasor(0, deck::eta0 / (2 * 20)) * moment;
  EXPECT_LT(figure("moment", std::abs(found.far_fields.at(0).at(0).e_theta / broadside - 1.0)), 0.02);
}

OTH_ON_EACH_DEVICE(MetalCurrent);

}  // namespace
}  // namespace oth::test
