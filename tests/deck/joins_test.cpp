// Metal that is apart as drawn, and that the mesh joins, gets a warning. Nothing else does.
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
  std::string joins;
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
  EXPECT_TRUE(mentions_all(joins_among({"box: {from: [-20, 0, 0], to: [0, 10, 10]}",
                                        "box: {from: [0.01, 10, 10], to: [20, 20, 20]}"}),
                           {"deck.yaml:8:", "bodies 'a' and 'b' do not touch", "[0, 10, 10] mm"}));
  EXPECT_TRUE(mentions_all(
      joins_among(
          {"sphere: {center: [-11, 0, 0], radius: 10}, repeat: {count: [2, 1, 1], step: [22, 0, 0]}"}),
      {"two copies of body 'a'"}));
}

TEST(JoinedMetal, IsFoundForEveryKindOfShape) {
  const Bodies cases[] = {{floor_sheet, "box: {from: [0, 0, 0.001], to: [20, 20, 0.001]}"},
                          {floor_sheet, "sphere: {center: [0, 0, 16], radius: 15}"},
                          {"prism: {axis: z, range: [0, 0], polygon: [[-30, -30], [29, -30], [-30, 29]]}",
                           "prism: {axis: z, range: [0, 0], polygon: [[30, 30], [30, -29], [-29, 30]]}"}};
  for (const Bodies& bodies : cases)
    EXPECT_TRUE(mentions_all(joins_among(bodies), {"'a' and 'b'"})) << bodies[1];
  EXPECT_TRUE(mentions_all(joins_among(cases[0], "rules: openfdtd"), {"'a' and 'b'"}));
}

TEST(JoinedMetal, IsFoundAcrossAGapThatABodyCuts) {
  const Bodies cases[] = {{floor_sheet, hole_in_floor("11"), rod_along_z("10")},
                          {rod_along_z("30"), "-" + rod_along_z("13"), rod_along_z("12")},
                          {floor_sheet, "-box: {from: [-30, -30, -10], to: [30, 1, 10]}",
                           "box: {from: [0, -10, 0], to: [10, 0, 0]}"}};
  for (const Bodies& bodies : cases)
    EXPECT_TRUE(mentions_all(joins_among(bodies), {"'a' and 'c'"})) << bodies[1];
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
