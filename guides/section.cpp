#include "guides/section.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace oth::model {
namespace {

/// By node. One that is fixed takes after the densest edge that leaves it.
std::vector<double> permittivities(const GuideSection& section) {
  std::vector<double> eps(section.nodes(), 1);
  for (int node = 0; node < section.nodes(); ++node) {
    const Phasor own = (section.eps_densest.empty() ? section.eps_along : section.eps_densest)[node];
    if (section.free_node[node] && is_dielectric(own)) eps[node] = own.real();
  }
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (!section.free_edge[edge] || !is_dielectric(section.eps[edge])) continue;
    for (const int node : section.ends(edge)) {
      if (!section.free_node[node]) eps[node] = std::max(eps[node], section.eps[edge].real());
    }
  }
  return eps;
}

/// Sturm's test for layers with open ends, as a ladder of admittances so that no large terms cancel.
bool exceeds_all_waves(double level, const std::vector<double>& eps, const std::vector<double>& widths,
                       double wavenumber) {
  double admittance = 0;
  for (std::size_t node = 0; node < eps.size(); ++node) {
    const double dual_width = (widths[node] + (node > 0 ? widths[node - 1] : 0)) / 2;
    admittance += wavenumber * wavenumber * (level - eps[node]) * dual_width;
    const double pivot = 1 + widths[node] * admittance;
    if (pivot <= 0) return false;
    admittance /= pivot;
  }
  return admittance > 0;
}

/// A side doubles the tail of the E that is normal to it, but cancels that of the E along it. For an edge one
/// cell from an open side, this factor gives what doubling would. It is 0 for other edges, and without a
/// tail.
double growth_to_open_side(const GuideSection& section, int edge, double decay) {
  const int across = 1 - section.axis_of(edge);
  const int node = section.ends(edge)[0];
  const int at = section.coordinate(node, across);
  const int step = at == 1 ? -1 : at == section.nodes(across) - 2 ? 1 : 0;
  if (step == 0) return 0;
  // In a section of one cell between walls, every node lies in those.
  const bool open =
      section.nodes(1 - across) == 2
          ? section.open_side[across][step > 0]
          : section.in_open_side[node + step * section.stride(across)] && !section.in_side[node];
  if (!open) return 0;
  const bool has_tail = decay * section.positions(across).back() > 1;
  return has_tail ? 1 / std::sinh(decay * section.widths[across][std::min(at, at + step)]) : 0;
}

}  // namespace

double GuideSection::area(int edge) const {
  const int across = 1 - axis_of(edge);
  return length(edge) * dual_widths[across][coordinate(edge % nodes(), across)];
}

std::vector<double> GuideSection::positions(int axis) const {
  std::vector<double> all(widths[axis].size());
  std::exclusive_scan(widths[axis].begin(), widths[axis].end(), all.begin(), 0.0);
  return all;
}

std::vector<int> GuideSection::edges_beside(int axis, int end) const {
  const int along = 1 - axis;
  std::vector<int> found(nodes(along) - 1);
  for (int i = 0; i < std::ssize(found); ++i)
    found[i] = along * nodes() + line_beside(axis, end) * stride(axis) + i * stride(along);
  return found;
}

GuideSection GuideSection::weighted() const {
  GuideSection section = *this;
  const auto weigh = [](std::vector<Value>& values, auto& weights) {
    for (std::size_t n = 0; n < values.size(); ++n) values[n] *= std::exchange(weights[n], 1);
  };
  weigh(section.eps, section.eps_weight);
  weigh(section.mu_across, section.mu_across_weight);
  weigh(section.eps_along, section.eps_along_weight);
  weigh(section.mu_along, section.mu_along_weight);
  return section;
}

double GuideSection::highest_index() const {
  double highest = 1;
  for (int edge = 0; edge < edges(); ++edge) {
    const Value square = eps[edge] * mu_across[edge];
    if (free_edge[edge] && is_dielectric(square)) highest = std::max(highest, square.real());
  }
  return std::sqrt(highest);
}

bool GuideSection::magnetic() const {
  const auto differs = [](Value mu) { return mu != 1.0; };
  return std::ranges::any_of(mu_across, differs) || std::ranges::any_of(mu_along, differs);
}

