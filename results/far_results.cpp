#include "results/far_results.hpp"

#include <numbers>

#include "deck/constants.hpp"
#include "results/diffraction.hpp"
#include "results/far_field.hpp"
#include "results/power.hpp"

namespace oth::analysis {
namespace {

constexpr double four_pi = 4 * std::numbers::pi;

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
  if (solution.deck().feeds.empty()) return model::Source::available_power;
  double power = 0;
  for (std::size_t i = 0; i < terminals.size(); ++i) {
    const double reference = solution.deck().feeds[i].impedance;
    power += std::norm(terminals[i].voltage + reference * terminals[i].current) / (8 * reference);
  }
  return power;
}

void add_gain_scales(const Solution& solution, const FarField& far_field, SolveResults& results) {
  const auto against = [&](std::optional<double> watts) {
    return watts > 0 ? std::optional(four_pi / (2 * far_field.impedance() * *watts)) : std::nullopt;
  };
  const PowerBalance& power = *results.power;
  results.far_field_scales = {against(power.radiated), against(power.accepted),
                              against(available_power(solution, results.terminals))};
  const double imbalance = std::max(std::abs(power.accepted - power.radiated - power.lost), -power.radiated);
  // Without a pattern, what is lost in the rounding of a port's watt matters only to an antenna's resistance.
  const bool antenna = solution.deck().ports.size() == 1 && power.radiated != 0 &&
                       far_field.doubts().empty() && imbalance > 0.1 * std::abs(power.accepted);
  const bool matters = !results.far_fields.empty() ? far_field.doubts().empty()
                                                   : !solution.deck().ports.empty() && imbalance > 0.01;
  if ((matters || antenna) && imbalance > 0.01 * std::abs(power.accepted)) {
    results.warnings.push_back(
        "at " + model::frequency_text(solution.problem().hz()) +
        " the radiated power is negative, or does not add up with the lost to the accepted, so gain, "
        "loss and resistance are doubtful. Move the absorbing boundary away, or lower solver.tolerance");
  }
}

/// Round a body far smaller than a wavelength the flux is lost in the reactive field, but the pattern is
/// smooth.
double integrated_intensity(const FarField& far_field) {
  constexpr int steps = 24;
  std::vector<deck::Angles> directions;
  for (int theta = 0; theta < steps; ++theta) {
    for (int phi = 0; phi < steps; ++phi)
      directions.push_back({(theta + 0.5) * 180 / steps, (phi + 0.5) * 360 / steps});
  }
  double sum = 0;
  for (const FarFieldSample& sample : far_field.at(directions))
    sum += sample.intensity() * std::sin(sample.theta * deck::radians_per_degree);
  return sum * 2 * std::numbers::pi * std::numbers::pi / (steps * steps);
}

CrossSections cross_sections(const Solution& solution, const FarField& far_field) {
  const model::Incident& incident = *solution.source().incident();
  const model::Illumination& wave = incident.wave();
  const deck::PlaneWave& source = *solution.deck().plane_wave;
  const std::vector<FarFieldSample> far =
      far_field.at({{source.theta, source.phi}, {180 - source.theta, 180 + source.phi}});
  const model::Medium& medium = incident.arrival_medium();
  const double per_watt = far_field.copies() * 2 * deck::eta0 / (medium.index() / medium.mu).real();

  CrossSections sections{four_pi * far[0].intensity(), four_pi * far[1].intensity(),
                         per_watt * radiated_power(solution, false)};
  const bool tiny = far_field.doubts().empty() && far_field.size_in_radians() < 0.5;
  if (tiny) sections.scattering = integrated_intensity(far_field);
  for (const auto& entry : lost_power(solution)) sections.absorption += per_watt * entry.second;
  sections.extinction = sections.scattering + sections.absorption;
  const model::Mesh& mesh = solution.mesh();
  if (tiny || !wave.uniform() || !far_field.doubts().empty() || mesh.periodic(0) || mesh.periodic(1) ||
      mesh.periodic(2)) {
    return sections;
  }
  const model::Spherical ahead = model::spherical(far[1].theta, far[1].phi);
  const Phasor3 at_origin = incident.arriving_at({})[0];
  Phasor overlap;
  for (int c = 0; c < 3; ++c) {
    overlap += std::conj(at_origin[c]) * (far[1].e_theta * ahead.theta[c] + far[1].e_phi * ahead.phi[c]);
  }
  const double removed =
      std::exchange(sections.extinction, -four_pi / far_field.wavenumber() * overlap.imag());
  if (sections.extinction != 0) sections.optical_theorem_error = std::abs(removed / sections.extinction - 1);
  return sections;
}

}  // namespace

void add_far_results(const Solution& solution, bool wants_patterns, SolveResults& results) {
  const FarField far_field(solution);
  const model::Incident* incident = solution.source().incident();
  if (wants_patterns) {
    for (const auto& directions : requested_patterns(solution.deck().outputs)) {
      results.far_fields.push_back(far_field.at(directions));
    }
  }
  if (!incident) {
    results.power = power_balance(solution, results.terminals);
    add_gain_scales(solution, far_field, results);
  } else if (!solution.source().has_currents()) {
    results.far_field_scales.rcs = four_pi;
    // A periodic cell has reflectance in their place, but OpenFDTD prints cross sections for it too.
    if (!incident->wave().periodic_cell || solution.openfdtd())
      results.cross_section = cross_sections(solution, far_field);
    if (incident->wave().periodic_cell) add_diffraction(solution, results);
  }
  if (const auto& sections = results.cross_section;
      sections && far_field.doubts().empty() &&
      (sections->scattering < 0 || sections->optical_theorem_error > 0.1)) {
    results.warnings.push_back("the cross sections at " + model::frequency_text(solution.problem().hz()) +
                               " fail the optical theorem, so the extinction above all is doubtful. Refine "
                               "the mesh, or move the boundary away");
  }
  if (results.far_fields.empty() && !results.cross_section) return;
  const std::string lead =
      results.far_fields.empty() ? "the cross sections cannot be right: " : "the far field cannot be right: ";
  for (const std::string& doubt : far_field.doubts()) results.warnings.push_back(lead + doubt);
}

}  // namespace oth::analysis
