#include "reduced/structure.hpp"

#include <map>
#include <numeric>

#include "blas/launch.hpp"
#include "operators/layered_inverse.hpp"

namespace oth {
namespace {

/// Of the background. Where fainter rows are left to the local term, a slab takes a few more iterations at
/// most.
constexpr double least_core_share = 0.3;

/// Collects the marks of a kernel into a box.
class BoxFinder {
 public:
  BoxFinder(const Device& device, const Point3& extent)
      : extent_(extent), found_(device, extent[0] + extent[1] + extent[2]) {}

  kernels::Occupancy occupancy() {
    return {{found_.data(), found_.data() + extent_[0], found_.data() + extent_[0] + extent_[1]}};
  }

  /// The sites, and the nodes at which the marked edges begin and end.
  std::array<Box, 2> boxes() const {
    const std::vector<std::array<int, 2>> found = found_.to_host();
    std::array<Box, 2> own{Box{extent_, {}}, Box{extent_, {}}};
    for (int axis = 0, first = 0; axis < 3; first += extent_[axis++]) {
      for (int i = 0; i < extent_[axis]; ++i) {
        if (found[first + i][0] == 0) continue;
        own[0].low[axis] = own[1].low[axis] = std::min(own[0].low[axis], i);
        own[0].high[axis] = i + 1;
        own[1].high[axis] = i + 1 + found[first + i][1];
      }
    }
    std::array<Box, 2> all;
    for (const auto& part : found_.device().ranks().all_gather(own)) {
      if (!part[0].empty()) all = {all[0].joined(part[0]), all[1].joined(part[1])};
    }
    return all;
  }

 private:
  Point3 extent_;
  Buffer<std::array<int, 2>> found_;
};

std::array<Box, 2> boxes_of(const Structure& structure, Role any, Role none) {
  const Device& device = structure.device();
  BoxFinder finder(device, structure.system.map->slabs().whole().extent());
  for_each(device, structure.layout.lattice(),
           kernels::FindRoles{structure.layout, structure.edges.data(), any, none, finder.occupancy()});
  return finder.boxes();
}

/// Planes that only wires cross get a tier of their own, if that saves the transforms more than its launches
/// cost.
std::vector<Box> tiers_of(const Structure& structure, const Box& bulk, const Box& circuits) {
  constexpr double least_saved_flops = 4e9;
  const Box& box = structure.box;
  if (bulk.empty() || bulk.size(2) == box.size(2)) return {box};
  const Box wires = boxes_of(structure, role::wire, 0)[0].joined(circuits);
  const Box grid = structure.system.map->slabs().whole();
  std::vector<Box> tiers{box};
  for (const auto& [low, high] : {std::pair{box.low[2], bulk.low[2]}, {bulk.high[2], box.high[2]}}) {
    const Box wide{{box.low[0], box.low[1], low}, {box.high[0], box.high[1], high}};
    const Box narrow{{wires.low[0], wires.low[1], low}, {wires.high[0], wires.high[1], high}};
    if (transform_flops(grid, wide) - transform_flops(grid, narrow) < least_saved_flops) continue;
    tiers.push_back(narrow);
    (high == bulk.low[2] ? tiers[0].low[2] : tiers[0].high[2]) = high == bulk.low[2] ? high : low;
  }
  return tiers;
}

std::vector<double> stiffness_of(const AxisMesh& mesh) {
  std::vector<double> stiffness(mesh.sites());
  for (int node = 0; node < mesh.sites(); ++node) {
    const double below = mesh.width(std::max(node - 1, 0));
    const double above = mesh.width(std::min(node, mesh.cells() - 1));
    stiffness[node] = mesh.is_wall(node) ? -1 : 2 / (below * above);
  }
  return stiffness;
}

/// Owns the tables that a Comparison reads.
class ComparisonTables {
 public:
  ComparisonTables(const Device& device, const System& system, const Layers& layers)
      : permittivity_(device, system.table.permittivity),
        inverse_permeability_(device, system.table.inverse_permeability),
        layers_(device, layers) {
    std::vector<std::uint8_t> lumped(system.table.lumped.begin(), system.table.lumped.end());
    lumped.resize(system.table.permittivity.size());
    lumped_ = {device, lumped};
    view = {system.map->layout(),
            {},
            system.map->on(device),
            permittivity_.data(),
            inverse_permeability_.data(),
            lumped_.data(),
            layers_.data(),
            {},
            system.wavenumber * system.wavenumber};
    for (int axis = 0; axis < 3; ++axis) {
      stiffness_[axis] = {device, stiffness_of(system.grid.axes[axis].mesh)};
      view.stiffness[axis] = stiffness_[axis].data();
      view.cells[axis] = system.grid.axes[axis].mesh.cells();
    }
  }

  kernels::Comparison view{};

