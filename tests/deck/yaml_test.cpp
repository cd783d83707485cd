// What each key of a YAML deck means.
#include <cmath>
#include <numbers>

#include "tests/deck/support.hpp"
#include "text/constants.hpp"

namespace oth::deck::test {
namespace {

const std::string dipole_path = OTH_SOURCE_DIR "/inputs/dipole.yaml";

template <class Kind>
Kind shape_from(const std::string& shape) {
  return std::get<Kind>(deck_with("geometry: [{material: pec, " + shape + "}]").bodies[0].shape);
}

std::complex<double> eps_from(const std::string& material, double hz) {
  return deck_with("materials: {a: " + material + "}").materials[2].permittivity(hz);
}

TEST(YamlDeck, ReadsTheDipole) {
  const Description deck = read_deck(dipole_path);
  EXPECT_EQ(deck.title, "Half-wave dipole");
  ASSERT_EQ(deck.frequencies.size(), 21);
  EXPECT_EQ(deck.frequencies[1], 2.05e9);
  EXPECT_EQ(deck.mesh[2].lines, (std::vector{-0.075, -0.025, 0.025, 0.075}));
  EXPECT_EQ(deck.mesh[2].cell_count(), 31);
  EXPECT_EQ(deck.boundary[1][1], Boundary::pml);
  EXPECT_EQ(deck.bodies[0].material, pec);
  EXPECT_EQ(deck.ports[0].gap, (Gap{{0, 0, -0.00227}, {0, 0, 0.00227}, {2, 1}}));
  EXPECT_EQ(deck.outputs.far_field->theta[1], 5);
  EXPECT_TRUE(deck.warnings.empty());
}

TEST(YamlDeck, SortsFrequenciesAndTakesWavelengths) {
  EXPECT_EQ(deck_with("", {"frequency=[3 GHz, 1e9, 3000 MHz]"}).frequencies, (std::vector{1e9, 3e9}));
  EXPECT_EQ(deck_with("", {"wavelength={from: 100, to: 200, points: 3}"}).frequencies,
            (std::vector{speed_of_light / 0.2, speed_of_light / (0.1 + 0.1 / 2), speed_of_light / 0.1}));
  EXPECT_TRUE(mentions_all(deck_with("", {"frequency={from: 2, to: 3 GHz, points: 3}"}).warnings.at(0),
                           {"own unit"}));
  EXPECT_TRUE(
      mentions_all(deck_with("outputs: {frequencies: 3}").warnings.at(0), {"deck.yaml:6", "own unit"}));
}

TEST(YamlDeck, SolvesAnOutputFrequencyOfTheSweepOnce) {
  const Description deck =
      deck_with("outputs: {frequencies: [0.3, 0.45]}", {"frequency={from: 0.1, to: 0.7, points: 7}"});
  EXPECT_EQ(deck.all_frequencies().size(), 8);
  EXPECT_TRUE(deck.wants_fields_at(deck.frequencies[2]));
  EXPECT_FALSE(deck.wants_fields_at(deck.frequencies[3]));
}

TEST(YamlDeck, LetsParticularBoundariesOutrankGeneralOnes) {
  const Description deck = deck_with("boundary: {zmin: pec, z: pmc, x: periodic, all: mur}");
  EXPECT_TRUE(deck.periodic(0));
  EXPECT_EQ(deck.boundary[1], (std::array{Boundary::mur, Boundary::mur}));
  EXPECT_EQ(deck.boundary[2], (std::array{Boundary::pec, Boundary::pmc}));
}

TEST(YamlDeck, GivesMaterialsTheirTextbookValues) {
  const auto near = [](std::complex<double> a, std::complex<double> b) {
    return std::abs(a - b) < 1e-4 * std::abs(b);
  };
  EXPECT_PRED2(near, eps_from("{index: 2-0.5j}", 1e9), std::complex(3.75, -2.0));
  // 1 S/m is 17.975 at 1 GHz.
  EXPECT_PRED2(near, eps_from("{eps: 4-1j, tan_delta: 0.25, sigma: 1}", 1e9), std::complex(4.0, -19.975));
  EXPECT_PRED2(near, eps_from("{eps: 5, debye: [{delta: 70, tau: 1 ns/(2*pi)}]}", 1e9),
               std::complex(40.0, -35.0));
  EXPECT_PRED2(near, eps_from("{drude: [{plasma: 2 GHz, damping: 1 GHz}]}", 1e9), std::complex(-1.0, -2.0));
  EXPECT_PRED2(near, eps_from("{lorentz: [{delta: 2, resonance: 1e9, damping: 1e8}]}", 1e9),
               std::complex(1.0, -20.0));
  const Material ferrite = deck_with("materials: {a: {mu: 3, sigma_m: 7895.68}}").materials[2];
  EXPECT_PRED2(near, ferrite.permeability(1e9), std::complex(3.0, -1.0));
}

TEST(YamlDeck, ReadsEveryShape) {
  EXPECT_EQ(shape_from<Bounds>("box: {from: [1, 2, 0.1*3], to: [-1, 4, 0.3]}").low[0], -0.001);
  const Bounds sheet = shape_from<Bounds>("box: {from: [1, 2, 0.1*3], to: [-1, 4, 0.3]}");
  EXPECT_EQ(sheet.low[2], sheet.high[2]);
  EXPECT_EQ(shape_from<Bounds>("layer: {y: [0, -inf]}"),
            (Bounds{{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, 0, INFINITY}}));
  EXPECT_EQ(shape_from<Ellipsoid>("sphere: {center: [0, 0, 1], radius: [1, 2, 3]}"),
            (Ellipsoid{{0, 0, 0.001}, {0.001, 0.002, 0.003}}));
  EXPECT_EQ(shape_from<Cone>("cylinder: {from: [0, 0, 0], to: [1, 1, 1], radius: [2, 0]}").radii,
            (Vec2{0.002, 0}));
  EXPECT_EQ(shape_from<Prism>("prism: {axis: y, range: [2, 1], polygon: [[0, 0], [1, 0], [0, 1], [0, 0]]}"),
            (Prism{1, {0.001, 0.002}, {{0, 0}, {0.001, 0}, {0, 0.001}}}));
  const Frustum horn = shape_from<Frustum>(
      "frustum: {section: rectangle, axis: z, range: [9, 0], center: [0, 0], widths: [[8, 6], [2, 1]]}");
  EXPECT_EQ(horn.widths[0], (Vec2{0.002, 0.001}));
}

TEST(YamlDeck, RepeatsBodies) {
  const Description deck = deck_with(
      "geometry: [{material: pec, sphere: {center: [0, 0, 0], radius: 1}, repeat: {count: [3, 2, 1], step: "
      "[4, -5, 0]}}]");
  const geometry::Placement& placement = deck.bodies[0].placement;
  ASSERT_EQ(placement.repeat.copies(), 6);
  EXPECT_EQ(placement.transform(5).shift, (Vec3{0.008, -0.005, 0}));
}

TEST(YamlDeck, OrientsPortsAndLoads) {
  const Description deck = deck_with(R"(ports:
  - {from: [0, 0, 5], to: [0, 0, 0]}
  - {from: [0, -1, 0], to: [0, 1, 5], direction: -z, impedance: 0.1 kohm}
  - {type: wave, from: [9, -1, 0], to: [9, 1, 5], direction: -x, mode: 2, deembed: 3}
loads: [{from: [0, 0, 0], to: [5, 0, 0], r: 50, c: 1 pF, circuit: parallel}]
)");
  EXPECT_EQ(deck.ports[0].gap, (Gap{{0, 0, 0}, {0, 0, 0.005}, {2, -1}}));
  EXPECT_EQ(deck.ports[1].name, "port 2");
  EXPECT_EQ(deck.ports[1].impedance, 100);
  EXPECT_EQ(deck.ports[2].wave, (WavePort{2, 0.003, false}));
  EXPECT_EQ(deck.loads[0].c, 1e-12);
  EXPECT_FALSE(deck.loads[0].l);
}

TEST(YamlDeck, EvaluatesParametersInAnyOrder) {
  const std::string more = R"(parameters: {top: length/2 + gap, length: 48, gap: 35 um, glass: 4-0.1j}
materials: {a: {eps: glass}}
outputs: {probes: [[0, length, top]]}
)";
  const Description deck = deck_with(more);
  EXPECT_EQ(deck.parameters[1], (Parameter{"length", 48, ""}));
  EXPECT_EQ(deck.parameters[2], (Parameter{"gap", 35e-6, "m"}));
  EXPECT_EQ(deck.materials[2].eps, std::complex(4.0, -0.1));
  EXPECT_DOUBLE_EQ(deck.outputs.probes[0].at[2], 0.024035);
  EXPECT_DOUBLE_EQ(deck_with(more, {"parameters.length=1 cm"}).outputs.probes[0].at[2], 0.005035);
}

TEST(YamlDeck, GivesEachCombinationOfAStudy) {
  const std::string text = whole_deck + R"(parameters: {a: 7, twice: 2*a}
study: {a: [1, 2], b: {from: 1, to: 0.3 cm, points: 3}}
outputs: {probes: [[twice, b, 0]]}
)";
  const Description first = parse_deck(text);
  ASSERT_EQ(first.study.size(), 2);
  EXPECT_EQ(first.study[1], (StudyAxis{"b", {0.001, 0.002, 0.003}, "m"}));
  EXPECT_EQ(first.outputs.probes[0].at, (Vec3{0.002, 0.001, 0}));
  const Description last = parse_deck(text, "deck.yaml", {}, {{"a", 2, ""}, {"b", 0.003, "m"}});
  EXPECT_TRUE(last.study.empty());
  EXPECT_EQ(last.outputs.probes[0].at, (Vec3{0.004, 0.003, 0}));
  const Description pinned = parse_deck(text, "deck.yaml", {"parameters.a=5"});
  EXPECT_EQ(pinned.study.size(), 1);
  EXPECT_EQ(pinned.outputs.probes[0].at[0], 0.01);
}

