#include "raster/metal.hpp"

namespace oth::model {
namespace {

/// Sites below which threads do not pay.
constexpr Index threaded_sites = 1 << 15;

/// Planes mapped beyond a rank's own. The last lacks a neighbour, so its faces and wires may be wrong, and
/// `find_lost_part` looks two planes away.
constexpr int halo_planes = 3;

/// The stored sites that take after index `i` of the mesh: itself, its periodic image, or the PML beyond.
std::pair<int, int> sites_after(const Mesh& mesh, int axis, int i, bool node) {
  if (mesh.periodic(axis)) return {i % mesh.cells(axis), i % mesh.cells(axis) + 1};
  return {i == 0 ? mesh.first_site(axis) : i, i == mesh.cells(axis) - 1 + node ? mesh.end_site(axis) : i + 1};
}

void set_edge(const Mesh& mesh, const Slab& slab, const Edge& edge, MaterialId id, MaterialId* ids) {
  Box sites;
  for (int axis = 0; axis < 3; ++axis) {
    std::tie(sites.low[axis], sites.high[axis]) = sites_after(mesh, axis, edge.at[axis], edge.axis != axis);
  }
  for_each_site(slab.share_of(sites), [&](const Point3& at) { ids[slab.addressing()(edge.axis, at)] = id; });
}

}  // namespace

MetalMap::MetalMap(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Slab& slab,
                   const Elements& elements, Messages& messages)
    : scene_(scene), mesh_(mesh), slab_(slab) {
  for (int axis = 0; axis < 3; ++axis) {
    nodes_[axis] = node_points(mesh, axis);
    centres_[axis] = centre_points(mesh, axis);
  }
  for (const MetalStep& step : scene.metal_steps) {
    if (!step.adds) continue;
    Box nodes = canvas_for(step.snapped.bounds).touching(step.snapped.bounds);
    for (int axis = 0; axis < 3; ++axis) nodes.high[axis] += !step.snapped.bounds.flat(axis);
    box_ = box_.joined(nodes);
  }
  if (box_.empty()) return;
  allocate();
  std::optional<Fault> own;
  for (std::size_t step = 0; step < scene.metal_steps.size() && !own; ++step) own = take_step(deck, step);
  if (const Fault fault = std::ranges::min(slab.ranks().all_gather(own.value_or(Fault{})));
      fault != Fault{}) {
    const Piece& piece = scene.metal_steps[fault.step].snapped;
    const deck::Body& body = deck.bodies[piece.body];
    if (piece.bounds.empty()) {
      throw deck::DeckError(body.where,
                            "body " + quoted_name(body.name) + " is narrower than its cell at " +
                                messages.point(fault.point) +
                                ", so the gap that it cuts in metal would vanish",
                            "Refine the mesh there");
    }
    throw deck::DeckError(
        body.where,
        "a part of body " + quoted_name(body.name) + " at " + messages.point(fault.point) +
            " is narrower than its cells in two directions, and would vanish",
        "Refine the mesh there, with the body's max_cell or with lines, or draw that part as a wire");
  }
  trim_staircases(elements);
}

void MetalMap::allocate() {
  // A plane in the PML takes after the end of the mesh.
  Planes needed = slab_.planes();
  const int outer = needed.axis;
  needed.first = std::min(needed.first, mesh_.cells(outer));
  needed.end = std::max(needed.end, 1);
  // The cells just below the box bound its lowest faces and wires.
  Box reach = box_;
  for (int& low : reach.low) --low;
  windows_ = needed.parts_of(reach, halo_planes);

  Point3 extent{box_.size(0) + 2, box_.size(1) + 2, box_.size(2) + 2};
  extent[outer] = 1;
  slots_.assign(reach.size(outer), -1);
  for (const Box& window : windows_) {
    for (int plane = window.low[outer]; plane < window.high[outer]; ++plane)
      slots_[plane - reach.low[outer]] = extent[outer]++;
    ++extent[outer];
  }
  stride_ = {1, extent[0], Index{extent[0]} * extent[1]};
  flags_.resize(stride_[2] * extent[2]);
}

std::optional<MetalMap::Fault> MetalMap::take_step(const deck::Description& deck, std::size_t step) {
  const Piece& piece = scene_.metal_steps[step].snapped;
  const Flags kind = kind_of(piece.bounds);
  if (piece.bounds.empty()) {
    const Vec3 middle = scene_.metal_steps[step].exact.clipped(mesh_.bounds()).centre();
    const Point3 at{mesh_.cell_at(0, middle[0]), mesh_.cell_at(1, middle[1]), mesh_.cell_at(2, middle[2])};
    if (flags_of_cell(at) & cell) return Fault{step, 0, middle};
  } else if (scene_.metal_steps[step].adds) {
    paint(piece, 0, kind);
    if (kind == cell) solid_metal_steps_.push_back(step);
    if (!piece.has_thin_walls()) return {};
    add_thin_walls(piece);
    if (!deck.bodies[piece.body].files().empty()) return find_lost_part(step);
  } else if (kind == cell) {
    cut(step);
  } else {
    if (covers_its_kind(piece)) bodies_that_cut_.push_back(piece.body);
    paint(piece, kind, 0);
  }
  return {};
}

MetalMap::Flags MetalMap::kind_of(const Bounds& bounds) {
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.flat_axes() == 1 && bounds.flat(axis)) return face(axis);
    if (bounds.flat_axes() == 2 && !bounds.flat(axis)) return wire(axis);
  }
  return cell;
}

