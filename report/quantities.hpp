#pragma once

#include "results/run_results.hpp"

namespace oth {

/// One real number of one frequency's results, as tables and plots show it.
struct Quantity {
  /// What it is compared with: those of one group share a unit and a plot.
  std::string group;
  /// Unique at its frequency, such as "S21" or "R feed".
  std::string name;
  /// Empty for a ratio.
  std::string unit;
  double value = 0;

  std::string label() const { return unit.empty() ? name : name + " (" + unit + ")"; }
};

/// Those that the layout of the page refers to.
namespace groups {
inline constexpr const char* differential = "Differential S-parameters";
inline constexpr const char* conversion = "Mode conversion and common mode";
inline constexpr const char* active_s = "Active S";
inline constexpr const char* delay = "Group delay";
inline constexpr const char* inductance = "Inductance";
inline constexpr const char* capacitance = "Capacitance";
inline constexpr const char* quality = "Quality factor";
inline constexpr const char* gain = "Gain, in the directions computed";
inline constexpr const char* efficiency = "Efficiency";
inline constexpr const char* axial_ratio = "Axial ratio at the peak";
inline constexpr const char* beam = "Coupling into the beam";
inline constexpr const char* group_index = "Group index of the port modes";
inline constexpr const char* mode_loss = "Loss of the port modes";
inline constexpr const char* sar = "Peak SAR";
}  // namespace groups

/// For each frequency of the run.
std::vector<std::vector<Quantity>> quantities_of(const RunResults& run);

/// "S21", or "S12,3" where the digits would run together.
std::string entry_name(std::string_view symbol, std::size_t row, std::size_t column, std::size_t size);

/// Whether it is known by its wavelength.
bool is_light(double hz);
/// A frequency, with its vacuum wavelength if it is light.
std::string spectral_text(double hz);

bool has_near_fields(const SolveResults& solve);

/// A quantity over the rows of a table. Where a row lacks it, it is not a number.
struct Series {
  Quantity quantity;
  std::vector<double> values;
};

/// In the order of first appearance.
std::vector<Series> as_series(const std::vector<std::vector<Quantity>>& rows);

}  // namespace oth
