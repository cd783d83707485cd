#include "materials/index_database.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>

#include "materials/index_formulas.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"
#include "text/units.hpp"

namespace oth::deck {
namespace {

/// Files that were computed from a model have a negative k of this size where it should be zero.
constexpr double k_rounding = 1e-10;

/// Rounded wavelengths, and the overlap of two instruments, put several values at one wavelength.
IndexCurve curve_of_means(const std::multimap<double, double>& points) {
  IndexCurve curve;
  for (auto point = points.begin(); point != points.end();) {
    const double wavelength = point->first;
    double& mean = curve[wavelength];
    for (int count = 1; point != points.end() && point->first == wavelength; ++point, ++count)
      mean += (point->second - mean) / count;
  }
  return curve;
}

/// Collects n and k over wavelengths in micrometres.
class DatabaseReader {
 public:
  explicit DatabaseReader(const std::string& file) : file_(file) {}

  void read(const YAML::Node& root) {
    const YAML::Node blocks = member(root, "DATA");
    if (!blocks.IsSequence()) fail(line_of(blocks), "'DATA' is not a list");
    for (const YAML::Node& block : blocks) read_block(block);
  }

  /// In metres.
  std::vector<IndexSample> samples() const {
    const IndexCurve& n = n_.empty() ? formula_n_ : n_;
    if (n.empty() && nonlinear_line_) {
      fail(nonlinear_line_, "the file gives the nonlinear index n2, and not n",
           "Take the material's file of n and k");
    }
    if (n.empty()) fail(0, "the file does not give n", "Take one that has a table of n or a formula");
    std::vector<IndexSample> table = joined_curves(n, k_);
    if (table.empty()) fail(0, "n and k have no wavelength in common");
    const Unit micrometre = *find_unit("um");
    for (IndexSample& row : table) row.wavelength = micrometre.to_si(row.wavelength);
    // The conversion may round neighbours to one wavelength.
    table.erase(std::ranges::unique(table, {}, &IndexSample::wavelength).begin(), table.end());
    return table;
  }

 private:
  [[noreturn]] void fail(int line, const std::string& cause, const std::string& remedy = {}) const {
    throw DeckError({file_, line}, cause, remedy);
  }

  static int line_of(const YAML::Node& node) { return node.Mark().line + 1; }

  /// Of a key that is given once. yaml-cpp would take the first of several.
  YAML::Node member(const YAML::Node& map, const std::string& key) const {
    if (!map.IsMap() || !map[key]) fail(line_of(map), "the key " + in_quotes(key) + " is missing");
    if (std::count_if(map.begin(), map.end(),
                      [&](const auto& entry) { return entry.first.Scalar() == key; }) > 1)
      fail(line_of(map[key]), "the key " + in_quotes(key) + " is given twice", "Keep one material in a file");
    return map[key];
  }

  std::vector<double> numbers_in(std::string_view text, int line) const {
    std::vector<double> numbers;
    for (const std::string_view word : split_words(text)) {
      const std::optional<double> number = parse_number(word);
      if (!number) fail(line, in_quotes(word) + " is not a number");
      numbers.push_back(*number);
    }
    return numbers;
  }

  void read_block(const YAML::Node& block) {
    const YAML::Node type = member(block, "type");
    const std::string& name = type.Scalar();
    if (name == "tabulated nk") return read_rows(block, {&n_, &k_});
    if (name == "tabulated n") return read_rows(block, {&n_});
    if (name == "tabulated k") return read_rows(block, {&k_});
    for (int number = 1; number <= std::ssize(IndexFormula::most_coefficients); ++number) {
      if (name == "formula " + std::to_string(number)) return read_formula(block, number);
    }
    if (name != "tabulated n2") {
      fail(line_of(type), "the type " + in_quotes(name) + " is unknown",
           "The types are tabulated nk, n and k, and formula 1 to 9");
    }
    nonlinear_line_ = line_of(type);
  }

  void fill(IndexCurve& curve, IndexCurve points, const YAML::Node& block) const {
    if (!curve.empty()) {
      fail(line_of(block), std::string("a second block gives ") + (&curve == &k_ ? "k" : "n"),
           "Keep one material in a file");
    }
    curve = std::move(points);
  }

