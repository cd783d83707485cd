#include "mesh/survey.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/conductors.hpp"
#include "text/constants.hpp"

namespace oth::model::automatic {
namespace {

Scales medium_of(const deck::Material& material, const std::vector<double>& frequencies,
                 double cells_per_wavelength) {
  Scales medium{.metal = counts_as_metal(material, frequencies.back()), .cell = HUGE_VAL};
  if (medium.metal) return medium;
  const auto consider = [&](double hz) {
    const std::complex<double> index = std::sqrt(material.permittivity(hz) * material.permeability(hz));
    const double wavelength = deck::speed_of_light / hz, decay = std::abs(index.imag());
    medium.cell = std::min(medium.cell, wavelength / std::abs(index) / cells_per_wavelength);
    medium.longest_wavelength = std::max(medium.longest_wavelength, wavelength / std::abs(index));
    medium.skin_depth = std::max(medium.skin_depth,
                                 is_opaque(index) ? wavelength / (2 * std::numbers::pi * decay) : HUGE_VAL);
  };
  // A long sweep is sampled, with both its ends.
  for (std::size_t i = 0; i < frequencies.size(); i += 1 + frequencies.size() / 64) consider(frequencies[i]);
  consider(frequencies.back());
  return medium;
}

template <class Wanted>
std::vector<Bounds> element_bounds(const deck::Description& deck, const Wanted& wanted) {
  std::vector<Bounds> bounds;
  const auto add = [&](const Vec3& from, const Vec3& to) { bounds.push_back({from, to}); };
  const auto add_gap = [&](const deck::Gap& gap) {
    if (wanted(gap)) add(gap.from, gap.to);
  };
  for (const deck::Port& port : deck.ports) add_gap(port.gap);
  for (const deck::Load& load : deck.loads) add_gap(load.gap);
  for (const deck::SheetCurrent& current : deck.sheet_currents) bounds.push_back(current.sheet);
  for (const deck::PointCurrent& current : deck.point_currents) add(current.at, current.at);
  for (const deck::Feed& feed : deck.feeds) add(feed.edge.at, feed.edge.at);
  for (const deck::EdgeLoad& load : deck.edge_loads) add(load.edge.at, load.edge.at);
  return bounds;
}

Bounds given_region(const deck::Description& deck) {
  Bounds given{{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}};
  const std::optional<Bounds>& region = deck.automatic_mesh.region;
  for (int axis = 0; axis < 3; ++axis) {
    if (!deck.mesh[axis].automatic()) {
      given.low[axis] = deck.mesh[axis].lines.front();
      given.high[axis] = deck.mesh[axis].lines.back();
    } else if (region && region->low[axis] < region->high[axis]) {
      given.low[axis] = region->low[axis];
      given.high[axis] = region->high[axis];
    }
  }
  return given;
}

}  // namespace

void include_position(Bounds& bounds, int axis, double position) {
  if (!std::isfinite(position)) return;
  bounds.low[axis] = std::min(bounds.low[axis], position);
  bounds.high[axis] = std::max(bounds.high[axis], position);
}

Survey::Survey(const deck::Description& description)
    : deck(description),
      united(united_parts(deck)),
      wires(find_thin_wires(deck, parts)),
      elements(element_bounds(deck, [](const deck::Gap& /*gap*/) { return true; })),
      elements_on_edges(
          element_bounds(deck, [&](const deck::Gap& gap) { return !gap_as_wire(gap, wires, parts); })),
      given(given_region(deck)),
      structure{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}} {
  const std::vector<double> frequencies = deck.all_frequencies();
  for (const deck::Material& material : deck.materials) {
    media.push_back(medium_of(material, frequencies, deck.automatic_mesh.cells_per_wavelength));
  }
  // The model refuses a metal background with its own words.
  if (background().metal) media[deck.background].cell = media[deck::vacuum].cell;
  const auto include = [&](const Bounds& bounds) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const double face : {bounds.low[axis], bounds.high[axis]}) {
        if (std::isfinite(face))
          include_position(structure, axis, std::clamp(face, given.low[axis], given.high[axis]));
      }
    }
  };
  // A wall goes where a thin wire's axis ends, however its end is tilted.
  for (int part = 0; part < std::ssize(parts); ++part) {
    const ThinWire* wire = wire_of(wires, part);
    include(wire != nullptr ? wire->bounds() : parts[part].solid->bounds());
  }
  for (const Bounds& element : elements) include(element);
  has_metal = std::ranges::any_of(parts, [&](const Part& part) { return media[part.material].metal; });
  size = structure.longest();
  // A stack of layers has no size of its own for the field to vary over.
  const auto is_layer = [](const Part& part) {
    const Bounds& body = part.solid->bounds();
    return std::isinf(body.size(0)) + std::isinf(body.size(1)) + std::isinf(body.size(2)) >= 2;
  };
  if (size <= 0 || (elements.empty() && std::ranges::all_of(parts, is_layer))) size = HUGE_VAL;
}

double Survey::structure_cell() const {
  return std::min(background().cell, size / deck.automatic_mesh.cells_per_wavelength);
}

}  // namespace oth::model::automatic
