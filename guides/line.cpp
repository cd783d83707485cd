#include "guides/line.hpp"

#include <algorithm>

namespace oth::model {
namespace {

/// Of the largest current. The sides also carry the return of the displacement current, which at a high
/// frequency exceeds that of the strip.
constexpr double least_inner_current = 0.2;
/// Currents and girths that lie within these factors count as the same.
constexpr double same_current = 0.7;
constexpr double same_girth = 2;
/// In wave impedances. A dielectric guide between two far walls would have more.
constexpr double highest_line_impedance = 100;
/// A factor of distance. A port is often much higher than its strip, so that two strips differ little in it.
constexpr double clearly_further = 1.2;

struct Carrier {
  std::complex<double> current;
  double girth = 0;
  /// The sum of both coordinates, weighted by the girth.
  double moment = 0;
  bool side = false;
};

/// The current in a conductor is the flux of H x s out of it.
std::complex<double> flux_along(const GuideSection& section, const GuideMode& mode, int edge) {
  return mode.h[edge] * section.area(edge) / section.length(edge);
}

std::vector<Carrier> carriers_of(const GuideSection& section, const GuideConductors& conductors,
                                 const GuideMode& mode) {
  const std::array positions{section.positions(0), section.positions(1)};
  std::vector<Carrier> carriers(conductors.count);
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (!section.free_edge[edge]) continue;
    const std::array ends = section.ends(edge);
    for (int end = 0; end < 2; ++end) {
      const int label = conductors.labels[ends[end]];
      if (label < 0 || label == conductors.labels[ends[1 - end]]) continue;
      const double width = section.area(edge) / section.length(edge);
      carriers[label].current += (end == 0 ? 1.0 : -1.0) * flux_along(section, mode, edge);
      carriers[label].girth += width;
      for (int axis = 0; axis < 2; ++axis)
        carriers[label].moment += width * positions[axis][section.coordinate(ends[end], axis)];
    }
  }
  for (int label = 0; label < conductors.count; ++label) carriers[label].side = conductors.in_side[label];
  return carriers;
}

double largest_current(const std::vector<Carrier>& carriers) {
  double largest = 0;
  for (const Carrier& carrier : carriers) largest = std::max(largest, std::abs(carrier.current));
  return largest;
}

Carrier positive_carrier(std::vector<Carrier> carriers) {
  const double largest = largest_current(carriers);
  std::erase_if(carriers, [&](const Carrier& c) { return std::abs(c.current) < same_current * largest; });
  const double narrowest = std::ranges::min(carriers, {}, &Carrier::girth).girth;
  std::erase_if(carriers, [&](const Carrier& c) { return c.girth > same_girth * narrowest; });
  return std::ranges::max(carriers, {}, [](const Carrier& c) { return c.moment / c.girth; });
}

}  // namespace

GuideConductors::GuideConductors(const GuideSection& section) : labels(section.nodes(), -1) {
  for (int seed = 0; seed < section.nodes(); ++seed) {
    if (section.free_node[seed] || labels[seed] >= 0) continue;
    labels[seed] = count;
    for (std::vector<int> pending{seed}; !pending.empty();) {
      const int node = pending.back();
      pending.pop_back();
      for (int side = 0; side < 4; ++side) {
        const int axis = side / 2;
        if (section.coordinate(node, axis) == side % 2 * (section.nodes(axis) - 1)) continue;
        const int next = node + (side % 2 == 0 ? -1 : 1) * section.stride(axis);
        if (labels[next] >= 0 || section.free_edge[axis * section.nodes() + std::min(node, next)]) continue;
        labels[next] = count;
        pending.push_back(next);
      }
    }
    ++count;
  }
  in_side.resize(count);
  for (int node = 0; node < section.nodes(); ++node) {
    if (section.in_side[node] && labels[node] >= 0) in_side[labels[node]] = true;
  }
}

std::optional<int> conductor_near(const GuideSection& section, const GuideConductors& conductors,
                                  const std::array<double, 2>& point) {
  const std::array positions{section.positions(0), section.positions(1)};
  std::vector<double> distances(conductors.count, HUGE_VAL);
  for (int node = 0; node < section.nodes(); ++node) {
    const int label = conductors.labels[node];
    if (label < 0 || conductors.in_side[label]) continue;
    distances[label] =
        std::min(distances[label], std::hypot(positions[0][section.coordinate(node, 0)] - point[0],
                                              positions[1][section.coordinate(node, 1)] - point[1]));
  }
  const auto nearest = std::ranges::min_element(distances);
  if (nearest == distances.end() || *nearest == HUGE_VAL ||
      std::ranges::count_if(distances,
                            [&](double distance) { return distance <= clearly_further * *nearest; }) > 1)
    return {};
  return static_cast<int>(nearest - distances.begin());
}

double share_of_current(const GuideSection& section, const GuideConductors& conductors, const GuideMode& mode,
                        int conductor) {
  std::vector<Carrier> carriers = carriers_of(section, conductors, mode);
  const double own = std::abs(carriers[conductor].current);
  std::erase_if(carriers, [](const Carrier& carrier) { return carrier.side; });
  return own > 0 ? own / largest_current(carriers) : 0;
}

std::complex<double> LiveConductors::current(const GuideSection& section, const GuideMode& mode) const {
  std::complex<double> sum;
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (!section.free_edge[edge]) continue;
    const auto [from, to] = section.ends(edge);
    if (nodes[from] != nodes[to]) sum += (nodes[from] ? 1.0 : -1.0) * flux_along(section, mode, edge);
  }
  return sum;
}

std::optional<LiveConductors> live_conductors(const GuideSection& section, const GuideConductors& conductors,
                                              const GuideMode& mode) {
  if (conductors.line_modes() == 0) return {};
  const std::vector<Carrier> carriers = carriers_of(section, conductors, mode);
  const double largest = largest_current(carriers);
  if (largest == 0) return {};
  LiveConductors live;
  live.plates = std::ranges::none_of(carriers, [&](const Carrier& carrier) {
    return !carrier.side && std::abs(carrier.current) > least_inner_current * largest;
  });
  std::vector<Carrier> candidates = carriers;
  std::erase_if(candidates, [&](const Carrier& carrier) { return carrier.side != live.plates; });
  const std::complex<double> positive = positive_carrier(std::move(candidates)).current;
  for (const int label : conductors.labels) {
    live.nodes.push_back(label >= 0 && carriers[label].side == live.plates &&
                         (carriers[label].current / positive).real() > 0);
  }
  if (std::norm(live.current(section, mode)) * std::abs(wave_impedance(section, mode)) *
          highest_line_impedance <
      1)
    return {};
  return live;
}

}  // namespace oth::model