TEST(YamlDeck, ResolvesAnchorsAndMergeKeys) {
  const Description deck = deck_with(R"(materials:
  a: &a {eps: 2, sigma: 1}
  b: &b {eps: 3, mu: 4}
  c: {sigma: 5, <<: [*a, *b]}
  d: *a
)",
                                     {"materials.d.eps=9"});
  EXPECT_EQ(deck.materials[4], (Material{.name = "c", .eps = 2, .sigma = 5, .mu = 4}));
  EXPECT_EQ(deck.materials[2].eps, 2.0);
  EXPECT_EQ(deck.materials[5].eps, 9.0);
}

TEST(YamlDeck, TakesNoGuessesFromYaml) {
  const Description deck = deck_with(R"(title: 1e3
geometry:
  - {name: no, material: pec, prism: {axis: y, range: [0, 1], polygon: [[0, 0], [1, 0], [0, 1]]}}
  - {name: on, material: pec, layer: {y: [0, 1]}}
pml: {cells: 010}
)",
                                     {"frequency=1e9"});
  EXPECT_EQ(deck.title, "1e3");
  EXPECT_EQ(deck.bodies[0].name, "no");
  EXPECT_EQ(deck.bodies[1].name, "on");
  EXPECT_EQ(deck.pml.cells, 10);
  EXPECT_TRUE(
      mentions_all(to_yaml(deck), {"frequency: 1.0e+09", "name: \"no\"", "name: \"on\"", "title: \"1e3\""}));
}

