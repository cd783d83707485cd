#include "wires/lattice.hpp"

namespace oth::model::wires {
namespace {

/// In ranges. What comes back from so far is below erfc(3) = 2e-5.
constexpr double window_margin = 3;

}  // namespace

LatticeGreen::LatticeGreen(const Mesh& mesh, const Box& nodes, double range) : mesh_(mesh) {
  double finest = range;
  for (int axis = 0; axis < 3; ++axis) {
    auto& [low, high] = window_[axis] = {nodes.low[axis], nodes.high[axis] - 1};
    while (mesh.node(axis, nodes.low[axis]) - mesh.node(axis, low) < window_margin * range) --low;
    while (mesh.node(axis, high) - mesh.node(axis, nodes.high[axis] - 1) < window_margin * range) ++high;
    for (int cell = nodes.low[axis] - 1; cell < nodes.high[axis]; ++cell)
      finest = std::min(finest, mesh.width(axis, cell));
  }
  // Gauss's rule of four points, on spans of time that shrink fourfold until the finest cell is resolved.
  constexpr std::array places{0.06943184420297371, 0.33000947820757187, 0.6699905217924281,
                              0.9305681557970262};
  constexpr std::array shares{0.17392742256872692, 0.3260725774312731, 0.3260725774312731,
                              0.17392742256872692};
  for (double end = range * range; end > 0;) {
    const double start = end > finest * finest / 4 ? end / 4 : 0;
    for (int n = 0; n < 4; ++n) {
      times_.push_back(std::lerp(start, end, places[n]));
      weights_.push_back(shares[n] * (end - start));
    }
    end = start;
  }
}

std::array<LatticeGreen::Heat, 2> LatticeGreen::heat_along(int axis, const MirrorPair& mirrors) const {
  const int low = mirrors[0].sign != 0 ? mirrors[0].node : window_[axis][0];
  const int high = mirrors[1].sign != 0 ? mirrors[1].node : window_[axis][1];
  const auto width = [&](int cell) { return cell < low || cell >= high ? 0 : mesh_.width(axis, cell); };
  const auto dual = [&](int node) { return (width(node - 1) + width(node)) / 2; };
  // The potential is zero on an end node, unless that lies in a PMC wall.
  const int first = low + (mirrors[0].sign <= 0);
  const int last = high - (mirrors[1].sign <= 0);
  const auto difference = [&](int cell, int node) {
    return node < first || node > last || width(cell) == 0 ? 0 : 1 / std::sqrt(width(cell) * dual(node));
  };

  std::array<Heat, 2> heats{Heat{first}, Heat{low}};
  std::array<std::vector<double>, 2> diagonals;
  std::array<std::vector<double>, 2> besides;
  for (int node = first; node <= last; ++node) {
    heats[0].root_widths.push_back(std::sqrt(dual(node)));
    diagonals[0].push_back(std::pow(difference(node - 1, node), 2) + std::pow(difference(node, node), 2));
    besides[0].push_back(-difference(node, node) * difference(node, node + 1));
  }
  for (int cell = low; cell < high; ++cell) {
    heats[1].root_widths.push_back(std::sqrt(width(cell)));
    diagonals[1].push_back(std::pow(difference(cell, cell), 2) + std::pow(difference(cell, cell + 1), 2));
    besides[1].push_back(-difference(cell, cell + 1) * difference(cell + 1, cell + 1));
  }
  for (int kind = 0; kind < 2; ++kind) {
    heats[kind].modes = real_tridiagonal_pairs(diagonals[kind], besides[kind]);
    for (const double rate : heats[kind].modes.values) {
      for (const double time : times_) heats[kind].decays.push_back(std::exp(-rate * time));
    }
  }
  return heats;
}

void LatticeGreen::reflect_in(const Mirrors& mirrors) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto [entry, added] = heats_.try_emplace({axis, mirrors[axis]});
    if (added) entry->second = heat_along(axis, mirrors[axis]);
    chosen_[axis] = &entry->second;
  }
}

const std::vector<double>& LatticeGreen::between(Heat& heat, int i, int j) const {
  const Index count = std::ssize(heat.root_widths);
  const Index low = std::min(i, j) - heat.first;
  const Index high = std::max(i, j) - heat.first;
  const bool in_metal = low < 0 || high >= count;
  const auto [entry, added] = heat.known.try_emplace(in_metal ? -1 : low * count + high, times_.size());
  std::vector<double>& values = entry->second;
  for (Index mode = 0; added && !in_metal && mode < count; ++mode) {
    const double weight = heat.modes.vectors[low * count + mode] * heat.modes.vectors[high * count + mode] /
                          (heat.root_widths[low] * heat.root_widths[high]);
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n] += weight * heat.decays[mode * values.size() + n];
  }
  return values;
}

double LatticeGreen::operator()(const Edge& a, const Edge& b) {
  std::array<const double*, 3> along{};
  for (int axis = 0; axis < 3; ++axis)
    along[axis] = between((*chosen_[axis])[axis == a.axis], a.at[axis], b.at[axis]).data();
  double sum = 0;
  for (std::size_t n = 0; n < weights_.size(); ++n)
    sum += weights_[n] * along[0][n] * along[1][n] * along[2][n];
  return sum;
}

}  // namespace oth::model::wires
