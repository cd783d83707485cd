#pragma once

#include <functional>

#include "physics/meshed_view.hpp"
#include "results/results.hpp"

namespace oth {

struct PortModeSweep {
  /// One for each of the deck's, with only its modes, warnings and faults.
  std::vector<FrequencyResults> frequencies;
  /// Of each port, at a few of those.
  std::vector<ModePicture> pictures;
};

/// The modes of the wave ports, as a solve of the field would have them. It needs no device, and the model
/// need not be rasterised: only a few planes at each port are. `between_solves` is called on any thread, and
/// may throw. Throws DeckError if there is no wave port, or a port lacks its mode.
PortModeSweep solve_port_modes(const Model& model, const std::function<void()>& between_solves = [] {});

}  // namespace oth
