#pragma once

#include <algorithm>
#include <vector>

#include "raster/piece.hpp"

namespace oth::model {

/// The stretch of an axis that each site of a row stands for. It may be a point. Both ends rise.
struct Stretches {
  std::vector<double> low;
  std::vector<double> high;

  int size() const { return static_cast<int>(low.size()); }
  Stretches part(int first, int end) const {
    return {{low.begin() + first, low.begin() + end}, {high.begin() + first, high.begin() + end}};
  }
  /// The sites from the first up to, not including, the second touch this interval.
  std::array<int, 2> touching(double from, double to) const {
    return {static_cast<int>(std::ranges::lower_bound(high, from) - high.begin()),
            static_cast<int>(std::ranges::upper_bound(low, to) - low.begin())};
  }
};

/// Points, without the PML.
Stretches node_points(const Mesh& mesh, int axis);
Stretches centre_points(const Mesh& mesh, int axis);

/// A lattice of boxes or points, taken one plane at a time. `order` lists the axes from fastest to slowest.
struct Canvas {
  std::array<const Stretches*, 3> along;
  Point3 order;

  int size(int rank) const { return along[order[rank]]->size(); }

  Bounds box(const Box& sites) const {
    Bounds box;
    for (int rank = 0; rank < 3; ++rank) {
      box.low[order[rank]] = along[order[rank]]->low[sites.low[rank]];
      box.high[order[rank]] = along[order[rank]]->high[sites.high[rank] - 1];
    }
    return box;
  }

  /// By rank, as all sites of a canvas are.
  Box touching(const Bounds& bounds) const {
    Box sites;
    for (int rank = 0; rank < 3; ++rank) {
      const int axis = order[rank];
      const auto [first, end] = along[axis]->touching(bounds.low[axis], bounds.high[axis]);
      sites.low[rank] = first;
      sites.high[rank] = end;
    }
    return sites;
  }

  /// Calls `found(sites, cover)` for blocks that lie inside the piece and for single sites that its surface
  /// cuts, until it returns false. Halving keeps the work near the surface.
  template <class Found>
  bool search(const Piece& piece, const Box& sites, const Found& found) const {
    if (sites.empty()) return true;
    const Cover cover = piece.cover(box(sites));
    if (cover == Cover::outside) return true;
    if (cover == Cover::inside || sites.sites() == 1) return found(sites, cover);
    int longest = 2;
    for (int rank = 1; rank >= 0; --rank) longest = sites.size(rank) > sites.size(longest) ? rank : longest;
    Box first = sites;
    Box second = sites;
    first.high[longest] = second.low[longest] = sites.low[longest] + sites.size(longest) / 2;
    return search(piece, first, found) && search(piece, second, found);
  }

  template <class Found>
  void search_plane(const Piece& piece, int plane, const Found& found) const {
    Box sites = touching(piece.bounds);
    if (plane < sites.low[2] || plane >= sites.high[2]) return;
    sites.low[2] = plane;
    sites.high[2] = plane + 1;
    search(piece, sites, found);
  }
};

/// For each plane of a row, the pieces that touch it, in order.
std::vector<std::vector<int>> pieces_by_plane(const std::vector<Piece>& pieces, int axis,
                                              const Stretches& planes);

inline constexpr int no_piece = -1;

/// Gives each point of a plane the last of the `listed` pieces that holds it, or `no_piece`.
void paint_points(const Canvas& canvas, int plane, const std::vector<Piece>& pieces,
                  const std::vector<int>& listed, std::vector<int>& painted);

/// Whether any point of the canvas lies in the piece.
bool covers_a_point(const Canvas& canvas, const Piece& piece);

}  // namespace oth::model
