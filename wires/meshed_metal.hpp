#pragma once

#include <span>
#include <vector>

#include "raster/raster.hpp"
#include "wires/lattice.hpp"
#include "wires/network.hpp"

// How the wires meet the metal that is on the mesh. These calls are collective, and give every rank all.
namespace oth::model::wires {

/// Beyond a periodic end they are those of the images. Edges that the grid lacks count as fixed.
std::vector<MaterialId> ids_of(const Raster& raster, const Mesh& mesh, std::span<const Edge> edges);

/// For each segment: the walls and metal faces that are near enough to reflect what the mesh gets wrong.
std::vector<Mirrors> find_mirrors(const Raster& raster, const Mesh& mesh, std::span<const Segment> segments);

/// The moments on edges, in A m, that take 1 A from a point to metal.
using Lead = std::vector<std::pair<Edge, double>>;

/// A point on drawn metal puts its charge on the corners of a cell, which need not all be metal.
std::vector<Lead> find_leads(const deck::Description& deck, const Scene& scene, const Raster& raster,
                             const Mesh& mesh, std::span<const Vec3> points);

}  // namespace oth::model::wires
