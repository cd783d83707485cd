#include <iomanip>
#include <numbers>
#include <sstream>

#include "oth/deck_solver.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

using deck::speed_of_light;
using std::numbers::pi;

class Eigenmodes : public DeviceTest {
 protected:
  EigenmodeResults modes_of(const std::string& yaml) const {
    return DeckSolver(deck::parse_deck(yaml), device).eigenmodes();
  }
};

/// A plane wave along z, from `low` to `high` millimetres.
std::string line_yaml(const std::string& ends, int low, int high, int cells) {
  return "units: mm\nboundary: {x: pec, y: pmc, z: " + ends +
         "}\nmesh: {x: {lines: [0, 1]}, y: {lines: [0, 1]}, z: {lines: [" + std::to_string(low) + ", " +
         std::to_string(high) + "], cells: " + std::to_string(cells) + "}}\n";
}

const std::string cube_yaml = R"(
units: mm
boundary: pec
mesh: {x: {lines: [0, 30], cells: 6}, y: {lines: [0, 30], cells: 6}, z: {lines: [0, 30], cells: 6}}
)";

/// On that grid, of a mode with half a wave along so many axes.
double cube_hz(int axes) { return speed_of_light / (pi * 5e-3) * std::sqrt(axes) * std::sin(pi / 12); }

TEST_P(Eigenmodes, OfACubeComeInAllTheirCopiesAndNoneIsStatic) {
  for (const double near : {cube_hz(2), cube_hz(2) / 10, cube_hz(2) / 100}) {
    std::ostringstream request;
    request << std::setprecision(17) << "eigenmodes: {count: 5, near: " << near << "}";
    const std::vector<Eigenmode> modes = modes_of(cube_yaml + request.str()).modes;
    ASSERT_EQ(modes.size(), 5U);
    for (int n = 0; n < 5; ++n) {
      EXPECT_NEAR(modes[n].hz / cube_hz(n < 3 ? 2 : 3), 1, 1e-8);
      EXPECT_EQ(modes[n].linewidth, 0);
    }
  }
}

TEST_P(Eigenmodes, GetAMeshThatIsMadeForThem) {
  const std::vector<Eigenmode> modes = modes_of(R"(
units: mm
boundary: pec
mesh: {region: {from: [0, 0, 0], to: [23, 25, 2]}}
eigenmodes: {near: 4 GHz, count: 3}
outputs: {probes: [[11.5, 12.5, 1]]}
)")
                                           .modes;
  ASSERT_EQ(modes.size(), 3U);
  for (int n = 0; const auto& [across, along] : {std::pair{1, 1}, {1, 2}, {2, 1}}) {
    const double exact = speed_of_light / 2 * std::hypot(across / 23e-3, along / 25e-3);
    EXPECT_LT(figure("box", std::abs(modes[n++].hz / exact - 1)), 2e-3);
  }
  // It stores eps0 E^2 V / 8.
  const Phasor peak = modes[0].field.probes.at(0).e[2];
  EXPECT_NEAR(std::abs(peak.real()) / std::sqrt(8 / (deck::eps0 * 23e-3 * 25e-3 * 2e-3)), 1, 5e-3);
}

TEST_P(Eigenmodes, FeelCopperAtTheirOwnFrequencies) {
  const std::vector<Eigenmode> modes = modes_of(line_yaml("pec", -1, 51, 208) + R"(
materials: {copper: {sigma: 58e6}}
geometry: [{material: copper, layer: {z: [-1, 0]}}, {material: copper, layer: {z: [50, 51]}}]
eigenmodes: {near: 3 GHz, count: 4}
)")
                                           .modes;
  ASSERT_EQ(modes.size(), 4U);
  for (int n = 1; n <= 4; ++n) {
    const double hz = n * speed_of_light / 0.1;
    const double resistance = std::sqrt(pi * hz * deck::mu0 / 58e6);
    EXPECT_NEAR(modes[n - 1].hz / hz, 1, 5e-4);
    EXPECT_LT(figure("copper", std::abs(modes[n - 1].q() / (n * pi * deck::eta0 / (4 * resistance)) - 1)),
              3e-3);
  }
}

TEST_P(Eigenmodes, FollowADispersiveFilling) {
  const std::vector<Eigenmode> modes = modes_of(line_yaml("pec", 0, 50, 200) + R"(
materials: {fill: {eps: 2, lorentz: [{delta: 2, resonance: 9 GHz, damping: 1 GHz}]}}
background: fill
eigenmodes: {near: 2.5 GHz, count: 3}
)")
                                           .modes;
  ASSERT_EQ(modes.size(), 3U);
  for (int n = 1; n <= 3; ++n) {
    Phasor hz = 1e9;
    for (int step = 0; step < 100; ++step)
      hz = n * speed_of_light / 0.1 / std::sqrt(2.0 + 2 * 81e18 / (81e18 - hz * hz + Phasor(0, 1e9) * hz));
    EXPECT_NEAR(modes[n - 1].hz / hz.real(), 1, 2e-4);
    EXPECT_LT(figure("Lorentz", std::abs(modes[n - 1].linewidth / (2 * hz.imag()) - 1)), 2e-3);
  }
}

