#pragma once

#include "metal/lattice.hpp"

namespace oth::model::metal {

/// The thickness that a flat sheet stands for is inserted into space, so a layer of the medium lies round the
/// sheet as thick as it is. This stretches the sites of its plane that are not metal to hold that layer,
/// out to the sheet's `collar`. It comes before the rims, whose own field has the layer in it.
void weigh_collars(Lattice& lattice);

}  // namespace oth::model::metal
