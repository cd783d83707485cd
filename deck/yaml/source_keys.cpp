// The keys ports, loads, plane_wave, beam, currents, feeds and edge_loads.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_set>

#include "deck/yaml/table.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

constexpr std::string_view not_a_rectangle = "must be a rectangle, flat along exactly one axis";

std::vector<int> extended_axes(const Bounds& box) {
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.low[axis] != box.high[axis]) axes.push_back(axis);
  }
  return axes;
}

/// Reading leaves the ends as they were given, for `settle_gap`.
void gap_keys(Keys& keys, Gap& gap, std::string_view help) {
  if (keys.writing() && gap.slanted) {
    std::tie(gap.from, gap.to) = std::tuple_cat(*gap.slanted);
  } else if (keys.writing() && gap.direction.sign < 0) {
    std::swap(gap.from[gap.direction.axis], gap.to[gap.direction.axis]);
  }
  keys.required("from", gap.from, form::point);
  keys.required("to", gap.to, form::point);
  keys.written_if(!gap.slanted).optional("direction", gap.direction, form::direction, help);
}

void settle_gap(const Keys& keys, Gap& gap, bool wave) {
  const Bounds box = box_between(gap.from, gap.to);
  const std::vector<int> axes = extended_axes(box);
  const bool in_plane = std::ranges::count(axes, gap.direction.axis) > 0;
  if (wave) {
    keys.refuse(!keys.has("direction"), "lacks the key 'direction'");
    keys.refuse(axes.size() != 2, not_a_rectangle);
    keys.refuse_key(in_plane, "direction", "must be normal to a wave port, and point into the device");
  } else if (axes.size() == 1) {
    const Direction along{axes[0], gap.from[axes[0]] < gap.to[axes[0]] ? 1 : -1};
    keys.refuse_key(gap.direction != along, "direction", "disagrees with the line from 'from' to 'to'");
    gap.direction = along;
  } else if (!axes.empty() && !keys.has("direction")) {
    const int axis = std::ranges::max(axes, {}, [&](int a) { return std::abs(gap.to[a] - gap.from[a]); });
    gap.direction = {axis, gap.from[axis] < gap.to[axis] ? 1 : -1};
    gap.slanted = {gap.from, gap.to};
  } else {
    keys.refuse(axes.empty(), "has no length: 'from' and 'to' are the same point");
    keys.refuse(axes.size() == 3, "must be a line, or a rectangle that is parallel to the axes",
                "For a slanted line, leave out 'direction'");
    keys.refuse_key(!in_plane, "direction", "must lie in the plane of the rectangle");
  }
  gap = {box.low, box.high, gap.direction, gap.slanted};
}

void check_bend(const Keys& keys, const Gap& gap, const WavePort& wave) {
  keys.refuse(wave.bend_axis == gap.direction.axis, "bends round its own direction",
              "Set 'bend_axis' to the normal of the plane in which the guide turns");
  const int radial = 3 - wave.bend_axis - gap.direction.axis;
  keys.refuse_key(2 * std::abs(*wave.bend_radius) <= gap.to[radial] - gap.from[radial], "bend_radius",
                  "must exceed half the width of the rectangle, or that would hold the centre of the bend");
}

void port_keys(Keys& keys, Port& port) {
  static constexpr std::string_view types[] = {"lumped", "wave"};
  if (keys.reading()) port.name = "port " + std::to_string(keys.deck().ports.size());
  keys.optional("name", port.name, form::name);
  gap_keys(keys, port.gap, "Of a lumped rectangle's field, or into the device from a wave port.");
  bool is_wave = port.wave.has_value();
  WavePort wave = port.wave.value_or(WavePort{});
  keys.written_if(is_wave).optional("type", is_wave, form::choice<bool>(types));
  const auto of_wave = [&]() -> Keys& {
    return keys.only_if(is_wave, "applies only to wave ports", "Add type: wave");
  };
  of_wave().optional("mode", wave.mode, form::Integer{1, limits::modes}, "From 1.");
  of_wave().optional("deembed", wave.deembed, form::length);
  of_wave().optional("target_index", wave.target_index, form::positive(),
                     "Takes the mode nearest to this effective index.");
  of_wave().optional("bend_radius", wave.bend_radius, form::length,
                     "At the rectangle's centre. Negative if the bend's centre has the higher coordinate.");
  keys.only_if(wave.bend_radius.has_value(), "applies only beside 'bend_radius'")
      .optional("bend_axis", wave.bend_axis, form::axis, "The normal of the bend's plane (z).");
  keys.written_if(!is_wave || wave.renormalize)
      .optional("impedance", port.impedance, form::positive(dimension::resistance), "In ohms (50).");
  if (!keys.reading()) return;
  settle_gap(keys, port.gap, is_wave);
  if (wave.bend_radius) check_bend(keys, port.gap, wave);
  wave.renormalize = keys.has("impedance");
  if (is_wave) port.wave = wave;
}

void load_keys(Keys& keys, Load& load) {
  static constexpr std::string_view circuits[] = {"series", "parallel"};
  if (keys.reading()) load.name = "load " + std::to_string(keys.deck().loads.size());
  keys.optional("name", load.name, form::name);
  gap_keys(keys, load.gap, "Of a rectangle's field.");
  const bool series = !keys.has("circuit") || keys.given()["circuit"].choice(circuits) == 0;
  const auto element = [](bool may_be_zero, const Dimension& unit) {
    return may_be_zero ? form::non_negative(unit) : form::positive(unit);
  };
  keys.optional("r", load.r, element(series, dimension::resistance));
  keys.optional("l", load.l, element(series, dimension::inductance));
  keys.optional("c", load.c, element(!series, dimension::capacitance));
  keys.optional("circuit", load.circuit, form::choice<Load::Circuit>(circuits));
  if (keys.reading()) settle_gap(keys, load.gap, false);
  keys.refuse(!load.r && !load.l && !load.c, "needs at least one of r, l and c");
}

