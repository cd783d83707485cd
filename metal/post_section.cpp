#include "metal/post_section.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "metal/lattice.hpp"

namespace oth::model::metal {
namespace {

/// The spokes are scaled by no more than this, up or down.
constexpr double most_spoke_scale = 4;
constexpr int spoke_scaling_steps = 2;

/// Laplace's equation on the nodes round a rod, whose potential is ln(distance / radius).
class PostSection {
 public:
  using Node = std::array<int, 2>;

  PostSection(const std::array<std::vector<double>, 2>& lines, double radius)
      : lines_(lines), radius_(radius) {
    for (int axis = 0; axis < 2; ++axis) {
      count_[axis] = static_cast<int>(lines[axis].size());
      const auto nearest = std::ranges::min_element(lines[axis], {}, [](double x) { return std::abs(x); });
      nearest_[axis] = static_cast<int>(nearest - lines[axis].begin());
    }
  }

  /// Visits the edges that have an inner node at either end.
  template <class Visit>
  void for_each_edge(const Visit& visit) const {
    for (int axis = 0; axis < 2; ++axis) {
      for (Node at{0, axis == 0 ? 1 : 0}; at[1] + 1 < count_[1]; ++at[1]) {
        for (at[0] = axis; at[0] + 1 < count_[0]; ++at[0])
          visit(axis, at, Node{at[0] + 1 - axis, at[1] + axis});
      }
    }
  }

  bool is_metal(const Node& node) const { return node == nearest_ || potential(node) <= 0; }

  double uncut(int axis, const Node& at) const {
    const double start = lines_[axis][at[axis]], end = lines_[axis][at[axis] + 1],
                 offset = lines_[1 - axis][at[1 - axis]];
    const double half_chord = std::sqrt(std::max(radius_ * radius_ - offset * offset, 0.0));
    return 1 - std::max(std::min(end, half_chord) - std::max(start, -half_chord), 0.0) / (end - start);
  }

  /// Of a spoke: what makes it carry the true flux of its dual face at the true potential of its free node.
  double true_open(int axis, const Node& at, const Node& free) const {
    return open_per_potential(axis, at) * potential(free);
  }

  double open_per_potential(int axis, const Node& at) const {
    const double reach = std::abs(middle(axis, at[axis]));
    const int across = 1 - axis;
    const double angle =
        std::atan2(middle(across, at[across]), reach) - std::atan2(middle(across, at[across] - 1), reach);
    return conductance(axis, at) / angle;
  }

  /// The charge that the rod takes with its spokes' shares scaled, which should be 2 pi.
  double charge(double scale) const {
    const int band = count_[0], size = count_[0] * count_[1];
    // The diagonal and what lies right of it. Nodes of a given potential have empty rows.
    std::vector<double> matrix(static_cast<std::size_t>(size) * (band + 1)), values(size), to_rod(size);
    const auto entry = [&](int row, int column) -> double& {
      return matrix[static_cast<std::size_t>(row) * band + column];
    };
    for_each_edge([&](int axis, const Node& low, const Node& high) {
      if (is_metal(low) && is_metal(high)) return;
      const bool spoke = is_metal(low) || is_metal(high);
      const double open = spoke ? scale * true_open(axis, low, is_metal(low) ? high : low) : uncut(axis, low);
      const double weight = conductance(axis, low) / std::max(open, Weight::least_open);
      for (const auto& [own, other] : {std::pair{low, high}, {high, low}}) {
        if (!is_free(own)) continue;
        entry(number(own), number(own)) += weight;
        if (is_metal(other)) {
          to_rod[number(own)] += weight;
        } else if (!is_free(other)) {
          values[number(own)] += weight * potential(other);
        } else if (number(other) > number(own)) {
          entry(number(own), number(other)) = -weight;
        }
      }
    });
    // With A = L D L^T, the charge is a product of the two vectors after L^-1.
    double sum = 0;
    for (int k = 0; k < size; ++k) {
      if (entry(k, k) == 0) continue;
      const int end = std::min(k + band + 1, size);
      for (int row = k + 1; row < end; ++row) {
        const double factor = entry(k, row) / entry(k, k);
        for (int column = row; column < end; ++column) entry(row, column) -= factor * entry(k, column);
        values[row] -= factor * values[k];
        to_rod[row] -= factor * to_rod[k];
      }
      sum += to_rod[k] * values[k] / entry(k, k);
    }
    return sum;
  }

 private:
  int number(const Node& node) const { return node[1] * count_[0] + node[0]; }
  double middle(int axis, int cell) const { return (lines_[axis][cell] + lines_[axis][cell + 1]) / 2; }
  double potential(const Node& node) const {
    return std::log(std::hypot(lines_[0][node[0]], lines_[1][node[1]]) / radius_);
  }

  bool is_free(const Node& node) const {
    return node[0] > 0 && node[1] > 0 && node[0] + 1 < count_[0] && node[1] + 1 < count_[1] &&
           !is_metal(node);
  }

  double conductance(int axis, const Node& at) const {
    const int across = 1 - axis;
    return (middle(across, at[across]) - middle(across, at[across] - 1)) /
           (lines_[axis][at[axis] + 1] - lines_[axis][at[axis]]);
  }

  const std::array<std::vector<double>, 2>& lines_;
  double radius_;
  Node count_{};
  Node nearest_{};
};

}  // namespace

std::vector<Spoke> weighed_spokes(const std::array<std::vector<double>, 2>& lines, double radius) {
  const PostSection section(lines, radius);
  // The spokes are nearly in series with the rest, so this is nearly linear in their scale.
  const auto excess = [&](double scale) { return 2 * std::numbers::pi / section.charge(scale) - 1; };
  double last = 1.5, last_excess = excess(last), scale = 1;
  for (int step = 0; step < spoke_scaling_steps; ++step) {
    const double own = excess(scale);
    if (std::abs(own - last_excess) < 1e-9) break;
    const double next = scale - own * (scale - last) / (own - last_excess);
    last = scale;
    last_excess = own;
    scale = std::clamp(next, 1 / most_spoke_scale, most_spoke_scale);
  }

  std::vector<Spoke> spokes;
  section.for_each_edge([&](int axis, const PostSection::Node& low, const PostSection::Node& high) {
    const bool rises = section.is_metal(low);
    if (rises == section.is_metal(high)) return;
    spokes.push_back({axis, low, rises, scale * section.true_open(axis, low, rises ? high : low),
                      section.uncut(axis, low), section.open_per_potential(axis, low) / radius});
  });
  return spokes;
}

}  // namespace oth::model::metal
