#pragma once

#include <array>
#include <vector>

#include "deck/geometry.hpp"

namespace oth::model::automatic {

/// How an imported surface lies to the axes.
struct FacetSummary {
  struct Plane {
    double position = 0;
    /// 0 if the solid's outside is below, 1 if above, -1 if both or unknown.
    int outside = -1;
  };

  /// By axis: the planes across it that hold a fair share of the surface, rising.
  std::array<std::vector<Plane>, 3> planes;
  /// By axis: the range of the facets that are neither across nor along it. Reversed if there are none.
  std::array<deck::Interval, 3> slanted;
};

FacetSummary summarise_facets(const deck::Surface& surface);

}  // namespace oth::model::automatic
