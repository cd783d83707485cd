#include "metal/map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "metal/collars.hpp"
#include "metal/inlays.hpp"
#include "metal/necks.hpp"
#include "metal/posts.hpp"
#include "metal/seams.hpp"

namespace oth::model::metal {
namespace {

/// A rim weighs sites two planes away, and looks two further for walls, which take nodes one further still.
/// Among thin cells it reaches further.
constexpr int halo_planes = 6 + most_more_layers;

/// Metal that reaches less far from a node, in cells, may be a crumb.
constexpr int crumb_cells = 2;

Box window_for(const std::vector<Part>& parts, const Mesh& mesh, int first, int end) {
  Bounds all = Bounds::nowhere();
  // How far the collars reach across the outermost axis.
  double collar = 0;
  for (const Part& part : parts) {
    if (part.adds)
      all = all.joined(part.form == Part::Form::line ? part.run : part.bounds.grown(part.collar));
    if (part.axis != mesh.outermost) collar = std::max(collar, part.collar);
  }
  if (collar > 0) {
    const int axis = mesh.outermost;
    first =
        std::min(first, mesh.nearest_node(axis, mesh.node(axis, std::min(first, mesh.cells(axis))) - collar));
    end = std::max(end, mesh.nearest_node(axis, mesh.node(axis, std::max(end, 1)) + collar));
  }
  if (all.empty()) return {};
  Box window{{}, {mesh.cells(0), mesh.cells(1), mesh.cells(2)}};
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.periodic(axis)) continue;
    const bool outer = axis == mesh.outermost;
    // A plane in the PML takes after the end of the mesh.
    window.low[axis] = std::max({mesh.nearest_node(axis, all.low[axis]) - 3 - most_more_layers, 0,
                                 outer ? std::min(first, mesh.cells(axis)) - halo_planes : 0});
    window.high[axis] =
        std::min({mesh.nearest_node(axis, all.high[axis]) + 4 + most_more_layers, mesh.cells(axis) + 1,
                  outer ? std::max(end, 1) + halo_planes : mesh.cells(axis) + 1});
  }
  return window.empty() ? Box{} : window;
}

/// Whether a node is metal, and more than a crumb that a rod has left where it met a line.
bool is_in_body(const Lattice& lattice, const Point3& start) {
  if (!lattice.holds(start)) return false;
  std::vector<Point3> reached{start};
  for (std::size_t n = 0; n < reached.size(); ++n) {
    for (int way = 0; way < 6; ++way) {
      const int axis = way / 2;
      const Point3 next = stepped(reached[n], axis, 2 * (way % 2) - 1);
      if (!lattice.is_metal({axis, std::min(reached[n], next)}) || std::ranges::count(reached, next) > 0)
        continue;
      if (std::abs(next[axis] - start[axis]) >= crumb_cells) return true;
      reached.push_back(next);
    }
  }
  return false;
}

/// Visits the edges of a line.
template <class Visit>
void for_edges_of(const Mesh& mesh, const Bounds& run, const Visit& visit) {
  Edge edge{run.flat(0) ? 1 + run.flat(1) : 0, {}};
  for (int axis = 0; axis < 3; ++axis) edge.at[axis] = mesh.nearest_node(axis, run.low[axis]);
  for (; edge.at[edge.axis] < mesh.nearest_node(edge.axis, run.high[edge.axis]); ++edge.at[edge.axis])
    visit(edge);
}

}  // namespace

Map::Map(std::vector<Part> parts, const Mesh& mesh, int first, int end, const std::vector<Point3>& terminals)
    : mesh_(mesh),
      planes_{first, end},
      drawing_(with_inlays_solid(with_seams_marked(std::move(parts), mesh), mesh), mesh),
      lattice_(mesh, drawing_, window_for(drawing_.parts(), mesh, first, end)) {
  if (lattice_.window.empty()) return;
  SolidCutter solids(lattice_);
  solids.fill();
  solids.close_thin_walls();
  const std::vector<PlatePlane> planes = fill_plates();
  const int count = static_cast<int>(drawing_.parts().size());
  for (int part = 0; part < count; ++part) fill_line(part);
  link_to_solids(solids, terminals);

  solids.cut();
  std::vector<Rim> rims = solids.find_rims();
  for (const PlatePlane& plane : planes) plane.add_rims(rims);
  const std::vector<PostSite> round_posts = weigh_posts(lattice_);
  weigh_collars(lattice_);
  weigh_rims(lattice_, std::move(rims));
  for (int part = 0; part < count; ++part) add_skin_of_line(part);
  // Beside a post its own field is far stronger than that of a rim.
  for (const auto& [stored, face, weight] : round_posts)
    (face ? lattice_.faces : lattice_.edges)[stored] = weight;
  lattice_.edges.erase_if([&](const Edge& edge) { return lattice_.is_metal(edge); });
  lattice_.faces.erase_if([&](const Edge& face) { return lattice_.is_closed(face); });
  weigh_inner_faces();

  for (const Clash& clash : lattice_.clashes) {
    if (!touch(clash.parts[0], clash.parts[1], clash.at) && !is_bridged(clash))
      note(Fault::Kind::joined, clash.parts, clash.at);
  }
  find_lost_parts();
}

