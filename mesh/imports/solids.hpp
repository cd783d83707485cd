#pragma once

#include <memory>
#include <vector>

#include "mesh/solid.hpp"

namespace oth::model {

std::unique_ptr<Solid> make_polyhedron_solid(const deck::Surface& surface);

/// The voxels of one material.
struct VoxelPart {
  int material = 0;
  Outline outline;
};

/// Leaves out what is transparent. Metal comes last, so that its neighbours cut nothing from it.
std::vector<VoxelPart> voxel_parts(const deck::Voxels& voxels, const std::vector<deck::Material>& materials);

}  // namespace oth::model