std::vector<Box> MetalMap::mapped_parts(const Box& sites) const {
  std::vector<Box> parts;
  for (const Box& window : windows_) {
    if (const Box part = common_sites(sites, window); !part.empty()) parts.push_back(part);
  }
  return parts;
}

bool MetalMap::is_mapped(const Point3& at) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] < box_.low[axis] || at[axis] >= box_.high[axis]) return false;
  }
  return slots_[at[mesh_.outermost] - box_.low[mesh_.outermost] + 1] >= 0;
}

Index MetalMap::place(Point3 at) const {
  for (int axis = 0; axis < 3; ++axis) at[axis] -= box_.low[axis] - 1;
  at[mesh_.outermost] = slots_[at[mesh_.outermost]];
  return at[0] + at[1] * stride_[1] + at[2] * stride_[2];
}

MetalMap::Flags MetalMap::flags_of_cell(Point3 at) const {
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = mesh_.cells(axis);
    at[axis] = mesh_.periodic(axis) ? (at[axis] + cells) % cells : std::clamp(at[axis], 0, cells - 1);
  }
  return is_mapped(at) ? flags_[place(at)] : 0;
}

Canvas MetalMap::canvas_for(const Bounds& bounds) const {
  Canvas canvas{{}, {0, 1, 2}};
  for (int axis = 0; axis < 3; ++axis) canvas.along[axis] = &(bounds.flat(axis) ? nodes_ : centres_)[axis];
  return canvas;
}

Box MetalMap::sites_under(const Piece& piece) const {
  Box reach = box_;
  for (int& low : reach.low) --low;
  return common_sites(canvas_for(piece.bounds).touching(piece.bounds), reach);
}

MetalMap::Flags MetalMap::paint(const Piece& piece, Flags cleared, Flags set) {
  const Canvas canvas = canvas_for(piece.bounds);
  Flags found = 0;
  for (const Box& all : mapped_parts(sites_under(piece))) {
#pragma omp parallel for schedule(dynamic) reduction(| : found) if (all.sites() > threaded_sites)
    for (int z = all.low[2]; z < all.high[2]; ++z) {
      const Box plane{{all.low[0], all.low[1], z}, {all.high[0], all.high[1], z + 1}};
      canvas.search(piece, plane, [&](const Box& sites, Cover /*inside*/) {
        for (int y = sites.low[1]; y < sites.high[1]; ++y) {
          for (Flags& flags : std::span(&flags_[place({sites.low[0], y, z})], sites.size(0))) {
            found |= flags;
            flags = (flags & ~cleared) | set;
          }
        }
        return true;
      });
    }
  }
  return found;
}

bool MetalMap::covers_its_kind(const Piece& piece) const {
  const Flags kind = kind_of(piece.bounds);
  bool found = false;
  for (const Box& part : slab_.planes().parts_of(sites_under(piece))) {
    canvas_for(piece.bounds).search(piece, part, [&](const Box& sites, Cover /*inside*/) {
      for (Index n = 0; n < sites.sites() && !found; ++n) found = flags_[place(nth_site(sites, n))] & kind;
      return !found;
    });
  }
  return found;
}

/// Whether metal thinner than a cell is left between a cell that the step clears and the empty one beside it.
bool MetalMap::leaves_wall(std::size_t step, const Point3& inside, int axis, int direction) const {
  const Piece cutter = scene_.metal_steps[step].unsnapped();
  Vec3 point{mesh_.centre(0, inside[0]), mesh_.centre(1, inside[1]), mesh_.centre(2, inside[2])};
  double within = point[axis];
  double beyond = mesh_.centre(axis, inside[axis] + direction);
  for (int halving = 0; halving < 30; ++halving) {
    point[axis] = (within + beyond) / 2;
    (cutter.contains(point) ? within : beyond) = point[axis];
  }
  point[axis] = beyond + direction * 1e-5 * mesh_.width(axis, inside[axis]);
  if (!mesh_.bounds().contains(point)) return false;
  const auto holds = [&](std::size_t other) { return scene_.metal_steps[other].unsnapped().contains(point); };
  const auto metal = std::find_if(solid_metal_steps_.rbegin(), solid_metal_steps_.rend(), holds);
  if (metal == solid_metal_steps_.rend()) return false;
  for (std::size_t later = *metal + 1; later < step; ++later) {
    if (holds(later)) return false;
  }
  return true;
}

/// A solid clears its cells, and the faces and wires that it surrounds. Those that it only touches stay.
void MetalMap::cut(std::size_t step) {
  const Piece& piece = scene_.metal_steps[step].snapped;
  if (paint(piece, 0, in_cutter) != 0) {
    for (const Box& part : mapped_parts(common_sites(sites_under(piece), box_)))
      cut_faces_and_wires(step, part);
  }
  paint(piece, in_cutter | cell, 0);
}

