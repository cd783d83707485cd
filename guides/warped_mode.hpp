#pragma once

#include <optional>

#include "guides/warp.hpp"

// The modes of bent and of leaky guides. They have no order, so each is found from a field that is like it.
// Where `absorbing` is set, radiation leaves through the open sides of the section, which are otherwise
// walls.
namespace oth::model {

struct WarpedMode {
  Warp warp;
  /// In the warped section.
  GuideMode whole;
  /// Its part in the rectangle, normalised there.
  GuideMode within;

  /// The largest E beside an open side, as a share of the largest anywhere.
  double share_at_sides(const GuideSection& section) const;
  /// Times j, minus the derivative of `within.h` along the straight normal of the section. Without a bend it
  /// is h times the wavenumber.
  std::vector<Phasor> h_rate(const GuideSection& section, double wavenumber) const;
};

/// The mode that is most like the guess. Empty if none is much like it.
std::optional<WarpedMode> warped_mode_like(const GuideSection& section, const Bend& bend, bool absorbing,
                                           double wavenumber, const GuideMode& guess);

/// What a mode of the straight guide turns into as the guide is bent. Throws std::runtime_error if it is
/// lost.
WarpedMode bent_mode(const GuideSection& section, const Bend& bend, bool absorbing, double wavenumber,
                     GuideMode straight);

/// Of the straight guide's leaky modes that the rectangle holds, the `rank`th nearest to an index.
std::optional<WarpedMode> leaky_mode_near(const GuideSection& section, double wavenumber, double index,
                                          int rank);

}  // namespace oth::model
