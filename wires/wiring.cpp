#include "wires/wiring.hpp"

#include <map>
#include <tuple>

#include "geometry/disjoint_sets.hpp"
#include "text/limits.hpp"
#include "wires/crowding.hpp"
#include "wires/layout.hpp"
#include "wires/meshed_metal.hpp"

namespace oth::model::wires {
namespace {

/// Between two unknowns a finely drawn curve turns by less than this in radians, and runs for less than this
/// many cells. Segments whose lengths differ by the last factor are graded, and keep their unknowns.
constexpr double widest_turn = 0.35;
constexpr double longest_curve = 2;
constexpr double uneven_segments = 1.2;

/// Without their unknowns and taps, and with couplings that have no values yet.
std::vector<Cluster> find_clusters(const Mesh& mesh, const Network& network) {
  // Segments that share a node are always within reach.
  std::vector<Coupling> pairs = near_pairs(mesh, network.segments);
  geometry::DisjointSets groups(network.segments.size());
  for (const Coupling& pair : pairs) groups.join(pair.first, pair.second);
  std::vector<Cluster> clusters;
  std::map<int, int> numbers;
  std::vector<int> places;
  for (int n = 0; n < std::ssize(network.segments); ++n) {
    const auto [entry, added] = numbers.try_emplace(groups.leader(n), clusters.size());
    if (added) clusters.emplace_back();
    std::vector<Segment>& segments = clusters[entry->second].segments;
    places.push_back(static_cast<int>(segments.size()));
    segments.push_back(network.segments[n]);
  }
  for (const Coupling& pair : pairs) {
    clusters[numbers[groups.leader(pair.first)]].couplings.push_back(
        {places[pair.first], places[pair.second], pair.periods});
  }
  return clusters;
}

/// By segment: whether the node at its end needs no unknown, since it only shapes a curve.
std::vector<bool> find_passive_joints(const Mesh& mesh, const std::vector<Node>& nodes,
                                      const std::vector<Segment>& segments) {
  std::map<int, int> degrees;
  for (const Segment& segment : segments) {
    for (const int node : segment.nodes) ++degrees[node];
  }
  std::vector<bool> passive(segments.size());
  double turned = 0;
  double travelled = 0;
  for (std::size_t n = 0; n + 1 < segments.size(); ++n) {
    const Segment &own = segments[n], &next = segments[n + 1];
    const double turn = length(normalised(own.rod.span()) - normalised(next.rod.span()));
    turned += turn;
    travelled += own.rod.length();
    const double ratio = own.rod.length() / next.rod.length();
    passive[n] = own.nodes[1] == next.nodes[0] && own.rod.ends[1] == next.rod.ends[0] &&
                 degrees[own.nodes[1]] == 2 && !nodes[own.nodes[1]].grounded &&
                 std::max(own.element, next.element) < 0 && std::max(ratio, 1 / ratio) < uneven_segments &&
                 turn > 1e-3 && turned < widest_turn &&
                 travelled + next.rod.length() < longest_curve * mesh.widest_cell(own.rod.bounds());
    if (!passive[n]) turned = travelled = 0;
  }
  return passive;
}

/// The current is linear along the segments from `first` to `last`.
void span_passive_joints(Cluster& cluster, std::size_t first, std::size_t last) {
  const std::array outer{cluster.slopes[first], cluster.slopes[last]};
  double whole = 0;
  for (std::size_t n = first; n <= last; ++n) whole += cluster.segments[n].rod.length();
  double travelled = 0;
  for (std::size_t n = first; n < last; ++n) {
    travelled += cluster.segments[n].rod.length();
    for (int side = 0; side < 2; ++side) {
      for (const Slope& slope : outer[side]) {
        const double peak = slope.peak * (side == 0 ? whole - travelled : travelled) / whole;
        cluster.slopes[n].push_back({slope.unknown, 1, peak, slope.periods});
        cluster.slopes[n + 1].push_back({slope.unknown, 0, peak, slope.periods});
      }
    }
  }
}

void number_unknowns(const Mesh& mesh, const std::vector<Node>& nodes, Cluster& cluster) {
  cluster.slopes.resize(cluster.segments.size());
  const auto add_slope = [&](int segment, int end, bool inwards) {
    const Segment& own = cluster.segments[segment];
    cluster.slopes[segment].push_back({cluster.unknowns, end, (end == 1) == inwards ? 1.0 : -1.0,
                                       periods_between(mesh, own.rod.ends[end], nodes[own.nodes[end]].at)});
  };
  const std::vector<bool> passive = find_passive_joints(mesh, nodes, cluster.segments);
  // At a junction the current of each further segment returns along the first.
  std::map<int, std::array<int, 2>> firsts;
  for (int segment = 0; segment < std::ssize(cluster.segments); ++segment) {
    for (int end = 0; end < 2; ++end) {
      if (segment + end > 0 && passive[segment + end - 1]) continue;
      const int node = cluster.segments[segment].nodes[end];
      if (!nodes[node].grounded) {
        const auto [first, added] = firsts.try_emplace(node, std::array{segment, end});
        if (added) continue;
        add_slope(first->second[0], first->second[1], true);
      }
      add_slope(segment, end, false);
      ++cluster.unknowns;
    }
  }
  for (std::size_t first = 0, last = 0; last < passive.size(); ++last) {
    if (passive[last]) continue;
    span_passive_joints(cluster, first, last);
    first = last + 1;
  }
}

class TapList {
 public:
  explicit TapList(const Mesh& mesh) : mesh_(mesh) {}