void arrival_keys(Keys& keys, Angles& from) {
  keys.required("theta", from.theta, form::angle);
  keys.optional("phi", from.phi, form::angle);
}

template <class Wave>
void wave_keys(Keys& keys, Wave& wave) {
  static constexpr std::string_view polarizations[] = {"theta", "phi", "rhcp", "lhcp"};
  Angles from{wave.theta, wave.phi};
  keys.required("from", from, arrival_keys, "The direction that it comes from.");
  keys.optional("polarization", wave.polarization, form::choice<PlaneWave::Polarization>(polarizations));
  wave.theta = from.theta;
  wave.phi = from.phi;
}

void beam_keys(Keys& keys, Beam& beam) {
  keys.required("focus", beam.focus, form::point, "As if the medium that it arrives in went on.");
  keys.required("waist", beam.waist, form::positive(dimension::length), "The radius at 1/e of the field.");
  wave_keys(keys, beam);
}

/// A point has only `place.low`.
struct AnyCurrent {
  bool is_point = false;
  Bounds place;
  Phasor3 strength{};
  Location where;
};

void current_keys(Keys& keys, AnyCurrent& current) {
  if (keys.reading()) current.is_point = keys.has("at") || keys.has("moment");
  const auto of_kind = [&](bool point) -> Keys& {
    return keys.only_if(current.is_point == point,
                        "applies to a sheet of current, and 'at' or 'moment' makes this a point");
  };
  of_kind(true).required("at", current.place.low, form::point);
  of_kind(true).required("moment", current.strength, form::array(form::Complex{dimension::current_moment}),
                         "In A m.");
  of_kind(false).required("from", current.place.low, form::point);
  of_kind(false).required("to", current.place.high, form::point);
  of_kind(false).required("density", current.strength, form::array(form::Complex{dimension::sheet_current}),
                          "In A/m.");
  if (!keys.reading()) return;
  keys.refuse_key(current.strength == Phasor3{}, current.is_point ? "moment" : "density",
                  "is zero, so the current drives nothing");
  if (current.is_point)
    return keys.deck().point_currents.push_back({current.place.low, current.strength, current.where});
  const Bounds sheet = box_between(current.place.low, current.place.high);
  const std::vector<int> axes = extended_axes(sheet);
  keys.refuse(axes.size() != 2, not_a_rectangle);
  keys.refuse_key(current.strength[3 - axes[0] - axes[1]] != 0.0, "density",
                  "must lie in the plane of the sheet");
  keys.deck().sheet_currents.push_back({sheet, current.strength, current.where});
}

void feed_keys(Keys& keys, Feed& feed) {
  edge_keys(keys, feed.edge);
  keys.optional("voltage", feed.voltage, form::real(dimension::voltage));
  keys.optional("phase", feed.phase, form::angle);
  keys.optional("delay", feed.delay, form::real(dimension::time));
  keys.optional("impedance", feed.impedance, form::positive(dimension::resistance));
}

void edge_load_keys(Keys& keys, EdgeLoad& load) {
  static constexpr std::string_view kinds[] = {"r", "l", "c"};
  static constexpr Dimension units[] = {dimension::resistance, dimension::inductance, dimension::capacitance};
  const int kind = keys.one_of(kinds, static_cast<int>(load.kind));
  load.kind = static_cast<EdgeLoad::Kind>(kind);
  edge_keys(keys, load.edge);
  for (int i = 0; i < 3; ++i)
    keys.written_if(i == kind).optional(kinds[i], load.value, form::positive(units[i]));
}

}  // namespace

void edge_keys(Keys& keys, EdgeSite& edge) {
  keys.required("axis", edge.axis, form::axis);
  keys.required("at", edge.at, form::point);
}

void source_keys(Keys& keys, Description& deck) {
  if (const auto ports = keys.optional("ports", deck.ports, form::list(port_keys))) {
    std::unordered_set<std::string_view> names;
    for (const Port& port : deck.ports) {
      if (!names.insert(port.name).second)
        ports->items()[names.size()].fail("has the name " + in_quotes(port.name) + " of an earlier port");
    }
  }
  keys.optional("loads", deck.loads, form::list(load_keys));
  keys.optional("plane_wave", deck.plane_wave, wave_keys<PlaneWave>);
  keys.optional("beam", deck.beam, beam_keys, "A Gaussian beam of 1 W.");
  std::vector<AnyCurrent> currents;
  currents.reserve(deck.point_currents.size() + deck.sheet_currents.size());
  for (const PointCurrent& point : deck.point_currents) currents.push_back({true, {point.at}, point.moment});
  for (const SheetCurrent& sheet : deck.sheet_currents)
    currents.push_back({false, sheet.sheet, sheet.density});
  keys.optional("currents", currents, form::list(current_keys));
  keys.optional("feeds", deck.feeds, form::list(feed_keys), "OpenTHFD's forced voltages.");
  keys.written_if(!deck.feeds.empty())
      .optional("feed_resistance", deck.feed_resistance, form::non_negative(dimension::resistance));
  keys.refuse_key(deck.feeds.empty() && deck.feed_resistance > 0, "feed_resistance",
                  "applies to 'feeds', and there are none");
  keys.optional("edge_loads", deck.edge_loads, form::list(edge_load_keys));
}

}  // namespace oth::deck::yaml
