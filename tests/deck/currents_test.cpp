#include "tests/deck/support.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::deck::test {
namespace {

TEST(Currents, ThatCancelOnTheMeshAreRefused) {
  const std::string opposed =
      "currents: [{at: [0, 0, 0], moment: [0, 0, 1]}, {at: [0, 0, 0], moment: [0, 0, -1]}]\n";
  const std::string cases[] = {opposed, opposed + "ports: [{from: [20, 0, 0], to: [20, 0, 5]}]", R"(currents:
  - {at: [0.3, 1, 2], moment: [0.3j, 0, 0]}
  - {at: [0.1 + 0.2, 1, 2], moment: [-0.1j - 0.2j, 0, 0]})",
                               R"(currents:
  - {from: [0, 0, 0], to: [9, 9, 0], density: [1, 0, 0]}
  - {from: [0, 0, 0], to: [4, 9, 0], density: [-1, 0, 0]}
  - {from: [4, 0, 0], to: [9, 9, 0], density: [-1, 0, 0]})",
                               // One is the other's periodic image.
                               R"(boundary: {x: periodic}
currents: [{at: [-50, 0, 0], moment: [0, 0, 1]}, {at: [50, 0, 0], moment: [0, 0, -1]}])",
                               // What is left lies in the sheet.
                               R"(geometry: [{material: pec, box: {from: [-20, -20, 0], to: [20, 20, 0]}}]
currents: [{at: [0, 0, 0], moment: [1, 0, 1]}, {at: [0, 0, 0], moment: [0, 0, -1]}])"};
  for (const std::string& more : cases)
    EXPECT_TRUE(mentions_all(oth::test::refusal_of(domain + more), {"deck.yaml:", "currents cancel"}))
        << more;
  EXPECT_EQ(oth::test::refusal_of(whole_deck + opposed), "");
  EXPECT_EQ(
      oth::test::refusal_of(
          domain + "currents: [{at: [0, 0, 0], moment: [0, 0, 1]}, {at: [1e-3, 0, 0], moment: [0, 0, -1]}]"),
      "");
}

class CurrentSheet : public oth::test::PhysicsTest {};

// A sheet of J amperes per metre sends eta J^2 / 8 watts per square metre each way.
TEST_P(CurrentSheet, InAnAbsorbingFaceRadiatesAllItsPower) {
  const PowerBalance power = *solve(R"(units: mm
frequency: 3 GHz
mesh: {x: &across {lines: [0, 10], cells: [2]}, y: *across, z: {lines: [0, 20], cells: [20]}}
boundary: {x: periodic, y: periodic}
currents: [{from: [0, 0, 0], to: [10, 10, 0], density: [1, 0, 0]}])")
                                  .solves[0]
                                  .power;
  EXPECT_NEAR(power.radiated / (eta0 / 4 * 1e-4), 1, 2e-3);
}

OTH_ON_EACH_DEVICE(CurrentSheet);

}  // namespace
}  // namespace oth::deck::test
