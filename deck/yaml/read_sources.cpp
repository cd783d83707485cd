// The keys ports, loads, plane_wave, currents, feeds and edge_loads.
#include <algorithm>
#include <unordered_set>

#include "deck/yaml/names.hpp"
#include "deck/yaml/read.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

std::vector<int> extended_axes(const Box& box) {
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.from[axis] != box.to[axis]) axes.push_back(axis);
  }
  return axes;
}

Gap read_gap(const Entry& entry, const Map& keys) {
  const Box box = read_corners(keys);
  const std::vector<int> axes = extended_axes(box);
  if (axes.empty()) entry.fail("has no length: 'from' and 'to' are the same point");
  if (axes.size() == 3) entry.fail("must be a line or a rectangle, parallel to the axes");
  const auto given = keys.find("direction");
  if (axes.size() == 1) {
    const int axis = axes[0];
    const Direction along{axis, keys["from"].point()[axis] < keys["to"].point()[axis] ? 1 : -1};
    if (given && given->direction() != along) given->fail("disagrees with the line from 'from' to 'to'");
    return {box.from, box.to, along};
  }
  if (!given)
    entry.fail("is a rectangle, and lacks the key 'direction'", "Give that of its field, such as +z");
  const Direction direction = given->direction();
  if (std::ranges::count(axes, direction.axis) == 0) given->fail("must lie in the plane of the rectangle");
  return {box.from, box.to, direction};
}

std::string name_or_number(const Map& keys, const std::string& kind, std::size_t earlier) {
  const auto name = keys.find("name");
  return name ? name->name() : kind + " " + std::to_string(earlier + 1);
}

Gap read_aperture(const Entry& entry, const Map& keys) {
  const Box box = read_corners(keys);
  const Direction direction = keys["direction"].direction();
  const std::vector<int> axes = extended_axes(box);
  if (axes.size() != 2) entry.fail("must be a rectangle, flat along exactly one axis");
  if (std::ranges::count(axes, direction.axis) > 0)
    keys["direction"].fail("must be normal to a wave port, and point into the device");
  return {box.from, box.to, direction};
}

Port read_port(const Entry& entry, std::size_t earlier) {
  static constexpr std::string_view types[] = {"lumped", "wave"};
  const Map keys =
      entry.map({"name", "type", "from", "to", "direction", "impedance", "mode", "target_index", "deembed"});
  Port port{.name = name_or_number(keys, "port", earlier), .where = entry.where()};
  const auto impedance = keys.find("impedance"), mode = keys.find("mode"), deembed = keys.find("deembed");
  if (impedance) port.impedance = impedance->positive(dimension::resistance);
  if (const auto type = keys.find("type"); type && type->choice(types) == 1) {
    port.gap = read_aperture(entry, keys);
    port.wave = WavePort{mode ? static_cast<int>(mode->integer(1, limits::modes)) : 1,
                         deembed ? deembed->length() : 0, impedance.has_value()};
    if (const auto index = keys.find("target_index")) port.wave->target_index = index->positive();
    return port;
  }
  for (const char* key : {"mode", "target_index", "deembed"}) {
    if (const auto given = keys.find(key)) given->fail("applies only to wave ports", "Add type: wave");
  }
  port.gap = read_gap(entry, keys);
  return port;
}

Load read_load(const Entry& entry, std::size_t earlier) {
  const Map keys = entry.map({"name", "from", "to", "direction", "r", "l", "c", "circuit"});
  Load load{
      .name = name_or_number(keys, "load", earlier), .gap = read_gap(entry, keys), .where = entry.where()};
  if (const auto circuit = keys.find("circuit"))
    load.circuit = circuit->choice<Load::Circuit>(names::circuits);
  const bool series = load.circuit == Load::Circuit::series;
  const auto element = [&](std::string_view key, const Dimension& unit,
                           bool may_be_zero) -> std::optional<double> {
    const auto value = keys.find(key);
    if (!value) return std::nullopt;
    return may_be_zero ? value->non_negative(unit) : value->positive(unit);
  };
  load.r = element("r", dimension::resistance, series);
  load.l = element("l", dimension::inductance, series);
  load.c = element("c", dimension::capacitance, !series);
  if (!load.r && !load.l && !load.c) entry.fail("needs at least one of r, l and c");
  return load;
}