  void read_rows(const YAML::Node& block, const std::vector<IndexCurve*>& curves) {
    const YAML::Node data = member(block, "data");
    std::vector<std::multimap<double, double>> columns(curves.size());
    for (Lines rows(data.Scalar(), file_); rows.next();) {
      const int line = line_of(data) + rows.number();
      const std::vector<double> row = numbers_in(rows.text().substr(0, rows.text().find('#')), line);
      if (row.empty()) continue;
      if (row.size() != curves.size() + 1) {
        fail(line, "the row has " + std::to_string(row.size()) + " numbers, not " +
                       std::to_string(curves.size() + 1));
      }
      if (!is_wavelength(row[0])) fail(line, "the wavelength must be positive");
      for (std::size_t i = 0; i < curves.size(); ++i) {
        const double value = row[i + 1];
        columns[i].emplace(row[0], curves[i] == &k_ && value <= 0 && value > -k_rounding ? 0 : value);
      }
    }
    if (columns[0].empty())
      fail(line_of(data), "the block has no rows", "Write them as text under 'data: |'");
    for (std::size_t i = 0; i < curves.size(); ++i) fill(*curves[i], curve_of_means(columns[i]), block);
  }

  void read_formula(const YAML::Node& block, int number) {
    const YAML::Node listed = member(block, "coefficients");
    const IndexFormula formula{number, numbers_in(listed.Scalar(), line_of(listed))};
    const std::size_t most = IndexFormula::most_coefficients[number - 1];
    if (formula.coefficients.empty() || formula.coefficients.size() > most) {
      fail(line_of(listed), "formula " + std::to_string(number) + " takes from 1 to " + std::to_string(most) +
                                " coefficients, separated by spaces");
    }
    // The key's name in older files.
    const YAML::Node ends = member(block, block["range"] ? "range" : "wavelength_range");
    const std::vector<double> range = numbers_in(ends.Scalar(), line_of(ends));
    if (range.size() != 2 || !is_wavelength(range[0]) || !is_wavelength(range[1]) || range[0] > range[1])
      fail(line_of(ends), "the range must be two rising wavelengths, separated by a space");
    fill(formula_n_, formula.sampled({range[0], range[1]}), block);
  }

  /// Its square must be a number too.
  static bool is_wavelength(double value) { return value > 0 && std::isnormal(value * value); }

  const std::string& file_;
  /// A table of n outranks a formula, which is a fit to it.
  IndexCurve n_, formula_n_, k_;
  int nonlinear_line_ = 0;
};

/// The rows round the band, out to the first on each side that is not a passive medium's.
std::vector<IndexSample> passive_rows(const std::vector<IndexSample>& table,
                                      const std::array<double, 2>& band, const std::string& file) {
  const auto unusable = [](const IndexSample& row) {
    return !(row.n >= 0 && row.k >= 0 && std::isfinite(row.n + row.k));
  };
  auto first = std::ranges::upper_bound(table, band[0] * (1 + 1e-9), {}, &IndexSample::wavelength);
  auto end = std::ranges::lower_bound(table, band[1] * (1 - 1e-9), {}, &IndexSample::wavelength);
  if (first != table.begin()) --first;
  if (end != table.end()) ++end;
  end = std::max(end, first + 1);
  if (const auto row = std::find_if(first, end, unusable); row != end) {
    const std::string at = " at " + rounded_text(row->wavelength * 1e6) + " um, which the band needs";
    throw DeckError({file},
                    std::isfinite(row->n) ? "n is " + rounded_text(row->n) + " and k is " +
                                                rounded_text(row->k) + at + ", and neither may be negative"
                                          : "the formula gives no real n" + at,
                    "Narrow the band, or take other data");
  }
  while (first != table.begin() && !unusable(first[-1])) --first;
  return {first, std::find_if(end, table.end(), unusable)};
}

}  // namespace

bool is_index_database(std::string_view bytes, const std::string& file) {
  bool under_data = false;
  for (Lines lines(bytes, file, limits::table_lines); lines.next();) {
    std::string_view rest = lines.text().substr(0, lines.text().find('#'));
    if (under_data && trim(rest).starts_with('-') && rest.find(':') != std::string_view::npos) return true;
    if (!trim(rest).empty()) under_data = trim(rest) == "DATA:";
    const std::size_t key = rest.find("type:");
    if (key == std::string_view::npos) continue;
    rest.remove_prefix(std::min(rest.find_first_not_of(" \"'", key + 5), rest.size()));
    if (rest.starts_with("tabulated ") || rest.starts_with("formula ")) return true;
  }
  return false;
}

std::vector<IndexSample> parse_index_database(std::string_view bytes, const std::string& file,
                                              const std::array<double, 2>& band) {
  std::string text;
  for (Lines lines(bytes, file, limits::table_lines); lines.next(); text += '\n') text += lines.text();
  DatabaseReader reader(file);
  try {
    reader.read(YAML::Load(text));
  } catch (const YAML::Exception& error) {
    throw DeckError({file, error.mark.line + 1}, "this is not valid YAML (" + in_quotes(error.msg) + ")");
  }
  return passive_rows(reader.samples(), band, file);
}

}  // namespace oth::deck
