#include "metal/rim_field.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <vector>

namespace oth::model::metal {
namespace {

using std::numbers::pi;

/// The root of sinh v + v = q that has 0 <= Im v <= pi.
std::complex<double> invert_rim_map(std::complex<double> q) {
  constexpr std::complex<double> corner{0, pi};
  constexpr int most_steps = 30;
  const std::complex<double> offset = q - corner;
  // The map is cubic at the corner, and exponential far from it.
  const double angle = std::arg(offset) < -0.75 * pi ? pi : std::arg(offset);
  std::complex<double> v = std::abs(offset) < 8
                               ? corner + std::polar(std::cbrt(6 * std::abs(offset)), (angle - pi) / 3)
                               : std::log(2.0 * q);
  for (int step = 0; step < most_steps && std::abs(offset) > 1e-9; ++step) {
    const std::complex<double> rising = std::exp(v) / 2.0;
    const std::complex<double> falling = std::conj(rising) / (4 * std::norm(rising));
    const std::complex<double> change = (rising - falling + v - q) / (rising + falling + 1.0);
    v -= change;
    if (std::norm(change) < 1e-16) break;
  }
  return v;
}

/// Schwarz and Christoffel's map of the outside of a thick half plane, above its middle. Far away it is the
/// square root.
std::complex<double> half_plane_field(double out, double up, double thickness) {
  if (thickness == 0) return std::sqrt(std::complex(out, up));
  if (out < 0 && up < thickness / 2) {
    if (-out < thickness / 2 - up) {
      out = 0;
    } else {
      up = thickness / 2;
    }
  }
  const std::complex<double> field =
      std::sqrt(thickness / pi) * std::sinh(invert_rim_map(2 * pi / thickness * std::complex(out, up)) / 2.0);
  return {std::abs(field.real()), field.imag()};
}

/// The inverse sinh in the first quadrant. The library's spends most of its time on digits that no weight
/// keeps.
std::complex<double> plain_asinh(std::complex<double> z) {
  const std::complex<double> sum = z + std::sqrt(z * z + 1.0);
  return {std::log(std::norm(sum)) / 2, std::arg(sum)};
}

/// `function(arguments...)`, which each thread recalls if it has lately had the same bits. The sites along a
/// rim, and those that share a corner, ask for the field at the same few points across it.
template <auto function, class... Doubles>
std::complex<double> recalled(Doubles... arguments) {
  constexpr int slot_bits = 12;
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  using Key = std::array<std::uint64_t, sizeof...(Doubles)>;
  struct Slot {
    std::optional<Key> key;
    std::complex<double> value;
  };
  thread_local std::vector<Slot> slots(1 << slot_bits);
  const Key key{std::bit_cast<std::uint64_t>(arguments)...};
  std::uint64_t hash = 0;
  for (const std::uint64_t word : key) hash = (std::rotl(hash, 32) ^ word) * golden_ratio;
  Slot& slot = slots[hash >> (64 - slot_bits)];
  if (slot.key != key) slot = {key, function(arguments...)};
  return slot.value;
}

/// Above the strip's middle.
std::complex<double> strip_field(double out, double up, double thickness, double width) {
  if (std::isinf(width)) return half_plane_field(out, up, thickness);
  // This is exact for a thin strip. The far half mirrors the near one.
  const double scale =
      std::numbers::sqrt2 * std::abs(recalled<half_plane_field>(-width / 2, thickness / 2, thickness));
  const auto of_near_half = [&](double x) {
    return plain_asinh(recalled<half_plane_field>(x, up, thickness) / scale);
  };
  std::complex<double> field = of_near_half(std::max(out, -width - out));
  if (out < -width / 2) field.imag(2 * of_near_half(-width / 2).imag() - field.imag());
  return field;
}

}  // namespace

std::complex<double> RimField::operator()(double out, double up) const {
  const std::complex<double> field = recalled<strip_field>(out, std::abs(up), thickness, width);
  return up < 0 ? std::conj(field) : field;
}

double slot_flux(double gap, double thickness, double low, double high) {
  const auto below = [&](double height) {
    const double between_walls = std::clamp(height, -thickness / 2, thickness / 2);
    return between_walls / gap + std::asinh(2 * (height - between_walls) / gap) / pi;
  };
  return below(high) - below(low);
}

}  // namespace oth::model::metal
