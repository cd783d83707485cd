#include "guides/sign.hpp"

#include <algorithm>

namespace oth::model {
namespace {

/// Of the same moment of the field's magnitude. Less may come of the mesh alone.
constexpr double least_moment = 0.12;
/// E along v decides only if its moment is this many times that along u, so 45 degrees is no borderline.
constexpr double preference_for_u = 1.5;

/// By edge: the coordinates of its middle, from the centre of the field.
std::vector<std::array<double, 2>> offsets_in(const GuideSection& section, const GuideMode& mode) {
  const std::array positions{section.positions(0), section.positions(1)};
  std::vector<std::array<double, 2>> offsets(section.edges());
  for (int axis = 0; axis < 2; ++axis) {
    double moment = 0;
    double total = 0;
    for (int edge = 0; edge < section.edges(); ++edge) {
      offsets[edge][axis] = positions[axis][section.coordinate(edge % section.nodes(), axis)] +
                            (section.axis_of(edge) == axis ? section.length(edge) / 2 : 0);
      const double weight = std::norm(mode.e[edge]) * section.area(edge);
      moment += weight * offsets[edge][axis];
      total += weight;
    }
    for (std::array<double, 2>& offset : offsets) offset[axis] -= moment / total;
  }
  return offsets;
}

}  // namespace

bool has_positive_field(const GuideSection& section, const GuideMode& mode) {
  const std::vector<std::array<double, 2>> offsets = offsets_in(section, mode);
  // The bits of `odd` say along which axes the weight changes its sign.
  for (int odd = 0; odd < 4; ++odd) {
    std::array<double, 2> moments{};
    double magnitude = 0;
    for (int edge = 0; edge < section.edges(); ++edge) {
      const double term = mode.e[edge].real() * section.area(edge) * (odd & 1 ? -offsets[edge][0] : 1) *
                          (odd & 2 ? -offsets[edge][1] : 1);
      moments[section.axis_of(edge)] += term;
      magnitude += std::abs(term);
    }
    const double moment = moments[std::abs(moments[1]) > preference_for_u * std::abs(moments[0])];
    if (std::abs(moment) > least_moment * magnitude) return moment > 0;
  }
  const auto strength = [](GuideMode::Value value) { return std::norm(value); };
  const double peak = strength(std::ranges::max(mode.e, {}, strength));
  return std::ranges::find_if(mode.e, [&](auto value) { return strength(value) > peak / 2; })->real() > 0;
}

}  // namespace oth::model
