#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "mesh/automatic.hpp"
#include "tests/deck/support.hpp"
#include "tests/physics/physics_test.hpp"
#include "text/constants.hpp"
#include "text/text.hpp"

namespace oth::deck::test {
namespace {

using oth::test::figure;
using oth::test::solve_at;

/// The nodes of one axis, in the deck's unit.
class Nodes {
 public:
  Nodes(const Description& deck, int axis) : x_(deck.mesh[axis].nodes()) {
    for (double& x : x_) x /= deck.units.metres;
  }

  double low() const { return x_.front(); }
  double high() const { return x_.back(); }
  bool has(double at) const {
    return std::ranges::any_of(x_, [&](double x) { return std::abs(x - at) < 1e-9; });
  }
  /// Of the cells whose centres lie in the range.
  std::vector<double> widths(double from = -HUGE_VAL, double to = HUGE_VAL) const {
    std::vector<double> found;
    for (std::size_t i = 1; i < x_.size(); ++i) {
      if (const double centre = (x_[i - 1] + x_[i]) / 2; centre > from && centre < to)
        found.push_back(x_[i] - x_[i - 1]);
    }
    return found;
  }
  double widest(double from = -HUGE_VAL, double to = HUGE_VAL) const {
    return std::ranges::max(widths(from, to));
  }
  double narrowest() const { return std::ranges::min(widths()); }
  double largest_ratio() const {
    const std::vector<double> all = widths();
    double ratio = 1;
    for (std::size_t i = 1; i < all.size(); ++i)
      ratio = std::max({ratio, all[i] / all[i - 1], all[i - 1] / all[i]});
    return ratio;
  }

 private:
  std::vector<double> x_;
};

/// Lines are rounded to a millionth of their cell.
constexpr double rounded_up = 1 + 1e-5;

/// The wavelength is 100 mm.
const std::string open_space = "units: mm\nwavelength: 100\nplane_wave: {from: {theta: 0}}\n";

Description meshed(const std::string& text, const std::vector<std::string>& overrides = {}) {
  Description deck = parse_deck(text, "deck.yaml", overrides);
  model::Messages messages(deck.units);
  model::mesh_automatic_axes(deck, messages);
  deck.warnings = messages.warnings();
  return deck;
}

Model example(const std::string& name, const std::vector<std::string>& overrides = {}) {
  Model model(read_deck(OTH_SOURCE_DIR "/inputs/" + name + ".yaml", overrides));
  model.rasterise();
  return model;
}

TEST(AutomaticMesh, ViasAndPadsAreResolvedOnlyBesideMetalThatTheyDoNotJoin) {
  const std::string board = R"(units: mm
frequency: 6 GHz
ports: [{from: [20, 9, 0], to: [20, 9, 1]}]
geometry:
  - {material: pec, box: {from: [0, 0, 0], to: [30, 12, 0]}}
  - {material: pec, box: {from: [20, 8, 1], to: [28, 10, 1]}}
  - repeat: {count: 8, step: [1.13, 0.17, 0]}
    material: pec
    group:
      - cylinder: {from: [3, 3, 0], to: [3, 3, 1], radius: 0.1}
      - prism: {axis: z, range: [1, 1], polygon: [[3.3, 3], [3.2, 3.2], [3, 3.3], [2.8, 3.2], [2.7, 3], [2.8, 2.8], [3, 2.7], [3.2, 2.8]]}
)";
  const std::vector<double> fence = Nodes(meshed(board), 0).widths(2, 12);
  EXPECT_GT(std::ranges::min(fence), 0.3);
  EXPECT_LT(std::ranges::max(fence), 0.5);
  const Model model = oth::test::model_of(board);
  EXPECT_TRUE(model.warnings().empty());

