// Mistakes that users of field solvers make, seen as the user sees them: by the exit status, the messages and
// the files. The accuracy of each result is tested in tests/physics, and the readers' refusals in tests/deck.
#include <clocale>
#include <cstdlib>
#include <locale>
#include <numbers>

#include "app/program.hpp"
#include "tests/app/program.hpp"

namespace oth::test::pitfalls {
namespace {

class Pitfall : public ProgramTest {
 protected:
  /// Runs the deck, with a `-set` for each change.
  Finished attempt(const std::string& deck, const Words& changes = {}, const std::string& flag = "-quiet") {
    write("d.yaml", deck);
    Words arguments{flag, "d.yaml"};
    for (const std::string& change : changes) arguments.insert(arguments.end(), {"-set", change});
    return run(arguments);
  }

  /// The `frequencies` of its results.
  nlohmann::json solved(const std::string& deck, const Words& changes = {}) {
    const Finished finished = attempt(deck, changes);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return results("d.results")["frequencies"];
  }

  void expect_refusal(const std::string& deck, const Words& parts) {
    const Finished finished = attempt(deck);
    EXPECT_EQ(finished.status, 1) << deck;
    expect_all(finished.err, parts);
    EXPECT_FALSE(exists("d.results"));
  }

  static void expect_all(const std::string& text, const Words& parts) {
    for (const std::string& part : parts) EXPECT_TRUE(contains(text, part));
  }
};

/// Its lines along z lie 0.508 mm apart.
const std::string stub_on_a_board = R"(units: mm
frequency: 3 GHz
boundary: {all: mur, zmin: pec}
mesh: {x: {lines: [-4, 12], cells: 8}, y: {lines: [-6, 6], cells: 6}, z: {lines: [0, 1.524, 4.064], cells: [3, 5]}}
materials: {board: {eps: 3.5}, copper: {sigma: 5.8e7}}
geometry:
  - {material: board, layer: {z: [0, 1.524]}}
  - {name: stub, material: pec, box: {from: [0, -2, 1.524], to: [8, 2, 1.524]}}
ports: [{from: [0, 0, 0], to: [0, 0, 1.524]}]
)";

/// Four lines, for a wavelength of 1 m.
const std::string empty_room = R"(wavelength: 1
pml: {cells: 5}
mesh: {x: &axis {lines: [-0.3, 0.3], cells: 12}, y: *axis,
       z: *axis}
)";

std::string sphere_in_a_wave(const std::string& material) {
  return empty_room + "materials: {m: " + material + R"(}
geometry: [{material: m, sphere: {center: [0, 0, 0], radius: 1/(2*pi)}}]
plane_wave: {from: {theta: 0}}
)";
}

TEST_F(Pitfall, MeshLineOffByRoundingGivesTheSameS11) {
  const auto exact = phasor(solved(stub_on_a_board)[0]["s"][0][0]);
  EXPECT_EQ(attempt(stub_on_a_board, {"mesh.z.lines.1=1.524000000000001"}).err, "");
  EXPECT_LT(std::abs(phasor(results("d.results")["frequencies"][0]["s"][0][0]) - exact), 1e-8);
}

TEST_F(Pitfall, SheetOrFoilBetweenLinesIsSnappedAndReported) {
  const auto on_line = phasor(solved(stub_on_a_board)[0]["s"][0][0]);
  for (const Words& changes : {Words{"geometry.stub.box={from: [0, -2, 1.7], to: [8, 2, 1.7]}"},
                               Words{"geometry.stub.box={from: [0, -2, 1.7], to: [8, 2, 1.735]}",
                                     "geometry.stub.material=copper"}}) {
    expect_all(attempt(stub_on_a_board, changes).err,
               {"d.yaml:8", "'stub'", "z = 1.7 mm moved to 1.524 mm, by 0.176 mm"});
    // It keeps its height, which turns S11 a little. Without the stub S11 would be far off.
    EXPECT_LT(std::abs(phasor(results("d.results")["frequencies"][0]["s"][0][0]) - on_line), 0.1);
  }
}

TEST_F(Pitfall, StlInTheWrongUnitIsRefusedWithBothSizes) {
  const std::string horn =
      "units: mm\nfrequency: 10 GHz\nplane_wave: {from: {theta: 0}}\n"
      "geometry: [{material: pec, stl: {file: \"" OTH_SOURCE_DIR "/inputs/horn.stl\", units: m}}]\n";
  expect_refusal(horn + "mesh: {region: {from: [-60, -60, -60], to: [60, 60, 120]}}",
                 {"d.yaml:4", "spans", "[60, 60, 120] mm", "units"});
  expect_refusal(horn, {"d.yaml", "spans", "wavelengths", "units"});
}

TEST_F(Pitfall, FrequencyWithoutItsUnitGetsAWarningOnAnAutomaticMesh) {
  expect_all(attempt(stub_on_a_board, {"frequency=2.4", "mesh=null"}, "-check").err,
             {"wavelengths at 2.4 Hz", "units"});
}

