#include "wires/meshed_metal.hpp"

#include <map>

#include "mesh/thin_wires.hpp"
#include "wires/deposit.hpp"
#include "wires/near_field.hpp"

namespace oth::model::wires {
namespace {

/// In cells, beyond the one that holds the point.
constexpr int longest_lead = 1;

bool is_metal_face(const Raster& raster, const Mesh& mesh, const Edge& face) {
  return std::ranges::all_of(
      edges_round(face), [&](const Edge& edge) { return raster.is_metal(raster.id_of(mesh.wrapped(edge))); });
}

/// Whether this rank has a metal face of a plane straight above or below a point.
bool has_metal_under(const Raster& raster, const Mesh& mesh, const Vec3& point, int normal, int plane) {
  Box faces;
  for (int axis = 0; axis < 3; ++axis) {
    faces.low[axis] = axis == normal ? plane : cell_across_ends(mesh, axis, point[axis] - mesh.tolerance());
    faces.high[axis] =
        1 + (axis == normal ? plane : cell_across_ends(mesh, axis, point[axis] + mesh.tolerance()));
  }
  bool found = false;
  for_each_site(faces, [&](const Point3& at) {
    const Edge face = mesh.wrapped({normal, at});
    found = found || (raster.slab.owns(face.at) && is_metal_face(raster, mesh, face));
  });
  return found;
}

/// Visits the planes of nodes on one side of a rod that might be its mirror, the nearest first.
template <class Visit>
void for_planes_beside(const Mesh& mesh, const Rod& rod, int axis, int side, const Visit& visit) {
  const int outward = 2 * side - 1;
  const double start = (side == 0 ? rod.bounds().low : rod.bounds().high)[axis];
  const double reach = (1 - 1e-6) * reach_of(mesh, rod) / 2;
  const int beyond = mesh.periodic(axis) ? mesh.cells(axis) : 0;
  for (int plane = mesh.cell_at(axis, start) + 1 - side;
       plane >= -beyond && plane <= mesh.cells(axis) + beyond; plane += outward) {
    const double distance = outward * (mesh.node(axis, plane) - start);
    if (distance > reach) return;
    if (distance >= -mesh.tolerance()) visit(plane);
  }
}

/// The conducting edges round a point.
class Neighbourhood {
 public:
  Neighbourhood(const Mesh& mesh, const Vec3& point) : mesh_(mesh), point_(point) {
    for (int axis = 0; axis < 3; ++axis) {
      nodes_.low[axis] = std::max(mesh.cell_at(axis, point[axis] - mesh.tolerance()) - longest_lead, 0);
      const int last = mesh.cell_at(axis, point[axis] + mesh.tolerance()) + 1 + longest_lead;
      nodes_.high[axis] = std::min(last, mesh.cells(axis)) + 1;
    }
    for_each_site(nodes_, [&](const Point3& node) {
      for (const Edge& edge : edges_at(node)) conducts[edge] = false;
    });
  }

  Lead lead() const {
    const std::vector<Deposit::Charge> corners = deposit_of(mesh_, {{point_, point_}}).charges;
    const std::optional<Point3> anchor = nearest_metal();
    if (!anchor) return {};
    // Another corner may be metal of another conductor.
    std::vector<Point3> joined{*anchor};
    for (std::size_t n = 0; n < joined.size(); ++n) {
      for (const Deposit::Charge& corner : corners) {
        if (std::ranges::count(joined, corner.node) == 0 && are_joined(joined[n], corner.node))
          joined.push_back(corner.node);
      }
    }
    Lead found;
    for (const Deposit::Charge& corner : corners) {
      const Vec3 from = mesh_.position(corner.node);
      const Point3 goal = std::ranges::min(
          joined, {}, [&](const Point3& node) { return length(mesh_.position(node) - from); });
      for (const Deposit::Current& current : deposit_of(mesh_, {{from, mesh_.position(goal)}}).currents)
        found.emplace_back(current.edge, corner.share * (current.moments[0] + current.moments[1]));
    }
    return found;
  }

  std::map<Edge, bool> conducts;

 private:
  std::vector<Edge> edges_at(const Point3& node) const {
    std::vector<Edge> edges;
    for (int side = 0; side < 6; ++side) {
      Edge edge{side / 2, node};
      const int cell = edge.at[edge.axis] -= side % 2;
      if (mesh_.periodic(edge.axis) || (cell >= 0 && cell < mesh_.cells(edge.axis))) edges.push_back(edge);
    }
    return edges;
  }

