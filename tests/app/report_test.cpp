#include "report/assets.hpp"
#include "report/thinning.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using Report = ProgramTest;

constexpr const char* markup = "</script><img src=x onerror=console.error(1)><b>&amp;";

class Browser : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    if (plotly_script().empty()) GTEST_SKIP() << "built without Plotly.js";
    if (start_command({"chromium", "--version"}).wait().status != 0) GTEST_SKIP() << "Chromium is missing";
  }

  struct Shown {
    /// The page's main element once its scripts have run.
    std::string body;
    std::string console;
  };

  /// With no network, and WebGL in software. `script` runs once the plots are drawn.
  Shown show(const std::string& report, const std::string& script = "") {
    std::string page = read(report);
    page.replace(page.rfind("drawAll();"), 10, "drawAll().then(async () => {" + script + "});");
    write("shown.html", page);
    const Finished finished =
        start_command({"chromium", "--headless", "--no-sandbox", "--user-data-dir=profile",
                       "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND",
                       "--disable-background-networking", "--use-angle=swiftshader",
                       "--enable-unsafe-swiftshader", "--enable-logging=stderr", "--virtual-time-budget=3000",
                       "--dump-dom", "file://" + (folder / "shown.html").string()})
            .wait();
    EXPECT_TRUE(contains(finished.out, "data-drawn=\"yes\"")) << finished.err;
    const std::size_t start = std::min(finished.out.find("<main>"), finished.out.size());
    Shown shown{finished.out.substr(start, finished.out.find("</main>") - start)};
    std::istringstream lines(finished.err);
    for (std::string line; std::getline(lines, line);) {
      // The software renderer's hints on speed are no fault of the page.
      const bool hint = count_of(line, "GL Driver Message") + count_of(line, "willReadFrequently") > 0;
      if (count_of(line, ":CONSOLE") > 0 && !hint) shown.console += line + "\n";
    }
    return shown;
  }

  static int plots(const Shown& shown, const std::string& kind) {
    return count_of(shown.body, "class=\"plot js-plotly-plot\" data-kind=\"" + kind + "\"");
  }
};

constexpr const char* try_every_menu = R"(
  for (const menu of document.querySelectorAll("select")) {
    for (const index of [menu.length - 1, 1]) {
      menu.selectedIndex = index;
      await menu.onchange();
    }
  }
  document.querySelector("main").append("every menu was tried");)";

TEST_F(Browser, AnAntennasReportDrawsEveryPlotWithoutAnError) {
  write("d.yaml",
        dipole_yaml("outputs: {planes: [{y: 0}], far_field: {theta: {from: 0, to: 180, points: 13}, "
                    "phi: {from: 0, to: 360, points: 13}}}\n"));
  const std::string quoted = std::string("\"") + markup + "\"";
  solve({"-set", "title=" + quoted, "-set", "ports=[{name: " + quoted + ", from: [0, 0, -5], to: [0, 0, 5]}]",
         "d.yaml"});
  const Shown shown = show("d.results/report.html", try_every_menu);
  EXPECT_EQ(shown.console, "");
  for (const char* kind : {"model", "smith", "pattern", "plane", "convergence"})
    EXPECT_EQ(plots(shown, kind), 1) << kind;
  EXPECT_EQ(plots(shown, "cut"), 3);
  EXPECT_GE(plots(shown, "response"), 2);
  EXPECT_TRUE(contains(shown.body, "every menu was tried"));
  EXPECT_FALSE(contains(shown.body, "WebGL is not supported"));
  // The name, as the text of the Smith chart's legend.
  EXPECT_TRUE(contains(shown.body,
                       ">&lt;/script&gt;&lt;img src=x onerror=console.error(1)&gt;&lt;b&gt;&amp;amp; (50"));
}