  for (const std::string other : {"pec, box: {from: [1, 1, 0.5], to: [2.75, 5, 0.5]}",
                                  "vacuum, cylinder: {from: [3, 2.6, -0.1], to: [3, 2.6, 0.1], radius: 0.2}"})
    EXPECT_LE(Nodes(meshed(fmt::format("{}  - {{material: {}}}\n", board, other)), 0).widest(2.9, 3.1),
              0.05 * rounded_up);
}

TEST(AutomaticMesh, RimIsRefinedForTheMetalUnderItAndNotForThatUnderItsOtherEnd) {
  const Nodes x(meshed(R"(units: mm
frequency: 6 GHz
ports: [{from: [2, 1, -0.1], to: [2, 1, 0]}]
geometry:
  - {material: pec, box: {from: [-3, -3, -0.1], to: [5, 6, -0.1]}}
  - {material: pec, box: {from: [0, 0, 0], to: [30, 3, 0]}}
)"),
                0);
  EXPECT_LT(x.widest(-0.1, 0.1), 0.25);
  EXPECT_GT(std::ranges::min(x.widths(25, 35)), 0.6);
}

TEST(AutomaticMesh, RimIsNotRefinedForTheGroundThatItIsStitchedTo) {
  const auto finest_at_rim = [](int vias) {
    const Nodes x(meshed(fmt::format(R"(units: mm
frequency: 12 GHz
ports: [{{from: [20, 5, -0.1], to: [20, 5, 0]}}]
geometry:
  - {{material: pec, box: {{from: [-9, -9, -0.1], to: [25, 15, -0.1]}}}}
  - {{material: pec, box: {{from: [19, 4, 0], to: [22, 6, 0]}}}}
  - {{material: pec, box: {{from: [0, 0, 0], to: [3, 6, 0]}}}}
  - {{material: pec, cylinder: {{from: [1.5, 1, -0.1], to: [1.5, 1, 0], radius: 0.1}}, repeat: {{count: {}, step: [0, 1, 0]}}}}
)",
                                     vias)),
                  0);
    return std::ranges::min(x.widths(-0.6, 0.6));
  };
  EXPECT_GT(finest_at_rim(5), 0.3);
  // The far end of the pad is free, or the pad is a stub.
  EXPECT_LT(finest_at_rim(2), 0.2);
  EXPECT_LT(finest_at_rim(1), 0.2);
}

TEST(AutomaticMesh, SpendsNoCellsOnTheMarginOfABoardOrTheOutlineOfItsMask) {
  const Description deck = meshed(R"(units: mm
frequency: 6 GHz
materials: {laminate: {eps: 4}, mask: {eps: 3.3}}
ports: [{from: [10, 5, -1.5], to: [10, 5, 0]}]
geometry:
  - {material: laminate, box: {from: [0, 0, -1.5], to: [20, 10, 0]}}
  - {material: mask, box: {from: [0, 0, 0], to: [5, 10, 0.01]}}
  - {material: mask, box: {from: [5.1, 0, 0], to: [20, 10, 0.01]}}
  - {material: pec, box: {from: [0.1, 0.1, -1.5], to: [19.9, 9.9, -1.5]}}
  - {material: pec, box: {from: [10, 3, 0], to: [16, 7, 0]}}
)");
  EXPECT_GT(Nodes(deck, 0).narrowest(), 0.3);
  // The mask lies in the strong field of the rims, where an average would miss most of its effect.
  const Nodes z(deck, 2);
  EXPECT_TRUE(z.has(0.01));
  EXPECT_GT(std::ranges::min(z.widths(-1.5, 0)), 0.05);
  EXPECT_LT(z.largest_ratio(), 16);
}

TEST(AutomaticMesh, GradesItsCellsToAFilmThatCarriesTheCircuit) {
  const Description deck = meshed(R"(units: mm
frequency: 1 GHz
materials: {polyimide: {eps: 3.4}}
ports: [{from: [25, 0.15, 0], to: [25, 0.25, 0]}]
geometry:
  - {material: polyimide, box: {from: [0, -2, -0.025], to: [50, 2, 0]}}
  - {material: pec, box: {from: [0, -0.15, 0], to: [50, 0.15, 0]}}
  - {material: pec, box: {from: [0, 0.25, 0], to: [50, 2, 0]}}
)");
  const Nodes z(deck, 2);
  EXPECT_TRUE(z.has(-0.025));
  EXPECT_LT(z.largest_ratio(), 1.01 * deck.automatic_mesh.max_ratio);
}

