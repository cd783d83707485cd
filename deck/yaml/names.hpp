#pragma once

#include <span>
#include <string_view>

// How a deck spells each enumeration, in the order of its values.
namespace oth::deck::yaml::names {

inline constexpr std::string_view axes[] = {"x", "y", "z"};
inline constexpr std::string_view rules[] = {"native", "openfdtd"};
inline constexpr std::string_view boundaries[] = {"pec", "pmc", "mur", "pml", "periodic"};
inline constexpr std::string_view methods[] = {"auto", "cocg", "bicg", "bicgstab"};
inline constexpr std::string_view preconditioners[] = {"auto", "none", "layered", "reduced", "slab"};
inline constexpr std::string_view sections[] = {"rectangle", "ellipse"};
inline constexpr std::string_view circuits[] = {"series", "parallel"};
inline constexpr std::string_view polarizations[] = {"theta", "phi", "rhcp", "lhcp"};
inline constexpr std::string_view edge_load_kinds[] = {"r", "l", "c"};
inline constexpr std::string_view cut_planes[] = {"x", "y", "z", "vertical", "horizontal"};
inline constexpr std::string_view components[] = {"E", "Ex", "Ey", "Ez", "H", "Hx", "Hy", "Hz"};

template <class Enum>
std::string_view of(Enum value, std::span<const std::string_view> spellings) {
  return spellings[static_cast<std::size_t>(value)];
}

}  // namespace oth::deck::yaml::names

namespace oth::deck::yaml {

/// The `format` key. It rises only when an old deck would change its meaning.
inline constexpr int format_version = 1;

}  // namespace oth::deck::yaml
