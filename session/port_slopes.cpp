#include "session/port_slopes.hpp"

#include "blas/level1.hpp"
#include "operators/curl_curl.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/elements.hpp"
#include "results/solution.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

/// Only the matrix is differenced, and it has no resonances. A smaller step would drown in rounding.
constexpr double relative_step = 1e-5;

double source_resistance(const deck::Description& deck, int source) {
  return deck.ports.empty() ? deck.feed_resistance : deck.ports[source].impedance;
}

}  // namespace

std::optional<Phasor> reflection_slope(const FrequencyResults& results, std::size_t port) {
  const std::optional<Phasor>& slope = results.solves[port].impedance_slope;
  if (!slope) return std::nullopt;
  const auto [impedance, reference] = results.zin[port];
  return 2 * reference * *slope / ((impedance + reference) * (impedance + reference));
}

bool PortSlopes::are_found_for(const deck::Description& deck) {
  const bool lone_feed = deck.feeds.size() == 1 && !deck.has_currents();
  return deck.adaptive_sweep && !deck.plane_wave && (!deck.ports.empty() || lone_feed) &&
         std::ranges::none_of(deck.ports, [](const deck::Port& port) { return port.wave.has_value(); });
}

PortSlopes::PortSlopes(const Problem& problem, int threads) : problem_(problem) {
  const deck::Description& deck = problem.model().description();
  if (!are_found_for(deck)) return;
  // The step stays within the band, beyond which a material may be unknown.
  const std::vector<double> band = deck.all_frequencies();
  step_ = (2 * problem.hz() < band.front() + band.back() ? 1 : -1) * relative_step * problem.hz();
  if (2 * std::abs(step_) > band.back() - band.front()) return;
  stepped_ = std::async(threads > 0 ? std::launch::async : std::launch::deferred,
                        [&model = problem.model(), hz = problem.hz() + step_, threads] {
                          if (threads > 0) set_cpu_threads(threads);
                          return std::make_shared<const Problem>(model, hz);
                        });
}

PortSlopes::Driven PortSlopes::driven(const SolveResults& results, int source, const Vector& u) const {
  const auto [voltage, current] = results.terminals.at(source);
  const double resistance = source_resistance(problem_.model().description(), source);
  Driven own{.source = source, .wave = (voltage + resistance * current) / (2 * std::sqrt(resistance))};
  if (!problem_.wires().empty()) own.wire_currents = analysis::Solution(problem_, source, u).wire_currents();
  own.in_series = std::ranges::any_of(problem_.model().elements().lumped, [&](const model::Element& element) {
    return element.line && problem_.source(source).drives(element);
  });
  return own;
}

/// The currents in thin wires count as unknowns of their own, since their admittance does have resonances.
std::vector<Phasor> PortSlopes::reaction_slopes(const std::vector<Tested>& tested) const {
  const Tested& solved = tested.front();
  const Phasor scale(0, problem_.system().wavenumber * deck::eta0);
  std::vector<Phasor> slopes(tested.size());
  Vector image = solved.field.like();
  for (const auto& [problem, sign] : {std::pair{stepped_.get().get(), 1.0}, {&problem_, -1.0}}) {
    const System& whole = problem->system();
    const System fields{
        .grid = whole.grid,
        .wavenumber = whole.wavenumber,
        .map = whole.map,
        .table = whole.table,
        .circuits = {whole.circuits.begin(), whole.circuits.end() - std::ssize(problem->wires())}};
    make_matrix_free_operator(image.device(), fields)->apply(solved.field, image);
    for (std::size_t n = 0; n < tested.size(); ++n) {
      Phasor reaction = to_std(zdotu(tested[n].field, image)) / scale;
      for (std::size_t wire = 0; wire < problem->wires().size(); ++wire) {
        reaction -= scale * problem->wires()[wire].reaction(tested[n].driven.wire_currents[wire],
                                                            solved.driven.wire_currents[wire]);
      }
      slopes[n] += sign * reaction / step_;
    }
  }
  return slopes;
}

void PortSlopes::add_to(SolveResults& results, int source, const Vector& u, Vector& kept) {
  const deck::Description& deck = problem_.model().description();
  if (!stepped_.valid() || source >= std::max<Index>(std::ssize(deck.ports), 1)) return;
  const double hz = problem_.hz();
  Driven own = driven(results, source, u);
  std::vector<Tested> tested{{own, u}};
  if (source > 0 && kept_.source == source - 1) tested.push_back({kept_, kept});
  const std::vector<Phasor> slopes = reaction_slopes(tested);

  const auto [voltage, current] = results.terminals[source];
  const Phasor impedance = voltage / current;
  const double resistance = source_resistance(deck, source);
  const Phasor of_source = own.in_series ? impedance + resistance
                                         : impedance * (resistance > 0 ? 1.0 + impedance / resistance : 1.0);
  if (const Phasor slope = of_source / hz - slopes.front() / (current * current); is_finite(slope))
    results.impedance_slope = slope;

  if (tested.size() > 1) {
    const Terminal& other = results.terminals[kept_.source];
    const double load = source_resistance(deck, kept_.source);
    const Phasor transfer = (other.voltage - load * other.current) / (2 * std::sqrt(load)) / own.wave;
    const double of_sources = 1 - own.in_series - kept_.in_series;
    if (const Phasor slope = of_sources * transfer / hz - slopes.back() / (2.0 * own.wave * kept_.wave);
        is_finite(slope))
      results.transfer_slope = slope;
  }
  if (source + 1 >= std::ssize(deck.ports)) return;
  zcopy(u, kept);
  kept_ = std::move(own);
}

}  // namespace oth
