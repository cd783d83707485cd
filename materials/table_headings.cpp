#include "materials/table_headings.hpp"

#include <algorithm>

#include "text/table_rows.hpp"
#include "text/text.hpp"

namespace oth::deck::table_rows {
namespace {

/// The runs of letters in a heading, in lower case.
std::vector<std::string> heading_words(std::string_view heading) {
  std::string letters = lower_case(heading);
  std::ranges::replace_if(letters, [](char c) { return (c < 'a' || c > 'z') && !(c & 0x80); }, ' ');
  const std::vector<std::string_view> words = split_words(letters);
  return {words.begin(), words.end()};
}

bool mentions(const std::vector<std::string>& words, std::initializer_list<std::string_view> any) {
  return std::ranges::find_first_of(words, any) != words.end();
}

/// The word itself, unless it is a unit that is spelt out.
std::string unit_symbol(const std::string& word) {
  if (word.starts_with("nanomet")) return "nm";
  if (word.starts_with("micron") || word.starts_with("micromet")) return "um";
  return word.starts_with("millimet") ? "mm" : word;
}

/// The nonlinear index, the group index, the square of n or its change with temperature.
bool names_other_index(std::string_view heading) {
  std::string name = lower_case(heading);
  std::erase_if(name, [](char c) { return std::string_view("_^*{}$").find(c) != std::string_view::npos; });
  std::ranges::replace_if(
      name, [](char c) { return (c < 'a' || c > 'z') && !is_digit(c) && !(c & 0x80); }, ' ');
  const std::vector<std::string_view> words = split_words(name);
  return mentions({words.begin(), words.end()},
                  {"n2", "n\u00B2", "n\u2082", "nonlinear", "kerr", "ng", "group", "thermo"});
}

std::vector<std::string_view> cells_with_units(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  for (const std::string_view cell : split_cells(line, separator)) {
    if (separator == ' ' && !cells.empty() && (cell.starts_with('(') || cell.starts_with('['))) {
      cells.back() = {cells.back().begin(), cell.end()};
    } else {
      cells.push_back(cell);
    }
  }
  return cells;
}

}  // namespace

std::vector<std::string_view> heading_cells(std::string_view line, char separator, std::size_t width) {
  std::vector<std::string_view> cells = cells_with_units(line, separator);
  for (const char other : {';', '\t', ',', ' '}) {
    if (cells.size() == width || !starts_with_abscissa(line)) break;
    if (auto others = cells_with_units(line, other); others.size() == width) cells = std::move(others);
  }
  return cells;
}

Column column_headed(std::string_view heading) {
  const std::vector<std::string> words = heading_words(heading);
  if (mentions(words, {"wavelength", "wavelengths", "wl", "lambda", "\u03BB"})) return Column::wavelength;
  if (names_other_index(heading)) return Column::other;
  if (mentions(words, {"k", "kappa", "\u03BA", "extinction"})) return Column::k;
  if (mentions(words, {"eps", "epsilon", "\u03B5", "permittivity"})) return Column::other;
  if (mentions(words, {"im", "imag", "imaginary"})) return Column::k;
  return mentions(words, {"n", "index"}) ? Column::n : Column::other;
}

bool names_other_quantity(std::string_view heading) {
  return names_other_index(heading) ||
         mentions(heading_words(heading),
                  {"e", "ev", "energy", "f", "frequency", "freq", "omega", "\u03C9", "hz", "mhz", "ghz",
                   "thz", "wavenumber", "eps", "epsilon", "\u03B5", "permittivity", "alpha", "absorption"});
}

bool starts_with_abscissa(std::string_view heading) {
  const std::vector<std::string> words = heading_words(heading);
  return !words.empty() &&
         (column_headed(words[0]) == Column::wavelength ||
          mentions({words[0]}, {"ev", "energy", "frequency", "freq", "omega", "wavenumber"}));
}

bool names_angstroms(std::string_view heading) {
  return mentions(heading_words(heading), {"angstrom", "angstroms", "\u00C5", "\u212B"});
}

std::vector<std::string> possible_units(std::string_view heading) {
  std::vector<std::string> words = heading_words(heading);
  std::ranges::transform(words, words.begin(), unit_symbol);
  return words;
}

}  // namespace oth::deck::table_rows
