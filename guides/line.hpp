#pragma once

#include <optional>

#include "guides/section.hpp"

namespace oth::model {

/// The separate pieces of metal in a section. The sides of the rectangle count as metal.
struct GuideConductors {
  /// The section must have perfect metal.
  explicit GuideConductors(const GuideSection& section);

  /// How many modes have no cut-off.
  int line_modes() const { return std::max(count - 1, 0); }

  /// By node: the conductor that it lies on, or -1.
  std::vector<int> labels;
  int count = 0;
  /// By conductor: whether it touches a side of the rectangle.
  std::vector<bool> in_side;
};

/// The conductor clear of the sides that lies nearest to a point, if every other is clearly further.
std::optional<int> conductor_near(const GuideSection& section, const GuideConductors& conductors,
                                  const std::array<double, 2>& point);

/// A mode's current on one conductor, over the largest on any that is clear of the sides.
double share_of_current(const GuideSection& section, const GuideConductors& conductors, const GuideMode& mode,
                        int conductor);

/// The conductors that carry a mode's current forwards when it is positive.
struct LiveConductors {
  /// By node.
  std::vector<bool> nodes;
  /// Whether they are sides of the rectangle, as in a guide of parallel plates.
  bool plates = false;

  std::complex<double> current(const GuideSection& section, const GuideMode& mode) const;
};

/// The strip or inner conductor, and those whose current runs the same way. Of two conductors with much the
/// same current it is the narrower, or else the one at the higher coordinate. Empty if the mode does not run
/// on the conductors.
std::optional<LiveConductors> live_conductors(const GuideSection& section, const GuideConductors& conductors,
                                              const GuideMode& mode);

}  // namespace oth::model
