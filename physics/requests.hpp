#pragma once

#include "raster/scene.hpp"

// What a deck needs for the outputs that not every model has.
namespace oth::model {

class Guide;

/// The time that the slowest wave takes to cross the ports, the walls and the bodies, as far as those end.
double transit_seconds(const deck::Description& deck, const Scene& scene, const Mesh& mesh);

/// In Hz: the widest step of the sweep, that from zero to its first frequency included.
double widest_step(const std::vector<double>& frequencies);

/// By substance: whether it has a density, and is no metal.
std::vector<bool> tissues(const deck::Description& deck, const Scene& scene);

/// These throw DeckError for a TDR, SAR or surface currents that cannot be had.
void check_requests(const deck::Description& deck, const Scene& scene, const Mesh& mesh);
void check_requests(const deck::Description& deck, const Guide& guide);

}  // namespace oth::model