bool GuideSection::closed() const {
  for (int edge = 0; edge < edges(); ++edge) {
    if (free_edge[edge] && touches_open_side(edge) && is_dielectric(eps[edge])) return false;
  }
  return true;
}

bool GuideSection::reaches_open_side() const {
  const auto is_free = [&](int edge) { return free_edge[edge] && is_dielectric(eps[edge]); };
  for (int side = 0; side < 4; ++side) {
    if (open_side[side / 2][side % 2] && std::ranges::any_of(edges_beside(side / 2, side % 2), is_free))
      return true;
  }
  return false;
}

bool GuideSection::holds_metal() const {
  for (int edge = 0; edge < edges(); ++edge) {
    if (!free_edge[edge] && length(edge) > 0 && !in_side[edge % nodes()]) return true;
  }
  return false;
}

void GuideMode::scale(Value factor) {
  for (Value& value : e) value *= factor;
  for (Value& value : h) value *= factor;
}

std::vector<Slice> slices(const GuideSection& section, int axis, double wavenumber) {
  constexpr int halvings = 30;
  const std::vector<double> all = permittivities(section);
  const int along = 1 - axis;
  std::vector<Slice> found;
  std::vector<double> eps(section.nodes(along));
  for (int line = 0; line < section.nodes(axis); ++line) {
    // Between PEC walls one cell apart, no edge tells what lies in an open side.
    const int end = line > 0;
    const bool blind =
        section.nodes(along) == 2 && section.open_side[axis][end] && line == end * (section.nodes(axis) - 1);
    for (int i = 0; i < section.nodes(along); ++i)
      eps[i] = all[(blind ? section.line_beside(axis, end) : line) * section.stride(axis) +
                   i * section.stride(along)];
    auto [low, high] = std::ranges::minmax(eps);
    // A corner of two walls has no edge to take after.
    const bool uniform = std::ranges::all_of(eps.begin() + 1, eps.end() - 1,
                                             [&](double value) { return value > (1 - 1e-6) * high; });
    for (int halving = 0; halving < halvings && !uniform; ++halving) {
      const double middle = (low + high) / 2;
      (exceeds_all_waves(middle, eps, section.widths[along], wavenumber) ? high : low) = middle;
    }
    found.push_back({high, uniform});
  }
  return found;
}

std::complex<double> likeness(const GuideSection& section, const GuideMode& a, const GuideMode& b) {
  std::complex<double> overlap;
  std::array<double, 2> squares{};
  for (int edge = 0; edge < section.edges(); ++edge) {
    const double area = section.area(edge);
    overlap += std::conj(a.e[edge]) * b.e[edge] * area;
    squares[0] += std::norm(a.e[edge]) * area;
    squares[1] += std::norm(b.e[edge]) * area;
  }
  return overlap / std::sqrt(squares[0] * squares[1]);
}

std::complex<double> wave_impedance(const GuideSection& section, const GuideMode& mode) {
  std::complex<double> sum;
  for (int edge = 0; edge < section.edges(); ++edge)
    sum += mode.e[edge] * mode.e[edge] * section.eps_weight[edge] * section.area(edge);
  return sum;
}

double share_along_u(const GuideSection& section, const GuideMode& mode) {
  std::array<double, 2> squares{};
  for (int edge = 0; edge < section.edges(); ++edge)
    squares[section.axis_of(edge)] += std::norm(mode.e[edge]) * section.eps_weight[edge] * section.area(edge);
  return squares[0] / (squares[0] + squares[1]);
}

double share_at_open_sides(const GuideSection& section, const GuideMode& mode, double wavenumber) {
  double at_sides = 0;
  double anywhere = 0;
  for (int edge = 0; edge < section.edges(); ++edge) {
    if (!section.free_edge[edge]) continue;
    const double field = std::abs(mode.e[edge]);
    anywhere = std::max(anywhere, field);
    if (section.touches_open_side(edge)) at_sides = std::max(at_sides, field);
    const double decay_square = (mode.wavenumber * mode.wavenumber -
                                 wavenumber * wavenumber * section.eps[edge] * section.mu_across[edge])
                                    .real();
    at_sides = std::max(at_sides,
                        field * growth_to_open_side(section, edge, std::sqrt(std::max(decay_square, 0.0))));
  }
  return at_sides / anywhere;
}

}  // namespace oth::model
