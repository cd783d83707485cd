#include "adjoint/design.hpp"

#include <algorithm>
#include <stdexcept>

#include "adjoint/sparse_field.hpp"
#include "blas/level1.hpp"
#include "network/s_parameters.hpp"
#include "operators/curl_curl.hpp"
#include "oth/deck_solver.hpp"
#include "raster/raster.hpp"
#include "results/diffraction.hpp"
#include "results/power.hpp"
#include "results/text.hpp"
#include "results/waves.hpp"
#include "session/settings.hpp"
#include "session/sweep_observer.hpp"
#include "solver/stored_source.hpp"
#include "text/constants.hpp"

// With A u = b and an output g^T u, a change of the edges' permittivities changes A by -k^2 d(eps), and the
// output by k^2 v^T d(eps) u, where A^T v = g and u is the total field.

namespace oth::adjoint {
namespace {

/// A small step in the permittivity leaves a residual that may be under the tolerance already. So that the
/// step still shows in the results, that residual must fall by this many times the tolerance.
constexpr double step_tolerances = 10;

double highest_dielectric(const deck::Description& deck) {
  double highest = 1;
  for (const deck::Material& material : deck.materials) {
    const Phasor eps = material.pec ? 1 : material.permittivity(deck.frequencies.back());
    if (model::is_dielectric(eps)) highest = std::max(highest, eps.real());
  }
  return highest;
}

Model design_model(deck::Description deck, const VoxelBox& box, std::optional<double> eps) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!(box.low[axis] < box.high[axis]) || !std::isfinite(box.high[axis] - box.low[axis]) ||
        box.count[axis] < 1)
      throw std::invalid_argument("the design region needs a size and a voxel along each axis");
  }
  if (!deck.study.empty()) throw deck::DeckError(deck.where, "the deck holds a study", "Choose one case");
  if (deck.eigenmodes)
    throw deck::DeckError(deck.eigenmodes->where, "eigenmodes have no gradients", "Remove them");
  deck.automatic_mesh.accuracy.reset();
  deck.outputs = {
      .frequencies = deck.outputs.frequencies, .probes = deck.outputs.probes, .orders = deck.outputs.orders};
  const double highest = eps.value_or(highest_dielectric(deck));
  if (!(highest >= 1) || !std::isfinite(highest))
    throw std::invalid_argument("the highest permittivity must be 1 or more");
  Model model(with_stand_in(std::move(deck), box, highest));
  require_clear_place(model, box);
  model.rasterise();
  return model;
}

System transposed_system(System system) {
  system.grid = system.grid.at_opposite_phase();
  for (Circuit& circuit : system.circuits) {
    for (Circuit::Tap& tap : circuit.taps) std::swap(tap.left, tap.right);
    for (int row = 0; row < circuit.rows; ++row) {
      for (int column = 0; column < row; ++column) {
        for (std::vector<Complex>* matrix : {&circuit.impedance, &circuit.admittance})
          std::swap((*matrix)[row * circuit.rows + column], (*matrix)[column * circuit.rows + row]);
      }
    }
  }
  return system;
}

bool has_element_across_period(const System& system) {
  return std::ranges::any_of(system.circuits, [](const Circuit& circuit) {
    return std::ranges::any_of(circuit.taps, [](const Circuit::Tap& tap) { return tap.left != tap.right; });
  });
}

/// The incident field drives a current wherever the region differs from the body that stands in for it.
class RegionSource final : public Excitation {
 public:
  RegionSource(const Problem& problem, int source, const Region& region,
               std::span<const Complex> permittivity)
      : own_(problem.source(source)), indices_(region.indices()) {
    if (!own_.incident()) return;
    const model::Incident::OnDevice wave = own_.incident()->on(Device::cpu());
    const double k = problem.system().wavenumber;
    for (Index n = 0; const analysis::Sample& sample : region.samples()) {
      currents_.push_back(k * k * (permittivity[n] - region.standing_permittivity(problem, n)) *
                          wave.view.e(sample.where.axis, sample.where.at) * problem.edge_scale(sample.where));
      ++n;
    }
  }

  void add_source(Vector& b) const override {
    own_.add_source(b);
    if (!currents_.empty()) add_at(indices_, currents_, b);
  }
  void set_fixed_edges(Vector& u) const override { own_.set_fixed_edges(u); }

 private:
  const model::Source& own_;
  std::span<const Index> indices_;
  std::vector<Complex> currents_;
};

}  // namespace