TEST_F(Pitfall, SourceThatDrivesNoEdgeIsRefusedByName) {
  const std::pair<const char*, const char*> sources[] = {
      {"currents: [{at: [0, 0, 3], moment: [0, 0, 1]}]", "current 1"},
      {"currents: [{from: [0, 0, 3], to: [0.1, 0.1, 3], density: [1, 0, 0]}]", "current 1"},
      {"currents: [{at: [0, 0, 0], moment: [0, 0, 0]}]", "currents[0]"},
      {"currents: [{at: [0, 0, -0.3], moment: [1, 0, 0]}]\nboundary: {zmin: pec}", "current 1"},
      {"ports: [{name: lost, from: [1, 0, 0], to: [1, 0, 0.1]}]", "'lost'"},
      {"ports: [{name: lost, type: wave, from: [1, 0, 0], to: [1, 0.1, 0.1], direction: -x}]", "'lost'"},
      {"feeds: [{axis: z, at: [1, 0, 0]}]", "feed 1"},
      {"feeds: [{axis: z, at: [0, 0, 0], voltage: 0}]", "zero voltage"}};
  for (const auto& [source, name] : sources) expect_refusal(empty_room + source, {"d.yaml:5", name});
}

TEST_F(Pitfall, UnequalPortsKeepBothImpedancesInTheFile) {
  const auto s = solved(R"(units: mm
frequency: 1 GHz
parameters: {width: 376.730313 / 50}
boundary: {x: pmc, y: pmc, z: pec}
mesh: {x: {lines: [0, 10], cells: 20}, y: {lines: [0, width], cells: 4}, z: {lines: [0, 1], cells: 3}}
ports:
  - {from: [0, 0, 0], to: [0, width, 1], direction: +z, impedance: 100}
  - {from: [10, 0, 0], to: [10, width, 1], direction: +z}
)")[0]["s"];
  EXPECT_NEAR(std::abs(phasor(s[0][0])), 0.333, 2e-3);
  EXPECT_NEAR(std::abs(phasor(s[1][0])), 0.943, 5e-4);
  EXPECT_NEAR(std::abs(phasor(s[0][1])), 0.943, 5e-4);
  EXPECT_TRUE(contains(read("d.results/d.s2p"), "[Reference] 100 50"));
}

TEST_F(Pitfall, LossIsNegativeImaginaryAndTheOutputsSaySo) {
  expect_refusal(sphere_in_a_wave("{eps: 4+0.4j}"), {"d.yaml:5", "gain", "exp(+jwt)"});
  const auto solves = solved(sphere_in_a_wave("{eps: 4-0.4j}") +
                             "ports: [{from: [0.2, 0, 0], to: [0.2, 0, 0.05]}]")[0]["solves"];
  EXPECT_GT(solves[0]["power"]["lost"], 0);
  EXPECT_GT(solves[1]["cross_section"]["absorption"], 0);
  for (const std::string file : {"results.json", "oth.log", "d.s1p", "fields.h5"}) {
    EXPECT_TRUE(contains(read("d.results/" + file), "exp(+jwt)")) << file;
  }
  EXPECT_TRUE(contains(read("d.results/report.html"), "exp(+j"));
}

TEST_F(Pitfall, PlasmonicSphereAtItsIterationCapIsMarkedUnconverged) {
  const Finished finished = attempt(sphere_in_a_wave("{eps: -11.7-1.3j}") + "solver: {max_iterations: 5}");
  EXPECT_EQ(finished.status, 2);
  expect_all(finished.err, {"299.792 MHz", "true residual is"});
  const auto json = results("d.results");
  EXPECT_EQ(json["converged"], false);
  EXPECT_EQ(json["frequencies"][0]["solves"][0]["converged"], false);
  EXPECT_GT(json["frequencies"][0]["solves"][0]["residual"], 1e-6);
}

TEST_F(Pitfall, ZeroHertzIsRefused) {
  for (const std::string band : {"0", "{from: 0, to: 1 kHz, points: 3}"}) {
    expect_refusal("plane_wave: {from: {theta: 0}}\nfrequency: " + band, {"d.yaml:2", "above zero"});
  }
}

// The cavity's own Q is 10000, and its probe halves that.
TEST_F(Pitfall, SharpResonanceIsTheSameInAWideAndANarrowSweep) {
  const std::string cavity = R"(units: mm
frequency: {from: 5 GHz, to: 10 GHz, points: 5001}
sweep: adaptive
boundary: pec
mesh: {x: {lines: [0, 30], cells: 12}, y: {lines: [0, 24], cells: 12}, z: {lines: [0, 12], cells: 6}}
materials: {air: {tan_delta: 1e-4}}
background: air
ports: [{from: [2.5, 4, 0], to: [2.5, 4, 2]}]
)";
  const auto wide = solved(cavity);
  const auto s11 = [](const nlohmann::json& point) { return phasor(point["s"][0][0]); };
  std::size_t notch = 0;
  for (std::size_t i = 0; i < wide.size(); ++i)
    notch = std::abs(s11(wide[i])) < std::abs(s11(wide[notch])) ? i : notch;
  EXPECT_LT(std::abs(s11(wide[notch])), 0.3);
  const std::string band = "frequency={from: " + wide[notch - 2]["hz"].dump() +
                           ", to: " + wide[notch + 2]["hz"].dump() + ", points: 5}";
  const auto narrow = solved(cavity, {band, "sweep=direct"});
  for (std::size_t i = 0; i < 5; ++i)
    EXPECT_LT(std::abs(s11(narrow[i]) - s11(wide[notch - 2 + i])), 2e-5) << i;
}

