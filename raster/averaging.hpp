#pragma once

#include <span>

#include "raster/films.hpp"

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

/// Finds what fills a box that surfaces cut. Boxes are measured exactly, films by rays, and the rest by
/// points. Metal counts for nothing, so the edges beside it have the dielectric that is really there.
class Averager {
 public:
  Averager(const deck::Description& deck, const Scene& scene, const Mesh& mesh);

  /// `pieces` lie on the substance `base`, the last on top. `component` is the field's direction.
  Mixture average(const std::array<Stretch, 3>& box, int component, int base,
                  std::span<const Piece* const> pieces);

 private:
  using Tally = FilmGauge::Share;

  /// By axis: the areas of the interfaces' shadows, and their sums with the step in ln |eps| and its size.
  struct Shadows {
    Vec3 areas{}, steps{}, sizes{};

    /// Whether the steps cancel, as those into and out of a film do.
    bool cancel() const;
  };

  void divide_finely(int axis, const Stretch& stretch, std::span<const Piece* const> pieces, int steps);
  void divide_by_cells(int axis, const Stretch& stretch);
  void sample(int base, std::span<const Piece* const> pieces);
  void count();
  void drop_metal();
  Shadows shadows(const std::array<Stretch, 3>& box) const;
  std::array<std::int8_t, 3> oblique_normal(const Shadows& found, std::span<const Piece* const> pieces) const;
  bool is_curved_across(int axis, std::span<const Piece* const> pieces) const;
  bool may_hold_film(int base, std::span<const Piece* const> pieces) const;
  std::optional<Mixture> average_film(const std::array<Stretch, 3>& box, const std::array<bool, 3>& curved,
                                      int component, int base, std::span<const Piece* const> pieces,
                                      const Shadows& found);
  Mixture rounded(int unit);
  void reach_from(int axis, double position);
  void mark_stations(const std::array<Stretch, 3>& box, int component, int base,
                     std::span<const Piece* const> pieces, Mixture& mixture);

  const deck::Description& deck_;
  const Scene& scene_;
  const Mesh& mesh_;
  double tolerance_;
  bool smoothing_;
  /// By substance, in the middle of the band: the medium, and ln |eps|.
  std::vector<Medium> media_;
  std::vector<double> levels_;
  /// By substance: whether its permittivity is positive and the same along all axes.
  std::vector<bool> plain_;
  FilmGauge films_;
  std::array<std::vector<double>, 3> positions_;
  std::array<std::vector<double>, 3> weights_;
  std::vector<double> breaks_;
  std::vector<double> row_;
  std::vector<int> samples_;
  std::vector<Tally> tallies_;
};

}  // namespace oth::model