struct Design::Driven {
  Vector u;
  /// The rest is of the present permittivity only if this is set.
  bool solved = false;
  /// Total E on the region's edges.
  std::vector<Phasor> e;
  std::vector<Terminal> terminals;
};

struct Design::Network {
  /// By port and solve.
  analysis::PortWaves waves;
  /// By solve and port: how much of each solve gives a wave of 1 into that port alone.
  HostMatrix per_wave_in;
  HostMatrix s;
};

struct Design::Frequency {
  Frequency(const Model& model, double hz, const Region& region)
      : problem(model, hz),
        system(problem.system()),
        laws(region.laws(problem)),
        driven(model.source_names().size()) {
    volumes.reserve(region.samples().size());
    for (const analysis::Sample& sample : region.samples()) {
      const Complex scale = problem.edge_scale(sample.where);
      volumes.push_back((scale * scale).re);
    }
  }

  Problem problem;
  System system;
  std::vector<Region::Law> laws;
  std::vector<Driven> driven;
  std::vector<double> volumes;
  std::map<int, Vector> adjoints;
  /// These are empty until they are made for the present permittivity.
  std::optional<std::span<const Complex>> permittivity;
  std::optional<System> transposed;
  std::optional<Network> network;
};

Design::Design(deck::Description description, const VoxelBox& box, Device device, Options options)
    : options_(std::move(options)),
      outputs_(description.outputs),
      model_(design_model(std::move(description), box, options_.highest_eps)),
      region_(model_, box),
      device_(std::move(device)),
      voxel_count_(box.voxels()),
      frequencies_(model_.description().all_frequencies().size()),
      memory_{.size = {1, static_cast<int>(model_.source_names().size()) + 1}} {}

Design::~Design() = default;

deck::Description Design::meshed_deck() const {
  deck::Description deck = without_stand_in(model_.description());
  deck.outputs = outputs_;
  return deck;
}

void Design::set_permittivity(std::span<const Phasor> voxels) {
  if (std::ssize(voxels) != voxel_count_) throw std::invalid_argument("each voxel needs one permittivity");
  if (std::ranges::equal(voxels, voxels_)) return;
  voxels_.assign(voxels.begin(), voxels.end());
  solver_.reset();
  for (const std::unique_ptr<Frequency>& frequency : frequencies_) {
    if (!frequency) continue;
    frequency->permittivity.reset();
    frequency->transposed.reset();
    frequency->network.reset();
    for (Driven& own : frequency->driven) own.solved = false;
  }
}

Design::Frequency& Design::at(int frequency) {
  if (voxels_.empty()) throw std::logic_error("the design has no permittivity yet");
  std::unique_ptr<Frequency>& own = frequencies_.at(frequency);
  if (!own)
    own = std::make_unique<Frequency>(model_, model_.description().all_frequencies()[frequency], region_);
  if (!own->permittivity) own->permittivity = region_.write(own->laws, voxels_, own->system);
  return *own;
}

void Design::solve(Frequency& frequency, bool transposed, const Excitation& excitation, Vector& u, int turn) {
  transposed = transposed && !frequency.system.grid.symmetric();
  if (transposed && !frequency.transposed) frequency.transposed = transposed_system(frequency.system);
  const System& system = transposed ? *frequency.transposed : frequency.system;
  SolverOptions options = solver_options(model_.description().solver);
  options.guess_reduction = step_tolerances * options.tolerance;
  if (!solver_ || solver_system_ != &system) {
    solver_.reset();
    memory_.release();
    solver_.emplace(system, options, &memory_);
    solver_system_ = &system;
  }
  if (options_.observer.progress && !options_.observer.progress({})) throw Stopped("the solve was stopped");
  const SolveReport report = solver_->solve(excitation, u, options_.observer, Turn{turn});
  ++solves_;
  iterations_ += report.iterations;
  if (report.converged()) return;
  // It may have ruled out methods that would serve the next solve.
  solver_.reset();
  if (report.status == SolveStatus::stopped) throw Stopped("the solve was stopped");
  u.zero();
  throw NotConverged(fmt::format("a solve at {} did not converge: {}", frequency_text(frequency.problem.hz()),
                                 report.explanation));
}

const Design::Driven& Design::driven(Frequency& frequency, int source) {
  Driven& own = frequency.driven[source];
  if (own.solved) return own;
  if (own.u.empty()) own.u = model_.slabs().allocate(device_);
  solve(frequency, false, RegionSource(frequency.problem, source, region_, *frequency.permittivity), own.u,
        source);
  const analysis::Solution solution(frequency.problem, source, own.u);
  own.e = solution.read(region_.samples());
  own.terminals = analysis::terminals(solution);
  own.solved = true;
  return own;
}

