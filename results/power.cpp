#include "results/power.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "blas/launch.hpp"
#include "operators/stencil_rows.hpp"
#include "physics/exterior.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/raster.hpp"
#include "results/surface.hpp"
#include "results/waves.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

std::vector<model::Edge> edges_of(const model::Element& element) {
  std::vector<model::Edge> edges;
  edges.reserve(element.branches.size());
  for (const model::Branch& branch : element.branches) edges.push_back(branch.edge);
  return edges;
}

/// The parts of a mixture, and the metals of its conductors.
constexpr int shares_per_id = model::Mixture::most_parts + 6;

/// With more metals than there is room for, the last takes the loss of the rest.
void add_metal_loss(std::span<LossShare> shares, int substance, double coefficient) {
  if (coefficient == 0) return;
  const auto own = std::find_if(shares.begin(), shares.end() - 1, [&](const LossShare& share) {
    return share.substance < 0 || share.substance == substance;
  });
  *own = {substance, own->coefficient + coefficient};
}

/// A mixture's loss goes to its parts in proportion to their own. With `means`, the edge of a tensor has the
/// loss that the solver gives it, which only the terms of its cells make right.
std::vector<LossShare> loss_shares(const Problem& problem, bool magnetic, bool means = false) {
  const model::Raster& raster = problem.model().raster();
  const model::MixtureTable& table = magnetic ? raster.faces : raster.edges;
  const auto property = magnetic ? &model::Medium::mu : &model::Medium::eps;
  const double scale = problem.system().wavenumber / 2 * (magnetic ? deck::eta0 : 1 / deck::eta0);

  std::vector<LossShare> shares((table.size() + raster.lumped.size()) * shares_per_id);
  for (MaterialId id = magnetic ? 0 : fixed_edge + 1; id < table.size(); ++id) {
    const auto own_loss = [&](const model::Mixture::Part& part) {
      return -(problem.media().felt_by(table[id])[part.substance].*property).imag() * part.share;
    };
    double sum = 0;
    for (const model::Mixture::Part& part : table[id].parts) sum += own_loss(part);
    const auto of_metals = std::span(shares)
                               .subspan(Index{id} * shares_per_id, shares_per_id)
                               .subspan(model::Mixture::most_parts);
    for (const model::Conductor& part : table[id].conductors) {
      const auto added = magnetic ? problem.media().added_to_face(part) : problem.media().added_to_edge(part);
      for (std::size_t n = 0; n < added.size(); ++n)
        add_metal_loss(of_metals, n < part.platings.size() ? part.platings[n].substance : part.substance,
                       -scale * added[n].imag());
    }
    const double open = table[id].open.value();
    const double loss = -(problem.media().of(table[id]).*property).imag() * (magnetic ? open : 1 / open);
    const bool is_mean = means && problem.media().tensor_of(table[id]);
    for (int n = 0; n < model::Mixture::most_parts; ++n) {
      const model::Mixture::Part& part = table[id].parts[n];
      if (own_loss(part) != 0)
        shares[Index{id} * shares_per_id + n] = {
            part.substance, scale * own_loss(part) * (is_mean ? 1.0 / model::Mixture::whole : loss / sum)};
    }
  }
  return shares;
}

/// The sites of `box` that may hold some of a substance.
Box near_substance(Box box, const model::Mesh& mesh, const model::Bounds& bounds) {
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.periodic(axis)) continue;
    box.low[axis] = std::max(box.low[axis], mesh.cell_at(axis, bounds.low[axis]) - 1);
    box.high[axis] = std::min(box.high[axis], mesh.cell_at(axis, bounds.high[axis]) + 3);
  }
  return box;
}

Buffer<BehindPort> guides_behind_ports(const Solution& solution) {
  const model::Mesh& mesh = solution.mesh();
  std::vector<BehindPort> guides;
  for (const model::WavePort& port : solution.problem().model().elements().waves) {
    Box nodes{port.low, port.high};
    (port.sign > 0 ? nodes.low : nodes.high)[port.axis] = port.back_end() * mesh.cells(port.axis);
    const double front = mesh.width(port.axis, port.front_cell());
    const double behind = mesh.width(port.axis, port.front_cell() - port.sign);
    guides.push_back({nodes, port.axis, port.plane, front / (front + behind)});
  }
  return {solution.device(), guides};
}

EnclosedInterfaces enclosed_interfaces(const Solution& solution, bool total, const StencilRows& cells,
                                       const Buffer<BehindPort>& guides) {
  const Surface surface(solution.mesh());
  return {.field = solution.view(total),
          .cells = cells.list(),
          .enclosed = {surface.enclosed(0, false), surface.enclosed(1, false), surface.enclosed(2, false)},
          .guides = guides.data(),
          .guide_count = static_cast<int>(guides.size()),
          .scale = 1 / (2 * solution.problem().system().wavenumber * deck::eta0)};
}

