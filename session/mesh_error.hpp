#pragma once

#include "session/response.hpp"

namespace oth {

/// The share by which frequency may slide before readings are compared.
inline constexpr double allowed_slide = 0.005;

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
/// scaled as the rest of the difference is, and neighbouring frequencies must slide together.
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

  MeshError error_in(const Stretch& stretch, double slide) const;

  const Response& coarse_;
  /// The difference between the meshes over the error of the finer.
  double margin_;
  double target_;
  std::vector<Stretch> stretches_;
};

}  // namespace oth