TEST_P(Eigenmodes, OfASlabLeakAsItsPolesDoAndNoneIsThePmls) {
  // So much room has standing waves between the faces that are nearer than the slab's modes.
  const EigenmodeResults results = modes_of(line_yaml("pml", -150, 160, 1240) + R"(
materials: {ceramic: {index: 6}}
geometry: [{material: ceramic, layer: {z: [0, 10]}}]
eigenmodes: {near: 8.5 GHz, count: 2}
)");
  ASSERT_EQ(results.modes.size(), 2U);
  for (int order = 3; const Eigenmode& mode : results.modes) {
    EXPECT_LT(figure("slab, frequency", std::abs(mode.hz / (order * speed_of_light / 0.12) - 1)), 0.01);
    EXPECT_LT(figure("slab, Q", std::abs(mode.q() / (order * pi / (2 * std::log(7.0 / 5))) - 1)), 0.015);
    ++order;
  }
}

TEST_P(Eigenmodes, OfAFlatPlasmonAreFoundAndThoseOfAStaircaseAreAFault) {
  const std::string drude = "units: nm\nmaterials: {metal: {drude: [{plasma: 9 eV, damping: 0.1 eV}]}}\n";
  const Eigenmode flat = modes_of(drude + R"(
eigenmodes: {near: 4.7 eV}
boundary: {x: pec, y: pmc, z: pec}
mesh: {x: {lines: [0, 100], cells: 25}, y: {lines: [0, 1]}, z: {lines: [-80, 180], cells: 130}}
geometry: [{material: metal, layer: {z: [-inf, 0]}}]
)")
                             .modes.at(0);
  // The root of k0^2 eps / (eps + 1) = (pi / 100 nm)^2.
  EXPECT_NEAR(figure("plasmon", flat.hz / 1.162117e15), 1, 1e-3);
  EXPECT_NEAR(figure("its Q", flat.q() / 99.82), 1, 0.015);

  // A round rod has no mode between its dipole, at 5.74 eV with a Q of 3, and 6.28 eV. Its steps have many.
  try {
    modes_of(drude + R"(
eigenmodes: {near: 5.5 eV}
boundary: {xmin: pec, ymin: pmc, z: pmc}
mesh: {x: {lines: [0, 40], cells: 16}, y: {lines: [0, 40], cells: 16}, z: {lines: [0, 1]}}
geometry: [{material: metal, cylinder: {from: [0, 0, -1], to: [0, 0, 2], radius: 20}}]
)");
    ADD_FAILURE() << "no fault";
  } catch (const FaultyResults& fault) {
    EXPECT_TRUE(warns({fault.what()}, {"from cell to cell", "'metal'"}));
  }
}

TEST_P(Eigenmodes, AreAFaultInEmptySpace) {
  EXPECT_THROW(modes_of(line_yaml("pml", 0, 100, 100) + "eigenmodes: {near: 10 GHz}"), FaultyResults);
}

TEST_P(Eigenmodes, OfAWireAreWhereItsPortWouldNeedNoSource) {
  const DeckSolver solver(deck::parse_deck(R"(
units: mm
frequency: [2.4 GHz, 3 GHz]
mesh: {cells_per_wavelength: 12}
accuracy: off
geometry: [{material: pec, wire: {points: [[0, 0, -25], [0, 0, 25]], radius: 0.05}}]
ports: [{from: [0, 0, -1], to: [0, 0, 1], impedance: 20}]
eigenmodes: {near: 2.3 GHz}
)"),
                          device);
  const Eigenmode mode = solver.eigenmodes().modes.at(0);
  // The parabola through three impedances has a root there.
  const auto loop = [&](double step) { return solver.solve(2.75e9 + step * 2e8).zin[0].impedance + 20.0; };
  const std::array z{loop(-1), loop(0), loop(1)};
  Phasor root;
  for (int step = 0; step < 30; ++step)
    root = -z[1] / ((z[2] - z[0]) / 2.0 + root * (z[0] - 2.0 * z[1] + z[2]) / 2.0);
  EXPECT_LT(figure("wire, frequency", std::abs(mode.hz / (2.75e9 + 2e8 * root.real()) - 1)), 2e-3);
  EXPECT_LT(figure("wire, Q", std::abs(mode.linewidth / (4e8 * root.imag()) - 1)), 0.02);
}

OTH_ON_EACH_DEVICE(Eigenmodes);

TEST(EigenmodeDecks, AreRefusedWithWhatCannotApply) {
  const std::string request = "eigenmodes: {near: 7 GHz}\n";
  const std::string open = "mesh: {region: {from: [0, 0, 0], to: [0.01, 0.01, 0.01]}}\n" + request;
  for (const auto& [yaml, word] :
       {std::pair{open + "boundary: mur", "Mur"},
        {open + "accuracy: 0.01", "only eigenmodes"},
        {open + "outputs: {far_field: true}", "probes, lines, planes"},
        {open + "frequency: 7 GHz\nplane_wave: {from: {theta: 0}}", "beside a plane wave"},
        {open + "currents: [{at: [0, 0, 0], moment: [0, 0, 1]}]", "frequency"}}) {
    EXPECT_TRUE(warns({refusal_of(yaml)}, {word}));
  }
  const deck::Description deck = deck::parse_deck(open);
  EXPECT_EQ(deck::parse_deck(deck::to_yaml(deck)), deck);
}

}  // namespace
}  // namespace oth::test
