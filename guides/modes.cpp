#include "guides/modes.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "blas/dense.hpp"
#include "guides/couplings.hpp"
#include "guides/sparse_eigen.hpp"
#include "raster/mixture.hpp"
#include "text/constants.hpp"

// With h = eta0 H x s, Maxwell's equations in a uniform guide are dE/ds = -j Z h and dh/ds = -j Y E, where
//   k Y = k^2 eps - curl (1/mu) curl    and    k Z = k^2 mu + grad (1/eps) div.
// A mode is an eigenvector of Z Y = k^2 mu eps - mu curl (1/mu) curl + grad (1/eps) div eps.
namespace oth::model {
namespace {

using Field = std::vector<Phasor>;

/// A few edges with weights: the curl over a cell, or the divergence at a node, times its area.
struct Stencil {
  int node = 0;
  double area = 0;
  std::array<std::pair<int, double>, 4> terms{};
  std::size_t count = 0;

  std::span<const std::pair<int, double>> edges() const { return {terms.data(), count}; }

  template <class Value>
  Phasor operator()(const Value& value) const {
    Phasor sum;
    for (const auto& [edge, weight] : edges()) sum += weight * value(edge);
    return sum;
  }
};

class GuideOperator {
 public:
  explicit GuideOperator(const GuideSection& section)
      : section_(section.weighted()), couplings_(section), unknown_(section.eps.size(), -1) {
    for (int edge = 0; edge < std::ssize(unknown_); ++edge) {
      if (section.free_edge[edge]) unknown_[edge] = order_++;
    }
    curls_.reserve(section.nodes());
    divergences_.reserve(section.nodes());
    for (int node = 0; node < section.nodes(); ++node) add_stencils(node);
  }

  /// The eigenpairs of Z Y. At cut-off those of -k^2 are wanted, which are those of Z Y at k = 0 over mu eps.
  std::vector<EigenPair> eigenpairs(double wavenumber, const EigenSearch& search) const {
    std::vector<EigenPair> pairs = eigenpairs_near(order_, matrix(wavenumber), search);
    for (EigenPair& pair : pairs) pair.vector = on_edges(pair.vector);
    return pairs;
  }

  std::optional<EigenPair> pair_like(double wavenumber, double shift, const Field& e) const {
    Field start(order_);
    for (std::size_t edge = 0; edge < unknown_.size(); ++edge) {
      if (unknown_[edge] >= 0) start[unknown_[edge]] = e[edge];
    }
    std::optional<EigenPair> pair = eigenpair_like(matrix(wavenumber), shift, start);
    if (pair) pair->vector = on_edges(pair->vector);
    return pair;
  }

  /// Y e.
  Field admitted(const Field& e, double wavenumber) const {
    Field h(e.size());
    for (int edge = 0; edge < std::ssize(e); ++edge) h[edge] = wavenumber * displacement(e, edge);
    for (const Stencil& curl : curls_) {
      const Phasor axial =
          curl([&](int edge) { return e[edge]; }) / (wavenumber * section_.mu_along[curl.node] * curl.area);
      for (const auto& [edge, weight] : curl.edges()) h[edge] -= weight * axial / section_.area(edge);
    }
    return h;
  }

  /// The integral of the product of two fields' E along the guide, up to a common factor.
  Phasor axial_overlap(const Field& a, const Field& b) const {
    Phasor sum;
    for (const Stencil& divergence : divergences_) {
      const auto axial = [&](const Field& e) {
        return divergence([&](int edge) { return displacement(e, edge); }) /
               section_.eps_along[divergence.node];
      };
      sum += std::conj(axial(a)) * axial(b) / divergence.area;
    }
    return sum;
  }

  /// By node: the integrals of curl e over the cell above it, and of div eps e round it.
  std::array<Field, 2> curls_and_charges(const Field& e) const {
    std::array found{Field(section_.nodes()), Field(section_.nodes())};
    for (const Stencil& curl : curls_) found[0][curl.node] = curl([&](int edge) { return e[edge]; });
    for (const Stencil& divergence : divergences_)
      found[1][divergence.node] = divergence([&](int edge) { return displacement(e, edge); });
    return found;
  }