const Design::Network& Design::network(Frequency& frequency) {
  if (frequency.network) return *frequency.network;
  const int ports = static_cast<int>(model_.description().ports.size());
  std::vector<std::vector<Terminal>> terminals(ports);
  for (int port = 0; port < ports; ++port) terminals[port] = driven(frequency, port).terminals;
  analysis::PortWaves waves = analysis::port_waves(
      model_.description(), analysis::port_modes(frequency.problem), std::move(terminals));
  HostMatrix per_wave_in = inverse(waves.in), s(ports, ports);
  for (int i = 0; i < ports; ++i) {
    for (int j = 0; j < ports; ++j) {
      for (int solve = 0; solve < ports; ++solve) s(i, j) += waves.out(i, solve) * per_wave_in(solve, j);
    }
  }
  return frequency.network.emplace(Network{std::move(waves), std::move(per_wave_in), std::move(s)});
}

int Design::source_of(const Output& output) const {
  const auto within = [](int index, std::size_t count) {
    if (index < 0 || index >= static_cast<int>(count))
      throw std::invalid_argument("the deck has no such port or source");
    return index;
  };
  const deck::Description& deck = model_.description();
  if (const auto* entry = std::get_if<SEntry>(&output)) {
    within(entry->out, deck.ports.size());
    return within(entry->source, deck.ports.size());
  }
  if (const auto* probe = std::get_if<ProbeValue>(&output)) {
    within(probe->quantity, 6);
    if (!model_.mesh().bounds().grown(model_.mesh().tolerance()).contains(probe->at))
      throw std::invalid_argument("the probe lies outside the mesh. List it under the deck's outputs.probes");
    return within(probe->source, model_.source_names().size());
  }
  if (!model_.illumination() || !model_.illumination()->periodic_cell || !deck.outputs.orders)
    throw std::invalid_argument("orders need a plane wave on a periodic cell, and the deck's outputs.orders");
  return static_cast<int>(deck.ports.size());
}

analysis::Reading Design::reading(Frequency& frequency, const Output& output) {
  const int source = source_of(output);
  const analysis::Solution solution(frequency.problem, source, driven(frequency, source).u);
  if (const auto* probe = std::get_if<ProbeValue>(&output)) {
    const ProbeResult field = solution.probe(probe->at);
    return {(probe->quantity < 3 ? field.e : field.h)[probe->quantity % 3],
            analysis::probe_functional(model_.mesh(), probe->at, probe->quantity)};
  }
  const auto& [m, n, reflected, phi, as_power_wave] = std::get<OrderAmplitude>(output);
  return analysis::read_order(solution, {.m = m, .n = n, .reflected = reflected}, phi, as_power_wave);
}

Phasor Design::value(int frequency, const Output& output) {
  const int source = source_of(output);
  const auto* entry = std::get_if<SEntry>(&output);
  return entry ? to_std(network(at(frequency)).s(entry->out, source)) : reading(at(frequency), output).value;
}

std::vector<Phasor> Design::field_of_waves(Frequency& frequency, std::span<const Phasor> waves) {
  const HostMatrix& per_wave_in = network(frequency).per_wave_in;
  std::vector<Phasor> sum(region_.samples().size());
  for (int solve = 0; solve < std::ssize(waves); ++solve) {
    Phasor factor;
    for (int port = 0; port < std::ssize(waves); ++port)
      factor += to_std(per_wave_in(solve, port)) * waves[port];
    const std::vector<Phasor>& e = frequency.driven[solve].e;
    for (std::size_t edge = 0; edge < sum.size(); ++edge) sum[edge] += factor * e[edge];
  }
  return sum;
}

std::vector<Phasor> Design::adjoint_field(Frequency& frequency, Vector source, int slot) {
  Vector& v = frequency.adjoints[slot];
  if (v.empty()) {
    v = source.like();
  } else {
    // The weights change from step to step, so the last field is scaled to suit the new source.
    Vector product = v.like();
    make_matrix_free_operator(device_, frequency.system)->transposed().apply(v, product);
    const double size = norm(product);
    zscal(size > 0 ? zdotc(product, source) / (size * size) : Complex{}, v);
  }
  solve(frequency, true, StoredSource(source), v, static_cast<int>(model_.source_names().size()) + slot);
  return analysis::Solution(frequency.problem, 0, v).read(region_.samples(), false);
}

