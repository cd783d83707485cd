#pragma once

#include "blas/dense.hpp"
#include "deck/description.hpp"
#include "results/results.hpp"

namespace oth {

class Model;

/// Joins the solves of one frequency, given in the order of `Model::source_names`.
FrequencyResults combine(const Model& model, double hz, std::vector<SolveResults> solves);

}  // namespace oth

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