PlaneWave read_plane_wave(const Entry& entry) {
  const Map keys = entry.map({"from", "polarization"});
  const Map from = keys["from"].map({"theta", "phi"});
  PlaneWave wave{.theta = from["theta"].real(dimension::angle), .where = entry.where()};
  if (const auto phi = from.find("phi")) wave.phi = phi->real(dimension::angle);
  if (const auto polarization = keys.find("polarization")) {
    wave.polarization = polarization->choice<PlaneWave::Polarization>(names::polarizations);
  }
  return wave;
}

Phasor3 read_amplitudes(const Entry& entry, const Dimension& unit) {
  const std::vector<Entry> parts = entry.items(3);
  const Phasor3 amplitudes{parts[0].complex(unit), parts[1].complex(unit), parts[2].complex(unit)};
  if (amplitudes == Phasor3{}) entry.fail("is zero, so the current drives nothing");
  return amplitudes;
}

void read_current(const Entry& entry, Description& deck) {
  const Map any = entry.map({"at", "moment", "from", "to", "density"});
  if (any.find("at") || any.find("moment")) {
    const Map keys = entry.map({"at", "moment"});
    deck.point_currents.push_back(
        {keys["at"].point(), read_amplitudes(keys["moment"], dimension::current_moment), entry.where()});
    return;
  }
  const SheetCurrent current{read_corners(any), read_amplitudes(any["density"], dimension::sheet_current),
                             entry.where()};
  const std::vector<int> axes = extended_axes(current.sheet);
  if (axes.size() != 2) entry.fail("must be a rectangle, flat along exactly one axis");
  if (current.density[3 - axes[0] - axes[1]] != 0.0)
    any["density"].fail("must lie in the plane of the sheet");
  deck.sheet_currents.push_back(current);
}

Feed read_feed(const Entry& entry) {
  const Map keys = entry.map({"axis", "at", "voltage", "phase", "delay", "impedance"});
  Feed feed{.edge = read_edge(keys), .where = entry.where()};
  if (const auto voltage = keys.find("voltage")) feed.voltage = voltage->real(dimension::voltage);
  if (const auto phase = keys.find("phase")) feed.phase = phase->real(dimension::angle);
  if (const auto delay = keys.find("delay")) feed.delay = delay->real(dimension::time);
  if (const auto impedance = keys.find("impedance"))
    feed.impedance = impedance->positive(dimension::resistance);
  return feed;
}

EdgeLoad read_edge_load(const Entry& entry) {
  static constexpr Dimension units[] = {dimension::resistance, dimension::inductance, dimension::capacitance};
  const Map keys = entry.map({"axis", "at", "r", "l", "c"});
  const Entry value = keys.one_of(names::edge_load_kinds);
  const auto kind = std::ranges::find(names::edge_load_kinds, value.key()) - names::edge_load_kinds;
  return {read_edge(keys), static_cast<EdgeLoad::Kind>(kind), value.positive(units[kind]), entry.where()};
}

}  // namespace

void read_sources(const Map& top, Description& deck) {
  std::unordered_set<std::string> port_names;
  for (const Entry& entry : top.items("ports")) {
    deck.ports.push_back(read_port(entry, deck.ports.size()));
    const std::string& name = deck.ports.back().name;
    if (!port_names.insert(name).second)
      entry.fail("has the name " + in_quotes(name) + " of an earlier port");
  }
  for (const Entry& entry : top.items("loads")) deck.loads.push_back(read_load(entry, deck.loads.size()));
  if (const auto wave = top.find("plane_wave")) deck.plane_wave = read_plane_wave(*wave);
  for (const Entry& entry : top.items("currents")) read_current(entry, deck);
  for (const Entry& entry : top.items("feeds")) deck.feeds.push_back(read_feed(entry));
  if (const auto resistance = top.find("feed_resistance")) {
    deck.feed_resistance = resistance->non_negative(dimension::resistance);
    if (deck.feeds.empty() && deck.feed_resistance > 0)
      resistance->fail("applies to 'feeds', and there are none");
  }
  for (const Entry& entry : top.items("edge_loads")) deck.edge_loads.push_back(read_edge_load(entry));
}

}  // namespace oth::deck::yaml
