#include "raster/openfdtd/joins.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "geometry/box_tree.hpp"
#include "metal/drawing.hpp"
#include "raster/metal_parts.hpp"

namespace oth::model {
namespace {

/// Keeps the check linear where thousands of bodies overlap. A ground plane is still found by each of its
/// vias.
constexpr std::size_t most_neighbours = 256;

/// Whether one of the later `cutters` removes all that the placed metal has in the box. Metal that a cutter
/// only touches stays.
bool is_cut_away(const Piece& metal, const Bounds& box, std::span<const Piece> cutters, double tolerance) {
  return std::ranges::any_of(cutters, [&](Piece cutter) {
    const Bounds needed = box.grown(tolerance).clipped(metal.bounds);
    for (int axis = 0; axis < 3; ++axis) {
      // A solid must reach past both sides of a sheet or a wire. Otherwise being flush with it is enough.
      const bool must_surround = metal.bounds.size(axis) <= tolerance && cutter.bounds.size(axis) > tolerance;
      const double margin = must_surround ? -tolerance / 2 : tolerance / 2;
      cutter.bounds.low[axis] -= margin;
      cutter.bounds.high[axis] += margin;
    }
    return !needed.empty() && cutter.cover(needed) == Cover::inside;
  });
}

/// A piece of metal on the mesh, or of a body that cuts the metal before it.
struct PlacedPart {
  Piece snapped;
  /// Its number in the drawing.
  int drawn = 0;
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
    std::vector<metal::Part> drawn;
    for (Piece piece : scene.pieces) {
      // The runs of a wire, and periodic images, follow the first piece of their part.
      const bool is_first = parts_.empty() || parts_.back().snapped.part != piece.part;
      add(piece, static_cast<int>(drawn.size()) - !is_first);
      const Solid& solid = *scene.parts[piece.part].solid;
      piece.solid = solid.fills_bounds() ? nullptr : &solid;
      piece.bounds = solid.bounds();
      if (is_first) drawn.push_back(metal_part(piece, deck, scene, mesh));
    }
    drawing_.emplace(std::move(drawn), mesh);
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
  void add(const Piece& snapped, int drawn) {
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
    (scene_.substances[snapped.substance].metal ? metal_ : cutters_).push_back(parts_.size());
    parts_.push_back({snapped, drawn, reach});
  }

  std::vector<Piece> cutters_of(int metal, const std::vector<int>& near) const {
    std::vector<Piece> cutters;
    for (const int part : near) {
      if (part > metal) cutters.push_back(parts_[part].snapped);
    }
    return cutters;
  }

  bool touch_as_drawn(int a, int b) {
    const PlacedPart &one = parts_[a], &other = parts_[b];
    const Vec3 shift = other.snapped.offset - one.snapped.offset;
    if (one.drawn == other.drawn && shift == Vec3{}) return true;
    const auto touch = [&] {
      const Vec3 at = one.reach.clipped(other.reach).centre();
      return drawing_->touch_image(one.drawn, other.drawn, shift,
                                   metal::contact_resolution * mesh_.widest_cell({at, at}));
    };
    if (is_box(a) && is_box(b)) {
      const Bounds shared = (*drawing_)[one.drawn]
                                .bounds.grown(tolerance_)
                                .clipped((*drawing_)[other.drawn].bounds.moved(shift));
      return !shared.empty() && (cutter_index_->near(shared).empty() || touch());
    }
    // Wires meet each other again and again, once for each run.
    const auto [known, added] = touching_.try_emplace({one.drawn, other.drawn, shift});
    if (added) known->second = touch();
    return known->second;
  }

  bool is_box(int part) const { return (*drawing_)[parts_[part].drawn].solid == nullptr; }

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
      return part == a || parts_[part].snapped.cover(round.grown(round.longest() / 2)) == Cover::outside;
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
    const std::array cutters{cutters_of(a, near), cutters_of(b, near)};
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
    const bool boxes = is_box(a) && is_box(b);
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
  std::optional<metal::Drawing> drawing_;
  /// In the deck's order.
  std::vector<PlacedPart> parts_;
  std::vector<int> metal_;
  std::vector<int> cutters_;
  std::optional<PartIndex> metal_index_;
  std::optional<PartIndex> cutter_index_;
  /// By two parts of the drawing, and the shift of the second.
  std::map<std::tuple<int, int, Vec3>, bool> touching_;
};

}  // namespace

void check_joined_metal(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                        Messages& messages) {
  if (std::ranges::any_of(scene.substances, &Substance::metal))
    JoinFinder(deck, scene, mesh).report(messages);
}

}  // namespace oth::model
