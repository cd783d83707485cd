#include "physics/wire_circuit.hpp"

#include "text/constants.hpp"

namespace oth::model {

WireCircuit::WireCircuit(const Problem& problem, const wires::Cluster& cluster, System& system)
    : law_(cluster, problem.model().description(), problem.model().scene(), problem.model().mesh(),
           problem.model().elements(), problem.media(), problem.hz(),
           {to_std(problem.axis(0).phase), to_std(problem.axis(1).phase), to_std(problem.axis(2).phase)}),
      system_(system),
      number_(system.circuits.size()) {
  const Mesh& mesh = problem.model().mesh();
  std::vector<Circuit::Tap> taps;
  taps.reserve(cluster.taps.size());
  for (const wires::Tap& tap : cluster.taps) {
    const Complex weight = tap.length / problem.edge_scale(tap.edge);
    const Complex phase = law_.phase_over(tap.periods);
    taps.push_back({tap.unknown, mesh.solver_axis(tap.edge.axis), mesh.solver_site(tap.edge.at),
                    conj(phase) * weight, phase * weight});
  }
  std::vector<Complex> impedance;
  for (const Phasor ohms : law_.impedance())
    impedance.emplace_back(ohms / Phasor(0, system.wavenumber * deck::eta0));
  system.circuits.emplace_back(std::move(taps), std::move(impedance));
}

std::vector<Phasor> WireCircuit::currents(std::vector<Phasor> voltages,
                                          std::span<const Phasor> fields) const {
  for (auto field = fields.begin(); const wires::Tap& tap : law_.cluster().taps)
    voltages[tap.unknown] += *field++ * tap.length * law_.phase_over(tap.periods);
  const std::vector<Complex>& admittance = system_.circuits[number_].admittance;
  const std::size_t order = voltages.size();
  std::vector<Phasor> result(order);
  for (std::size_t row = 0; row < order; ++row) {
    Complex sum;
    for (std::size_t column = 0; column < order; ++column)
      sum += admittance[row * order + column] * Complex(voltages[column]);
    result[row] = to_std(sum) / Phasor(0, system_.wavenumber * deck::eta0);
  }
  return result;
}

Phasor WireCircuit::reaction(std::span<const Phasor> tested, std::span<const Phasor> currents) const {
  Phasor sum;
  for (auto entry = system_.circuits[number_].impedance.begin(); const Phasor left : tested) {
    for (const Phasor right : currents) sum += left * to_std(*entry++) * right;
  }
  return sum;
}

}  // namespace oth::model
