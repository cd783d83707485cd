#include "guides/choice.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "guides/line.hpp"
#include "guides/modes.hpp"
#include "guides/warp.hpp"
#include "text/limits.hpp"

namespace oth::model {
namespace {

/// Of a mode's electric energy. A body that holds more is part of the guide, and is not taken away.
constexpr double most_energy_in_others = 0.005;
/// Of the modes of coupled cores, the first that has this share of its E at the centre is the port's.
constexpr double least_share_at_centre = 0.25;
/// The same for coupled lines, of the largest current.
constexpr double least_current_at_centre = 0.5;
constexpr int most_coupled_modes = 8;
/// Of a target index: how much the modes of equal guides differ, and how far off a guess may be.
constexpr double spread_of_equal_guides = 0.002;
constexpr double error_of_a_guess = 0.1;

int free_edges(const GuideSection& section) {
  return static_cast<int>(std::ranges::count(section.free_edge, true));
}

bool is_confined(const GuideSection& section, const GuideMode& mode, double wavenumber) {
  return share_at_open_sides(section, mode, wavenumber) <= most_field_at_open_side;
}

/// The nearest space in which a wave travels, or else the nearest of all.
ModeChoice space_at_centre(const PortSections& port) {
  std::vector<Isolation> spaces = spaces_from_centre(port.perfect, port.centre);
  for (std::size_t n = 0; n < spaces.size() && spaces.size() > 1; ++n) {
    const GuideSection section = spaces[n].applied_to(port.lossy);
    GuideMode mode = solve_modes(section, port.wavenumber, 1).front();
    if (mode.propagates() && is_confined(section, mode, port.wavenumber))
      return {std::move(spaces[n]), 1, std::move(mode)};
  }
  return {std::move(spaces.front())};
}

/// How a mode reaches into some of the bodies that an isolation takes away.
struct Intrusion {
  /// Of its energy.
  double share = 0;
  /// Where it is strongest.
  int node = 0;

