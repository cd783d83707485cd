#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "materials/material.hpp"

// The YAML files of refractiveindex.info. Faults are thrown as DeckError.
namespace oth::deck {

/// Whether the text has that database's list `DATA`, or a block of it.
bool is_index_database(std::string_view bytes, const std::string& file);

/// The tables and formulas under `DATA`, as one table. Measured files have rows with a negative n or k: those
/// are refused if the `band` of wavelengths, in metres, needs them, and else the table ends before them.
std::vector<IndexSample> parse_index_database(std::string_view bytes, const std::string& file,
                                              const std::array<double, 2>& band);

}  // namespace oth::deck