 private:
  Vector permittivity_;
  Vector inverse_permeability_;
  Buffer<Layer> layers_;
  Buffer<std::uint8_t> lumped_;
  std::array<Buffer<double>, 3> stiffness_;
};

Box with_stencil_room(Box box, const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    const AxisMesh& mesh = grid.axes[axis].mesh;
    const bool wraps = mesh.periodic() && (box.low[axis] == 0 || box.high[axis] == mesh.sites());
    box.low[axis] = wraps ? 0 : std::max(box.low[axis] - 1, 0);
    box.high[axis] = wraps ? mesh.sites() : std::min(box.high[axis] + 1, mesh.sites());
  }
  return box;
}

/// From a sample of the box's edges, on the host.
Complex commonest_dielectric(const System& system, const Layers& layers, const Box& box) {
  const ComparisonTables tables(Device::cpu(), system, layers);
  const FieldLayout sampled{box};
  constexpr Index samples = 4096;
  Index step = sampled.size() / samples + 1;
  while (std::gcd(step, sampled.size()) != 1) ++step;  // A common factor would sample a few lines only.
  const Slabs& slabs = system.map->slabs();
  std::vector<MaterialId> found;
  for (Index i = 0; i < sampled.size(); i += step) {
    const int component = sampled.component_of(i);
    const Point3 site = sampled.site_of(i);
    if (slabs.owner(site[2]) != slabs.ranks().rank()) continue;
    if ((tables.view.edge(component, site).role & role::dielectric) == 0) continue;
    found.push_back(system.map->edges()[system.map->layout().index(component, site)]);
  }
  std::map<MaterialId, int> votes;
  for (const MaterialId id : slabs.ranks().concatenate(std::move(found))) ++votes[id];
  const auto winner = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
  const Complex value = winner == votes.end() ? 1 : system.table.permittivity[winner->first];
  return abs2(value) < 1e-12 ? 1 : value;
}

StencilRows face_rows(const Device& device, const System& system, const kernels::Comparison& model) {
  if (!system.map->magnetic()) return {};
  const DeviceWidths widths(device, system.grid);
  return {device, system.map->slabs(),
          kernels::FaceFinder{model, frame_of(system.grid, system.map->layout()), widths.view()}};
}

/// The sites and the nodes of the edges that differ from the background by this share of it.
std::array<Box, 2> edge_boxes(const Device& device, const System& system, const kernels::Comparison& model,
                              double least_share) {
  const Slabs& grid = system.map->slabs();
  BoxFinder finder(device, grid.whole().extent());
  for_each(device, grid.layout().lattice(), kernels::FindBodies{model, least_share, finder.occupancy()});
  return finder.boxes();
}

/// Likewise of the edges that such faces and cells read.
std::array<Box, 2> stencil_boxes(const Device& device, const System& system, const LocalRows& rows,
                                 const kernels::Comparison& model, double least_share) {
  if (rows.faces.total() + rows.cells.total() == 0) return {};
  BoxFinder finder(device, system.map->slabs().whole().extent());
  rows.for_stencils([&](const StencilRows& list, Index) {
    for_each(device, list.size(),
             kernels::MarkRowEdges{list.list(), frame_of(system.grid, system.map->layout()), model,
                                   least_share, finder.occupancy()});
  });
  return finder.boxes();
}

std::array<Box, 2> circuit_boxes(const std::vector<Circuit>& circuits) {
  std::array<Box, 2> boxes;
  for (const Circuit& circuit : circuits) {
    for (const Circuit::Tap& tap : circuit.taps) {
      Box own = Box::around(tap.site);
      boxes[0] = boxes[0].joined(own);
      ++own.high[tap.component];
      boxes[1] = boxes[1].joined(own);
    }
  }
  return boxes;
}

/// Scaled so that the largest row of each has a norm of 1.
std::vector<Circuit> normalised_circuits(const System& system) {
  std::vector<Circuit> circuits = on_free_edges(system);
  std::erase_if(circuits, [](const Circuit& circuit) { return circuit.taps.empty(); });
  for (Circuit& circuit : circuits) {
    std::vector<double> squares(circuit.rows);
    for (const Circuit::Tap& tap : circuit.taps) squares[tap.row] += abs2(tap.right);
    const double square = std::ranges::max(squares);
    for (Circuit::Tap& tap : circuit.taps) {
      tap.left = tap.left / std::sqrt(square);
      tap.right = tap.right / std::sqrt(square);
    }
    for (Complex& value : circuit.impedance) value = value / square;
    for (Complex& value : circuit.admittance) value = value * square;
  }
  return circuits;
}

}  // namespace

