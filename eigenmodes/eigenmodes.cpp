#include "eigenmodes/eigenmodes.hpp"

#include <algorithm>

#include "blas/errors.hpp"
#include "blas/profile.hpp"
#include "eigenmodes/correction.hpp"
#include "eigenmodes/roughness.hpp"
#include "eigenmodes/search.hpp"
#include "physics/checks.hpp"
#include "results/text.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

/// How far a mode may lie above and below the band of its mesh, as factors. The low end sets only the margin.
constexpr double above_band = 1.05;
constexpr double below_band = 1.25;
/// That of a wave with ten cells to its period, the fewest that any result may have.
constexpr double roughest_mode = 0.39;

Eigenmode as_result(const eigenmodes::CorrectedMode& corrected) {
  const Complex eigenvalue = corrected.mode.eigenvalue;
  const Complex hz = eigenmodes::frequency_of(eigenvalue);
  if (corrected.feels_pml) return {hz.re, std::nan("")};
  return {hz.re, std::abs(eigenvalue.im) < eigenmodes::least_decay * eigenvalue.re ? 0 : 2 * hz.im};
}

void check_eigenmode(const Model& model, const Eigenmode& mode, EigenmodeResults& results) {
  const deck::Description& deck = model.description();
  const std::string subject = "the eigenmode at " + frequency_text(mode.hz);
  if (std::isnan(mode.linewidth)) {
    results.warnings.push_back(subject +
                               " has no Q, since its near field reaches the PML, which then decides how "
                               "fast it decays. Widen mesh.region");
  } else if (mode.linewidth < 0) {
    results.faults.push_back(subject +
                             " grows with time, which a passive model cannot do. Move the absorbing boundary "
                             "away, or lower solver.tolerance");
  }
  const double wavelength = deck::speed_of_light / mode.hz;
  for (const model::Substance& substance : model.scene().substances) {
    const deck::Material& material = deck.materials[substance.material];
    if (material.table.empty() ||
        (wavelength >= material.table.front().wavelength && wavelength <= material.table.back().wavelength))
      continue;
    results.faults.push_back(subject + " lies beyond the table of " + model::quoted_name(material.name) +
                             ". Extend it, or ask for fewer modes");
    break;
  }
}

/// Each step of the staircase that stands for a body of negative permittivity has resonances of its own.
void check_plasmon(const Model& model, const Eigenmode& mode, const Vector& field,
                   EigenmodeResults& results) {
  const auto material_of = [&](const model::Substance& substance) -> const deck::Material& {
    return model.description().materials[substance.material];
  };
  const std::vector<model::Substance>& substances = model.scene().substances;
  const auto negative = std::ranges::find_if(substances, [&](const model::Substance& substance) {
    return !substance.metal && material_of(substance).permittivity(mode.hz).real() < 0;
  });
  if (negative == substances.end() || eigenmodes::roughness(model, field) < roughest_mode) return;
  results.faults.push_back("the eigenmode at " + frequency_text(mode.hz) +
                           " varies from cell to cell, so it may belong to the corners that the mesh gives " +
                           model::quoted_name(material_of(*negative).name) +
                           ". Move eigenmodes.near to a peak of a driven "
                           "sweep, or ask for fewer");
}

void check_eigenmodes(const eigenmodes::Setting& setting, SolvedEigenmodes& solved) {
  const Model& model = setting.model;
  EigenmodeResults& results = solved.results;
  for (std::size_t n = 0; n < results.modes.size(); ++n) {
    check_eigenmode(model, results.modes[n], results);
    check_plasmon(model, results.modes[n], solved.fields[n], results);
  }
  if (results.converged && std::ssize(results.modes) < setting.request().count) {
    const std::string range = fmt::format("with a Q of 2 or more {} {}",
                                          setting.open() ? "within a factor of 2 of" : "above a third of",
                                          frequency_text(setting.request().near));
    if (results.modes.empty()) {
      results.faults.push_back("the mesh has no eigenmode " + range +
                               ". Check eigenmodes.near and the units");
    } else {
      results.warnings.push_back(fmt::format("only {} of {} eigenmodes were found {}", results.modes.size(),
                                             setting.request().count, range));
    }
  }
  const deck::Description& deck = model.description();
  if (results.modes.empty() || results.modes.back().hz <= above_band * deck.all_frequencies().back()) return;
  for (std::string& warning : resolution_warnings(deck, model.scene(), model.mesh(), results.modes.back().hz))
    results.warnings.push_back(std::move(warning));
}

}  // namespace

SolvedEigenmodes find_eigenmodes(const Model& model, const Device& device, const SolverOptions& options,
                                 const SolveObserver& observer) {
  const TraceRange range("eigenmodes");
  eigenmodes::Setting setting{model, device, options, observer};
  SolvedEigenmodes solved;
  EigenmodeResults& results = solved.results;
  const auto fail = [&](const std::string& cause) {
    results.converged = false;
    results.warnings.push_back("the search for eigenmodes did not converge: " + cause);
  };
  try {
    auto shift = std::make_unique<eigenmodes::Shift>(setting, setting.request().near);
    const eigenmodes::Found found = search(setting, *shift);
    if (!found.complete)
      fail("others may lie nearer than those found. Move eigenmodes.near, or ask for fewer");
    eigenmodes::Corrected corrected = correct(setting, shift, found.modes);
    for (const double hz : corrected.failures)
      fail("a mode near " + frequency_text(hz) + " is left out. Move eigenmodes.near there");
    std::ranges::sort(corrected.modes, {}, [](const auto& one) { return as_result(one).hz; });
    for (eigenmodes::CorrectedMode& one : corrected.modes) {
      results.modes.push_back(as_result(one));
      solved.fields.push_back(std::move(one.mode.state.field));
    }
  } catch (const eigenmodes::SolveFailed& error) {
    fail(error.what());
  } catch (const SingularMatrix& error) {
    fail(error.what());
  }
  results.solves = setting.solves;
  results.iterations = setting.iterations;
  check_eigenmodes(setting, solved);
  return solved;
}

int fields_for_eigenmodes(const deck::Description& description) {
  return description.eigenmodes ? eigenmodes::fields_in_search(description.eigenmodes->count) : 0;
}

std::vector<double> band_for_eigenmodes(const deck::Description& unmeshed, const EigenmodeResults& results) {
  if (unmeshed.has_source() || !unmeshed.has_automatic_axis() || !results.converged || results.modes.empty())
    return {};
  const std::vector<double>& band = unmeshed.frequencies;
  const double lowest = results.modes.front().hz;
  const double highest = results.modes.back().hz;
  if (highest <= above_band * band.back() &&
      (!eigenmodes::is_open(unmeshed) || lowest >= band.front() / below_band))
    return {};
  const double top = std::max(highest, band.back());
  return lowest < top ? std::vector{lowest, top} : std::vector{top};
}

deck::Description with_eigenmode_band(deck::Description description, const std::vector<double>& band) {
  if (band.empty()) return description;
  description.frequencies = band;
  // From far below the first mode the same ones are nearest, but static fields hide them for longer.
  description.eigenmodes->near = std::max(description.eigenmodes->near, band.front() / 2);
  return description;
}

}  // namespace oth
