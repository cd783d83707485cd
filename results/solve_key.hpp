#pragma once

#include <compare>

namespace oth {

/// One solve of a sweep.
struct SolveKey {
  double hz = 0;
  /// Counts as in Model::source_names, and goes on with the eigenmodes.
  int source = 0;
  auto operator<=>(const SolveKey&) const = default;
};

}  // namespace oth
