#include "raster/joins/joins.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "geometry/box_tree.hpp"
#include "raster/joins/drawn_copy.hpp"

namespace oth::model {
namespace {

/// Keeps the check linear where thousands of bodies overlap. A ground plane is still found by each of its
/// vias.
constexpr std::size_t most_neighbours = 256;
/// In cells. A curved face nearer than this is taken to touch, since its coordinates are typed rounded.
constexpr double contact_resolution = 1.0 / 256;

/// A piece of metal on the mesh, or of a body that cuts the metal before it.
struct PlacedPart {
  Piece snapped;
  /// Index of its DrawnCopy.
  int copy = 0;
  /// Out to the nodes round it.
  Bounds reach;
};

/// Some of the parts, to be found by their place.
class PartIndex {
 public:
  PartIndex(const std::vector<PlacedPart>& parts, const std::vector<int>& members)
      : parts_(parts),
        members_(members),
        tree_(members.size(), [&](int i) { return parts[members[i]].reach; }) {}

  /// No more than `most_neighbours`.
  std::vector<int> near(const Bounds& bounds) const {
    std::vector<int> found;
    tree_.any_near(bounds, [&](int i) {
      if (parts_[members_[i]].reach.meets(bounds)) found.push_back(members_[i]);
      return found.size() == most_neighbours;
    });
    return found;
  }

 private:
  const std::vector<PlacedPart>& parts_;
  const std::vector<int>& members_;
  geometry::BoxTree tree_;
};

class JoinFinder {
 public:
  JoinFinder(const deck::Description& deck, const Scene& scene, const Mesh& mesh)
      : deck_(deck), scene_(scene), mesh_(mesh), tolerance_(100 * mesh.tolerance()) {
    for (const Piece& piece : scene.pieces) add(piece, scene.substances[piece.substance].metal);
    metal_index_.emplace(parts_, metal_);
    cutter_index_.emplace(parts_, cutters_);
  }

  void report(Messages& messages) {
    std::set<std::pair<int, int>> reported;
    std::vector<bool> met_all(parts_.size());
    for (const int a : metal_) {
      const std::vector<int> neighbours = metal_index_->near(parts_[a].reach);
      met_all[a] = neighbours.size() < most_neighbours;
      for (const int b : neighbours) {
        if (met_all[b]) continue;
        const Piece &one = parts_[a].snapped, &other = parts_[b].snapped;
        const std::pair<int, int> bodies = std::minmax(one.body, other.body);
        const int drawing = scene_.parts[one.part].drawing;
        const bool one_shape =
            one.part == other.part || (drawing >= 0 && drawing == scene_.parts[other.part].drawing);
        if ((one_shape && one.offset == other.offset) || reported.contains(bodies)) continue;
        if (const std::optional<Point3> node = find_join(a, b)) {
          reported.insert(bodies);
          warn(bodies, *node, messages);
        }
      }
    }
  }

 private:
  void add(const Piece& snapped, bool metal) {
    const Piece* last = copies_.empty() ? nullptr : &copies_.back().piece;
    // The runs of a wire, and the leads from a tip to its port, follow the first piece of their copy.
    const bool continues = last && last->part == snapped.part && last->offset == snapped.offset;
    if (!continues) copies_.emplace_back(*scene_.parts[snapped.part].solid, snapped);
    const Bounds& bounds = snapped.bounds;
    Bounds reach;
    for (int axis = 0; axis < 3; ++axis) {
      // OpenFDTD's rules widen a body a little, which takes in no further node.
      const double margin = mesh_.width_at(axis, bounds.low[axis]) / 100;
      const int first = mesh_.cell_at(axis, bounds.low[axis] + margin);
      const int last =
          mesh_.cell_at(axis, bounds.high[axis] - mesh_.width_at(axis, bounds.high[axis]) / 100) + 1;
      reach.low[axis] = mesh_.node(axis, std::min(first, last));
      reach.high[axis] = mesh_.node(axis, std::max(first, last));
    }
    (metal ? metal_ : cutters_).push_back(parts_.size());
    parts_.push_back({snapped, static_cast<int>(copies_.size()) - 1, reach});
  }

  std::vector<Piece> cutters_of(int metal, const std::vector<int>& near, bool as_drawn) const {
    std::vector<Piece> cutters;
    for (const int part : near) {
      if (part > metal) cutters.push_back(as_drawn ? copies_[parts_[part].copy].piece : parts_[part].snapped);
    }
    return cutters;
  }

  bool touch_as_drawn(int a, int b) {
    const DrawnCopy &one = copies_[parts_[a].copy], &other = copies_[parts_[b].copy];
    if (&one == &other) return true;
    // Only wires meet each other again and again, once for each run.
    const bool remembered = !one.course.empty() || !other.course.empty();
    const std::pair<int, int> key = std::minmax(parts_[a].copy, parts_[b].copy);
    if (const auto known = touching_.find(key); known != touching_.end()) return known->second;
    const Bounds region = mesh_.bounds()
                              .grown(tolerance_)
                              .clipped(one.piece.bounds.grown(tolerance_))
                              .clipped(other.piece.bounds);
    if (region.empty()) return false;
    const std::vector<int> near = cutter_index_->near(region);
    if (near.empty() && one.is_box() && other.is_box()) return true;
    const bool found =
        touch({one, cutters_of(a, near, true)}, {other, cutters_of(b, near, true)}, region, tolerance_,
              contact_resolution * cell_at(parts_[a].reach.clipped(parts_[b].reach).centre()));
    if (remembered) touching_[key] = found;
    return found;
  }

