#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the headings of a table of n and k say.
namespace oth::deck::table_rows {

enum class Column { wavelength, n, k, other };

/// A unit in brackets stays with its name, and a heading may be separated otherwise than its `width` columns.
std::vector<std::string_view> heading_cells(std::string_view line, char separator, std::size_t width);
Column column_headed(std::string_view heading);
/// Such as an energy, a frequency, a permittivity or a nonlinear index.
bool names_other_quantity(std::string_view heading);
/// Whether it starts with what a spectrum is plotted against, as a title seldom does.
bool starts_with_abscissa(std::string_view heading);
bool names_angstroms(std::string_view heading);
/// The words of a heading, with units of length that are spelt out turned into their symbols.
std::vector<std::string> possible_units(std::string_view heading);

}  // namespace oth::deck::table_rows
