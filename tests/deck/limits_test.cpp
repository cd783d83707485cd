// Each limit is enforced and named. measure_limits.py gives what the refusals cost.
#include "text/limits.hpp"

#include "deck/imports.hpp"
#include "materials/index_table.hpp"
#include "tests/deck/support.hpp"

namespace oth::deck::test {
namespace {

std::string numbered_lines(const std::string& before, const std::string& after, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(before).append(std::to_string(i)).append(after);
  return text;
}

TEST(Limits, BoundWhatAliasesAndNestingExpandTo) {
  std::string aliases = "a0: &a0 [1]\n", merges = "a0: &a0 {k: 1}\n", chain = "parameters:\n";
  for (int level = 1; level <= 9; ++level) {
    const std::string name = "a" + std::to_string(level), below = "*a" + std::to_string(level - 1);
    const std::string start = std::string(name).append(": &").append(name);
    const std::string list = "[" + repeated(below + ", ", 9) + "]";
    aliases.append(start).append(" ").append(list).append("\n");
    merges.append(start).append(" {<<: ").append(list).append("}\n");
  }
  for (int i = 0; i < 100; ++i) chain += "  p" + std::to_string(i) + ": p" + std::to_string(i + 1) + "\n";
  expect_refusals(
      {{"a: &a [*a]", {"deck.yaml:6:", "alias"}},
       {aliases, {"values", "aliases", "limit"}},
       {merges, {"aliases", "limit"}},
       {"a: &a " + std::string(60'000, 'x') + "\nb: [" + repeated("*a, ", 2400) + "]", {"bytes", "aliases"}},
       {"a: " + std::string(1'000'000, '['), {"deck.yaml:6:", "nested"}},
       {"a:\n" + repeated("- ", 100'000), {"nested"}},
       {chain, {"limit of 64"}}});
}

// The faulty last line shows that the parser was never started.
TEST(Limits, StopALargeYamlDeckBeforeItIsParsed) {
  const std::string end = "\n\tlast";
  expect_refusals(
      {{std::string(129 << 20, ' '), {"bytes in the deck", "134217728"}},
       {std::string(5'000'000, '\n') + end, {"lines in the file", "5000000"}},
       {"a: [" + repeated(repeated("1,", 1000), 8000) + end, {"deck.yaml:6:", "values", "8000000"}},
       {"title: " + std::string(70'000, 'x') + end, {"deck.yaml:6:", "one value"}},
       {numbered_lines("k", ": 1\n", 10'000) + end, {"top level", "a deck?"}},
       {"materials:\n" + numbered_lines(" m", ":\n  eps: 2\n", 100'001) + end, {"materials", "100000"}},
       {"wavelength: [" + repeated("1, ", 100'002) + "]" + end, {"wavelengths", "100000"}},
       {"wavelength:\n" + repeated("- 1\n", 100'001) + end, {"wavelengths", "100000"}}});
}

TEST(Limits, LeaveRoomForLongListsAtAnyIndentation) {
  const Description deck =
      deck_with("outputs:\n  probes:\n" + repeated("  - [0, 0, 0]\n", 3000) + "geometry:\n" +
                repeated("- {material: pec, layer: {z: [0, 1]}}\n", 10'001));
  EXPECT_EQ(deck.bodies.size(), 10'001);
  EXPECT_EQ(deck.outputs.probes.size(), 3000);
}

TEST(Limits, BoundTheCountsThatADeckAsksFor) {
  expect_refusals(
      {{one_body("layer: {z: [0, 1]}, repeat: {count: [1e5, 1e5, 1e5], step: [1, 1, 1]}"),
        {"bodies", "2000000"}},
       {one_body("helix: {from: [0, 0, 0], to: [0, 0, 1], radius: 1, turns: 1e6}"), {"corners", "20000000"}},
       {one_body(
            "difference: [&a {layer: {z: [0, 1]}, repeat: {count: [1e5, 1e5, 1], step: [1, 1, 1]}}, *a]"),
        {"bodies", "2000000"}},
       {one_body("layer: {z: [0, 1]}, repeat: {count: [1, 1, 1e6], step: [1, 1, 1]}"), {"limit is 100000"}},
       {"outputs: {frequencies: {from: 1, to: 2, points: 1e9}}", {"limit is 100000"}},
       {"outputs: {far_field: {theta: &r {from: 0, to: 9, points: 1e4}, phi: *r}}", {"directions"}}});
  const std::vector<std::string> huge{"mesh.x.cells=1e5", "mesh.y.cells=1e5", "mesh.z.cells=1e5"};
  EXPECT_TRUE(mentions_all(refusal([&] { deck_with("", huge); }), {"1000000000000000 cells"}));
}

TEST(Limits, StopALargeOpenThfdDeck) {
  const std::string start = "OpenTHFD 1 0\nxmesh = 0 1 1\nymesh = 0 1 1\nzmesh = 0 1 1\nfrequency = 1 1 0\n";
  const Faults faults{{"title = " + repeated(repeated("a ", 1000), 8000), {"words", "8000000"}},
                      {repeated("prose\n", 10'001), {"cannot be read", "10000"}},
                      {numbered_lines("k", " = 1\n", 10'001), {"cannot be read", "10000"}},
                      {repeated("material = 1\n", 100'001), {"100001 materials"}}};
  for (const auto& fault : faults) {
    EXPECT_TRUE(mentions_all(refusal([&] { parse_deck(start + fault.first, "a.oth"); }), fault.second));
  }
}

TEST(Limits, StopALargeFileBeforeItIsRead) {
  const Folder folder;
  const auto with_file = [&](const std::string& keys, std::int64_t size) {
    std::filesystem::resize_file(folder.write("data", "PK"), size);
    return refusal([&] { read_deck(folder.write("deck.yaml", whole_deck + keys)); });
  };
  const std::string stl = one_body("stl: {file: data}");
  EXPECT_TRUE(mentions_all(with_file(stl, limits::stl_bytes + 1), {"deck.yaml:7:", "1024 MiB"}));
  EXPECT_TRUE(mentions_all(with_file(stl, limits::stl_bytes), {"declares 0 facets"}));
  EXPECT_TRUE(mentions_all(with_file("materials: {a: {table: {file: data}}}", limits::table_bytes + 1),
                           {"deck.yaml:6:", "4 MiB"}));
}

}  // namespace
}  // namespace oth::deck::test
