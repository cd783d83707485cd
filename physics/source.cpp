#include "physics/source.hpp"

#include "blas/launch.hpp"
#include "operators/stencil_rows.hpp"
#include "physics/source_kernels.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/raster.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

void add_sparse(const std::map<Index, Complex>& entries, Vector& field) {
  if (entries.empty()) return;
  std::vector<Deposit> deposits;
  deposits.reserve(entries.size());
  for (const auto& [index, value] : entries) deposits.push_back({value, index});
  const Buffer<Deposit> on_device(field.device(), deposits);
  for_each(field.device(), on_device.size(), AddDeposits{on_device.data(), field.data()});
}

std::vector<Phasor> waves_into_ports(const Problem& problem, int source) {
  const Model& model = problem.model();
  std::vector<Phasor> waves;
  if (const deck::Drive* drive = model.drive(source)) {
    waves = drive->weights;
    for (int n = 0; const Guide& guide : model.guides()) {
      const PortWave& wave = problem.wave(n++);
      Phasor& own = waves[guide.port().index];
      if (own != 0.0) own *= std::exp(Phasor(0, 1) * guide.deembedded_phase(wave));
    }
  } else if (source < std::ssize(model.description().ports)) {
    waves.resize(model.description().ports.size());
    waves[source] = 1;
  }
  return waves;
}

}  // namespace

Source::Source(const Problem& problem, int index)
    : problem_(problem),
      waves_(waves_into_ports(problem, index)),
      is_beam_(problem.model().is_beam(index)),
      others_(waves_.empty() && !is_beam_ && index < problem.model().first_drive()) {
  const Elements& elements = problem.model().elements();
  for (const Element& element : elements.lumped) {
    if (drives(element)) drive(element, voltage_in(element));
  }
  for (const WireCircuit& wire : problem.wires()) drive(wire);
  for (int n = 0; n < std::ssize(elements.waves); ++n) {
    if (drives_port(elements.waves[n].index)) launch(problem.model().guides()[n], problem.wave(n));
  }
  if (is_beam_) {
    for (const auto& [edge, moment] : problem.beam()) add_current(edge, moment);
  }
  if (!others_) return;
  if (incident()) drive_by_incident_wave();
  for (const Current& current : elements.currents) {
    for (const auto& [edge, moment] : current.edges) add_current(edge, moment);
  }
}

bool Source::drives(const Element& element) const {
  return others_ ? element.kind == Element::Kind::feed
                 : element.kind == Element::Kind::port && drives_port(element.index);
}

double Source::available_at_ports() const {
  double sum = 0;
  for (const Phasor wave : waves_) sum += available_power * std::norm(wave);
  return sum;
}

Phasor Source::voltage_in(const Element& element) const {
  const deck::Description& deck = problem_.model().description();
  if (!drives(element)) return 0;
  if (waves_.empty()) return deck.feeds[element.index].phasor(problem_.hz());
  return waves_[element.index] * std::sqrt(8 * available_power * deck.ports[element.index].impedance);
}

std::vector<Phasor> Source::voltages_on(const WireCircuit& wire) const {
  std::vector<Phasor> voltages(wire.law().cluster().unknowns);
  for (int number = 0; const Element& element : problem_.model().elements().lumped) {
    if (element.line && drives(element)) {
      for (const auto& [unknown, weight] : wire.law().gap(number))
        voltages[unknown] += std::conj(weight) * voltage_in(element);
    }
    ++number;
  }
  return voltages;
}

/// By the currents that would flow if the solved field were zero.
void Source::drive(const WireCircuit& wire) {
  const std::vector<wires::Tap>& taps = wire.law().cluster().taps;
  std::vector<Phasor> fields(taps.size());
  if (incident()) {
    const Incident::OnDevice wave = incident()->on(Device::cpu());
    for (std::size_t n = 0; n < taps.size(); ++n)
      fields[n] = to_std(wave.view.e(taps[n].edge.axis, taps[n].edge.at));
  }
  const std::vector<Phasor> currents = wire.currents(voltages_on(wire), fields);
  for (const wires::Tap& tap : taps) {
    if (currents[tap.unknown] != 0.0)
      add_current(tap.edge,
                  currents[tap.unknown] * tap.length * std::conj(wire.law().phase_over(tap.periods)));
  }
}

/// A source behind a resistance is a current source beside it. Without one it fixes the field.
void Source::drive(const Element& element, Phasor voltage) {
  const deck::Description& deck = problem_.model().description();
  const Mesh& mesh = problem_.model().mesh();
  const Slab& slab = problem_.model().raster().slab;
  for (const Branch& branch : element.branches) {
    if (!slab.owns(branch.edge.at)) continue;
    const double length = element.sign * mesh.length(branch.edge);
    if (element.ideal(deck)) {
      fixed_[slab.index(branch.edge)] = -Complex(voltage) / length * problem_.edge_scale(branch.edge);
    } else {
      add_current(branch.edge, voltage * element.admittance(deck, problem_.hz()) *
                                   to_std(conj(problem_.voltage_share(branch))) * length);
    }
  }
}

/// The solved field leaves out the incident wave's voltage across an element of several edges.
void Source::drive_by_incident_wave() {
  const Model& model = problem_.model();
  const Incident::OnDevice wave = incident()->on(Device::cpu());
  for (const Element& element : model.elements().lumped) {
    if (element.branches.size() <= 1 || element.ideal(model.description())) continue;
    Complex drop;
    for (const Branch& branch : element.branches) {
      drop += problem_.voltage_share(branch) * model.mesh().length(branch.edge) *
              wave.view.e(branch.edge.axis, branch.edge.at);
    }
    drive(element, to_std(element.sign * drop));
  }
}