TEST_F(Browser, AnArrayBesideTissueShowsItsCurrentsAndSar) {
  write("d.yaml", antenna_pair_yaml());
  solve({"d.yaml"});
  const Shown shown = show("d.results/report.html");
  EXPECT_EQ(shown.console, "");
  EXPECT_TRUE(contains(shown.body, "GHz, both; 0 dB is "));
  EXPECT_TRUE(contains(shown.body, ">SAR at z = 5 mm"));
  std::size_t place = 0;
  for (const char* figure : {"Peak SAR over 1 g", "Best active match, both", "Peak gain",
                             "Radiation efficiency", "Beamwidth", "Estimated error", "<h2>Model"}) {
    place = shown.body.find(figure, place);
    ASSERT_NE(place, std::string::npos) << figure;
  }
}

TEST_F(Browser, APairLeadsWithItsDifferentialWavesAndHasItsTdr) {
  write("d.yaml", R"(units: mm
frequency: {from: 0.25 GHz, to: 10 GHz, points: 40}
boundary: {x: pmc, y: pmc, z: pec}
mesh: {x: {lines: [0, 30], cells: [30]}, y: {lines: [0, 5], cells: [1]}, z: {lines: [-1, 1], cells: [2]}}
geometry: [{material: pec, layer: {z: [0, 0]}}]
ports:
  - {name: a, from: [0, 0, 0], to: [0, 5, 1], direction: +z}
  - {name: b, from: [0, 0, -1], to: [0, 5, 0], direction: -z}
  - {name: c, from: [30, 0, 0], to: [30, 5, 1], direction: +z}
  - {name: d, from: [30, 0, -1], to: [30, 5, 0], direction: -z}
pairs: [[a, b], [c, d]]
sweep: adaptive
outputs: {tdr: true}
)");
  solve({"d.yaml"});
  const Shown shown = show("d.results/report.html");
  EXPECT_EQ(shown.console, "");
  EXPECT_EQ(plots(shown, "tdr"), 3);
  for (const char* figure :
       {"Lowest Sdd21", "Highest Sdd11", "Highest Scd21", "Group delay", "Differential TDR"})
    EXPECT_LT(shown.body.find(figure), shown.body.find("<h2>Model")) << figure;
  EXPECT_LT(shown.body.find(">Differential S-parameters<"), shown.body.find(">S-parameters<"));

  solve({"-set", "pairs=[[a, b]]", "-set", "ports.d=null", "d.yaml"});
  const std::string balun = read("d.results/report.html");
  for (const char* figure : {"<dt>Highest Sds11", "<dt>Highest Scs11", "<dt>Lowest Sdd11"})
    EXPECT_TRUE(contains(balun, figure));
}

TEST_F(Browser, PortModesAreDrawnAloneAndBesideASolve) {
  write("d.yaml", waveguide_yaml("[6 GHz, 10 GHz, 12 GHz]"));
  solve({"d.yaml"});
  solve({"-modes", "-set", std::string("ports.in.name=\"") + markup + "\"", "d.yaml"});
  EXPECT_TRUE(contains(read("d.results/report.html"), "<section id=\"modes\">"));
  const Shown shown = show("d.modes/report.html", try_every_menu);
  EXPECT_EQ(shown.console, "");
  EXPECT_EQ(plots(shown, "mode"), 2);
  EXPECT_EQ(plots(shown, "model"), 0);
  EXPECT_TRUE(contains(shown.body, ">Group index of the port modes<"));

  const nlohmann::json alone = results("d.modes");
  EXPECT_TRUE(alone["converged"]);
  const nlohmann::json& point = alone["frequencies"][1];
  EXPECT_FALSE(point.contains("interpolated") || point.contains("s"));
  EXPECT_NEAR(point["modes"][1]["group_index"], 1 / std::sqrt(1 - 0.65571 * 0.65571), 0.005);
  EXPECT_NEAR(point["modes"][1]["group_index"],
              results("d.results")["frequencies"][1]["modes"][1]["group_index"], 1e-9);
  EXPECT_TRUE(alone["frequencies"][0]["modes"][0]["group_index"].is_null());
}