 private:
  std::vector<SparseEntry> matrix(double wavenumber) const {
    std::vector<SparseEntry> entries;
    entries.reserve(order_ + 16 * (curls_.size() + divergences_.size()));
    const auto add = [&](int row, int column, Phasor value) {
      const Phasor medium = section_.mu_across[row] * section_.eps[row];
      entries.push_back({unknown_[row], unknown_[column], wavenumber > 0 ? value : value / medium});
    };
    // Adds a factor times a row of eps. A cut-off is found with its diagonal alone.
    const auto add_eps = [&](int row, int edge, Phasor factor) {
      add(row, edge, factor * section_.eps[edge]);
      if (wavenumber > 0)
        couplings_.for_row(edge, [&](int column, Phasor eps) { add(row, column, factor * eps); });
    };
    for (int edge = 0; edge < std::ssize(unknown_); ++edge) {
      if (section_.free_edge[edge]) add_eps(edge, edge, wavenumber * wavenumber * section_.mu_across[edge]);
    }
    for (const bool curl : {true, false}) {
      for (const Stencil& stencil : curl ? curls_ : divergences_) {
        const Phasor medium = (curl ? section_.mu_along : section_.eps_along)[stencil.node] * stencil.area;
        for (const auto& [row, left] : stencil.edges()) {
          for (const auto& [column, right] : stencil.edges()) {
            const Phasor factor = -left * right / section_.area(row) / medium;
            curl ? add(row, column, factor * section_.mu_across[row]) : add_eps(row, column, factor);
          }
        }
      }
    }
    return entries;
  }

  Field on_edges(const Field& unknowns) const {
    Field field(unknown_.size());
    for (std::size_t edge = 0; edge < unknown_.size(); ++edge) {
      if (unknown_[edge] >= 0) field[edge] = unknowns[unknown_[edge]];
    }
    return field;
  }

  /// eps e on one edge.
  Phasor displacement(const Field& e, int edge) const {
    Phasor sum = section_.eps[edge] * e[edge];
    couplings_.for_row(edge, [&](int column, Phasor eps) { sum += eps * e[column]; });
    return sum;
  }

  void add_stencils(int node) {
    const GuideSection& s = section_;
    const std::array at{s.coordinate(node, 0), s.coordinate(node, 1)};
    const auto add = [&](Stencil& stencil, int axis, int from, double weight) {
      if (s.free_edge[axis * s.nodes() + from])
        stencil.terms[stencil.count++] = {axis * s.nodes() + from, weight};
    };
    if (at[0] + 1 < s.nodes(0) && at[1] + 1 < s.nodes(1)) {
      Stencil& curl = curls_.emplace_back(Stencil{node, s.widths[0][at[0]] * s.widths[1][at[1]]});
      for (int axis = 0; axis < 2; ++axis) {
        const double length = (axis == 0 ? 1 : -1) * s.widths[axis][at[axis]];
        add(curl, axis, node, length);
        add(curl, axis, node + s.stride(1 - axis), -length);
      }
    }
    if (!s.free_node[node]) return;
    Stencil& divergence =
        divergences_.emplace_back(Stencil{node, s.dual_widths[0][at[0]] * s.dual_widths[1][at[1]]});
    for (int axis = 0; axis < 2; ++axis) {
      const double width = s.dual_widths[1 - axis][at[1 - axis]];
      add(divergence, axis, node, width);
      if (at[axis] > 0) add(divergence, axis, node - s.stride(axis), -width);
    }
  }

