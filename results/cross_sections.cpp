#include "results/cross_sections.hpp"

#include <numbers>

#include "results/power.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

constexpr double largest_theorem_error = 0.1;
/// In radians. A weak scatterer's extinction is a small part of its forward amplitude, so a phase error that
/// no result feels can swamp it.
constexpr double harmless_phase_error = 0.03;

/// In square metres. Its imaginary part is the extinction, by the optical theorem.
Phasor forward_amplitude(const model::Incident& incident, const FarField& far_field,
                         const FarFieldSample& ahead) {
  const model::Spherical frame = model::spherical(ahead.theta, ahead.phi);
  const Phasor3 at_origin = incident.arriving_at({})[0];
  Phasor overlap;
  for (int c = 0; c < 3; ++c)
    overlap += std::conj(at_origin[c]) * (ahead.e_theta * frame.theta[c] + ahead.e_phi * frame.phi[c]);
  return -4 * std::numbers::pi / far_field.wavenumber() * overlap;
}

}  // namespace

void add_cross_sections(const Solution& solution, const FarField& far_field, SolveResults& results) {
  const model::Incident& incident = *solution.source().incident();
  const deck::PlaneWave& source = *solution.deck().plane_wave;
  const std::vector<FarFieldSample> far =
      far_field.at({{source.theta, source.phi}, {180 - source.theta, 180 + source.phi}});
  const model::Medium& medium = incident.arrival_medium();
  const double per_watt = far_field.copies() * 2 * deck::eta0 / (medium.index() / medium.mu).real();

  CrossSections& sections = results.cross_section.emplace();
  sections.backward = 4 * std::numbers::pi * far[0].intensity();
  sections.forward = 4 * std::numbers::pi * far[1].intensity();
  for (const auto& entry : lost_power(solution)) sections.absorption += per_watt * entry.second;
  const auto set_scattering = [&](double area) {
    sections.scattering = area;
    sections.extinction = area + sections.absorption;
  };
  const bool has_pattern = far_field.carries_all_power();
  if (has_pattern && far_field.tiny()) return set_scattering(far_field.integrated_intensity());
  // With what lossy layers take of it on the way, the flux does not depend on where the mesh ends.
  set_scattering(per_watt * (radiated_power(solution, false) + heat_in_layers(solution, false)));
  if (!far_field.obstacles().empty()) return;

  const bool open = has_pattern && incident.wave().uniform();
  const Phasor amplitude = open ? forward_amplitude(incident, far_field, far[1]) : 0;
  const auto mismatch = [&] { return open ? std::abs(sections.extinction - amplitude.imag()) : 0; };
  // A boundary in the near field spoils the flux long before the pattern.
  if (has_pattern && (sections.scattering < 0 || mismatch() > largest_theorem_error * sections.extinction))
    set_scattering(far_field.integrated_intensity());
  if (amplitude.imag() != 0) sections.optical_theorem_error = mismatch() / std::abs(amplitude.imag());
  const double allowed =
      largest_theorem_error * sections.extinction + harmless_phase_error * std::abs(amplitude);
  if (sections.scattering >= 0 && mismatch() <= allowed) return;
  results.faults.push_back("the cross sections at " + model::frequency_text(solution.problem().hz()) +
                           (open ? " fail the optical theorem" : " are negative") +
                           ". Refine the mesh, or move the boundary away");
}

}  // namespace oth::analysis