TEST(YamlDeck, AppliesOverrides) {
  const Description deck =
      read_deck(dipole_path, {"solver.method=bicg", "boundary=mur", "boundary.zmin=pec",
                              "ports.feed.impedance=75", "mesh.z.cells[1]=21", "geometry.0.name=rod",
                              "title=Case 2: [thin]", "outputs.far_field=null"});
  EXPECT_EQ(deck.solver.method, oth::Method::bicg);
  EXPECT_EQ(deck.boundary[2], (std::array{Boundary::pec, Boundary::mur}));
  EXPECT_EQ(deck.ports[0].impedance, 75);
  EXPECT_EQ(deck.mesh[2].cells, (std::vector{10, 21, 10}));
  EXPECT_EQ(deck.bodies[0].name, "rod");
  EXPECT_EQ(deck.title, "Case 2: [thin]");
  EXPECT_FALSE(deck.outputs.far_field);
}

TEST(YamlDeck, ReadsEveryExample) {
  int examples = 0;
  for (const auto& file : std::filesystem::directory_iterator(OTH_SOURCE_DIR "/inputs")) {
    if (file.path().extension() != ".yaml") continue;
    EXPECT_TRUE(read_deck(file.path()).warnings.empty()) << file.path();
    ++examples;
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace oth::deck::test
