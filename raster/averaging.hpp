#pragma once

#include <span>

#include "raster/mixture.hpp"

namespace oth::model {

/// What an edge or a face stands for along one axis: a cell, or the two half cells round a node.
struct Stretch {
  double low = 0;
  double middle = 0;
  double high = 0;
  bool node = false;
};

/// The stretch of site `i`. In the PML it is a sliver inside the boundary, so that bodies go on through it.
Stretch stretch_at(const Mesh& mesh, int axis, int i, bool node, bool smoothing);

/// Finds what fills a box that surfaces cut. Boxes are measured exactly, and other shapes by sampling.
/// Metal counts for nothing, so the edges beside it have the dielectric that is really there.
class Averager {
 public:
  Averager(const deck::Description& deck, const Scene& scene, const Mesh& mesh);

  /// `pieces` lie on the substance `base`, the last on top. `component` is the field's direction.
  Mixture average(const std::array<Stretch, 3>& box, int component, int base,
                  std::span<const Piece* const> pieces);

 private:
  struct Tally {
    int substance = 0;
    double volume = 0;
  };

  /// By axis: the areas of the interfaces' shadows, and their sums with the step in ln |eps| and its size.
  struct Shadows {
    Vec3 areas{}, steps{}, sizes{};
  };

  void divide_finely(int axis, const Stretch& stretch, std::span<const Piece* const> pieces, int steps);
  void divide_by_cells(int axis, const Stretch& stretch);
  void sample(int base, std::span<const Piece* const> pieces);
  void count();
  Shadows shadows(const std::array<Stretch, 3>& box) const;
  std::array<std::int8_t, 3> oblique_normal(const Shadows& found, std::span<const Piece* const> pieces) const;
  Mixture rounded(int unit);
  void mark_stations(const std::array<Stretch, 3>& box, int component, int base,
                     std::span<const Piece* const> pieces, Mixture& mixture);

  const deck::Description& deck_;
  const Scene& scene_;
  double tolerance_;
  bool smoothing_;
  /// By substance, in the middle of the band: the medium, and ln |eps|.
  std::vector<Medium> media_;
  std::vector<double> levels_;
  std::array<std::vector<double>, 3> positions_;
  std::array<std::vector<double>, 3> weights_;
  std::vector<double> breaks_;
  std::vector<double> row_;
  std::vector<int> samples_;
  std::vector<Tally> tallies_;
};

}  // namespace oth::model
