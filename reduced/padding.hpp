#pragma once

#include "operators/dissection.hpp"
#include "operators/layers.hpp"

namespace oth {

/// The cells of a structure, and beyond each side at most `cells` more that stand in for all the rest.
struct Padding {
  /// The first nodes, and those one past the last.
  Box nodes;
  Point3 cells;
};

/// A small grid on which the layers answer the structure's currents nearly as they do on the true one.
struct PaddedGrid {
  PaddedGrid(const System& system, const Layers& background, const Padding& padding);

  Grid grid;
  Layers layers;
  /// A site of the true grid less its place in this one.
  Point3 shift{};
};

/// That grid's shape, which needs no fit.
GridShape padded_shape(const System& system, const Layers& layers, const Padding& padding);

}  // namespace oth