Structure::Structure(const Device& device, const System& system, Layers background, Cut cut)
    : system(system), layers(std::move(background)), device_(device.among(system.map->slabs().ranks())) {
  const ComparisonTables tables(device_, system, layers);
  const Slabs& grid = system.map->slabs();
  const auto own_rows = std::make_shared<LocalRows>(LocalRows{
      face_rows(device_, system, tables.view), interface_rows(device_, system), normalised_circuits(system)});
  const std::array<Box, 2> of_edges = edge_boxes(device_, system, tables.view, 0);
  const std::array<Box, 2> of_stencils = stencil_boxes(device_, system, *own_rows, tables.view, 0);
  const std::array<Box, 2> of_circuits = circuit_boxes(own_rows->circuits);
  box = of_edges[0].joined(of_stencils[0]).joined(of_circuits[0]);
  nodes = of_edges[1].joined(of_stencils[1]).joined(of_circuits[1]);
  if (box.empty()) return;
  core_nodes = edge_boxes(device_, system, tables.view, least_core_share)[1]
                   .joined(stencil_boxes(device_, system, *own_rows, tables.view, least_core_share)[1])
                   .joined(of_circuits[1]);

  const Slabs found = grid.restricted_to(with_stencil_room(box, system.grid));
  slabs = cut == Cut::evenly ? Slabs(grid.ranks(), found.whole()) : found;
  layout = slabs.layout();
  place_rows(*own_rows);
  rows = own_rows;
  classify(tables.view, found);
  if (counts.dielectric > 0) commonest_permittivity = commonest_dielectric(system, layers, box);

  Box sheets;
  if (counts.conductor + counts.resistive + counts.cut > counts.wire) {
    const std::array<Box, 2> own =
        boxes_of(*this, role::conductor | role::resistive | role::exposed, role::wire);
    sheets = own[0];
    sheet_nodes = own[1];
  }
  if (counts.dielectric > 0) dielectric_box = boxes_of(*this, role::dielectric, role::exposed)[0];
  tiers = tiers_of(*this, sheets.joined(dielectric_box).joined(of_stencils[0]), of_circuits[0]);
}

void Structure::place_rows(LocalRows& found) const {
  found.faces.recut(system.map->slabs(), slabs);
  found.cells.recut(system.map->slabs(), slabs);
  found.first_face = layout.size() + (slabs.has_ghosts() && found.total() > 0 ? layout.plane_stride() : 0);
  found.first_cell = found.first_face + found.faces.size();
  found.first_circuit = found.first_cell + found.cells.size();
  found.end = found.first_circuit + (slabs.ranks().is_first() ? rows_in(found.circuits) : 0);
}

void Structure::classify(const kernels::Comparison& model, const Slabs& found) {
  edges = found.allocate<Role>(device_);
  coefficients = found.allocate(device_);
  for_each(device_, found.layout().lattice(),
           kernels::ClassifyEdges{model, found.layout(), edges.data(), coefficients.data()});
  edges = found.recut(std::move(edges), slabs);
  coefficients = found.recut(std::move(coefficients), slabs);
  slabs.exchange_ghosts(coefficients);

  const int stride = layout.component_stride();
  faces = edges.like();
  slabs.exchange_ghosts(edges);
  for_each(device_, layout.lattice(), kernels::ClassifyFaces{stride, edges.data(), faces.data()});
  if (rows->faces.size() > 0) {
    for_each(
        device_, rows->faces.size(),
        kernels::FlagFaces{rows->faces.list(), frame_of(system.grid, layout), edges.data(), faces.data()});
  }
  slabs.exchange_ghosts(faces);
  counts = reduce_to_host<kernels::EdgeCounts>(
      device_, layout.lattice(), kernels::ClassifyConductors{stride, faces.data(), edges.data()});
  slabs.exchange_ghosts(edges);
}

Vector Structure::allocate() const { return {device_, vector_size(), coefficients.margin()}; }

std::vector<std::pair<Index, Role>> Structure::edges_with(Role bits) const {
  if (counts.conductor + counts.cut == 0 && (bits & role::dielectric) == 0) return {};
  if ((listed_bits_ & bits) != bits) {
    listed_bits_ |= bits | role::exposed | role::wire;
    listed_.clear();
    for (Index i = 0; const Role edge : edges.to_host()) {
      if ((edge & listed_bits_) != 0) listed_.emplace_back(i, edge);
      ++i;
    }
  }
  std::vector<std::pair<Index, Role>> found = listed_;
  std::erase_if(found, [&](const auto& entry) { return (entry.second & bits) == 0; });
  return found;
}

FieldExtent extent_of(const Slabs& slabs, const Vector& field) {
  const FieldLayout layout = slabs.layout();
  BoxFinder finder(field.device(), slabs.whole().extent());
  const auto sum = reduce_to_host<double>(field.device(), layout.lattice(),
                                          kernels::FindNonzero{field.data(), layout, finder.occupancy()});
  return {finder.boxes()[0], std::sqrt(sum)};
}

}  // namespace oth
