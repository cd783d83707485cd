// A port or load of several edges is one impedance across its mean voltage.
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

std::string closed_stub(const std::string& impedance) {
  return R"(
units: mm
frequency: 8 GHz
boundary: pec
mesh:
  x: {lines: [-3, 0, 10, 13], cells: [3, 10, 3]}
  y: {lines: [-6, -1.5, 1.5, 6], cells: [4, 4, 4]}
  z: {lines: [0, 1.6, 6], cells: [3, 5]}
materials: {sub: {eps: 4.4}}
geometry:
  - {material: sub, layer: {z: [0, 1.6]}}
  - {material: pec, box: {from: [0, -1.5, 1.6], to: [10, 1.5, 1.6]}}
ports: [{from: [0, -1.5, 0], to: [0, 1.5, 1.6], direction: +z, impedance: )" +
         impedance + "}]\n";
}

/// A strip along x with two unequal loads in its gaps, in a periodic cell that starts at `y`.
std::string loaded_strip(const std::string& y) {
  return "parameters: {y: " + y + R"(}
units: mm
frequency: 10 GHz
boundary: {x: periodic, y: periodic}
mesh:
  x: {lines: [0, 12], cells: [12]}
  y: {lines: [y, y + 10], cells: [10]}
  z: {lines: [-15, 15], cells: [30]}
geometry:
  - {material: pec, box: {from: [0, 0, 0], to: [5, 2, 0]}}
  - {material: pec, box: {from: [7, 0, 0], to: [10, 2, 0]}}
loads:
  - {from: [5, 0, 0], to: [7, 2, 0], direction: +x, r: 150}
  - {from: [10, 0, 0], to: [12, 2, 0], direction: -x, r: 20, l: 1 nH}
plane_wave: {from: {theta: 40, phi: 70}, polarization: phi}
)";
}

class Element : public PhysicsTest {};
OTH_ON_EACH_DEVICE(Element);

TEST_P(Element, ALosslessStubHasNoResistanceAndOneReactanceForAnyReference) {
  const Phasor first = solve(closed_stub("50")).zin[0].impedance;
  EXPECT_LT(std::abs(first.real()), 1e-6);
  for (const Preconditioner preconditioner :
       {Preconditioner::reduced, Preconditioner::slab, Preconditioner::layered}) {
    for (const char* reference : {"2", "1000"}) {
      const FrequencyResults found = solve(closed_stub(reference), {.preconditioner = preconditioner});
      EXPECT_EQ(found.solves[0].report.preconditioner, preconditioner);
      EXPECT_LT(std::abs(found.zin[0].impedance / first - 1.0), 1e-3) << name_of(preconditioner) << reference;
    }
  }
}

TEST_P(Element, AShortMonopoleRadiatesAllThatItAccepts) {
  const FrequencyResults found = solve(R"(
units: mm
frequency: 100 MHz
boundary: {zmin: pec}
geometry: [{material: pec, wire: {points: [[0, 0, 0], [0, 0, 10]]}}]
ports: [{from: [0, 0, 0], to: [0, 0, 1]}]
outputs: {far_field: {theta: 90, phi: 0}}
)");
  const SolveResults& own = found.solves[0];
  EXPECT_EQ(own.power.value().lost, 0);
  EXPECT_NEAR(figure("gain", decibels(own.far_field_scales.gain.value() * own.far_fields[0][0].intensity())),
              decibels(3), 0.03);
  // 40 pi^2 (h / lambda)^2 holds for a current that falls from the foot. One that is even across the gap
  // acts as if h were longer by the gap.
  EXPECT_GT(found.zin[0].impedance.real(), 0.0044);
  EXPECT_LT(found.zin[0].impedance.real(), 0.0044 * 1.1 * 1.1);
}

TEST_P(Element, ALoadOnTheSeamOfAFloquetCellActsAsOneInItsMiddle) {
  const SolveResults middle = solve(loaded_strip("-4")).solves[0];
  const double absorbed = 1 - middle.reflectance.value() - middle.transmittance.value();
  EXPECT_GT(absorbed, 0.1);
  for (const Preconditioner preconditioner : {Preconditioner::reduced, Preconditioner::slab}) {
    const SolveResults seam = solve(loaded_strip("-8"), {.preconditioner = preconditioner}).solves[0];
    EXPECT_NEAR(seam.reflectance.value(), middle.reflectance.value(), 1e-5);
    EXPECT_NEAR(seam.transmittance.value(), middle.transmittance.value(), 1e-5);
    EXPECT_EQ(seam.report.preconditioner, preconditioner);
    EXPECT_LE(seam.report.iterations, 10);
    // R, T and the loads' heat add up.
    EXPECT_EQ(seam.warnings, std::vector<std::string>{});
    EXPECT_EQ(seam.faults, std::vector<std::string>{});
  }
}

}  // namespace
}  // namespace oth::test