std::vector<Phasor> Design::adjoint_of_waves(Frequency& frequency, std::span<const Phasor> weights,
                                             int slot) {
  const Problem& problem = frequency.problem;
  const int ports = static_cast<int>(weights.size());
  // A wave of 1 into a port has the source g / reciprocal, where g reads the wave out of it.
  const Phasor reciprocal(0, -0.5 / (problem.system().wavenumber * deck::eta0));
  const bool exact = std::ranges::all_of(model_.guides(), &model::Guide::closed);
  if (problem.system().grid.symmetric() && options_.reciprocity.value_or(exact)) {
    std::vector<Phasor> waves(weights.begin(), weights.end());
    for (Phasor& wave : waves) wave *= reciprocal;
    return field_of_waves(frequency, waves);
  }
  if (has_element_across_period(problem.system()))
    throw std::invalid_argument("S has no gradient with a port or load across a face of a Floquet cell");

  // S = out / in, so dS = (d(out) - S d(in)) / in.
  const Network& net = network(frequency);
  std::vector<Complex> of_waves_in(ports);
  for (int port = 0; port < ports; ++port) {
    for (int i = 0; i < ports; ++i) of_waves_in[port] -= Complex(weights[i]) * net.s(i, port);
  }
  const std::vector<PortMode> modes = analysis::port_modes(problem);
  const auto waves_for = [&](const Terminal& unit) {
    return analysis::port_waves(model_.description(), modes, {ports * 1UL, std::vector(ports, unit)});
  };
  const std::array per_unit{waves_for({1, 0}), waves_for({0, 1})};
  SparseField of_guides;
  for (int guide = 0; const PortMode& mode : modes) {
    const auto voltage_and_current = analysis::terminal_functionals(problem, guide++);
    for (int n = 0; n < 2; ++n) {
      of_guides.add(problem, voltage_and_current[n],
                    weights[mode.port] * to_std(per_unit[n].out(mode.port, 0)) +
                        to_std(of_waves_in[mode.port] * per_unit[n].in(mode.port, 0)));
    }
  }
  Vector source = model_.slabs().allocate(device_);
  of_guides.add_to(source);
  // The wave into a lumped port cannot change.
  for (int port = 0; port < ports; ++port) {
    if (model_.description().ports[port].wave || weights[port] == 0.0) continue;
    Vector own = source.like();
    problem.excitation(port).add_source(own);
    zaxpy(Complex(weights[port] * reciprocal) / net.waves.in(port, port), own, source);
  }
  return adjoint_field(frequency, std::move(source), slot);
}

std::vector<Phasor> Design::gradient(int frequency, std::span<const Output> outputs,
                                     std::span<const Phasor> weights) {
  if (outputs.size() != weights.size()) throw std::invalid_argument("each output needs one weight");
  Frequency& own = at(frequency);
  const int ports = static_cast<int>(model_.description().ports.size());
  // By source.
  std::map<int, std::vector<Phasor>> of_waves_out;
  std::map<int, SparseField> of_fields;
  for (std::size_t n = 0; n < outputs.size(); ++n) {
    const int source = source_of(outputs[n]);
    if (weights[n] == 0.0) continue;
    if (const auto* entry = std::get_if<SEntry>(&outputs[n])) {
      of_waves_out.try_emplace(source, ports).first->second[entry->out] += weights[n];
    } else {
      of_fields[source].add(own.problem, reading(own, outputs[n]).functional, weights[n]);
    }
  }

  std::vector<Phasor> by_edge(region_.samples().size());
  const double k = own.system.wavenumber;
  const auto add = [&](const std::vector<Phasor>& forward, const std::vector<Phasor>& adjoint) {
#pragma omp parallel for schedule(static)
    for (std::size_t edge = 0; edge < by_edge.size(); ++edge)
      by_edge[edge] += k * k * own.volumes[edge] * forward[edge] * adjoint[edge];
  };
  for (const auto& [source, of_waves] : of_waves_out) {
    std::vector<Phasor> waves(ports);
    waves[source] = 1;
    const std::vector<Phasor> forward = field_of_waves(own, waves);
    add(forward, adjoint_of_waves(own, of_waves, 2 * source));
  }
  for (const auto& [source, functional] : of_fields) {
    Vector g = model_.slabs().allocate(device_);
    functional.add_to(g);
    add(own.driven[source].e, adjoint_field(own, std::move(g), 2 * source + 1));
  }
  return region_.to_voxels(own.laws, by_edge);
}

}  // namespace oth::adjoint
