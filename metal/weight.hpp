#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "metal/part.hpp"

namespace oth::model::metal {

/// What one surface of metal does to an edge or a face.
struct Surface {
  /// Out of the metal. Zero if there is none.
  Vec3 normal{};
  /// The share of the edge's length or the face's area that it takes. Negative if it gives some.
  double taken = 0;
  /// Of a face: how fast that share falls as the surface recedes, in 1/m. By Wheeler's rule it is the factor
  /// on the surface impedance.
  double skin = 0;
  int part = 0;
};

/// An edge by a thick rim, as if that were a knife's edge. What the thickness adds lies in the medium beside
/// the rim, which is read from edges along the rim's normal.
struct ThinForm {
  /// Those edges start fewer planes than this from the edge itself.
  static constexpr int reach = 8;

  /// The open share, or 0 if there is no such rim.
  double open = 0;
  /// A bit for each of those edges.
  std::uint32_t beside = 0;

  /// Of the one that starts `planes` above the edge's first or second node.
  static std::uint32_t bit(int end, int planes) { return 1U << (2 * (planes + reach) + end); }
};

/// An edge or a face that is not metal, but feels it.
struct Weight {
  /// Beyond this the solver's factors lose digits, and no result changes.
  static constexpr double least_open = 0.01;

  std::array<Surface, 2> surfaces;
  /// In the collar of a sheet: the factor on the open share.
  double stretch = 1;
  /// Of an edge, by the normal of the rim.
  std::array<ThinForm, 3> thin;

  /// The permittivity is divided by it, and the permeability multiplied.
  double open() const { return std::max(stretch * (1 - surfaces[0].taken - surfaces[1].taken), least_open); }
  /// The same for an edge among dielectrics.
  double open_among(const Edge& edge, const std::function<double(const Edge&)>& permittivity_at) const;
};

/// Of what equally near rims give to one site. It does not depend on their order, which goes by the axes.
class MeanWeight {
 public:
  void add(const Weight& weight);
  /// Empty if none was added.
  std::optional<Weight> value() const { return count_ > 0 ? std::optional(mean_) : std::nullopt; }

 private:
  Weight mean_;
  int count_ = 0;
  std::array<int, 3> thin_counts_{};
};

}  // namespace oth::model::metal
