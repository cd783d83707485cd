#include "results/solution.hpp"

#include <algorithm>
#include <stdexcept>

#include "blas/launch.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/interpolation.hpp"
#include "raster/raster.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

/// OpenFDTD averages H across the boundary, where its Mur condition gives the value outside.
std::array<CellShare, 2> node_shares(const Problem& problem, bool magnetic, int axis, int node) {
  const model::Mesh& mesh = problem.model().mesh();
  const bool plain_mean = conventions(problem.model().description()).plain_node_means;
  const int end = node > 0;
  if (magnetic && plain_mean && node == end * mesh.cells(axis) && mesh.absorbs(axis, end)) {
    if (mesh.end(axis, end) == Boundary::pml) return {{{0.5, node - 1}, {0.5, node}}};
    const double half_angle = problem.system().wavenumber * mesh.width(axis, node - end) / 2;
    return {{{1 / (1 + Complex{0, half_angle} * problem.boundary_index(axis, end)), node - end},
             {0, node - end}}};
  }
  const auto [first, second] = cells_to_node(mesh, axis, node, plain_mean);
  return {{{first.weight, first.index}, {second.weight, second.index}}};
}

}  // namespace

Solution::Solution(const Problem& problem, int source, const Vector& u)
    : problem_(problem),
      source_(problem.source(source)),
      device_(u.device().alone()),
      grid_(device_, mesh(), slab(), problem.system().grid),
      inverse_permeability_(device_, problem.system().table.inverse_permeability) {
  if (u.size() != problem.system().map->layout().size()) {
    throw std::invalid_argument("the vector is not a field of this model");
  }
  if (slab().ranks().several()) slab().slabs().exchange_ghosts(u);
  view_ = {.grid = grid_.view(),
           .u = u.data(),
           .ids = problem.system().map->on(device_),
           .inverse_permeability = inverse_permeability_.data(),
           .h_per_curl = {0, 1 / (problem.system().wavenumber * deck::eta0)},
           .scattered = source_.incident() != nullptr};
  if (view_.scattered) {
    incident_ = source_.incident()->on(device_);
    view_.incident = incident_->view;
  }
  upload_shares();
  find_wire_currents();
}

void Solution::find_wire_currents() {
  std::vector<Sample> samples;
  for (const model::WireCircuit& wire : problem_.wires()) {
    for (const model::wires::Tap& tap : wire.law().cluster().taps) samples.push_back({false, tap.edge});
  }
  const std::vector<Phasor> fields = read(samples);
  for (std::size_t first = 0; const model::WireCircuit& wire : problem_.wires()) {
    const std::size_t count = wire.law().cluster().taps.size();
    wire_currents_.push_back(
        wire.currents(source_.voltages_on(wire), std::span(fields).subspan(first, count)));
    first += count;
  }
}

const model::Slab& Solution::slab() const { return problem_.model().raster().slab; }

void Solution::upload_shares() {
  std::vector<CellShare> shares;
  std::array<std::size_t, 6> starts{};
  for (int table = 0; table < 6; ++table) {
    starts[table] = shares.size();
    for (int node = 0; node <= mesh().cells(table % 3); ++node) {
      for (const CellShare& share : node_shares(problem_, table >= 3, table % 3, node))
        shares.push_back(share);
    }
  }
  shares_ = Buffer<CellShare>(device_, shares);
  for (int table = 0; table < 6; ++table) view_.shares[table / 3][table % 3] = shares_.data() + starts[table];
}

FieldView Solution::view(bool total) const {
  FieldView view = view_;
  view.adds_incident = total && view.scattered;
  return view;
}

std::vector<Phasor> Solution::read(const std::vector<Sample>& samples, bool total) const {
  if (samples.empty()) return {};
  const Buffer<Sample> wanted(device_, samples);
  Vector values(device_, wanted.size());
  for_each(device_, wanted.size(), ReadSamples{view(total), wanted.data(), values.data()});
  std::vector<Phasor> result;
  result.reserve(samples.size());
  for (const Complex value : values.to_host()) result.push_back(to_std(value));
  slab().ranks().sum(std::span(result));
  return result;
}

