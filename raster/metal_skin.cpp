#include "raster/metal.hpp"

namespace oth::model {

/// The substance of each face that lies between metal and open space, or is a sheet.
std::map<Edge, int> MetalMap::find_surface_owners() const {
  std::map<Edge, int> owners;
  for (const MetalStep& step : scene_.metal_steps) {
    const Piece& piece = step.snapped;
    if (!step.adds || piece.bounds.flat_axes() > 1) continue;
    const auto claims = [&](int normal, const Point3& at) {
      Point3 below = at;
      --below[normal];
      const bool above_is_metal = flags_of_cell(at) & cell;
      const bool below_is_metal = flags_of_cell(below) & cell;
      if (above_is_metal == below_is_metal && (above_is_metal || !(flags_[place(at)] & face(normal))))
        return false;
      const Vec3 centre{mesh_.centre(0, at[0]), mesh_.centre(1, at[1]), mesh_.centre(2, at[2])};
      Bounds crossing{centre, centre};
      crossing.low[normal] = mesh_.centre(normal, below[normal]);
      if (piece.bounds.flat_axes() == 1) {
        crossing.low[normal] = mesh_.node(normal, at[normal]);
        return piece.bounds.flat(normal) && piece.contains(crossing.low);
      }
      // Without a metal cell it is a wall thinner than the mesh.
      if (above_is_metal == below_is_metal) return step.unsnapped().cover(crossing) != Cover::outside;
      return piece.contains(above_is_metal ? crossing.high : crossing.low);
    };
    for (int normal = 0; normal < 3; ++normal) {
      Box all;
      for (int axis = 0; axis < 3; ++axis) {
        const int first = mesh_.cell_at(axis, piece.bounds.low[axis]);
        const int last = mesh_.cell_at(axis, piece.bounds.high[axis]) + (axis == normal);
        all.low[axis] = std::max(first, box_.low[axis]);
        all.high[axis] = std::min(last + 1, box_.high[axis]);
      }
      for (const Box& faces : mapped_parts(all)) {
        for (int z = faces.low[2]; z < faces.high[2]; ++z) {
          for (int y = faces.low[1]; y < faces.high[1]; ++y) {
            Index at = place({faces.low[0], y, z});
            for (int x = faces.low[0]; x < faces.high[0]; ++x, ++at) {
              const bool plain = flags_[at] <= cell && flags_[at] == flags_[at - stride_[normal]];
              if (plain && !mesh_.periodic(normal)) continue;
              if (claims(normal, {x, y, z})) owners[mesh_.wrapped({normal, {x, y, z}})] = piece.substance;
            }
          }
        }
      }
    }
  }
  return owners;
}

/// What the faces between two metal cells add to an edge's diagonal of curl curl.
double MetalMap::inner_term(const Edge& edge) const {
  double sum = 0;
  for (int side = 0; side < 4; ++side) {
    const int along = deck::axes_across(edge.axis)[side / 2];
    Point3 first = edge.at;
    first[along] -= side % 2;
    Point3 second = first;
    --second[3 - edge.axis - along];
    const bool exists = mesh_.periodic(along) || (first[along] >= 0 && first[along] < mesh_.cells(along));
    if (!exists || !(flags_of_cell(first) & flags_of_cell(second) & cell)) continue;
    sum += 1 / (mesh_.width(along, first[along]) *
                mesh_.axes[along].dual_width(edge.at[along] - mesh_.first_site(along)));
  }
  return sum;
}

/// Each edge carries the current of half of every surface face beside it.
std::map<Edge, MetalMap::Skin> MetalMap::find_skins() const {
  std::map<Edge, Skin> skins;
  if (box_.empty() || std::ranges::none_of(scene_.substances, &Substance::conductor)) return skins;
  const auto add = [&](const Edge& edge, int substance, double width) {
    Skin& skin = skins[mesh_.wrapped(edge)];
    skin.perfect |= width == 0 || !scene_.substances[substance].conductor();
    if (width > skin.width / 2) skin.substance = substance;
    skin.width += width;
  };
  for (const auto& [surface, substance] : find_surface_owners()) {
    for (int side = 0; side < 4; ++side) {
      const int across = deck::axes_across(surface.axis)[side / 2];
      Edge edge{3 - surface.axis - across, surface.at};
      edge.at[across] += side % 2;
      const bool goes_on =
          edge.at[across] == side % 2 * mesh_.cells(across) && mesh_.end(across, side % 2) == Boundary::pml;
      add(edge, substance, mesh_.width(across, surface.at[across]) / (goes_on ? 1 : 2));
    }
  }
  for (const MetalStep& step : scene_.metal_steps) {
    const Bounds& line = step.snapped.bounds;
    if (!step.adds || line.flat_axes() != 2) continue;
    const int axis = line.flat(0) ? 1 + line.flat(1) : 0;
    const Index u = stride_[(axis + 1) % 3];
    const Index v = stride_[(axis + 2) % 3];
    for (const Box& part : mapped_parts(sites_under(step.snapped))) {
      for_each_site(part, [&](const Point3& site) {
        const Index at = place(site);
        const bool buried = flags_[at] & flags_[at - u] & flags_[at - v] & flags_[at - u - v] & cell;
        if ((flags_[at] & wire(axis)) && !buried) add({axis, site}, step.snapped.substance, step.girth);
      });
    }
  }
  return skins;
}

}  // namespace oth::model