  bool are_joined(const Point3& a, const Point3& b) const {
    const Vec3 step{1.0 * b[0] - a[0], 1.0 * b[1] - a[1], 1.0 * b[2] - a[2]};
    return dot(step, step) == 1 && conducts.at({geometry::axis_of(step), std::min(a, b)});
  }

  /// Distances count in cells, so that a long cell of a sheet is nearer than the next sheet. Metres break
  /// ties.
  std::optional<Point3> nearest_metal() const {
    std::optional<Point3> nearest;
    std::pair least(HUGE_VAL, HUGE_VAL);
    for_each_site(nodes_, [&](const Point3& node) {
      Vec3 cells{};
      for (int axis = 0; axis < 3; ++axis) {
        const int cell = mesh_.cell_at(axis, point_[axis]);
        cells[axis] = node[axis] - cell - (point_[axis] - mesh_.node(axis, cell)) / mesh_.width(axis, cell);
      }
      const auto is_metal = [&](const Edge& edge) { return conducts.at(edge); };
      const std::pair distance(std::round(1e6 * length(cells)), length(mesh_.position(node) - point_));
      if (distance >= least || std::ranges::none_of(edges_at(node), is_metal)) return;
      least = distance;
      nearest = node;
    });
    return nearest;
  }

  const Mesh& mesh_;
  Vec3 point_;
  Box nodes_;
};

}  // namespace

std::vector<MaterialId> ids_of(const Raster& raster, const Mesh& mesh, std::span<const Edge> edges) {
  std::vector<double> ids;
  ids.reserve(edges.size());
  for (const Edge& edge : edges) {
    const Edge stored = mesh.wrapped(edge);
    ids.push_back(mesh.stores(stored.at) && raster.slab.owns(stored.at) ? raster.id_of(stored) : fixed_edge);
  }
  raster.slab.ranks().sum(std::span(ids));
  return {ids.begin(), ids.end()};
}

std::vector<Mirrors> find_mirrors(const Raster& raster, const Mesh& mesh, std::span<const Segment> segments) {
  const auto for_all_planes = [&](const auto& visit) {
    for (std::size_t n = 0; n < segments.size(); ++n) {
      for (int face = 0; face < 6; ++face) {
        for_planes_beside(mesh, segments[n].rod, face / 2, face % 2,
                          [&](int plane) { visit(n, face / 2, face % 2, plane); });
      }
    }
  };
  std::vector<char> metal;
  for_all_planes([&](std::size_t n, int axis, int /*side*/, int plane) {
    const Vec3 middle = segments[n].rod.at(0.5);
    metal.push_back(std::abs(middle[axis] - mesh.node(axis, plane)) > mesh.tolerance() &&
                    has_metal_under(raster, mesh, middle, axis, plane));
  });
  raster.slab.join(metal);
  std::vector<Mirrors> mirrors(segments.size());
  auto is_metal = metal.begin();
  for_all_planes([&](std::size_t n, int axis, int side, int plane) {
    const bool is_pmc = plane == side * mesh.cells(axis) && mesh.end(axis, side) == Boundary::pmc;
    const int sign = *is_metal++ != 0 ? -1 : is_pmc ? 1 : 0;
    if (sign != 0 && mirrors[n][axis][side].sign == 0) mirrors[n][axis][side] = {plane, sign};
  });
  return mirrors;
}

std::vector<Lead> find_leads(const deck::Description& deck, const Scene& scene, const Raster& raster,
                             const Mesh& mesh, std::span<const Vec3> points) {
  std::vector<Neighbourhood> places;
  std::vector<Edge> edges;
  for (const Vec3& point : points) {
    for (const auto& entry : places.emplace_back(mesh, point).conducts) edges.push_back(entry.first);
  }
  const std::vector<bool> metals = metal_materials(deck);
  // A conductor may be meshed as a volume, and a wire may end on a port.
  const auto conducts = [&](MaterialId id) {
    return raster.is_metal(id) || id >= raster.edges.size() ||
           std::ranges::any_of(raster.edges[id].parts, [&](const Mixture::Part& part) {
             const Substance& substance = scene.substances[part.substance];
             return part.share > 0 && !substance.metal && metals[substance.material];
           });
  };
  const std::vector<MaterialId> ids = ids_of(raster, mesh, edges);
  std::vector<Lead> leads;
  for (auto id = ids.begin(); Neighbourhood & place : places) {
    for (auto& entry : place.conducts) entry.second = conducts(*id++);
    leads.push_back(place.lead());
  }
  return leads;
}

}  // namespace oth::model::wires
