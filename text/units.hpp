#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace oth::deck {

/// The powers of the units that all others are made of.
struct Dimension {
  double metre = 0;
  double second = 0;
  double volt = 0;
  double ampere = 0;
  double degree = 0;

  /// This times `other` to the `power`.
  Dimension times(const Dimension& other, double power = 1) const;
  /// Such as "Hz" or "S m^-1", which a deck reads back; empty for a bare number.
  std::string symbol() const;
  bool operator==(const Dimension&) const = default;
};

namespace dimension {
inline constexpr Dimension none{};
inline constexpr Dimension length{.metre = 1};
inline constexpr Dimension time{.second = 1};
inline constexpr Dimension frequency{.second = -1};
inline constexpr Dimension angle{.degree = 1};
inline constexpr Dimension voltage{.volt = 1};
inline constexpr Dimension current{.ampere = 1};
inline constexpr Dimension resistance{.volt = 1, .ampere = -1};
inline constexpr Dimension conductance{.volt = -1, .ampere = 1};
inline constexpr Dimension inductance{.second = 1, .volt = 1, .ampere = -1};
inline constexpr Dimension capacitance{.second = 1, .volt = -1, .ampere = 1};
inline constexpr Dimension conductivity{.metre = -1, .volt = -1, .ampere = 1};
inline constexpr Dimension magnetic_conductivity{.metre = -1, .volt = 1, .ampere = -1};
inline constexpr Dimension current_moment{.metre = 1, .ampere = 1};
inline constexpr Dimension sheet_current{.metre = -1, .ampere = 1};
}  // namespace dimension

/// Worth factor x 10^exponent in SI units and degrees.
struct Unit {
  Dimension dimension;
  int exponent = 0;
  double factor = 1;

  /// Moves the decimal point, so that 2.27 mm and 2270 um give the same bits as 0.00227.
  double to_si(double value) const;
  double from_si(double value) const;
};

/// A symbol such as "GHz", "um" or "mil".
std::optional<Unit> find_unit(std::string_view symbol);
/// A remedy for a symbol that find_unit does not know.
std::string suggest_unit(std::string_view symbol);

}  // namespace oth::deck
