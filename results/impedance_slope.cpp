#include "results/impedance_slope.hpp"

#include "blas/level1.hpp"
#include "operators/curl_curl.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/elements.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

/// Only the matrix is differenced, and it has no resonances. A smaller step would drown in rounding.
constexpr double relative_step = 1e-5;

/// u^T A u, over the free edges. The currents in thin wires count as unknowns of their own, since their
/// admittance does have resonances.
Phasor reaction(const Problem& problem, const Solution& solution, const Vector& u, Vector& scratch) {
  System fields = problem.system();
  fields.circuits.erase(fields.circuits.end() - std::ssize(problem.wires()), fields.circuits.end());
  make_matrix_free_operator(u.device(), fields)->apply(u, scratch);
  Phasor in_wires;
  for (std::size_t n = 0; n < problem.wires().size(); ++n)
    in_wires += problem.wires()[n].reaction(solution.wire_currents()[n]);
  return to_std(zdotu(u, scratch)) +
         std::pow(solution.problem().system().wavenumber * deck::eta0, 2) * in_wires;
}

}  // namespace

std::optional<Phasor> impedance_slope(const Solution& solution, int source, const Vector& u,
                                      const std::vector<Terminal>& terminals) {
  const Problem& problem = solution.problem();
  const deck::Description& deck = problem.model().description();
  const model::Elements& elements = problem.model().elements();
  const bool port = source < std::ssize(deck.ports);
  const bool lone_feed = deck.ports.empty() && deck.feeds.size() == 1 && elements.currents.empty();
  if (!(port || lone_feed) || !elements.waves.empty() || deck.plane_wave) return std::nullopt;

  // The step stays within the band, beyond which a material may be unknown.
  const std::vector<double> band = deck.all_frequencies();
  const double step = (2 * problem.hz() < band.front() + band.back() ? 1 : -1) * relative_step * problem.hz();
  if (2 * std::abs(step) > band.back() - band.front()) return std::nullopt;
  Vector scratch = u.like();
  const Phasor change = reaction(Problem(problem.model(), problem.hz() + step), solution, u, scratch) -
                        reaction(problem, solution, u, scratch);

  const auto [voltage, current] = terminals.at(source);
  const Phasor impedance = voltage / current;
  const double resistance = port ? deck.ports[source].impedance : deck.feed_resistance;
  // A port on a wire is a voltage in series with its resistance, and any other a current beside it.
  const bool in_series = std::ranges::any_of(elements.lumped, [&](const model::Element& element) {
    return element.line && solution.source().drives(element);
  });
  const Phasor of_source =
      in_series ? impedance + resistance : impedance * (resistance > 0 ? 1.0 + impedance / resistance : 1.0);
  const Phasor slope =
      -change / step / (Phasor(0, problem.system().wavenumber * deck::eta0) * current * current) +
      of_source / problem.hz();
  return is_finite(slope) ? std::optional(slope) : std::nullopt;
}

}  // namespace oth::analysis
