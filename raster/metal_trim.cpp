#include <cmath>

#include "raster/metal.hpp"

// A staircase of the cells whose centres lie in a curved body acts as if it were half a cell larger all
// round, because the field keeps out of its steps. Dropping the cells that the body only just covers undoes
// that.
namespace oth::model {
namespace {

/// A cell is shallow unless metal fills this much of it about its centre, on each axis.
constexpr double core_share = 0.7;
/// A body with fewer has too little to spare.
constexpr int fewest_cells_across = 7;

/// One bit for each cell of a cube of 27, x fastest.
using Neighbours = std::uint32_t;
constexpr Neighbours own_cell = 1 << 13;
constexpr Neighbours face_neighbours = 0x0415410;
constexpr Neighbours corner_neighbours = 0x5140145;

constexpr Point3 neighbour_offset(int n) { return {n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1}; }

/// With the cells next to them along one axis.
Neighbours widened(Neighbours cells, int axis) {
  constexpr std::array<Neighbours, 3> not_last{0x36db6db, 0x0fc7e3f, 0x003ffff};
  constexpr std::array step{1, 3, 9};
  return cells | (cells & not_last[axis]) << step[axis] | (cells >> step[axis] & not_last[axis]);
}

/// Whether the `seeds` are joined through the `members`: by faces, or by edges and corners as well.
bool form_one_group(Neighbours seeds, Neighbours members, bool corners_join) {
  Neighbours group = seeds & -seeds;
  for (Neighbours before = 0; before != group;) {
    before = group;
    for (int axis = 0; axis < 3; ++axis) group |= widened(corners_join ? group : before, axis);
    group &= members;
  }
  return seeds != 0 && (seeds & ~group) == 0;
}

/// A site, and its like at the other end of each periodic axis that it ends or lies beyond.
std::vector<Point3> images_of(const Mesh& mesh, const Point3& at) {
  std::vector<Point3> images{at};
  for (int axis = 0; axis < 3; ++axis) {
    if (!mesh.periodic(axis) || (at[axis] > 0 && at[axis] < mesh.cells(axis))) continue;
    for (std::size_t i = 0, count = images.size(); i < count; ++i) {
      Point3 image = images[i];
      image[axis] += at[axis] > 0 ? -mesh.cells(axis) : mesh.cells(axis);
      images.push_back(image);
    }
  }
  return images;
}

int corners_inside(const Piece& piece, const Bounds& box) {
  int count = 0;
  for (int corner = 0; corner < 8; ++corner) {
    count += piece.contains({(corner & 1 ? box.high : box.low)[0], (corner & 2 ? box.high : box.low)[1],
                             (corner & 4 ? box.high : box.low)[2]});
  }
  return count;
}

}  // namespace

/// Ordered as one rank would make them. Of two cells only one may be free to go, so the order must not change
/// when the model is mirrored or moved.
struct MetalMap::Removal {
  int round = 0;
  /// Falls with the distance from the middle of the curved metal.
  std::int64_t turn = 0;
  Point3 at{};

  auto operator<=>(const Removal&) const = default;
};

/// Indexed as `flags_`, and meant only for metal cells.
std::vector<char> MetalMap::find_shallow_cells() const {
  std::array<Stretches, 3> cores = centres_;
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < mesh_.cells(axis); ++i) {
      cores[axis].low[i] -= core_share * mesh_.width(axis, i) / 2;
      cores[axis].high[i] += core_share * mesh_.width(axis, i) / 2;
    }
  }
  const Canvas canvas{{&cores[0], &cores[1], &cores[2]}, {0, 1, 2}};
  std::vector<char> shallow(flags_.size(), 1);
  for (const MetalStep& step : scene_.metal_steps) {
    // A bore is left alone: its TE modes already see it too wide.
    if (!step.adds || kind_of(step.snapped.bounds) != cell) continue;
    const Box touched = canvas.touching(step.snapped.bounds);
    bool slender = false;
    for (int axis = 0; axis < 3 && step.snapped.solid; ++axis) {
      slender |= step.snapped.solid->varies_along(axis) && touched.size(axis) < fewest_cells_across &&
                 !reaches(step.snapped.bounds, axis, 0, mesh_) &&
                 !reaches(step.snapped.bounds, axis, 1, mesh_);
    }
    for (const Box& all : mapped_parts(common_sites(touched, box_))) {
#pragma omp parallel for schedule(dynamic) if (all.sites() > 4096)
      for (int z = all.low[2]; z < all.high[2]; ++z) {
        const Box plane{{all.low[0], all.low[1], z}, {all.high[0], all.high[1], z + 1}};
        canvas.search(step.snapped, plane, [&](const Box& sites, Cover cover) {
          if (cover == Cover::cut && corners_inside(step.snapped, canvas.box(sites)) < (slender ? 1 : 8))
            return true;
          for (int y = sites.low[1]; y < sites.high[1]; ++y) {
            std::fill_n(&shallow[place({sites.low[0], y, z})], sites.size(0), 0);
          }
          return true;
        });
      }
    }
  }
  return shallow;
}

/// Whether a sheet or a wire shares a node with a cell.
bool MetalMap::touches_thin_metal(const Point3& at) const {
  for (int n = 0; n < 27; ++n) {
    const Point3 offset = neighbour_offset(n);
    // What is stored at a site starts there, so from below it reaches the cell only along itself.
    Flags reaching = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (offset[axis] >= 0) reaching |= face(axis);
      if (offset[(axis + 1) % 3] >= 0 && offset[(axis + 2) % 3] >= 0) reaching |= wire(axis);
    }
    for (const Point3& site : images_of(mesh_, {at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]})) {
      if (is_mapped(site) && (flags_[place(site)] & reaching)) return true;
    }
  }
  return false;
}