TEST(AutomaticMesh, GivesALineToEachSheetThatAViaPassesThrough) {
  const Description deck = meshed(R"(units: mm
frequency: 3 GHz
boundary: {z: pec}
mesh: {region: {from: [-10, -10, 0], to: [10, 10, 1.6]}}
currents: [{at: [5, 5, 0.8], moment: [0, 0, 1]}]
geometry:
  - {material: pec, cylinder: {from: [0, 0, 0], to: [0, 0, 1.6], radius: 0.15}}
  - {material: pec, box: {from: [-0.3, -0.3, 0.1], to: [0.3, 0.3, 0.1]}}
  - {material: pec, box: {from: [-0.3, -0.3, 1.3], to: [0.3, 0.3, 1.3]}}
)");
  const Nodes z(deck, 2);
  EXPECT_TRUE(z.has(0.1));
  EXPECT_TRUE(z.has(1.3));
}

TEST(AutomaticMesh, FollowsThePatch) {
  const Model model = example("patch");
  const Nodes x(model.description(), 0), y(model.description(), 1), z(model.description(), 2);
  EXPECT_TRUE(model.warnings().empty());
  for (const double edge : {0.0, 1.95, 4.28, 12.45}) EXPECT_TRUE(x.has(edge)) << edge;
  EXPECT_TRUE(y.has(-8) && y.has(0) && y.has(16) && z.has(0.794));
  EXPECT_EQ(z.low(), 0);
  EXPECT_GE(z.widths(0, 0.794).size(), 2);
  EXPECT_LT(x.widest(11.9, 13), x.widest(6, 11));
  EXPECT_LE(x.widest(), 29.98 / std::sqrt(2.2) / 20);
  EXPECT_GT(z.high(), 0.794 + 59.9 / 4);
  EXPECT_EQ(Model(parse_deck(to_yaml(model.description()))).description().mesh, model.description().mesh);
}

TEST(AutomaticMesh, KeepsItsPromisesOnRandomModels) {
  std::mt19937_64 random(4);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int trial = 0; trial < 150; ++trial) {
    const double ratio = trial % 5 == 0 ? 1.1 : uniform(1.2, 2), density = uniform(10, 30);
    std::string text = open_space + "materials: {ceramic: {eps: 9}}\nmesh: {max_ratio: " + exact_text(ratio) +
                       ", cells_per_wavelength: " + exact_text(density) + "}\ngeometry:\n";
    std::vector<Interval> ceramic, metal;
    for (int body = 0, count = 1 + trial % 8; body < count; ++body) {
      const double start = uniform(-50, 50), end = start + std::exp(uniform(-2, 4)), side = uniform(-20, 20);
      const bool is_metal = random() % 2;
      (is_metal ? metal : ceramic).push_back({start, end});
      text += std::string("  - {material: ") + (is_metal ? "pec" : "ceramic") + ", box: {from: [" +
              exact_text(start) + ", " + exact_text(side) + ", 0], to: [" + exact_text(end) + ", 25, " +
              (is_metal ? "0" : "-1.6") + "]}}\n";
    }
    const Description deck = meshed(text);
    for (int axis = 0; axis < 3; ++axis) {
      ASSERT_LE(Nodes(deck, axis).largest_ratio(), ratio * rounded_up) << text;
      ASSERT_LE(Nodes(deck, axis).widest(), 100 / density * rounded_up) << text;
    }
    const Nodes x(deck, 0);
    // A body that overlaps another of its material is only part of their union.
    const auto alone = [](const std::vector<Interval>& all) {
      std::vector<Interval> found;
      std::ranges::copy_if(all, std::back_inserter(found), [&](const Interval& one) {
        return std::ranges::count_if(
                   all, [&](const Interval& other) { return other[0] < one[1] && one[0] < other[1]; }) == 1;
      });
      return found;
    };
    for (const auto& [start, end] : alone(ceramic))
      ASSERT_LE(x.widest(start, end), 100 / density / 3 * rounded_up) << text;
    for (const auto& [start, end] : alone(metal)) ASSERT_GE(x.widths(start, end).size(), 2) << text;
    ASSERT_LT(deck.mesh[0].cell_count(), 1000) << text;
  }
}

