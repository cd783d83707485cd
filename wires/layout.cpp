#include "wires/layout.hpp"

#include <utility>

#include "mesh/staircase.hpp"
#include "text/limits.hpp"
#include "wires/deposit.hpp"
#include "wires/junctions.hpp"
#include "wires/surroundings.hpp"

namespace oth::model::wires {
namespace {

/// Charge piles up at a free end and beside a gap, so segments shrink towards them by this factor.
constexpr double grading = 4;
constexpr int most_graded_segments = 4;
/// In radii. The charge on a flat end is that of so much more open tube, as electrostatics gives for a long
/// rod.
constexpr double cap_length = 0.099;
/// In cells: the mesh gives a line the field of a rod of about this radius.
constexpr double mesh_radius = 0.3;

/// The places that divide a rod so that each part crosses about one cell.
std::vector<double> even_in_cells(const Mesh& mesh, const Rod& rod, int fewest) {
  const std::vector<double> crossings = plane_crossings(mesh, rod);
  std::vector<double> cells{0};
  for (std::size_t n = 1; n < crossings.size(); ++n) {
    const Vec3 middle = rod.at((crossings[n - 1] + crossings[n]) / 2);
    double rate = 0;
    for (int axis = 0; axis < 3; ++axis)
      rate = std::max(rate, std::abs(rod.span()[axis]) / mesh.width_at(axis, middle[axis]));
    cells.push_back(cells.back() + rate * (crossings[n] - crossings[n - 1]));
  }
  const int count = std::max(static_cast<int>(std::ceil(cells.back() - 1e-3)), fewest);
  std::vector<double> places{0};
  for (int n = 1; n < count; ++n) {
    const double wanted = cells.back() * n / count;
    const auto after = std::ranges::upper_bound(cells, wanted) - cells.begin();
    places.push_back(std::lerp(crossings[after - 1], crossings[after],
                               (wanted - cells[after - 1]) / (cells[after] - cells[after - 1])));
  }
  places.push_back(1);
  return places;
}

class Layout {
 public:
  Layout(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Elements& elements,
         Messages& messages)
      : deck_(deck),
        scene_(scene),
        mesh_(mesh),
        elements_(elements.lumped),
        messages_(messages),
        bodies_(deck, scene, mesh) {}

  Network make() {
    for (int number = 0; number < std::ssize(scene_.wires); ++number) add_wire(number);
    for (int number = 0; number < std::ssize(elements_); ++number) {
      if (elements_[number].line) add_gap(number);
    }
    network_ = join_runs(mesh_, std::move(runs_));
    std::vector<Segment> whole = std::exchange(network_.segments, {});
    degrees_.assign(network_.nodes.size(), 0);
    for (const Segment& segment : whole) {
      for (const int node : segment.nodes) ++degrees_[node];
    }
    for (const Segment& segment : whole) {
      const Surroundings near = bodies_.near(segment.rod.bounds().grown(2 * segment.rod.radius));
      for (int end = 0; end < 2; ++end) ground(segment, end, near);
    }
    check_gaps(whole);
    for (Segment& segment : whole) add_caps(segment);
    const std::vector<double> wanted = lengths_at_nodes(whole);
    for (const Segment& segment : whole)
      divide(segment, {wanted[segment.nodes[0]], wanted[segment.nodes[1]]});
    return std::move(network_);
  }

 private:
  void add_wire(int number) {
    const ThinWire& wire = scene_.wires[number];
    const Surroundings near_wire = bodies_.near(wire.bounds());
    double start = 0;
    for (std::size_t n = 0; n + 1 < wire.points.size(); ++n) {
      Rod rod{{wire.points[n], wire.points[n + 1]}, wire.radius};
      const double before = std::exchange(start, start + rod.length());
      const Bounds domain = mesh_.bounds().grown(mesh_.tolerance());
      if (!domain.contains(rod.bounds()) && !clip_segment(rod.ends[0], rod.ends[1], domain)) continue;
      if (rod.length() <= 4 * mesh_.tolerance()) continue;
      const Surroundings near = near_wire.near(rod.bounds());
      const std::vector<double> places = near.surfaces_along(rod);
      for (std::size_t i = 0; i + 1 < places.size(); ++i) {
        const Rod piece{{rod.at(places[i]), rod.at(places[i + 1])}, wire.radius};
        if (near.is_metal(piece.at(0.5)) || near.clears(wire.part, piece.at(0.5))) continue;
        runs_.push_back({piece, wire.substance, -1, number, before + length(piece.ends[0] - wire.points[n])});
      }
    }
  }