  GuideSection section_;
  Couplings couplings_;
  std::vector<int> unknown_;
  int order_ = 0;
  std::vector<Stencil> curls_;
  std::vector<Stencil> divergences_;
};

/// Any combination of modes with one index is a mode. This picks those for which a fixed measure is
/// stationary.
Field separated(const GuideSection& section, const GuideOperator& guide, const std::vector<Field>& modes,
                int rank) {
  const int count = static_cast<int>(modes.size());
  const auto across = [&](int axis) {
    return std::reduce(section.widths[axis].begin(), section.widths[axis].end());
  };
  HostMatrix norms(count, count);
  HostMatrix measures(count, count);
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      measures(a, b) = -1e3 * across(0) * across(1) * guide.axial_overlap(modes[a], modes[b]);
      for (int edge = 0; edge < 2 * section.nodes(); ++edge) {
        if (!section.free_edge[edge]) continue;
        const Phasor product = std::conj(modes[a][edge]) * modes[b][edge] * section.area(edge);
        // A slight preference for low positions parts the modes of lines that lie side by side.
        const int node = edge % section.nodes();
        const double position = 1.0 * section.coordinate(node, 0) / section.nodes(0) +
                                0.3 * section.coordinate(node, 1) / section.nodes(1);
        norms(a, b) += product;
        measures(a, b) += product * ((edge < section.nodes() ? 1 : 0) - 1e-3 * position);
      }
    }
  }
  const HostMatrix inverse_norms = inverse(norms);
  HostMatrix quotient(count, count);
  for (int n = 0; n < count * count * count; ++n) {
    const int inner = n / (count * count);
    quotient(n % count, n / count % count) +=
        inverse_norms(n % count, inner) * measures(inner, n / count % count);
  }
  const EigenPairs stationary = eigen_pairs(quotient);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](int n) { return stationary.values[n].re; });
  Field field(modes[0].size());
  for (int n = 0; n < count; ++n) {
    for (std::size_t edge = 0; edge < field.size(); ++edge)
      field[edge] += to_std(stationary.vectors(order[rank], n)) * modes[n][edge];
  }
  return field;
}

/// Above the squared wavenumber of every mode of dielectrics.
double ceiling_for(const GuideSection& section, double wavenumber) {
  return 1.05 * std::pow(section.highest_index() * wavenumber, 2);
}

/// A wide core has many modes close together, which only a shift just above them parts quickly. Between
/// plain walls no mode is slower than the slowest slab that can be cut from the section.
double shift_for(const GuideSection& section, double wavenumber) {
  constexpr double margin = 1.003;
  bool plain = !section.magnetic();
  for (int edge = 0; edge < section.edges(); ++edge) {
    const int node = edge % section.nodes();
    plain = plain && (!section.free_edge[edge] || is_dielectric(section.eps[edge])) &&
            section.free_node[node] != section.in_side[node];
  }
  double shift = ceiling_for(section, wavenumber);
  for (int axis = 0; axis < 2 && plain; ++axis) {
    const double level = std::ranges::max(slices(section, axis, wavenumber), {}, &Slice::level).level;
    shift = std::min(shift, margin * level * wavenumber * wavenumber);
  }
  const double expected = section.expected_index * wavenumber;
  return plain ? shift : std::max(shift, margin * expected * expected);
}

GuideMode normalised_mode(const GuideSection& section, const GuideOperator& guide, double wavenumber,
                          Phasor square, Field e) {
  const double shift = ceiling_for(section, wavenumber);
  // Rounding must not make a lossless wave grow, nor put one exactly at its cut-off.
  const bool lossless = std::abs(square.imag()) < 1e-9 * std::abs(square - shift);
  GuideMode mode{decaying_root(std::abs(square) < 1e-10 * shift ? 1e-10 * shift
                               : lossless                       ? square.real()
                                                                : square)};
  mode.e = std::move(e);
  mode.h = guide.admitted(mode.e, wavenumber);
  Phasor product;
  for (int edge = 0; edge < 2 * section.nodes(); ++edge) {
    mode.h[edge] /= mode.wavenumber * deck::eta0;
    if (section.free_edge[edge]) product += mode.e[edge] * mode.h[edge] * section.area(edge);
  }
  mode.scale(1.0 / std::sqrt(product));
  return mode;
}

/// Absorbing cells may give a mode with hardly any loss a little gain, which would turn it round.
Phasor without_gain(Phasor square) { return square.real() > 0 && square.imag() > 0 ? square.real() : square; }

