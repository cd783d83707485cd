// The keys pairs and drives, which name ports.
#include <algorithm>

#include "deck/yaml/table.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

/// In root watts. Beyond these, squares of the field would overflow or vanish.
constexpr double least_weight = 1e-9;
constexpr double largest_weight = 1e9;

int port_named(const Description& deck, const std::string& name, const Entry& entry) {
  const auto port = std::ranges::find(deck.ports, name, &Port::name);
  if (port != deck.ports.end()) return static_cast<int>(port - deck.ports.begin());
  std::vector<std::string_view> names;
  names.reserve(deck.ports.size());
  for (const Port& other : deck.ports) names.emplace_back(other.name);
  entry.fail("names " + in_quotes(name) + ", which is no port",
             names.empty() ? "Add ports" : suggest(name, names));
}

std::string port_by_name(const Value& value, int& index) {
  std::string name = value.writing() ? value.pass.deck.ports[index].name : "";
  std::string text = form::name(value, name);
  if (value.reading()) index = port_named(value.pass.deck, name, *value.entry);
  return text;
}

void check_pair(const Entry& entry, const Description& deck, const PortPair& pair) {
  const Port& positive = deck.ports[pair.ports[0]];
  const Port& negative = deck.ports[pair.ports[1]];
  for (const int port : pair.ports) {
    std::ptrdiff_t uses = 0;
    for (const PortPair& any : deck.pairs) uses += std::ranges::count(any.ports, port);
    if (uses > 1) entry.fail("uses the port " + in_quotes(deck.ports[port].name) + " a second time");
  }
  if (positive.wave && negative.wave && positive.gap == negative.gap) {
    entry.fail("joins two modes of one rectangle, which are no single lines",
               "The odd and the even mode of two lines are their differential and common mode already");
  }
  const auto reference = [](const Port& port) {
    return port.wave && !port.wave->renormalize ? 0 : port.impedance;
  };
  if (reference(positive) != reference(negative))
    entry.fail("joins ports of different reference impedances", "Give both the same 'impedance'");
}

std::string port_pair(const Value& value, PortPair& pair) {
  std::string text = value.as(form::array(port_by_name), pair.ports);
  if (value.reading()) check_pair(*value.entry, value.pass.deck, pair);
  return text;
}

std::string weights_by_port(const Value& value, std::vector<std::complex<double>>& weights) {
  Description& deck = value.pass.deck;
  const Value inner{value.pass};
  if (std::complex<double> any; value.describing())
    return R"({"type": "object", "additionalProperties": )" + inner.as(form::Complex{}, any) + "}";
  if (value.writing()) {
    std::string text;
    for (std::size_t port = 0; port < weights.size(); ++port) {
      if (weights[port] != 0.0)
        append_item(
            text, form::name(inner, deck.ports[port].name) + ": " + inner.as(form::Complex{}, weights[port]));
    }
    return "{" + text + "}";
  }
  weights.resize(deck.ports.size());
  double strongest = 0;
  for (const Entry& entry : value.entry->members()) {
    const int port = port_named(deck, entry.key(), entry);
    weights[port] = entry.complex();
    strongest = std::max(strongest, std::abs(weights[port]));
  }
  if (strongest == 0) value.entry->fail("drives no port", "Give a wave in root watts, as in {feed: 1}");
  if (strongest < least_weight || strongest > largest_weight)
    value.entry->fail("needs its largest wave between 1e-9 and 1e9 root watts");
  return {};
}

void drive_keys(Keys& keys, Drive& drive) {
  if (keys.reading()) drive.name = "drive " + std::to_string(keys.deck().drives.size());
  keys.optional("name", drive.name, form::name);
  keys.required("weights", drive.weights, weights_by_port, "By port: the incident wave, in root watts.");
}

}  // namespace

void port_group_keys(Keys& keys, Description& deck) {
  keys.optional("pairs", deck.pairs, form::list(port_pair), "The positive and the negative port of each.");
  keys.optional("drives", deck.drives, form::list(drive_keys), "Each drives several ports at once.");
}

}  // namespace oth::deck::yaml