  [[noreturn]] static void refuse_short(const Element& element) {
    throw deck::DeckError(element.where, element.subject() + " is shorted by the metal that it lies in",
                          "A port or load replaces only a wire along it: leave a gap in other metal");
  }

  void add_gap(int number) {
    const Element& element = elements_[number];
    const Rod& rod = *element.line;
    const Surroundings near = bodies_.near(rod.bounds());
    // Only its part outside metal has a field, so it may be drawn from the middle of a pad.
    const std::vector<double> places = near.surfaces_along(rod);
    int pieces = 0;
    bool in_metal = true;
    for (std::size_t i = 0; i + 1 < places.size(); ++i) {
      const Rod piece{{rod.at(places[i]), rod.at(places[i + 1])}, rod.radius};
      const bool follows_metal = std::exchange(in_metal, near.is_metal(piece.at(0.5)));
      if (in_metal) continue;
      pieces += follows_metal || near.is_metal(piece.ends[0]);
      runs_.push_back({piece, -1, number});
    }
    if (pieces == 0) refuse_short(element);
    if (pieces > 1) {
      throw deck::DeckError(element.where, element.subject() + " passes through metal between its ends",
                            "End it on that metal, or lead it past");
    }
    refuse_rectangle(element, near);
  }

  /// A rectangle whose `direction` was forgotten reads as its diagonal.
  static void refuse_rectangle(const Element& element, const Surroundings& near) {
    const Bounds box = element.line->bounds();
    if (box.flat_axes() != 1) return;
    for (int corner = 0; corner < 8; ++corner) {
      Vec3 point{};
      for (int axis = 0; axis < 3; ++axis) point[axis] = (corner >> axis & 1 ? box.high : box.low)[axis];
      if (!near.is_metal(point)) return;
    }
    throw deck::DeckError(
        element.where,
        element.subject() + " is a slanted line across a rectangle with metal at all four corners",
        "To fill that rectangle, give the 'direction' of its field");
  }

  /// Whether a point is at an end of a port or a load that lies on edges.
  bool meets_lumped_edges(const Vec3& point, double slack) const {
    return std::ranges::any_of(elements_, [&](const Element& element) {
      if (element.line) return false;
      const deck::Gap* gap = element.kind == Element::Kind::port   ? &deck_.ports[element.index].gap
                             : element.kind == Element::Kind::load ? &deck_.loads[element.index].gap
                                                                   : nullptr;
      return element.bounds.grown(slack).contains(point) ||
             (gap != nullptr && Bounds{gap->from, gap->to}.grown(slack).contains(point));
    });
  }

  /// A wire touches metal with its whole section, and a gap with its axis.
  void ground(const Segment& segment, int end, const Surroundings& near) {
    const Rod& rod = segment.rod;
    const Vec3& point = rod.ends[end];
    const int node = segment.nodes[end];
    const double slack = std::max(typing_slack * std::min(rod.radius, rod.length()), mesh_.tolerance());
    bool& grounded = network_.nodes[node].grounded;
    grounded = grounded || (node < std::ssize(degrees_) && meets_lumped_edges(point, slack));
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 step = geometry::unit_vector(axis, slack);
      grounded = grounded || near.meets_metal(point - step, point + step);
    }
    for (const Vec3& spoke : rod.spokes())
      grounded = grounded || (segment.element < 0 && near.meets_metal(point, point + rod.radius * spoke));
  }

  bool is_free_end(int node) const { return degrees_[node] == 1 && !network_.nodes[node].grounded; }

  void add_caps(Segment& segment) const {
    for (int end = 0; end < 2; ++end) {
      if (segment.element >= 0 || !is_free_end(segment.nodes[end])) continue;
      Vec3& tip = segment.rod.ends[end];
      const Vec3 cap = (2 * end - 1) * cap_length * segment.rod.radius * normalised(segment.rod.span());
      const Vec3 ahead = tip + 4 * cap;
      if (mesh_.bounds().grown(mesh_.tolerance()).contains(ahead) &&
          !bodies_.near(Bounds::between(tip, ahead)).meets_metal(tip, ahead))
        tip = tip + cap;
    }
  }

