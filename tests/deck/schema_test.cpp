// The JSON Schema and the reader must agree on keys, on which are required, and on the words of each choice.
#include <nlohmann/json.hpp>
#include <set>

#include "deck/yaml/tree.hpp"
#include "tests/deck/support.hpp"
#include "text/text.hpp"

namespace oth::deck::test {
namespace {

using Json = nlohmann::json;
using Words = std::set<std::string>;

/// This and the other decks hold every map and every choice between them.
const std::string ported_deck = R"(units: mm
rules: native
frequency: {from: 1e9, to: 2e9, points: 2}
sweep: {adaptive: 1e-3}
mesh: {x: {lines: [0, 1]}, region: {from: [0, 0, 0], to: [1, 1, 1]}}
boundary: {x: periodic, y: periodic}
pml: {cells: 8}
materials:
  a: {debye: [{delta: 1, tau: 1}], drude: [{plasma: 1, damping: 1}], lorentz: [{delta: 1, resonance: 1, damping: 1}],
      dispersion: {a: 1, b: 1, c: 1}, table: {rows: [[1, 1, 0], [999, 1, 0]]}}
geometry:
  - {material: a, box: &box {from: [0, 0, 0], to: [1, 1, 0]}, repeat: {count: [1, 1, 1], step: [0, 0, 0]}}
  - {material: a, layer: {z: [0, 1]}}
  - {material: a, wire: {points: [[0, 0, 0], [1, 0, 0]]}}
  - {material: a, sphere: {center: [0, 0, 0], radius: 1}}
  - {material: a, cylinder: {<<: *box, radius: 1}}
  - {material: a, prism: {axis: z, range: [0, 1], polygon: [[0, 0], [1, 0], [0, 1]]}}
  - {material: a, frustum: {section: ellipse, axis: z, range: [0, 1], center: [0, 0], widths: [[1, 1], [1, 1]]}}
ports: [{<<: *box, type: lumped, direction: +x}]
loads: [{<<: *box, direction: +x, r: 1, circuit: series}]
plane_wave: {from: {theta: 0, phi: 0}, polarization: phi}
currents: [{at: [0, 0, 0], moment: [1, 0, 0]}]
edge_loads: [{axis: z, at: [0, 0, 0], r: 1}]
solver: {method: auto, preconditioner: auto}
outputs:
  far_field: {theta: 0}
  cuts: [{plane: x}]
  far_direction: {theta: 0, phi: 0}
  lines: [{axis: x, at: [0, 0], component: E}]
  planes: [{z: 0}]
  orders: {reference: [0, 1]}
  points: [{axis: z, at: [0, 0, 0]}]
)";
const std::string other_decks[] = {
    "frequency: 1\nsweep: direct\nfeeds: [{axis: z, at: [0, 0, 0]}]",
    "frequency: 1\ngeometry: [{material: pec, stl: {file: absent.stl}}]",
    "frequency: 1\ngeometry: [{voxels: {file: absent.h5, dataset: a, from: [0, 0, 0], to: [1, 1, 1]}}]"};

class SchemaWalk {
 public:
  void check(const std::string& deck) {
    deck_ = deck;
    yaml::Tree tree;
    walk(*tree.parse(deck, "deck.yaml"), schema_, "");
  }

  /// The maps and choices of the schema that no deck has reached.
  std::string unvisited() const { return unvisited(schema_); }

 private:
  std::string unvisited(const Json& part) const {
    std::string missed;
    const bool checkable = part.is_object() && (part.contains("properties") || part.contains("enum"));
    if (checkable && !visited_.contains(&part)) missed = part.dump();
    if (part.is_structured()) {
      for (const Json& inner : part) missed += unvisited(inner);
    }
    return missed;
  }

  /// Follows references, and picks the alternative of the node's kind.
  const Json& resolved(const Json* start, const yaml::Node& node) const {
    const Json& part = *start;
    if (part.contains("$ref")) {
      return resolved(&schema_.at(Json::json_pointer(part["$ref"].get<std::string>().substr(1))), node);
    }
    if (!part.contains("anyOf")) return part;
    for (const Json& option : part["anyOf"]) {
      const Json& candidate = resolved(&option, node);
      if (candidate.contains("properties") == (node.kind == yaml::Node::Kind::map) &&
          candidate.contains("items") == (node.kind == yaml::Node::Kind::list)) {
        return candidate;
      }
    }
    return part;
  }

  std::string answer_to(const std::string& assignment) const {
    return refusal([&] { parse_deck(deck_, "deck.yaml", {assignment}); });
  }

  /// The reader lists all the valid words when none is near the one given.
  Words offered_for(const std::string& assignment) const {
    std::string list = answer_to(assignment);
    list.erase(0, list.rfind(':') + 1).pop_back();
    std::erase(list, ',');
    const std::vector<std::string_view> words = split_words(list);
    return {words.begin(), words.end()};
  }

  void check_keys(const yaml::Node& node, const Json& part, const std::string& prefix) const {
    Words keys;
    for (const auto& property : part["properties"].items()) keys.insert(property.key());
    EXPECT_EQ(offered_for(prefix + "qqqqqqqqqqqq=1"), keys) << prefix;
    const Words required = part.value("required", Words());
    for (const std::string& key : required) {
      EXPECT_TRUE(mentions_all(answer_to(prefix + key + "=null"), {"lacks the key '" + key}));
    }
    // These are required only beside certain other keys.
    const Words conditional{"material", "direction", "at", "moment"};
    for (const yaml::Node::Child& child : node.children) {
      if (required.contains(child.key) || conditional.contains(child.key)) continue;
      EXPECT_FALSE(mentions_all(answer_to(prefix + child.key + "=null"), {"lacks the key"}))
          << prefix << child.key;
    }
  }

  void walk(const yaml::Node& node, const Json& unresolved, const std::string& path) {
    const Json& part = resolved(&unresolved, node);
    const std::string prefix = path.empty() ? "" : path + ".";
    visited_.insert(&part);
    if (part.contains("enum")) {
      EXPECT_EQ(offered_for(path + "=qqqqqqqqqqqq"), part["enum"].get<Words>()) << path;
    }
    if (part.contains("properties")) check_keys(node, part, prefix);
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const yaml::Node::Child& child = node.children[i];
      if (node.kind == yaml::Node::Kind::list) {
        walk(*child.node, part.at("items"), prefix + std::to_string(i));
      } else {
        walk(*child.node,
             part.contains("properties") ? part["properties"].at(child.key) : part.at("additionalProperties"),
             prefix + child.key);
      }
    }
  }

  const Json schema_ = Json::parse(std::ifstream(OTH_SOURCE_DIR "/deck/deck.schema.json"));
  std::string deck_;
  std::set<const Json*> visited_;
};

TEST(Schema, AgreesWithTheReader) {
  ASSERT_EQ(refusal([] { parse_deck(ported_deck); }), "(accepted)");
  SchemaWalk walk;
  walk.check(ported_deck);
  for (const std::string& deck : other_decks) walk.check(deck);
  EXPECT_EQ(walk.unvisited(), "");
}

}  // namespace
}  // namespace oth::deck::test
