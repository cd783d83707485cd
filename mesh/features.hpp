#pragma once

#include <array>
#include <set>
#include <vector>

#include "mesh/size_field.hpp"
#include "mesh/survey.hpp"

namespace oth::model::automatic {

/// A place that wants a mesh line.
struct Anchor {
  /// Of two that are too close, the higher rank keeps its line.
  enum class Rank { outline, interface, metal, port };

  double position = 0;
  Rank rank = Rank::outline;
  /// Whether there can be a field just below, and just above.
  std::array<bool, 2> open{};
  /// Round all such faces in the plane.
  Bounds face;
  /// -1 for ports and other elements.
  int body = -1;
  /// Such a rim is as right between two lines as on one.
  bool rim_of_sheet = false;
};

/// An edge of metal, at which the field is singular.
struct Rim {
  /// Along its axis. It has a length only if it is slanted.
  deck::Interval range{};
  /// The cell that it would take if no other metal faced it.
  double cell = 0;
  /// For the edge of a flat part: its normal, and where on that axis its faces lie.
  int normal = -1;
  deck::Interval heights{};
  auto operator<=>(const Rim&) const = default;
};

struct AxisFeatures {
  std::vector<Anchor> anchors;
  std::vector<Limit> limits;
  std::vector<Rim> rims;
  /// What each coating spans. Its faces get lines, but the cells beside it are not graded down to it.
  std::set<deck::Interval> coatings;
};

using Features = std::array<AxisFeatures, 3>;

/// What the shapes and elements ask for. `usual` are the fields of the wavelength_limits.
Features find_features(const Survey& survey, const Bounds& region, const std::vector<SizeField>& usual);

/// The number of cells across a substrate or a gap. It falls for one far thinner than the `usual` cell.
double cells_across(double thickness, double usual, const Survey& survey);

/// 1 at the default number of cells per wavelength.
double density(const Survey& survey);

}  // namespace oth::model::automatic
