#include <numbers>

#include "dosimetry/cube_average.hpp"
#include "tests/physics/physics_test.hpp"
#include "tests/physics/theory.hpp"

namespace oth::test {
namespace {

using analysis::CubeAverager;
using analysis::Voxel;
using analysis::VoxelAxis;

/// Voxels of 1 mm, of water wherever `sar_at` is not negative.
CubeAverager water(const std::array<int, 3>& counts, const std::function<double(int, int, int)>& sar_at,
                   bool mirror_in_x = false) {
  std::array<VoxelAxis, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    for (int line = 0; line <= counts[axis]; ++line) axes[axis].lines.push_back(1e-3 * line);
    axes[axis].ends = {0, 1e-3 * counts[axis]};
  }
  axes[0].mirrors[0] = mirror_in_x;
  std::vector<Voxel> voxels;
  for (int n = 0; n < counts[0] * counts[1] * counts[2]; ++n) {
    const auto sar =
        static_cast<float>(sar_at(n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]));
    voxels.push_back(sar < 0 ? Voxel{} : Voxel{sar, 1000, 1});
  }
  return {axes, voxels};
}

TEST(CubeAverage, SpreadsAHotVoxelOverTheMassAndCountsItsMirrorImage) {
  const auto hot = [](int x, int y, int z) { return x == 0 && y == 12 && z == 12 ? 1000 : 0; };
  EXPECT_NEAR(water({24, 24, 24}, hot).peak(1e-3).value().sar, 1, 1e-5);
  EXPECT_NEAR(water({24, 24, 24}, hot).peak(1e-2).value().sar, 0.1, 1e-6);
  EXPECT_NEAR(water({24, 24, 24}, hot, true).peak(1e-3).value().sar, 2, 1e-5);
  EXPECT_FALSE(water({21, 21, 21}, hot).peak(1e-2));
}

TEST(CubeAverage, LaysACubeFlushWithAFlatSurface) {
  // A cube that stood out by under a tenth would hold more heat, but its top would meet no tissue.
  const auto skin = [](int /*x*/, int /*y*/, int z) { return z >= 24 ? -1 : z == 23 ? 1 : 0; };
  const CubeAverager block = water({30, 30, 28}, [&](int x, int y, int z) {
    return std::max(std::abs(x - 15), std::abs(y - 15)) > 6 ? std::min(skin(x, y, z), 0) : skin(x, y, z);
  });
  const analysis::Cube cube = block.peak(1e-3).value();
  EXPECT_NEAR(cube.sar, 0.1, 1e-6);
  EXPECT_NEAR(cube.centre[2], 0.019, 1e-8);
}

TEST(CubeAverage, WidensACubeUntilAThinPlateFillsIt) {
  // No cube is valid in a plate of 2 mm, and 1 g of it is a square of 500 mm^2.
  const auto hot = [](int x, int y, int /*z*/) { return x == 30 && y == 30 ? 500 : 0; };
  const analysis::Cube cube = water({60, 60, 2}, hot).peak(1e-3).value();
  EXPECT_NEAR(cube.sar, 1, 1e-5);
  EXPECT_NEAR(cube.side, 1e-3 * std::sqrt(500.0), 1e-7);
}

TEST(CubeAverage, AgreesWithAnotherProgramOnABallOfThreeTissuesWithAFin) {
  // From U. Zanovello's IEC-IEEE-62704-1-spatial-average-SAR, which was run on the standard's test geometry.
  constexpr int count = 16;
  VoxelAxis axis{.ends = {0, 1.7e-3 * count}};
  for (int line = 0; line <= count; ++line) axis.lines.push_back(1.7e-3 * line);
  for (const auto& [hot, expected] : {std::pair{7, 16.258074}, {11, 15.590687}, {15, 5.445980}}) {
    std::vector<Voxel> voxels;
    for (int n = 0; n < count * count * count; ++n) {
      const int x = n % count, y = n / count % count, z = n / count / count;
      const auto square_to = [&](int a, int b, int c) {
        return (x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c);
      };
      const bool in_fin = x > 11 && y == 7 && std::abs(z - 7) < 3;
      const float density = in_fin ? 900 : z > 8 ? 1900 : 1050;
      voxels.push_back(in_fin || square_to(7, 7, 7) < 40
                           ? Voxel{100.0F / (1 + square_to(hot, 6, 8)), density, 1}
                           : Voxel{});
    }
    EXPECT_NEAR(CubeAverager({axis, axis, axis}, voxels).peak(1e-3).value().sar / expected, 1, 3e-6) << hot;
  }
}

