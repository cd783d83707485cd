#include "deck/validate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "deck/conventions.hpp"
#include "text/constants.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck {
namespace {

void check_cell_counts(const Description& deck) {
  std::int64_t total = 1;
  for (const MeshAxis& axis : deck.mesh) {
    const std::int64_t count = std::accumulate(axis.cells.begin(), axis.cells.end(), std::int64_t{0});
    limits::check(count, limits::cells_per_axis, "cells along one axis", axis.where);
    total *= count;
  }
  limits::check(total, limits::cells, "cells", deck.mesh[2].where);
}

void check_body_count(const Description& deck) {
  Bulk total{0, 0};
  for (const Body& body : deck.bodies) {
    auto copies = static_cast<double>(body.placement.repeat.copies());
    for (const Group& group : body.groups) copies *= static_cast<double>(group.placement.repeat.copies());
    const auto [shapes, corners] = bulk_of(body.shape);
    total = {total.shapes + copies * shapes, total.corners + copies * corners};
    total.check(body.where);
  }
}

void check_rules(const Description& deck) {
  if (conventions(deck).imports_shapes) return;
  for (const Body& body : deck.bodies) {
    if (!body.files().empty()) {
      throw DeckError(body.where, "OpenFDTD's rules do not cover imported shapes", "Write rules: native");
    }
  }
}

void check_table_covers(const Material& material, const std::vector<double>& frequencies) {
  const double shortest = speed_of_light / frequencies.back(), longest = speed_of_light / frequencies.front();
  const double first = material.table.front().wavelength, last = material.table.back().wavelength;
  if (shortest >= first * (1 - 1e-9) && longest <= last * (1 + 1e-9)) return;
  throw DeckError(material.where,
                  "the table of " + in_quotes(material.name) + " covers wavelengths from " +
                      rounded_text(first) + " to " + rounded_text(last) + " m, and the deck needs " +
                      rounded_text(shortest) + " to " + rounded_text(longest) + " m",
                  "Check the table's units, or narrow the band");
}

void check_material_at(const Material& material, double hz, int axis) {
  const auto refuse = [&](const std::string& fault, const std::string& remedy) {
    throw DeckError(
        material.where,
        "the material " + in_quotes(material.name) + " has " + fault + " at " + rounded_text(hz) + " Hz",
        remedy);
  };
  const std::complex<double> eps = material.permittivity(hz, axis), mu = material.permeability(hz);
  if (!std::isfinite(std::abs(eps) + std::abs(mu))) refuse("no finite value", "Give its poles some damping");
  if (eps == 0.0 || mu == 0.0)
    refuse(eps == 0.0 ? "zero permittivity" : "zero permeability", "Give it some loss");
  if (eps.imag() > 1e-9 * std::abs(eps)) {
    refuse("gain", "The time factor is exp(+jwt), so its terms must add up to a negative imaginary part");
  }
}

void check_anisotropy(const Description& deck, const Material& material) {
  const std::string subject = "the material " + in_quotes(material.name) + " is anisotropic";
  if (!conventions(deck).averages_dielectrics)
    throw DeckError(material.where, subject + ", which OpenFDTD's rules do not cover", "Set 'rules: native'");
  if (&material == &deck.materials[deck.background])
    throw DeckError(material.where, subject + ", so it cannot be the background",
                    "Draw it as a body or a layer");
}

void check_materials(const Description& deck) {
  const std::vector<double> frequencies = deck.all_frequencies();
  for (const Material& material : deck.materials) {
    if (material.eps_by_axis) check_anisotropy(deck, material);
    if (!material.table.empty()) check_table_covers(material, frequencies);
    const bool has_poles =
        material.dispersion || material.debye.size() + material.drude.size() + material.lorentz.size() > 0;
    for (const double hz : std::span(frequencies).first(has_poles ? frequencies.size() : 1)) {
      for (int axis = 0; axis < (material.eps_by_axis ? 3 : 1); ++axis) check_material_at(material, hz, axis);
    }
  }
}

void check_sources(const Description& deck) {
  if (!deck.has_source() && !deck.eigenmodes) {
    throw DeckError(deck.where, "the deck has no source",
                    "Add ports, a plane_wave, a beam or currents, or ask for eigenmodes");
  }
  if (deck.beam && (deck.plane_wave || !deck.feeds.empty()))
    throw DeckError(deck.beam->where, "a beam cannot be solved beside a plane wave or feeds");
  if (deck.feeds.empty()) return;
  if (!deck.ports.empty() || deck.plane_wave || !deck.point_currents.empty() || !deck.sheet_currents.empty())
    throw DeckError(deck.feeds[0].where, "feeds cannot be driven beside a plane wave, ports or currents");
  if (std::ranges::all_of(deck.feeds, [](const Feed& feed) { return feed.voltage == 0; })) {
    throw DeckError(deck.feeds[0].where, "every feed has zero voltage, so nothing is driven");
  }
}

void check_eigenmodes(const Description& deck) {
  const Location& where = deck.eigenmodes->where;
  if (deck.plane_wave || deck.beam)
    throw DeckError(where, "eigenmodes cannot be found beside a plane wave or a beam", "Remove that");
  if (std::ranges::any_of(deck.boundary,
                          [](const auto& ends) { return std::ranges::count(ends, Boundary::mur) > 0; })) {
    throw DeckError(where, "eigenmodes cannot be told from the echoes of a Mur boundary", "Use PML");
  }
  for (const Material& material : deck.materials) {
    if (!material.table.empty()) check_table_covers(material, {deck.eigenmodes->near});
  }
  const Outputs& given = deck.outputs;
  const Outputs of_modes{.probes = given.probes,
                         .lines = given.lines,
                         .planes = given.planes,
                         .volume = given.volume,
                         .geometry_only = given.geometry_only};
  if (!deck.has_source() && given != of_modes) {
    throw DeckError(where, "the outputs of eigenmodes are probes, lines, planes and the volume",
                    "Remove the others, or add a source for them");
  }
}

void check_outputs(const Description& deck) {
  const Outputs& outputs = deck.outputs;
  if (const auto& grid = outputs.far_field) {
    limits::check(grid->theta.size() * grid->phi.size(), limits::far_field_directions, "far-field directions",
                  grid->where);
  }
  if (deck.beam && outputs.wants_far_field() && deck.ports.empty() && deck.point_currents.empty() &&
      deck.sheet_currents.empty()) {
    throw DeckError(deck.beam->where, "a beam has no far field, and there is no other source",
                    "Use planes or probes, or a plane_wave");
  }
  if (outputs.orders && !(deck.periodic(0) && deck.periodic(1) && deck.plane_wave)) {
    throw DeckError(outputs.orders->where, "diffraction orders need a plane wave, and periodic x and y");
  }
}

}  // namespace

void validate(const Description& deck) {
  check_cell_counts(deck);
  check_body_count(deck);
  check_rules(deck);
  check_materials(deck);
  check_sources(deck);
  if (deck.eigenmodes) check_eigenmodes(deck);
  check_outputs(deck);
}

}  // namespace oth::deck