  bool matters() const { return share > most_energy_in_others; }
};

template <class Counts>
Intrusion intrusion(const GuideSection& whole, const Isolation& isolation, const GuideMode& mode,
                    const Counts& counts) {
  const auto energy = [&](int edge) {
    return is_dielectric(whole.eps[edge])
               ? whole.eps[edge].real() * std::norm(mode.e[edge]) * whole.area(edge)
               : 0;
  };
  double total = 0;
  for (int edge = 0; edge < whole.edges(); ++edge) total += energy(edge);
  double in_others = 0;
  std::pair<double, int> strongest;
  for (const auto& [edge, source] : isolation.edge_copies) {
    if (!counts(edge)) continue;
    in_others += energy(edge);
    strongest = std::max(strongest, {std::norm(mode.e[edge]), edge % whole.nodes()});
  }
  return {in_others / total, strongest.second};
}

double share_within(const CoreWindow& window, const GuideSection& section, const GuideMode& mode) {
  std::array<double, 2> sums{};
  for (int edge = 0; edge < section.edges(); ++edge)
    sums[window.holds(edge % section.nodes())] += std::norm(mode.e[edge]) * section.area(edge);
  return sums[1] / (sums[0] + sums[1]);
}

/// Takes away the dielectric guides outside the window, but for those that the chosen mode reaches into.
template <class Choose>
ModeChoice choose_in_isolation(const PortSections& port, const Isolation& space, CoreWindow window,
                               const Choose& choose) {
  for (bool alone = true;; alone = false) {
    Isolation isolation = window.isolating(space);
    ModeChoice choice = choose(isolation.applied_to(port.lossy), alone);
    choice.isolation = std::move(isolation);
    const auto in_substrate = [&](int edge) {
      return window.in_endless_substrate(edge % port.lossy.nodes());
    };
    // A substrate that the mode leaks into would only add modes of the rectangle's walls.
    const bool leaks =
        can_leak(port.lossy, port.wavenumber, choice.mode->wavenumber.real() / port.wavenumber);
    const Intrusion reached = intrusion(port.lossy, choice.isolation, *choice.mode,
                                        [&](int edge) { return !(leaks && in_substrate(edge)); });
    if (reached.matters()) {
      window.widen_to(reached.node);
      continue;
    }
    choice.energy_in_substrates = intrusion(port.lossy, choice.isolation, *choice.mode, in_substrate).share;
    window.widen_to_substrates();
    if (choice.energy_in_substrates > 0) choice.with_substrates = window.isolating(space);
    return choice;
  }
}

ModeChoice first_within(const CoreWindow& window, const GuideSection& section, double wavenumber) {
  std::vector<GuideMode> modes =
      solve_modes(section, wavenumber, std::min(most_coupled_modes, free_edges(section)));
  auto mode = std::ranges::find_if(modes, [&](const GuideMode& candidate) {
    return candidate.propagates() && share_within(window, section, candidate) >= least_share_at_centre &&
           is_confined(section, candidate, wavenumber);
  });
  if (mode == modes.end()) mode = modes.begin();
  return {{}, static_cast<int>(mode - modes.begin()) + 1, std::move(*mode)};
}

/// Modes are found from the highest index down, since the number of a mode gives its cut-off.
ModeChoice nearest_in(const GuideSection& section, double wavenumber, double index, int rank) {
  const int most = std::min(deck::limits::modes, free_edges(section));
  for (int count = std::min(rank + 1, most);; count = std::min(2 * count, most)) {
    std::vector<GuideMode> modes = solve_modes(section, wavenumber, std::max(count, rank));
    const auto below = std::ranges::count_if(
        modes, [&](const GuideMode& mode) { return mode.wavenumber.real() < index * wavenumber; });
    if (below < rank && count < most) continue;
    if (below == 0 && count < free_edges(section))
      throw std::runtime_error("over " + std::to_string(most) + " of its modes have a higher index");
    std::vector<int> order(modes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(
        order, {}, [&](int n) { return std::pair(std::abs(modes[n].wavenumber / wavenumber - index), n); });
    return {{}, order[rank - 1] + 1, std::move(modes[order[rank - 1]])};
  }
}

/// Of several lines in one space, takes the first mode that runs on the conductor at the centre.
void prefer_line_at_centre(const PortSections& port, const GuideSection& perfect,
                           const GuideConductors& conductors, ModeChoice& choice) {
  if (conductors.line_modes() < 2) return;
  const std::optional<int> central = conductor_near(perfect, conductors, port.centre.middle);
  if (!central) return;
  const GuideSection lossy = choice.isolation.applied_to(port.lossy);
  std::vector<GuideMode> modes = solve_modes(
      lossy, port.wavenumber, std::min({conductors.line_modes(), most_coupled_modes, free_edges(lossy)}));
  const auto mode = std::ranges::find_if(modes, [&](const GuideMode& candidate) {
    return share_of_current(lossy, conductors, candidate, *central) >= least_current_at_centre;
  });
  if (mode == modes.end()) return;
  choice.number = static_cast<int>(mode - modes.begin()) + 1;
  choice.mode = std::move(*mode);
}

}  // namespace

ModeChoice mode_at_centre(const PortSections& port) {
  ModeChoice plain = space_at_centre(port);
  const GuideSection perfect = plain.isolation.applied_to(port.perfect);
  const GuideConductors conductors(perfect);
  prefer_line_at_centre(port, perfect, conductors, plain);
  const CoreWindow window(perfect, port.centre, port.wavenumber);
  const Isolation alone = window.isolating(plain.isolation);
  if (alone.edge_copies.empty()) return plain;

  // The mode of the whole section is exact, so it is kept if it is the right one.
  const GuideSection lossy = plain.isolation.applied_to(port.lossy);
  if (!plain.mode) plain.mode = solve_modes(lossy, port.wavenumber, 1).front();
  const std::optional<LiveConductors> line = live_conductors(lossy, conductors, *plain.mode);
  if ((line && !line->plates) || !intrusion(lossy, alone, *plain.mode, [](int) { return true; }).matters())
    return plain;

  return choose_in_isolation(port, plain.isolation, window, [&](const GuideSection& section, bool one_core) {
    return one_core ? ModeChoice{{}, 1, solve_modes(section, port.wavenumber, 1).front()}
                    : first_within(window, section, port.wavenumber);
  });
}

ModeChoice mode_near_index(const PortSections& port, double index, int rank) {
  const Isolation space = space_at_centre(port).isolation;
  const GuideSection perfect = space.applied_to(port.perfect);
  const auto nearest = [&](const GuideSection& section, bool /*one_core*/) {
    return nearest_in(section, port.wavenumber, index, rank);
  };
  const auto excess = [&](const ModeChoice& choice) {
    return choice.mode->wavenumber / (port.wavenumber * index) - 1.0;
  };
  CoreWindow window(perfect, port.centre, port.wavenumber);
  ModeChoice best = choose_in_isolation(port, space, window, nearest);

  window.widen_to_all_guides();
  if (rank == 1 && window.isolating(space).edge_copies != best.isolation.edge_copies) {
    ModeChoice other = choose_in_isolation(port, space, window, nearest);
    if (std::abs(excess(other)) + spread_of_equal_guides < std::abs(excess(best)) / 2)
      best = std::move(other);
  }
  // A substrate has a mode near every index, so it is meant only if no guide comes up to the target.
  const bool out_of_reach = best.number == 1 && excess(best).real() < -error_of_a_guess;
  return out_of_reach && !best.isolation.edge_copies.empty() ? nearest(port.lossy, false) : best;
}

}  // namespace oth::model
