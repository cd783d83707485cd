#include "wires/impedance.hpp"

#include <numbers>
#include <numeric>
#include <set>

#include "blas/zgemm.hpp"
#include "text/constants.hpp"

namespace oth::model::wires {
namespace {

/// I1(x) / I0(x), for x with a positive real part.
Phasor bessel_ratio(Phasor x) {
  constexpr double large = 200;
  if (std::abs(x) > large) return 1.0 - (0.5 + (0.125 + 0.125 / x) / x) / x;
  Phasor ratio;
  for (int order = 30 + static_cast<int>(std::abs(x)); order > 0; --order)
    ratio = x / (2.0 * order + x * ratio);
  return ratio;
}

/// Of the magnetic dipole that a perfect conductor has: 1 at many skin depths, and 0 at DC unless it is
/// magnetic.
Phasor expelled_share(const Medium& metal, const Medium& outside, double radius, double hz) {
  const Phasor x = Phasor(0, vacuum_wavenumber(hz) * radius) * metal.index();
  const Phasor slope = x / bessel_ratio(x) - 1.0;
  return (slope - metal.mu / outside.mu) / (slope + metal.mu / outside.mu);
}

/// The impedance of a solid conductor's surface, over that of a smooth one.
double roughness_of(const Media& media, int substance) {
  return std::abs(media[substance].index() / media[substance].mu / media.sheet_admittance(substance));
}

/// A wire that lies in a PMC wall is there by half.
double copies_in_walls(const Mesh& mesh, const Rod& rod) {
  double copies = 1;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const double wall = mesh.node(axis, face % 2 * mesh.cells(axis));
    if (mesh.end(axis, face % 2) == Boundary::pmc && rod.ends[0][axis] == wall && rod.ends[1][axis] == wall)
      copies *= 2;
  }
  return copies;
}

}  // namespace

Phasor internal_impedance(const Medium& metal, double radius, double hz) {
  const Phasor decay = Phasor(0, vacuum_wavenumber(hz)) * metal.index();
  return deck::eta0 * metal.mu / metal.index() /
         (2 * std::numbers::pi * radius * bessel_ratio(decay * radius));
}

ClusterLaw::ClusterLaw(const Cluster& cluster, const deck::Description& deck, const Scene& scene,
                       const Mesh& mesh, const Elements& elements, const Media& media, double hz,
                       const std::array<Phasor, 3>& phases)
    : cluster_(cluster),
      deck_(deck),
      scene_(scene),
      mesh_(mesh),
      elements_(elements),
      media_(media),
      hz_(hz),
      phases_(phases) {}

Phasor ClusterLaw::phase_over(const Point3& periods) const {
  Phasor phase = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (periods[axis] != 0) phase *= std::pow(phases_[axis], periods[axis]);
  }
  return phase;
}

/// E crosses the media side by side, and H one after another. An anisotropic one counts across the wire.
ClusterLaw::Sheath ClusterLaw::sheath_of(const Segment& segment) const {
  Sheath sheath{{0, 0}};
  double most_loss = 0;
  const Vec3 along = normalised(segment.rod.span());
  for (const int substance : segment.around) {
    Medium medium{0, media_[substance].mu};
    for (int axis = 0; axis < 3; ++axis) {
      const double across = (1 - along[axis] * along[axis]) / 2;
      medium.eps +=
          across * media_.felt_by({.anisotropic_axis = static_cast<std::uint8_t>(axis + 1)})[substance].eps;
    }
    sheath.medium.eps += medium.eps / double(segment.around.size());
    sheath.medium.mu += 1.0 / medium.mu / double(segment.around.size());
    if (const double loss = std::abs(medium.eps.imag() + medium.mu.imag()); loss > most_loss)
      std::tie(most_loss, sheath.absorber) = std::pair(loss, substance);
  }
  sheath.medium.mu = 1.0 / sheath.medium.mu;
  return sheath;
}

template <class Visit>
void ClusterLaw::for_terms(const Visit& visit) const {
  const auto for_slopes = [&](int first, int second, const Point3& periods, const auto& visit_pair) {
    for (const Slope& a : cluster_.slopes[first]) {
      for (const Slope& b : cluster_.slopes[second])
        visit_pair(a, b, std::conj(phase_over(a.periods)) * phase_over(b.periods) * phase_over(periods));
    }
  };
  std::vector<Sheath> sheaths;
  for (int n = 0; n < std::ssize(cluster_.segments); ++n) {
    const Segment& segment = cluster_.segments[n];
    sheaths.push_back(sheath_of(segment));
    if (segment.substance < 0 || !scene_.substances[segment.substance].conductor()) continue;
    const Phasor ohms = internal_impedance(media_[segment.substance], segment.rod.radius, hz_) *
                        roughness_of(media_, segment.substance) * segment.rod.length() *
                        copies_in_walls(mesh_, segment.rod);
    for_slopes(n, n, {}, [&](const Slope& a, const Slope& b, Phasor phase) {
      visit(a.unknown, b.unknown, phase * ohms * a.peak * b.peak / (a.end == b.end ? 3.0 : 6.0),
            scene_.booked_at(segment.substance, segment.rod.at(0.5)), n);
    });
  }
  const double k = vacuum_wavenumber(hz_);
  for (const Coupling& pair : cluster_.couplings) {
    const Sheath &one = sheaths[pair.first], &other = sheaths[pair.second];
    const Phasor magnetic = Phasor(0, k * deck::eta0) * 2.0 / (1.0 / one.medium.mu + 1.0 / other.medium.mu);
    const Phasor electric = Phasor(0, -deck::eta0 / k) * 2.0 / (one.medium.eps + other.medium.eps);
    const int absorber = one.absorber >= 0 ? one.absorber : other.absorber;
    for_slopes(pair.first, pair.second, pair.periods, [&](const Slope& a, const Slope& b, Phasor phase) {
      const Phasor ohms = magnetic * (a.peak * b.peak * pair.inductance[a.end][b.end]) +
                          electric * (a.divergence() * b.divergence() * pair.potential);
      visit(a.unknown, b.unknown, phase * ohms, absorber, pair.first);
      if (!pair.is_self()) visit(b.unknown, a.unknown, std::conj(phase) * ohms, absorber, pair.second);
    });
  }
}

