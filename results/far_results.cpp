#include "results/far_results.hpp"

#include <algorithm>
#include <numbers>
#include <ranges>

#include "results/cross_sections.hpp"
#include "results/diffraction.hpp"
#include "results/far_field.hpp"
#include "results/main_lobe.hpp"
#include "results/power.hpp"
#include "results/run_results.hpp"

namespace oth::analysis {
namespace {

constexpr double four_pi = 4 * std::numbers::pi;
/// Of the current of a port. The mesh costs more.
constexpr double largest_unnoticed_change = 1e-3;

std::vector<std::vector<deck::Angles>> requested_patterns(const deck::Outputs& outputs) {
  std::vector<std::vector<deck::Angles>> patterns;
  if (outputs.far_field) {
    std::vector<deck::Angles>& grid = patterns.emplace_back();
    for (const double theta : outputs.far_field->theta) {
      for (const double phi : outputs.far_field->phi) grid.push_back({theta, phi});
    }
  }
  for (const deck::FarFieldCut& cut : outputs.cuts) {
    std::vector<deck::Angles>& circle = patterns.emplace_back();
    for (int sample = 0; sample <= cut.divisions; ++sample) circle.push_back(cut.direction(sample));
  }
  if (outputs.far_direction) patterns.push_back({*outputs.far_direction});
  return patterns;
}

/// What the sources would give to matched loads.
std::optional<double> available_power(const Solution& solution, const std::vector<Terminal>& terminals) {
  if (solution.source().has_currents()) return {};
  if (solution.deck().feeds.empty()) return solution.source().available_at_ports();
  double power = 0;
  for (std::size_t i = 0; i < terminals.size(); ++i) {
    const double reference = solution.deck().feeds[i].impedance;
    power += std::norm(terminals[i].voltage + reference * terminals[i].current) / (8 * reference);
  }
  return power;
}

double power_in_pattern(const FarField& far_field) {
  return far_field.integrated_intensity() / (2 * far_field.impedance());
}

/// A port that is nearly a pure reactance takes its real power as a small difference, which the residual or a
/// near boundary can swamp. The pattern and the heat are sums of squares, and give it in full.
void restore_resistance(const Solution& solution, const FarField& far_field, SolveResults& results) {
  if (solution.source().available_at_ports() == 0 || !results.modes.empty()) return;
  const int port = std::ranges::max(std::views::iota(0, static_cast<int>(solution.deck().ports.size())), {},
                                    [&](int n) { return std::norm(solution.source().wave_into(n)); });
  PowerBalance& power = *results.power;
  Terminal& terminal = results.terminals[port];
  const double unnoticed = largest_unnoticed_change * std::abs(terminal.voltage * terminal.current) / 2;
  double radiated = power.radiated;
  // Among several ports the boundary would spoil the mutual terms too.
  const bool alone = solution.deck().ports.size() == 1;
  if (alone && std::abs(radiated) > 1e-3 * power.lost && far_field.small() && far_field.carries_all_power()) {
    const double in_pattern = power_in_pattern(far_field);
    if (std::abs(in_pattern - radiated) > 0.02 * in_pattern) radiated = in_pattern;
  }
  const double missing = radiated + power.lost - power.accepted;
  if (radiated < 0 || std::abs(missing) <= 1e-3 * std::abs(power.accepted) || std::abs(missing) > unnoticed)
    return;
  terminal.current += 2 * missing / std::conj(terminal.voltage);
  power.accepted += missing;
  power.radiated = radiated;
}

void add_gain_scales(const Solution& solution, const FarField& far_field, SolveResults& results) {
  const auto against = [&](std::optional<double> watts) {
    return watts > 0 ? std::optional(four_pi / (2 * far_field.impedance() * *watts)) : std::nullopt;
  };
  std::optional<double> radiated = results.power->radiated;
  // Layers guide or absorb some of what leaves the mesh, and that part is in no pattern.
  if (solution.problem().model().exterior().layered()) {
    radiated.reset();
    if (!results.far_fields.empty()) radiated = power_in_pattern(far_field);
  }
  results.far_field_scales = {against(radiated), against(results.power->accepted),
                              against(available_power(solution, results.terminals))};
}

/// A boundary in the near field of a small source takes power of its own, or gives some.
bool misses_pattern(const FarField& far_field, const PowerBalance& power) {
  return far_field.small() && far_field.carries_all_power() &&
         std::abs(power_in_pattern(far_field) - power.radiated) > 0.1 * std::abs(power.radiated);
}

/// Without wave ports the powers balance to the solver's residual, and only a boundary can send power in.
void check_power(const Solution& solution, const FarField& far_field, SolveResults& results) {
  const PowerBalance& power = *results.power;
  const double accepted = std::abs(power.accepted);
  const double at_ports = solution.source().available_at_ports();
  const double available = at_ports > 0 ? at_ports : model::Source::available_power;
  double allowed = HUGE_VAL;
  if (!results.far_fields.empty()) {
    allowed = 0.01 * accepted;
  } else if (solution.source().has_currents()) {
    // The residual blurs the real power by its share of the reactive, which may be far larger.
    const double noise = 10 * solution.deck().solver.tolerance * apparent_power_of_currents(solution);
    allowed = std::max(0.01 * accepted, noise);
  } else if (!solution.deck().ports.empty()) {
    // What is lost in the rounding of a port's watt matters only to an antenna's resistance.
    const bool antenna =
        solution.deck().ports.size() == 1 && power.radiated != 0 && far_field.obstacles().empty();
    allowed = std::min(0.01 * available, antenna ? 0.1 * accepted : HUGE_VAL);
  }
  // The power of a mode is that of its voltage and current only as far as the guide has no loss.
  for (const PortMode& mode : results.modes) {
    const double loss = mode.cut_off ? 0 : std::abs(mode.index.imag() / mode.index.real());
    allowed = std::max(allowed, (0.01 + loss) * available);
  }
  const std::string lead = "at " + model::frequency_text(solution.problem().hz());
  if (results.modes.empty() && std::abs(power.accepted - power.radiated - power.lost) > allowed) {
    results.faults.push_back(lead +
                             " the radiated and the lost power do not add up to the accepted, so gain and "
                             "resistance cannot be right. Lower solver.tolerance");
  } else if (-power.radiated > allowed || (!results.far_fields.empty() && misses_pattern(far_field, power))) {
    results.faults.push_back(
        lead + " the radiated power is " + (power.radiated < 0 ? "negative" : "not that of the pattern") +
        ", so gain, loss and resistance cannot be right. Move the absorbing boundary away");
  }
}

/// The term of a cell at an oblique interface can take back more heat than its edges give, where the field
/// changes much from one edge to the next.
void check_losses(const Solution& solution, SolveResults& results) {
  const PowerBalance& power = *results.power;
  const double allowed =
      1e-3 * std::max({std::abs(power.accepted), std::abs(power.radiated), std::abs(power.lost)});
  const std::vector<model::WavePort>& guides = solution.problem().model().elements().waves;
  for (const auto& [name, watts] : power.lost_by_body) {
    // An idle wave port's share is a difference of waves, and no heat.
    if (watts >= -allowed || std::ranges::count(guides, name, &model::WavePort::name) > 0) continue;
    results.faults.push_back("at " + model::frequency_text(solution.problem().hz()) + " the loss in " +
                             model::quoted_name(name) +
                             " is negative, so it cannot be right. Refine the mesh at its surface");
  }
}

void add_plane_wave_results(const Solution& solution, const FarField& far_field, SolveResults& results) {
  const bool periodic_cell = solution.source().incident()->wave().periodic_cell;
  results.far_field_scales.rcs = four_pi;
  if (periodic_cell) add_diffraction(solution, results);
  // A periodic cell has reflectance in their place, but OpenFDTD prints cross sections for it too.
  if (periodic_cell && !solution.conventions().periodic_cell_radiates) return;
  // Nobody asks for cross sections, so a deck that has none is not refused.
  if (far_field.obstacles().empty() || (!solution.conventions().strict && !periodic_cell)) {
    add_cross_sections(solution, far_field, results);
  } else {
    results.warnings.push_back("the cross sections are left out, since " +
                               far_field.obstacles().front().cause);
  }
}

}  // namespace

void add_far_results(const Solution& solution, bool wants_patterns, SolveResults& results) {
  const FarField far_field(solution);
  if (wants_patterns && !solution.source().is_beam()) {
    for (const auto& directions : requested_patterns(solution.deck().outputs)) {
      results.far_fields.push_back(far_field.at(directions));
    }
  }
  if (!solution.source().incident()) {
    results.power = power_balance(solution, results.terminals);
    restore_resistance(solution, far_field, results);
    if (!solution.source().is_beam()) add_gain_scales(solution, far_field, results);
    check_power(solution, far_field, results);
    check_losses(solution, results);
    // A single direction is no pattern, and is asked for where speed matters.
    const auto is_pattern = [](const std::vector<FarFieldSample>& samples) { return samples.size() > 1; };
    if (std::ranges::any_of(results.far_fields, is_pattern) && far_field.obstacles().empty())
      results.main_lobe = main_lobe(far_field, *pattern_peak(results));
  } else if (!solution.source().has_currents()) {
    add_plane_wave_results(solution, far_field, results);
  }
  if (results.far_fields.empty() && !results.cross_section) return;
  // Only OpenFDTD's rules get here with an obstacle, and give what OpenFDTD would.
  const std::string subject = results.far_fields.empty() ? "the cross sections" : "the far field";
  for (const model::Obstacle& obstacle : far_field.obstacles())
    results.faults.push_back(subject + " cannot be right, since " + obstacle.cause + ". " + obstacle.advice);
}

}  // namespace oth::analysis