/// Collective. This rank's part of what leaves through the cells of oblique interfaces that run into the PML.
double power_through_interfaces(const Solution& solution, bool total) {
  const model::Raster& raster = solution.problem().model().raster();
  bool any = false;
  for (int face = 0; face < 6; ++face) {
    for (const model::Raster::Patch& patch : raster.patches[face / 2][face % 2])
      any = any || solution.problem().media().tensor_of(raster.edges[patch.id]);
  }
  if (!any) return 0;
  const StencilRows cells = interface_rows(solution.device(), solution.problem().system());
  const Buffer<BehindPort> guides = guides_behind_ports(solution);
  return reduce_to_host<double>(solution.device(), cells.size(),
                                PowerThroughInterfaces{enclosed_interfaces(solution, total, cells, guides)});
}

/// Zero for the substances that are not wanted.
std::vector<double> heat_by_substance(const Solution& solution, const std::vector<bool>& wanted, bool total) {
  const std::vector<model::Substance>& substances = solution.problem().model().scene().substances;
  const Surface surface(solution.mesh());
  const Buffer<BehindPort> guides = guides_behind_ports(solution);
  std::vector<double> heat(substances.size());
  for (const bool magnetic : {false, true}) {
    if (magnetic && !solution.problem().system().map->magnetic()) continue;
    const std::vector<LossShare> shares = loss_shares(solution.problem(), magnetic, true);
    std::vector<bool> lossy(substances.size());
    for (const LossShare& share : shares) {
      if (share.substance >= 0) lossy[share.substance] = wanted[share.substance];
    }
    const Buffer<LossShare> on_device(solution.device(), shares);
    const System& system = solution.problem().system();
    const StencilRows cells = magnetic || std::ranges::count(lossy, true) == 0
                                  ? StencilRows{}
                                  : interface_rows(solution.device(), system);
    for (int substance = 0; substance < std::ssize(substances); ++substance) {
      if (lossy[substance] && cells.size() > 0) {
        heat[substance] +=
            reduce_to_host<double>(solution.device(), cells.size(),
                                   HeatInInterfaces{enclosed_interfaces(solution, total, cells, guides),
                                                    substance, on_device.data(), shares_per_id});
      }
      for (int c = 0; c < 3 && lossy[substance]; ++c) {
        const Box sites = solution.slab().share_of(
            near_substance(surface.enclosed(c, magnetic), solution.mesh(), substances[substance].bounds));
        if (sites.empty()) continue;
        heat[substance] += reduce_to_host<double>(
            solution.device(), sites.sites(),
            HeatInSubstance{solution.view(total), sites, magnetic, c, substance, on_device.data(),
                            shares_per_id, guides.data(), static_cast<int>(guides.size())});
      }
    }
  }
  solution.slab().ranks().sum(std::span(heat));
  std::vector<double> near_wires(heat.size());
  for (std::size_t n = 0; n < solution.wire_currents().size(); ++n)
    solution.problem().wires()[n].law().add_heat(solution.wire_currents()[n], near_wires);
  for (std::size_t n = 0; n < heat.size(); ++n) heat[n] += wanted[n] ? near_wires[n] : 0;
  return heat;
}

Phasor current_in_wire(const Solution& solution, const model::Element& element) {
  const auto number = static_cast<int>(&element - solution.problem().model().elements().lumped.data());
  Phasor sum;
  for (std::size_t n = 0; n < solution.wire_currents().size(); ++n) {
    for (const auto& [unknown, weight] : solution.problem().wires()[n].law().gap(number))
      sum += weight * solution.wire_currents()[n][unknown];
  }
  return sum;
}

Phasor voltage_across(const Solution& solution, const model::Element& element) {
  if (element.line) {
    return solution.source().voltage_in(element) -
           element.impedance(solution.deck(), solution.problem().hz()) * current_in_wire(solution, element);
  }
  const std::vector<Phasor> voltages = solution.voltages(edges_of(element));
  Phasor sum;
  for (std::size_t i = 0; i < voltages.size(); ++i)
    sum += to_std(solution.problem().voltage_share(element.branches[i])) * voltages[i];
  return 1.0 * element.sign * sum;
}

