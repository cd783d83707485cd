#include "io/report/thinning.hpp"

#include <algorithm>
#include <cmath>

namespace oth {
namespace {

using MeshLines = std::array<std::vector<double>, 3>;

int nearest_line(const std::vector<double>& lines, double position) {
  const auto above = std::lower_bound(lines.begin() + 1, lines.end() - 1, position);
  return above - lines.begin() - (position - above[-1] < *above - position ? 1 : 0);
}

std::vector<NodeExtent> on_nodes(const std::vector<Extent>& extents, const MeshLines& lines) {
  std::vector<NodeExtent> result(extents.size());
  for (std::size_t i = 0; i < extents.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      result[i][axis] = nearest_line(lines[axis], extents[i].low[axis]);
      result[i][axis + 3] = nearest_line(lines[axis], extents[i].high[axis]);
    }
  }
  return result;
}

/// Keeps, once each, those that still have `dimensions`.
void coarsen(std::vector<NodeExtent>& extents, int dimensions, int stride, const MeshLines& lines) {
  for (NodeExtent& extent : extents) {
    for (int i = 0; i < 6; ++i) {
      const int last = lines[i % 3].size() - 1;
      if (extent[i] != last) extent[i] = std::min((extent[i] + stride / 2) / stride * stride, last);
    }
  }
  std::erase_if(extents, [&](const NodeExtent& e) {
    return (e[0] < e[3]) + (e[1] < e[4]) + (e[2] < e[5]) < dimensions;
  });
  std::ranges::sort(extents);
  extents.erase(std::unique(extents.begin(), extents.end()), extents.end());
}

std::size_t count_parts(const DrawnGeometry& geometry) {
  std::size_t count = 0;
  for (const DrawnMaterial& material : geometry.materials)
    count += material.faces.size() + material.wires.size();
  return count;
}

}  // namespace

std::vector<std::size_t> spread(std::size_t count, std::size_t most) {
  std::vector<std::size_t> indices(std::min(count, most));
  for (std::size_t i = 1; i < indices.size(); ++i)
    indices[i] = std::lround(i * (count - 1.0) / (indices.size() - 1));
  return indices;
}

std::array<std::vector<std::size_t>, 2> spread_grid(std::array<std::size_t, 2> counts, std::size_t most) {
  // A short side is kept whole, and leaves the rest to the other.
  const int shorter = counts[1] < counts[0] ? 1 : 0;
  std::array<std::vector<std::size_t>, 2> kept;
  kept[shorter] = spread(counts[shorter], std::max<std::size_t>(std::sqrt(most), 2));
  kept[1 - shorter] = spread(counts[1 - shorter], std::max<std::size_t>(most / kept[shorter].size(), 2));
  return kept;
}

DrawnGeometry thin_geometry(const std::vector<MeshedMaterial>& materials, const MeshLines& lines,
                            std::size_t most) {
  DrawnGeometry exact;
  for (const MeshedMaterial& material : materials) {
    exact.materials.push_back({material.material, material.metal, on_nodes(material.faces, lines),
                               on_nodes(material.wires, lines)});
  }
  const int longest = std::max({lines[0].size(), lines[1].size(), lines[2].size()});
  DrawnGeometry drawn = exact;
  for (int stride = 2; count_parts(drawn) > most && stride < 2 * longest; stride += (stride + 1) / 2) {
    drawn = {exact.materials, stride};
    for (DrawnMaterial& material : drawn.materials) {
      coarsen(material.faces, 2, stride, lines);
      coarsen(material.wires, 1, stride, lines);
    }
  }
  std::erase_if(drawn.materials, [](const DrawnMaterial& material) {
    return material.faces.empty() && material.wires.empty();
  });
  return drawn;
}

}  // namespace oth