  double cell_at(const Vec3& point) const {
    return std::max({mesh_.width_at(0, point[0]), mesh_.width_at(1, point[1]), mesh_.width_at(2, point[2])});
  }

  /// Out to the centres of the cells round the nodes.
  Bounds round_nodes(const Box& nodes) const {
    Bounds bounds;
    for (int axis = 0; axis < 3; ++axis) {
      bounds.low[axis] = mesh_.centre(axis, nodes.low[axis] - 1);
      bounds.high[axis] = mesh_.centre(axis, nodes.high[axis] - 1);
    }
    return bounds;
  }

  /// Whether the piece holds the centre of one of the six edges at the node.
  bool holds_node(const Piece& piece, const Point3& node, const std::vector<Piece>& cutters) const {
    const Bounds round = round_nodes(Box::around(node));
    const Vec3 at = mesh_.position(node);
    const auto remains = [&](const Vec3& point) {
      return mesh_.bounds().contains(point) && !is_cut_away(piece, {point, point}, cutters, tolerance_);
    };
    for (int side = 0; side < 6; ++side) {
      Vec3 centre = at;
      centre[side % 3] = (side < 3 ? round.low : round.high)[side % 3];
      if (piece.contains(centre) && remains(centre)) return true;
    }
    return false;
  }

  /// Whether other metal at the node touches both, as a short link does.
  bool is_bridged(int a, int b, const Point3& node) {
    const Bounds round = round_nodes(Box::around(node));
    std::vector<int> others = metal_index_->near(round);
    std::erase_if(others, [&](int part) {
      return part == a || !copies_[parts_[part].copy].may_meet(round.grown(cell_at(round.centre()) / 2));
    });
    if (std::ranges::count(others, b) == 0) others.push_back(b);
    for (std::vector<int> reached{a}; !reached.empty();) {
      const int from = reached.back();
      reached.pop_back();
      std::erase_if(others, [&](int part) {
        const bool touches = !(from == a && part == b) && touch_as_drawn(from, part);
        if (touches) reached.push_back(part);
        return touches;
      });
      if (std::ranges::count(others, b) == 0) return true;
    }
    return false;
  }

  /// The first node that both parts hold and that `wanted` accepts. Halving keeps the work near the surfaces.
  template <class Wanted>
  std::optional<Point3> find_shared_node(int a, int b, const Wanted& wanted) const {
    const Bounds shared = parts_[a].reach.clipped(parts_[b].reach);
    const std::vector<int> near = cutter_index_->near(shared);
    const std::array pieces{parts_[a].snapped, parts_[b].snapped};
    const std::array cutters{cutters_of(a, near, false), cutters_of(b, near, false)};
    std::vector<Box> pending(1);
    for (int axis = 0; axis < 3; ++axis) {
      pending[0].low[axis] = mesh_.nearest_node(axis, shared.low[axis]);
      pending[0].high[axis] = mesh_.nearest_node(axis, shared.high[axis]) + 1;
    }
    while (!pending.empty()) {
      Box nodes = pending.back();
      pending.pop_back();
      const Bounds round = round_nodes(nodes);
      const auto may_hold = [&](int i) {
        if (nodes.sites() == 1) return holds_node(pieces[i], nodes.low, cutters[i]);
        return pieces[i].cover(round) != Cover::outside &&
               !is_cut_away(pieces[i], round, cutters[i], tolerance_);
      };
      if (!may_hold(0) || !may_hold(1)) continue;
      if (nodes.sites() == 1) {
        if (wanted(nodes.low)) return nodes.low;
        continue;
      }
      int longest = 0;
      for (int axis = 1; axis < 3; ++axis) longest = nodes.size(axis) > nodes.size(longest) ? axis : longest;
      pending.push_back(nodes);
      pending.back().low[longest] = nodes.high[longest] = nodes.low[longest] + nodes.size(longest) / 2;
      pending.push_back(nodes);
    }
    return std::nullopt;
  }

  std::optional<Point3> find_join(int a, int b) {
    // The cheaper test comes first.
    const bool boxes = copies_[parts_[a].copy].is_box() && copies_[parts_[b].copy].is_box();
    if (!boxes && !find_shared_node(a, b, [](const Point3& /*node*/) { return true; })) return std::nullopt;
    if (touch_as_drawn(a, b)) return std::nullopt;
    return find_shared_node(a, b, [&](const Point3& node) { return !is_bridged(a, b, node); });
  }

  void warn(std::pair<int, int> bodies, const Point3& node, Messages& messages) const {
    const deck::Body &first = deck_.bodies[bodies.first], &second = deck_.bodies[bodies.second];
    const std::string subject =
        &first == &second ? "two copies of body " + quoted_name(first.name)
                          : "bodies " + quoted_name(first.name) + " and " + quoted_name(second.name);
    messages.warn("joined bodies", second.where,
                  subject + " do not touch, but the mesh joins their metal at " +
                      messages.point(mesh_.position(node)) +
                      ". Refine the mesh in the gap, or make them touch");
  }

  const deck::Description& deck_;
  const Scene& scene_;
  const Mesh& mesh_;
  double tolerance_;
  std::vector<DrawnCopy> copies_;
  /// In the deck's order.
  std::vector<PlacedPart> parts_;
  std::vector<int> metal_;
  std::vector<int> cutters_;
  std::optional<PartIndex> metal_index_;
  std::optional<PartIndex> cutter_index_;
  /// By pair of copies.
  std::map<std::pair<int, int>, bool> touching_;
};

}  // namespace

void check_joined_metal(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                        Messages& messages) {
  if (std::ranges::any_of(scene.substances, &Substance::metal))
    JoinFinder(deck, scene, mesh).report(messages);
}

}  // namespace oth::model
