#include "results/metal_currents.hpp"

#include <algorithm>

#include "physics/metal_reader.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/raster.hpp"

namespace oth::analysis {
namespace {

using model::Edge;

struct MeshedMetal {
  std::vector<Edge> faces;
  /// Those that belong to no face.
  std::vector<Edge> edges;
};

MeshedMetal meshed_metal(const Solution& solution) {
  const Model& model = solution.problem().model();
  const model::Mesh& mesh = model.mesh();
  Box nodes;
  for (int axis = 0; axis < 3; ++axis) nodes.high[axis] = mesh.cells(axis) + 1;
  const Box all = model::MetalReader::reach(model, nodes);
  MeshedMetal metal;
  // Where the mesh ends within a solid.
  std::vector<Edge> cuts;
  for (const Box& part : solution.slab().planes().parts_of(all)) {
    const model::MetalReader reader(model, all, part);
    model::for_each_site(part, [&](const Point3& at) {
      for (int axis = 0; axis < 3; ++axis) {
        if (reader.wire({axis, at})) metal.edges.push_back(mesh.wrapped({axis, at}));
        if (!reader.surface(axis, at)) continue;
        metal.faces.push_back(mesh.wrapped({axis, at}));
        if (at[axis] % mesh.cells(axis) == 0 && reader.bounds_solid(axis, at))
          cuts.push_back(metal.faces.back());
      }
    });
  }
  for (std::vector<Edge>* places : {&metal.faces, &metal.edges, &cuts}) {
    *places = solution.slab().ranks().concatenate(std::move(*places));
    std::ranges::sort(*places);
    if (places != &cuts) places->erase(std::unique(places->begin(), places->end()), places->end());
  }
  // The solid goes on beyond any end but a periodic one, where it must be cut at both.
  std::erase_if(metal.faces, [&](const Edge& face) {
    return std::ranges::equal_range(cuts, face).size() > (mesh.periodic(face.axis) ? 1U : 0U);
  });
  return metal;
}

/// Calls `visit(edge, width)` for the edges of a face whose current is the body's own, with half the face's
/// width across each. One in a wall or an absorbing face also carries what flows beyond it.
template <class Visit>
void for_edges_of(const model::Mesh& mesh, const Edge& face, const Visit& visit) {
  for (const int along : deck::axes_across(face.axis)) {
    const int across = 3 - face.axis - along;
    for (Edge edge{along, face.at}; edge.at[across] <= face.at[across] + 1; ++edge.at[across]) {
      const int node = edge.at[across];
      const bool at_end = node % mesh.cells(across) == 0 && !mesh.periodic(across);
      if (!at_end || mesh.end(across, node > 0) == Boundary::pmc)
        visit(edge, mesh.width(across, face.at[across]) / 2);
    }
  }
}

/// The currents along some edges, which may lie in the far face of a periodic cell.
class EdgeCurrents {
 public:
  EdgeCurrents(const Solution& solution, std::vector<Edge> edges)
      : solution_(solution), stored_(std::move(edges)) {
    for (Edge& edge : stored_) edge = solution.mesh().wrapped(edge);
    std::ranges::sort(stored_);
    stored_.erase(std::unique(stored_.begin(), stored_.end()), stored_.end());
    amperes_ = solution.currents(stored_);
  }

  std::size_t size() const { return stored_.size(); }
  /// An edge and its periodic images have the same.
  std::size_t number_of(const Edge& edge) const {
    return std::ranges::lower_bound(stored_, solution_.mesh().wrapped(edge)) - stored_.begin();
  }

  Phasor along(const Edge& edge) const {
    const std::size_t number = number_of(edge);
    Phasor current = amperes_[number];
    for (int axis = 0; axis < 3; ++axis) {
      if (stored_[number].at[axis] != edge.at[axis]) current *= to_std(solution_.problem().axis(axis).phase);
    }
    return current;
  }

 private:
  const Solution& solution_;
  std::vector<Edge> stored_;
  std::vector<Phasor> amperes_;
};

}  // namespace

/// The circulation of H round a metal edge is the current in the strip of surface that the edge stands for.
MetalCurrents metal_currents(const Solution& solution) {
  const model::Mesh& mesh = solution.mesh();
  const MeshedMetal metal = meshed_metal(solution);
  std::vector<Edge> edges = metal.edges;
  for (const Edge& face : metal.faces)
    for_edges_of(mesh, face, [&](const Edge& edge, double /*width*/) { edges.push_back(edge); });
  const EdgeCurrents currents(solution, std::move(edges));
  std::vector<double> widths(currents.size());
  for (const Edge& face : metal.faces) {
    for_edges_of(mesh, face,
                 [&](const Edge& edge, double width) { widths[currents.number_of(edge)] += width; });
  }

  MetalCurrents result;
  result.patches.reserve(metal.faces.size());
  for (const Edge& face : metal.faces) {
    Point3 high = face.at;
    for (const int axis : deck::axes_across(face.axis)) ++high[axis];
    MetalCurrents::Patch& patch = result.patches.emplace_back();
    patch.corners = {mesh.position(face.at), mesh.position(high)};
    Point3 counts{};
    for_edges_of(mesh, face, [&](const Edge& edge, double /*width*/) {
      patch.density[edge.axis] += currents.along(edge) / widths[currents.number_of(edge)];
      ++counts[edge.axis];
    });
    for (int axis = 0; axis < 3; ++axis) patch.density[axis] /= std::max(counts[axis], 1);
  }
  for (const Edge& edge : metal.edges) {
    Point3 end = edge.at;
    ++end[edge.axis];
    result.lines.push_back({{mesh.position(edge.at), mesh.position(end)}, currents.along(edge)});
  }
  for (std::size_t n = 0; const model::WireCircuit& wire : solution.problem().wires()) {
    const std::vector<Phasor>& unknowns = solution.wire_currents()[n++];
    const model::wires::Cluster& cluster = wire.law().cluster();
    for (std::size_t segment = 0; segment < cluster.segments.size(); ++segment) {
      Phasor midway;
      for (const model::wires::Slope& slope : cluster.slopes[segment])
        midway += slope.peak / 2 * wire.law().phase_over(slope.periods) * unknowns[slope.unknown];
      result.lines.push_back({cluster.segments[segment].rod.ends, midway});
    }
  }
  return result;
}

}  // namespace oth::analysis
