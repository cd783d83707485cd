#include "results/impedance_slope.hpp"

#include "blas/level1.hpp"
#include "operators/curl_curl.hpp"
#include "raster/elements.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

/// Only the matrix is differenced, and it has no resonances. A smaller step would drown in rounding.
constexpr double relative_step = 1e-5;

/// u^T A u, over the free edges.
Phasor reaction(const Problem& problem, const Vector& u, Vector& scratch) {
  make_matrix_free_operator(u.device(), problem.system())->apply(u, scratch);
  return to_std(zdotu(u, scratch));
}

}  // namespace

std::optional<Phasor> impedance_slope(const Problem& problem, int source, const Vector& u,
                                      const std::vector<Terminal>& terminals) {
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
  const Phasor change =
      reaction(Problem(problem.model(), problem.hz() + step), u, scratch) - reaction(problem, u, scratch);

  const auto [voltage, current] = terminals.at(source);
  const Phasor impedance = voltage / current;
  const double resistance = port ? deck.ports[source].impedance : deck.feed_resistance;
  const Phasor slope =
      -change / step / (Phasor(0, problem.system().wavenumber * deck::eta0) * current * current) +
      impedance * (resistance > 0 ? 1.0 + impedance / resistance : 1.0) / problem.hz();
  return is_finite(slope) ? std::optional(slope) : std::nullopt;
}

}  // namespace oth::analysis
