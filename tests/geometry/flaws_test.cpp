#include "tests/geometry/support.hpp"

namespace oth::geometry::test {
namespace {

const std::string unit_box = "box: {from: [0, 0, 0], to: [1, 1, 1]}";

std::string flat_prism(const std::string& keys) {
  return one_body("prism: {axis: z, range: [0, 0], " + keys + "}");
}

TEST(BadGeometry, OfPolygonsIsRefusedWithItsLineAndCause) {
  const std::string square = "polygon: [[0, 0], [4, 0], [4, 4], [0, 4]], ";
  expect_refusals(
      {{flat_prism("polygon: [[2, 2], [7, 2], [2, 7], [7, 7]]"),
        {"deck.yaml:7:", "cross", "corners 2 and 4", "order"}},
       {flat_prism("polygon: [[0, 9], [5, -7], [-8, 3], [8, 3], [-5, -7]]"), {"cross"}},
       {flat_prism(square + "holes: [[[1, 1], [2, 1], [2, 2]], [[5, 1], [6, 1], [6, 2]]]"),
        {"deck.yaml:7:", "hole 2 outside"}},
       {flat_prism(square + "holes: [[[3, 1], [5, 1], [5, 2]]]"), {"hole 1 outside"}},
       {flat_prism(square + "holes: [[[1, 1], [3, 1], [1, 3], [2.5, 3]]]"), {"cross in hole 1"}},
       {flat_prism(square + "holes: [[[1, 1], [2, 2], [3, 3]]]"), {"holes[0]", "one line"}},
       {flat_prism(square + "holes: [[[0, 0], [4, 0], [4, 4], [0, 4]]]"), {"leave nothing"}},
       {flat_prism("polygon: [[-1e6, -1e6], [1e6, -1e6], [0, 1e6]], holes: [[[1, 1], [2, 1], [2, 2]]]"),
        {"times larger than its hole 1"}},
       {flat_prism(square + "sidewall: 80"), {"sidewall", "sheet"}},
       {flat_prism(square + "sidewall: 180"), {"between 0 and 180"}}});
}

TEST(BadGeometry, OfTracesAndHelicesIsRefused) {
  const auto trace = [](const std::string& keys) {
    return one_body("trace: {z: 0, width: 1, " + keys + "}");
  };
  const auto helix = [](const std::string& keys) {
    return one_body("helix: {from: [0, 0, 0], turns: 5, radius: 2, " + keys + "}");
  };
  expect_refusals({{trace("points: [[0, 0], [9, 0], [9, 3], [0, 3]], bend_radius: 2"),
                    {"deck.yaml:7:", "does not fit", "points 2 and 3", "75%"}},
                   {trace("points: [[0, 0], [9, 0], [9, 3]], bend_radius: 0.4"), {"half its width"}},
                   {trace("points: [[0, 0], [9, 0], [4, 0]]"), {"straight back", "point 2"}},
                   {trace("points: [[-1e7, 0], [0, 0], [3, 3]]"), {"times its width"}},
                   {trace("points: [[1, 1], [1, 1]]"), {"two or more"}},
                   {trace("x: 1, points: [[0, 0], [1, 1]]"), {"trace.z", "beside 'x'"}},
                   {helix("to: [0, 0, 0]"), {"no length"}},
                   {helix("to: [0, 0, 4], wire_radius: 0.5"), {"turns that touch"}},
                   {helix("to: [0, 0, 99], wire_radius: 2"), {"wire_radius"}}});
}

TEST(BadGeometry, OfCombinationsAndPlacesIsRefused) {
  const std::string ball = "sphere: {center: [0, 0, 0], radius: 2}";
  expect_refusals(
      {{one_body("difference: [" + unit_box + ", " + ball + "]"), {"deck.yaml:7:", "empty", "comes first"}},
       {one_body("difference: [" + ball + ", " + ball + "]"), {"empty"}},
       {one_body("difference: [" + unit_box + ", layer: {z: [0, 1]}]"), {"empty"}},
       {one_body("intersection: [" + ball + ", sphere: {center: [3, 3, 0], radius: 2}]"),
        {"empty", "in common"}},
       {one_body("difference: [" + unit_box + ", box: {from: [0, 0, 1], to: [0.5, 1, 1]}]"),
        {"deck.yaml:7:", "sheet in its shape 2"}},
       {one_body("difference: [" + ball + "]"), {"two or more"}},
       {one_body("difference: [" + ball + ", wire: {points: [[0, 0, 0], [1, 1, 1]]}]"), {"no radius"}},
       {one_body(unit_box + ", transform: [rotate: {axis: [0, 0, 0], angle: 9}]"),
        {"deck.yaml:7:", "axis", "is zero"}},
       {one_body(unit_box + ", transform: [{move: [1, 0, 0], mirror: {x: 0}}]"), {"move", "beside 'mirror'"}},
       {one_body(unit_box + ", repeat: {count: 3, rotate: {axis: z, angle: 360}}"), {"coincide"}},
       {one_body(unit_box + ", repeat: {count: [3, 1, 1], rotate: {axis: z, angle: 9}}"), {"one number"}},
       {one_body("group: []"), {"empty"}},
       {"geometry:\n  - group:\n    - " + unit_box, {"deck.yaml:8:", "group[0]", "material"}}});
}

TEST(Groups, AndAllShapesAreReadBackAsTheyWereWritten) {
  const deck::Description deck = deck::read_deck(OTH_SOURCE_DIR "/tests/deck/seeds/yaml/every_key.yaml");
  EXPECT_TRUE(deck::parse_deck(to_yaml(deck)).bodies == deck.bodies);
}

TEST(Groups, OfOneCopyAreReadBack) {
  const deck::Description deck = deck_with(one_body(unit_box + ", repeat: {count: 1, step: [0, 0, 0]}"));
  EXPECT_TRUE(deck::parse_deck(to_yaml(deck)).bodies == deck.bodies);
}

TEST(Groups, HandDownWhatTheirMembersLackAndAreCopiedWhole) {
  const deck::Description deck =
      deck_with(one_body("name: unit, max_cell: 2, repeat: {count: 2, step: [5, 0, 0]}, group: [" + unit_box +
                         ", {name: own, material: vacuum, " + unit_box + "}]"));
  ASSERT_EQ(deck.bodies.size(), 2);
  EXPECT_EQ(deck.bodies[0].name, "unit");
  EXPECT_EQ(deck.bodies[1].name, "own");
  EXPECT_EQ(deck.bodies[1].max_cell, 0.002);
  std::vector<std::pair<int, double>> painted;
  for (const Part& part : model::drawn_parts(deck).list)
    painted.emplace_back(part.material, part.solid->bounds().low[0]);
  EXPECT_EQ(painted, (decltype(painted){
                         {deck::pec, 0}, {deck::vacuum, 0}, {deck::pec, 0.005}, {deck::vacuum, 0.005}}));
}

}  // namespace
}  // namespace oth::geometry::test