/// By branch. A thin wire or a current within a cell of an element puts some of its own current on the
/// element's edges. The H round them includes that, but it does not pass the terminals.
std::vector<Phasor> currents_in_branches(const Solution& solution, const model::Element& element) {
  const Problem& problem = solution.problem();
  const std::vector<model::Edge> edges = edges_of(element);
  std::vector<Phasor> currents = solution.currents(edges);
  std::map<model::Edge, std::size_t> places;
  for (const model::Edge& edge : edges) places.emplace(edge, places.size());
  const auto leave_out = [&](const model::Edge& edge, Phasor moment) {
    if (const auto place = places.find(edge); place != places.end())
      currents[place->second] -= moment / solution.mesh().length(edge);
  };
  for (std::size_t n = 0; n < solution.wire_currents().size(); ++n) {
    const auto& law = problem.wires()[n].law();
    for (const model::wires::Tap& tap : law.cluster().taps) {
      leave_out(tap.edge, solution.wire_currents()[n][tap.unknown] * tap.length *
                              std::conj(law.phase_over(tap.periods)));
    }
  }
  if (!solution.source().has_currents()) return currents;
  for (const model::Current& current : problem.model().elements().currents) {
    for (const auto& [edge, moment] : current.edges) leave_out(solution.mesh().wrapped(edge), moment);
  }
  return currents;
}

Phasor current_through(const Solution& solution, const model::Element& element) {
  if (element.line) return current_in_wire(solution, element);
  const std::vector<Phasor> currents = currents_in_branches(solution, element);
  Phasor sum;
  double weight = 0;
  for (std::size_t i = 0; i < currents.size(); ++i) {
    const model::Branch& branch = element.branches[i];
    const Phasor share = to_std(solution.problem().voltage_share(branch));
    sum += branch.length_share * share / branch.width_share * currents[i];
    weight += branch.length_share * std::norm(share) / branch.width_share;
  }
  return element.sign / weight * sum;
}

/// The resistance of a driven port is its source's own.
double heat_in_element(const Solution& solution, const model::Element& element) {
  if (element.ideal(solution.deck()) || solution.source().drives(element)) return 0;
  const double conductance = element.admittance(solution.deck(), solution.problem().hz()).real();
  return conductance * std::norm(voltage_across(solution, element)) / 2;
}

double power_through(const Terminal& terminal) {
  return (terminal.voltage * std::conj(terminal.current)).real() / 2;
}

/// Visits each edge of each current with the complex power that it delivers.
template <class Visit>
void for_current_edges(const Solution& solution, const Visit& visit) {
  const auto visit_all = [&](const std::vector<model::EdgeCurrent>& edges) {
    std::vector<Sample> samples;
    samples.reserve(edges.size());
    for (const model::EdgeCurrent& part : edges) samples.push_back({false, part.edge});
    const std::vector<Phasor> e = solution.read(samples);
    for (std::size_t i = 0; i < e.size(); ++i)
      visit(solution.mesh().wrapped(edges[i].edge), -e[i] * std::conj(edges[i].moment) / 2.0);
  };
  if (solution.source().is_beam()) return visit_all(solution.problem().beam());
  for (const model::Current& current : solution.problem().model().elements().currents)
    visit_all(current.edges);
}

/// Edges in an absorbing face lie beyond the flux that `radiated_power` takes, so what they deliver leaves
/// too.
void add_power_of_currents(const Solution& solution, PowerBalance& power) {
  const Surface surface(solution.mesh());
  for_current_edges(solution, [&](const model::Edge& edge, Phasor delivered) {
    power.accepted += delivered.real();
    if (!surface.enclosed(edge.axis, false).contains(edge.at)) power.radiated += delivered.real();
  });
}

}  // namespace

std::vector<Terminal> terminals(const Solution& solution) {
  std::vector<Terminal> result(solution.deck().ports.size() + solution.deck().feeds.size());
  for (int guide = 0; const model::WavePort& port : solution.problem().model().elements().waves) {
    result[port.index] = wave_terminal(solution, guide++);
  }
  for (const model::Element& element : solution.problem().model().elements().lumped) {
    if (element.has_terminals())
      result[element.index] = {voltage_across(solution, element), current_through(solution, element)};
  }
  return result;
}

double radiated_power(const Solution& solution, bool total) {
  const Surface surface(solution.mesh());
  double power = power_through_interfaces(solution, total);
  for (int face = 0; face < 6; ++face) {
    for (const int tangent : deck::axes_across(face / 2)) {
      Side side = surface.side(face / 2, tangent, face % 2);
      side.edges = solution.slab().share_of(side.edges);
      if (!surface.open[face / 2][face % 2] || side.edges.empty()) continue;
      power += reduce_to_host<double>(solution.device(), side.edges.sites(),
                                      OutwardPower{solution.view(total), side});
    }
  }
  power = solution.slab().ranks().sum(power);
  for (int guide = 0; guide < std::ssize(solution.problem().model().elements().waves); ++guide) {
    power -= power_behind(solution, guide);
  }
  return power;
}

