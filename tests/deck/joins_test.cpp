// Metal that is apart as drawn stays apart, or the mesh is refused. OpenFDTD's rules only warn.
#include <set>

#include "raster/raster.hpp"
#include "tests/deck/support.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::deck::test {
namespace {

using Bodies = std::vector<std::string>;

/// On cells of 5 mm. The bodies are named a, b, c, ..., start on line 7, and are metal unless they start with
/// -.
std::string joins_among(const Bodies& bodies, const std::string& more = {}) {
  std::string text = whole_deck + "geometry:\n";
  for (char name = 'a'; const std::string& body : bodies) {
    text += std::string("  - {name: ") + name++ +
            (body[0] == '-' ? ", material: vacuum, " + body.substr(1) : ", material: pec, " + body) + "}\n";
  }
  std::string joins = oth::test::refusal_of(text + more);
  if (!joins.empty()) return joins;
  const Model model(parse_deck(text + more));
  for (const std::string& warning : model.warnings()) {
    if (warning.find("joins") != std::string::npos) joins += warning;
  }
  return joins;
}

const std::string floor_sheet = "box: {from: [-40, -40, 0], to: [40, 40, 0]}";

std::string rod_along_z(const std::string& radius) {
  return "cylinder: {from: [0, 0, -20], to: [0, 0, 20], radius: " + radius + "}";
}
std::string hole_in_floor(const std::string& half) {
  return "-box: {from: [-" + half + ", -" + half + ", 0], to: [" + half + ", " + half + ", 0]}";
}

TEST(JoinedMetal, IsNamedWithItsPlace) {
  EXPECT_TRUE(mentions_all(joins_among({"box: {from: [-20, 0, 0], to: [0, 10, 0]}",
                                        "box: {from: [0, 10, 0.01], to: [20, 10, 20]}"}),
                           {"deck.yaml:8:", "bodies 'a' and 'b' do not touch", "[0, 10, 0] mm"}));
  EXPECT_TRUE(mentions_all(joins_among({floor_sheet + ", repeat: {count: [1, 1, 2], step: [0, 0, 1]}"}),
                           {"two copies of body 'a'"}));
}

TEST(JoinedMetal, IsFoundBetweenASheetAndAPecWall) {
  const auto refusal_with = [](const std::string& low, const std::string& high) {
    return oth::test::refusal_of(R"(
units: mm
frequency: 1 GHz
mesh: {x: {lines: [0, 8], cells: [8]}, y: {lines: [0, 8], cells: [8]}, z: {lines: [0, 8], cells: [8]}}
boundary: {x: pec, y: pmc, z: pec}
currents: [{at: [4, 4, 6], moment: [0, 0, 1]}]
geometry: [{material: pec, box: {from: )" +
                                 low + ", to: " + high + "}}]");
  };
  EXPECT_TRUE(mentions_all(refusal_with("[2, 2, 3]", "[7.7, 6, 3]"), {"pec wall at x = 8 mm"}));
  EXPECT_TRUE(mentions_all(refusal_with("[2, 2, 0.2]", "[6, 6, 0.235]"), {"pec wall at z = 0 mm"}));
  EXPECT_EQ(refusal_with("[2, 2, 3]", "[8, 6, 3]"), "");
  EXPECT_EQ(refusal_with("[2, 2, 3]", "[7.4, 7.7, 3]"), "");
}

TEST(JoinedMetal, IsFoundBetweenAWireAndAPecWall) {
  const auto refusal_with = [](const std::string& points, const std::string& more = "") {
    return oth::test::refusal_of(R"(
units: mm
frequency: 1 GHz
mesh: {x: &axis {lines: [0, 8], cells: [8]}, y: *axis, z: *axis}
boundary: {x: pmc, y: pmc, z: pec}
currents: [{at: [7, 7, 6], moment: [0, 0, 1]}]
geometry:
  - {material: pec, wire: {points: [)" +
                                 points + "]}}\n" + more);
  };
  const std::string hovering = "[2, 2, 0.3], [2, 2, 4]";
  EXPECT_TRUE(mentions_all(refusal_with(hovering), {"pec wall at z = 0 mm", "[2, 2, 0.3] mm"}));
  EXPECT_TRUE(mentions_all(refusal_with("[2, 2, 4], [2, 2, 7.8]"), {"pec wall at z = 8 mm"}));
  EXPECT_TRUE(mentions_all(refusal_with("[2, 2, 0.2], [5, 2, 0.2]"), {"pec wall at z = 0 mm"}));
  EXPECT_TRUE(mentions_all(refusal_with("[2, 2, 0], [2, 2, 4], [5, 2, 4], [5, 2, 0.3]"), {"[5, 2, 0.3] mm"}));
  EXPECT_EQ(refusal_with("[2, 2, 0], [2, 2, 4], [5, 2, 4], [5, 2, 0.6]"), "");
  EXPECT_EQ(refusal_with(hovering, "ports: [{from: [2, 2, 0], to: [2, 2, 0.3]}]"), "");
  EXPECT_EQ(refusal_with(hovering, "  - {material: pec, box: {from: [1, 1, 0], to: [3, 3, 0.3]}}"), "");
  const std::string filler = "  - {material: vacuum, box: {from: [1, 1, 0], to: [3, 3, ";
  EXPECT_TRUE(mentions_all(refusal_with(hovering, filler + "0.3]}}"), {"pec wall at z = 0 mm"}));
  EXPECT_EQ(refusal_with(hovering, filler + "2]}}"), "");
}

TEST(LostMetal, APadWithinACellIsSparedOnlyOnAMetalVia) {
  const auto refusal_with = [](const std::string& rod) {
    return oth::test::refusal_of(R"(
units: mm
frequency: 3 GHz
mesh: {x: &axis {lines: [0, 16], cells: [8]}, y: *axis, z: *axis}
materials: {plastic: {eps: 4}}
currents: [{at: [10, 10, 10], moment: [0, 0, 1]}]
geometry:
  - {material: pec, box: {from: [3.4, 3.4, 6], to: [4.6, 4.6, 6]}}
  - {cylinder: {from: [4, 4, 2], to: [4, 4, 6], radius: 0.3}, material: )" +
                                 rod + "}");
  };
  EXPECT_TRUE(mentions_all(refusal_with("plastic"), {"would vanish"}));
  EXPECT_EQ(refusal_with("pec"), "");
}

TEST(JoinedMetal, IsFoundWhereSheetsMove) {
  const Bodies cases[] = {
      {floor_sheet, "box: {from: [0, 0, 0.1], to: [20, 20, 0.1]}"},
      {"box: {from: [-40, -40, -20], to: [40, 40, 0]}", "box: {from: [0, 0, 1], to: [20, 20, 1]}"}};
  for (const Bodies& bodies : cases)
    EXPECT_TRUE(mentions_all(joins_among(bodies), {"'a' and 'b'"})) << bodies[1];
  EXPECT_TRUE(mentions_all(joins_among(cases[0], "rules: openfdtd"), {"'a' and 'b'"}));
}

TEST(JoinedMetal, IsFoundUnderOpenFdtdRulesWhereAFlushCutLeavesANarrowGap) {
  const auto coax = [](const std::string& inner) {
    return joins_among({rod_along_z("30"), "-" + rod_along_z("12"), rod_along_z(inner)}, "rules: openfdtd");
  };
  EXPECT_TRUE(mentions_all(coax("11"), {"'a' and 'c'"}));
  EXPECT_EQ(coax("12"), "");
  EXPECT_EQ(coax("3"), "");
}

TEST(JoinedMetal, TouchesAcrossAPeriodicEnd) {
  const auto refusal_with = [](const std::string& end) {
    return oth::test::refusal_of(R"(
units: mm
frequency: 10 GHz
plane_wave: {from: {theta: 0}}
boundary: {x: periodic, y: periodic}
mesh: {x: &a {lines: [0, 10], cells: 10}, y: *a, z: {lines: [-10, 10], cells: 20}}
geometry:
  - {material: pec, box: {from: [0, 4, 0], to: [3, 6, 0]}}
  - {material: pec, box: {from: [7, 5, -2], to: [)" +
                                 end + ", 5, 2]}}");
  };
  EXPECT_EQ(refusal_with("10"), "");
  EXPECT_TRUE(mentions_all(refusal_with("9.8"), {"do not touch"}));
}

TEST(JoinedMetal, ANarrowTraceBesideOtherMetalIsRefused) {
  EXPECT_TRUE(mentions_all(joins_among({"box: {from: [-40, -40, 0], to: [40, 0.5, 0]}",
                                        "box: {from: [-40, 1, 0], to: [40, 2, 0]}"}),
                           {"'b'", "would vanish"}));
}

/// Whether metal edges lead from one node to another.
bool connects(const Bodies& bodies, const Vec3& from, const Vec3& to) {
  std::string text = whole_deck + "geometry:\n";
  for (const std::string& body : bodies)
    text +=
        (body[0] == '-' ? "  - {material: vacuum, " + body.substr(1) : "  - {material: pec, " + body) + "}\n";
  const Model model = oth::test::model_of(text);
  const auto node = [&](const Vec3& mm) {
    const model::Mesh& mesh = model.mesh();
    return Point3{mesh.nearest_node(0, mm[0] / 1e3), mesh.nearest_node(1, mm[1] / 1e3),
                  mesh.nearest_node(2, mm[2] / 1e3)};
  };
  std::set<Point3> reached{node(from)};
  for (std::vector<Point3> pending{node(from)}; !pending.empty();) {
    const Point3 at = pending.back();
    pending.pop_back();
    for (int way = 0; way < 6; ++way) {
      Point3 next = at;
      next[way / 2] += 2 * (way % 2) - 1;
      if (model.raster().id_of({way / 2, std::min(at, next)}) == fixed_edge && reached.insert(next).second)
        pending.push_back(next);
    }
  }
  return reached.contains(node(to));
}

TEST(JoinedMetal, GapsNarrowerThanACellStayOpen) {
  EXPECT_FALSE(
      connects({"box: {from: [-20, 0, 0], to: [1, 15, 15]}", "box: {from: [1.01, 0, 0], to: [20, 15, 15]}"},
               {-10, 5, 5}, {10, 5, 5}));
  EXPECT_FALSE(connects({floor_sheet, "sphere: {center: [0, 0, 16], radius: 15}"}, {0, 0, 0}, {0, 0, 15}));
  EXPECT_FALSE(connects({"prism: {axis: z, range: [0, 0], polygon: [[-30, -30], [29, -30], [-30, 29]]}",
                         "prism: {axis: z, range: [0, 0], polygon: [[30, 30], [30, -29], [-29, 30]]}"},
                        {-20, -20, 0}, {20, 20, 0}));
  EXPECT_FALSE(connects({floor_sheet, hole_in_floor("11"), rod_along_z("10")}, {30, 30, 0}, {0, 0, 10}));
  EXPECT_FALSE(
      connects({rod_along_z("30"), "-" + rod_along_z("13"), rod_along_z("12")}, {25, 0, 0}, {0, 0, 0}));
}

TEST(JoinedMetal, ContactsBetweenTheLinesAreKept) {
  const std::string block = "box: {from: [-30, -30, -30], to: [-2, 30, 30]}";
  EXPECT_TRUE(connects({block, "box: {from: [-2, -10, 1], to: [20, 10, 1]}"}, {-20, 0, 0}, {20, 0, 0}));
  EXPECT_TRUE(connects({block, "box: {from: [-2, -10, -10], to: [-2, 10, 40]}"}, {-20, 0, 0}, {0, 0, 40}));
  EXPECT_TRUE(connects({"trace: {z: [0, 0], width: 0.1, points: [[-30, -20], [3, 6], [30, -10]]}"},
                       {-30, -20, 0}, {30, -10, 0}));
}

TEST(JoinedMetal, IsNotSeenWhereBodiesTouchOrStayApart) {
  const Bodies cases[] = {
      {floor_sheet, "box: {from: [0, 0, 5], to: [20, 20, 5]}"},
      {floor_sheet, "box: {from: [0, 0, 0.1*3 - 0.3], to: [20, 20, 20]}"},
      {floor_sheet, "sphere: {center: [1, 2, 15], radius: 15}"},
      {floor_sheet, "wire: {points: [[0, 0, 0], [0, 0, 1], [1, 1, 1], [20, 10, 30]]}"},
      {floor_sheet, "-layer: {z: [0, 10]}", "wire: {points: [[0, 0, 0], [0, 0, 10]]}"},
      {floor_sheet, "box: {from: [0, 0, 0], to: [10, 10, 1]}", "box: {from: [0, 0, 1], to: [10, 10, 20]}"},
      {floor_sheet, hole_in_floor("20"), rod_along_z("10")},
      {"sphere: {center: [0, 0, 0], radius: 20}", "wire: {points: [[14.15, 14.15, 0], [40, 40, 0]]}"},
      {rod_along_z("35"), "-" + rod_along_z("25"), rod_along_z("10")},
      {rod_along_z("30"), "-" + rod_along_z("12"), rod_along_z("12")}};
  for (const Bodies& bodies : cases) EXPECT_EQ(joins_among(bodies), "") << bodies[1];
}

}  // namespace
}  // namespace oth::deck::test
