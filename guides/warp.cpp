#include "guides/warp.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "guides/matched_layer.hpp"

namespace oth::model {
namespace {

/// Beyond a side that waves cross, and one that only a tail does.
constexpr int absorbing_cells = 8;
constexpr int cells_for_a_tail = 4;
/// Of the waves that those are made for: the least and the greatest normal wavenumber or rate of decay, over
/// those of the plane waves in the side's media.
constexpr double most_grazing = 0.04;
constexpr double steepest_tail = 4;
constexpr int waves_of_each_kind = 16;
constexpr double weight_of_a_plane_wave = 100;

/// In nepers. A bend whose field falls by more before it can radiate loses less than rounding hides.
constexpr double thickest_barrier = 10;
/// In radians or nepers for each cell along the radius. It leaves an error of 2% in the least of losses.
constexpr double radial_step = 0.15;
constexpr double fastest_growth = 1.5;
/// In nepers: the decay that the last cells give a tail, and a wave that meets them head on.
constexpr double decay_of_a_tail = 4;
constexpr double decay_of_a_wave = 12;

/// What lies in an open side of a section. The line of nodes next to it stands for it, since it is a wall.
struct OpenSide {
  int axis = 0;
  int end = 0;
  /// The least and the greatest permittivity.
  double lightest = HUGE_VAL;
  double densest = 0;
  /// The squared index of the slowest wave that can cross it.
  double level = 0;
};

std::vector<OpenSide> open_sides_of(const GuideSection& section, double wavenumber) {
  std::vector<OpenSide> sides;
  for (int axis = 0; axis < 2; ++axis) {
    if (!section.open_side[axis][0] && !section.open_side[axis][1]) continue;
    const std::vector<Slice> profile = slices(section, axis, wavenumber);
    for (int end = 0; end < 2; ++end) {
      if (!section.open_side[axis][end]) continue;
      OpenSide side{.axis = axis, .end = end, .level = profile[section.line_beside(axis, end)].level};
      const std::vector<int> edges = section.edges_beside(axis, end);
      for (const int edge : edges) {
        const Phasor square = section.eps[edge] * section.mu_across[edge];
        if (!section.free_edge[edge] || !is_dielectric(square)) continue;
        side.lightest = std::min(side.lightest, square.real());
        side.densest = std::max(side.densest, square.real());
        // A medium that runs out through a corner is a half space.
        if ((edge == edges.front() && section.open_side[1 - axis][0]) ||
            (edge == edges.back() && section.open_side[1 - axis][1]))
          side.level = std::max(side.level, square.real());
      }
      if (section.magnetic()) side.level = side.densest;
      if (side.densest > 0) sides.push_back(side);
    }
  }
  return sides;
}

/// The least and the greatest distance of a squared index from the side's media.
std::array<double, 2> contrasts(const OpenSide& side, double square) {
  const auto [least, most] = std::minmax({std::abs(side.lightest - square), std::abs(side.densest - square)});
  const double greatest = std::max(most, 1e-6 * square);
  return {std::max(least, 1e-3 * greatest), greatest};
}

/// `phase` is the vacuum wavenumber times the last cell.
MatchedLayer flat_layer(const OpenSide& side, double square, double phase, bool absorbs) {
  const auto [least, greatest] = contrasts(side, square);
  const double low = phase * std::sqrt(least) * (absorbs ? most_grazing : 1);
  const double high = phase * std::sqrt(greatest);
  std::vector<LeavingWave> waves;
  for (const double eps : {side.lightest, side.densest}) {
    if (std::abs(eps - square) >= least)
      waves.push_back({phase * phase * (eps - square), weight_of_a_plane_wave});
  }
  for (int n = 0; n < waves_of_each_kind; ++n) {
    const double step = n / (waves_of_each_kind - 1.0);
    const double normal = low * std::pow(high / low, step);
    const double decay = low * std::pow(steepest_tail * high / low, step);
    if (absorbs) waves.push_back({normal * normal, std::sqrt(normal / high)});
    waves.push_back({-decay * decay, std::min(std::sqrt(decay / high), high / decay)});
  }
  return match_layer(waves, absorbs ? absorbing_cells : cells_for_a_tail);
}

/// The way along the radius from one side of a bent guide. A mode is faster the further out it runs, and
/// radiates from the radius at which it overtakes the waves of the side: the caustic.
class RadialPath {
 public:
  RadialPath(const OpenSide& side, const Bend& bend, double position, double wavenumber, double index)
      : slope_((side.end == 0 ? -1 : 1) * bend.curvature),
        start_(bend.ratio(position).real()),
        caustic_(index / std::sqrt(side.level)),
        wavenumber_(wavenumber * std::sqrt(side.level)) {}

  bool radiates() const {
    if (start_ >= caustic_ || slope_ < 0) return start_ >= caustic_;
    const double share = start_ / caustic_;
    const double order = wavenumber_ * caustic_ / slope_;
    return order * (std::acosh(1 / share) - std::sqrt(1 - share * share)) < thickest_barrier;
  }