TEST(AutomaticMesh, MakesNoSliverOfRounding) {
  const std::string text = open_space + R"(materials: {a: {eps: 3}}
geometry:
  - {material: a, box: {from: [0, 0, 0], to: [30, 30, 1.524]}}
  - {material: pec, box: {from: [0, 0, 1.524], to: [20, 20, 1.524]}}
)";
  const Description exact = meshed(text);
  const Description near =
      meshed(text, {"geometry.0.box.from=[1e-6, -1e-6, 0]", "geometry.0.box.to.2=1.524000000000001"});
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(Nodes(near, axis).narrowest() / Nodes(exact, axis).narrowest(), 1, 0.25) << axis;
  }
}

TEST(AutomaticMesh, FlattensFoilWithoutChangingAGap) {
  const std::string text = open_space + R"(geometry:
  - {material: pec, box: {from: [0, 0, -0.035], to: [40, 40, 0]}}
  - {material: pec, box: {from: [0, 0, 1], to: [19.95, 40, 1.035]}}
  - {material: pec, box: {from: [20.05, 0, 1], to: [40, 40, 1.035]}}
)";
  const Description deck = meshed(text);
  const Nodes x(deck, 0), z(deck, 2);
  EXPECT_TRUE(z.has(0) && z.has(1));
  EXPECT_FALSE(z.has(-0.035) || z.has(1.035));
  EXPECT_TRUE(x.has(19.95) && x.has(20.05));
  EXPECT_GE(x.widths(19.95, 20.05).size(), 2);

  const Description coarse = meshed(text, {"mesh.min_cell=0.3"});
  for (int axis = 0; axis < 3; ++axis) EXPECT_GE(Nodes(coarse, axis).narrowest() * rounded_up, 0.3);
  EXPECT_TRUE(oth::test::warns(coarse.warnings, {"deck.yaml:7", "0.1 mm", "min_cell"}));
}

TEST(AutomaticMesh, ObeysTheDeck) {
  const std::string text = open_space + R"(mesh:
  y: {lines: [-9, 9], cells: 7}
  region: {from: [-40, 0, -inf], to: [40, 0, 70]}
boundary: {x: periodic}
geometry: [{material: pec, max_cell: 0.25, box: {from: [30, -5, 0], to: [39, 5, 4]}}]
outputs: {probes: [[0, 0, -200]]}
)";
  const Description deck = meshed(text);
  const Nodes x(deck, 0), z(deck, 2);
  EXPECT_EQ(deck.mesh[1].cells, std::vector{7});
  EXPECT_DOUBLE_EQ(x.low(), -40);
  EXPECT_DOUBLE_EQ(z.high(), 70);
  EXPECT_LT(z.low(), -200);
  EXPECT_LE(x.widest(30, 39), 0.25 * rounded_up);
  EXPECT_LE(x.widths().front() / x.widths().back(), 1.4 * rounded_up);
  EXPECT_TRUE(mentions_all(refusal([&] { meshed(text, {"mesh.region=null"}); }),
                           {"axis x", "periodic", "mesh.region"}));
}

TEST(AutomaticMesh, LetsAGuideReachThePmlBehindItsPort) {
  const std::string text = R"(units: mm
frequency: 10 GHz
boundary: {y: pec, z: pec}
materials: {a: {eps: 2}}
geometry: [{material: a, box: {from: [0, 0, 0], to: [500, 22.86, 5]}}]
ports:
  - {type: wave, from: [0, 0, 0], to: [0, 22.86, 10.16], direction: +x}
  - {type: wave, from: [60, 0, 0], to: [60, 22.86, 10.16], direction: -x}
)";
  const Description deck = meshed(text);
  EXPECT_EQ(Nodes(deck, 0).low(), 0);
  EXPECT_GT(Nodes(deck, 0).high(), 60);
  EXPECT_LT(Nodes(deck, 0).high(), 70);
  EXPECT_DOUBLE_EQ(Nodes(deck, 1).high(), 22.86);
}

