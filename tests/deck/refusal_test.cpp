// Bad YAML decks get a file, a line and a cause.
#include "tests/deck/support.hpp"

namespace oth::deck::test {
namespace {

TEST(BadDeck, HasUnknownOrRepeatedKeys) {
  expect_refusals(
      {{"boundry: mur", {"deck.yaml:6:", "'boundry'", "Did you mean 'boundary'?"}},
       {"solver:\n  method: cocg\n  tol: 1e-3", {"deck.yaml:8:", "'tolerance'"}},
       {"solver: {xyzzy: 1}", {"method, preconditioner, tolerance, max_iterations"}},
       {"solver: {method: bicgstb}", {"'solver.method'", "'bicgstab'"}},
       {one_body("sphere: {centre: [0, 0, 0], radius: 1}"), {"deck.yaml:7:", "'center'"}},
       {"materials: {a: {eps: 2}}\ntitle: a\nmaterials: {b: {eps: 3}}", {"'materials'", "lines 6 and 8"}},
       {"wavelength: 1", {"deck.yaml:6:", "'frequency'"}},
       {"format: 2\nnovelty: 1", {"newer"}}});
}

TEST(BadDeck, FallsIntoYamlsTraps) {
  expect_refusals({{"outputs: {planes: [{z:0.5}]}", {"deck.yaml:6:", "space after the colon"}},
                   {"outputs: {probes: [[- 1/2, 0, 0]]}", {"deck.yaml:6:", "not - w/2"}},
                   {"outputs: {probes: [[0, 0 -25]]}", {"needs 3 values, not 2", "comma missing in '0 -25'"}},
                   {"outputs: {probes: [[max(1, 2), 0, 0]]}", {"'max(1'", "quotes"}},
                   {"outputs: {probes: [[max(1, 2), 0]]}", {"'max(1'", "quotes"}},
                   {"pml: {cells: max(1, 2)}", {"quotes"}},
                   {"parameters:\n  width: 1,5", {"deck.yaml:7:", "point"}},
                   {"parameters: {width: 1,5}", {"deck.yaml:6:", "point"}},
                   {"outputs: {frequencies: [1, 2,5, 3]}", {"deck.yaml:6:", "'2,5'", "one number or two"}},
                   {"solver:\n\tmethod: cocg", {"deck.yaml:7:", "tab"}},
                   {"title: a: b", {"deck.yaml:6:", "quotes"}},
                   {"outputs: {probes: [[0, 0, 0]\ntitle: a\n", {"deck.yaml:6:", "missing"}},
                   {"title: caf\xE9", {"deck.yaml:6:", "UTF-8"}},
                   {"pml: *absent", {"deck.yaml:6:", "anchor"}},
                   {"pml: {<<: 3}", {"'<<'"}},
                   {"pml: !include pml.yaml", {"'!include'"}},
                   {"---\ntitle: b", {"deck.yaml:7:", "second"}},
                   {"pml:\n  cells:\ntitle: a", {"deck.yaml:7:", "no value"}}});
}

TEST(BadDeck, IsNoDeckAtAll) {
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck("# nothing\n"); }), {"deck.yaml", "empty"}));
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck("some prose"); }), {"must be a map"}));
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck(","); }), {"comma"}));
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck(std::string("\xFF\xFEu\0n\0", 6)); }), {"UTF-16"}));
  EXPECT_TRUE(mentions_all(refusal([] { read_deck("absent.yaml"); }), {"absent.yaml", "No such file"}));
  EXPECT_TRUE(mentions_all(refusal([] { read_deck(OTH_SOURCE_DIR); }), {"directory"}));
  EXPECT_TRUE(mentions_all(refusal([] { parse_deck(domain); }), {"no source"}));
}