TEST(CubeAverage, KeepsClearOfAnOpenEndInAnEvenField) {
  const auto peak_in = [](int count) {
    VoxelAxis axis{.ends = {0, 1e-3 * count}, .open = {true, true}};
    for (int line = 0; line <= count; ++line) axis.lines.push_back(1e-3 * line);
    return CubeAverager({axis, axis, axis}, std::vector(count * count * count, Voxel{2, 1000, 1}))
        .peak(1e-3)
        .value();
  };
  EXPECT_FALSE(peak_in(11).overhangs);
  EXPECT_NEAR(peak_in(11).sar, 2, 1e-9);
  EXPECT_TRUE(peak_in(8).overhangs);
}

class AbsorptionRate : public PhysicsTest {};

TEST_P(AbsorptionRate, InAHalfSpaceFallsAsFresnelsWaveDoes) {
  const Phasor index = std::sqrt(Phasor(39.2, -1.8 / (deck::angular_frequency(2.45e9) * deck::eps0)));
  const double decay = -2 * deck::angular_frequency(2.45e9) / deck::speed_of_light * index.imag();
  const double at_surface = 1.8 * std::norm(2.0 / (1.0 + index)) / 2 / 1200;
  const auto over = [&](double kilograms) {
    const double depth = decay * std::cbrt(kilograms / 1200);
    return at_surface * (1 - std::exp(-depth)) / depth;
  };
  for (const std::string sides : {"x: periodic, y: periodic", "x: pec, y: pmc"}) {
    const SolveResults found = solve(R"(units: mm
frequency: 2.45 GHz
mesh: {x: {lines: [0, 2], cells: [2]}, y: {lines: [0, 3], cells: [3]}, z: {lines: [-40, -30, 0, 4], cells: [8, 60, 5]}}
materials: {head: {eps: 39.2, sigma: 1.8, density: 1200}}
geometry: [{material: head, layer: {z: [-inf, 0]}}]
plane_wave: {from: {theta: 0, phi: 0}}
outputs: {sar: true, lines: [{axis: z, at: [1, 1]}]}
boundary: {)" + sides + "}\n")
                                   .solves[0];
    const Sar& sar = found.sar.value();
    EXPECT_NEAR(sar.mass / (1200 * 240e-9), 1, 1e-5) << sides;
    EXPECT_NEAR(figure("1 g", sar.over_1g.value().value / over(1e-3)), 1, 2e-3) << sides;
    EXPECT_NEAR(figure("10 g", sar.over_10g.value().value / over(1e-2)), 1, 2e-3) << sides;
    EXPECT_NEAR(sar.local.value / (at_surface * std::exp(-decay * 0.25e-3)), 1, 2e-3) << sides;
    EXPECT_NEAR(found.lines[0].sar[68] / at_surface, 1, 2e-3) << sides;
    EXPECT_EQ(found.lines[0].sar[69], 0);
  }
}

TEST_P(AbsorptionRate, OfALossySphereAddsUpToMies) {
  // A quarter of it, between two planes of symmetry.
  const Sar sar = solve(R"(units: mm
frequency: 900 MHz
boundary: {xmin: pec, ymin: pmc}
mesh: {region: {from: [0, 0, -inf], to: [inf, inf, inf]}}
accuracy: off
materials: {head: {eps: 41.5-19.4j, density: 1000}}
geometry: [{material: head, sphere: {center: [0, 0, 0], radius: 30}}]
plane_wave: {from: {theta: 0, phi: 0}}
outputs: {sar: true}
)")
                      .solves[0]
                      .sar.value();
  const theory::Efficiencies mie =
      theory::mie(deck::angular_frequency(9e8) / deck::speed_of_light * 0.03, Phasor(41.5, -19.4));
  const double watts = (mie.extinction - mie.scattering) * std::numbers::pi * 0.03 * 0.03 / (2 * deck::eta0);
  EXPECT_NEAR(figure("absorbed", 4 * sar.absorbed / watts), 1, 0.02);
  EXPECT_NEAR(figure("mass", 4 * sar.mass / (4000 * std::numbers::pi * 27e-6 / 3)), 1, 3e-3);
  EXPECT_GT(figure("local", sar.local.value / sar.whole_body()),
            figure("1 g", sar.over_1g->value / sar.whole_body()));
  EXPECT_GT(sar.over_1g->value, sar.over_10g->value);
  EXPECT_GT(figure("10 g", sar.over_10g->value / sar.whole_body()), 1);
}

