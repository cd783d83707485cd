#include "deck/index_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "deck/limits.hpp"
#include "deck/table_rows.hpp"
#include "deck/text.hpp"
#include "deck/text_file.hpp"

namespace oth::deck {
namespace {

using namespace table_rows;

enum class Column { wavelength, n, k, other };

struct TableRow {
  int line = 0;
  std::vector<std::string_view> cells;
};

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

Column column_headed(std::string_view heading) {
  const std::vector<std::string> words = heading_words(heading);
  if (mentions(words, {"wavelength", "wavelengths", "wl", "lambda", "\u03BB"})) return Column::wavelength;
  if (mentions(words, {"k", "kappa", "\u03BA", "extinction"})) return Column::k;
  if (mentions(words, {"eps", "epsilon", "\u03B5", "permittivity"})) return Column::other;
  if (mentions(words, {"im", "imag", "imaginary"})) return Column::k;
  return mentions(words, {"n", "index"}) ? Column::n : Column::other;
}

/// The word itself, unless it is a unit that is spelt out.
std::string unit_symbol(const std::string& word) {
  if (word.starts_with("nanomet")) return "nm";
  if (word.starts_with("micron") || word.starts_with("micromet")) return "um";
  return word.starts_with("millimet") ? "mm" : word;
}

class TableReader {
 public:
  TableReader(const std::string& file, const Unit& unit) : file_(file), unit_(unit) {}

  void read(Lines lines) {
    const Lines first = first_data_row(lines);
    const char separator = find_separator(leading_figures(without_comment(first.text())));
    const std::size_t width = split_cells(without_comment(first.text()), separator).size();

    TableRow heading;
    int stray_text = 0;
    while (lines.next()) {
      const int line = lines.number();
      const std::string_view text = without_comment(lines.text());
      const TableRow row{line, split_cells(text, separator)};
      const bool begun = line >= first.number();
      if (begun ? starts_with_number(text) : row.cells.size() > 1 && parse_number(row.cells[0])) {
        if (stray_text) fail(stray_text, "this row does not start with a number");
        if (columns_.empty() || heading.line) set_columns(heading, row);
        heading = {};
        add(row);
      } else if (!row.cells.empty()) {
        if (is_mistyped_data(row, width)) fail(line, "this row does not start with a number");
        const bool names_columns = heading_names_columns(row);
        if (names_columns || (!begun && !heading_names_columns(heading))) heading = row;
        if (begun && !names_columns && !stray_text) stray_text = line;
      } else if (!begun && !heading.line) {
        commented_heading(lines.text(), separator, line, heading);
      }
    }
  }

  std::vector<IndexSample> samples() const {
    if (n_.empty()) fail(0, "the table has no column of n");
    std::vector<IndexSample> table;
    for (const auto* curve : {&n_, &k_}) {
      for (const auto& point : *curve) {
        const double wavelength = point.first;
        if (curve == &k_ && n_.contains(wavelength)) continue;
        const std::optional<double> n = interpolate(n_, wavelength),
                                    k = k_.empty() ? 0 : interpolate(k_, wavelength);
        if (n && k) table.push_back({wavelength, *n, *k});
      }
    }
    if (table.empty()) fail(0, "n and k have no wavelength in common");
    std::ranges::sort(table, {}, &IndexSample::wavelength);
    return table;
  }

 private:
  using Curve = std::map<double, double>;

  [[noreturn]] void fail(int line, const std::string& cause, const std::string& remedy = {}) const {
    throw DeckError({file_, line}, cause, remedy);
  }

  Lines first_data_row(Lines lines) const {
    while (lines.next()) {
      if (looks_like_data(without_comment(lines.text()))) return lines;
    }
    fail(0, "the table has no rows of numbers", "Each row is wavelength, n, k");
  }

  static bool heading_names_columns(const TableRow& heading) {
    return heading.cells.size() > 1 &&
           std::ranges::count(heading.cells, Column::wavelength, column_headed) == 1;
  }

  /// Text may stand before and after the table, but a row with a slip in its first cell is not such text.
  static bool is_mistyped_data(const TableRow& row, std::size_t width) {
    return row.cells.size() == width && !row.cells[0].ends_with(':') &&
           std::all_of(row.cells.begin() + 1, row.cells.end(), looks_like_data);
  }

  /// NumPy and gnuplot put the heading in a comment.
  static void commented_heading(std::string_view text, char separator, int line, TableRow& heading) {
    text.remove_prefix(std::min(text.find_first_not_of("#%! \t"), text.size()));
    const TableRow row{line, split_cells(text, separator)};
    if (std::ranges::count(row.cells, Column::n, column_headed) == 1) heading = row;
  }

  static std::optional<double> interpolate(const Curve& curve, double wavelength) {
    const auto above = curve.lower_bound(wavelength);
    if (above != curve.end() && above->first == wavelength) return above->second;
    if (above == curve.end() || above == curve.begin()) return std::nullopt;
    const auto below = std::prev(above);
    return std::lerp(below->second, above->second,
                     (wavelength - below->first) / (above->first - below->first));
  }

