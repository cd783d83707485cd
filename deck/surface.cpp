#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "deck/imports.hpp"
#include "geometry/cavities.hpp"
#include "text/text.hpp"

namespace oth::deck {
namespace {

using VertexPair = std::array<int, 2>;

/// Corners of open edges that are nearer than this are one, and shells touch.
double crack_width(const Surface& surface) {
  const auto& [from, to] = surface.bounds;
  return 1e-6 * std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
}

Surface with_equal_corners_joined(const std::vector<Vec3>& corners) {
  std::vector<std::pair<Vec3, int>> sorted;
  sorted.reserve(corners.size());
  for (const Vec3& corner : corners) sorted.emplace_back(corner, sorted.size());
  std::sort(sorted.begin(), sorted.end());
  Surface surface{.triangles = std::vector<std::array<int, 3>>(corners.size() / 3),
                  .bounds = {corners[0], corners[0]}};
  for (const auto& [point, corner] : sorted) {
    if (surface.vertices.empty() || surface.vertices.back() != point) surface.vertices.push_back(point);
    surface.triangles[corner / 3][corner % 3] = static_cast<int>(surface.vertices.size()) - 1;
    surface.bounds = surface.bounds.joined({point, point});
  }
  return surface;
}

/// Drops collapsed facets, sets `oriented`, and returns the edges that an odd number of facets meet in.
std::vector<VertexPair> open_edges(Surface& surface) {
  std::erase_if(surface.triangles,
                [](const auto& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  // The lower vertex, the higher, and in the last bit the direction.
  std::vector<std::uint64_t> edges;
  edges.reserve(3 * surface.triangles.size());
  for (const auto& triangle : surface.triangles) {
    for (int side = 0; side < 3; ++side) {
      const std::uint64_t a = triangle[side], b = triangle[(side + 1) % 3];
      edges.push_back(std::min(a, b) << 32 | std::max(a, b) << 1 | (a > b));
    }
  }
  std::sort(edges.begin(), edges.end());
  std::vector<VertexPair> open;
  surface.oriented = true;
  for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
    int balance = 0;
    for (; end < edges.size() && edges[end] >> 1 == edges[first] >> 1; ++end)
      balance += edges[end] & 1 ? 1 : -1;
    if (balance != 0) surface.oriented = false;
    if (balance % 2 != 0)
      open.push_back(
          {static_cast<int>(edges[first] >> 32), static_cast<int>(edges[first] >> 1 & 0x7FFFFFFF)});
  }
  return open;
}

/// Exporters that compute a corner anew for each facet leave cracks as wide as their rounding.
void close_cracks(Surface& surface, const std::vector<VertexPair>& open) {
  const Vec3 from = surface.bounds.low;
  const double width = crack_width(surface);
  std::vector<int> replacement(surface.vertices.size());
  std::iota(replacement.begin(), replacement.end(), 0);
  std::map<std::array<int, 3>, int> kept;
  const auto join = [&](int vertex) {
    std::array<int, 3> cell{};
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = static_cast<int>((surface.vertices[vertex][axis] - from[axis]) / width);
    for (int near = 0; near < 27; ++near) {
      const auto found =
          kept.find({cell[0] + near % 3 - 1, cell[1] + near / 3 % 3 - 1, cell[2] + near / 9 - 1});
      if (found != kept.end()) return found->second;
    }
    return kept[cell] = vertex;
  };
  std::vector<bool> done(surface.vertices.size());
  for (const VertexPair& edge : open) {
    for (const int vertex : edge) {
      if (!done[vertex]) replacement[vertex] = join(vertex);
      done[vertex] = true;
    }
  }
  for (auto& triangle : surface.triangles) {
    for (int& vertex : triangle) vertex = replacement[vertex];
  }
}

std::string point_text(const Vec3& point) {
  return "(" + rounded_text(point[0]) + ", " + rounded_text(point[1]) + ", " + rounded_text(point[2]) + ")";
}

}  // namespace

Surface closed_surface(const std::vector<Vec3>& corners, const Location& where) {
  Surface surface = with_equal_corners_joined(corners);
  for (int axis = 0; axis < 3; ++axis) {
    if (surface.bounds.high[axis] - surface.bounds.low[axis] > 1e-100) continue;
    throw DeckError(where, "the surface is flat, and encloses no volume", "Draw a sheet as a box or a prism");
  }
  std::vector<VertexPair> open = open_edges(surface);
  if (!open.empty()) {
    close_cracks(surface, open);
    open = open_edges(surface);
  }
  if (!open.empty()) {
    throw DeckError(where,
                    "the surface is not closed: it has " + std::to_string(open.size()) +
                        " open edges, one from " + point_text(surface.vertices[open[0][0]]) + " to " +
                        point_text(surface.vertices[open[0][1]]),
                    "Export the model as a solid, or repair its holes");
  }
  if (surface.triangles.empty()) throw DeckError(where, "every facet has collapsed to a line or a point");
  if (!surface.oriented) return surface;
  if (const std::optional<Vec3> corner = turn_cavities_inwards(surface, crack_width(surface))) {
    throw DeckError(where,
                    "the shell through " + point_text(*corner) +
                        " meets another, and both lie inside a third that turns as they do, so each may be a "
                        "cavity or a solid",
                    "Unite the parts before the export, or give each its own file");
  }
  return surface;
}

}  // namespace oth::deck