TEST(AutomaticMesh, WarnsOfAGroundPlaneThatItRaisesToTheModel) {
  const std::string text =
      open_space +
      "boundary: {zmin: pec}\ngeometry: [{material: pec, wire: {points: [[0, 0, 1.5], [0, 0, 48]]}}]";
  const Description raised = meshed(text);
  EXPECT_TRUE(oth::test::warns(raised.warnings, {"deck.yaml:4", "zmin", "1.5 mm", "mesh.region"}));
  EXPECT_TRUE(mentions_all(raised.notes.back(), {"spans", "1.5]"}));
  EXPECT_TRUE(meshed(text, {"mesh.region={from: [0, 0, 0], to: [0, 0, inf]}"}).warnings.empty());
  EXPECT_TRUE(meshed(text, {"geometry.0.wire.points.0.2=0"}).warnings.empty());
}

TEST(AutomaticMesh, SpendsNoCellsOnAUniformConductingFilm) {
  const std::string text = open_space + R"(boundary: {x: periodic, y: periodic}
mesh: {region: {from: [0, 0, 0], to: [2, 2, 0]}}
materials: {film: {sigma: 5.8e7}}
geometry: [{material: film, layer: {z: [0, 35 um]}}]
)";
  for (const char* sigma : {"5.8e7", "2000", "50"}) {
    EXPECT_LE(meshed(text, {std::string("materials.film.sigma=") + sigma}).mesh[0].cell_count(), 4) << sigma;
  }
  EXPECT_GT(Nodes(meshed(text), 2).narrowest(), 1);
}

TEST(AutomaticMesh, RefusesASlipInTheUnitsAtOnce) {
  const std::string message = refusal([] { example("patch", {"units=m", "frequency=100 GHz"}); });
  EXPECT_TRUE(mentions_all(message, {"patch.yaml", "wavelengths", "units"}));
}

class AutomaticSolve : public oth::test::PhysicsTest {};

TEST_P(AutomaticSolve, FindsSheensPatchResonance) {
  const Model model = example("patch");
  std::array<double, 3> reflected{};
  for (int i = 0; i < 3; ++i)
    reflected[i] = std::norm(solve_at(device, model, 7.5e9 * (0.97 + 0.03 * i)).s[0][0]);
  // The least reflection lies within 1.5% of the measured one.
  EXPECT_LT(reflected[1], std::min(reflected[0], reflected[2]));
  EXPECT_LT(reflected[1], 0.1);
}

/// Mie's series for a lossless sphere, from the Riccati-Bessel functions.
double mie_efficiency(double size, double index) {
  const auto psi = [](int n, double x) { return x * std::sph_bessel(n, x); };
  const auto xi = [&](int n, double x) { return std::complex(psi(n, x), x * std::sph_neumann(n, x)); };
  const auto slope = [](auto f, int n, double x) { return f(n - 1, x) - n / x * f(n, x); };
  double sum = 0;
  for (int n = 1; n < 20; ++n) {
    for (const double m : {index, 1 / index}) {
      const double inner = m * psi(n, index * size), inner_slope = slope(psi, n, index * size);
      sum += (2 * n + 1) * std::norm((inner * slope(psi, n, size) - psi(n, size) * inner_slope) /
                                     (inner * slope(xi, n, size) - xi(n, size) * inner_slope));
    }
  }
  return 2 * sum / (size * size);
}

TEST_P(AutomaticSolve, ScattersFromGlassAsMieDoes) {
  const Model model = example("glass_sphere", {"outputs=null"});
  const FrequencyResults results = solve_at(device, model, model.description().frequencies[0]);
  const double mie = mie_efficiency(std::numbers::pi, 1.5) * std::numbers::pi * 0.25e-12;
  EXPECT_NEAR(
      figure("glass sphere, automatic mesh, over Mie", results.solves[0].cross_section->scattering / mie), 1,
      0.01);
}