/// A round conductor in a field across it is a line of dipoles, of 2 pi a^2 times that field.
template <class Visit>
void ClusterLaw::for_dipoles(const Visit& visit) const {
  const double k = vacuum_wavenumber(hz_);
  for (const Crowded& crowded : cluster_.crowded) {
    const Segment& segment = cluster_.segments[crowded.segment];
    const Rod& rod = segment.rod;
    const Sheath sheath = sheath_of(segment);
    const bool lossy = segment.substance >= 0 && scene_.substances[segment.substance].conductor();
    Phasor expelled = 1;
    if (lossy) {
      expelled -= roughness_of(media_, segment.substance) *
                  (1.0 - expelled_share(media_[segment.substance], sheath.medium, rod.radius, hz_));
    }
    const double volume =
        2 * std::numbers::pi * rod.radius * rod.radius * rod.length() / copies_in_walls(mesh_, rod);
    for (int across = 0; across < 2; ++across) {
      const double feedback = across == 0 ? crowded.feedback : -crowded.feedback;
      visit(crowded.electric[across], Phasor(0, deck::eta0 / k) / sheath.medium.eps * volume / (1 - feedback),
            sheath.absorber, crowded.segment);
      visit(crowded.magnetic[across],
            Phasor(0, -k * deck::eta0) * sheath.medium.mu * volume * expelled / (1.0 + expelled * feedback),
            lossy ? scene_.booked_at(segment.substance, rod.at(0.5)) : sheath.absorber, crowded.segment);
    }
  }
}

void ClusterLaw::add_dipoles(std::vector<Phasor>& matrix) const {
  if (cluster_.crowded.empty()) return;
  const Index order = cluster_.unknowns;
  const Index terms = 4 * std::ssize(cluster_.crowded);
  std::vector<Complex> left(order * terms);
  std::vector<Complex> right(terms * order);
  Index term = 0;
  for_dipoles([&](const std::vector<double>& weights, Phasor ohms, int /*absorber*/, int /*segment*/) {
    for (Index n = 0; n < order; ++n) {
      left[n * terms + term] = ohms * weights[n];
      right[term * order + n] = weights[n];
    }
    ++term;
  });
  std::vector<Complex> sum(order * order);
  zgemm(Device::cpu(),
        {order, order, terms, {left.data(), terms}, {right.data(), order}, {sum.data(), order}});
  for (Index n = 0; n < order * order; ++n) matrix[n] += to_std(sum[n]);
}

std::vector<Phasor> ClusterLaw::impedance() const {
  const std::size_t order = cluster_.unknowns;
  std::vector<Phasor> matrix(order * order);
  for_terms([&](int row, int column, Phasor ohms, int /*absorber*/, int /*segment*/) {
    matrix[row * order + column] += ohms;
  });
  add_dipoles(matrix);
  std::set<int> gaps;
  for (const Segment& segment : cluster_.segments) {
    if (segment.element >= 0) gaps.insert(segment.element);
  }
  for (const int element : gaps) {
    const Phasor ohms = elements_.lumped[element].impedance(deck_, hz_);
    const std::vector<std::pair<int, Phasor>> weights = gap(element);
    for (const auto& [row, left] : weights) {
      for (const auto& [column, right] : weights)
        matrix[row * order + column] += std::conj(left) * ohms * right;
    }
  }
  return matrix;
}

std::vector<std::pair<int, Phasor>> ClusterLaw::gap(int element) const {
  std::vector<std::pair<int, Phasor>> weights;
  double whole = 0;
  for (std::size_t n = 0; n < cluster_.segments.size(); ++n) {
    const Segment& segment = cluster_.segments[n];
    if (segment.element != element) continue;
    whole += segment.rod.length();
    for (const Slope& slope : cluster_.slopes[n])
      weights.emplace_back(slope.unknown, slope.peak * segment.rod.length() / 2 * phase_over(slope.periods));
  }
  for (auto& weight : weights) weight.second /= whole;
  return weights;
}

template <class Visit>
void ClusterLaw::for_heat(std::span<const Phasor> currents, const Visit& visit) const {
  for_terms([&](int row, int column, Phasor ohms, int absorber, int segment) {
    if (absorber >= 0)
      visit(segment, absorber, (std::conj(currents[row]) * ohms * currents[column]).real() / 2);
  });
  for_dipoles([&](const std::vector<double>& weights, Phasor ohms, int absorber, int segment) {
    if (absorber < 0) return;
    const Phasor field = std::inner_product(weights.begin(), weights.end(), currents.begin(), Phasor{});
    visit(segment, absorber, ohms.real() * std::norm(field) / 2);
  });
}

void ClusterLaw::add_heat(std::span<const Phasor> currents, std::vector<double>& by_substance) const {
  for_heat(currents, [&](int /*segment*/, int substance, double watts) { by_substance[substance] += watts; });
}

std::vector<double> ClusterLaw::heat_by_segment(std::span<const Phasor> currents,
                                                const std::vector<bool>& wanted) const {
  std::vector<double> heat(cluster_.segments.size());
  for_heat(currents, [&](int segment, int substance, double watts) {
    if (wanted[substance]) heat[segment] += watts;
  });
  return heat;
}

}  // namespace oth::model::wires