NearField Solution::at_nodes(const Box& nodes, bool total) const {
  NearField field{nodes};
  if (nodes.empty()) return field;
  // OpenFDTD adds the wave at the nodes. Adding it on the edges leaves no field in metal.
  const bool adds_at_nodes =
      total && view_.scattered && conventions().plain_node_means && source_.incident()->wave().uniform();
  for (const bool magnetic : {false, true}) {
    (magnetic ? field.h : field.e) = slab().gather(nodes, FieldView::node_reach, [&](const Box& part) {
      Vector values = Vector::uninitialised(device_, 3 * part.sites());
      for_each(device_, values.size(),
               ReadNodes{view(total && !adds_at_nodes), part, magnetic, values.data()});
      std::vector<Phasor3> host(part.sites());
      device_.backend().copy(host.data(), values.data(), values.size() * sizeof(Complex));
      return host;
    });
  }
  for (Index n = 0; adds_at_nodes && n < nodes.sites(); ++n) {
    const auto [e, h] = source_.incident()->arriving_at(mesh().position(model::nth_site(nodes, n)));
    for (int c = 0; c < 3; ++c) {
      field.e[n][c] += e[c];
      field.h[n][c] += h[c];
    }
  }
  return field;
}

Functional probe_functional(const model::Mesh& mesh, const deck::Vec3& at, int quantity) {
  const bool magnetic = quantity >= 3;
  const int c = quantity % 3;
  const auto along = [&](int axis) {
    return ((axis == c) == magnetic ? model::node_weights : model::cell_weights)(mesh, axis, at[axis]);
  };
  Functional functional;
  model::for_each_product({along(0), along(1), along(2)}, [&](const Point3& site, const deck::Vec3& weight) {
    functional.add({magnetic, {c, site}}, weight[0] * weight[1] * weight[2]);
  });
  return functional;
}

ProbeResult Solution::probe(const deck::Vec3& at) const {
  std::vector<Sample> samples;
  std::vector<Phasor> weights;
  for (int quantity = 0; quantity < 6; ++quantity) {
    const Functional own = probe_functional(mesh(), at, quantity);
    samples.insert(samples.end(), own.samples.begin(), own.samples.end());
    weights.insert(weights.end(), own.weights.begin(), own.weights.end());
  }
  bool near_metal = std::ranges::any_of(samples, [&](const Sample& sample) {
    return !sample.magnetic && slab().owns(sample.where.at) &&
           problem_.model().raster().id_of(mesh().wrapped(sample.where)) == fixed_edge;
  });
  near_metal = slab().ranks().any(near_metal);
  // A uniform wave is known exactly, but in metal it has to cancel what is interpolated.
  const bool exact_wave = view_.scattered && source_.incident()->wave().uniform() &&
                          !source_.incident()->wave().on_grid && !near_metal;
  ProbeResult result{at};
  if (exact_wave) std::tie(result.e, result.h) = std::tuple_cat(source_.incident()->arriving_at(at));
  const std::vector<Phasor> values = read(samples, !exact_wave);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    (samples[i].magnetic ? result.h : result.e)[samples[i].where.axis] += weights[i] * values[i];
  }
  return result;
}

std::vector<Phasor> Solution::voltages(const std::vector<model::Edge>& edges) const {
  std::vector<Sample> samples;
  samples.reserve(edges.size());
  for (const model::Edge& edge : edges) samples.push_back({false, edge});
  std::vector<Phasor> values = read(samples);
  for (std::size_t i = 0; i < edges.size(); ++i) values[i] *= -mesh().length(edges[i]);
  return values;
}

std::vector<Phasor> Solution::currents(const std::vector<model::Edge>& edges) const {
  std::vector<Sample> samples;
  std::vector<Phasor> lengths;
  for (const model::Edge& edge : edges) {
    for (int term = 0; term < 4; ++term) {
      const int along = (edge.axis + 1 + term / 2) % 3;
      model::Edge face{3 - edge.axis - along, edge.at};
      face.at[along] -= term % 2;
      const Complex length =
          problem_.axis(face.axis).dual_widths[face.at[face.axis] - mesh().first_site(face.axis)];
      samples.push_back({true, face});
      lengths.push_back(to_std(term == 0 || term == 3 ? length : -length));
    }
  }
  const std::vector<Phasor> values = read(samples);
  std::vector<Phasor> sums(edges.size());
  for (std::size_t i = 0; i < values.size(); ++i) sums[i / 4] += lengths[i] * values[i];
  return sums;
}

}  // namespace oth::analysis
