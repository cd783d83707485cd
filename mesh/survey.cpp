#include "mesh/survey.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/conductors.hpp"
#include "mesh/messages.hpp"
#include "text/constants.hpp"
#include "text/limits.hpp"

namespace oth::model::automatic {
namespace {

Medium medium_of(const deck::Material& material, const std::vector<double>& frequencies,
                 double cells_per_wavelength) {
  Medium medium{
      .metal = material.pec || material.thickness || is_good_conductor(material, frequencies.back()),
      .cell = HUGE_VAL};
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

Bounds bounds_of_shape(const deck::Shape& shape) {
  if (const auto* solid = std::get_if<deck::Polyhedron>(&shape))
    return {solid->surface->bounds.from, solid->surface->bounds.to};
  return outline_of(shape, 0).bounds;
}

Bounds with_copies(Bounds bounds, const deck::Repeat& repeat) {
  for (int axis = 0; axis < 3; ++axis) {
    const double last = (repeat.count[axis] - 1) * repeat.step[axis];
    (last < 0 ? bounds.low : bounds.high)[axis] += last;
  }
  return bounds;
}

std::vector<Bounds> element_bounds(const deck::Description& deck) {
  std::vector<Bounds> bounds;
  const auto add = [&](const Vec3& from, const Vec3& to) { bounds.push_back({from, to}); };
  for (const deck::Port& port : deck.ports) add(port.gap.from, port.gap.to);
  for (const deck::Load& load : deck.loads) add(load.gap.from, load.gap.to);
  for (const deck::SheetCurrent& current : deck.sheet_currents) add(current.sheet.from, current.sheet.to);
  for (const deck::PointCurrent& current : deck.point_currents) add(current.at, current.at);
  for (const deck::Feed& feed : deck.feeds) add(feed.edge.at, feed.edge.at);
  for (const deck::EdgeLoad& load : deck.edge_loads) add(load.edge.at, load.edge.at);
  return bounds;
}

Bounds given_region(const deck::Description& deck) {
  Bounds given{{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}};
  const std::optional<deck::Box>& region = deck.automatic_mesh.region;
  for (int axis = 0; axis < 3; ++axis) {
    if (!deck.mesh[axis].automatic()) {
      given.low[axis] = deck.mesh[axis].lines.front();
      given.high[axis] = deck.mesh[axis].lines.back();
    } else if (region && region->from[axis] < region->to[axis]) {
      given.low[axis] = region->from[axis];
      given.high[axis] = region->to[axis];
    }
  }
  return given;
}

}  // namespace

std::vector<double> shifts_along(const deck::Body& body, int axis, std::size_t listed) {
  if (listed + body.repeat.count[axis] > deck::limits::faces_per_axis) {
    deck::limits::refuse(deck::limits::faces_per_axis, "faces to be meshed along " + axis_name(axis),
                         body.where, "Give the lines of all three axes");
  }
  std::vector<double> shifts(body.repeat.count[axis]);
  for (std::size_t copy = 0; copy < shifts.size(); ++copy) shifts[copy] = copy * body.repeat.step[axis];
  return shifts;
}

void include_position(Bounds& bounds, int axis, double position) {
  if (!std::isfinite(position)) return;
  bounds.low[axis] = std::min(bounds.low[axis], position);
  bounds.high[axis] = std::max(bounds.high[axis], position);
}

Survey::Survey(const deck::Description& description)
    : deck(description),
      elements(element_bounds(deck)),
      given(given_region(deck)),
      structure{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}} {
  const std::vector<double> frequencies = deck.all_frequencies();
  for (const deck::Material& material : deck.materials) {
    media.push_back(medium_of(material, frequencies, deck.automatic_mesh.cells_per_wavelength));
  }
  // The model refuses a metal background with its own words.
  if (background().metal) media[deck.background].cell = media[deck::vacuum].cell;
  for (const deck::Body& body : deck.bodies) {
    shapes.push_back(bounds_of_shape(body.shape));
    bodies.push_back(with_copies(shapes.back(), body.repeat));
  }
  for (const std::vector<Bounds>* parts : {&bodies, &elements}) {
    for (const Bounds& part : *parts) {
      for (int axis = 0; axis < 3; ++axis) {
        for (const double face : {part.low[axis], part.high[axis]}) {
          if (std::isfinite(face))
            include_position(structure, axis, std::clamp(face, given.low[axis], given.high[axis]));
        }
      }
    }
  }
  size = std::max({structure.size(0), structure.size(1), structure.size(2)});
  // A stack of layers has no size of its own for the field to vary over.
  const auto is_layer = [](const Bounds& body) {
    return std::isinf(body.size(0)) + std::isinf(body.size(1)) + std::isinf(body.size(2)) >= 2;
  };
  if (size <= 0 || (elements.empty() && std::ranges::all_of(bodies, is_layer))) size = HUGE_VAL;
}

double Survey::structure_cell() const {
  return std::min(background().cell, size / deck.automatic_mesh.cells_per_wavelength);
}

}  // namespace oth::model::automatic