void Map::note(Fault::Kind kind, const std::array<int, 2>& parts, const Vec3& at) {
  const int plane =
      std::min(mesh_.nearest_node(mesh_.outermost, at[mesh_.outermost]), mesh_.end_site(mesh_.outermost) - 1);
  if (plane < planes_[0] || plane >= planes_[1]) return;
  const auto [first, second] = std::minmax(drawing_[parts[0]].body, drawing_[parts[1]].body);
  fault_ = std::min(fault_, Fault{kind, {first, second}, at});
}

std::vector<PlatePlane> Map::fill_plates() {
  std::map<std::pair<int, int>, Bounds> extents;
  for (const Part& part : drawing_.parts()) {
    if (!part.adds || part.form != Part::Form::plate) continue;
    for (int plane = part.planes[0]; plane <= part.planes[1]; ++plane) {
      const int stored = mesh_.periodic(part.axis) ? plane % mesh_.cells(part.axis) : plane;
      if (stored < lattice_.window.low[part.axis] || stored >= lattice_.window.high[part.axis]) continue;
      Bounds& extent = extents.try_emplace({part.axis, stored}, part.bounds).first->second;
      extent = extent.joined(part.bounds);
    }
  }
  std::vector<PlatePlane> planes;
  planes.reserve(extents.size());
  std::vector<Break> breaks;
  for (const auto& [place, extent] : extents)
    planes.emplace_back(lattice_, place.first, place.second, extent).fill(breaks);
  for (const Break& lost : breaks) note(Fault::Kind::broken, {lost.part, lost.part}, lost.at);
  return planes;
}

void Map::fill_line(int index) {
  const Part& part = drawing_[index];
  if (!part.adds || part.form != Part::Form::line) return;
  for_edges_of(mesh_, part.run, [&](const Edge& edge) {
    Vec3 middle = mesh_.position(edge.at);
    middle[edge.axis] = mesh_.centre(edge.axis, edge.at[edge.axis]);
    if (lattice_.is_metal(edge) || drawing_.is_cut_away(index, {middle, middle})) return;
    const double radius = part.girth / (2 * std::numbers::pi);
    double filled = part.girth * radius / 2;
    for (const int axis : geometry::axes_across(edge.axis))
      filled /= mesh_.centre(axis, edge.at[axis]) - mesh_.centre(axis, edge.at[axis] - 1);
    lattice_.make_metal(edge, {index, filled, radius});
    for (const Point3& node : {edge.at, stepped(edge.at, edge.axis)})
      lattice_.take(node, Lattice::in_line, index);
  });
}

/// What was moved to the nearest node may have left the surface of a solid that it touches.
void Map::link_to_solids(const SolidCutter& solids, const std::vector<Point3>& terminals) {
  const auto link = [&](const Point3& node, const auto& wanted) {
    for (int way = 0; way < 6; ++way) {
      const std::optional<int> solid = solids.part_beside(node, way / 2, way % 2);
      if (!solid || !wanted(way / 2, *solid)) continue;
      const Edge edge{way / 2, stepped(node, way / 2, way % 2 - 1)};
      if (!lattice_.is_metal(edge)) lattice_.make_metal(edge, {*solid, 1, mesh_.length(edge)});
    }
  };
  for_each_site(lattice_.window, [&](const Point3& node) {
    if (!lattice_.holds(node) || lattice_.holds(node, Lattice::inside) ||
        lattice_.holds(node, Lattice::in_wall))
      return;
    const int owner = lattice_.owner(node);
    link(node, [&](int axis, int solid) {
      const bool settled = drawing_[owner].form == Part::Form::plate && axis != drawing_[owner].axis;
      return !settled && touch(owner, solid, mesh_.position(node));
    });
  });
  for (const Point3& node : terminals) {
    if (!lattice_.holds(node)) link(node, [](int /*axis*/, int /*solid*/) { return true; });
  }
}

/// Each of the four faces round a rod that is thinner than the cells carries a quarter of its current.
void Map::add_skin_of_line(int index) {
  const Part& part = drawing_[index];
  if (!part.adds || part.form != Part::Form::line || !part.lossy || part.girth == 0) return;
  for_edges_of(mesh_, part.run, [&](const Edge& edge) {
    for (int side = 0; side < 4 && lattice_.is_metal(edge); ++side) {
      const int across = geometry::axes_across(edge.axis)[side / 2];
      const Edge face{3 - edge.axis - across, stepped(edge.at, across, side % 2 - 1)};
      const double breadth =
          mesh_.centre(face.axis, face.at[face.axis]) - mesh_.centre(face.axis, face.at[face.axis] - 1);
      const double skin = 4 / part.girth * breadth / mesh_.width(across, face.at[across]);
      Weight* const cut = lattice_.faces.find(mesh_.wrapped(face));
      if (cut == nullptr) {
        lattice_.add_surface(face, true, {geometry::unit_vector(across, 2 * (side % 2) - 1), 0, skin, index});
      } else if (Surface& own = cut->surfaces[0]; drawing_[own.part].slender) {
        own.skin = std::max(own.skin, skin);
      }
    }
  });
}

