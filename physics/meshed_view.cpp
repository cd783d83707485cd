#include "physics/meshed_view.hpp"

#include <map>

#include "mesh/rectangles.hpp"
#include "physics/metal_reader.hpp"
#include "physics/wave_port.hpp"
#include "raster/painter.hpp"
#include "raster/raster.hpp"
#include "wires/wiring.hpp"

namespace oth {
namespace {

using model::Edge;
using model::MetalReader;
using model::Rectangle;

Extent extent_of(const model::Bounds& bounds) { return {bounds.low, bounds.high}; }

Extent extent_of(const model::Mesh& mesh, int normal, const Rectangle& rectangle) {
  const auto [u, v] = deck::axes_across(normal);
  Point3 low{};
  Point3 high{};
  low[normal] = high[normal] = rectangle.plane;
  std::tie(low[u], low[v]) = std::pair(rectangle.low[0], rectangle.low[1]);
  std::tie(high[u], high[v]) = std::pair(rectangle.high[0], rectangle.high[1]);
  return {mesh.position(low), mesh.position(high)};
}

void find_metal_faces(const MetalReader& reader, const Box& nodes, int normal,
                      std::vector<Rectangle>& faces) {
  const int u = deck::axes_across(normal)[0];
  const int v = deck::axes_across(normal)[1];
  for (int n = nodes.low[normal]; n < nodes.high[normal]; ++n) {
    const auto label = [&](int i, int j) {
      Point3 at{};
      std::tie(at[normal], at[u], at[v]) = std::tuple(n, i, j);
      return reader.surface(normal, at) - 1;
    };
    model::merge_labels({n, {nodes.low[u], nodes.low[v]}, {nodes.high[u], nodes.high[v]}}, label, faces);
  }
}

/// A wire is a rectangle of one row. Rows are numbered in steps of two, so that wires side by side stay
/// apart.
void find_wires(const MetalReader& reader, const Box& nodes, int axis, std::vector<Rectangle>& wires) {
  const auto [u, v] = deck::axes_across(axis);
  Edge edge{axis};
  const auto label = [&](int i, int /*row*/) {
    edge.at[axis] = i;
    return reader.wire(edge) - 1;
  };
  for (edge.at[v] = nodes.low[v]; edge.at[v] < nodes.high[v]; ++edge.at[v]) {
    for (edge.at[u] = nodes.low[u]; edge.at[u] < nodes.high[u]; ++edge.at[u]) {
      const int row = 2 * edge.at[u];
      model::merge_labels({edge.at[v], {nodes.low[axis], row}, {nodes.high[axis], row + 1}}, label, wires);
    }
  }
}

void add_metal(const Model& model, MeshedMaterial& metal) {
  const model::Mesh& mesh = model.mesh();
  const model::Slab& slab = model.raster().slab;
  const Box all = MetalReader::reach(model, {{}, {mesh.cells(0) + 1, mesh.cells(1) + 1, mesh.cells(2) + 1}});
  std::array<std::vector<Rectangle>, 3> faces;
  std::array<std::vector<Rectangle>, 3> wires;
  for (const Box& nodes : slab.planes().parts_of(all)) {
    const MetalReader reader(model, all, nodes);
    for (int axis = 0; axis < 3; ++axis) {
      find_metal_faces(reader, nodes, axis, faces[axis]);
      find_wires(reader, nodes, axis, wires[axis]);
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (const Rectangle& face : merge_ranks(slab.ranks(), std::move(faces[axis])))
      metal.faces.push_back(extent_of(mesh, axis, face));
    const auto [u, v] = deck::axes_across(axis);
    for (const Rectangle& wire : merge_ranks(slab.ranks(), std::move(wires[axis]))) {
      Point3 low{};
      std::tie(low[axis], low[u], low[v]) = std::tuple(wire.low[0], wire.low[1] / 2, wire.plane);
      Point3 high = low;
      high[axis] = wire.high[0];
      metal.wires.push_back({mesh.position(low), mesh.position(high)});
    }
  }
}

/// The faces across one axis between cells whose pieces have different `labels`. The first is that of no
/// piece. `cells` is this rank's share of those that have a label, and the `last` share has their top faces
/// too.
std::vector<Rectangle> find_boundaries(const Model& model, const std::vector<int>& labels, const Box& cells,
                                       int normal, bool last) {
  const std::vector<model::Piece>& pieces = model.scene().pieces;
  const int u = deck::axes_across(normal)[0];
  const int v = deck::axes_across(normal)[1];
  std::array<model::Stretches, 3> centres;
  for (int axis = 0; axis < 3; ++axis) {
    centres[axis] = centre_points(model.mesh(), axis);
    if (axis != normal) centres[axis] = centres[axis].part(cells.low[axis], cells.high[axis]);
  }
  const model::Canvas canvas{{&centres[0], &centres[1], &centres[2]}, {u, v, normal}};
  const auto lists = pieces_by_plane(pieces, normal, centres[normal]);
  std::array<std::vector<int>, 2> sides;
  const auto paint = [&](int n) {
    std::swap(sides[0], sides[1]);
    paint_points(canvas, n, pieces, n >= 0 && n < std::ssize(lists) ? lists[n] : std::vector<int>{},
                 sides[1]);
  };
  std::vector<Rectangle> faces;
  paint(cells.low[normal] - 1);
  for (int n = cells.low[normal]; n < cells.high[normal] + last; ++n) {
    paint(n);
    for (int side = 0; side < 2 && sides[0] != sides[1]; ++side) {
      const auto label = [&](int i, int j) {
        const Index at = Index{j - cells.low[v]} * cells.size(u) + (i - cells.low[u]);
        const int own = labels[1 + sides[side][at]];
        return own == labels[1 + sides[1 - side][at]] ? -1 : own;
      };
      // The two sides of a plane are merged apart.
      model::merge_labels({2 * n + side, {cells.low[u], cells.low[v]}, {cells.high[u], cells.high[v]}}, label,
                          faces);
    }
  }
  return faces;
}

/// Each cell shows as the material at its centre.
void add_dielectrics(const Model& model, std::map<int, MeshedMaterial>& materials) {
  const model::Mesh& mesh = model.mesh();
  const model::Scene& scene = model.scene();
  std::vector<int> shown{-1};
  // The values of a voxel array are drawn as one, or their inner faces would hide its shape.
  int first_voxel = -1;
  model::Bounds all = model::Bounds::nowhere();
  for (const model::Piece& piece : scene.pieces) {
    const model::Substance& substance = scene.substances[piece.substance];
    const bool shows = !substance.metal && substance.material != model.description().background;
    const bool voxel = model.description().materials[substance.material].from_voxels;
    if (shows && voxel && first_voxel < 0) first_voxel = substance.material;
    shown.push_back(!shows ? -1 : voxel ? first_voxel : substance.material);
    if (shows) all = all.joined(piece.bounds);
  }
  if (all.empty()) return;
  const std::array centres{centre_points(mesh, 0), centre_points(mesh, 1), centre_points(mesh, 2)};
  const Box cells = model::Canvas{{&centres[0], &centres[1], &centres[2]}, {0, 1, 2}}.touching(all);
  const model::Slab& slab = model.raster().slab;
  const Box own = slab.share_of(cells);
  for (int normal = 0; normal < 3; ++normal) {
    std::vector<Rectangle> faces;
    if (!own.empty())
      faces = find_boundaries(model, shown, own, normal, own.high[normal] == cells.high[normal]);
    for (Rectangle face : merge_ranks(slab.ranks(), std::move(faces))) {
      face.plane /= 2;
      materials[face.label].faces.push_back(extent_of(mesh, normal, face));
    }
  }
}

/// Metal is drawn as one. It keeps the name of its material if it has only one.
int metal_material(const model::Scene& scene) {
  int material = -1;
  for (const model::Substance& substance : scene.substances) {
    if (substance.metal)
      material = material < 0 || material == substance.material ? substance.material : deck::pec;
  }
  return material;
}

std::vector<std::array<int, 1>> materials_at(const Model& model, const Box& metal_nodes, const Box& nodes) {
  const model::Mesh& mesh = model.mesh();
  const model::Scene& scene = model.scene();
  const MetalReader reader(model, metal_nodes, nodes);
  const int metal = metal_material(scene);
  // A node in the surface of a body belongs to it.
  std::vector<model::Piece> pieces = scene.pieces;
  for (model::Piece& piece : pieces) piece.bounds = piece.bounds.grown(mesh.tolerance());
  std::array<model::Stretches, 3> points;
  for (int axis = 0; axis < 3; ++axis)
    points[axis] = node_points(mesh, axis).part(nodes.low[axis], nodes.high[axis]);
  const model::Canvas canvas{{&points[0], &points[1], &points[2]}, {0, 1, 2}};
  const auto lists = pieces_by_plane(pieces, 2, points[2]);
  std::vector<std::array<int, 1>> materials;
  materials.reserve(nodes.sites());
  std::vector<int> painted;
  for (int z = 0; z < nodes.size(2); ++z) {
    paint_points(canvas, z, pieces, lists[z], painted);
    for (const int piece : painted) {
      const model::Substance& substance = scene.substances[piece < 0 ? 0 : pieces[piece].substance];
      const bool touched = reader.node(model::nth_site(nodes, std::ssize(materials)));
      materials.push_back({touched && !substance.metal ? metal : substance.material});
    }
  }
  return materials;
}

MeshedElement::Kind meshed_kind(model::Element::Kind kind) {
  if (kind == model::Element::Kind::port) return MeshedElement::Kind::port;
  return kind == model::Element::Kind::feed ? MeshedElement::Kind::feed : MeshedElement::Kind::load;
}

}  // namespace

MeshedGeometry meshed_geometry(const Model& model) {
  std::map<int, MeshedMaterial> materials;
  add_dielectrics(model, materials);
  MeshedMaterial metal{.metal = true};
  add_metal(model, metal);
  if (!metal.faces.empty() || !metal.wires.empty())
    materials[metal_material(model.scene())] = std::move(metal);

  MeshedGeometry geometry;
  for (auto& [index, material] : materials) {
    material.material = index;
    geometry.materials.push_back(std::move(material));
  }
  for (const model::Guide& guide : model.guides())
    geometry.modes.push_back(guide.picture(model.description(), model.scene()));
  const model::Elements& elements = model.elements();
  for (const model::Element& element : elements.lumped) {
    const Extent extent =
        element.line ? Extent{element.line->ends[0], element.line->ends[1]} : extent_of(element.bounds);
    geometry.elements.push_back({meshed_kind(element.kind), element.name, extent, element.line.has_value()});
  }
  for (const model::wires::Cluster& cluster : model.wires()) {
    for (const model::wires::Segment& segment : cluster.segments) {
      if (segment.element < 0) geometry.thin_wires.push_back(segment.rod.ends);
    }
  }
  for (const model::WavePort& port : elements.waves) {
    geometry.elements.push_back({MeshedElement::Kind::port, port.name, extent_of(port.bounds)});
  }
  for (const model::Current& current : elements.currents) {
    geometry.elements.push_back({MeshedElement::Kind::current, current.name, extent_of(current.bounds)});
  }
  for (int number = 0; const Edge& point : elements.points) {
    geometry.elements.push_back({MeshedElement::Kind::point, "point " + std::to_string(++number),
                                 extent_of(bounds_of(model.mesh(), point))});
  }
  return geometry;
}

std::vector<int> node_materials(const Model& model, const Box& nodes) {
  const Box metal = MetalReader::reach(model, nodes);
  std::vector<int> materials;
  materials.reserve(nodes.sites());
  const auto compute = [&](const Box& part) { return materials_at(model, metal, part); };
  for (const auto& [material] : model.raster().slab.gather(nodes, 0, compute)) materials.push_back(material);
  for (const model::wires::Cluster& cluster : model.wires()) {
    for (const model::wires::Segment& segment : cluster.segments) {
      for (int step = 0; step < 3 && segment.element < 0; ++step) {
        Point3 node{};
        for (int axis = 0; axis < 3; ++axis)
          node[axis] = model.mesh().nearest_node(axis, segment.rod.at(step / 2.0)[axis]);
        if (nodes.contains(node))
          materials[model::site_number(nodes, node)] = model.scene().substances[segment.substance].material;
      }
    }
  }
  return materials;
}

}  // namespace oth