  void check_gaps(const std::vector<Segment>& segments) {
    std::vector<double> lengths(elements_.size());
    for (const Segment& segment : segments) {
      if (segment.element < 0) continue;
      const Element& element = elements_[segment.element];
      lengths[segment.element] += segment.rod.length();
      for (const int node : segment.nodes) {
        if (!is_free_end(node)) continue;
        messages_.warn("loose ends", element.where,
                       element.subject() + " touches no metal at " +
                           messages_.point(network_.nodes[node].at) +
                           ", so it is an open circuit. Move that end");
      }
    }
    for (int number = 0; number < std::ssize(elements_); ++number) {
      const Element& element = elements_[number];
      if (!element.line) continue;
      const auto overlaps = [&](const Segment& other) {
        const Rod axis{element.line->ends, typing_slack * element.line->length()};
        return other.element > number && axis.holds(other.rod.at(0.25), 0) &&
               axis.holds(other.rod.at(0.75), 0);
      };
      if (const auto other = std::ranges::find_if(segments, overlaps); other != segments.end()) {
        throw deck::DeckError(elements_[other->element].where,
                              elements_[other->element].subject() + " overlaps " + element.subject(),
                              "Move them apart");
      }
      if (lengths[number] == 0) refuse_short(element);
    }
  }

  std::vector<double> lengths_at_nodes(const std::vector<Segment>& segments) const {
    std::vector<double> lengths(network_.nodes.size(), HUGE_VAL);
    for (const Segment& segment : segments) {
      for (const int node : segment.nodes) {
        if (is_free_end(node)) lengths[node] = segment.rod.radius / grading;
        if (segment.element >= 0) lengths[node] = std::min(lengths[node], segment.rod.length());
      }
    }
    return lengths;
  }

  /// `wanted` are the longest segments at its two ends.
  void divide(const Segment& whole, const std::array<double, 2>& wanted) {
    // The charge in a gap changes its sign.
    std::vector<double> places = even_in_cells(mesh_, whole.rod, whole.element < 0 ? 1 : 2);
    const std::array outermost{places[1], 1 - places[places.size() - 2]};
    for (int end = 0; end < 2; ++end) {
      double share = outermost[end];
      for (int n = 0; n < most_graded_segments && share * whole.rod.length() > 1.001 * wanted[end]; ++n) {
        share /= grading;
        places.push_back(end == 0 ? share : 1 - share);
      }
    }
    std::ranges::sort(places);
    const double cell = mesh_.widest_cell(whole.rod.bounds());
    const Surroundings near = bodies_.near(whole.rod.bounds().grown(std::max(2 * whole.rod.radius, cell)));
    Segment segment = whole;
    segment.nodes[1] = whole.nodes[0];
    for (std::size_t n = 1; n < places.size(); ++n) {
      const bool last = n + 1 == places.size();
      segment.rod.ends = {whole.rod.at(places[n - 1]), whole.rod.at(places[n])};
      segment.nodes = {segment.nodes[1], last ? whole.nodes[1] : static_cast<int>(network_.nodes.size())};
      if (!last) {
        network_.nodes.push_back({segment.rod.ends[1]});
        ground(segment, 1, near);
      }
      find_media(segment, near);
      network_.segments.push_back(segment);
    }
    deck::limits::check(std::ssize(network_.segments), deck::limits::wire_segments, "segments of thin wire",
                        deck_.where);
  }

  /// The mesh lacks the field between the wire's radius and its own, so the media are sampled between them.
  void find_media(Segment& segment, const Surroundings& near) const {
    const Rod& rod = segment.rod;
    const Vec3 middle = rod.at(0.5);
    Vec3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      for (const double aside : {-mesh_.tolerance(), mesh_.tolerance()})
        cell[axis] += mesh_.width(axis, cell_across_ends(mesh_, axis, middle[axis] + aside)) / 2;
    }
    for (int n = 0; const Vec3& spoke : rod.spokes()) {
      double cells_per_metre = 0;
      for (int axis = 0; axis < 3; ++axis)
        cells_per_metre = std::hypot(cells_per_metre, spoke[axis] / cell[axis]);
      const Vec3 point =
          middle + std::sqrt(rod.radius * std::max(rod.radius, mesh_radius / cells_per_metre)) * spoke;
      segment.around[n++] = near.medium_at(point);
    }
  }

  const deck::Description& deck_;
  const Scene& scene_;
  const Mesh& mesh_;
  const std::vector<Element>& elements_;
  Messages& messages_;
  Surroundings bodies_;
  std::vector<Run> runs_;
  Network network_;
  /// Of the nodes that were there before the runs were divided.
  std::vector<int> degrees_;
};

}  // namespace

Network lay_out(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Elements& elements,
                Messages& messages) {
  return Layout(deck, scene, mesh, elements, messages).make();
}

}  // namespace oth::model::wires