double node_area(const GuideSection& section, int node) {
  return section.dual_widths[0][section.coordinate(node, 0)] *
         section.dual_widths[1][section.coordinate(node, 1)];
}

/// e Y e + h Z h, in which the curl of e and the divergence of h are given. For a mode it is twice its
/// wavenumber, and a small error of the fields does not change it.
Phasor stationary_sum(const SectionAt& at, const GuideMode& mode, const Field& curls,
                      const Field& divergences) {
  const GuideSection& s = at.section;
  const Couplings couplings(s);
  Phasor transverse;
  Phasor axial;
  for (int edge = 0; edge < s.edges(); ++edge) {
    if (!s.free_edge[edge]) continue;
    const Phasor h = deck::eta0 * mode.h[edge];
    Phasor displacement = s.eps[edge] * s.eps_weight[edge] * mode.e[edge];
    couplings.for_row(edge, [&](int column, Phasor eps) { displacement += eps * mode.e[column]; });
    transverse +=
        (mode.e[edge] * displacement + s.mu_across[edge] * s.mu_across_weight[edge] * h * h) * s.area(edge);
  }
  for (int node = 0; node < s.nodes(); ++node) {
    const double cell = s.widths[0][s.coordinate(node, 0)] * s.widths[1][s.coordinate(node, 1)];
    if (curls[node] != 0.0)
      axial += curls[node] * curls[node] / (s.mu_along[node] * s.mu_along_weight[node] * cell);
    if (s.free_node[node]) {
      axial += divergences[node] * divergences[node] /
               (s.eps_along[node] * s.eps_along_weight[node] * node_area(s, node));
    }
  }
  return (at.wavenumber * transverse - axial / at.wavenumber) / deck::eta0;
}

/// eps mu, if each is the same wherever the guide has a field.
std::optional<Phasor> sole_medium(const GuideSection& section) {
  const auto first = std::ranges::find(section.free_edge, true) - section.free_edge.begin();
  const Phasor eps = section.eps.at(first);
  const Phasor mu = section.mu_across.at(first);
  const auto same = [](Phasor a, Phasor b) { return std::norm(a - b) <= 1e-26 * std::norm(b); };
  for (int edge = 0; edge < 2 * section.nodes(); ++edge) {
    const int node = edge % section.nodes();
    if (section.free_edge[edge] && !(same(section.eps[edge], eps) && same(section.mu_across[edge], mu)))
      return std::nullopt;
    if (section.free_edge[edge] && !same(section.mu_across_weight[edge], 1 / section.eps_weight[edge]))
      return std::nullopt;
    if (section.mu_along_weight[node].imag() != 0 || !same(section.mu_along[node], mu) ||
        (section.free_node[node] && !same(section.eps_along[node], eps)))
      return std::nullopt;
  }
  return eps * mu;
}

}  // namespace

std::vector<GuideMode> solve_modes(const GuideSection& section, double wavenumber, int count) {
  const EigenSearch search{shift_for(section, wavenumber), count, ceiling_for(section, wavenumber)};
  const GuideOperator guide(section);
  const std::vector<EigenPair> pairs = guide.eigenpairs(wavenumber, search);
  std::vector<GuideMode> modes;
  for (auto pair = pairs.begin(); std::ssize(modes) < count;) {
    const Phasor square = pair->value;
    std::vector<Field> equals{(pair++)->vector};
    for (; pair != pairs.end() && search.are_equal(pair->value, square); ++pair)
      equals.push_back(pair->vector);
    for (int rank = 0; rank < std::ssize(equals) && std::ssize(modes) < count; ++rank) {
      modes.push_back(
          normalised_mode(section, guide, wavenumber, square,
                          equals.size() == 1 ? equals[0] : separated(section, guide, equals, rank)));
      modes.back().has_twin = equals.size() > 1;
    }
  }
  return modes;
}