/// The flux in the outer half of a surface edge's metal is counted in the face outside it, and so not again
/// in the face inside.
void Map::weigh_inner_faces() {
  const auto weigh_round = [&](const Edge& edge, const Leak& leak) {
    for (int side = 0; side < 4; ++side) {
      const int across = geometry::axes_across(edge.axis)[side / 2];
      const Edge inner{3 - edge.axis - across, stepped(edge.at, across, side % 2 - 1)};
      const Edge outer{inner.axis, stepped(edge.at, across, -(side % 2))};
      const Part& part = drawing_[leak.part];
      if (part.form == Part::Form::plate && across != part.axis) continue;
      if (!lattice_.is_closed(inner) || !lattice_.has(outer, true) || lattice_.is_closed(outer)) continue;
      const double taken = std::min(leak.thickness / 2 / mesh_.width(across, inner.at[across]), 0.25);
      lattice_.add_surface(inner, true,
                           {geometry::unit_vector(across, 2 * (side % 2) - 1), taken, 0, leak.part});
    }
  };
  for (Index row = 0; row < lattice_.leaks.rows(); ++row) lattice_.leaks.for_each_in_row(row, weigh_round);
}

double Map::depth_behind(const Edge& face, const Surface& surface) const {
  const Part& part = drawing_[surface.part];
  if (!part.leaky) return HUGE_VAL;
  double thickness = HUGE_VAL;
  for (const Edge& edge : edges_round(face)) {
    const Leak* const leak = lattice_.leaks.find(mesh_.wrapped(edge));
    if (leak == nullptr) continue;
    for (const Leak& one : divided_at_seam(lattice_, edge, *leak)) {
      if (one.filled > 0 && drawing_[one.part].substance == part.substance)
        thickness = std::min(thickness, one.thickness);
    }
  }
  if (std::isfinite(thickness)) return thickness / 2;
  const double least = part.bounds.shortest();
  return std::min(std::max(least, part.thickness), mesh_.length(edges_round(face)[0])) / 2;
}

bool Map::touch(int a, int b, const Vec3& at) {
  const auto [known, added] = touching_.try_emplace(std::minmax(a, b));
  if (added) known->second = drawing_.touch(a, b, contact_resolution * mesh_.widest_cell({at, at}));
  return known->second;
}

/// Whether other metal nearby joins the two, as a short link does.
bool Map::is_bridged(const Clash& clash) {
  std::vector<int> others =
      drawing_.near(Bounds{clash.at, clash.at}.grown(mesh_.widest_cell({clash.at, clash.at})));
  std::erase_if(others, [&](int part) { return !drawing_[part].adds || part == clash.parts[0]; });
  for (std::vector<int> reached{clash.parts[0]}; !reached.empty();) {
    const int from = reached.back();
    reached.pop_back();
    if (touch(from, clash.parts[1], clash.at)) return true;
    std::erase_if(others, [&](int part) {
      const bool touches = touch(from, part, clash.at);
      if (touches) reached.push_back(part);
      return touches;
    });
  }
  return false;
}

/// A piece of a solid that is thinner than the cells in two directions may pass between all the lines.
void Map::find_lost_parts() {
  NeckFinder necks(lattice_);
  for (int index = 0; index < std::ssize(drawing_.parts()); ++index) {
    const Part& part = drawing_[index];
    if (!part.adds || part.form != Part::Form::solid || !part.solid || part.slender) continue;
    // A post that is not slender holds a line of nodes.
    if (part.post_axis >= 0) continue;
    const bool small = part.bounds.longest() < 2 * crumb_cells * mesh_.widest_cell(part.bounds);
    for (const Vec3& point : part.solid->surface_samples()) {
      if (!mesh_.bounds().contains(point)) continue;
      bool found = false;
      for_each_site(lattice_.nodes_round({point, point}, 2), [&](const Point3& node) {
        found = found || (small ? lattice_.holds(node) : is_in_body(lattice_, node));
      });
      const auto remains = [&](int axis) {
        const double reach = 4 * drawing_.slack();
        return !drawing_
                    .solids_with_surfaces(Ray::along(axis, point, {point[axis] - reach, point[axis] + reach}))
                    .empty();
      };
      if (found ? necks.is_lost(point) : remains(0) || remains(1) || remains(2))
        note(Fault::Kind::broken, {index, index}, point);
    }
  }
}

bool Map::shows(int index) const {
  const Part& part = drawing_[index];
  if (!part.adds) {
    return part.form == Part::Form::plate && std::ranges::any_of(drawing_.near(part.bounds), [&](int other) {
             return other < index && drawing_[other].adds &&
                    drawing_[other].lies_in(part.axis, part.planes[0]);
           });
  }
  if (lattice_.window.empty()) return false;
  Box nodes = lattice_.nodes_round(part.form == Part::Form::line ? part.run : part.bounds, 0);
  bool found = false;
  for_each_site(nodes, [&](const Point3& node) { found = found || lattice_.holds(node); });
  return found;
}

}  // namespace oth::model::metal