void MetalMap::cut_faces_and_wires(std::size_t step, const Box& sites) {
  std::vector<std::pair<Index, Flags>> changes;
#pragma omp parallel for schedule(dynamic) if (sites.sites() > threaded_sites)
  for (int z = sites.low[2]; z < sites.high[2]; ++z) {
    std::vector<std::pair<Index, Flags>> own;
    for (int y = sites.low[1]; y < sites.high[1]; ++y) {
      Index at = place({sites.low[0], y, z});
      for (int x = sites.low[0]; x < sites.high[0]; ++x, ++at) {
        if (flags_[at] <= in_cutter) continue;
        const auto cutter_at = [&](Index other) { return (flags_[other] & in_cutter) != 0; };
        for (int axis = 0; axis < 3; ++axis) {
          const Index u = stride_[(axis + 1) % 3];
          const Index v = stride_[(axis + 2) % 3];
          Flags toggled = cutter_at(at - stride_[axis]) ? face(axis) : 0;
          if (cutter_at(at - u) && cutter_at(at - v) && cutter_at(at - u - v)) toggled |= wire(axis);
          if (toggled & flags_[at]) own.emplace_back(at, toggled & flags_[at]);
          for (const int direction : {-1, 1}) {
            const Index wall = direction < 0 ? at : at + stride_[axis];
            if ((flags_[at] & cell) && !(flags_[at + direction * stride_[axis]] & (cell | in_cutter)) &&
                !(flags_[wall] & face(axis)) && leaves_wall(step, {x, y, z}, axis, direction)) {
              own.emplace_back(wall, face(axis));
            }
          }
        }
      }
    }
#pragma omp critical
    changes.insert(changes.end(), own.begin(), own.end());
  }
  for (const auto& [at, toggled] : changes) flags_[at] ^= toggled;
}

bool MetalMap::metal_edge(Index at, int axis) const {
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  return (flags_[at] & (cell | wire(axis) | face(a) | face(b))) ||
         (flags_[at - stride_[a]] & (cell | face(b))) || (flags_[at - stride_[b]] & (cell | face(a))) ||
         (flags_[at - stride_[a] - stride_[b]] & cell);
}

void MetalMap::fix_edges(MaterialId* ids) const {
  for (const Box& part : mapped_parts(box_)) {
    const auto fix_plane = [&](int z) {
      for (int y = part.low[1]; y < part.high[1]; ++y) {
        Index at = place({part.low[0], y, z});
        for (int x = part.low[0]; x < part.high[0]; ++x, ++at) {
          for (int axis = 0; axis < 3; ++axis) {
            if (metal_edge(at, axis)) set_edge(mesh_, slab_, {axis, {x, y, z}}, fixed_edge, ids);
          }
        }
      }
    };
    // The last plane may be the periodic image of the first.
#pragma omp parallel for schedule(dynamic) if (part.sites() > threaded_sites)
    for (int z = part.low[2]; z < part.high[2] - 1; ++z) fix_plane(z);
    fix_plane(part.high[2] - 1);
  }
}

void MetalMap::apply(MixtureTable& table, MaterialId* ids) const {
  struct EndEdge {
    Edge edge;
    Mixture mixture;
  };
  // What goes on from an end of the outermost axis into the PML, which other ranks may own.
  std::vector<EndEdge> in_ends;
  std::vector<std::pair<Edge, MaterialId>> surface;
  MixtureTable::Cache cache(table);
  const int outer = mesh_.outermost;
  for (const auto& [edge, skin] : find_skins()) {
    if (skin.perfect || !slab_.owns(edge.at)) continue;
    double per_metre = skin.width;
    for (const int axis : deck::axes_across(edge.axis)) {
      per_metre /= mesh_.axes[axis].dual_width(edge.at[axis] - mesh_.first_site(axis));
    }
    Mixture mixture = table[ids[slab_.index(edge)]];
    mixture.set_skin(skin.substance, per_metre, inner_term(edge));
    surface.emplace_back(edge, cache.id(mixture));
    const auto [first, end] = sites_after(mesh_, outer, edge.at[outer], edge.axis != outer);
    if (first < slab_.planes().first || end > slab_.planes().end) in_ends.push_back({edge, mixture});
  }
  for (const auto& [edge, mixture] : slab_.ranks().concatenate(std::move(in_ends)))
    surface.emplace_back(edge, cache.id(mixture));
  fix_edges(ids);
  for (const auto& [edge, id] : surface) set_edge(mesh_, slab_, edge, id, ids);
}

void MetalMap::mark_seen(std::vector<char>& seen) const {
  for (const int body : bodies_that_cut_) seen[body] = 1;
  for (const MetalStep& step : scene_.metal_steps) {
    const Piece& piece = step.snapped;
    if (step.adds && !seen[piece.body] && kind_of(piece.bounds) != cell)
      seen[piece.body] = covers_its_kind(piece);
  }
}

}  // namespace oth::model
