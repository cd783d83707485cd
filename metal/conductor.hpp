#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>

namespace oth::model {

/// A number with few digits, so that places which are alike share an id.
class Rounded {
 public:
  constexpr Rounded() = default;
  constexpr explicit Rounded(double value)
      : bits_((std::bit_cast<std::uint32_t>(static_cast<float>(value)) + step / 2) / step * step) {}

  double value() const { return std::bit_cast<float>(bits_); }
  auto operator<=>(const Rounded&) const = default;

 private:
  /// It leaves 9 bits, and an error of 0.1% at most.
  static constexpr std::uint32_t step = 1 << 14;
  std::uint32_t bits_ = 0;
};

/// A good conductor's part in an edge or a face. A layer of it is a T of impedances: the edges in it carry
/// the shunt, which fades as the skin gets thin, and the faces on its two sides carry the arms.
struct Conductor {
  static constexpr int most_platings = 3;

  struct Plating {
    int substance = 0;
    Rounded thickness;
    auto operator<=>(const Plating&) const = default;
  };

  /// A substance, or 0.
  int substance = 0;
  /// Of an edge: the share of its dual face that conducts. Of a face: the length of the surface's cut over
  /// its area, in 1/m, with the crowding at rims.
  Rounded amount;
  /// Of an edge: the layer's thickness. Of a face: half of that, which may be infinite.
  Rounded depth;
  /// What lies over that layer, from the outside in. Unused ones come last, and have no substance.
  std::array<Plating, most_platings> platings{};
  /// Set if they are all the layers of a leaky foil, which then are one T. The `depth` is the whole thickness
  /// of the last, and an edge's `amount` is per metre of thickness.
  int whole_foil = 0;

  auto operator<=>(const Conductor&) const = default;
};

}  // namespace oth::model