  void add(const Slope& slope, const Edge& edge, double moment) {
    const Edge stored = mesh_.wrapped(edge);
    Point3 periods{};
    for (int axis = 0; axis < 3; ++axis)
      periods[axis] = (edge.at[axis] - stored.at[axis]) / mesh_.cells(axis) - slope.periods[axis];
    lengths_[{slope.unknown, stored, periods}] += moment;
  }

  /// Collective.
  std::vector<Tap> on_free_edges(const Raster& raster) const {
    std::vector<Edge> edges;
    edges.reserve(lengths_.size());
    for (const auto& entry : lengths_) edges.push_back(std::get<Edge>(entry.first));
    const std::vector<MaterialId> ids = ids_of(raster, mesh_, edges);
    std::vector<Tap> taps;
    for (auto id = ids.begin(); const auto& [key, moment] : lengths_) {
      const auto& [unknown, edge, periods] = key;
      if (*id++ != fixed_edge) taps.push_back({unknown, edge, periods, moment});
    }
    return taps;
  }

 private:
  const Mesh& mesh_;
  std::map<std::tuple<int, Edge, Point3>, double> lengths_;
};

}  // namespace

std::vector<Cluster> wire_up(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                             const Elements& elements, const Raster& raster, Messages& messages) {
  const auto is_on_wire = [](const Element& element) { return element.line.has_value(); };
  if (scene.wires.empty() && std::ranges::none_of(elements.lumped, is_on_wire)) return {};
  const Network network = lay_out(deck, scene, mesh, elements, messages);
  std::vector<Cluster> clusters = find_clusters(mesh, network);
  for (Cluster& cluster : clusters) {
    number_unknowns(mesh, network.nodes, cluster);
    deck::limits::check(cluster.unknowns, deck::limits::near_wire_segments,
                        "segments of thin wire near each other", deck.where);
  }
  std::erase_if(clusters, [](const Cluster& cluster) { return cluster.unknowns == 0; });
  for (Cluster& cluster : clusters) {
    TapList taps(mesh);
    std::vector<Deposit> deposits;
    std::vector<Slope> grounded;
    std::vector<Vec3> contacts;
    for (std::size_t n = 0; n < cluster.segments.size(); ++n) {
      const Segment& segment = cluster.segments[n];
      deposits.push_back(deposit_of(mesh, segment.rod));
      for (const Slope& slope : cluster.slopes[n]) {
        for (const Deposit::Current& current : deposits.back().currents)
          taps.add(slope, current.edge, slope.peak * current.moments[slope.end]);
        if (!network.nodes[segment.nodes[slope.end]].grounded) continue;
        grounded.push_back(slope);
        contacts.push_back(segment.rod.ends[slope.end]);
      }
    }
    for (auto slope = grounded.begin(); const Lead& lead : find_leads(deck, scene, raster, mesh, contacts)) {
      for (const auto& [edge, moment] : lead) taps.add(*slope, edge, slope->divergence() * moment);
      ++slope;
    }
    cluster.taps = taps.on_free_edges(raster);
    const std::vector<Mirrors> mirrors = find_mirrors(raster, mesh, cluster.segments);
    correct_pairs(mesh, cluster.segments, deposits, mirrors, cluster.couplings);
    cluster.crowded = find_crowded(mesh, cluster, mirrors);
    if (const auto close = std::ranges::find(cluster.crowded, true, &Crowded::too_close);
        close != cluster.crowded.end()) {
      messages.warn("close wires", deck.where,
                    "a wire at " + messages.point(cluster.segments[close->segment].rod.at(0.5)) +
                        " is under one radius from the wire beside it, or half a radius from metal. Its loss "
                        "and capacitance come out low");
    }
  }
  return clusters;
}

}  // namespace oth::model::wires
