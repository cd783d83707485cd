#include <spdlog/fmt/fmt.h>

#include <numbers>

#include "results/polarisation.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

/// At a wavelength of 1 m. The pattern that it asks for is too coarse to show any lobe.
std::string point_currents(const std::string& currents, const std::string& more = "") {
  return "wavelength: 1\naccuracy: off\noutputs: {far_field: {theta: [20, 70], phi: [50, 140]}}\ncurrents: "
         "[" +
         currents + "]\n" + more;
}

/// Four along z, in a row along x, whose beam lies `degrees` from y.
std::string row_of_four(double spacing, double degrees) {
  std::string currents;
  for (int n = 0; n < 4; ++n) {
    const std::string x = std::to_string((n - 1.5) * spacing);
    currents +=
        fmt::format("{{at: [{0}, 0, 0], moment: [0, 0, exp(-2j * pi * ({0}) * sin({1}))]}}, ", x, degrees);
  }
  return point_currents(currents);
}

class AntennaFigures : public PhysicsTest {
 protected:
  MainLobe lobe_of(const std::string& yaml) const { return solve(yaml).solves.at(0).main_lobe.value(); }
};

TEST_P(AntennaFigures, ATiltedShortDipoleIs90DegreesWideInThePlaneOfItsField) {
  const SolveResults found = solve(point_currents("{at: [0, 0, 0], moment: [1, 2, 2]}")).solves[0];
  const MainLobe& lobe = found.main_lobe.value();
  EXPECT_NEAR(figure("directivity", *found.far_field_scales.directivity * lobe.peak.intensity()), 1.5, 0.03);
  EXPECT_NEAR(figure("beamwidth", lobe.e_plane.beamwidth.value()), 90, 1.5);
  EXPECT_FALSE(lobe.h_plane.beamwidth || lobe.e_plane.sidelobe || lobe.h_plane.sidelobe);
  EXPECT_NEAR(lobe.front_to_back.value(), 1, 0.01);
  EXPECT_GT(axial_ratio_decibels(lobe.peak), 40);
}

TEST_P(AntennaFigures, OnAGroundPlaneItHasHalfOfThat) {
  const MainLobe lobe = lobe_of(
      point_currents("{at: [0, 0, 0.02], moment: [0, 0, 1]}",
                     "boundary: {zmin: pec}\nmesh: {region: {from: [-inf, -inf, 0], to: [inf, inf, inf]}}"));
  EXPECT_EQ(lobe.peak.theta, 90);
  EXPECT_NEAR(figure("beamwidth", lobe.e_plane.beamwidth.value()), 45, 1.5);
  EXPECT_FALSE(lobe.h_plane.beamwidth || lobe.e_plane.sidelobe);
}

TEST_P(AntennaFigures, FourInARowHaveTheLobesOfTheirArrayFactor) {
  const MainLobe lobe = lobe_of(row_of_four(0.5, 10));
  // |sin 2u / 4 sin(u / 2)| falls to half power at u = 0.7153, and has its side lobes at -11.30 dB.
  const auto edge = [](double u) {
    return std::asin(std::sin(10 * deck::radians_per_degree) + u / std::numbers::pi) /
           deck::radians_per_degree;
  };
  EXPECT_NEAR(figure("direction", lobe.peak.phi), 80, 0.3);
  EXPECT_NEAR(figure("beamwidth", lobe.h_plane.beamwidth.value()), edge(0.7153) - edge(-0.7153), 0.3);
  EXPECT_NEAR(figure("side lobe", decibels(lobe.h_plane.sidelobe.value())), -11.30, 0.3);
}

TEST_P(AntennaFigures, AGratingLobeIsASideLobe) {
  EXPECT_NEAR(figure("grating lobe", decibels(lobe_of(row_of_four(0.75, 35)).h_plane.sidelobe.value())), 0,
              0.2);
}

TEST_P(AntennaFigures, CrossedDipolesInQuadratureAreRightHandedUpwards) {
  const SolveResults found = solve(R"(wavelength: 1
accuracy: off
currents: [{at: [0, 0, 0], moment: [1, -0.5j, 0]}]
outputs: {far_field: {theta: [0, 180, 60], phi: 30}}
)")
                                 .solves[0];
  const std::vector<FarFieldSample>& samples = found.far_fields.at(0);
  for (int down = 0; down < 2; ++down) {
    const std::array parts = circular_parts(samples[down]);
    EXPECT_NEAR(std::abs(parts[down] / parts[1 - down]), 3, 1e-3);
    EXPECT_NEAR(axial_ratio_decibels(samples[down]), decibels(4), 2e-3);
  }
  const auto [x, y] = ludwig_parts(samples[0]);
  EXPECT_LT(std::abs(y / x - Phasor(0, -0.5)), 2e-4);
  // Away from the axis, each dipole has the parts cos(theta) cos^2 + sin^2 and (cos(theta) - 1) sin cos.
  const double cross = -0.5 * std::sqrt(3.0) / 4;
  const Phasor expected = (cross + Phasor(0, -0.5) * 0.875) / (0.625 + Phasor(0, -0.5) * cross);
  const auto [slant_x, slant_y] = ludwig_parts(samples[2]);
  EXPECT_LT(figure("Ludwig 3", std::abs(slant_y / slant_x - expected)), 0.02);
}

TEST_P(AntennaFigures, AResistorBesideThePortTakesItsShareOfThePower) {
  const FrequencyResults found = solve(R"(units: mm
frequency: 2.6 GHz
boundary: mur
mesh: {x: &side {lines: [-40, 40], cells: [16]}, y: *side, z: {lines: [-47.5, 47.5], cells: [19]}}
geometry: [{material: pec, wire: {points: [[0, 0, -27.5], [0, 0, 27.5]]}}]
ports: [{from: [0, 0, -2.5], to: [0, 0, 2.5]}]
loads: [{from: [0, 0, 2.5], to: [0, 0, 7.5], r: 60}]
outputs: {far_field: {theta: 90, phi: 0}}
)");
  const FarFieldScales& scales = found.solves[0].far_field_scales;
  // Beside the port the current is nearly the port's.
  const double efficiency = 1 - 60 / found.zin[0].impedance.real();
  EXPECT_NEAR(figure("efficiency", scales.radiation_efficiency().value() - efficiency), 0, 0.03);
  EXPECT_NEAR(scales.total_efficiency().value() / *scales.radiation_efficiency(),
              1 - std::norm(found.s[0][0]), 1e-5);
  EXPECT_FALSE(found.solves[0].main_lobe);
}

OTH_ON_EACH_DEVICE(AntennaFigures);

}  // namespace
}  // namespace oth::test