std::optional<GuideMode> mode_like(const GuideSection& section, double wavenumber, const GuideMode& guess) {
  // A guess may be exact, and the matrix then singular.
  const double shift = (guess.wavenumber * guess.wavenumber).real() + 1e-5 * wavenumber * wavenumber;
  const GuideOperator guide(section);
  std::optional<EigenPair> pair = guide.pair_like(wavenumber, shift, guess.e);
  if (!pair) return {};
  return normalised_mode(section, guide, wavenumber, without_gain(pair->value), std::move(pair->vector));
}

std::vector<GuideMode> modes_near(const GuideSection& section, double wavenumber, double index, int count) {
  const EigenSearch search{std::pow(index * wavenumber, 2), count, ceiling_for(section, wavenumber)};
  const GuideOperator guide(section);
  std::vector<GuideMode> modes;
  for (EigenPair& pair : guide.eigenpairs(wavenumber, search))
    modes.push_back(
        normalised_mode(section, guide, wavenumber, without_gain(pair.value), std::move(pair.vector)));
  return modes;
}

Phasor wavenumber_slope(const SectionAt& own, const GuideMode& mode, const SectionAt& below,
                        const SectionAt& above) {
  // At low frequencies h has too much rounding in it to give its own divergence.
  auto [curls, divergences] = GuideOperator(own.section).curls_and_charges(mode.e);
  for (Phasor& value : divergences) value *= own.wavenumber / mode.wavenumber;
  Phasor product;
  for (int edge = 0; edge < own.section.edges(); ++edge) {
    if (own.section.free_edge[edge]) product += mode.e[edge] * mode.h[edge] * own.section.area(edge);
  }
  return (stationary_sum(above, mode, curls, divergences) - stationary_sum(below, mode, curls, divergences)) /
         (2 * (above.wavenumber - below.wavenumber) * product);
}

std::vector<Phasor> admitted(const GuideSection& section, double wavenumber, const std::vector<Phasor>& e) {
  Field rate = GuideOperator(section).admitted(e, wavenumber);
  for (Phasor& value : rate) value /= deck::eta0;
  return rate;
}

std::vector<Phasor> axial_field(const GuideSection& section, const GuideMode& mode) {
  Field field = GuideOperator(section).curls_and_charges(mode.e)[1];
  for (int node = 0; node < section.nodes(); ++node) {
    if (!section.free_node[node]) continue;
    field[node] /= Phasor(0, 1) * mode.wavenumber * section.eps_along[node] * section.eps_along_weight[node] *
                   node_area(section, node);
  }
  return field;
}

std::vector<Phasor> wavenumbers_near_cutoff(const GuideSection& section, double wavenumber, int count) {
  // A deck may well ask for the very frequency of a cut-off, at which a shift of 0 is singular.
  const EigenSearch search{-1e-3 * wavenumber * wavenumber, count, ceiling_for(section, wavenumber)};
  std::vector<Phasor> wavenumbers;
  for (const EigenPair& pair : GuideOperator(section).eigenpairs(wavenumber, search))
    wavenumbers.push_back(decaying_root(pair.value));
  return wavenumbers;
}

std::optional<GuideMode> mode_of_filled_guide(const GuideSection& section, double wavenumber,
                                              const GuideSection& known_section, double known_wavenumber,
                                              const GuideMode& known) {
  const std::optional<Phasor> filling = sole_medium(section);
  const std::optional<Phasor> known_filling = sole_medium(known_section);
  if (!filling || !known_filling || section.free_edge != known_section.free_edge) return std::nullopt;
  const Phasor square = known.wavenumber * known.wavenumber + wavenumber * wavenumber * *filling -
                        known_wavenumber * known_wavenumber * *known_filling;
  return normalised_mode(section, GuideOperator(section), wavenumber, square, known.e);
}

double cutoff_wavenumber(const GuideSection& section, int number) {
  double size = 0;
  for (const std::vector<double>& widths : section.widths) size += std::reduce(widths.begin(), widths.end());
  const double shift = 1 / (size * size);
  const double square = -GuideOperator(section).eigenpairs(0, {shift, number})[number - 1].value.real();
  return square > 1e-5 * shift ? std::sqrt(square) : 0;
}

}  // namespace oth::model