TEST_F(Report, OfACoilLeadsWithItsInductanceAndResonance) {
  // A shorted line of 75 ohms and 0.1 ns has 7.5 nH, and resonates at 2.5 GHz.
  write("d.yaml", R"(units: mm
frequency: [10 MHz, 2.45 GHz, 2.55 GHz]
boundary: {xmin: pmc, xmax: pec, y: pmc, z: pec}
mesh: {x: {lines: [0, 0.001, 29.9792], cells: [1, 60]}, y: {lines: [0, 376.7303/75], cells: [1]}, z: {lines: [0, 1], cells: [1]}}
ports: [{from: [0, 0, 0], to: [0, 376.7303/75, 1], direction: +z}]
)");
  solve({"d.yaml"});
  const std::string page = read("d.results/report.html");
  EXPECT_TRUE(contains(page, "<dt>Inductance</dt><dd>7.5 nH"));
  EXPECT_TRUE(contains(page, "<dt>First resonance</dt><dd>2.5 GHz"));
  const nlohmann::json first = results("d.results")["frequencies"][0];
  EXPECT_NEAR(first["inductance"][0], 7.5e-9, 1e-12);
  EXPECT_TRUE(first["capacitance"][0].is_null());
}

TEST_F(Report, OfAFilterLeadsWithItsTransmissionThoughItsStopBandRadiates) {
  // An open stub on a line in air, a quarter of a wavelength long near 5 GHz.
  write("d.yaml", R"(units: mm
frequency: [1 GHz, 2 GHz, 4.8 GHz, 5 GHz, 5.2 GHz]
boundary: {zmin: pec}
mesh: {x: {lines: [-20, 20], cells: 20}, y: {lines: [-10, 26], cells: 18}, z: {lines: [0, 12], cells: 6}}
geometry:
  - {material: pec, box: {from: [-10, 0, 2], to: [10, 6, 2]}}
  - {material: pec, box: {from: [-2, 6, 2], to: [2, 20, 2]}}
ports:
  - {from: [-10, 0, 0], to: [-10, 6, 2], direction: +z, impedance: 70}
  - {from: [10, 0, 0], to: [10, 6, 2], direction: +z, impedance: 70}
)");
  solve({"d.yaml"});
  const nlohmann::json power = results("d.results")["frequencies"][3]["solves"][0]["power"];
  EXPECT_GT(power["radiated"], 0.5 * power["accepted"].get<double>());
  const std::string page = read("d.results/report.html");
  EXPECT_TRUE(contains(page, "<dt>Highest S21</dt>"));
  EXPECT_TRUE(contains(page, "<dt>Band within 3 dB</dt><dd>up to 2."));
}

TEST_F(Report, OfLightSpeaksOfWavelengthsAndOfModesStatesNoError) {
  // Between mirrors 0.775 um apart, on cells so fine that the first mode lies within 0.1 nm of twice that.
  write("d.yaml", R"(units: um
eigenmodes: {near: c0 / 1.5 um}
boundary: {x: pec, y: pmc, z: pec}
mesh: {x: {lines: [0, 0.2]}, y: {lines: [0, 0.2]}, z: {lines: [0, 0.775], cells: 100}}
)");
  EXPECT_EQ(count_of(solve({"d.yaml"}).err, "warning"), 0);
  const std::string page = read("d.results/report.html");
  EXPECT_TRUE(contains(page, "<dt>Mode 1</dt><dd>1550.0"));
  EXPECT_TRUE(contains(page, "<dt>Estimated error</dt><dd>not checked"));
}

TEST_F(Browser, AScatterersReportDrawsWithoutAnError) {
  write("d.oth",
        "OpenTHFD 1 0\nxmesh = -0.04 10 0.04\nymesh = -0.04 10 0.04\nzmesh = -0.04 10 0.04\n"
        "material = 1 2 0.01 1 0\ngeometry = 2 2 -0.02 0.02 -0.02 0.02 -0.02 0.02\nplanewave = 90 0 1\n"
        "frequency = 2e9 2e9 0\nplotfar1d = Z 24\nplotnear2d = Ez Z 0\nplotnear1d = H X 0 0\nend\n");
  solve({"d.oth"});
  const Shown shown = show("report.html");
  EXPECT_EQ(shown.console, "");
  for (const char* kind : {"model", "cut", "plane", "line", "convergence"})
    EXPECT_EQ(plots(shown, kind), 1) << kind;
  EXPECT_TRUE(contains(shown.body, "Bistatic RCS (dBsm)"));
}