  /// By their headings where those are clear, else by position.
  void set_columns(const TableRow& heading, const TableRow& row) {
    columns_.clear();
    for (const std::string_view cell : heading.cells) columns_.push_back(column_headed(cell));
    const auto count = [&](Column column) { return std::ranges::count(columns_, column); };
    const bool fits = heading.cells.size() == row.cells.size();
    const bool lone_index = count(Column::n) + count(Column::k) == 1 && count(Column::other) == 0;
    if (count(Column::wavelength) == 1 && ((count(Column::n) == 1 && count(Column::k) == 1) || lone_index)) {
      const auto place = std::ranges::find(columns_, Column::wavelength) - columns_.begin();
      check_unit(heading.cells[place], heading.line);
      if (fits || count(Column::other) == 0) return;
    }
    if (fits) refuse_other_quantities(heading);
    if (fits && std::ranges::count(row.cells, "") + 2 == std::ssize(row.cells) && count(Column::n) == 1 &&
        count(Column::k) == 1) {
      fail(heading.line, "the table has no column of wavelengths");
    }
    const std::vector<Column> named = std::move(columns_);
    columns_.assign(std::ranges::find_if_not(row.cells, &std::string_view::empty) - row.cells.begin(),
                    Column::other);
    const std::size_t filled = row.cells.size() - columns_.size();
    if (filled < 2 || filled > 3) {
      fail(row.line, "the row has " + std::to_string(filled) + " cells",
           "Give wavelength, n and k with decimal points, or head the columns with those names");
    }
    columns_.insert(columns_.end(), {Column::wavelength, Column::n, Column::k});
    columns_.resize(row.cells.size());
    if (fits) check_unit(heading.cells[row.cells.size() - filled], heading.line);
    if (!fits || std::ranges::count(named, Column::other) == std::ssize(named)) return;
    for (std::size_t i = 0; i < named.size(); ++i) {
      // The wavelength has a name in every language. Another name for n or k may mean another quantity.
      if (named[i] == columns_[i] || (named[i] == Column::other && columns_[i] == Column::wavelength))
        continue;
      fail(heading.line, "the headings do not say which column is which", "Head them wavelength, n and k");
    }
  }

  void refuse_other_quantities(const TableRow& heading) const {
    for (const std::string_view cell : heading.cells) {
      if (mentions(heading_words(cell), {"e", "ev", "energy", "f", "frequency", "freq", "omega", "\u03C9",
                                         "hz", "mhz", "ghz", "thz", "wavenumber", "eps", "epsilon", "\u03B5",
                                         "permittivity", "alpha", "absorption"})) {
        fail(heading.line, "a column is headed " + in_quotes(cell),
             "The table must hold vacuum wavelength, n and k");
      }
    }
  }

  void check_unit(std::string_view heading, int line) const {
    const std::vector<std::string> words = heading_words(heading);
    if (mentions(words, {"angstrom", "angstroms", "\u00C5", "\u212B"}))
      fail(line, "the wavelengths are headed " + in_quotes(heading), "Convert them to nm");
    for (const std::string& word : words) {
      const std::string symbol = unit_symbol(word);
      const std::optional<Unit> named =
          symbol.size() > 1 && symbol != "in" ? find_unit(symbol) : std::nullopt;
      if (named && named->dimension == dimension::length && named->to_si(1) != unit_.to_si(1)) {
        fail(line,
             "the wavelengths are headed " + in_quotes(heading) + ", and the deck reads them in another unit",
             "Give the table units: " + symbol);
      }
    }
  }

  double number(std::string_view cell, int line) {
    std::string text(cell);
    for (int mark = 0; mark < 2; ++mark) {
      if (text.find(".,"[mark]) != std::string::npos && !mark_lines_[mark]) mark_lines_[mark] = line;
    }
    if (mark_lines_[0] && mark_lines_[1]) {
      fail(line, "the numbers hold both points and commas, as in " + in_quotes(cell),
           "Use one decimal mark, and no thousands separator");
    }
    std::ranges::replace(text, ',', '.');
    const std::optional<double> value = parse_number(text);
    if (!value) fail(line, cell.empty() ? "a cell is empty" : in_quotes(cell) + " is not a number");
    return *value;
  }

  void add(const TableRow& row) {
    const bool has_spare_columns = columns_.back() == Column::other;
    std::size_t needed = columns_.size();
    while (columns_[needed - 1] == Column::other) --needed;
    if (row.cells.size() < needed || (row.cells.size() > needed && !has_spare_columns)) {
      fail(row.line,
           "the row has " + std::to_string(row.cells.size()) + " cells, not " + std::to_string(needed),
           "Beside commas that separate cells, write decimals with a point");
    }
    const auto place = std::ranges::find(columns_, Column::wavelength) - columns_.begin();
    const double wavelength = unit_.to_si(number(row.cells[place], row.line));
    if (wavelength <= 0) fail(row.line, "the wavelength must be positive");
    for (std::size_t i = 0; i < needed; ++i) {
      if (columns_[i] != Column::n && columns_[i] != Column::k) continue;
      const double value = number(row.cells[i], row.line);
      if (value < 0)
        fail(row.line, "n and k must not be negative", "The index is n - jk, so a positive k absorbs");
      const auto [point, fresh] = (columns_[i] == Column::n ? n_ : k_).emplace(wavelength, value);
      if (!fresh && point->second != value) {
        fail(row.line,
             "the wavelength " + in_quotes(row.cells[place]) + " comes twice, with different values");
      }
    }
  }

  const std::string& file_;
  Unit unit_;
  std::vector<Column> columns_;
  Curve n_, k_;
  /// Where a point, and a comma, was first seen in a number.
  std::array<int, 2> mark_lines_{};
};

}  // namespace

std::vector<IndexSample> parse_index_table(std::string_view bytes, const std::string& file,
                                           const Unit& unit) {
  TableReader reader(file, unit);
  reader.read(Lines(bytes, file, limits::table_lines));
  return reader.samples();
}

}  // namespace oth::deck
