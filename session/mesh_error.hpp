#pragma once

#include "session/response.hpp"

namespace oth {

/// The share by which frequency may slide before readings are compared.
inline constexpr double allowed_slide = 0.005;

/// Errors fall as the square of the cell where the field is smooth, and as its first power at a bare edge.
/// With the order between these, the estimate is within a factor of two of the error in either case.
inline constexpr double estimating_order = 1.5;

struct ReadingsAt {
  double hz = 0;
  std::vector<Reading> readings;
};

struct MeshError {
  /// In units of the readings' scales. Negative if the meshes have no reading in common.
  double size = -1;
  /// Where it is largest.
  double hz = 0;
  std::size_t reading = 0;
  const char* name = "";
  bool slides = false;
};

/// Infers the error of a mesh from the response on a coarser one, as Richardson did. A shift in frequency is
/// scaled as the rest of the difference is, and neighbouring frequencies must slide together: the distance
/// between them may change by the target, as a share.
class Extrapolation {
 public:
  /// `fine` is rising. The coarse mesh has `error_ratio` times the error. Both must outlive this.
  Extrapolation(const std::vector<ReadingsAt>& fine, const Response& coarse, double error_ratio,
                double target);

  MeshError error() const;
  /// How many times smaller the error must become to meet the target.
  double excess() const;
  /// The slide between the two meshes that stands for the `allowed_slide`.
  double widest_slide() const { return allowed_slide * margin_; }

 private:
  /// A stretch of `fine`, with the coarse magnitudes at the same frequencies.
  struct Stretch {
    std::vector<const ReadingsAt*> points;
    std::vector<std::vector<double>> unslid;
  };

  /// As shares of the frequency: at the middle of a stretch, and more for each share that lies above that.
  struct Slide {
    double shift = 0;
    double tilt = 0;
  };

  MeshError error_in(const Stretch& stretch, const Slide& slide) const;
  /// Within so many times what is allowed.
  template <class Cost>
  Slide cheapest_slide(const Stretch& stretch, double reach, const Cost& cost) const;
  double widest_tilt() const { return target_ * margin_; }

  const Response& coarse_;
  /// The difference between the meshes over the error of the finer.
  double margin_;
  double target_;
  std::vector<Stretch> stretches_;
};

}  // namespace oth
