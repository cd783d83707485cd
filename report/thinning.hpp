#pragma once

#include <array>
#include <vector>

#include "physics/meshed_view.hpp"

// What keeps the page small when the model is large.
namespace oth {

/// At most `most` indices below `count`, evenly spread, with the first and the last if there is room.
std::vector<std::size_t> spread(std::size_t count, std::size_t most);

/// The same along both sides of a grid, so that about `most` of its points are kept at most.
std::array<std::vector<std::size_t>, 2> spread_grid(std::array<std::size_t, 2> counts, std::size_t most);

/// Six numbers for each point that is kept, each as the signed root of its share of a scale in 9999ths: four
/// digits that span 160 dB. The scale comes first.
std::pair<double, std::vector<int>> signed_roots(
    const std::vector<std::array<std::complex<double>, 3>>& field, const std::vector<std::size_t>& kept);

/// The lowest and the highest corner, as indices of mesh lines.
using NodeExtent = std::array<int, 6>;

struct DrawnMaterial {
  int material = 0;
  bool metal = false;
  std::vector<NodeExtent> faces;
  std::vector<NodeExtent> wires;
};

struct DrawnGeometry {
  std::vector<DrawnMaterial> materials;
  /// Corners lie on every `stride`-th mesh line. At 1 the drawing is exact.
  int stride = 1;
};

/// Moves corners to ever fewer mesh lines until at most `most` faces and wires are left. A closed surface
/// stays closed, and a thin body becomes a sheet.
DrawnGeometry thin_geometry(const std::vector<MeshedMaterial>& materials,
                            const std::array<std::vector<double>, 3>& lines, std::size_t most);

/// Likewise for faces of the mesh. Each that is left comes with the number of the one that it stands for.
std::vector<std::pair<NodeExtent, std::size_t>> thin_faces(const std::vector<Extent>& faces,
                                                           const std::array<std::vector<double>, 3>& lines,
                                                           std::size_t most);

}  // namespace oth
