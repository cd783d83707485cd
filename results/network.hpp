#pragma once

#include "blas/dense.hpp"
#include "deck/description.hpp"
#include "results/results.hpp"

namespace oth::analysis {

/// By port and solve, at the reference planes. A wave of 1 carries half a watt.
struct PortWaves {
  HostMatrix in;
  HostMatrix out;
};

/// From the terminals of the ports' solves, by solve and port. They are linear in those.
PortWaves port_waves(const deck::Description& deck, const std::vector<PortMode>& modes,
                     std::vector<std::vector<Terminal>> terminals);

}  // namespace oth::analysis
