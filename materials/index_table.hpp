#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "materials/material.hpp"
#include "text/units.hpp"

namespace oth::deck {

/// Reads rows of vacuum wavelength (in `unit`), n and k, as databases and spreadsheets save them, and sorts
/// them by wavelength. Throws a DeckError that names `file` and the line.
std::vector<IndexSample> parse_index_table(std::string_view bytes, const std::string& file, const Unit& unit);

}  // namespace oth::deck