TEST_P(AutomaticSolve, GivesAShortDipoleItsRadiationResistance) {
  const FrequencyResults results = solve(R"(units: mm
frequency: 10 MHz
geometry: [{material: pec, wire: {points: [[0, 0, -25], [0, 0, 25]]}}]
ports: [{from: [0, 0, -1], to: [0, 0, 1]}]
)");
  // The resistance is 1e-8 of the reactance.
  // 20 pi^2 (l / lambda)^2 holds for a triangular current, which the gap's own capacitance lowers a little.
  const double triangular = 20 * std::pow(std::numbers::pi * 0.05 / 29.979, 2);
  EXPECT_NEAR(figure("short dipole over 20 pi^2 (l/lambda)^2", results.zin[0].impedance.real() / triangular),
              0.95, 0.15);
}

TEST_P(AutomaticSolve, ResolvesTheFieldNearAPointCurrent) {
  const FrequencyResults results = solve(R"(units: mm
wavelength: 100
currents: [{at: [0, 0, 0], moment: [0, 0, 1]}]
outputs: {probes: [[3, 0, 0], [10, 0, 0]]}
)");
  for (const oth::ProbeResult& probe : results.solves[0].probes) {
    const double k = 2 * std::numbers::pi / 0.1, r = probe.at[0];
    const std::complex<double> jkr(0, k * r);
    const std::complex<double> exact =
        -eta0 * jkr / (4 * std::numbers::pi * r * r) * (1.0 + 1.0 / jkr + 1.0 / (jkr * jkr)) * std::exp(-jkr);
    EXPECT_LT(figure("error of Ez near a point current", std::abs(probe.e[2] / exact - 1.0)), 0.05) << r;
  }
}

TEST_P(AutomaticSolve, GivesAStriplineItsImpedance) {
  const FrequencyResults results = solve(R"(units: mm
frequency: 3 GHz
boundary: {y: pec, z: pec}
geometry: [{material: pec, box: {from: [0, -0.5, 0.75], to: [3, 0.5, 0.75]}}]
ports:
  - {type: wave, from: [0, -4, 0], to: [0, 4, 1.5], direction: +x}
  - {type: wave, from: [3, -4, 0], to: [3, 4, 1.5], direction: -x}
)");
  // By conformal mapping, for a strip of width 1 between planes 1.5 apart.
  const double k = std::tanh(std::numbers::pi / 3);
  const double exact = eta0 / 4 * std::comp_ellint_1(std::sqrt(1 - k * k)) / std::comp_ellint_1(k);
  EXPECT_NEAR(figure("stripline impedance over exact", results.zin[0].impedance.real() / exact), 1, 0.01);
}

TEST_P(AutomaticSolve, FeedsSharpTips) {
  const std::string start =
      "units: mm\nfrequency: 3 GHz\nmesh: {cells_per_wavelength: 12}\nports: [{from: [-1, 0, 0], to: [1, 0, "
      "0]}]\ngeometry:\n";
  const std::string bow_tie = R"(
  - {material: pec, prism: {axis: z, range: [0, 0], polygon: [[1, 0], [20, 7], [20, -7]]}}
  - {material: pec, prism: {axis: z, range: [0, 0], polygon: [[-1, 0], [-20, 7], [-20, -7]]}})";
  const std::string bicone = R"(
  - {material: pec, cylinder: {from: [1, 0, 0], to: [20, 0, 0], radius: [0, 7]}}
  - {material: pec, cylinder: {from: [-1, 0, 0], to: [-20, 0, 0], radius: [0, 7]}})";
  // A fat dipole of 0.4 wavelengths is near resonance. A port that missed the tips would see kilohms.
  for (const std::string& arms : {bow_tie, bicone}) {
    EXPECT_LT(std::abs(solve(start + arms).zin[0].impedance), 250) << arms;
  }
}

OTH_ON_EACH_DEVICE(AutomaticSolve);

}  // namespace
}  // namespace oth::deck::test