/// Two current sheets with the pattern of the mode's H, in the port's plane and one cell behind it, send the
/// mode forwards and nothing backwards.
void Source::launch(const Guide& guide, const PortWave& wave) {
  if (!wave.h_rate.empty()) return launch_from_aperture(guide, wave);
  const WavePort& port = guide.port();
  const Mesh& mesh = problem_.model().mesh();
  const Axis& axis = problem_.axis(port.axis);
  const int first = mesh.first_site(port.axis);
  const double front = mesh.width(port.axis, port.front_cell());
  const Phasor behind = to_std(axis.widths[port.front_cell() - port.sign - first]);
  const Phasor k = wave.mode.wavenumber;
  const Phasor scale =
      waves_[port.index] * Phasor(0, 1) / k * std::sqrt(2 * available_power / wave.flux_share(front));
  const std::array<Phasor, 2> sheets{(1.0 - std::exp(Phasor(0, -1) * wave.phase_over(front))) / front +
                                         1.0 / behind - k * k * to_std(axis.dual_widths[port.plane - first]),
                                     -1.0 / behind};
  for (const Guide::Transverse& transverse : guide.edges()) {
    Edge edge = transverse.edge;
    for (const Phasor& sheet : sheets) {
      add_current(edge, scale * sheet * wave.mode.h[transverse.number] * transverse.area);
      edge.at[port.axis] -= port.sign;
    }
  }
}

/// An electric sheet in the port's plane and a magnetic one in the cell behind it need no straight guide, and
/// bear a mode that the rectangle cuts. The magnetic current acts by its curl.
void Source::launch_from_aperture(const Guide& guide, const PortWave& wave) {
  const WavePort& port = guide.port();
  const Mesh& mesh = problem_.model().mesh();
  const Raster& raster = problem_.model().raster();
  const Axis& axis = problem_.axis(port.axis);
  const int first = mesh.first_site(port.axis);
  const int back_cell = port.front_cell() - port.sign;
  const double front = mesh.width(port.axis, port.front_cell());
  const Phasor behind = to_std(axis.widths[back_cell - first]);
  const Phasor way_back = to_std(axis.dual_widths[port.plane - first]) - front / 2;
  const Phasor share = wave.flux_share(front);
  const Phasor amplitude = waves_[port.index] * std::sqrt(2 * available_power / share);
  const auto add = [&](const Edge& edge, Phasor moment) {
    if (raster.slab.owns(edge.at) && raster.id_of(mesh.wrapped(edge)) != fixed_edge)
      add_current(edge, amplitude * moment);
  };
  for (const auto& [n, edge, area] : guide.edges()) {
    const Phasor h = share * wave.mode.h[n] + Phasor(0, 1) * way_back * wave.h_rate[n];
    const Phasor magnetic = Phasor(0, area / (problem_.system().wavenumber * deck::eta0)) * wave.e_over_mu[n];
    add(edge, magnetic / behind - h * area);
    Edge other = edge;
    other.at[port.axis] -= port.sign;
    add(other, -magnetic / behind);
    other = {port.axis, edge.at};
    other.at[port.axis] = back_cell;
    for (const int sense : {port.sign, -port.sign}) {
      add(other, sense / mesh.length(edge) * magnetic);
      ++other.at[edge.axis];
    }
  }
}

void Source::add_current(const Edge& edge, Phasor moment) {
  const Slab& slab = problem_.model().raster().slab;
  if (!slab.owns(edge.at)) return;
  const Edge stored = problem_.model().mesh().wrapped(edge);
  Complex value =
      Complex{0, -problem_.system().wavenumber * deck::eta0} * moment / problem_.edge_scale(stored);
  for (int axis = 0; axis < 3; ++axis) {
    const int moved = stored.at[axis] - edge.at[axis];
    const Complex phase = problem_.axis(axis).phase;
    if (moved != 0) value *= moved > 0 ? phase : conj(phase);
  }
  currents_[slab.index(stored)] += value;
}

void Source::add_source(Vector& b) const {
  add_sparse(currents_, b);
  if (!incident()) return;
  const Device& device = b.device();
  const System& system = problem_.system();
  const DeviceGrid grid(device, problem_.model().mesh(), problem_.model().raster().slab, system.grid);
  const Incident::OnDevice wave = incident()->on(device);
  TablePack pack;
  const Index permittivity = pack.add(problem_.true_permittivity());
  const Index mur_factor = pack.add(problem_.mur_factors());
  const Index inverse_permeability = pack.add(system.table.inverse_permeability);
  const Vector tables = pack.upload(device);
  for_each(device, system.map->layout().lattice(),
           AddScatteringSource{grid.view(),
                               wave.view,
                               system.map->on(device),
                               tables.data() + permittivity,
                               tables.data() + mur_factor,
                               tables.data() + inverse_permeability,
                               system.wavenumber,
                               {0, system.wavenumber * deck::eta0},
                               b.data()});
  const StencilRows cells = interface_rows(device, system);
  Vector currents = Vector::uninitialised(device, cells.size());
  if (cells.size() > 0)
    for_each(device, cells.size(),
             FindInterfaceCurrents{{grid.view(), cells.list()}, wave.view, currents.data()});
  cells.spread(system.map->slabs(), frame_of(system.grid, system.map->layout()), 1, currents.data(), b);
}

void Source::set_fixed_edges(Vector& u) const {
  add_sparse(fixed_, u);
  if (!incident()) return;
  const Device& device = u.device();
  const System& system = problem_.system();
  const DeviceGrid grid(device, problem_.model().mesh(), problem_.model().raster().slab, system.grid);
  const Incident::OnDevice wave = incident()->on(device);
  for_each(device, system.map->layout().lattice(),
           CancelIncident{grid.view(), wave.view, system.map->on(device).edges, u.data()});
}

}  // namespace oth::model
