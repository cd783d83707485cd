#include "guides/warped_mode.hpp"

#include <algorithm>
#include <stdexcept>

#include "guides/choice.hpp"
#include "guides/modes.hpp"

namespace oth::model {
namespace {

/// Likenesses of two fields: the least for one mode at two frequencies, and for a step in a guide's bending
/// that cannot have changed the mode.
constexpr double least_likeness = 0.5;
constexpr double likeness_of_a_safe_step = 0.9;
/// Of the curvature.
constexpr double least_bending_step = 1e-3;
/// How often the absorbing cells are made for the index that was found with the last.
constexpr int most_absorber_designs = 4;
/// Beyond those that are wanted. Most modes of the absorbing cells lie far from the real axis.
constexpr int spare_candidates = 10;

WarpedMode with_part_within(const GuideSection& section, Warp warp, GuideMode whole) {
  GuideMode within{.wavenumber = whole.wavenumber, .e = warp.cropped(whole.e), .h = warp.cropped(whole.h)};
  Phasor product;
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (!section.free_edge[edge]) within.e[edge] = within.h[edge] = 0;
    product += within.e[edge] * within.h[edge] * section.area(edge);
  }
  whole.scale(1.0 / std::sqrt(product));
  within.scale(1.0 / std::sqrt(product));
  return {std::move(warp), std::move(whole), std::move(within)};
}

double centre_of_field(const GuideSection& section, const GuideMode& mode, int axis) {
  const std::vector<double> positions = section.positions(axis);
  double moment = 0;
  double total = 0;
  for (int edge = 0; edge < section.edges(); ++edge) {
    const double weight = std::norm(mode.e[edge]) * section.area(edge);
    const double offset = section.axis_of(edge) == axis ? section.length(edge) / 2 : 0;
    moment += weight * (positions[section.coordinate(edge % section.nodes(), axis)] + offset);
    total += weight;
  }
  return moment / total;
}

}  // namespace

double WarpedMode::share_at_sides(const GuideSection& section) const {
  double at_sides = 0;
  double anywhere = 0;
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (!section.free_edge[edge]) continue;
    double field = std::abs(within.e[edge]);
    anywhere = std::max(anywhere, field);
    for (int side = 0; side < 4; ++side) {
      const int at = section.coordinate(edge % section.nodes(), side / 2);
      const int line = section.line_beside(side / 2, side % 2);
      const bool normal = section.axis_of(edge) == side / 2;
      if (section.open_side[side / 2][side % 2] && at == (normal && side % 2 == 0 ? 0 : line))
        at_sides = std::max(at_sides, field);
    }
  }
  return at_sides / anywhere;
}

std::vector<Phasor> WarpedMode::h_rate(const GuideSection& section, double wavenumber) const {
  return warp.cropped(admitted(warp.unbent().applied_to(section), wavenumber, whole.e));
}

std::optional<WarpedMode> warped_mode_like(const GuideSection& section, const Bend& bend, bool absorbing,
                                           double wavenumber, const GuideMode& guess) {
  Phasor expected = guess.wavenumber;
  for (int design = 1;; ++design) {
    Warp warp =
        absorbing ? Warp(section, bend, wavenumber, expected.real() / wavenumber) : Warp(section, bend);
    std::optional<GuideMode> whole =
        mode_like(warp.applied_to(section), wavenumber, {.wavenumber = expected, .e = warp.widened(guess.e)});
    if (!whole || (absorbing && !whole->propagates())) return {};
    expected = whole->wavenumber;
    if (!warp.suits(expected.real() / wavenumber) && design < most_absorber_designs) continue;
    WarpedMode found = with_part_within(section, std::move(warp), std::move(*whole));
    if (std::abs(likeness(section, guess, found.within)) < least_likeness) return {};
    return found;
  }
}

WarpedMode bent_mode(const GuideSection& section, const Bend& bend, bool absorbing, double wavenumber,
                     GuideMode straight) {
  // A mode that clings to one rim, as that of a disc, is held by the walls until the bend can hold it.
  const bool held = share_at_open_sides(section, straight, wavenumber) <= most_field_at_open_side;
  GuideMode last = std::move(straight);
  double done = 0;
  for (double step = 1; step > least_bending_step;) {
    const double share = std::min(done + step, 1.0);
    const auto bent_by = [&](double part) { return Bend{bend.axis, bend.middle, part * bend.curvature}; };
    const double centre = centre_of_field(section, last, bend.axis);
    const GuideMode guess{
        .wavenumber = last.wavenumber * bent_by(share).ratio(centre) / bent_by(done).ratio(centre),
        .e = last.e};
    std::optional<WarpedMode> found =
        warped_mode_like(section, bent_by(share), absorbing && (held || share == 1), wavenumber, guess);
    if (!found || std::abs(likeness(section, last, found->within)) < likeness_of_a_safe_step) {
      step = (share - done) / 3;
      continue;
    }
    if (share == 1) return std::move(*found);
    last = std::move(found->within);
    done = share;
    step *= 2;
  }
  throw std::runtime_error("so tight a bend does not hold it");
}

std::optional<WarpedMode> leaky_mode_near(const GuideSection& section, double wavenumber, double index,
                                          int rank) {
  const Warp warp(section, {}, wavenumber, index);
  std::vector<WarpedMode> held;
  for (GuideMode& whole : modes_near(warp.applied_to(section), wavenumber, index, rank + spare_candidates)) {
    WarpedMode mode = with_part_within(section, warp, std::move(whole));
    if (mode.share_at_sides(section) <= most_field_at_open_side) held.push_back(std::move(mode));
  }
  if (std::ssize(held) < rank) return {};
  std::ranges::sort(
      held, {}, [&](const WarpedMode& mode) { return std::abs(mode.whole.wavenumber / wavenumber - index); });
  return warped_mode_like(section, {}, true, wavenumber, held[rank - 1].within);
}

}  // namespace oth::model