std::vector<std::pair<std::string, double>> lost_power(const Solution& solution) {
  const Model& model = solution.problem().model();
  std::vector<std::pair<std::string, double>> losses;
  std::map<std::string, std::size_t> places;
  const auto book = [&](const std::string& name, double watts) {
    if (watts == 0) return;
    const auto [entry, added] = places.try_emplace(name, losses.size());
    if (added) losses.emplace_back(name, 0);
    losses[entry->second].second += watts;
  };
  std::vector<bool> wanted(model.scene().substances.size(), true);
  if (const model::Incident* incident = solution.source().incident()) {
    for (const int substance : incident->wave().substances) wanted[substance] = false;
    // A period of a metal layer absorbs a share of the wave, and an endless one all that the mesh has room
    // for.
    for (const std::optional<int>& metal : model.exterior().metal) {
      if (metal && !incident->wave().periodic_cell) wanted[*metal] = false;
    }
  }
  const std::vector<double> heat = heat_by_substance(solution, wanted, true);
  for (std::size_t substance = 0; substance < heat.size(); ++substance) {
    book(model.scene().substances[substance].owner, heat[substance]);
  }
  for (const model::Element& element : model.elements().lumped)
    book(element.name, heat_in_element(solution, element));
  for (int guide = 0; guide < std::ssize(model.elements().waves); ++guide) {
    const model::WavePort& port = model.elements().waves[guide];
    if (!solution.source().drives_port(port.index))
      book(port.name, -power_through(wave_terminal(solution, guide)));
  }
  return losses;
}

double heat_in_layers(const Solution& solution, bool total) {
  const std::vector<model::Substance>& substances = solution.problem().model().scene().substances;
  std::vector<bool> wanted(substances.size());
  for (const int substance : solution.source().incident()->wave().substances)
    wanted[substance] = !substances[substance].owner.empty();
  if (std::ranges::count(wanted, true) == 0) return 0;
  const std::vector<double> heat = heat_by_substance(solution, wanted, total);
  return std::accumulate(heat.begin(), heat.end(), 0.0);
}

double heat_in(const Solution& solution, const std::vector<bool>& wanted) {
  const std::vector<double> heat = heat_by_substance(solution, wanted, true);
  return std::accumulate(heat.begin(), heat.end(), 0.0);
}

std::vector<double> edge_losses(const Problem& problem, const std::vector<bool>& wanted) {
  const std::vector<LossShare> shares = loss_shares(problem, false);
  std::vector<double> losses(shares.size() / shares_per_id);
  for (std::size_t n = 0; n < shares.size(); ++n) {
    if (shares[n].substance >= 0 && wanted[shares[n].substance])
      losses[n / shares_per_id] += shares[n].coefficient;
  }
  return losses;
}

double stored_energy(const Solution& solution) {
  std::vector<LossShare> weights;
  weights.reserve(solution.problem().true_permittivity().size());
  for (const Complex& eps : solution.problem().true_permittivity())
    weights.push_back({0, deck::eps0 * std::abs(eps.re) / 2});
  const Buffer<LossShare> on_device(solution.device(), weights);
  const Surface surface(solution.mesh());
  double energy = 0;
  for (int c = 0; c < 3; ++c) {
    const Box sites = solution.slab().share_of(surface.enclosed(c, false));
    if (sites.empty()) continue;
    energy += reduce_to_host<double>(
        solution.device(), sites.sites(),
        HeatInSubstance{solution.view(true), sites, false, c, 0, on_device.data(), 1, nullptr, 0});
  }
  return solution.slab().ranks().sum(energy);
}

double apparent_power_of_currents(const Solution& solution) {
  double sum = 0;
  for_current_edges(solution,
                    [&](const model::Edge& /*edge*/, Phasor delivered) { sum += std::abs(delivered); });
  return sum;
}

PowerBalance power_balance(const Solution& solution, const std::vector<Terminal>& terminals) {
  PowerBalance power{.radiated = radiated_power(solution, true), .lost_by_body = lost_power(solution)};
  for (const auto& entry : power.lost_by_body) power.lost += entry.second;
  if (solution.source().has_currents() || solution.source().is_beam()) add_power_of_currents(solution, power);
  for (int i = 0; i < std::ssize(terminals); ++i) {
    if (solution.deck().ports.empty() || solution.source().drives_port(i))
      power.accepted += power_through(terminals[i]);
  }
  return power;
}

}  // namespace oth::analysis