  /// Real up to the caustic, or the loss would be a small difference of the errors of complex cells.
  std::vector<Phasor> widths(double cell) const {
    const bool absorbs = radiates();
    // At the caustic the field is an Airy function, which varies on this scale.
    const double least_rate = std::cbrt(2 * wavenumber_ * wavenumber_ * std::abs(slope_) / caustic_);
    std::vector<Phasor> widths;
    Phasor ratio = start_;
    for (double decay = 0; decay < (absorbs ? decay_of_a_wave : decay_of_a_tail);) {
      const Phasor normal = wavenumber_ * std::sqrt(1.0 - caustic_ * caustic_ / (ratio * ratio));
      const double rate = std::max(std::abs(normal), least_rate);
      // The further the field has fallen, the less an error matters. No cell may reach the bend's axis.
      cell = std::min(
          {fastest_growth * cell, radial_step * std::exp(0.7 * decay) / rate, std::abs(ratio / slope_) / 2});
      const bool tunnels = absorbs && slope_ > 0 && ratio.real() < caustic_;
      const Phasor width =
          widths.emplace_back(std::polar(cell, absorbs && !tunnels ? -std::numbers::pi / 4 : 0));
      if (!tunnels) decay += std::max(std::abs((normal * width).imag()), 0.1 * rate * cell);
      ratio += slope_ * width;
    }
    return widths;
  }

