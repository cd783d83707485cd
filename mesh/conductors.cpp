#include "mesh/conductors.hpp"

#include <algorithm>
#include <cmath>

#include "text/constants.hpp"

namespace oth::model {
namespace {

/// In S/m. Tissue and sea water lie below it, and stay volumes in which a field can be read.
constexpr double least_conductivity = 100;
/// Of the conduction current to the displacement current.
constexpr double least_loss_tangent = 100;

constexpr double least_metal_conductivity = 5e6;

/// In skin depths. Beyond it the surface impedance is within 0.5% of that of a half space.
constexpr double opaque_skin_depths = 6;
/// A volume with fewer cells across it has too much of its current at its edges.
constexpr double fewest_cells_across_volume = 6;

/// In thicknesses of a sheet. What the layer round it would add from further away is about 1 / (pi times
/// this) of a line's capacitance, over the logarithm of its height in widths, and less over a near ground.
constexpr double widest_collar = 16;
/// In wavelengths. A collar mends a static field, and a wider one would scatter.
constexpr double largest_collar = 0.02;

/// With the frequencies of the outputs.
deck::Interval band_of(const deck::Description& deck) {
  const std::vector<double>& extra =
      deck.outputs.frequencies.empty() ? deck.frequencies : deck.outputs.frequencies;
  const auto [lowest, highest] =
      std::minmax({deck.frequencies.front(), deck.frequencies.back(), extra.front(), extra.back()});
  return {lowest, highest};
}

}  // namespace

double opaque_thickness(const deck::Material& law, const deck::Description& deck) {
  return law.pec ? 0 : opaque_skin_depths * skin_depth(law, band_of(deck)[0]);
}

double collar_of(const deck::Material& law, const deck::Description& deck) {
  return std::min(widest_collar * law.thickness.value_or(0),
                  largest_collar * deck::speed_of_light / deck.frequencies.back());
}

double skin_depth(const deck::Material& law, double hz) {
  return std::sqrt(2 /
                   (deck::angular_frequency(hz) * deck::mu0 * std::abs(law.permeability(hz)) * law.sigma));
}

bool is_good_conductor(const deck::Material& law, double hz) {
  return law.sigma >= least_conductivity &&
         law.sigma > least_loss_tangent * deck::angular_frequency(hz) * deck::eps0 * std::abs(law.eps);
}

double conductor_thickness(const deck::Description& deck, const Part& part, bool plated, const Mesh& mesh,
                           Messages& messages) {
  const deck::Body& body = deck.bodies[part.body];
  const deck::Material& law = deck.materials[part.material];
  if (law.pec || (law.sigma < least_conductivity && !law.thickness)) return 0;
  const double highest = band_of(deck)[1];
  const bool good = is_good_conductor(law, highest);
  if (!good && !law.thickness) return 0;
  if (const auto line = part.solid->centre_line(); line && line->wire && !part.solid->fills_bounds()) {
    messages.warn(
        "wires", body.where,
        "body " + quoted_name(body.name) + " is a wire, which has no radius and so no loss. Use a cylinder");
    return HUGE_VAL;
  }

  const auto unless_opaque = [&](double thickness) {
    return thickness < opaque_thickness(law, deck) ? thickness : HUGE_VAL;
  };
  if (part.solid->is_sheet()) {
    if (!law.thickness && law.sigma < least_metal_conductivity) {
      messages.warn("sheets", body.where,
                    "body " + quoted_name(body.name) +
                        " is a sheet, and is taken as many skin depths thick. For a resistive film, give "
                        "its material a 'thickness'");
    }
    return unless_opaque(law.thickness.value_or(HUGE_VAL));
  }
  const Bounds& bounds = part.solid->bounds();
  const std::optional<geometry::Plate> plate = part.solid->plate();
  double thinnest = plate ? plate->thickness() : HUGE_VAL;
  double finest_cells = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    const double size = bounds.size(axis);
    if (part.solid->has_flat_ends(axis) && size < mesh.width_at(axis, bounds.centre()[axis]) / 2)
      return size > 0 ? unless_opaque(size) : HUGE_VAL;
    double widest = 0;
    const int last = mesh.cell_at(axis, bounds.high[axis] - mesh.tolerance());
    for (int cell = mesh.cell_at(axis, bounds.low[axis] + mesh.tolerance()); cell <= last; ++cell) {
      widest = std::max(widest, mesh.width(axis, cell));
    }
    thinnest = std::min(thinnest, size);
    finest_cells = std::min(finest_cells, widest);
  }
  const bool resolved =
      finest_cells < skin_depth(law, highest) / 2 &&
      finest_cells * (law.sigma < least_metal_conductivity ? 1 : fewest_cells_across_volume) <= thinnest;
  return !good || (resolved && !plated) ? 0 : unless_opaque(thinnest);
}

}  // namespace oth::model
