#include "results/analysis.hpp"

#include <algorithm>

#include "blas/profile.hpp"
#include "results/far_results.hpp"
#include "results/metal_currents.hpp"
#include "results/power.hpp"
#include "results/sar.hpp"
#include "results/waves.hpp"

namespace oth {
namespace {

using analysis::Solution;

void add_point_voltages(const Solution& solution, SolveResults& results) {
  std::vector<model::Edge> edges = solution.problem().model().elements().points;
  if (edges.empty()) return;
  const deck::Direction& direction = solution.deck().outputs.propagation;
  for (const int step : {-direction.sign, direction.sign}) {
    model::Edge beside = edges[0];
    beside.at[direction.axis] += step;
    edges.push_back(beside);
  }
  results.point_voltages = solution.voltages(edges);
  results.beside_first_point = {results.point_voltages[edges.size() - 2], results.point_voltages.back()};
  results.point_voltages.resize(edges.size() - 2);
}

NearField field_in(const Solution& solution, const Box& nodes, bool total) {
  NearField field = solution.at_nodes(nodes, total);
  if (solution.deck().outputs.sar) field.sar = analysis::sar_at_nodes(solution, nodes);
  return field;
}

void add_near_fields(const Solution& solution, SolveResults& results) {
  const model::Mesh& mesh = solution.mesh();
  const deck::Outputs& outputs = solution.deck().outputs;
  const Box all{{0, 0, 0}, {mesh.cells(0) + 1, mesh.cells(1) + 1, mesh.cells(2) + 1}};
  const auto limit = [&](Box& box, int axis, double from, double to) {
    box.low[axis] = mesh.nearest_node(axis, from);
    box.high[axis] = mesh.nearest_node(axis, to) + 1;
  };
  for (const deck::Probe& probe : outputs.probes) results.probes.push_back(solution.probe(probe.at));
  for (const deck::FieldPlane& plane : outputs.planes) {
    Box box = all;
    limit(box, plane.normal, plane.position, plane.position);
    for (int i = 0; i < 2 && plane.window; ++i) {
      limit(box, deck::axes_across(plane.normal)[i], (*plane.window)[i][0], (*plane.window)[i][1]);
    }
    results.planes.push_back(field_in(solution, box, plane.incident));
  }
  for (const deck::FieldLine& line : outputs.lines) {
    Box box = all;
    for (int i = 0; i < 2; ++i)
      limit(box, deck::axes_across(line.axis)[i], line.position[i], line.position[i]);
    results.lines.push_back(field_in(solution, box, line.incident));
  }
}

/// By reciprocity, from the work that the field does on the currents which would launch the beam.
double beam_coupling(const Solution& solution, const SolveResults& results) {
  const std::vector<model::EdgeCurrent>& currents = solution.problem().beam();
  std::vector<analysis::Sample> samples;
  samples.reserve(currents.size());
  for (const model::EdgeCurrent& current : currents) samples.push_back({false, current.edge});
  Phasor reaction;
  for (auto current = currents.begin(); const Phasor e : solution.read(samples))
    reaction += e * current++->moment;
  const model::Source& source = solution.source();
  return std::norm(reaction / 4.0) /
         (source.has_currents() ? results.power->accepted : source.available_at_ports());
}

std::vector<double> port_coupling(const deck::Description& deck, const SolveResults& results) {
  std::vector<double> shares;
  for (int port = 0; port < std::ssize(deck.ports); ++port) {
    const auto mode = std::ranges::find(results.modes, port, &PortMode::port);
    const bool lumped = mode == results.modes.end();
    const Phasor impedance = lumped ? deck.ports[port].impedance : mode->impedance;
    const auto [voltage, current] = results.terminals[port];
    shares.push_back(
        lumped || !mode->cut_off ? std::norm(voltage - impedance * current) / (8 * std::abs(impedance)) : 0);
  }
  return shares;
}

}  // namespace

SolveResults analyse(const Problem& problem, int source, const Vector& u) {
  const TraceRange range("analyse");
  const Solution solution(problem, source, u);
  const bool wants_fields = solution.deck().wants_fields_at(problem.hz());
  SolveResults results{.source = problem.model().source_name(source)};
  if (source >= problem.model().first_eigenmode()) {
    add_near_fields(solution, results);
    return results;
  }
  results.terminals = terminals(solution);
  if (source < std::ssize(solution.deck().ports) &&
      solution.deck().frequencies.size() + solution.deck().outputs.frequencies.size() > 1)
    results.dwell_seconds = stored_energy(solution) / solution.source().available_at_ports();
  results.modes = analysis::port_modes(problem);
  add_point_voltages(solution, results);
  add_far_results(solution, wants_fields, results);
  if (solution.source().is_beam()) {
    results.port_coupling = port_coupling(solution.deck(), results);
  } else if (solution.deck().beam) {
    results.beam_coupling = beam_coupling(solution, results);
  }
  if (!wants_fields) return results;
  add_near_fields(solution, results);
  if (solution.deck().outputs.sar) add_sar(solution, results);
  if (solution.deck().outputs.surface_currents) results.currents = metal_currents(solution);
  return results;
}

NearField near_field(const Problem& problem, int source, const Vector& u, const Box& nodes) {
  return field_in(Solution(problem, source, u), nodes, true);
}

}  // namespace oth
