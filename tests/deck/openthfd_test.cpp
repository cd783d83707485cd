#include "tests/deck/support.hpp"

namespace oth::deck::test {
namespace {

const std::string mesh_lines = "xmesh = -1 4 0 2 1\nymesh = -1 4 1\nzmesh = -1 4 1\n";
const std::string thfd_start = "OpenTHFD 1 0\n" + mesh_lines + "frequency = 1e8 2e8 4\n";
const std::string fdtd_start = "OpenFDTD 4 2\n" + mesh_lines + "frequency1 = 1E08 2E08 4\n";
const std::string feed_line = "feed = Z 0 0 0.1 1 0 50\n";

/// `more` starts on line 7.
Description oth_with(const std::string& more) { return parse_deck(thfd_start + feed_line + more, "a.oth"); }
Description ofd_with(const std::string& more) { return parse_deck(fdtd_start + feed_line + more, "A.OFD"); }

template <class Kind>
Kind coded_shape(const std::string& values) {
  return std::get<Kind>(ofd_with("geometry = 1 " + values).bodies.at(0).shape);
}

TEST(OpenThfdDeck, HasItsOwnDefaults) {
  const Description deck = oth_with("end\n");
  EXPECT_EQ(deck.rules, Rules::openfdtd);
  EXPECT_FALSE(deck.smoothing);
  EXPECT_EQ(deck.mesh[0].nodes(), (std::vector{-1.0, -0.75, -0.5, -0.25, 0.0, 0.5, 1.0}));
  EXPECT_EQ(deck.frequencies, (std::vector{1e8, 1.25e8, 1.5e8, 1.75e8, 2e8}));
  EXPECT_EQ(deck.boundary[0][0], Boundary::mur);
  EXPECT_TRUE(deck.outputs.text_files);
  EXPECT_TRUE(deck.warnings.empty());
}

TEST(OpenThfdDeck, TellsTheTwoProgramsApartByTheHeader) {
  const std::string more = "feed = x 0 0 0 2 1e-9 75\nsolver = 500 50 1e-4\nabc = 1 5 3 1e-4\npbc = 1 0 0\n";
  const Description thfd = oth_with(more), fdtd = parse_deck(fdtd_start + feed_line + more, "deck.txt");
  EXPECT_EQ(thfd.feeds[1], (Feed{.edge = {0, {}}, .voltage = 2, .phase = 1e-9, .impedance = 75}));
  EXPECT_EQ(fdtd.feeds[1], (Feed{.edge = {0, {}}, .voltage = 2, .delay = 1e-9, .impedance = 75}));
  EXPECT_NEAR(fdtd.feeds[1].phasor(2.5e8).imag(), -2, 1e-12);
  EXPECT_EQ(thfd.solver, (SolverSettings{.tolerance = 1e-4, .max_iterations = 500}));
  EXPECT_EQ(fdtd.solver, SolverSettings());
  EXPECT_EQ(thfd.pml, (Pml{5, 3, 1e-4}));
  EXPECT_EQ(thfd.boundary[1][0], Boundary::pml);
  EXPECT_EQ(fdtd.boundary[1][0], Boundary::mur);
  EXPECT_TRUE(fdtd.periodic(0));
  EXPECT_TRUE(mentions_all(fdtd.warnings.at(0), {"deck.txt:9:", "Mur"}));
}

TEST(OpenThfdDeck, SolvesAtBothListsOfFrequencies) {
  const Description deck = ofd_with("frequency2 = 1.5e8 3e8 1\n");
  EXPECT_EQ(deck.outputs.frequencies, (std::vector{1.5e8, 3e8}));
  EXPECT_EQ(deck.all_frequencies().size(), 6);
}

TEST(OpenThfdDeck, NumbersMaterialsFromTwo) {
  const Description deck = ofd_with(
      "geometry = 3 1 0 1 0 1 0 1\nmaterial = 1 -2 0.5 3 4 same\nmaterial = 2 1.5 6 7 8 same\nname = block "
      "one\n");
  EXPECT_EQ(deck.materials[2], (Material{.name = "same", .eps = -2, .sigma = 0.5, .mu = 3, .sigma_m = 4}));
  EXPECT_EQ(deck.materials[3], (Material{.name = "same 3", .eps = 1.5, .dispersion = Dispersion{6, 7, 8}}));
  EXPECT_EQ(deck.bodies[0].material, 3);
  EXPECT_EQ(deck.bodies[0].name, "block one");
  const Description old = parse_deck(
      "OpenFDTD 2 1\n" + mesh_lines + "frequency1 = 1 1 0\nmaterial = 2 3 4 5 resin\n" + feed_line, "a.ofd");
  EXPECT_EQ(old.materials[2], (Material{.name = "resin", .eps = 2, .sigma = 3, .mu = 4, .sigma_m = 5}));
}

TEST(OpenThfdDeck, PutsCyclicCoordinatesInTheOrderXyz) {
  using enum Frustum::Section;
  EXPECT_EQ(coded_shape<Bounds>("1 2 1 3 4 5 5 a remark"), (Bounds{{1, 3, 5}, {2, 4, 5}}));
  EXPECT_EQ(coded_shape<Ellipsoid>("2 0 2 0 4 6 0"), (Ellipsoid{{1, 2, 3}, {1, 2, 3}}));
  EXPECT_EQ(coded_shape<Frustum>("12 0 2 0 4 6 0"),
            (Frustum{ellipse, 1, {0, 4}, {1, 3}, {{{2, 6}, {2, 6}}}}));
  EXPECT_EQ(coded_shape<Prism>("31 1 0 1 2 3 4 6 5"), (Prism{0, {0, 1}, {{1, 4}, {2, 6}, {3, 5}}}));
  EXPECT_EQ(coded_shape<Prism>("32 1 0 1 2 3 4 6 5"), (Prism{1, {0, 1}, {{4, 1}, {6, 2}, {5, 3}}}));
  EXPECT_EQ(coded_shape<Frustum>("42 9 0 1 2 3 4 5 6"),
            (Frustum{rectangle, 1, {0, 9}, {2, 1}, {{{6, 5}, {4, 3}}}}));
  EXPECT_EQ(coded_shape<Frustum>("53 0 9 1 2 3 4 0 0"),
            (Frustum{ellipse, 2, {0, 9}, {1, 2}, {{{3, 4}, {0, 0}}}}));
  EXPECT_EQ(coded_shape<Frustum>("41 0 0 1 2 3 4 5 6").widths[1], (Vec2{4, 5}));
  EXPECT_EQ(coded_shape<Frustum>("43 0 0 1 2 3 4 5 6").widths[1], (Vec2{3, 4}));
}

TEST(OpenThfdDeck, ReadsLoadsPointsAndRequests) {
  const Description deck = ofd_with(R"(rfeed = 10
load = y 0 0 0 c 1e-12
load = Z 0 0 0 L 1e-9
point = Z 0.5 0 0 -Y
point = X 0 0.5 0
plotfar0d = 10 20 1
plotfar1d = V 36 45
plotfar2d = 2 4
matchingloss = 1
far1dnorm = 1
plotnear1d = Hy Y 0.1 0.2
plotnear2d = Ez X 0.3
near2dnoinc = 1
near2dzoom = 1 0 2 3
window2d = 1 2 3
plot3dgeom = 1
)");
  const Outputs& outputs = deck.outputs;
  EXPECT_TRUE(deck.warnings.empty());
  EXPECT_EQ(deck.feed_resistance, 10);
  EXPECT_EQ(deck.edge_loads[0], (EdgeLoad{{1, {}}, EdgeLoad::Kind::capacitor, 1e-12}));
  EXPECT_EQ(deck.edge_loads[1].kind, EdgeLoad::Kind::inductor);
  EXPECT_EQ(outputs.propagation, (Direction{1, -1}));
  EXPECT_EQ(outputs.far_direction, (Angles{10, 20}));
  EXPECT_EQ(outputs.cuts[0].direction(3), (Angles{30, 45}));
  EXPECT_EQ(outputs.far_field, (FarFieldGrid{{0, 90, 180}, {0, 90, 180, 270, 360}}));
  EXPECT_EQ(outputs.lines[0], (FieldLine{1, {0.2, 0.1}, {true, 1}, true}));
  EXPECT_EQ(outputs.planes[0],
            (FieldPlane{0, 0.3, {false, 2}, false, std::array<Interval, 2>{{{0, 1}, {2, 3}}}}));
  EXPECT_TRUE(outputs.matching_loss && outputs.normalize_cuts && outputs.geometry_only);
  EXPECT_TRUE(parse_deck(to_yaml(deck)) == deck);
}

TEST(OpenThfdDeck, TakesTheFullSpaceFromTheFirstBody) {
  const std::string start = thfd_start + "planewave = 30 40 2\nmaterial = 1 4 0 1 0\nfullspace = 1\n";
  const Description deck = parse_deck(start + "geometry = 2 1 -1 1 -1 1 -2 2\n", "a.oth");
  EXPECT_EQ(deck.background, 2);
  EXPECT_EQ(deck.plane_wave, (PlaneWave{30, 40, PlaneWave::Polarization::phi}));
  EXPECT_TRUE(mentions_all(refusal([&] { parse_deck(start, "a.oth"); }), {"a.oth:8:", "whole mesh"}));
}

TEST(OpenThfdDeck, WarnsOfWhatItSkips) {
  const std::pair<const char*, std::vector<std::string>> cases[] = {
      {"geomtry = 1 1 0 1 0 1 0 1", {"A.OFD:7:", "'geometry'"}},
      {"abc=1 5 2 1e-5", {"A.OFD:7:", "spaces round the ="}},
      {"geometry = 1 21 0 1 0 1 0 1", {"A.OFD:7:", "21"}},
      {"geometry = 1 2 0 1 0 1 0 0", {"A.OFD:7:", "no extent"}},
      {"zmesh = -1 8 1", {"A.OFD:4:", "line 7"}},
      {"frequency = 1 1 0", {"A.OFD:7:", "frequency1"}},
      {"end\ngeometry = 1 1 0 1 0 1 0 1", {"A.OFD:8:", "after 'end'"}}};
  for (const auto& [line, parts] : cases) {
    const Description deck = ofd_with(line);
    ASSERT_EQ(deck.warnings.size(), 1) << line;
    EXPECT_TRUE(mentions_all(deck.warnings[0], parts));
    EXPECT_TRUE(deck.bodies.empty());
  }
  EXPECT_EQ(ofd_with("zmesh = -1 8 1").mesh[2].cell_count(), 8);
}

TEST(OpenThfdDeck, RefusesBadLines) {
  const std::pair<const char*, const char*> cases[] = {{"geometry = 2 1 0 1 0 1 0 1", "not defined"},
                                                       {"geometry = 1 1 0 1 0 1 0", "needs 8 values"},
                                                       {"geometry = 1 1 0 1,5 0 1 0 1", "point"},
                                                       {"xmesh = 0 4 1 2", "ends with a count"},
                                                       {"xmesh = 0 4 -1", "must rise"},
                                                       {"xmesh = 0 0 1", "whole number"},
                                                       {"frequency = 0 1e9 1", "positive"},
                                                       {"material = 3 1 0 1 0", "type"},
                                                       {"material = 1 2 -1 1 0", "negative"},
                                                       {"load = Q 0 0 0 R 1", "X, Y, Z"},
                                                       {"planewave = 0 0 3", "polarisation"},
                                                       {"plotfar1d = V 36", "angle"}};
  for (const auto& fault : cases) {
    EXPECT_TRUE(mentions_all(refusal([&] { oth_with(fault.first); }), {"a.oth:7:", fault.second}));
  }
  EXPECT_TRUE(mentions_all(refusal([] { oth_with("planewave = 0 0 1"); }), {"a.oth:6:", "plane wave"}));
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck(thfd_start, "a.oth"); }), {"no source"}));
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck(thfd_start + "feed = Z 0 0 0 0 0 50", "a.oth"); }),
                           {"zero voltage"}));
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck(mesh_lines, "a.oth"); }), {"a.oth:1:", "header"}));
}

