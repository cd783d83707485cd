#include "results/text.hpp"

#include <algorithm>
#include <cmath>

#include "text/constants.hpp"

namespace oth {

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) {
    if (&item != &items.front()) text += separator;
    text += item;
  }
  return text;
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return line;
}

std::string escape_markup(std::string_view text) {
  std::string markup;
  for (const char byte : one_line(text)) {
    if (std::string_view("<>&\"'").find(byte) == std::string_view::npos) {
      markup += byte;
    } else {
      append(markup, "&#{};", int{byte});
    }
  }
  return markup;
}

std::string bytes_text(double bytes) {
  static constexpr const char* units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; unit + 1 < std::size(units) && bytes >= 1000; ++unit) bytes /= 1000;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 || bytes >= 100 ? 0 : bytes < 10 ? 2 : 1, units[unit]);
}

double power_decibels(double ratio) { return 10 * std::log10(std::max(ratio, 1e-24)); }
double amplitude_decibels(double ratio) { return power_decibels(ratio * ratio); }

double phase_degrees(std::complex<double> value) { return std::arg(value) / deck::radians_per_degree; }

}  // namespace oth
