#pragma once

#include <array>
#include <vector>

#include "mesh/size_field.hpp"
#include "mesh/survey.hpp"

namespace oth::model::automatic {

/// Above this contrast with the background, a body resonates sharply and its surface needs more cells.
inline constexpr double stark_index_ratio = 3;

/// By axis: the limits that wavelengths and the structure's size set, whatever the shapes.
std::array<std::vector<Limit>, 3> wavelength_limits(const Survey& survey);

}  // namespace oth::model::automatic