TEST(BadDeck, HasUnphysicalValues) {
  expect_refusals({{"materials: {a: {eps: 4+0.4j}}", {"deck.yaml:6:", "gain", "exp(+jwt)", "4-0.4j"}},
                   {"materials: {a: {index: 1.5+0.1j}}", {"gain"}},
                   {"materials: {a: {debye: [{delta: -1, tau: 1 ns}]}}", {"gain", "3e+09 Hz"}},
                   {"materials: {a: {lorentz: [{delta: 1, resonance: 3 GHz, damping: 0}]}}", {"damping"}},
                   {"materials: {a: {sigma: -1}}", {"zero or positive"}},
                   {"materials: {a: {eps: 2, index: 2}}", {"beside"}},
                   {"materials: {pec: {eps: 2}}", {"built in"}},
                   {"materials:\n  a:\n  eps: 2", {"deck.yaml:7:", "Indent"}},
                   {"background: vacum", {"'vacuum'"}},
                   {"boundary: {xmin: periodic}", {"only one end"}},
                   {"pml: {cells: 2.5}", {"whole number"}},
                   {"outputs: {orders: {reference: [0, 1]}}", {"periodic"}},
                   {"sweep: adaptive", {"ports"}},
                   {"parameters: {a: b, b: 2*a}", {"a -> b -> a"}},
                   {"parameters: {length: 1, a: lenght}", {"'length'"}},
                   {"study: {a: [1, 2]}", {"'study.a'", "used nowhere"}}});
}

TEST(BadDeck, HasEmptyBodiesOrSources) {
  expect_refusals(
      {{one_body("name: a"), {"deck.yaml:7:", "box, layer"}},
       {one_body("layer: {z: [0, 1]}, wire: {points: [[0, 0, 0], [1, 0, 0]]}"), {"beside"}},
       {one_body("sphere: {center: [0, 0, 0], radius: 0}"), {"positive"}},
       {one_body("box: {from: [0, 0, 0], to: [1, 1, inf]}"), {"finite"}},
       {one_body("prism: {axis: z, range: [0, 1], polygon: [[0, 0], [1, 1], [2, 2]]}"), {"one line"}},
       {one_body("layer: {z: [0, 1]}, repeat: {count: [1, 1, 2], step: [1, 0, 0]}"), {"coincide"}},
       {"currents: [{at: [0, 0, 0], moment: [0, 0, 0]}]", {"'currents[0].moment'", "zero"}},
       {"currents: [{from: [0, 0, 0], to: [1, 1, 0], density: [0, 0, 1]}]", {"plane of the sheet"}},
       {"ports: [{from: [0, 0, 0], to: [0, 0, 0]}]", {"no length"}},
       {"ports: [{from: [0, 0, 0], to: [1, 1, 1], direction: +z}]", {"slanted line", "'direction'"}},
       {"ports: [{from: [0, 0, 0], to: [0, 0, 1], direction: -z}]", {"disagrees"}},
       {"ports: [{from: [0, 0, 0], to: [0, 0, 1], mode: 1}]", {"type: wave"}},
       {"ports: [&p {name: a, from: [0, 0, 0], to: [0, 0, 1]}, *p]", {"earlier port"}},
       {"loads: [{from: [0, 0, 0], to: [0, 0, 1]}]", {"r, l and c"}},
       {"feeds: [{axis: z, at: [0, 0, 0]}]", {"plane wave"}}});
}

TEST(BadDeck, IsOverriddenBadly) {
  const Faults faults{{"frequency=0", {"-set frequency=0:", "above zero"}},
                      {"solver.metod=bicg", {"-set solver.metod=bicg:", "'method'"}},
                      {"solver.method", {"PATH=VALUE"}},
                      {"mesh.x.lines=[1, 0]", {"rising"}},
                      {"mesh.x.cells=[1, 2]", {"each span"}},
                      {"mesh.x.lines.2=0", {"no item 2"}},
                      {"mesh.max_ratio=1.2", {"automatic"}},
                      {"frequency.points=3", {"single value"}},
                      {"parameters.lenght=3", {"used nowhere", "'length'"}}};
  for (const auto& fault : faults) {
    const auto read = [&] { deck_with("parameters: {length: 1}\npml: {cells: length}", {fault.first}); };
    EXPECT_TRUE(mentions_all(refusal(read), fault.second)) << fault.first;
  }
}

}  // namespace
}  // namespace oth::deck::test