TEST_F(Browser, AStudyHasItsPlotAndAnErrorWouldBeSeen) {
  write("d.yaml", dipole_yaml("parameters: {z0: 50}\nstudy: {z0: [50, 75]}\n"));
  solve({"-set", "ports=[{from: [0, 0, -5], to: [0, 0, 5], impedance: z0}]", "d.yaml"});
  const Shown shown = show("d.results/report.html", std::string(try_every_menu) + "planted();");
  EXPECT_EQ(plots(shown, "study"), 1);
  EXPECT_EQ(count_of(shown.console, "\n"), 1) << shown.console;
  EXPECT_TRUE(contains(shown.console, "planted is not defined"));
}

TEST_F(Report, HasItsTablesWarningsFirstAndTheDecksTextAsText) {
  write("d.yaml", dipole_yaml(std::string("title: \"") + markup +
                              "\"\nsolver: {preconditioner: none, max_iterations: 2}\n"));
  EXPECT_EQ(run({"d.yaml"}).status, 2);
  const std::string page = read("d.results/report.html");
  EXPECT_FALSE(contains(page, "<img src=x"));
  EXPECT_LT(page.find("did not converge"), page.find("<h2>Model"));
  EXPECT_TRUE(contains(page, "<th>S11 (dB)</th>"));
  EXPECT_EQ(count_of(page, "built without Plotly"), plotly_script().empty() ? 1 : 0);
}

TEST_F(Report, StaysUnder20MegabytesHoweverMuchIsAskedFor) {
  write("d.yaml",
        dipole_yaml("outputs: {planes: [{z: -15}, {z: -5}, {z: 5}, {z: 15}, {z: 25}], far_field: "
                    "{theta: {from: 0, to: 180, points: 181}, phi: {from: 0, to: 360, points: 181}}}\n",
                    4));
  solve({"-set", "mesh.x.cells=[80]", "-set", "mesh.y.cells=[80]", "d.yaml"});
  // Faces, sweeps and tables, all at their limits, add under 4 MB more.
  EXPECT_LT(file_size(folder / "d.results/report.html") - plotly_script().size(), 7e6);
}

TEST(Thinning, AClosedSurfaceStaysClosed) {
  constexpr int cells = 60;
  std::vector<double> nodes(cells + 1);
  std::iota(nodes.begin(), nodes.end(), 0);
  const auto inside = [](const std::array<double, 3>& c) {
    return std::hypot(c[0] - 30, c[1] - 30, c[2] - 30) < 25;
  };
  MeshedMaterial ball;
  for (int cell = 0; cell < cells * cells * cells; ++cell) {
    const int i = cell % cells, j = cell / cells % cells, k = cell / cells / cells;
    const std::array<double, 3> here{double(i), double(j), double(k)};
    for (int axis = 0; axis < 3; ++axis) {
      auto before = here;
      std::array high{here[0] + 1, here[1] + 1, here[2] + 1};
      --before[axis];
      --high[axis];
      if (inside(here) != inside(before)) ball.faces.push_back({here, high});
    }
  }
  EXPECT_EQ(thin_geometry({ball}, {nodes, nodes, nodes}, 20000).materials.at(0).faces.size(),
            ball.faces.size());

  const DrawnGeometry drawn = thin_geometry({ball}, {nodes, nodes, nodes}, 2000);
  const auto& faces = drawn.materials.at(0).faces;
  EXPECT_LE(faces.size(), 2000);
  // Seen along an axis, a closed ball shows two layers of its disc.
  double area = 0;
  for (const NodeExtent& face : faces) area += (face[3] - face[0]) * (face[4] - face[1]);
  EXPECT_NEAR(area / (2 * std::numbers::pi * 25 * 25), 1, 0.05);
}

}  // namespace
}  // namespace oth::test
