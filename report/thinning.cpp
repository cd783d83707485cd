#include "report/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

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

/// Moves its corners to every `stride`-th line. Returns the dimensions that it still has.
int snap(NodeExtent& extent, int stride, const MeshLines& lines) {
  for (int i = 0; i < 6; ++i) {
    const int last = lines[i % 3].size() - 1;
    if (extent[i] != last) extent[i] = std::min((extent[i] + stride / 2) / stride * stride, last);
  }
  return (extent[0] < extent[3]) + (extent[1] < extent[4]) + (extent[2] < extent[5]);
}

/// Keeps, once each, those that still have `dimensions`.
void coarsen(std::vector<NodeExtent>& extents, int dimensions, int stride, const MeshLines& lines) {
  std::vector<NodeExtent> kept;
  for (NodeExtent& extent : extents) {
    if (snap(extent, stride, lines) >= dimensions) kept.push_back(extent);
  }
  extents = std::move(kept);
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

std::vector<std::pair<NodeExtent, std::size_t>> thin_faces(const std::vector<Extent>& faces,
                                                           const MeshLines& lines, std::size_t most) {
  const std::vector<NodeExtent> exact = on_nodes(faces, lines);
  for (int stride = 1;; stride += (stride + 1) / 2) {
    std::vector<std::pair<NodeExtent, std::size_t>> kept;
    for (std::size_t n = 0; n < exact.size(); ++n) {
      if (NodeExtent face = exact[n]; snap(face, stride, lines) == 2) kept.emplace_back(face, n);
    }
    std::ranges::sort(kept);
    kept.erase(std::unique(kept.begin(), kept.end(),
                           [](const auto& a, const auto& b) { return a.first == b.first; }),
               kept.end());
    if (kept.size() <= std::max<std::size_t>(most, 6)) return kept;
  }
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

std::pair<double, std::vector<int>> signed_roots(
    const std::vector<std::array<std::complex<double>, 3>>& field, const std::vector<std::size_t>& kept) {
  std::vector<double> parts;
  parts.reserve(6 * kept.size());
  for (const std::size_t node : kept) {
    for (const std::complex<double>& value : field[node])
      parts.insert(parts.end(), {value.real(), value.imag()});
  }
  double scale = std::numeric_limits<double>::min();
  for (const double part : parts) scale = std::max(scale, std::abs(part));
  std::vector<int> roots(parts.size());
  std::ranges::transform(parts, roots.begin(), [&](double part) {
    return std::isfinite(part)
               ? static_cast<int>(std::copysign(9999 * std::sqrt(std::abs(part) / scale) + 0.5, part))
               : 0;
  });
  return {scale, std::move(roots)};
}

}  // namespace oth
