#pragma once

#include <vector>

#include "operators/materials.hpp"

namespace oth {

/// The medium of one plane of sites. Each array holds the value for the x and y components, then that for z.
struct Layer {
  std::array<Complex, 2> permittivity{1, 1};
  std::array<Complex, 2> inverse_permeability{1, 1};
  /// Whether these edges are fixed all over the plane.
  std::array<bool, 2> closed{};

  static OTH_HD int part_of(int component) { return component / 2; }
};

/// A medium that varies along z alone: one Layer for each site.
using Layers = std::vector<Layer>;

/// Collective. The layers that the model has along its sides, where bodies are the exception.
Layers find_layers(const System& system);

/// The same with `loss` taken from the imaginary part of every permittivity.
Layers with_loss(Layers layers, double loss);
/// The same with every permittivity multiplied by `factor`.
Layers scaled_permittivity(Layers layers, Complex factor);

}  // namespace oth
