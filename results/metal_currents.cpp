#include "results/metal_currents.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "physics/metal_reader.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/raster.hpp"

namespace oth::analysis {
namespace {

using model::Edge;

/// A face of a solid, and the cell in front of it.
struct SolidFace {
  Edge face;
  Point3 outside{};
  int sense = 0;
  auto operator<=>(const SolidFace&) const = default;
};

struct MeshedMetal {
  std::vector<Edge> faces;
  /// Those that belong to no face.
  std::vector<Edge> edges;
  std::vector<SolidFace> of_solids;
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
        const int sense = reader.outward(axis, at);
        if (sense == 0) continue;
        Point3 outside = at;
        outside[axis] -= sense < 0;
        if (at[axis] % mesh.cells(axis) == 0) {
          cuts.push_back(metal.faces.back());
        } else {
          metal.of_solids.push_back({{axis, at}, outside, sense});
        }
      }
    });
  }
  for (std::vector<Edge>* places : {&metal.faces, &metal.edges, &cuts}) {
    *places = solution.slab().ranks().concatenate(std::move(*places));
    std::ranges::sort(*places);
    if (places != &cuts) places->erase(std::unique(places->begin(), places->end()), places->end());
  }
  metal.of_solids = solution.slab().ranks().concatenate(std::move(metal.of_solids));
  std::ranges::sort(metal.of_solids);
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

/// Round each part of metal that is no box.
std::vector<model::Bounds> rounded_metal(const model::Scene& scene) {
  std::vector<model::Bounds> all;
  for (const model::Part& part : scene.parts) {
    const auto is_own = [&](const model::Substance& substance) {
      return substance.metal && substance.material == part.material;
    };
    if (!part.solid->fills_bounds() && std::ranges::any_of(scene.substances, is_own))
      all.push_back(part.solid->bounds());
  }
  return all;
}

/// The outward normal, at any length, in each cell beside a step of the staircase that stands for such a
/// part.
std::map<Point3, deck::Vec3> normals_at_steps(const Solution& solution, const std::vector<SolidFace>& faces) {
  const model::Mesh& mesh = solution.mesh();
  const std::vector<model::Bounds> rounded = rounded_metal(solution.problem().model().scene());
  std::map<Point3, deck::Vec3> areas;
  for (const auto& [face, outside, sense] : std::span(faces).first(rounded.empty() ? 0 : faces.size())) {
    const auto [u, v] = deck::axes_across(face.axis);
    areas[outside][face.axis] += sense * mesh.width(u, face.at[u]) * mesh.width(v, face.at[v]);
  }
  const auto round = [](const Point3& at) {
    return Box{{at[0] - 1, at[1] - 1, at[2] - 1}, {at[0] + 2, at[1] + 2, at[2] + 2}};
  };
  std::map<Point3, deck::Vec3> normals;
  for (const auto& [cell, area] : areas) {
    const model::Bounds own{mesh.position(cell), mesh.position({cell[0] + 1, cell[1] + 1, cell[2] + 1})};
    const auto meets = [&](const model::Bounds& part) { return !part.clipped(own).empty(); };
    if (std::ranges::count(area, 0.0) > 1 || std::ranges::none_of(rounded, meets)) continue;
    model::for_each_site(round(cell), [&](const Point3& near) {
      if (areas.contains(near)) normals.try_emplace(near);
    });
  }
  for (auto& entry : normals) {
    model::for_each_site(round(entry.first), [&](const Point3& near) {
      const auto area = areas.find(near);
      for (int axis = 0; axis < 3 && area != areas.end(); ++axis) entry.second[axis] += area->second[axis];
    });
  }
  return normals;
}

/// The faces of a staircase each carry only part of the smooth surface's current. So they get n x H, with the
/// mean normal round them, and the H on the open faces of the cell in front.
void smooth_steps(const Solution& solution, const MeshedMetal& metal,
                  std::vector<MetalCurrents::Patch>& patches) {
  const std::map<Point3, deck::Vec3> normals = normals_at_steps(solution, metal.of_solids);
  std::vector<SolidFace> stepped = metal.of_solids;
  std::erase_if(stepped, [&](const SolidFace& solid) { return !normals.contains(solid.outside); });
  std::vector<Sample> samples;
  samples.reserve(6 * stepped.size());
  for (const SolidFace& solid : stepped) {
    for (int side = 0; side < 6; ++side)
      samples.emplace_back(Sample{true, {side / 2, solid.outside}}).where.at[side / 2] += side % 2;
  }
  const std::vector<Phasor> values = solution.read(samples);
  const auto size_of = [](const Phasor3& v) {
    return std::sqrt(std::norm(v[0]) + std::norm(v[1]) + std::norm(v[2]));
  };
  for (std::size_t n = 0; n < stepped.size(); ++n) {
    Phasor3 h{};
    for (int axis = 0; axis < 3; ++axis) {
      int open = 0;
      for (const std::size_t side : {6 * n + 2 * axis, 6 * n + 2 * axis + 1}) {
        if (std::ranges::binary_search(metal.faces, solution.mesh().wrapped(samples[side].where))) continue;
        h[axis] += values[side];
        ++open;
      }
      h[axis] /= std::max(open, 1);
    }
    const deck::Vec3& normal = normals.at(stepped[n].outside);
    Phasor3 density;
    for (int c = 0; c < 3; ++c)
      density[c] = normal[(c + 1) % 3] * h[(c + 2) % 3] - normal[(c + 2) % 3] * h[(c + 1) % 3];
    const double size = size_of(density);
    if (size == 0) continue;
    // All of H is tangential to the true surface.
    for (Phasor& part : density) part *= size_of(h) / size;
    patches[std::ranges::lower_bound(metal.faces, stepped[n].face) - metal.faces.begin()].density = density;
  }
}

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
  smooth_steps(solution, metal, result.patches);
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