TEST_P(AbsorptionRate, NeedsTheWholeCubeOfEndlessTissueInTheMesh) {
  // At 5.8 GHz the usual margin is 13 mm, and the cube of 10 g has 21.5.
  const std::string yaml = R"(units: mm
frequency: 5.8 GHz
boundary: {x: pec, y: pmc}
materials: {head: {eps: 35.3, sigma: 5.27, density: 1000}}
geometry: [{material: head, layer: {z: [-inf, 0]}}]
plane_wave: {from: {theta: 0, phi: 0}}
outputs: {sar: true}
mesh: {x: {lines: [0, 1], cells: 2}, y: {lines: [0, 1]})";
  const Phasor index = std::sqrt(Phasor(35.3, -5.27 / (deck::angular_frequency(5.8e9) * deck::eps0)));
  const double depth =
      -2 * deck::angular_frequency(5.8e9) / deck::speed_of_light * index.imag() * std::cbrt(1e-5);
  const double expected = 5.27 * std::norm(2.0 / (1.0 + index)) / 2000 * (1 - std::exp(-depth)) / depth;
  const FrequencyResults automatic = solve(yaml + "}");
  EXPECT_NEAR(figure("10 g", automatic.solves[0].sar.value().over_10g.value().value / expected), 1, 5e-3);
  EXPECT_FALSE(warns(automatic.warnings, {"SAR"}));

  const FrequencyResults shallow = solve(yaml + ", z: {lines: [-13, 4], cells: 51}}");
  EXPECT_TRUE(shallow.solves[0].sar.value().over_1g);
  EXPECT_FALSE(shallow.solves[0].sar.value().over_10g);
  EXPECT_TRUE(warns(shallow.warnings, {"over 10 g", "beyond the mesh"}));
}

TEST_P(AbsorptionRate, OfAGramRoundAThinWireIsThePowerThatItsPortLoses) {
  // The mesh alone would give the first wire too little heat, and the second too much.
  for (const std::string radius : {"0.02", "0.4"}) {
    const SolveResults found = solve(R"(units: mm
frequency: 2.45 GHz
boundary: pec
mesh: {x: &side {lines: [-7, 7], cells: 14}, y: *side, z: *side}
materials: {muscle: {eps: 52, sigma: 1.7, density: 1000.1}}
ports: [{from: [0, 0, -0.5], to: [0, 0, 0.5]}]
outputs: {sar: true}
geometry:
  - {material: muscle, box: {from: [-5, -5, -5], to: [5, 5, 5]}}
  - {material: pec, wire: {points: [[0, 0, -3], [0, 0, 3]], radius: )" +
                                     radius + "}}\n")
                                   .solves[0];
    EXPECT_NEAR(figure("1 g", 1e-3 * found.sar.value().over_1g.value().value / found.power->accepted), 1,
                1e-4)
        << radius;
  }
}

TEST(SarRequests, AreRefusedWithoutTissueThatAbsorbs) {
  const auto refusal = [](const std::string& material) {
    return std::vector{
        refusal_of("wavelength: 1\nplane_wave: {from: {theta: 0}}\noutputs: {sar: true}\nmaterials: {unused: "
                   "{density: 900, sigma: 1}, m: " +
                   material + "}\ngeometry: [{material: m, sphere: {center: [0, 0, 0], radius: 0.1}}]\n")};
  };
  EXPECT_TRUE(warns(refusal("{eps: 4-1j}"), {":3:", "density"}));
  EXPECT_TRUE(warns(refusal("{sigma: 5.8e7, density: 8960}"), {"no body but metal"}));
  EXPECT_TRUE(warns(refusal("{eps: 4, density: 1000}"), {"needs loss"}));
  EXPECT_TRUE(warns(refusal("{mu: 2-1j, density: 1000}"), {"magnetic loss"}));
  EXPECT_TRUE(warns(refusal("{eps: 4-1j, density: 1.04}"), {":4:", "kg/m^3"}));
}

OTH_ON_EACH_DEVICE(AbsorptionRate);

}  // namespace
}  // namespace oth::test