TEST(OpenThfdDeck, KeepsGoingWhateverTheTitlesBytes) {
  EXPECT_EQ(oth_with("title = \u8868\u793A  a = b\r\n").title, "\u8868\u793A  a = b");
  EXPECT_EQ(oth_with("title = \x95\x5C\x8E\xA6\r\n").title, "\u8868\u793A");
  EXPECT_EQ(oth_with("title = caf\xE9\n").title, "caf?");
  EXPECT_EQ(oth_with(std::string("title = a\0\x1B\"\\b", 14)).title, "a  \"\\b");
  for (int byte = 1; byte < 256; ++byte) {
    Description deck = oth_with("title = \xF4" + std::string(3, static_cast<char>(byte)) + "\n");
    deck.warnings.clear();
    EXPECT_TRUE(parse_deck(to_yaml(deck)) == deck) << byte;
  }
  EXPECT_TRUE(parse_deck("\xEF\xBB\xBF# remark\r\n\r\n" + thfd_start + feed_line, "a.oth") == oth_with(""));
}

TEST(OpenThfdDeck, TakesOverridesByTheirYamlKeys) {
  const auto read = [](const std::string& set) {
    return parse_deck(thfd_start + feed_line + "odd = 1", "a.oth", {set});
  };
  Description expected = oth_with("odd = 1");
  expected.solver.method = oth::Method::bicgstab;
  EXPECT_TRUE(read("solver.method=bicgstab") == expected);
  EXPECT_EQ(read("boundary.all=pec").boundary[2][1], Boundary::pec);
  EXPECT_TRUE(mentions_all(refusal([&] { read("mesh.smoothing=true"); }), {"rules: native"}));
}

}  // namespace
}  // namespace oth::deck::test
