#include "materials/index_curves.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace oth::deck {
namespace {

std::optional<double> value_on(const IndexCurve& curve, double wavelength) {
  const auto above = curve.lower_bound(wavelength);
  if (above != curve.end() && above->first == wavelength) return above->second;
  if (above == curve.end() || above == curve.begin()) return std::nullopt;
  const auto below = std::prev(above);
  return std::lerp(below->second, above->second, (wavelength - below->first) / (above->first - below->first));
}

}  // namespace

std::vector<IndexSample> joined_curves(const IndexCurve& n, const IndexCurve& k) {
  std::vector<IndexSample> table;
  for (const IndexCurve* curve : {&n, &k}) {
    for (const auto& point : *curve) {
      const double wavelength = point.first;
      if (curve == &k && n.contains(wavelength)) continue;
      const std::optional<double> real = value_on(n, wavelength),
                                  loss = k.empty() ? 0 : value_on(k, wavelength);
      if (real && loss) table.push_back({wavelength, *real, *loss});
    }
  }
  std::ranges::sort(table, {}, &IndexSample::wavelength);
  return table;
}

}  // namespace oth::deck
