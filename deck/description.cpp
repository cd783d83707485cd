#include "deck/description.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "text/constants.hpp"

namespace oth::deck {

std::complex<double> Feed::phasor(double hz) const {
  return voltage * std::polar(1.0, phase * radians_per_degree - angular_frequency(hz) * delay);
}

Angles FarFieldCut::direction(int sample) const {
  const double turned = 360.0 * sample / divisions;
  if (plane == Plane::z) return {90, turned};
  if (plane == Plane::horizontal) return {angle, turned};
  if (plane == Plane::vertical) return {turned, angle};
  return {turned, plane == Plane::x ? 90.0 : 0.0};
}

int MeshAxis::cell_count() const { return std::accumulate(cells.begin(), cells.end(), 0); }

std::vector<double> MeshAxis::nodes() const {
  std::vector<double> result;
  for (std::size_t span = 0; span < cells.size(); ++span) {
    const double width = (lines[span + 1] - lines[span]) / cells[span];
    for (int cell = 0; cell < cells[span]; ++cell) result.push_back(lines[span] + cell * width);
  }
  result.push_back(lines.back());
  return result;
}

std::vector<double> Description::all_frequencies() const {
  std::vector<double> result;
  std::ranges::set_union(frequencies, outputs.frequencies, std::back_inserter(result));
  return result;
}

bool Description::wants_fields_at(double hz) const {
  return outputs.frequencies.empty() || std::ranges::binary_search(outputs.frequencies, hz);
}

}  // namespace oth::deck
