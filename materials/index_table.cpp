#include "materials/index_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "materials/index_curves.hpp"
#include "materials/table_headings.hpp"
#include "text/limits.hpp"
#include "text/table_rows.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"

namespace oth::deck {
namespace {

using namespace table_rows;

/// Text further above the first row is not searched for a heading, which keeps a file of junk quick to
/// refuse.
constexpr int most_lines_under_heading = 1000;

/// Even where a permittivity passes through zero, loss keeps the index far above this.
constexpr double least_index = 1e-3;

struct TableRow {
  int line = 0;
  std::vector<std::string_view> cells;
};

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
      const bool far_above = line + most_lines_under_heading < first.number();
      if (begun ? starts_with_number(text) : row.cells.size() > 1 && parse_number(row.cells[0])) {
        if (stray_text) fail(stray_text, "this row does not start with a number");
        if (columns_.empty() || heading.line) set_columns(heading, row);
        heading = {};
        add(row);
        check_for_gap(row, lines.text(), separator);
      } else if (!row.cells.empty()) {
        if (is_mistyped_data(row, width)) fail(line, "this row does not start with a number");
        if (far_above) continue;
        const TableRow names{line, heading_cells(text, separator, width)};
        const bool names_columns = heading_names_columns(names);
        if (begun ? names_columns : likeness(names, width) >= likeness(heading, width)) heading = names;
        if (begun && !names_columns && !stray_text) stray_text = line;
      } else if (!begun && !far_above) {
        // NumPy and gnuplot put the heading in a comment.
        std::string_view comment = lines.text();
        comment.remove_prefix(std::min(comment.find_first_not_of("#%! \t"), comment.size()));
        const TableRow names{line, heading_cells(comment, separator, width)};
        if (likeness(names, width) > likeness(heading, width)) heading = names;
      }
    }
  }

  std::vector<IndexSample> samples() const {
    if (n_.empty()) fail(0, "the table has no column of n");
    if (std::ranges::all_of(n_, [](const auto& point) { return point.second < least_index; }) &&
        std::ranges::all_of(k_, [](const auto& point) { return point.second < least_index; })) {
      fail(0, "n and k are below " + rounded_text(least_index) + " in every row, as no refractive index is",
           "Is it a table of another quantity, such as the nonlinear index n2?");
    }
    std::vector<IndexSample> table = joined_curves(n_, k_);
    if (table.empty()) fail(0, "n and k have no wavelength in common");
    return table;
  }

 private:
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

  /// Of the lines above the table, the one that is most like a heading counts. A title scores nothing.
  static int likeness(const TableRow& row, std::size_t width) {
    if (row.cells.empty()) return 0;
    const bool abscissa = starts_with_abscissa(row.cells[0]) || heading_names_columns(row);
    const bool index = std::ranges::count(row.cells, Column::n, column_headed) == 1;
    return abscissa || index ? abscissa + index + 2 * (row.cells.size() == width) : 0;
  }

  /// By their headings where those are clear, else by position.
  void set_columns(const TableRow& heading, const TableRow& row) {
    for (const Column column : {Column::n, Column::k}) {
      const IndexCurve& curve = column == Column::n ? n_ : k_;
      if (!curve.empty()) earlier_blocks_[column] = {curve.begin()->first, curve.rbegin()->first};
    }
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
    const bool heads_columns = fits || (heading.line && starts_with_abscissa(heading.cells[0]));
    if (heads_columns) refuse_other_quantities(heading);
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
    if (heads_columns && !fits) return check_loose_heading(heading, named);
    if (!fits || std::ranges::count(named, Column::other) == std::ssize(named)) return;
    for (std::size_t i = 0; i < named.size(); ++i) {
      // The wavelength has a name in every language. Another name for n or k may mean another quantity.
      if (named[i] == columns_[i] || (named[i] == Column::other && columns_[i] == Column::wavelength))
        continue;
      refuse_as_unclear(heading);
    }
  }

  /// A heading whose words cannot be matched to the columns must name them in the usual order.
  void check_loose_heading(const TableRow& heading, std::vector<Column> named) const {
    for (const std::string_view cell : heading.cells) check_unit(cell, heading.line);
    std::vector<Column> assumed = columns_;
    std::erase(assumed, Column::other);
    std::erase(named, Column::other);
    if (named != assumed) refuse_as_unclear(heading);
  }

  [[noreturn]] void refuse_as_unclear(const TableRow& heading) const {
    fail(heading.line, "the headings do not say which column is which", "Head them wavelength, n and k");
  }

  void refuse_other_quantities(const TableRow& heading) const {
    for (const std::string_view cell : heading.cells) {
      if (names_other_quantity(cell)) {
        fail(heading.line, "a column is headed " + in_quotes(cell),
             "The table must hold vacuum wavelength, n and k");
      }
    }
  }

  void check_unit(std::string_view heading, int line) const {
    if (names_angstroms(heading))
      fail(line, "the wavelengths are headed " + in_quotes(heading), "Convert them to nm");
    for (const std::string& symbol : possible_units(heading)) {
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
      const auto [shortest, longest] = earlier_blocks_[columns_[i]];
      if (fresh && wavelength > shortest && wavelength < longest) {
        fail(row.line, "a second table covers the wavelengths of the first", "Keep one material in a file");
      }
      if (!fresh && point->second != value) {
        fail(row.line,
             "the wavelength " + in_quotes(row.cells[place]) + " comes twice, with different values");
      }
    }
  }

  /// Between spaces or tabs an empty cell leaves no trace, so a spare column of numbers would move into its
  /// place.
  void check_for_gap(const TableRow& row, std::string_view line, char separator) {
    if (columns_.back() != Column::other) return;
    if (row.cells.size() >= columns_.size()) {
      spare_numbers_ = spare_numbers_ || starts_with_number(row.cells.back());
    } else if (separator == ' ' ||
               (separator == '\t' &&
                (line.starts_with('\t') || trim(line).find("\t\t") != std::string_view::npos))) {
      gap_line_ = row.line;
    }
    if (spare_numbers_ && gap_line_) fail(gap_line_, "a cell is empty");
  }

  const std::string& file_;
  Unit unit_;
  std::vector<Column> columns_;
  IndexCurve n_, k_;
  /// The wavelengths that each curve spanned before the last heading.
  std::map<Column, std::pair<double, double>> earlier_blocks_;
  bool spare_numbers_ = false;
  int gap_line_ = 0;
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
