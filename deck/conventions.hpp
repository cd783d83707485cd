#pragma once

#include "deck/description.hpp"

namespace oth::deck {

/// What a deck's `rules` decide, apart from how bodies are put on the grid, which is the job of a
/// model::Rasteriser. The defaults are ours.
struct Conventions {
  /// Whether what makes a result doubtful is refused. Otherwise the deck runs as far as it would in OpenFDTD,
  /// with a warning or a fault.
  bool strict = true;
  /// Whether `units` may have been forgotten. OpenFDTD's lengths are always in metres.
  bool has_units = true;
  bool imports_shapes = true;
  bool averages_dielectrics = true;

  /// Cells by which the PML's profile is moved outwards.
  double pml_offset = 0;
  /// Whether the PML is moved and fitted to each frequency, guide and diffraction order.
  bool adapts_pml = true;
  /// Whether a PML or a Mur face sees the loss of the medium before it.
  bool boundaries_see_loss = true;

  /// Whether layers go on for ever, and so belong to the incident wave and the far field.
  bool endless_layers = true;
  /// The theta component of a theta-polarised plane wave.
  double theta_sign = 1;
  /// Whether a plane wave has zero phase at the centre of the mesh, and not at the origin.
  bool phase_from_centre = false;
  bool wave_lights_pml = true;
  /// Whether the wave that falls on a periodic cell has the grid's own dispersion.
  bool wave_on_grid = true;

  /// Whether a field at a node is the plain mean of the cells round it, with the plane wave added there.
  bool plain_node_means = false;
  /// Whether the far field comes from the cell centres of the mesh's own faces.
  bool far_field_from_boundary = false;
  /// Whether a periodic cell has a far field and cross sections.
  bool periodic_cell_radiates = false;
};

inline constexpr Conventions native_conventions{};
inline constexpr Conventions openfdtd_conventions{.strict = false,
                                                  .has_units = false,
                                                  .imports_shapes = false,
                                                  .averages_dielectrics = false,
                                                  .pml_offset = 0.5,
                                                  .adapts_pml = false,
                                                  .boundaries_see_loss = false,
                                                  .endless_layers = false,
                                                  .theta_sign = -1,
                                                  .phase_from_centre = true,
                                                  .wave_lights_pml = false,
                                                  .wave_on_grid = false,
                                                  .plain_node_means = true,
                                                  .far_field_from_boundary = true,
                                                  .periodic_cell_radiates = true};

inline const Conventions& conventions(const Description& deck) {
  return deck.rules == Rules::native ? native_conventions : openfdtd_conventions;
}

}  // namespace oth::deck