/// Whether a cell can go without opening a leak or parting two conductors.
bool MetalMap::keeps_topology(const Point3& at) const {
  Neighbours metal = 0;
  for (int n = 0; n < 27; ++n) {
    const Point3 offset = neighbour_offset(n);
    if (flags_of_cell({at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]}) & cell)
      metal |= Neighbours{1} << n;
  }
  return form_one_group(metal & ~own_cell, metal & ~own_cell, true) &&
         form_one_group(~metal & face_neighbours, ~metal & ~corner_neighbours & ((1 << 27) - 1), false);
}

/// The shallow cells of this rank that lie in front of a deep one and hold no sheet or wire. So thin parts
/// stay, and stay attached.
std::vector<Point3> MetalMap::find_spare_cells(const Elements& elements) const {
  std::vector<char> shallow = find_shallow_cells();
  // Ports and loads were snapped to the true surface, and must stay in touch with it.
  for (const Element& element : elements.lumped) {
    for (const Branch& branch : element.branches) {
      for (int n = 0; n < 27; ++n) {
        // The cells that share a node with the edge.
        Point3 at = branch.edge.at;
        for (int axis = 0; axis < 3; ++axis)
          at[axis] += std::min(neighbour_offset(n)[axis], axis == branch.edge.axis ? 1 : 0);
        for (const Point3& site : images_of(mesh_, at)) {
          if (is_mapped(site)) shallow[place(site)] = 0;
        }
      }
    }
  }
  const Box own = slab_.share_of(box_);
  if (own.empty()) return {};
  std::vector<std::vector<Point3>> by_plane(own.size(2));
#pragma omp parallel for schedule(dynamic)
  for (int z = own.low[2]; z < own.high[2]; ++z) {
    for (int y = own.low[1]; y < own.high[1]; ++y) {
      Index at = place({own.low[0], y, z});
      for (int x = own.low[0]; x < own.high[0]; ++x, ++at) {
        if (flags_[at] != cell || !shallow[at]) continue;
        const auto backed = [&](Index behind) { return (flags_[behind] & cell) && !shallow[behind]; };
        if (std::ranges::any_of(stride_,
                                [&](Index step) { return backed(at + step) || backed(at - step); }) &&
            !touches_thin_metal({x, y, z}))
          by_plane[z - own.low[2]].push_back({x, y, z});
      }
    }
  }
  std::vector<Point3> spare;
  for (const std::vector<Point3>& plane : by_plane) spare.insert(spare.end(), plane.begin(), plane.end());
  return spare;
}

/// The first round's.
std::vector<MetalMap::Removal> MetalMap::removals_in_order(const std::vector<Point3>& spare) const {
  Bounds curved = Bounds::nowhere();
  for (const MetalStep& step : scene_.metal_steps) {
    if (step.snapped.solid) curved = curved.joined(step.exact);
  }
  const Vec3 middle = curved.centre();
  std::vector<Removal> removals;
  removals.reserve(spare.size());
  for (const Point3& at : spare) {
    const auto offset = [&](int axis) { return mesh_.centre(axis, at[axis]) - middle[axis]; };
    removals.push_back(
        {0, -std::llround(std::hypot(offset(0), offset(1), offset(2)) / mesh_.tolerance()), at});
  }
  std::ranges::sort(removals);
  return removals;
}

/// Returns the removals of this rank. Those `by_others` are sorted, and are made in their turn.
std::vector<MetalMap::Removal> MetalMap::remove_cells(const std::vector<Removal>& spare,
                                                      const std::vector<Removal>& by_others) {
  std::vector<Removal> own;
  auto other = by_others.begin();
  // A cell that is hidden at first may be uncovered by the first round.
  for (int round = 0; round < 2; ++round) {
    for (Removal removal : spare) {
      removal.round = round;
      for (; other != by_others.end() && *other < removal; ++other) flags_[place(other->at)] = 0;
      if (flags_[place(removal.at)] != cell || !keeps_topology(removal.at)) continue;
      flags_[place(removal.at)] = 0;
      own.push_back(removal);
    }
  }
  for (; other != by_others.end(); ++other) flags_[place(other->at)] = 0;
  return own;
}

/// Whether a cell may go depends on those that went before it, beyond a cut too. So each rank repeats its
/// work with what the others last removed, until that stays the same. Every pass settles the next removal at
/// least, and the end is what one rank would reach.
void MetalMap::trim_staircases(const Elements& elements) {
  if (solid_metal_steps_.empty() ||
      std::ranges::none_of(scene_.metal_steps, [](const MetalStep& step) { return step.snapped.solid; })) {
    return;
  }
  const std::vector<Removal> spare = removals_in_order(find_spare_cells(elements));
  const Planes& planes = slab_.planes();
  const std::array seen_by_others{planes.first, planes.end - 1, 0, mesh_.cells(planes.axis) - 1};
  std::vector<Removal> published;
  std::vector<Removal> by_others;
  while (true) {
    std::vector<Removal> removals = remove_cells(spare, by_others);
    if (!slab_.ranks().several()) return;
    std::erase_if(removals, [&](const Removal& removal) {
      return std::ranges::count(seen_by_others, removal.at[planes.axis]) == 0;
    });
    removals = slab_.ranks().concatenate(std::move(removals));
    if (removals == published) return;
    published = std::move(removals);
    for (const Removal& removal : spare) flags_[place(removal.at)] = cell;
    for (const Removal& removal : by_others) flags_[place(removal.at)] = cell;
    by_others.clear();
    std::ranges::copy_if(published, std::back_inserter(by_others), [&](const Removal& removal) {
      return is_mapped(removal.at) && !slab_.owns(removal.at);
    });
    std::ranges::sort(by_others);
  }
}

}  // namespace oth::model
