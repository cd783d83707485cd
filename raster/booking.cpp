#include "raster/booking.hpp"

#include <algorithm>

#include "geometry/box_tree.hpp"
#include "raster/averaging.hpp"

namespace oth::model {
namespace {

/// In cells: how far from a site its metal is looked for. A foil takes each node whose dual cell it touches.
constexpr std::array metal_distances{0.0, 0.51, 1.01, 1.51};

/// One thread's work.
class Bookkeeper {
 public:
  Bookkeeper(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
             const geometry::BoxTree& tree)
      : deck_(deck), scene_(scene), mesh_(mesh), tree_(tree), averager_(deck, scene, mesh) {}

  Mixture booked(Mixture mixture, const Edge& site, bool face) {
    Bounds reach;
    for (int axis = 0; axis < 3; ++axis) {
      const int i = site.at[axis];
      const bool node = (axis == site.axis) == face;
      box_[axis] = stretch_at(mesh_, axis, i, node, deck_.smoothing);
      cells_[axis] = std::max(mesh_.width(axis, i), mesh_.width(axis, i - node));
      reach.low[axis] = box_[axis].middle - 2 * cells_[axis];
      reach.high[axis] = box_[axis].middle + 2 * cells_[axis];
    }
    near_.clear();
    tree_.for_each_near(reach, [&](int n) {
      if (scene_.members[n].bounds.meets(reach)) near_.push_back(&scene_.members[n]);
    });
    std::ranges::sort(near_);

    for (Conductor& conductor : mixture.conductors) {
      if (conductor.substance != 0) conductor.substance = nearest_member(conductor.substance, site.at);
    }
    for (int n = Mixture::most_parts - 1; n >= 0; --n) {
      if (mixture.parts[n].share > 0) share_out(mixture, n, site.axis);
    }
    return mixture;
  }

 private:
  bool belongs(const Piece* member, int whole) const {
    return scene_.substances[member->substance].whole == whole;
  }

  int nearest_member(int whole, const Point3& at) const {
    // The sites on a seam go to its two sides in turn.
    const double nudge = (at[0] + at[1] + at[2]) % 2 == 0 ? 1e-3 : -1e-3;
    for (const double distance : metal_distances) {
      // Along each axis, and then all round.
      for (int along = 0; along < 4; ++along) {
        Bounds probe;
        for (int axis = 0; axis < 3; ++axis) {
          const double reach = along == axis || along == 3 ? distance : 0;
          probe.low[axis] = box_[axis].middle + (nudge - reach) * cells_[axis];
          probe.high[axis] = box_[axis].middle + (nudge + reach) * cells_[axis];
        }
        const auto last = std::find_if(near_.rbegin(), near_.rend(), [&](const auto& member) {
          return belongs(member, whole) && member->cover(probe) != Cover::outside;
        });
        if (last != near_.rend()) return (*last)->substance;
      }
    }
    return whole;
  }

  /// Divides a part of the mixture by the members' volumes, as far as it has room for more parts.
  void share_out(Mixture& mixture, int n, int component) {
    const Bounds volume =
        Bounds{{box_[0].low, box_[1].low, box_[2].low}, {box_[0].high, box_[1].high, box_[2].high}};
    cutting_.clear();
    for (const Piece* member : near_) {
      const Cover cover =
          belongs(member, mixture.parts[n].substance) ? member->cover(volume) : Cover::outside;
      if (cover == Cover::inside) cutting_.clear();
      if (cover != Cover::outside) cutting_.push_back(member);
    }
    if (cutting_.empty()) return;
    mixture.parts[n].substance = cutting_.back()->substance;
    if (cutting_.size() == 1) return;

    std::array found = averager_.average(box_, component, Scene::background, cutting_).parts;
    std::int64_t total = 0;
    for (Mixture::Part& part : found) total += part.share *= part.substance != Scene::background;
    if (total == 0) return;
    std::ranges::sort(found, {},
                      [](const Mixture::Part& part) { return std::pair(-part.share, part.substance); });
    const int all = mixture.parts[n].share;
    mixture.parts[n].substance = found[0].substance;
    for (const Mixture::Part& part : std::span(found).subspan(1)) {
      const auto room = std::ranges::find(mixture.parts, 0, &Mixture::Part::share) - mixture.parts.begin();
      const auto share = static_cast<int>(all * std::int64_t{part.share} / total);
      if (room == Mixture::most_parts || share == 0) break;
      mixture.parts[room] = {part.substance, share};
      mixture.parts[n].share -= share;
      for (int first = 0; first < Mixture::stations * Mixture::most_parts; first += Mixture::most_parts)
        mixture.near_stations |= (mixture.near_stations >> (first + n) & 1) << (first + room);
    }
  }

  const deck::Description& deck_;
  const Scene& scene_;
  const Mesh& mesh_;
  const geometry::BoxTree& tree_;
  Averager averager_;
  // Of the site in hand.
  std::array<Stretch, 3> box_;
  Vec3 cells_{};
  /// In the order of painting.
  std::vector<const Piece*> near_;
  std::vector<const Piece*> cutting_;
};

/// By id: whether it has any of a union.
std::vector<char> ids_of_unions(const std::vector<Mixture>& mixtures, const Scene& scene) {
  std::vector<char> unions(scene.substances.size());
  for (const Piece& member : scene.members) unions[scene.substances[member.substance].whole] = 1;
  const auto is_union = [&](const auto& part) { return unions[part.substance] != 0; };
  std::vector<char> found;
  found.reserve(mixtures.size());
  for (const Mixture& mixture : mixtures)
    found.push_back(std::ranges::any_of(mixture.parts, is_union) ||
                    std::ranges::any_of(mixture.conductors, is_union));
  return found;
}

}  // namespace

void book_by_name(Raster& raster, const deck::Description& deck, const Scene& scene, const Mesh& mesh) {
  if (scene.members.empty()) return;
  const geometry::BoxTree tree(scene.members.size(), [&](int n) { return scene.members[n].bounds; });
  // No loss is counted in the PML.
  const Box nodes = raster.slab.share_of(
      common_sites(mesh.sites(), {{}, {mesh.cells(0) + 1, mesh.cells(1) + 1, mesh.cells(2) + 1}}));
  for (const bool faces : {false, true}) {
    if (faces && !raster.map.magnetic()) break;
    MixtureTable& table = faces ? raster.faces : raster.edges;
    MaterialId* const ids = faces ? raster.map.faces() : raster.map.edges();
    // The table moves as it grows, so the threads read a copy.
    const std::vector<Mixture> before = table.mixtures();
    const std::vector<char> wanted = ids_of_unions(before, scene);
#pragma omp parallel
    {
      Bookkeeper keeper(deck, scene, mesh, tree);
      MixtureTable::Cache cache(table);
#pragma omp for collapse(2) schedule(dynamic, 8)
      for (int z = nodes.low[2]; z < nodes.high[2]; ++z) {
        for (int y = nodes.low[1]; y < nodes.high[1]; ++y) {
          for_each_site({{nodes.low[0], y, z}, {nodes.high[0], y + 1, z + 1}}, [&](const Point3& at) {
            for (int axis = 0; axis < 3; ++axis) {
              MaterialId& id = ids[raster.slab.index({axis, at})];
              if (wanted[id]) id = cache.id(keeper.booked(before[id], {axis, at}, faces));
            }
          });
        }
      }
    }
    table.merge(raster.slab.ranks(), {ids, static_cast<std::size_t>(raster.map.layout().size())});
  }
}

}  // namespace oth::model
