#pragma once

#include "physics/illumination.hpp"
#include "raster/elements.hpp"

namespace oth::model {

/// Why a model has no far field.
struct Obstacle {
  deck::Location where;
  std::string cause;
  std::string advice;
};

/// What goes on for ever round the model, for all frequencies. Under OpenFDTD's rules it is one medium.
struct Exterior : LayerStack {
  /// As `metal_layers` gives it.
  std::vector<std::optional<int>> metal;
  /// Round the sources, and the bodies that are not layers.
  Bounds radiators = Bounds::nowhere();
  /// Those that do not depend on the frequency.
  std::vector<Obstacle> obstacles;

  bool has_metal() const;
  bool layered() const { return !interfaces.empty() || has_metal(); }
  /// Whether a wave can get far through this end of the axis.
  bool lets_out(int end, const Mesh& mesh, const Media& media) const;
};

/// Whether a wave travels in it, and loses under 1e-4 nepers for each radian.
bool is_transparent(const Medium& medium);

/// Whether a layer of this metal reflects all but 0.2% of a field, and so counts as perfect for a far field.
bool is_mirror(const Scene& scene, const Media& media, int substance);

/// `wave` may be null. Throws DeckError if a deck under native rules asks for a far field that it has not.
Exterior survey_exterior(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                         const Elements& elements, const Illumination* wave);

/// All that there are at the frequency of `media`.
std::vector<Obstacle> far_field_obstacles(const Exterior& exterior, const deck::Description& deck,
                                          const Scene& scene, const Mesh& mesh, const Illumination* wave,
                                          const Media& media);

}  // namespace oth::model
