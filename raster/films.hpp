#pragma once

#include <span>

#include "raster/mixture.hpp"

namespace oth::model {

/// Measures a box that a slanted or curved film crosses. Points would miss the film, so it casts rays.
class FilmGauge {
 public:
  /// A box, and by axis the places at which it is sampled and the lengths that they stand for.
  struct Samples {
    Bounds box;
    /// The axes along which a surface varies and the box has a length.
    std::array<bool, 3> curved{};
    const std::array<std::vector<double>, 3>& positions;
    const std::array<std::vector<double>, 3>& weights;
  };

  struct Share {
    int substance = 0;
    double volume = 0;
  };

  struct Contents {
    /// They add up to 1.
    std::vector<Share> shares;
    /// By rows: the integral of n n^T over the interfaces that the rays meet, for each unit of volume.
    std::array<double, 9> normals{};
  };

  /// `media` are by substance.
  FilmGauge(const Scene& scene, const std::vector<Medium>& media, double tolerance)
      : scene_(scene), media_(media), tolerance_(tolerance) {}

  /// Whether an edge of the box passes through two interfaces that are about parallel. `pieces` lie on the
  /// substance `base`, the last on top.
  bool finds_film(const Samples& samples, int base, std::span<const Piece* const> pieces);
  Contents measure(const Samples& samples, int base, std::span<const Piece* const> pieces);

 private:
  /// Where a ray runs in one piece.
  struct Chord {
    geometry::Interval range;
    std::array<Vec3, 2> normals;
    int substance;
  };

  /// Where it runs in one substance. The normal is that of the interface before it, or zero if it has none.
  struct Layer {
    double length;
    int substance;
    Vec3 normal;
  };

  void add_chords(const Piece& piece, int axis, Bounds ray);
  /// Fills `layers_`, for the ray through a point across the whole box.
  void trace(const Bounds& box, int axis, const Vec3& through, int base,
             std::span<const Piece* const> pieces);

  const Scene& scene_;
  const std::vector<Medium>& media_;
  double tolerance_;
  std::vector<Chord> chords_;
  std::vector<double> stops_;
  std::vector<Layer> layers_;
};

}  // namespace oth::model
