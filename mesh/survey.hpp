#pragma once

#include <vector>

#include "mesh/thin_wires.hpp"

namespace oth::model::automatic {

/// What a material asks of the mesh over the deck's band.
struct Scales {
  /// PEC or a good conductor, whose inside needs no cells.
  bool metal = false;
  /// The cell that gives `cells_per_wavelength` at the shortest wavelength in it.
  double cell = 0;
  /// The deepest that a field gets into it, if it decays faster than it turns; else infinite.
  double skin_depth = 0;
  double longest_wavelength = 0;
};

/// The sizes of a model, from which the region and the cells follow.
struct Survey {
  explicit Survey(const deck::Description& description);
  Survey(const Survey&) = delete;

  const deck::Description& deck;
  /// By material.
  std::vector<Scales> media;
  Parts united;
  const std::vector<Part>& parts = united.list;
  /// Those of the parts that ask for no lines.
  std::vector<ThinWire> wires;
  /// Ports, loads, currents and feeds, and those of them that are no piece of a thin wire.
  std::vector<Bounds> elements;
  std::vector<Bounds> elements_on_edges;
  /// What the deck fixes of the region, by explicit lines or `region`; infinite elsewhere.
  Bounds given;
  /// Round the finite faces of bodies and elements inside `given`. An axis that has none has low > high.
  Bounds structure;
  /// The longest side of `structure`, or infinity if it is a point, nothing, or layers alone.
  double size = 0;
  bool has_metal = false;

  const Scales& background() const { return media[deck.background]; }
  /// Between the structure's faces: it resolves the wavelength, and a model far smaller than one.
  double structure_cell() const;
};

/// Extends one axis of the bounds to a position, if that is finite.
void include_position(Bounds& bounds, int axis, double position);

}  // namespace oth::model::automatic