TEST_F(Pitfall, DirectivityGainAndRealisedGainAreLabelledApart) {
  const std::string dipole = dipole_yaml("outputs: {far_field: {theta: 90, phi: 0}}\n", 2);
  // The load lies on the edge next to the feed, which carries less current than the feed does.
  const auto point =
      solved(dipole + "loads: [{from: [0, 0, 5], to: [0, 0, 15], r: 80}]", {"frequency=2.6 GHz"})[0];
  const auto& power = point["solves"][0]["power"];
  const auto& broadside = point["solves"][0]["far_field"][0];
  const auto dbi = [&](const char* key) { return broadside.at(key).get<double>(); };
  EXPECT_NEAR(dbi("directivity_dbi"), 2.15, 0.4);
  EXPECT_NEAR(dbi("gain_dbi") - dbi("directivity_dbi"),
              10 * std::log10(1 - power["lost"].get<double>() / power["accepted"].get<double>()), 1e-9);
  EXPECT_NEAR(dbi("realized_gain_dbi") - dbi("gain_dbi"),
              10 * std::log10(1 - std::norm(phasor(point["s"][0][0]))), 1e-9);
  EXPECT_LT(dbi("gain_dbi"), 0);
}

TEST_F(Pitfall, ResumingKeepsNoRealisedGainOfAnotherFeedImpedance) {
  write("d.oth", dipole_oth("plotfar0d = 90 0\n"));
  solve({"-dir", "out", "d.oth"});
  const Finished refused = run({"-resume", "-dir", "out", "-set", "feeds.0.impedance=300", "d.oth"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(contains(refused.err, "another model"));
  EXPECT_EQ(count_of(solve({"-resume", "-dir", "out", "-set", "title=new", "d.oth"}).out, "kept from"), 3);
}

TEST_F(Pitfall, EchoAndTotalCrossSectionAreLabelledApartInSquareMetres) {
  // The same sphere of ka = 1, in a deck of millimetres. Mie's series gives 3.64 and 2.04 times its shadow.
  const Words metal{"units=mm", "wavelength=1 m", "geometry.0.material=pec",
                    "geometry.0.sphere.radius=1000/(2*pi)",
                    "mesh={x: &a {lines: [-240, 240], cells: 24}, y: *a, z: *a}"};
  const auto sections = solved(sphere_in_a_wave("{eps: 1}"), metal)[0]["solves"][0]["cross_section"];
  const double shadow = 1 / (4 * std::numbers::pi);
  EXPECT_NEAR(sections["backward"].get<double>() / shadow, 3.64, 0.1);
  EXPECT_NEAR(sections["scattering"].get<double>() / shadow, 2.04, 0.06);
  expect_all(read("d.results/oth.log"), {"=== cross section ===", "=== total cross section ===", "[m*m]"});
}

TEST_F(Pitfall, DecimalCommaLocaleChangesNoOutput) {
  write("comma", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  start_command({"localedef", "-c", "-i", "./comma", "./xx_XX"}).wait();
  if (!exists("xx_XX/LC_NUMERIC")) GTEST_SKIP() << "localedef cannot make a locale here";
  write("old.oth", dipole_oth("plotfar1d = X 8\nplotnear1d = E Z 0.008 0\n"));
  write("native.yaml", dipole_yaml("materials: {a: {eps: 1.5, sigma: 1.25e-3}}\nbackground: a\n"));

  // In this process, since a program that uses the library may set the locale though ours does not.
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const auto solve_into = [&](const char* name) {
    return run_program({"-cpu", "-quiet", "-dir", folder / name, folder / "old.oth", folder / "native.yaml"});
  };
  EXPECT_EQ(solve_into("points"), ExitStatus::success);
  setenv("LOCPATH", folder.c_str(), 1);
  ASSERT_NE(std::setlocale(LC_NUMERIC, "xx_XX"), nullptr);
  std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  EXPECT_EQ(solve_into("commas"), ExitStatus::success);
  std::locale::global(std::locale::classic());
  unsetenv("LOCPATH");

  for (const std::string file :
       {"old/far1d.log", "old/near1d.log", "native/native.s1p", "native/deck.yaml", "native/fields.xdmf"}) {
    ASSERT_TRUE(exists("points/" + file)) << file;
    EXPECT_EQ(read("commas/" + file), read("points/" + file)) << file;
  }
  EXPECT_EQ(without_times(results("commas/native")), without_times(results("points/native")));
  EXPECT_FALSE(contains(read("commas/old/oth.log"), "2,0"));
}

}  // namespace
}  // namespace oth::test::pitfalls
