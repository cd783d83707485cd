#pragma once

#include "guides/warp.hpp"
#include "raster/elements.hpp"

// What a wave port's `bend_radius` asks of the model.
namespace oth::model {

/// In the axes of the port's section. Throws DeckError if a side along the radius lies in a plane of symmetry
/// or in the end of a period, which a bend cannot have.
Bend bend_of(const deck::Port& asked, const Mesh& mesh, const WavePort& port);

/// For a solve of the field, in which the guide must be drawn as the port says. Throws DeckError if it leaves
/// the arc in front of the port, or if it may come back from behind it.
void require_arc(const deck::Port& asked, const Scene& scene, const Mesh& mesh, const WavePort& port,
                 const Messages& messages);

}  // namespace oth::model
