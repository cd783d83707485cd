#include "blas/level1.hpp"
#include "network/circuit_values.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

/// Half a wavelength apart along x. They are short, since the coupling of half-wave ones turns the beam
/// by 1.4 degrees.
constexpr const char* four_dipoles = R"(units: mm
wavelength: 120
mesh: {x: {lines: [-120, 120], cells: [32]}, y: {lines: [-30, 30], cells: [8]}, z: {lines: [-56.25, 56.25], cells: [15]}}
pml: {cells: 6}
geometry:
  - {material: pec, wire: {points: [[-90, 0, -18.75], [-90, 0, 18.75]]}, repeat: {count: [4, 1, 1], step: [60, 0, 0]}}
outputs: {far_field: {theta: [60, 90], phi: {from: 0, to: 180, points: 13}}, probes: [[10, 20, 5]]}
)";

constexpr const char* their_ports = R"(ports:
  - {name: a, from: [-90, 0, -3.75], to: [-90, 0, 3.75]}
  - {name: b, from: [-30, 0, -3.75], to: [-30, 0, 3.75]}
  - {name: c, from: [30, 0, -3.75], to: [30, 0, 3.75]}
  - {name: d, from: [90, 0, -3.75], to: [90, 0, 3.75]}
)";

class Drives : public PhysicsTest {};

TEST_P(Drives, SteerFourDipolesAsDrivingThemAtOnceDoes) {
  const Model model = model_of(std::string(four_dipoles) + their_ports +
                               "drives: [{name: beam, weights: {a: 1, b: -1j, c: -1, d: 1j}}]\n");
  const FrequencyResults found = solve_at(device, model, model.description().frequencies[0]);
  const SolveResults& beam = found.solves.at(4);
  EXPECT_EQ(beam.source, "beam");
  EXPECT_EQ(beam.report.iterations, 0);
  EXPECT_TRUE(found.faults.empty());
  EXPECT_NEAR(figure("direction", beam.main_lobe.value().peak.phi), 60, 1);

  // A wave of one root watt is a source of 20 V behind 50 ohms.
  const FrequencyResults at_once = solve(std::string(four_dipoles) + R"(feed_resistance: 50
feeds:
  - {axis: z, at: [-90, 0, 0], voltage: 20}
  - {axis: z, at: [-30, 0, 0], voltage: 20, phase: -90}
  - {axis: z, at: [30, 0, 0], voltage: 20, phase: 180}
  - {axis: z, at: [90, 0, 0], voltage: 20, phase: 90}
)");
  const SolveResults& direct = at_once.solves.at(0);
  const std::vector<Phasor> active = active_s(model.description().drives[0], found);
  for (int port = 0; port < 4; ++port)
    EXPECT_LT(figure("active S", std::abs(active[port] - at_once.zin[port].reflection())), 1e-5);
  for (std::size_t n = 0; n < direct.far_fields[0].size(); ++n)
    EXPECT_LT(std::abs(beam.far_fields[0][n].e_theta - direct.far_fields[0][n].e_theta),
              1e-5 * std::abs(direct.main_lobe->peak.e_theta));
  EXPECT_NEAR(beam.power->accepted / direct.power->accepted, 1, 1e-5);
  EXPECT_NEAR(*beam.far_field_scales.realized_gain / *direct.far_field_scales.realized_gain, 1, 1e-5);
  EXPECT_LT(std::abs(beam.probes[0].e[2] / direct.probes[0].e[2] - 1.0), 1e-5);
}

TEST_P(Drives, GiveWavePortsTheirWavesAtTheReferencePlanes) {
  // Both reference planes lie at the probe. With more drives than ports, the ports' fields are kept.
  const Model model = model_of(R"(units: mm
frequency: 10 GHz
boundary: {x: pec, y: pec, z: pml}
mesh: {x: {lines: [0, 24], cells: [12]}, y: {lines: [0, 10], cells: [2]}, z: {lines: [0, 24], cells: [24]}}
ports:
  - {name: in, type: wave, from: [0, 0, 4], to: [24, 10, 4], direction: +z, deembed: 5}
  - {name: out, type: wave, from: [0, 0, 20], to: [24, 10, 20], direction: -z, deembed: 11}
drives: [{weights: {in: 2}}, {weights: {in: 1, out: -1}}, {weights: {in: 1, out: 3j}}]
outputs: {probes: [[12, 5, 9]]}
)");
  const FrequencyResults found = solve_at(device, model, 10e9);
  const auto field = [&](int drive) { return found.solves.at(2 + drive).probes[0].e[1]; };
  EXPECT_NEAR(std::arg(field(0)), 0, 1e-3);
  EXPECT_LT(std::abs(field(1) / field(0)), 1e-3);
  EXPECT_LT(std::abs(field(2) / field(0) - Phasor(0.5, 1.5)), 1e-3);
  EXPECT_NEAR(found.solves[2].power->accepted, 4, 4e-3);
  const std::vector<Phasor> active = active_s(model.description().drives[2], found);
  EXPECT_LT(std::abs(active[0] - Phasor(0, 3)), 1e-3);
  EXPECT_TRUE(std::isnan(active_s(model.description().drives[0], found)[1].real()));

  // As after a stop, when the ports' fields are gone.
  Session session = session_of(device, model);
  session.begin({10e9, 4});
  EXPECT_EQ(norm(session.field()), 0);
  EXPECT_TRUE(session.solve({}, {}).converged());
  EXPECT_LT(std::abs(session.analyse().probes[0].e[1] / field(2) - 1.0), 1e-5);
}

OTH_ON_EACH_DEVICE(Drives);

}  // namespace
}  // namespace oth::test
