#pragma once

#include <optional>

#include "guides/isolation.hpp"

namespace oth::model {

/// Of a mode's largest E. With more at a side where the model has no wall, the rectangle cuts through it.
inline constexpr double most_field_at_open_side = 0.3;

/// Which mode a port drives.
struct ModeChoice {
  Isolation isolation;
  /// In the isolated section, from 1 by falling index.
  int number = 1;
  /// Empty if the choice took no solve.
  std::optional<GuideMode> mode;
  /// If the isolation takes away a substrate that runs on past the rectangle: one that keeps it, and the
  /// share of the mode's energy that lies where it was.
  std::optional<Isolation> with_substrates;
  double energy_in_substrates = 0;
};

/// A port's rectangle at one frequency.
struct PortSections {
  const GuideSection& lossy;
  const GuideSection& perfect;
  PortCentre centre;
  double wavenumber = 0;
};

/// The first mode of the guide at the centre. Both throw std::runtime_error if they find none.
ModeChoice mode_at_centre(const PortSections& port);

/// The mode that is the `rank`th nearest to an index. It is one of the guide at the centre, unless another
/// guide has one that is clearly nearer.
ModeChoice mode_near_index(const PortSections& port, double index, int rank);

}  // namespace oth::model