 private:
  /// Of the ratio of radii, outwards. The next two are such ratios.
  double slope_;
  double start_;
  double caustic_;
  double wavenumber_;
};

}  // namespace

bool can_leak(const GuideSection& section, double wavenumber, double index) {
  bool dense = false;
  for (int side = 0; side < 4; ++side) {
    if (!section.endless_side[side / 2][side % 2]) continue;
    for (const int edge : section.edges_beside(side / 2, side % 2))
      dense = dense || (section.eps[edge] * section.mu_across[edge]).real() > index * index;
  }
  return dense && std::ranges::any_of(open_sides_of(section, wavenumber), [&](const OpenSide& side) {
           return section.endless_side[side.axis][side.end] && side.level > index * index;
         });
}

Warp::Warp(const GuideSection& section, const Bend& bend) : bend_(bend) {
  for (int axis = 0; axis < 2; ++axis) {
    lines_[axis].widths.assign(section.widths[axis].begin(), section.widths[axis].end());
    lines_[axis].dual_widths.assign(section.dual_widths[axis].begin(), section.dual_widths[axis].end());
  }
}

Warp::Warp(const GuideSection& section, const Bend& bend, double wavenumber, double index)
    : Warp(section, bend) {
  square_ = index * index;
  const std::vector<OpenSide> sides = open_sides_of(section, wavenumber);
  const auto is_radial = [&](const OpenSide& side) { return bend.curvature != 0 && side.axis == bend.axis; };
  const auto path_from = [&](const OpenSide& side) {
    return RadialPath(side, bend, side.end * section.positions(side.axis).back(), wavenumber, index);
  };
  const bool bend_radiates = std::ranges::any_of(
      sides, [&](const OpenSide& side) { return is_radial(side) && path_from(side).radiates(); });
  for (const OpenSide& side : sides) {
    slack_ = std::min(slack_, contrasts(side, square_)[0] / 20);
    const double cell = section.widths[side.axis][side.end * (section.nodes(side.axis) - 2)];
    std::vector<Phasor> widths;
    std::vector<Phasor> dual_widths;
    if (is_radial(side)) {
      widths = path_from(side).widths(cell);
      for (std::size_t n = 0; n < widths.size(); ++n)
        dual_widths.push_back((widths[n] + (n == 0 ? cell : widths[n - 1])) / 2.0);
    } else {
      const MatchedLayer layer =
          flat_layer(side, square_, wavenumber * cell, bend_radiates || side.densest > square_);
      dual_widths.emplace_back(cell);
      for (const Phasor width : layer.widths) widths.push_back(cell * width);
      for (const Phasor width : layer.dual_widths) dual_widths.push_back(cell * width);
    }
    extend(side.axis, side.end, widths, dual_widths);
  }
}

void Warp::extend(int axis, int end, const std::vector<Phasor>& widths,
                  const std::vector<Phasor>& dual_widths) {
  Line& line = lines_[axis];
  line.added[end] = static_cast<int>(widths.size());
  // The new wall has no unknowns, so its own dual width does not matter.
  if (end == 0) {
    line.widths.insert(line.widths.begin(), widths.rbegin(), widths.rend());
    line.dual_widths.front() = widths.back();
    line.dual_widths.insert(line.dual_widths.begin() + 1, dual_widths.rbegin(), dual_widths.rend());
  } else {
    line.widths.insert(line.widths.end() - 1, widths.begin(), widths.end());
    line.dual_widths.back() = widths.back();
    line.dual_widths.insert(line.dual_widths.end() - 1, dual_widths.begin(), dual_widths.end());
  }
}

Warp Warp::unbent() const {
  Warp straight = *this;
  straight.bend_.curvature = 0;
  return straight;
}

GuideSection Warp::applied_to(const GuideSection& section) const {
  /// Along one axis: a node, or the cell above it.
  struct Place {
    /// In the rectangle: whose material it takes.
    int source = 0;
    bool added = false;
    bool fixed = false;
    /// Its complex width over its real one, and its share of the ratio of radii.
    Phasor stretch = 1;
    Phasor ratio = 1;
  };
  GuideSection whole;
  std::array<std::vector<std::array<Place, 2>>, 2> places;
  for (int axis = 0; axis < 2; ++axis) {
    const Line& line = lines_[axis];
    const int last = line.own_nodes() - 1;
    Phasor position = -std::reduce(line.widths.begin(), line.widths.begin() + line.added[0]);
    for (int i = 0; i < line.nodes(); ++i) {
      const int own = i - line.added[0];
      const bool is_last = i + 1 == line.nodes();
      const auto ratio_at = [&](Phasor at) { return axis == bend_.axis ? bend_.ratio(at) : 1.0; };
      const int node = std::clamp(own, line.added[0] > 0 ? 1 : 0, line.added[1] > 0 ? last - 1 : last);
      const int cell = std::clamp(own, 0, last - 1);
      const double width = whole.widths[axis].emplace_back(std::abs(line.widths[i]));
      const double dual_width = whole.dual_widths[axis].emplace_back(std::abs(line.dual_widths[i]));
      places[axis].push_back({Place{node, node != own, node != own && (i == 0 || is_last),
                                    line.dual_widths[i] / dual_width, ratio_at(position)},
                              Place{cell, cell != own, is_last, is_last ? 1 : line.widths[i] / width,
                                    ratio_at(position + line.widths[i] / 2.0)}});
      position += line.widths[i];
    }
  }
  // Edges along u and v, edges along the guide, and the cells.
  for (int kind = 0; kind < 4; ++kind) {
    for (int node = 0; node < whole.nodes(); ++node) {
      const Place& u = places[0][whole.coordinate(node, 0)][kind == 0 || kind == 3];
      const Place& v = places[1][whole.coordinate(node, 1)][kind == 1 || kind == 3];
      const int from = (kind == 1 ? section.nodes() : 0) + u.source + v.source * section.stride(1);
      const bool fixed = u.fixed || v.fixed;
      const Phasor ratio = u.ratio * v.ratio;
      if (kind < 2) {
        const Phasor aspect = kind == 0 ? v.stretch / u.stretch : u.stretch / v.stretch;
        whole.free_edge.push_back(!fixed && section.free_edge[from]);
        whole.eps.push_back(section.eps[from] * ratio * aspect);
        whole.mu_across.push_back(section.mu_across[from] * ratio / aspect);
        whole.eps_weight.push_back(section.eps_weight[from]);
        whole.mu_across_weight.push_back(section.mu_across_weight[from]);
      } else if (kind == 2) {
        whole.free_node.push_back(!fixed && section.free_node[from]);
        whole.eps_along.push_back(section.eps_along[from] * u.stretch * v.stretch / ratio);
        whole.eps_along_weight.push_back(section.eps_along_weight[from]);
      } else {
        whole.mu_along.push_back(section.mu_along[from] * u.stretch * v.stretch / ratio);
        whole.mu_along_weight.push_back(section.mu_along_weight[from]);
      }
      if (kind == 3 || section.tensors.empty()) continue;
      CellTerm::Edge& tensor = whole.tensors.emplace_back();
      if (u.added || v.added) continue;
      tensor = section.tensors[(kind == 2 ? section.edges() : 0) + from];
      tensor.mean *= Complex(ratio);
      tensor.interface.mean_inverse *= Complex(1.0 / ratio);
    }
  }
  return whole;
}

int Warp::whole_edge(int edge) const {
  const auto& [u, v] = lines_;
  const int row = edge / u.own_nodes();
  const int axis = row / v.own_nodes();
  return (axis * v.nodes() + row % v.own_nodes() + v.added[0]) * u.nodes() + edge % u.own_nodes() +
         u.added[0];
}

Warp::Field Warp::widened(const Field& within) const {
  Field whole(std::size_t{2} * lines_[0].nodes() * lines_[1].nodes());
  for (int edge = 0; edge < std::ssize(within); ++edge) whole[whole_edge(edge)] = within[edge];
  return whole;
}

Warp::Field Warp::cropped(const Field& whole) const {
  Field within(std::size_t{2} * lines_[0].own_nodes() * lines_[1].own_nodes());
  for (int edge = 0; edge < std::ssize(within); ++edge) within[edge] = whole[whole_edge(edge)];
  return within;
}

}  // namespace oth::model
